"""The declaration of `fourfold impact` and `impact`."""

from dataclasses import replace

from fourfold.spec.commands import Command, ResultKind
from fourfold.spec.costs import COSTS
from fourfold.spec.options import OPTIONS
from fourfold.spec.parameter import Parameter, named

MONEY = named(
    outcome_value=Parameter("PRICE", "What one outcome earns, as a sale does."),
    outcome_cost=Parameter("PRICE", "What one outcome loses, as churn does."),
    treatment_cost=Parameter("PRICE", "The price of treating one row."),
)
SIZING = named(
    base_rate=Parameter("SHARE", "With no data: the outcome's rate untreated."),
    sd=Parameter("SIZE", "With no data: a numeric outcome's standard deviation."),
    effect=Parameter("CHANGE", "With no data: the change to detect, such as -2%."),
    relative_effect=Parameter("CHANGE", "With no data: that change as a share of the base rate."),
    power=Parameter("SHARE", "With no data: the chance to detect it. 80% if left out."),
)


def _own() -> dict[str, Parameter]:
    return named(
        arm=Parameter("COLUMN", "The group that each row was assigned to.", column="label"),
        control=Parameter("LABEL", "The arm that went untreated."),
        outcome=Parameter("COLUMN", "What happened: yes or no, or a number.", column="label"),
        **MONEY,
        planned_share=Parameter(
            "SHARE",
            "The control's planned share, or each arm's: a=10%,b=90%.",
            python_help="The control's planned share, or a mapping from each arm to its share.",
        ),
        **SIZING,
        positive=replace(OPTIONS["positive"], help="The outcome to count, if not 1 or yes."),
        missing=replace(
            OPTIONS["missing"], help="'drop' leaves out rows with a gap, and counts them."
        ),
        currency=replace(COSTS["currency"], only_in=None),
    )


COMMAND = Command(
    "impact",
    """Measure what a controlled test changed, or size its holdout.

    FILES are the test's rows. Leave them out to size a test.
    """,
    function="impact",
    kind=ResultKind(
        "impact",
        "fourfold.commands.impact.api:Impact",
        document="fourfold.commands.impact.section:document",
        charts="fourfold.commands.impact.charts:impact_charts",
    ),
    files="optional",
    own=_own,
)

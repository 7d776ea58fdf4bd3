"""The declaration of `fourfold audit` and `audit`."""

from dataclasses import replace

from fourfold.spec.commands import Command, ResultKind
from fourfold.spec.options import OPTIONS
from fourfold.spec.parameter import Parameter, named

_FIGURE = Parameter("FIGURE", "", python_help="The figure that was quoted for this metric.")
# The claims that are no metric, or that have a second name. Any other is a plain `_FIGURE`.
_DESCRIBED = {
    "rows": Parameter("COUNT", "How many rows it was measured on."),
    "positives": Parameter("COUNT", "How many of them were positive."),
    "negatives": Parameter("COUNT", "How many were negative."),
    "prevalence": Parameter(
        "SHARE", "The positives' share, in the test or in use: 4% or '1 in 25'."
    ),
    "flagged": Parameter("COUNT", "How many rows the model flagged."),
    "caught": Parameter("COUNT", "Positives flagged (TP).", flags=("--caught", "--true-positives")),
    "false_alarms": Parameter(
        "COUNT", "Negatives flagged (FP).", flags=("--false-alarms", "--false-positives")
    ),
    "missed": Parameter("COUNT", "Positives passed (FN).", flags=("--missed", "--false-negatives")),
    "correct_passes": Parameter(
        "COUNT", "Negatives passed (TN).", flags=("--correct-passes", "--true-negatives")
    ),
    "recall": replace(_FIGURE, flags=("--recall", "--sensitivity")),
}


def _own() -> dict[str, Parameter]:
    # Imported here, as the metrics load NumPy.
    from fourfold.tasks.claims import claimable

    return named(
        **{name: _DESCRIBED.get(name, _FIGURE) for name in claimable()},
        measured_on=Parameter("train|test", "Which rows it was measured on: train or test."),
        threshold=replace(OPTIONS["threshold"], help="The score from which rows were flagged."),
    )


COMMAND = Command(
    "audit",
    """Test a claim, such as "97% accurate", with no data.

    Type each FIGURE exactly as it was quoted, such as 97% or 0.80: its digits say how it was
    rounded.
    """,
    function="audit",
    kind=ResultKind(
        "audit",
        "fourfold.commands.audit.api:Audit",
        document="fourfold.commands.audit.section:document",
        charts="fourfold.commands.audit.charts:audit_charts",
    ),
    own=_own,
)

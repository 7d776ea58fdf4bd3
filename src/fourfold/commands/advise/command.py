"""The declaration of `fourfold advise` and `advise`."""

from dataclasses import replace

from fourfold.spec.commands import Command, ResultKind
from fourfold.spec.options import OPTIONS
from fourfold.spec.parameter import Parameter, named


def _own() -> dict[str, Parameter]:
    return named(
        prevalence=replace(
            OPTIONS["prevalence"], help="The share of positives: 0.5%, 0.005 or '1 in 200'."
        ),
        ruinous=Parameter(
            "", "Regression: whether large misses are ruinous.", flags=("--ruinous/--not-ruinous",)
        ),
        tolerance=replace(
            OPTIONS["tolerance"],
            help="Regression: misses beyond this are ruinous, such as 5 or 20%.",
        ),
        margin=Parameter("SHARE", "How closely the test set must measure, such as 3%."),
    )


COMMAND = Command(
    "advise",
    "Choose the metric and the threshold before any model exists.",
    function="advise",
    kind=ResultKind(
        "advice",
        "fourfold.commands.advise.api:Advice",
        document="fourfold.commands.advise.section:document",
    ),
    own=_own,
)

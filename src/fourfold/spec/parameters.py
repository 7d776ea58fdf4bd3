"""The table of every parameter that commands share: roles, options, prices and the rest."""

from collections.abc import Mapping
from typing import Any

from fourfold.spec.costs import COSTS
from fourfold.spec.options import OPTIONS
from fourfold.spec.parameter import EVALUATING, REPORTING, Parameter, named
from fourfold.spec.roles import OUTPUTS, ROLES

_OPENING_FILES = (*EVALUATING, "summarize", "impact")
_PRINTING = (*EVALUATING, "audit", "advise", "impact", "demo")

FITTED_MODEL = named(
    model=Parameter(
        "MODEL",
        "In place of predictions: a fitted scikit-learn-style estimator.",
        ("report",),
        only_in="python",
    ),
    X=Parameter("X", "The inputs from which `model` predicts.", ("report",), only_in="python"),
)
READING = named(
    sheet=Parameter("NAME", "The sheet of a workbook.", _OPENING_FILES),
    encoding=Parameter(
        "NAME", "Of a text file, such as cp1250. Detected if left out.", _OPENING_FILES
    ),
)
FINISHING = named(
    require=Parameter(
        "RULE",
        "Exit 1 unless this holds, such as 'recall>=0.6'.",
        REPORTING,
        python_help='Requirements to judge and record, such as "recall>=0.6".',
        repeats=True,
    ),
    title=Parameter("TEXT", "The report's heading.", (*REPORTING, "audit", "advise", "impact")),
    positive_name=Parameter("WORD", "Your word for a positive row, such as churner.", REPORTING),
)
"""These shape a finished result, so they apply to a saved one too."""
DELIVERY = named(
    no_rows=Parameter(
        "", "Make a copy to share: no id and no small group.", EVALUATING, only_in="shell"
    ),
    format=Parameter(
        "[text|json|markdown]",
        "What goes to standard output.",
        _PRINTING,
        choices=("text", "json", "markdown"),
        only_in="shell",
    ),
    output=Parameter(
        "FILE",
        "Also save as .html, .json, .md or .txt.",
        _PRINTING,
        flags=("-o", "--output"),
        repeats=True,
        only_in="shell",
    ),
)
"""These say where a result goes. In Python they are its methods."""

PARAMETERS: dict[str, Parameter] = {
    "truth": ROLES["truth"],
    **OUTPUTS,
    **FITTED_MODEL,
    **ROLES,
    **OPTIONS,
    **{price.name: price for price in COSTS.values()},
    **READING,
    **FINISHING,
    **DELIVERY,
}
"""By name, in the order of `--help` and of the signatures."""


def taken_by(command: str) -> dict[str, Parameter]:
    """The shared parameters of one command."""
    return {name: one for name, one in PARAMETERS.items() if command in one.commands}


def reading_of(given: Mapping[str, Any]) -> dict[str, Any]:
    """How to open the data, from among an entry point's arguments. `id` joins several inputs."""
    return {**{name: given.get(name) for name in READING}, "on": given.get("id")}

"""The options that several commands share, and how they become the Python interface's."""

import re
import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from fourfold.api.judged import Judged
    from fourfold.inputs.costs import Costs

Result = TypeVar("Result", bound="Judged[Any]")


def option(help: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


Text = str | None
Texts = list[str] | None

Truth = Annotated[Text, option("What really happened.")]
Weight = Annotated[Text, option("A sampling weight for each row.")]
By = Annotated[Texts, option("Slice by this column, or 'auto' to search them all. Repeats.")]
Cluster = Annotated[Text, option("Rows that share this, such as a customer, are not independent.")]
Time = Annotated[Text, option("When each row happened.")]
Id = Annotated[Text, option("Names the rows, and joins several files.")]
Split = Annotated[Text, option("Marks rows as train or test; only test rows are reported on.")]
Fold = Annotated[Text, option("The cross-validation fold in which each row was held out.")]
Task = Annotated[Text, option("binary, multiclass or regression. Inferred if left out.", "TASK")]
Positive = Annotated[Text, option("The class that a high score stands for.", "LABEL")]
Classes = Annotated[Text, option("The class of each --score column, in order.", "A,B,C")]
Threshold = Annotated[Text, option("Flag scores of this and up. 0.5 for probabilities.", "NUMBER")]
Sweep = Annotated[Text, option("The thresholds to list.", "0.1,0.3")]
Top = Annotated[Texts, option("Show what reviewing this many rows catches. Repeats.", "ROWS")]
MissCost = Annotated[Text, option("The price of a miss: a number or a column.", "PRICE")]
FalseAlarmCost = Annotated[Text, option("The price of a false alarm.", "PRICE")]
FlagCost = Annotated[Text, option("The price of every flag, right or wrong.", "PRICE")]
CaughtCost = Annotated[Text, option("What a caught positive still costs.", "PRICE")]
CorrectPassCost = Annotated[
    Text, option("The price of a correct pass; a gain is negative.", "PRICE")
]
OverCost = Annotated[Text, option("Regression: the price of each unit too high.", "PRICE")]
UnderCost = Annotated[Text, option("Regression: the price of each unit too low.", "PRICE")]
CostMatrix = Annotated[
    Text, option("Many classes: a CSV of prices, a row for each true class.", "FILE")
]
Currency = Annotated[Text, option("Such as INR or USD.", "CODE")]
Capacity = Annotated[
    Text, option("The most rows to flag: 500, 2%, or 500/day with --time.", "LIMIT")
]
MinPrecision = Annotated[Text, option("The least precision that the rule may have.", "SHARE")]
MinRecall = Annotated[Text, option("The least recall that the rule may have.", "SHARE")]
Prevalence = Annotated[
    Text, option("Restate for production's share of positives, such as 0.5%.", "SHARE")
]
Tolerance = Annotated[
    Text, option("Regression: count misses beyond this, such as 5 or 20%.", "SIZE")
]
Missing = Annotated[
    Text, option("'drop' leaves out rows that lack a score, and counts them.", "drop")
]
Level = Annotated[Text, option("Of the intervals. 0.95 if left out.", "SHARE")]
Seed = Annotated[Text, option("For resampling. 0 if left out.", "NUMBER")]
Sheet = Annotated[Text, option("The sheet of a workbook.", "NAME")]
Require = Annotated[
    Texts, option("Exit 1 unless this holds, such as 'recall>=0.6'. Repeats.", "RULE")
]
Title = Annotated[Text, option("The report's heading.", "TEXT")]
PositiveName = Annotated[Text, option("Your word for a positive row, such as churner.", "WORD")]
NoRows = Annotated[
    bool, typer.Option("--no-rows", help="Leave every raw row and id out of the output.")
]

_PASSED_ON = (
    "truth weight by cluster time id split fold task positive classes threshold sweep top capacity "
    "min_precision min_recall prevalence tolerance missing level seed sheet"
)


def shared_arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `evaluate` and `compare` that a command's options stand for."""
    found = {
        name: given[name] for name in _PASSED_ON.split() if given.get(name) not in (None, (), [])
    }
    return found | ({"costs": prices} if (prices := costs(given)) else {})


def costs(given: Mapping[str, Any]) -> "Costs | None":
    """From the `--...-cost` options. A price that is no number names a column."""
    from fourfold.inputs.costs import Costs

    prices = {
        name.removesuffix("_cost"): _price(text)
        for name, text in given.items()
        if name.endswith("_cost") and text is not None
    }
    if matrix := given.get("cost_matrix"):
        prices["matrix"] = matrix
    return Costs(**prices, currency=given.get("currency")) if prices else None


def finish(result: Result, context: typer.Context) -> Result:
    """Apply the options that shape a finished report or comparison."""
    given = context.params
    command = None if result.about.command else shlex.join(["fourfold", *context.obj])
    result = result.with_words(
        title=given["title"], positive_name=given["positive_name"], command=command
    )
    if given["no_rows"]:
        result = result.without_rows()
    return result.with_requirements(given["require"] or ())


def _price(text: str) -> Any:
    grouped = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?", text)
    try:
        return float(text.replace(",", "") if grouped else text)
    except ValueError:
        return text

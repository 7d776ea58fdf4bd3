"""The options that several commands share. Values stay text: the Python interface checks them."""

from typing import Any

import click

from fourfold.errors import InputError, first_few


def option(name: str, metavar: str, help: str = "", repeats: bool = False) -> click.Option:
    flags = [f"--{name.replace('_', '-')}"]
    if repeats:
        return click.Option(flags, metavar=metavar, help=help, multiple=True)
    return once(flags, metavar=metavar, help=help)


def once(flags: list[str], **settings: Any) -> click.Option:
    """An option that takes one value. Given twice, Click would drop the first without a word."""
    return click.Option(flags, multiple=True, callback=_only_value, **settings)


def _only_value(context: click.Context, given: click.Parameter, values: tuple[str, ...]) -> Any:
    if len(values) > 1:
        raise InputError(
            f"{given.opts[-1]} takes one value, but was given more than once.",
            found=first_few(values),
            fix="keep one.",
        )
    return values[0] if values else None


def files(required: bool = True) -> click.Argument:
    return click.Argument(["files"], nargs=-1, required=required)


_SHARED = [
    option("truth", "COLUMN", "What really happened."),
    option("weight", "COLUMN", "A sampling weight for each row."),
    option(
        "by", "COLUMN", "Slice by this column, or 'auto' to search them all. Repeats.", repeats=True
    ),
    option("cluster", "COLUMN", "Rows that share this, such as a customer, are not independent."),
    option("time", "COLUMN", "When each row happened."),
    option("id", "COLUMN", "Names the rows, and joins several files."),
    option("split", "COLUMN", "Marks rows as train or test; only test rows are reported on."),
    option("fold", "COLUMN", "The cross-validation fold in which each row was held out."),
    option("task", "TASK", "binary, multiclass or regression. Inferred if left out."),
    option("positive", "LABEL", "The class that a high score stands for."),
    option("classes", "A,B,C", "The class of each --score column, in order."),
    option("threshold", "NUMBER", "Flag scores of this and up. 0.5 for probabilities."),
    option("sweep", "0.1,0.3", "The thresholds to list."),
    option("top", "ROWS", "Show what reviewing this many rows catches. Repeats.", repeats=True),
    option("miss_cost", "PRICE", "The price of a miss: a number or a column."),
    option("false_alarm_cost", "PRICE", "The price of a false alarm."),
    option("flag_cost", "PRICE", "The price of every flag, right or wrong."),
    option("caught_cost", "PRICE", "What a caught positive still costs."),
    option("correct_pass_cost", "PRICE", "The price of a correct pass; a gain is negative."),
    option("over_cost", "PRICE", "Regression: the price of each unit too high."),
    option("under_cost", "PRICE", "Regression: the price of each unit too low."),
    option("cost_matrix", "FILE", "Many classes: a CSV of prices, a row for each true class."),
    option("currency", "CODE", "Such as INR or USD."),
    option("capacity", "LIMIT", "The most rows to flag: 500, 2%, or 500/day with --time."),
    option("min_precision", "SHARE", "The least precision that the rule may have."),
    option("min_recall", "SHARE", "The least recall that the rule may have."),
    option("prevalence", "SHARE", "Restate for production's share of positives, such as 0.5%."),
    option("tolerance", "SIZE", "Regression: count misses beyond this, such as 5 or 20%."),
    option("missing", "drop", "'drop' leaves out rows that lack a score, and counts them."),
    option("level", "SHARE", "Of the intervals. 0.95 if left out."),
    option("seed", "NUMBER", "For resampling. 0 if left out."),
    option("sheet", "NAME", "The sheet of a workbook."),
    option("encoding", "NAME", "Of a text file, such as cp1250. Detected if left out."),
    option("matures", "60d", "With --time: how long a positive may take to be reported."),
    option("as_of", "DATE", "With --matures: the day of the extract. The last row's if left out."),
    option(
        "require", "RULE", "Exit 1 unless this holds, such as 'recall>=0.6'. Repeats.", repeats=True
    ),
    option("title", "TEXT", "The report's heading."),
    option("positive_name", "WORD", "Your word for a positive row, such as churner."),
    option(
        "score", "COLUMN", "The model's score. Repeat it for each of many classes.", repeats=True
    ),
    option("prediction", "COLUMN", "The predicted label or number."),
    option("confidence", "COLUMN", "Beside --prediction: the probability of that label."),
    option("grade", "COLUMN", "In place of those: each item's pass or fail, or its mark."),
    click.Option(
        ["--no-rows"], is_flag=True, help="Make a copy to share: no id and no small group."
    ),
    once(
        ["--format", "form"],
        type=click.Choice(["text", "json", "markdown"], case_sensitive=False),
        default=["text"],
        help="What goes to standard output.",
    ),
    click.Option(
        ["-o", "--output"],
        metavar="FILE",
        multiple=True,
        help="Also save as .html, .json, .md or .txt. Repeats.",
    ),
]

OUTCOME_PRICES = "miss_cost false_alarm_cost flag_cost caught_cost correct_pass_cost"
EVALUATING = f"""
    positive threshold {OUTCOME_PRICES} over_cost under_cost
    cost_matrix currency capacity min_precision min_recall prevalence sweep top tolerance weight by
    cluster time matures as_of id split fold task classes missing sheet encoding level seed require
    title positive_name no_rows form output
"""
"""What `report` and `compare` take, after the truth and the models."""


def shared(names: str) -> list[click.Option]:
    by_name = {each.name: each for each in _SHARED}
    return [by_name[name] for name in names.split()]

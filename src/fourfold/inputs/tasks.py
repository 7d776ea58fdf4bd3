"""Which task the columns describe."""

import narwhals as nw

from fourfold.errors import InputError, first_few
from fourfold.inputs.engine import collect
from fourfold.inputs.labels import Classes, conventional
from fourfold.inputs.options import Options
from fourfold.inputs.roles import Plan
from fourfold.inputs.survey import Survey
from fourfold.results.report import Task

MOST_CLASSES = 5_000
_FEW_CLASSES = 20


def infer_task(found: Survey, plan: Plan, options: Options) -> tuple[Task, str | None]:
    """The task, and why, where the user might doubt it."""
    if "grade0" in found.contents or options.task == "graded":
        if "grade0" not in found.contents or options.task not in (None, "graded"):
            raise InputError(
                "A graded task and --grade go together.", fix="give --grade, and no --task."
            )
        return "graded", None
    if options.task:
        return options.task, None
    if (columns := len(plan.scores[0])) or "prediction0" not in found.contents:
        return "multiclass" if columns > 2 else "binary", None
    truth, prediction = found.contents["truth"], found.contents["prediction0"]
    numbers = truth.numeric and prediction.numeric and not options.classes
    if numbers and truth.fractional and options.positive is None:
        return "regression", None
    labels = found.labels("truth", MOST_CLASSES)
    count = len(Classes.of(labels, options.classes or ()).labels) if labels else MOST_CLASSES + 1
    if count <= 2 and (not numbers or conventional(labels or ()) or options.positive is not None):
        return "binary", None
    if not numbers:
        return "multiclass", None
    if count == 2 and prediction.fractional and prediction.probabilities:
        return "binary", None
    if prediction.fractional or count > MOST_CLASSES:
        return "regression", None
    if _quantities(found, count):
        return (
            "regression",
            "Whole numbers were read as quantities; for classes, add --task multiclass.",
        )
    why = "Whole numbers were read as classes; for quantities, add --task regression."
    return ("binary", None) if count <= 2 else ("multiclass", why)


def class_labels(found: Survey, key: str) -> list[object]:
    """The distinct labels of a column that must hold classes."""
    labels = found.labels(key, MOST_CLASSES)
    measured = found.contents[key].fractional and len(labels or ()) > _FEW_CLASSES
    if labels is None or measured:
        examples = collect(found.frame.select(key).head(3))[key].to_list()
        many = f"more than {MOST_CLASSES:,}" if labels is None else f"{len(labels):,}"
        raise InputError(
            f"Column {found.names[key]!r} does not hold classes (at most {MOST_CLASSES:,} labels).",
            found=f"{many} distinct values, such as {first_few(examples)}",
            fix="for a quantity use --prediction with --task regression; for a probability use "
            "--score; otherwise check the column's name.",
        )
    return labels


def _quantities(found: Survey, count: int) -> bool:
    """Whole numbers are quantities if predictions stray from the labels, or if misses land near."""
    predicted = found.labels("prediction0", MOST_CLASSES)
    known = set(found.labels("truth", MOST_CLASSES) or ())
    if predicted is None or 2 * len(known.intersection(predicted)) < len(predicted):
        return True
    if count <= _FEW_CLASSES:
        return False
    truth, prediction = nw.col("truth").cast(nw.Float64), nw.col("prediction0").cast(nw.Float64)
    misses = found.frame.filter(truth != prediction).select(
        rows=nw.len(), squared=((truth - prediction) ** 2).mean(), spread=truth.var()
    )
    rows, squared, spread = collect(misses).row(0)
    # A miss unrelated to the truth is off by twice the variance, squared and on average. Where
    # classes are ordered, such as grades, most rows are still hit exactly.
    return bool(rows > 0.9 * found.rows or (rows > 0.4 * found.rows and squared < (spread or 0)))

"""Which task the columns describe."""

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.errors import InputError, first_few, option
from fourfold.io.csv.labels import MOST_VERSIONS
from fourfold.prepare.class_order import check_not_shifted
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.confidence import share_high_scores
from fourfold.prepare.guards import (
    check_distinct,
    check_not_tags,
    check_stray_labels,
    check_truth_is_known,
    without_words,
)
from fourfold.prepare.labels import Classes, conventional
from fourfold.prepare.profile import MOST_CLASSES, Profile
from fourfold.spec.options import Options
from fourfold.tasks.registry import TaskName

_FEW_CLASSES = 20
# No scale of ratings in common use has more points than this.
_LONGEST_SCALE = 12
# Up to this share of answers that are neither class, two true classes stay a binary task.
_FEW_UNANSWERED = 0.05

Inferred = tuple[TaskName, str | None]


def infer_task(profile: Profile, plan: ColumnPlan, options: Options) -> Inferred:
    """The task, and why, where the user might doubt it."""
    model = plan.models[0]
    if model.grade or options.task == "graded":
        if not model.grade or options.task not in (None, "graded"):
            raise InputError(
                f"A graded task and {option('grade')} go together.",
                fix=f"give {option('grade')}, and no {option('task')}.",
            )
        return "graded", None
    check_distinct(profile, plan)
    if options.task != "regression" and not options.classes:
        for key in plan.with_role("prediction"):
            check_not_shifted(profile, key)
    if options.task:
        return options.task, None
    if not options.classes:
        check_not_tags(profile)
    if len(model.scores) > 1 or not model.prediction:
        if not options.classes:
            check_truth_is_known(profile, plan)
        return "multiclass" if len(model.scores) > 2 else "binary", None
    if score := next(iter(model.scores), model.confidence):
        is_confidence = score == model.confidence
        inferred = _beside_one_score(profile, model.prediction, score, is_confidence, options)
    else:
        if not options.classes:
            _check_words(profile, plan, model.prediction, options)
        inferred = _from_predictions(profile, plan, model.prediction, options)
    if inferred[0] == "multiclass" and not options.classes:
        check_truth_is_known(profile, plan)
        check_stray_labels(profile, model.prediction)
    return inferred


def _count_classes(profile: Profile, options: Options) -> int:
    labels = profile.labels("truth")
    return len(Classes.of(labels, options.classes or ()).labels) if labels else MOST_CLASSES + 1


def _beside_one_score(
    profile: Profile, key: str, score: str, is_confidence: bool, options: Options
) -> Inferred:
    """The task where one score stands beside the predicted labels in `key`.

    Many classes, in the truth or the predictions, make one probability a confidence.
    """
    column, count = profile.contents[score], _count_classes(profile, options)
    if not column.probabilities or profile.contents["truth"].fractional:
        return "binary", None
    if count > 2:
        return "multiclass", None
    extra = len(non_answers(profile, key, options))
    if extra and is_confidence:
        return "binary" if options.positive is not None else "multiclass", None
    within = extra and column.low >= 1 / (count + extra)
    if within and share_high_scores(profile.frame, score, key):
        return "multiclass", None
    return "binary", None


def _check_words(profile: Profile, plan: ColumnPlan, key: str, options: Options) -> None:
    """Refuse the words that alone keep two columns from being read as quantities."""
    if not (parted := without_words(profile, ["truth", key])):
        return
    numbers, error = parted
    # Codes such as 250.01 beside V58 are met exactly, as quantities seldom are.
    exact = 2 * numbers.count(nw.col("truth") == nw.col(key)) > numbers.rows
    scored = numbers.contents[key].fractional and not exact
    if scored or (not exact and _from_predictions(numbers, plan, key, options)[0] == "regression"):
        raise error


def _from_predictions(profile: Profile, plan: ColumnPlan, key: str, options: Options) -> Inferred:
    """The task where the column `key` of predictions is the model's only output."""
    truth, prediction = profile.contents["truth"], profile.contents[key]
    numbers = truth.numeric and prediction.numeric and not options.classes
    if numbers and truth.fractional and options.positive is None:
        known = set(profile.labels("truth", MOST_VERSIONS) or ())
        alike = known and set(profile.labels(key, MOST_VERSIONS) or [None]) <= known
        why = "Numbers were read as quantities; for codes, add --task multiclass."
        return "regression", why if alike else None
    count = _count_classes(profile, options)
    named = count <= 2 and (
        conventional(profile.labels("truth") or ()) or options.positive is not None
    )
    if named or (count <= 2 and not numbers):
        return _of_two_classes(profile, plan, options, named), None
    if not numbers:
        return "multiclass", None
    if count == 2 and prediction.fractional and prediction.probabilities:
        return "binary", None
    if prediction.fractional and count < _LONGEST_SCALE and prediction.probabilities:
        _check_stray_numbers(profile, key)
    if prediction.fractional or count > MOST_CLASSES:
        return "regression", None
    if _quantities(profile, key, count):
        return (
            "regression",
            "Whole numbers were read as quantities; for classes, add --task multiclass.",
        )
    why = "Whole numbers were read as classes; for quantities, add --task regression."
    return (
        (_of_two_classes(profile, plan, options, named), None)
        if count <= 2
        else ("multiclass", why)
    )


def _check_stray_numbers(profile: Profile, key: str) -> None:
    """Refuse flags with a -1 or a 999 for a gap. Unlike counts of 0 to 3, they are no quantity."""
    if not 0 <= profile.contents["truth"].low <= profile.contents["truth"].high < _FEW_CLASSES:
        check_stray_labels(profile, key)


def _of_two_classes(profile: Profile, plan: ColumnPlan, options: Options, named: bool) -> TaskName:
    """The task for two true classes: binary, unless many answers are neither class.

    Four counts would hide those among the errors.
    """
    if options.positive is not None or options.costs:
        return "binary"
    # A trial on the rows without stray words has profiled only the first model.
    keys = [key for key in plan.with_role("prediction") if key in profile.contents]
    rows = max(sum(non_answers(profile, key, options).values()) for key in keys)
    few = named and rows <= max(1, _FEW_UNANSWERED * profile.rows)
    return "multiclass" if rows and not few else "binary"


def non_answers(profile: Profile, key: str, options: Options) -> dict[object, int]:
    """Beside two true classes that are both predicted: the other predicted labels, and their rows.

    Several other numbers are more likely a score, so only one number can be such a label.
    """
    column = profile.contents[key]
    if column.dtype != nw.String and (column.fractional or not column.high - column.low > 1):
        return {}
    classes = Classes.of(profile.labels("truth") or (), options.classes or ())
    counts = profile.values(key) or {}
    codes = {label: classes.answer_code(label) for label in counts}
    if column.numeric and 0 in codes and -1 in codes:  # not two spellings of the negative class
        codes |= {label: classes.code(label) for label in (0, -1)}
    others = {label: counts[label] for label, code in codes.items() if code is None}
    complete = len(classes.labels) == 2 and {0, 1} <= set(codes.values())
    return others if complete and not (column.numeric and len(others) > 1) else {}


def class_labels(profile: Profile, key: str) -> list[object]:
    """The distinct labels of a column that must hold classes."""
    labels = profile.labels(key, MOST_CLASSES)
    measured = profile.contents[key].fractional and len(labels or ()) > _FEW_CLASSES
    if labels is None or measured:
        examples = profile.examples(key, 3)
        many = f"more than {MOST_CLASSES:,}" if labels is None else f"{len(labels):,}"
        raise InputError(
            f"Column {profile.names[key]!r} does not hold classes "
            f"(at most {MOST_CLASSES:,} labels).",
            found=f"{many} distinct values, such as {first_few(examples)}",
            fix=f"for a quantity use {option('prediction')} with {option('task', 'regression')}; "
            f"for a probability use {option('score')}; otherwise check the column's name.",
        )
    return labels


def _quantities(profile: Profile, key: str, count: int) -> bool:
    """Whether whole numbers are quantities: predictions leave the labels, or misses land near."""
    predicted = profile.labels(key, MOST_CLASSES)
    known = set(profile.labels("truth", MOST_CLASSES) or ())
    if predicted is None or 2 * len(known.intersection(predicted)) < len(predicted):
        return True
    if count < 4:
        return False
    truth, prediction = nw.col("truth").cast(nw.Float64), nw.col(key).cast(nw.Float64)
    if _thins_out(profile, count) and _like_counts(profile, truth, prediction, count):
        return True
    if count <= _LONGEST_SCALE:
        return False
    misses = profile.frame.filter(truth != prediction).select(
        rows=nw.len(), squared=((truth - prediction) ** 2).mean(), spread=truth.var()
    )
    rows, squared, spread = collect(misses).row(0)
    # A miss unrelated to the truth is off by twice the variance, squared and on average. Where
    # classes are ordered, such as grades, most rows are still hit exactly.
    hopeless = count > _FEW_CLASSES and rows > 0.9 * profile.rows
    return bool(hopeless or (rows > 0.4 * profile.rows and squared < (spread or 0)))


def _thins_out(profile: Profile, count: int) -> bool:
    """Whether the largest value is rare, as counts have no top and a scale of ratings has."""
    column, values = profile.contents["truth"], profile.values("truth") or {}
    rare = values[max(values)] <= max(0.01 * profile.rows, min(2, profile.rows / 25))
    return rare and (column.low == 0 or (column.low > 0 and count >= _LONGEST_SCALE))


def _like_counts(profile: Profile, truth: nw.Expr, prediction: nw.Expr, count: int) -> bool:
    """Whether the misses look like those of a forecast of Poisson counts.

    Where it is 1 or more, a forecast of a count is seldom exact, and off by about its root.
    """
    miss = (truth - prediction).abs()
    facts = {"mean": prediction, "exact": miss == 0, "near": miss == 1, "squared": miss**2}
    means = {name: one.cast(nw.Float64).mean() for name, one in facts.items()}
    mean, exact, near, squared = collect(profile.frame.filter(prediction > 0).select(**means)).row(
        0
    )
    if mean is None or exact == 1:
        return False
    poisson = exact <= 0.5 and near >= 0.25 * (1 - exact) and squared <= 4 * mean
    return bool(poisson or (count > 7 and exact < 0.9 and near >= 0.9 * (1 - exact)))

"""Truth and predictions for two classes: which is positive, and which score belongs to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw

from fourfold.errors import InputError, first_few
from fourfold.inputs.labels import Classes, among, conventional, plain_label, side
from fourfold.inputs.multiclass import match_columns, spelling_notes
from fourfold.inputs.options import Options
from fourfold.inputs.roles import Plan
from fourfold.inputs.sample import Model, TaskColumns
from fourfold.inputs.survey import Survey
from fourfold.inputs.tasks import class_labels


def binary_columns(
    found: Survey, plan: Plan, options: Options, names: Sequence[str]
) -> TaskColumns:
    seen = class_labels(found, "truth")
    scores = [dict(columns) for columns in plan.scores]
    predicted, notes = {}, []
    for number, columns in enumerate(scores):
        key = f"prediction{number}"
        if key in found.contents and not columns and _holds_scores(found, key, seen):
            columns[key] = found.names[key]
            notes.append(f"{found.names[key]!r} holds no labels, so it was read as a score.")
        elif key in found.contents:
            predicted[key] = class_labels(found, key)
    classes = _two_classes(found, seen, predicted, options)
    positive = _positive(found, classes, scores, options, notes)

    def is_positive(label: Any) -> bool:
        code = classes.code(label)
        return side(label) == side(positive) if code is None else code == classes.code(positive)

    columns_read = {
        key: among(found, key, [label for label in labels if is_positive(label)])
        for key, labels in {"truth": seen, **predicted}.items()
    }
    models = []
    for number, name in enumerate(names):
        score = _score_of(positive, classes, scores[number], options, notes)
        prediction = key if (key := f"prediction{number}") in predicted else None
        if score:
            columns_read[score] = nw.col(score).cast(nw.Float64)
        place = list(scores[number]).index(score) if score and len(scores[number]) == 2 else None
        places = () if place is None else (1 - place, place)
        column = found.names[str(score or prediction)]
        models.append(replace(_model(found, name, score, prediction), column=column, places=places))
    negative = next((label for label in classes.labels if not is_positive(label)), None)
    shown = next((label for label in classes.labels if is_positive(label)), positive)
    return TaskColumns(
        columns_read, tuple(models), (negative, shown), (*notes, *spelling_notes(classes))
    )


def _holds_scores(found: Survey, key: str, truth: Sequence[Any]) -> bool:
    held = found.contents[key]
    if not held.numeric:
        return False
    if held.fractional:
        return not set(found.labels(key, 2) or [None]) <= set(truth)
    return found.labels(key, 20) is None


def _two_classes(
    found: Survey, seen: Sequence[Any], predicted: Mapping[str, Sequence[Any]], options: Options
) -> Classes:
    classes = Classes.of(seen, options.classes or ())
    if len(classes.labels) > 2:
        raise InputError(
            f"Column {found.names['truth']!r} holds {len(classes.labels):,} labels, but a binary "
            "task has two.",
            found=f"labels {first_few(classes.labels, 8)}",
            fix="correct any stray label. For many classes give one --score for each, or "
            "--prediction; for a quantity give --prediction.",
        )
    for key, labels in predicted.items():
        # 0/1 against -1/1 is not translated: outlier detectors write -1 for the rare class.
        signs = {str(plain_label(label)) for label in [*seen, *labels]} >= {"0", "-1"}
        if conventional(seen) and conventional(labels) and not signs:
            continue
        strays = [label for label in labels if classes.code(label) is None]
        classes = Classes.of([*seen, *classes.labels, *labels], options.classes or ())
        if len(classes.labels) > 2:
            raise InputError(
                f"Column {found.names[key]!r} holds labels that the truth never has.",
                found=f"{first_few(strays)}, while the truth has {first_few(seen)}",
                fix="use the truth's labels; or pass it as --score if it is one; or add --task "
                "multiclass if there are more classes.",
            )
    return classes


def _positive(
    found: Survey,
    classes: Classes,
    scores: Sequence[Mapping[str, str | None]],
    options: Options,
    notes: list[str],
) -> Any:
    labels, usual = classes.labels, conventional(classes.labels)
    if (given := options.positive) is not None:
        if usual and side(given) is not None:
            return next(
                (label for label in labels if side(label) == side(given)), plain_label(given)
            )
        if classes.code(given) is None and len(labels) == 2:
            raise InputError(
                f"The positive class {given!r} does not occur in column {found.names['truth']!r}.",
                found=f"labels {first_few(labels)}",
                fix="pass one of them as --positive.",
            )
        return plain_label(given)
    if usual:
        unseen = {bool: True, str: "yes"}.get(type(labels[0]), 1)
        return next((label for label in labels if side(label)), unseen)
    named = {classes.named_by(name) for columns in scores for name in columns.values()}
    if len(named) == 1 and (code := named.pop()) is not None:
        notes.append(f"The score is named after {labels[code]!r}, so that is the positive class.")
        return labels[code]
    raise InputError(
        f"Say which class in column {found.names['truth']!r} is the positive one.",
        found=f"labels {' and '.join(map(repr, labels))}",
        fix=f"add {' or '.join(f'--positive {label!r}' for label in labels)}: the class that a "
        "high score or a flag stands for.",
    )


def _score_of(
    positive: Any,
    classes: Classes,
    columns: Mapping[str, str | None],
    options: Options,
    notes: list[str],
) -> str | None:
    if len(columns) > 2:
        raise InputError(
            f"A binary task takes one score, or one for each class, not {len(columns)}."
        )
    if len(columns) < 2:
        name = next(iter(columns.values()), None)
        if classes.named_by(name) not in (None, classes.code(positive)):
            notes.append(
                f"{name!r} is named after the other class, yet was read as the score for "
                f"{positive!r}."
            )
        return next(iter(columns), None)
    numbers = not any(isinstance(label, str) for label in classes.labels)
    if numbers and not options.classes and not any(columns.values()):
        # scikit-learn orders the columns of predict_proba by the sorted labels.
        lower = any(label > positive for label in classes.labels) or side(positive) is False
        return list(columns)[0 if lower else 1]
    matched, keys = match_columns(classes, columns, options)
    code = matched.code(positive)
    return keys[1 if code is None else code]


def _model(found: Survey, name: str, score: str | None, prediction: str | None) -> Model:
    if score is None:
        return Model(name, prediction)
    held = found.contents[score]
    if held.dtype.is_integer() and max(-held.low, held.high) > 2**53:
        fix = "subtract the lowest score from them all."
        large = nw.col(score).cast(nw.Float64).abs() >= 2.0**53
        raise found.refuse(score, large, "is too large to tell whole numbers apart", fix)
    why = f"the scores run from {held.low:.4g} to {held.high:.4g}, so they are not probabilities"
    single = held.dtype == nw.Float32
    return Model(
        name, prediction, (score,), None if held.probabilities else why, single, held.low, held.high
    )

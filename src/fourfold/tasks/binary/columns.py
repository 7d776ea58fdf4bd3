"""Truth and predictions for two classes: which is positive, and which score belongs to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw

from fourfold.errors import InputError, first_few
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.labels import Classes, among, conventional, plain_label, side
from fourfold.prepare.profile import Profile
from fourfold.prepare.reader import Reader
from fourfold.prepare.sample import Model, TaskColumns
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.tasks.binary.scores import Sides, binary_score
from fourfold.tasks.inference import class_labels, non_answers
from fourfold.tasks.multiclass.columns import spelling_notes


class BinaryReader(Reader):
    has_classes = True
    boolean_truth = True

    def columns(
        self, found: Profile, plan: ColumnPlan, options: Options, names: Sequence[str]
    ) -> TaskColumns:
        seen = class_labels(found, "truth")
        scores = [dict(columns) for columns in plan.scores]
        predicted, unanswered, notes = {}, {}, []
        for number, columns in enumerate(scores):
            key = f"prediction{number}"
            alone = not columns and f"confidence{number}" not in found.contents
            if key in found.contents and alone and _holds_scores(found, key, seen):
                columns[key] = found.names[key]
                text = f"{found.names[key]!r} holds no labels, so it was read as a score."
                notes.append(Note("read-as-score", text, shareable=True))
            elif key in found.contents:
                unanswered[key] = list(others := non_answers(found, key, options))
                predicted[key] = [
                    label for label in class_labels(found, key) if label not in others
                ]
        classes = _two_classes(found, seen, predicted, options)
        sides = Sides(classes, _positive(found, classes, scores, options, notes))
        read = {
            key: sides.rows(found, key, labels)
            for key, labels in {"truth": seen, **predicted}.items()
        }
        models: list[Model] = []
        for number, name in enumerate(names):
            model = Model(name)
            if (key := f"prediction{number}") in predicted:
                model = Model(name, key, column=found.names[key])
            if unanswered.get(key):
                neither = among(found, key, unanswered[key])
                read[key] = read[key] | (neither & ~read["truth"])
                model = replace(model, unanswered=found.count(neither & _reported(found)))
            score = binary_score(found, plan, options, sides, read, model, scores[number], number)
            read |= score.columns
            models += score.models
            notes += score.notes
        negative = next((label for label in classes.labels if not sides.is_positive(label)), None)
        shown = next(filter(sides.is_positive, classes.labels), sides.positive)
        return TaskColumns(
            read, tuple(models), (negative, shown), (*notes, *spelling_notes(classes))
        )


READER = BinaryReader()


def _reported(found: Profile) -> nw.Expr:
    return ~nw.col("training") if "split" in found.contents else ~nw.col("truth").is_null()


def _holds_scores(found: Profile, key: str, truth: Sequence[Any]) -> bool:
    held = found.contents[key]
    if not held.numeric:
        return False
    if held.fractional:
        return not set(found.labels(key, 2) or [None]) <= set(truth)
    return found.labels(key, 20) is None


def _two_classes(
    found: Profile, seen: Sequence[Any], predicted: Mapping[str, Sequence[Any]], options: Options
) -> Classes:
    classes = Classes.of(seen, options.classes or ())
    if len(classes.labels) > 2:
        raise InputError(
            f"Column {found.names['truth']!r} holds {len(classes.labels):,} labels, but a binary "
            "task has two.",
            found=f"labels {first_few(classes.labels, 8)}",
            fix="correct any stray label, and blank one that means 'not known yet'. For many "
            "classes give one --score for each, or "
            "--prediction (with --confidence for its probability); for a quantity give "
            "--prediction.",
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
    found: Profile,
    classes: Classes,
    scores: Sequence[Mapping[str, str | None]],
    options: Options,
    notes: list[Note],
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
        text = f"The score is named after {labels[code]!r}, so that is the positive class."
        notes.append(Note("positive-class", text, shareable=True))
        return labels[code]
    raise InputError(
        f"Say which class in column {found.names['truth']!r} is the positive one.",
        found=f"labels {' and '.join(map(repr, labels))}",
        fix=f"add {' or '.join(f'--positive {label!r}' for label in labels)}: the class that a "
        "high score or a flag stands for.",
    )

"""Truth and predictions for two classes: which is positive, and which score belongs to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.errors import (
    InputError,
    add,
    add_option,
    first_few,
    option,
    quoted_options,
    score_for_each,
)
from fourfold.prepare.columns import PAID_BY_POSITIVES, ColumnPlan
from fourfold.prepare.labels import Classes, among, conventional, plain_label, side, spelling_notes
from fourfold.prepare.profile import Profile
from fourfold.prepare.reader import Reader
from fourfold.prepare.sample import Model, TaskColumns
from fourfold.prepare.screening import Screened, complete_rows
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.tasks.binary.scores import BinaryClasses, binary_score
from fourfold.tasks.inference import class_labels, non_answers

_MOSTLY = 0.8


class BinaryReader(Reader):
    """Reads the truth and the predicted labels as booleans, and one score for each model."""

    has_classes = True
    boolean_truth = True

    def columns(
        self, profile: Profile, plan: ColumnPlan, options: Options, names: Sequence[str]
    ) -> TaskColumns:
        seen = class_labels(profile, "truth")
        scores = [dict(keys.scores) for keys in plan.models]
        predicted, unanswered, notes = {}, {}, []
        for keys, columns in zip(plan.models, scores, strict=True):
            if (key := keys.prediction) is None:
                continue
            if not columns and not keys.confidence and _holds_scores(profile, key, seen):
                columns[key] = profile.names[key]
                text = f"{profile.names[key]!r} holds no labels, so it was read as a score."
                notes.append(Note("read-as-score", text, shareable=True))
            else:
                unanswered[key] = list(others := non_answers(profile, key, options))
                predicted[key] = [
                    label for label in class_labels(profile, key) if label not in others
                ]
        classes = _two_classes(profile, seen, predicted, options)
        binary = BinaryClasses(classes, _positive(profile, classes, scores, options, notes))
        read = {
            key: binary.rows(profile, key, labels)
            for key, labels in {"truth": seen, **predicted}.items()
        }
        models: list[Model] = []
        for name, keys, columns in zip(names, plan.models, scores, strict=True):
            model = Model(name)
            if (key := keys.prediction) and key in predicted:
                model = Model(name, key, column=profile.names[key])
                if unanswered[key]:
                    neither = among(profile, key, unanswered[key])
                    read[key] = read[key] | (neither & ~read["truth"])
                    model = replace(model, unanswered=profile.count(neither & _reported(profile)))
            keys = replace(keys, scores=columns)
            score = binary_score(profile, plan, options, binary, read, model, keys)
            read |= score.columns
            models += score.models
            notes += score.notes
        negative = next((label for label in classes.labels if not binary.is_positive(label)), None)
        shown = next(filter(binary.is_positive, classes.labels), binary.positive)
        return TaskColumns(
            read, tuple(models), (negative, shown), (*notes, *spelling_notes(classes))
        )

    def screen(
        self, screened: Screened, plan: ColumnPlan, task_columns: TaskColumns, options: Options
    ) -> Screened:
        positive = task_columns.columns["truth"]
        return screen_prices(screened, plan, positive, options.missing == "drop")


READER = BinaryReader()


def _reported(profile: Profile) -> nw.Expr:
    """Whether each row is among those that are reported on."""
    return ~nw.col("training") if "split" in profile.contents else ~nw.col("truth").is_null()


def _holds_scores(profile: Profile, key: str, truth: Sequence[Any]) -> bool:
    """Whether a column that was given as predicted labels holds scores."""
    column = profile.contents[key]
    if not column.numeric:
        return False
    if column.fractional:
        return not set(profile.labels(key, 2) or [None]) <= set(truth)
    return profile.labels(key, 20) is None


def _two_classes(
    profile: Profile, seen: Sequence[Any], predicted: Mapping[str, Sequence[Any]], options: Options
) -> Classes:
    """The classes of the truth and the predicted labels together; more than two are refused."""
    classes = Classes.of(seen, options.classes or ())
    if len(classes.labels) > 2:
        raise InputError(
            f"Column {profile.names['truth']!r} holds {len(classes.labels):,} labels, but a binary "
            "task has two.",
            found=f"labels {first_few(classes.labels, 8)}",
            fix="correct any stray label, and blank one that means 'not known yet'. For many "
            f"classes {score_for_each()}, or {option('prediction')} (with {option('confidence')} "
            f"for its probability); for a quantity give {option('prediction')}.",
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
                f"Column {profile.names[key]!r} holds labels that the truth never has.",
                found=f"{first_few(strays)}, while the truth has {first_few(seen)}",
                fix=f"use the truth's labels; or pass it as {option('score')} if it is one; or "
                f"{add_option('task', 'multiclass')} if there are more classes.",
            )
    return classes


def _positive(
    profile: Profile,
    classes: Classes,
    scores: Sequence[Mapping[str, str | None]],
    options: Options,
    notes: list[Note],
) -> Any:
    """The positive class: as given, by convention, or by the score column's name."""
    truth, labels, usual = profile.names["truth"], classes.labels, conventional(classes.labels)
    if (given := options.positive) is not None:
        if usual and side(given) is not None:
            return next(
                (label for label in labels if side(label) == side(given)), plain_label(given)
            )
        if classes.code(given) is None and len(labels) == 2:
            raise InputError(
                f"The positive class {given!r} does not occur in column {truth!r}.",
                found=f"labels {first_few(labels)}",
                fix=f"pass one of them as {option('positive')}.",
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
    choices = " or ".join(quoted_options(positive=label) for label in labels)
    raise InputError(
        f"Say which class in column {truth!r} is the positive one.",
        found=f"labels {' and '.join(map(repr, labels))}",
        fix=f"{add(choices)}: the class that a high score or a flag stands for.",
    )


def screen_prices(screened: Screened, plan: ColumnPlan, positive: nw.Expr, drop: bool) -> Screened:
    """Fill such a price where it is never paid: in the other class, and in training rows.

    Where it would be paid, it is needed like any other value.
    """
    profile, notes = screened.profile, list(screened.notes)
    prices = {column.name: (key, column) for key, column in plan.with_role("price").items()}
    for name in filter(prices.__contains__, PAID_BY_POSITIVES):
        key, column = prices[name]
        if not profile.contents[key].missing:
            continue
        unpaid, price = positive != PAID_BY_POSITIVES[name], nw.col(key).cast(nw.Float64)
        empty = price.is_null().cast(nw.Float64).mean()
        share = collect(profile.frame.filter(unpaid).select(empty)).item() or 0.0
        mean = collect(profile.frame.select(price.mean())).item() or 0.0
        # A few gaps get a filler that says nothing of the truth; many mark a realised loss.
        filler = 0.0 if share >= _MOSTLY else mean
        unpaid = unpaid | nw.col("training") if "split" in profile.contents else unpaid
        filled = nw.when(unpaid & price.is_null()).then(filler).otherwise(price)
        profile = profile.of_frame(profile.frame.with_columns(filled.alias(key)))
        profile = complete_rows(profile, {key: column}, drop, notes)
    left_out = screened.left_out + screened.profile.rows - profile.rows
    return replace(screened, profile=profile, notes=tuple(notes), left_out=left_out)

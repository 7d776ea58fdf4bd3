"""Truth and predictions for many classes: which score column belongs to which class."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.errors import InputError, first_few
from fourfold.io.names import stated_class
from fourfold.prepare.class_order import (
    check_numbered_names,
    numbered_columns,
    sorts_two_ways,
    unknown_order,
)
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.confidence import ROUNDING, check_confidence, share_high_scores
from fourfold.prepare.labels import Classes
from fourfold.prepare.profile import Profile
from fourfold.prepare.reader import Reader
from fourfold.prepare.sample import Model, TaskColumns, TrueClassRank
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.tasks.inference import class_labels
from fourfold.tasks.multiclass.cost import is_array

# Probabilities saved to two or three decimals do not add up to exactly 1.
_ROUNDING = 0.03


class MulticlassReader(Reader):
    has_classes = True

    def columns(
        self, found: Profile, plan: ColumnPlan, options: Options, names: Sequence[str]
    ) -> TaskColumns:
        keys = ["truth", *(key for key in found.contents if key.startswith("prediction"))]
        seen = {key: class_labels(found, key) for key in keys}
        classes = Classes.of(seen["truth"], options.classes or ())
        everything = [label for labels in seen.values() for label in labels]
        answers = Classes.of(everything, options.classes or ())
        _check_labels(found, answers, seen, options)
        notes, scored, sure = list(spelling_notes(answers)), {}, {}
        for number, given in enumerate(plan.scores):
            if unused := _confidence(found, number, given, len(answers.labels)):
                sure[number] = unused
                text = (
                    f"{found.names[unused]!r} is taken as the confidence of the predicted label. "
                    "With no score for each class, only the labels are measured."
                )
                notes.append(Note("read-as-confidence", text, shareable=True))
            elif given:
                scored[number] = _named(found, plan, given, classes, options, notes)
        matches = [match_columns(classes, given, options)[0] for given in scored.values()]
        unseen = [label for match in matches for label in match.labels]
        classes = Classes.of([*classes.labels, *unseen], options.classes or ())
        _check_matrix_order(classes, plan, options)
        answers = classes.followed_by(everything)
        columns = {key: answers.coded(found.frame, key, labels) for key, labels in seen.items()}
        derived, models = {}, []
        for number, name in enumerate(names):
            key = f"prediction{number}"
            model = Model(name, key, non_answers=answers.labels[len(classes.labels) :])
            if number not in scored:
                if confidence := sure.get(number):
                    columns[confidence] = nw.col(confidence).cast(nw.Float64)
                models.append(replace(model, column=found.names[key], confidence=confidence))
                continue
            scores = match_columns(classes, scored[number], options)[1]
            columns |= {score: nw.col(score).cast(nw.Float64) for score in scores}
            model = replace(model, confidence=f"best{number}")
            derived[f"best{number}"] = nw.max_horizontal(scores)
            if key not in seen:
                derived[key] = _first_class_at(scores, f"best{number}")
            true_rank = TrueClassRank(
                *(f"{part}{number}" for part in ("chance", "above", "level", "squares"))
            )
            derived |= _standing(scores, true_rank)
            models.append(_with_scores(found, model, scores, list(scored[number]), true_rank))
        return TaskColumns(columns, tuple(models), classes.labels, tuple(notes), derived)


READER = MulticlassReader()


def _with_scores(
    found: Profile,
    model: Model,
    scores: tuple[str, ...],
    given: Sequence[str],
    true_rank: TrueClassRank,
) -> Model:
    places = {key: place for place, key in enumerate(given)}
    one, *others = {found.names[key] for key in scores}
    return replace(
        model,
        scores=scores,
        not_probabilities=_why_not_probabilities(found, scores),
        low=min(found.contents[key].low for key in scores),
        high=max(found.contents[key].high for key in scores),
        true_rank=true_rank,
        column=None if others else one,
        places=tuple(places[key] for key in scores),
    )


def _confidence(
    found: Profile, number: int, scores: Mapping[str, str | None], classes: int
) -> str | None:
    """The model's column of confidences, whether it was given as that or as its only score."""
    if (key := f"confidence{number}") in found.contents:
        check_confidence(found, key)
        return key
    if len(scores) != 1 or (prediction := f"prediction{number}") not in found.contents:
        return None
    held = found.contents[key := next(iter(scores))]
    within = held.probabilities and held.low >= 1 / classes - ROUNDING
    if within and share_high_scores(found.frame, key, prediction):
        return key
    raise InputError(
        f"There are {classes:,} classes, but {found.names[key]!r} is the only score.",
        found=f"labels {first_few(class_labels(found, 'truth'), 8)}",
        fix="if it is the probability of the predicted label, pass it as --confidence. "
        "Otherwise give one --score for each class, or none.",
    )


def _named(
    found: Profile,
    plan: ColumnPlan,
    columns: Mapping[str, str | None],
    classes: Classes,
    options: Options,
    notes: list[Note],
) -> Mapping[str, str | None]:
    """The score columns; those without names are named after their numbered classes."""
    keys = list(columns)
    if options.classes or not set(classes.labels) <= set(range(len(keys))):
        return columns
    if any(columns.values()):
        if list(map(Classes.of(range(len(keys))).named_by, columns.values())) == [
            *range(len(keys))
        ]:
            check_numbered_names(found, plan, keys, classes)
        return columns
    order = numbered_columns(found, plan, keys, classes)
    if order == sorted(order):
        return columns
    text = "The score columns were taken in the order of the labels as text: 0, 1, 10, ..."
    notes.append(Note("class-order", text, shareable=True))
    return dict(zip(keys, map(str, order), strict=True))


def _check_matrix_order(classes: Classes, plan: ColumnPlan, options: Options) -> None:
    unnamed = options.costs and is_array(options.costs.matrix) and not options.classes
    numbers = not any(isinstance(label, str) for label in classes.labels)
    if unnamed and numbers and sorts_two_ways(classes.labels, plan):
        raise unknown_order("the cost matrix's rows", classes.labels)


def match_columns(
    classes: Classes, columns: Mapping[str, str | None], options: Options
) -> tuple[Classes, tuple[str, ...]]:
    """The classes, with any that only has a column, and their columns. Never by sorted order."""
    keys, names = list(columns), list(columns.values())
    codes = [classes.named_by(name) for name in names]
    matched = [code for code in codes if code is not None]
    by_name = sorted(matched) == list(range(len(classes.labels)))
    textual = any(isinstance(label, str) for label in classes.labels)
    if options.classes and not (by_name and textual):
        if not len(keys) == len(options.classes) == len(classes.labels):
            raise InputError(
                f"There are {len(keys)} score columns, but {len(classes.labels)} classes.",
                found=f"classes {first_few(classes.labels, 8)}",
                fix="give one score column for each class, in the order of --classes.",
            )
        return classes, tuple(keys)
    if not any(names) and not textual and set(classes.labels) <= set(range(len(keys))):
        return Classes.of([*classes.labels, *range(len(keys))]), tuple(keys)
    if not by_name:
        called = f"columns {first_few(names, 8)}" if any(names) else f"{len(keys)} unnamed columns"
        raise InputError(
            "The score columns cannot be matched to the classes by name.",
            found=f"{called}, and labels {first_few(classes.labels, 8)}",
            fix="list the class of each score column, in the columns' order, with --classes "
            "(in Python, classes=model.classes_).",
        )
    # A class that no row has still has a column. Its label is the name less the shared prefix.
    example = str(names[codes.index(0)])
    prefix = example[: max(example.casefold().rfind(str(classes.labels[0]).casefold()), 0)]
    labels = [
        _as_given(stated_class(name) or str(name).removeprefix(prefix), textual)
        if code is None
        else classes.labels[code]
        for name, code in zip(names, codes, strict=True)
    ]
    classes = Classes.of([*classes.labels, *labels], options.classes or ())
    if len(classes.labels) != len(keys):
        raise InputError("Two score columns are named after one class.", found=first_few(names, 8))
    order = sorted(range(len(keys)), key=lambda place: classes.code(labels[place]) or 0)
    return classes, tuple(keys[place] for place in order)


def _as_given(label: str, textual: bool) -> str | int:
    return int(label) if label.isdecimal() and not textual else label


def spelling_notes(classes: Classes) -> tuple[Note, ...]:
    """Not shareable: a variant spelling is a cell's value, and may be one row's alone."""
    pairs = [f"{variant!r} as {label!r}" for variant, label in classes.merged[:3]]
    more = ", and so on" if len(classes.merged) > 3 else ""
    text = f"Spellings of one class were merged, reading {', '.join(pairs)}{more}."
    return (Note("spellings-merged", text),) if pairs else ()


def _check_labels(
    found: Profile, classes: Classes, seen: Mapping[str, Sequence[object]], options: Options
) -> None:
    declared = len(options.classes or classes.labels)
    if strays := [label for label in seen["truth"] if (classes.code(label) or 0) >= declared]:
        raise InputError(
            f"Column {found.names['truth']!r} holds labels that are not among --classes.",
            found=first_few(strays),
            fix="list every class, spelled as in the data.",
        )
    known = set(map(classes.code, options.classes or seen["truth"]))
    for key, labels in seen.items():
        if known.isdisjoint(map(classes.code, labels)):
            raise InputError(
                f"Column {found.names[key]!r} shares no label with the truth.",
                found=f"{first_few(labels)}, while the truth has {first_few(seen['truth'])}",
                fix="use the same labels in both columns.",
            )


def _first_class_at(scores: Sequence[str], best: str) -> nw.Expr:
    places = [
        (nw.col(key) != nw.col(best)).cast(nw.Int32) * len(scores) + code
        for code, key in enumerate(scores)
    ]
    return nw.min_horizontal(places)


def _standing(scores: Sequence[str], names: TrueClassRank) -> dict[str, nw.Expr]:
    own = [nw.when(nw.col("truth") == code).then(nw.col(key)) for code, key in enumerate(scores)]
    each, chance = nw.col(scores), nw.col(names.chance)
    return {
        names.chance: nw.max_horizontal(own),
        names.above: nw.sum_horizontal((each > chance).cast(nw.Int16)).cast(nw.Float64),
        names.level: nw.sum_horizontal((each == chance).cast(nw.Int16)).cast(nw.Float64),
        names.squares: nw.sum_horizontal(each**2),
    }


def _why_not_probabilities(found: Profile, scores: Sequence[str]) -> str | None:
    if not all(found.contents[key].probabilities for key in scores):
        return "some scores lie outside 0 to 1, so they are not probabilities"
    total = nw.sum_horizontal(nw.col(key).cast(nw.Float64) for key in scores)
    if collect(found.frame.select((total - 1).abs().max())).item() > _ROUNDING:
        return "the scores of a row do not add up to 1, so they are not probabilities"
    return None

"""Truth and predictions for many classes: which score column belongs to which class."""

from collections.abc import Mapping, Sequence

import narwhals as nw

from fourfold.errors import InputError, first_few
from fourfold.inputs.engine import collect
from fourfold.inputs.labels import Classes
from fourfold.inputs.options import Options
from fourfold.inputs.roles import Plan
from fourfold.inputs.sample import Model, Standing, TaskColumns
from fourfold.inputs.survey import Survey
from fourfold.inputs.tasks import class_labels

# Probabilities saved to two or three decimals do not add up to exactly 1.
_ROUNDING = 0.03


def multiclass_columns(
    found: Survey, plan: Plan, options: Options, names: Sequence[str]
) -> TaskColumns:
    keys = ["truth", *(key for key in found.contents if key.startswith("prediction"))]
    seen = {key: class_labels(found, key) for key in keys}
    everything = [label for labels in seen.values() for label in labels]
    classes = Classes.of(everything, options.classes or ())
    _check_labels(found, classes, seen, options)
    notes = spelling_notes(classes)
    matches = [
        match_columns(classes, columns, options) if columns else None for columns in plan.scores
    ]
    unseen = [label for match in matches if match for label in match[0].labels]
    classes = Classes.of([*classes.labels, *unseen], options.classes or ())
    columns = {key: classes.coded(key, labels) for key, labels in seen.items()}
    derived, models = {}, []
    for number, (name, match) in enumerate(zip(names, matches, strict=True)):
        prediction = f"prediction{number}"
        if match is None:
            models.append(Model(name, prediction, column=found.names[prediction]))
            continue
        scores = match_columns(classes, plan.scores[number], options)[1]
        columns |= {key: nw.col(key).cast(nw.Float64) for key in scores}
        if prediction not in seen:
            derived[f"best{number}"] = nw.max_horizontal(scores)
            derived[prediction] = _first_class_at(scores, f"best{number}")
        standing = Standing(
            *(f"{part}{number}" for part in ("chance", "above", "level", "squares"))
        )
        derived |= _standing(scores, standing)
        ends = [
            end for key in scores for end in (found.contents[key].low, found.contents[key].high)
        ]
        why = _why_not_probabilities(found, scores)
        given = {key: place for place, key in enumerate(plan.scores[number])}
        places = tuple(given[key] for key in scores)
        model = Model(
            name, prediction, scores, why, False, min(ends), max(ends), standing, places=places
        )
        models.append(model)
    return TaskColumns(columns, tuple(models), classes.labels, notes, derived)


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
        str(name).removeprefix(prefix) if code is None else classes.labels[code]
        for name, code in zip(names, codes, strict=True)
    ]
    classes = Classes.of([*classes.labels, *labels], options.classes or ())
    if len(classes.labels) != len(keys):
        raise InputError("Two score columns are named after one class.", found=first_few(names, 8))
    order = sorted(range(len(keys)), key=lambda place: classes.code(labels[place]) or 0)
    return classes, tuple(keys[place] for place in order)


def spelling_notes(classes: Classes) -> tuple[str, ...]:
    pairs = [f"{variant!r} as {label!r}" for variant, label in classes.merged[:3]]
    more = ", and so on" if len(classes.merged) > 3 else ""
    return (
        (f"Spellings of one class were merged, reading {', '.join(pairs)}{more}.",) if pairs else ()
    )


def _check_labels(
    found: Survey, classes: Classes, seen: Mapping[str, Sequence[object]], options: Options
) -> None:
    true_codes = set(map(classes.code, seen["truth"]))
    for key, labels in seen.items():
        declared = len(options.classes or classes.labels)
        if strays := [label for label in labels if (classes.code(label) or 0) >= declared]:
            raise InputError(
                f"Column {found.names[key]!r} holds labels that are not among --classes.",
                found=first_few(strays),
                fix="list every class, spelled as in the data.",
            )
        if not options.classes and true_codes.isdisjoint(map(classes.code, labels)):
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


def _standing(scores: Sequence[str], names: Standing) -> dict[str, nw.Expr]:
    own = [nw.when(nw.col("truth") == code).then(nw.col(key)) for code, key in enumerate(scores)]
    each, chance = nw.col(scores), nw.col(names.chance)
    return {
        names.chance: nw.max_horizontal(own),
        names.above: nw.sum_horizontal((each > chance).cast(nw.Int16)).cast(nw.Float64),
        names.level: nw.sum_horizontal((each == chance).cast(nw.Int16)).cast(nw.Float64),
        names.squares: nw.sum_horizontal(each**2),
    }


def _why_not_probabilities(found: Survey, scores: Sequence[str]) -> str | None:
    if not all(found.contents[key].probabilities for key in scores):
        return "some scores lie outside 0 to 1, so they are not probabilities"
    total = nw.sum_horizontal(nw.col(key).cast(nw.Float64) for key in scores)
    if collect(found.frame.select((total - 1).abs().max())).item() > _ROUNDING:
        return "the scores of a row do not add up to 1, so they are not probabilities"
    return None

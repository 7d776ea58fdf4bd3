"""Truth and predictions for many classes: which score column belongs to which class."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.errors import InputError, first_few, option, score_for_each
from fourfold.prepare.class_order import (
    check_numbered_names,
    match_columns,
    numbered_columns,
    sorts_two_ways,
    unknown_order,
)
from fourfold.prepare.columns import ColumnPlan, ModelKeys, model_key
from fourfold.prepare.confidence import ROUNDING, check_confidence, share_high_scores
from fourfold.prepare.labels import Classes, spelling_notes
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
    """Reads the truth and the predicted labels as class codes, and any score for each class."""

    has_classes = True

    def columns(
        self, profile: Profile, plan: ColumnPlan, options: Options, names: Sequence[str]
    ) -> TaskColumns:
        keys = ["truth", *plan.with_role("prediction")]
        seen = {key: class_labels(profile, key) for key in keys}
        classes = Classes.of(seen["truth"], options.classes or ())
        everything = [label for labels in seen.values() for label in labels]
        answers = Classes.of(everything, options.classes or ())
        _check_labels(profile, answers, seen, options)
        notes, scored, confidences = list(spelling_notes(answers)), {}, {}
        for number, model_keys in enumerate(plan.models):
            if unused := _confidence(profile, model_keys, len(answers.labels)):
                confidences[number] = unused
                text = (
                    f"{profile.names[unused]!r} is taken as the confidence of the predicted label. "
                    "With no score for each class, only the labels are measured."
                )
                notes.append(Note("read-as-confidence", text, shareable=True))
            elif given := model_keys.scores:
                scored[number] = _named(profile, plan, given, classes, options, notes)
        matches = [match_columns(classes, given, options)[0] for given in scored.values()]
        unseen = [label for match in matches for label in match.labels]
        classes = Classes.of([*classes.labels, *unseen], options.classes or ())
        _check_matrix_order(classes, plan, options)
        answers = classes.followed_by(everything)
        columns = {key: answers.coded(profile.frame, key, labels) for key, labels in seen.items()}
        derived, models = {}, []
        for number, name in enumerate(names):
            key = plan.models[number].prediction or model_key("prediction", number)
            model = Model(name, key, non_answers=answers.labels[len(classes.labels) :])
            if number not in scored:
                if confidence := confidences.get(number):
                    columns[confidence] = nw.col(confidence).cast(nw.Float64)
                models.append(replace(model, column=profile.names[key], confidence=confidence))
                continue
            scores = match_columns(classes, scored[number], options)[1]
            columns |= {score: nw.col(score).cast(nw.Float64) for score in scores}
            best = model_key("best", number)
            model = replace(model, confidence=best)
            derived[best] = nw.max_horizontal(scores)
            if key not in seen:
                derived[key] = _first_class_at(scores, best)
            true_rank = TrueClassRank(
                *(model_key(part, number) for part in ("chance", "above", "level", "squares"))
            )
            derived |= _true_class_rank(scores, true_rank)
            models.append(_with_scores(profile, model, scores, list(scored[number]), true_rank))
        return TaskColumns(columns, tuple(models), classes.labels, tuple(notes), derived)


READER = MulticlassReader()


def _with_scores(
    profile: Profile,
    model: Model,
    scores: tuple[str, ...],
    given: Sequence[str],
    true_rank: TrueClassRank,
) -> Model:
    places = {key: place for place, key in enumerate(given)}
    one, *others = {profile.names[key] for key in scores}
    return replace(
        model,
        scores=scores,
        not_probabilities=_why_not_probabilities(profile, scores),
        low=min(profile.contents[key].low for key in scores),
        high=max(profile.contents[key].high for key in scores),
        true_rank=true_rank,
        column=None if others else one,
        places=tuple(places[key] for key in scores),
    )


def _confidence(profile: Profile, keys: ModelKeys, classes: int) -> str | None:
    """The model's column of confidences, whether it was given as that or as its only score."""
    if key := keys.confidence:
        check_confidence(profile, key)
        return key
    if len(keys.scores) != 1 or not keys.prediction:
        return None
    column = profile.contents[key := next(iter(keys.scores))]
    within = column.probabilities and column.low >= 1 / classes - ROUNDING
    if within and share_high_scores(profile.frame, key, keys.prediction):
        return key
    raise InputError(
        f"There are {classes:,} classes, but {profile.names[key]!r} is the only score.",
        found=f"labels {first_few(class_labels(profile, 'truth'), 8)}",
        fix=f"if it is the probability of the predicted label, pass it as {option('confidence')}. "
        f"Otherwise {score_for_each()} class, or none.",
    )


def _named(
    profile: Profile,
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
            check_numbered_names(profile, plan, keys, classes)
        return columns
    order = numbered_columns(profile, plan, keys, classes)
    if order == sorted(order):
        return columns
    text = "The score columns were taken in the order of the labels as text: 0, 1, 10, ..."
    notes.append(Note("class-order", text, shareable=True))
    return dict(zip(keys, map(str, order), strict=True))


def _check_matrix_order(classes: Classes, plan: ColumnPlan, options: Options) -> None:
    """Refuse a cost matrix without labels, if the classes could be in either of two orders."""
    unnamed = options.costs and is_array(options.costs.matrix) and not options.classes
    numbers = not any(isinstance(label, str) for label in classes.labels)
    if unnamed and numbers and sorts_two_ways(classes.labels, plan):
        raise unknown_order("the cost matrix's rows", classes.labels)


def _check_labels(
    profile: Profile, classes: Classes, seen: Mapping[str, Sequence[object]], options: Options
) -> None:
    """Refuse true labels that were not declared, and predictions that share none with the truth."""
    declared = len(options.classes or classes.labels)
    if strays := [label for label in seen["truth"] if (classes.code(label) or 0) >= declared]:
        raise InputError(
            f"Column {profile.names['truth']!r} holds labels that are not among "
            f"{option('classes')}.",
            found=first_few(strays),
            fix="list every class, spelled as in the data.",
        )
    known = set(map(classes.code, options.classes or seen["truth"]))
    for key, labels in seen.items():
        if known.isdisjoint(map(classes.code, labels)):
            raise InputError(
                f"Column {profile.names[key]!r} shares no label with the truth.",
                found=f"{first_few(labels)}, while the truth has {first_few(seen['truth'])}",
                fix="use the same labels in both columns.",
            )


def _first_class_at(scores: Sequence[str], best: str) -> nw.Expr:
    """The argmax of the scores, given their maximum; a tie goes to the first class."""
    places = [
        (nw.col(key) != nw.col(best)).cast(nw.Int32) * len(scores) + code
        for code, key in enumerate(scores)
    ]
    return nw.min_horizontal(places)


def _true_class_rank(scores: Sequence[str], names: TrueClassRank) -> dict[str, nw.Expr]:
    """The expressions for the columns of a `TrueClassRank`."""
    own = [nw.when(nw.col("truth") == code).then(nw.col(key)) for code, key in enumerate(scores)]
    each, chance = nw.col(scores), nw.col(names.chance)
    return {
        names.chance: nw.max_horizontal(own),
        names.above: nw.sum_horizontal((each > chance).cast(nw.Int16)).cast(nw.Float64),
        names.level: nw.sum_horizontal((each == chance).cast(nw.Int16)).cast(nw.Float64),
        names.squares: nw.sum_horizontal(each**2),
    }


def _why_not_probabilities(profile: Profile, scores: Sequence[str]) -> str | None:
    if not all(profile.contents[key].probabilities for key in scores):
        return "some scores lie outside 0 to 1, so they are not probabilities"
    total = nw.sum_horizontal(nw.col(key).cast(nw.Float64) for key in scores)
    if collect(profile.frame.select((total - 1).abs().max())).item() > _ROUNDING:
        return "the scores of a row do not add up to 1, so they are not probabilities"
    return None

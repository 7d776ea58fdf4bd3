"""The one score of a binary model: from a column, from two, or from a label and its confidence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.errors import InputError, add, add_option, quoted_options
from fourfold.io.names import is_prediction, stated_class, words
from fourfold.io.table import Kind, Request
from fourfold.prepare import confidence
from fourfold.prepare.class_order import match_columns, sorts_two_ways, unknown_order
from fourfold.prepare.columns import OUTPUT_ROLES, ColumnPlan, ModelKeys, has_column
from fourfold.prepare.labels import Classes, among, side
from fourfold.prepare.profile import Profile
from fourfold.prepare.result import Derivation
from fourfold.prepare.sample import Model, TaskColumns
from fourfold.spec.notes import Note
from fourfold.spec.options import Options

# Percentages or votes, once rounded, add up to the same total within this share of it.
_ROUNDING = 0.03


@dataclass(frozen=True)
class BinaryClasses:
    """The two classes, and which of them is positive."""

    classes: Classes
    positive: Any

    def is_positive(self, label: Any) -> bool:
        code = self.classes.code(label)
        if code is None:
            return side(label) == side(self.positive)
        return code == self.classes.code(self.positive)

    def rows(self, profile: Profile, key: str, labels: Sequence[Any]) -> nw.Expr:
        """Whether each row's label is the positive one, given the column's distinct labels."""
        if positives := list(filter(self.is_positive, labels)):
            return among(profile, key, positives)
        # Where no flagged row has a truth, the positive label occurs only in the rows without one.
        return ~among(profile, key, labels)


def binary_score(
    profile: Profile,
    plan: ColumnPlan,
    options: Options,
    binary: BinaryClasses,
    labels: Mapping[str, nw.Expr],
    model: Model,
    keys: ModelKeys,
) -> TaskColumns:
    """The model with its score. `labels` holds the truth and the predictions as booleans."""
    columns = keys.scores
    if key := keys.confidence:
        confidence.check_confidence(profile, key)
        confidence.check_not_a_score(profile, key, labels[str(model.prediction)], labels["truth"])
        return _from_confidence(profile, model, key, labels, ())
    if len(columns) > 2:
        raise InputError(
            f"A binary task takes one score, or one for each class, not {len(columns)}."
        )
    if len(columns) == 2:
        return _from_pair(profile, model, list(columns), _place(plan, binary, columns, options))
    if not columns:
        return TaskColumns({}, (model,))
    [(key, name)] = columns.items()
    named = binary.classes.named_by(name)
    if named is None and confidence.could_be_confidence(profile.contents[key]):
        if not model.prediction:
            _check_labels_beside(profile, plan, binary, key)
        elif _is_confidence(profile, model, key, labels):
            text = (
                f"{profile.names[key]!r} was read as the confidence of the predicted label: it is "
                "never below 0.5, and is high for both labels."
            )
            note = Note("read-as-confidence", text, shareable=True)
            return _from_confidence(profile, model, key, labels, (note,))
    if named is not None and binary.positive == 1 and binary.classes.labels == (1, 2):
        _check_counted_from_1(plan, str(name))
    notes: tuple[Note, ...] = ()
    if named not in (None, binary.classes.code(binary.positive)):
        notes = (_other_class(str(name), binary),)
    return replace(_as_given(profile, model, key), notes=notes)


def _check_counted_from_1(plan: ColumnPlan, name: str) -> None:
    """Refuse score columns that are numbered from 0 where the labels are 1 and 2.

    `prob_1` is then the second class's, if `prob_0` stands beside it.
    """
    first, last = (re.sub(r"(?<!\d)1(?!\d)", digit, name) for digit in "02")
    if has_column(plan.headers, first) and not has_column(plan.headers, last):
        raise InputError(
            "The labels are counted from 1, but the score columns from 0.",
            found=f"labels 1 and 2, and columns {first!r} and {name!r}",
            fix=f"pass {quoted_options(score=name, positive=2)}, or "
            f"{quoted_options(score=first, positive=1)}.",
        )


def _other_class(name: str, binary: BinaryClasses) -> Note:
    """The note for a score that is named after the negative class.

    The 0 in `pred_0` may number a model; but `P (y=0)` leaves no doubt, and is refused.
    """
    if stated := stated_class(name):
        raise InputError(
            f"Column {name!r} is the probability of {stated!r}, but the positive class is "
            f"{binary.positive!r}.",
            fix=f"pass the column for {binary.positive!r}, or "
            f"{add(quoted_options(positive=stated))}.",
        )
    text = (
        f"{name!r} is named after the other class, yet was read as the score for "
        f"{binary.positive!r}."
    )
    return Note("named-after-other-class", text, shareable=True)


def _as_given(profile: Profile, model: Model, key: str) -> TaskColumns:
    """The model with a column as its score, unchanged."""
    column = profile.contents[key]
    if column.dtype.is_integer() and max(-column.low, column.high) > 2**53:
        fix = "subtract the lowest score from them all."
        large = nw.col(key).cast(nw.Float64).abs() >= 2.0**53
        raise profile.refuse(key, large, "is too large to tell whole numbers apart", fix)
    why = (
        f"the scores run from {column.low:.4g} to {column.high:.4g}, so they are not probabilities"
    )
    model = replace(
        model,
        scores=(key,),
        not_probabilities=None if column.probabilities else why,
        is_float32=column.dtype == nw.Float32,
        low=column.low,
        high=column.high,
        column=profile.names[key],
    )
    return TaskColumns({key: nw.col(key).cast(nw.Float64)}, (model,))


def _computed(
    profile: Profile, model: Model, key: str, score: nw.Expr, notes: Sequence[Note]
) -> TaskColumns:
    """The model with a score that is computed from its columns."""
    low, high = collect(profile.frame.select(low=score.min(), high=score.max())).row(0)
    model = replace(model, scores=(key,), low=low, high=high, column=profile.names[key])
    return TaskColumns({key: score}, (model,), notes=tuple(notes))


def _from_confidence(
    profile: Profile, model: Model, key: str, labels: Mapping[str, nw.Expr], notes: Sequence[Note]
) -> TaskColumns:
    prediction, is_float32 = str(model.prediction), profile.contents[key].dtype == nw.Float32
    if model.unanswered:
        raise InputError(
            f"Column {profile.names[prediction]!r} holds answers that are neither class, so a "
            "confidence gives no probability of the positive one.",
            fix=f"leave {profile.names[key]!r} out, or {add_option('task', 'multiclass')}.",
        )
    derivation = Derivation("confidence", (profile.names[prediction], profile.names[key]))
    score = confidence.positive_probability(nw.col(key), labels[prediction], is_float32)
    return _computed(
        profile, replace(model, is_float32=is_float32, derivation=derivation), key, score, notes
    )


def _is_confidence(profile: Profile, model: Model, key: str, labels: Mapping[str, nw.Expr]) -> bool:
    """Whether a score beside predicted labels is their confidence. Refused if it may be either."""
    prediction = str(model.prediction)
    verdict = confidence.judge_binary(profile, key, labels[prediction], labels["truth"])
    if verdict == "either":
        raise _ambiguous(profile, key, profile.names[prediction])
    return verdict == "confidence"


def _check_labels_beside(
    profile: Profile, plan: ColumnPlan, binary: BinaryClasses, key: str
) -> None:
    """Refuse a score that is the confidence of predicted labels which were not named."""
    part = plan.columns[key].request.part
    # Every score that may need this look is read at once, so that the models share it.
    requests = {"truth": plan.columns["truth"].request} | {
        one: column.request
        for one, column in plan.with_role("score", "prediction").items()
        if one == key or (column.request.part == part and _is_lone_score(profile, plan, one))
    }
    for name in plan.other_columns([profile.names["truth"], profile.names[key]]):
        if not (is_prediction(name) or words(name) in (["label"], ["class"])):
            continue
        label = Request(name, Kind.LABEL, "prediction", part)
        if (beside := plan.second_look.profile({**requests, "label": label})) is None:
            continue
        truth, labels = (beside.labels(one, 10) or [] for one in ("truth", "label"))
        if not labels or None in map(binary.classes.answer_code, labels):
            continue
        flagged, positive = (
            binary.rows(beside, "label", labels),
            binary.rows(beside, "truth", truth),
        )
        if confidence.judge_binary(beside, key, flagged, positive) != "score":
            raise _ambiguous(profile, key, name)


def _is_lone_score(profile: Profile, plan: ColumnPlan, key: str) -> bool:
    """Whether the column is its model's only output, and has the range of a confidence."""
    alone = len(plan.with_role(*OUTPUT_ROLES, model=plan.columns[key].model)) == 1
    return alone and confidence.could_be_confidence(profile.contents[key])


def _ambiguous(profile: Profile, key: str, prediction: str) -> InputError:
    name, first = profile.names[key], confidence.conversion(profile.contents[key])
    return InputError(
        f"Column {name!r} looks like the confidence of the label in {prediction!r}, not like the "
        "positive class's probability.",
        found="rows that are predicted negative have high scores",
        fix=(f"{first}, then " if first else "")
        + f"pass {quoted_options(prediction=prediction, confidence=name)}. If it is the positive "
        "class's score, name it after that class, as in p_1 or p_fraud.",
    )


def _place(
    plan: ColumnPlan, binary: BinaryClasses, columns: Mapping[str, str | None], options: Options
) -> int:
    """Which of two columns is the positive class's."""
    classes, positive = binary.classes, binary.positive
    numbers = not any(isinstance(label, str) for label in classes.labels)
    if numbers and not options.classes and not any(columns.values()):
        if sorts_two_ways(classes.labels, plan):
            raise unknown_order("the score columns", classes.labels)
        # scikit-learn orders the columns of predict_proba by the sorted labels.
        lower = any(label > positive for label in classes.labels) or side(positive) is False
        return 0 if lower else 1
    matched, keys = match_columns(classes, columns, options)
    code = matched.code(positive)
    return list(columns).index(keys[1 if code is None else code])


def _from_pair(profile: Profile, model: Model, keys: Sequence[str], place: int) -> TaskColumns:
    """The score from one column for each class; `place` is the positive one's.

    Under softmax, the log-odds are the difference of two logits or log-probabilities.
    """
    other, key = keys[1 - place], keys[place]
    model = replace(model, places=(1 - place, place))
    if _one_implies_the_other(profile, other, key):
        return _as_given(profile, model, key)
    own, theirs = (nw.col(one).cast(nw.Float64) for one in (key, other))
    if not (profile.contents[key].finite or profile.contents[other].finite):
        both = ~own.is_finite() & (own == theirs)
        if profile.count(both):
            raise profile.refuse(key, both, "is infinite for both classes", "correct those rows.")
    model = replace(
        model,
        not_probabilities="the scores are log-odds, not probabilities",
        derivation=Derivation("logits", (profile.names[other], profile.names[key])),
    )
    text = "The two score columns were read as logits: the score is their difference, the log-odds."
    return _computed(
        profile, model, key, own - theirs, [Note("read-as-logits", text, shareable=True)]
    )


def _one_implies_the_other(profile: Profile, *keys: str) -> bool:
    """Whether either column of a pair determines the other.

    As with probabilities, percentages, votes, and a margin beside its negative.
    """
    column = [profile.contents[key] for key in keys]
    if all(one.probabilities for one in column):
        return True
    first, second = (nw.col(key).cast(nw.Float64) for key in keys)
    if min(one.low for one in column) < 0:
        return not profile.count(first != second * -1)
    total = first + second
    low, high = collect(profile.frame.select(low=total.min(), high=total.max())).row(0)
    return bool(profile.rows > 1 and high - low <= _ROUNDING * low)

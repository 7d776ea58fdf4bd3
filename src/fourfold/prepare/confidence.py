"""A confidence: the probability of the predicted label, which many tools save as the score."""

import math
from typing import Literal, NamedTuple

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.engine.query import collect
from fourfold.errors import InputError, option
from fourfold.prepare.profile import ColumnProfile, Profile

# Confidences are often saved to three or four decimals.
ROUNDING = 1e-3
# With two classes, a confidence this low would need a threshold as extreme.
_LOWEST = 0.02
_SURE = 0.9
_FEWEST_TO_JUDGE = 10
_CLEAR = 3.0

Verdict = Literal["score", "confidence", "either"]


class _Scores(NamedTuple):
    """A summary of the scores of the rows with one predicted label."""

    low: float
    high: float
    mean: float
    rows: int


def conversion(column: ColumnProfile) -> str | None:
    """How to make probabilities of a column whose range is that of another scale."""
    if column.low < 0 and column.high <= 0:
        return "if it is a log-probability, take its exponential"
    return (
        "if it is in percent, divide it by 100"
        if column.low >= 0 and 1 < column.high <= 100
        else None
    )


def check_confidence(profile: Profile, key: str) -> None:
    """Refuse a confidence that is not a probability."""
    if not (column := profile.contents[key]).probabilities:
        fix = f"a confidence is a probability; {conversion(column) or 'correct those rows'}."
        raise profile.refuse(key, ~nw.col(key).is_between(0, 1), "lies outside 0 to 1", fix)


def check_not_a_score(profile: Profile, key: str, flagged: nw.Expr, positive: nw.Expr) -> None:
    """Refuse one class's probability, given as a confidence: the labels are then a cut of it."""
    rows, negatives, positives = _by_label(profile.frame, nw.col(key), flagged, positive)
    if not negatives:
        return
    unfit = not _fits_a_threshold(negatives, positives)
    cut = negatives.high <= max(positives.low if positives else 0, 0.5)
    if unfit and cut and negatives.rows >= _FEWEST_TO_JUDGE:
        predicted, fix = "negative", "the positive class's probability, pass it"
    elif (
        positives
        and positives.high <= negatives.low
        and (unfit or _welch_t(rows.filter(nw.col("label"))) < -_CLEAR)
    ):
        predicted, fix = "positive", "the negative class's probability, pass 1 minus it"
    else:
        return
    raise InputError(
        f"Column {profile.names[key]!r} is not the probability of the predicted label.",
        found=f"it is low wherever the {predicted} class is predicted",
        fix=f"if it is {fix} as {option('score')}.",
    )


def positive_probability(confidence: nw.Expr, flagged: nw.Expr, is_float32: bool) -> nw.Expr:
    """The positive class's probability, from the predicted label and its confidence.

    Rounded to 15 decimals, since 1 - 0.9 would fall just short of a threshold of 0.1.
    """
    given = confidence.cast(nw.Float64)
    other = 1 - given if is_float32 else ((1 - given) * 1e15).round(0) / 1e15
    return nw.when(flagged).then(given).otherwise(other)


def could_be_confidence(column: ColumnProfile) -> bool:
    """Whether the column may be a confidence: as a probability, its logarithm or a percentage.

    Judged by its range alone, so that an ordinary probability costs no scan.
    """
    if column.high <= 0:
        return math.log(_LOWEST) < column.low < column.high
    top = 1 if column.probabilities else 100
    return _LOWEST * top < column.low < column.high <= top


def judge_binary(profile: Profile, key: str, flagged: nw.Expr, positive: nw.Expr) -> Verdict:
    """Whether a score beside predicted labels is the positive class's or the predicted label's."""
    column, score = profile.contents[key], nw.col(key).cast(nw.Float64)
    if not column.probabilities:
        score = score.exp() if column.high <= 0 else score / 100
    rows, negatives, positives = _by_label(profile.frame, score, flagged, positive)
    if not negatives or not _fits_a_threshold(negatives, positives):
        return "score"
    if positives and negatives.high <= positives.low:
        return "score"
    shared = positives and share_high_scores(rows, "score", "label")
    # Among passed rows, positives have the higher probability but the lower confidence.
    separation = _welch_t(rows.filter(~nw.col("label")))
    follows = positives and not shared and positives.mean > negatives.mean
    if separation > _CLEAR or (follows and not separation < -_CLEAR):
        return "score"
    plain = shared and positives and min(negatives.low, positives.low) >= 0.5 - ROUNDING
    if column.probabilities:
        return "confidence" if plain else "either"
    # Margins and points have such ranges too, so it takes more to doubt them.
    return "either" if plain or negatives.high >= _SURE else "score"


def _by_label(
    frame: Frame, score: nw.Expr, flagged: nw.Expr, positive: nw.Expr
) -> tuple[Frame, _Scores | None, _Scores | None]:
    """The rows as score, label and truth; then the scores of each label, the negative first."""
    rows = frame.select(score=score.cast(nw.Float64), label=flagged, truth=positive).drop_nulls()
    facts = {"low": nw.min("score"), "high": nw.max("score"), "mean": nw.mean("score")}
    groups = collect(rows.group_by("label").agg(**facts, rows=nw.len())).rows()
    scores = {label: _Scores(*rest) for label, *rest in groups}
    return rows, scores.get(False), scores.get(True)


def _fits_a_threshold(negatives: _Scores, positives: _Scores | None) -> bool:
    """Whether these could be the confidences of labels that were cut at some threshold.

    At any threshold t, a flagged row's confidence is at least t and a passed row's 1 - t.
    """
    return negatives.low + positives.low >= 1 - ROUNDING if positives else negatives.mean > 0.5


def share_high_scores(frame: Frame, key: str, label: str) -> bool:
    """Whether predicted labels overlap in score, which labels cut from that score never do."""
    score = nw.col(key).cast(nw.Float64)
    groups = collect(frame.group_by(label).agg(score.mean().alias("mean"), nw.len())).rows()
    if len(groups) < 2:
        return False
    *rest, (top, top_mean, top_rows) = sorted(groups, key=lambda group: (group[1], str(group[0])))
    rest_rows = sum(rows for *_, rows in rest)
    rest_mean = sum(mean * rows for _, mean, rows in rest) / rest_rows
    is_top = nw.col(label) == nw.lit(top)
    crossing = (is_top & (score <= rest_mean)) | (~is_top & (score >= top_mean))
    crossed = collect(frame.select(crossing.cast(nw.Int64).sum().cast(nw.Int64))).item()
    return bool(crossed >= 0.1 * min(top_rows, rest_rows))


def _welch_t(rows: Frame) -> float:
    """Welch's t for the positives' mean score less the negatives'; NaN with too few of either."""
    score = nw.col("score")
    facts = nw.len(), score.mean().alias("mean"), score.var().alias("variance")
    groups = collect(rows.group_by("truth").agg(*facts)).sort("truth").rows()
    if len(groups) < 2 or min(group[1] for group in groups) < _FEWEST_TO_JUDGE:
        return math.nan
    error = math.sqrt(sum(variance / count for _, count, _, variance in groups))
    return float(groups[1][2] - groups[0][2]) / max(error, 1e-12)

"""A confidence: the probability of the predicted label, which many tools save as the score."""

import math
from typing import Literal

import narwhals as nw

from fourfold.errors import InputError
from fourfold.inputs.dialects import Frame
from fourfold.inputs.engine import collect
from fourfold.inputs.survey import Contents, Survey

# Confidences are often saved to three or four decimals.
ROUNDING = 1e-3
# With two classes, a confidence this low would need a threshold as extreme.
_LOWEST = 0.02
_FEWEST_TO_JUDGE = 10
_CLEAR = 3.0

Verdict = Literal["score", "confidence", "either"]


def check_confidence(found: Survey, key: str) -> None:
    if not found.contents[key].probabilities:
        outside = ~nw.col(key).is_between(0, 1)
        fix = "a confidence is a probability; divide percentages by 100."
        raise found.refuse(key, outside, "lies outside 0 to 1", fix)


def check_not_a_score(found: Survey, key: str, flagged: nw.Expr) -> None:
    """Refuse the positive class's probability, given as a confidence."""
    if found.contents[key].low >= 0.5:
        return
    passed = found.frame.filter(~flagged).select(nw.len(), nw.max(key))
    rows, highest = collect(passed).row(0)
    if rows >= _FEWEST_TO_JUDGE and highest <= 0.5:
        raise InputError(
            f"Column {found.names[key]!r} is not the probability of the predicted label.",
            found="it is 0.5 or less wherever the negative class is predicted",
            fix="if it is the positive class's probability, pass it as --score.",
        )


def positive_probability(confidence: nw.Expr, flagged: nw.Expr, single: bool) -> nw.Expr:
    """Rounded to 15 decimals, since 1 - 0.9 would fall just short of a threshold of 0.1."""
    given = confidence.cast(nw.Float64)
    other = 1 - given if single else ((1 - given) * 1e15).round(0) / 1e15
    return nw.when(flagged).then(given).otherwise(other)


def in_percent(held: Contents) -> bool:
    """Whether the range is that of a confidence between two classes, written from 50 to 100."""
    return 50 <= held.low < held.high <= 100


def could_be_confidence(held: Contents) -> bool:
    """By its range alone, so that an ordinary probability costs no scan."""
    return held.probabilities and _LOWEST < held.low < held.high


def judge_binary(frame: Frame, key: str, flagged: nw.Expr, positive: nw.Expr) -> Verdict:
    """Whether a score beside predicted labels is the positive class's or the predicted label's."""
    rows = frame.select(score=nw.col(key).cast(nw.Float64), label=flagged, truth=positive)
    rows, score = rows.drop_nulls(), nw.col("score")
    ends = collect(rows.group_by("label").agg(score.min(), score.max().alias("high"))).rows()
    lowest, highest = ({end[0]: end[place] for end in ends} for place in (1, 2))
    # At any threshold t, a flagged row's confidence is at least t and a passed row's 1 - t.
    if False not in lowest or lowest[False] + lowest.get(True, 0.5) < 1 - ROUNDING:
        return "score"
    shared = True in lowest and share_high_scores(rows, "score", "label")
    # A few flagged rows may all lie below the passed ones, which no cut of a score would give.
    if not shared and highest.get(True, 0.0) >= highest[False]:
        return "score"
    # Among passed rows, positives have the higher probability but the lower confidence.
    separation = _welch_t(rows.filter(~nw.col("label")))
    if separation > _CLEAR:
        return "score"
    if min(lowest.values()) >= 0.5 - ROUNDING:
        return "confidence" if shared else "either"
    return "either" if shared and separation < 0 else "score"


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
    """Of the positives' mean score less the negatives'; NaN with too few of either."""
    score = nw.col("score")
    facts = nw.len(), score.mean().alias("mean"), score.var().alias("variance")
    groups = collect(rows.group_by("truth").agg(*facts)).sort("truth").rows()
    if len(groups) < 2 or min(group[1] for group in groups) < _FEWEST_TO_JUDGE:
        return math.nan
    error = math.sqrt(sum(variance / count for _, count, _, variance in groups))
    return float(groups[1][2] - groups[0][2]) / max(error, 1e-12)

"""The CORP reliability curve (Dimitriadis, Gneiting and Jordan 2021), and what follows from it."""

import numpy as np

from fourfold.analyses.calibration.buckets import bucket_members
from fourfold.analyses.calibration.lines import Fit
from fourfold.analyses.calibration.ranges import Bins, Ranges
from fourfold.analyses.calibration.result import Decomposition, Recalibration, Reliability
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array
from fourfold.measures.context import Context
from fourfold.measures.losses import EPSILON
from fourfold.stats.isotonic import pool_violators
from fourfold.stats.logistic import from_log_odds, log_loss_at, log_odds

_POINTS = 60
_MOST_CORNERS = 200
_DRAWS = 200


def isotonic_blocks(ranking: Ranking) -> Ranges:
    """The ranges of scores where the curve is flat. Each but the first starts at a positive."""
    steps, entries = ranking.steps, ranking.positive_entries
    negatives = np.concatenate([[steps.negatives], steps.false_alarms, [0.0]])
    positives = np.concatenate([[steps.positives], steps.caught, [0.0]])
    if "weight" not in ranking.tally.ones:  # a positive that weighs nothing is no step
        kept = np.concatenate([[True], np.diff(positives[1:]) < 0, [True]])
        negatives, positives, entries = negatives[kept], positives[kept], entries[kept[1:-1]]
    corners = pool_violators(negatives, positives)[1:-1] - 1
    return Ranges.of(ranking, np.searchsorted(ranking.scores, ranking.scores[entries[corners]]))


def decompose(blocks: Ranges, brier: float) -> Decomposition:
    negatives, positives = blocks.sums["weight"]
    total = blocks.weight.sum()
    recalibrated = float(negatives @ blocks.observed / total)
    uncertainty = float(negatives.sum() * positives.sum() / total**2)
    return Decomposition(
        brier, max(brier - recalibrated, 0.0), max(uncertainty - recalibrated, 0.0), uncertainty
    )


def reliability(bins: Bins, blocks: Ranges) -> Reliability:
    """At ranges even in rows, in score and in log-odds, and at the curve's own corners."""
    ranking, even = bins.context.ranking, np.linspace(0, 1, _POINTS)
    lowest, highest = log_odds(ranking.scores[[0, -1]].clip(1e-9, 1 - 1e-9))
    edges = [
        ranking.scores[(even * (len(ranking.tally) - 1)).astype(np.intp)],
        even,
        from_log_odds(np.linspace(lowest, highest, _POINTS // 2)),
        blocks.low[:: len(blocks.low) // _MOST_CORNERS + 1],
    ]
    points = Ranges.of(ranking, np.searchsorted(ranking.scores, np.concatenate(edges)))
    claimed = points.claimed
    observed = blocks.observed[np.searchsorted(blocks.low[1:], claimed, side="right")]
    low, high = _band(bins, points)
    return Reliability(
        tuple(claimed.tolist()),
        tuple(observed.tolist()),
        tuple(low.tolist()),
        tuple(high.tolist()),
        tuple(points.sums["rows"].sum(0).astype(int).tolist()),
    )


def _band(bins: Bins, points: Ranges) -> Array:
    """Draw outcomes as if the scores were true, and fit the curve to each draw."""
    context, claimed = bins.context, points.claimed
    used, members = bucket_members(bins)
    deff = np.interp(
        bins.bucket_of(claimed), used, bins.share_design_effect(members, context.level)
    )
    rows = points.effective(claimed) / deff
    # Less than a whole independent row is drawn as one row that is seldom there.
    random = np.random.default_rng(context.options.seed)
    drawn = np.floor(rows + random.random((_DRAWS, len(rows))) * (1 - 1e-9)).astype(np.int64)
    drawn[:, rows.argmax()] = drawn[:, rows.argmax()].clip(1)
    held = drawn > 0
    # Lifting each draw above the one before keeps them apart, so one pooling fits them all.
    lift = 2 * np.arange(_DRAWS)[:, None]
    totals = np.cumsum(np.append(0.0, drawn[held]))
    lifted = np.cumsum(np.append(0.0, (random.binomial(drawn, claimed) + lift * drawn)[held]))
    corners = pool_violators(totals, lifted)
    fitted = np.repeat(np.diff(lifted[corners]) / np.diff(totals[corners]), np.diff(corners))
    # A point with no row takes the fit of the nearest one below it, or else the draw's first.
    before = (np.cumsum(held.sum(1)) - held.sum(1))[:, None]
    curves = fitted[before + (np.cumsum(held, axis=1) - 1).clip(0)] - lift
    tail = (1 - context.level) / 2
    low, high = np.quantile(curves, [tail, 1 - tail], axis=0, method="weibull")
    return np.array([np.minimum(low, claimed), np.maximum(high, claimed)]).clip(0, 1)


def recalibration(context: Context, blocks: Ranges, fit: Fit) -> Recalibration | None:
    """The logistic line, unless the curve fits better by more than its steps explain (AIC)."""
    classes, rates = blocks.sums["weight"], blocks.observed
    if not classes.any(1).all():
        return None
    if fit.free.slope > 0:
        line = log_loss_at(fit.free.at(fit.claimed), context.cells.sums["weight"])
        curve = log_loss_at(log_odds(rates.clip(EPSILON, 1 - EPSILON)), classes)
        rows = blocks.effective(rates).sum()
        if (line - curve) * rows / classes.sum() <= max(len(rates) - 2, 0):
            return Recalibration("logistic", fit.free.intercept, fit.free.slope)
    # The end blocks are often pure, but no finite count of rows earns a claim of certainty.
    doubt = 0.5 / (blocks.effective(rates) + 1)
    if rates[0] == 0:
        rates[0] = min(doubt[0], rates[1] / 2)
    if rates[-1] == 1:
        rates[-1] = 1 - min(doubt[-1], (1 - rates[-2]) / 2)
    return Recalibration(
        "isotonic", scores=tuple(blocks.claimed.tolist()), probabilities=tuple(rates.tolist())
    )

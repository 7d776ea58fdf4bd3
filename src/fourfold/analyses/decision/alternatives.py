"""What a recommended rule is set beside: the usual thresholds, hindsight, and the whole curve."""

import math

import numpy as np

from fourfold.analyses.decision.ladder import Ladder
from fourfold.analyses.decision.limits import Limits
from fourfold.analyses.decision.result import SIMILAR, Alternative, CostCurve, Hindsight
from fourfold.analyses.decision.trials import Trial
from fourfold.engine.counts import Counts, plain_count
from fourfold.engine.rows import column
from fourfold.engine.units import Key, totals
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.pricing import break_even
from fourfold.spec.costs import Costs


def hindsight(trial: Trial, score: float | None) -> Hindsight:
    ladder = trial.ladder
    cut = ladder.cut_at(score)
    short = None if score is None else float(ladder.ranking.short_thresholds([score])[0])
    return Hindsight(score, short, float(trial.observed[cut]), ladder.counts.at(cut))


def usual(context: Context, limits: Limits) -> list[Alternative]:
    """Today's rule, the break-even formula's threshold and the one with the best F1."""
    thresholds, ranking, costs = {}, context.ranking, context.options.costs
    if context.threshold is not None and not context.model.prediction:
        thresholds["today"] = context.threshold
    if costs and not costs.per_row and context.model.probabilities:
        if_negative, if_positive = pricing.flat_worth(costs)
        if if_negative < 0 < if_positive:
            thresholds["break_even"] = _break_even(context, costs)
    if (steps := ranking.steps).positives:
        best = np.argmax(steps.caught / (steps.caught + steps.false_alarms + steps.positives))
        score = ranking.scores[ranking.positive_entries[best]]
        thresholds["best_f1"] = float(ranking.short_thresholds([score])[0])
    given = [_labels(context, limits)] if context.model.prediction else []
    return [*given, *_at_thresholds(context, thresholds, limits)]


def _labels(context: Context, limits: Limits) -> Alternative:
    """The model's own labels."""
    costs, flagged = context.options.costs, column(str(context.model.prediction))
    sums = totals(
        context.source,
        pricing.row_prices(costs),
        truth=Key(column("truth"), 2),
        flag=Key(flagged, 2),
    )
    cost = pricing.swept_cost(costs, lambda of: Counts.from_table(sums[of])) if costs else math.nan
    counts = Counts.from_table(sums["weight"])
    reviews = counts.flagged
    met = limits.floors_met(counts.caught, counts.false_alarms, counts.positives)
    within = bool(met and limits.has_room(reviews))
    return Alternative("today", float(cost), None, counts.at(), plain_count(reviews), within)


def on_ladder(
    name: str, ladder: Ladder, cut: int, cost: float, threshold: float | None = None
) -> Alternative:
    reviews, within = plain_count(ladder.reviews[cut]), bool(ladder.allowed[cut])
    return Alternative(name, float(cost), threshold, ladder.counts.at(cut), reviews, within)


def curve(trial: Trial) -> CostCurve:
    ladder = trial.ladder
    thresholds = ladder.thresholds.copy()
    if trial.cut < len(ladder):
        thresholds[trial.cut] = trial.threshold
    columns = (thresholds, ladder.reviews, trial.observed, trial.smoothed, ladder.allowed)
    return CostCurve(trial.scale, *(tuple(values[::-1].tolist()) for values in columns))


def similar(trial: Trial) -> tuple[float, float]:
    """The unbroken run of allowed thresholds around the recommended one."""
    ladder, least = trial.ladder, trial.smoothed[trial.cut]
    near = ladder.allowed & (trial.smoothed <= least + SIMILAR * abs(least))
    far = np.flatnonzero(~np.append(near[:-1], False))
    first, last = far[far < trial.cut].max(initial=-1) + 1, far[far > trial.cut].min() - 1
    own = trial.threshold
    low, high = (own if at == trial.cut else float(ladder.thresholds[at]) for at in (first, last))
    if not 0 < high - low < math.inf:
        return low, high
    # Rounded inward, to a tenth or so of the range.
    places = 1 - math.floor(math.log10(high - low))
    inner = math.ceil(low * 10**places - 1e-9), math.floor(high * 10**places + 1e-9)
    low, high = (float(f"{end}e{-places}") for end in inner)
    return min(low, own), max(high, own)


def _break_even(context: Context, costs: Costs) -> float:
    """To three digits where that flags the same rows; on a grid, the nearest exact cut."""
    ranking, exact = context.ranking, float(break_even(pricing.flat_prices(costs)))
    short = float(f"{exact:.3g}")
    first, also = ranking.first_flagged([exact, short])
    if not ranking.exact:
        return float(ranking.scores[first]) if first < len(ranking.scores) else exact
    return short if first == also else float(ranking.short_thresholds([exact])[0])


def _at_thresholds(
    context: Context, thresholds: dict[str, float], limits: Limits
) -> list[Alternative]:
    """On a ladder of their own, so that today's threshold has no say in the recommendation."""
    ranking, costs = context.ranking, context.options.costs
    starts = np.unique(np.append(ranking.first_flagged(list(thresholds.values())), 0))
    cells = ranking.cells(starts[starts < len(ranking.tally)])
    ladder = Ladder(context.scores.values, ranking, cells, limits)
    bills = pricing.swept_cost(costs, cells.counts) if costs else np.full(len(ladder) + 1, np.nan)
    cuts = {name: ladder.cut_at(threshold) for name, threshold in thresholds.items()}
    return [
        on_ladder(name, ladder, cut, bills[cut], thresholds[name]) for name, cut in cuts.items()
    ]

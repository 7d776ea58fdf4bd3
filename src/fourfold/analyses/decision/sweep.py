"""The exact sweep: what is best on these very rows, and whether the limits can be met at all."""

from dataclasses import dataclass

import numpy as np

from fourfold.analyses.decision.limits import Limits
from fourfold.engine.ranking import Ranking, from_top
from fourfold.engine.rows import Array
from fourfold.engine.tally import run_starts
from fourfold.errors import InputError, plural
from fourfold.measures.pricing import flat_worth
from fourfold.render.wording import percent, threshold
from fourfold.spec.costs import Costs


@dataclass(frozen=True, eq=False)
class Sweep:
    """The cuts that can be best and that fit the capacity, lowest first."""

    ranking: Ranking
    entries: Array
    """An entry of the lowest flagged score."""
    caught: Array
    false_alarms: Array
    allowed: Array
    """The cuts that also keep the least precision and recall."""

    def score(self, cut: int) -> float:
        return float(self.ranking.scores[self.entries[cut]])

    def best(self, gains: Array) -> int:
        """The allowed cut that gains most; of equals, the one with the fewest flags."""
        if not self.allowed.all():
            gains = np.where(self.allowed, gains, -np.inf)
        most = gains.max()
        return int(np.flatnonzero(gains >= most - 1e-13 * abs(most))[-1])

    def ends(self) -> list[float]:
        """The lowest and the highest allowed score."""
        if not self.allowed.any():
            return []
        last = len(self.allowed) - 1 - int(self.allowed[::-1].argmax())
        return [self.score(int(self.allowed.argmax())), self.score(last)]


def sweep(ranking: Ranking, limits: Limits, every_score: bool = False) -> Sweep:
    """The cuts at each positive's score, or at every score.

    Flagging one more negative helps no limit, so the positives' scores are usually enough.
    """
    if every_score:
        weight, entries = ranking.tally["weight"], run_starts(len(ranking.tally), ranking.scores)
        caught = from_top(weight * ranking.tally["positive"])[entries]
        false_alarms = from_top(weight * ~ranking.tally["positive"])[entries]
    else:
        entries, steps = ranking.positive_entries, ranking.steps
        caught, false_alarms = steps.caught, steps.false_alarms
    positives = float(caught[:1].sum())
    fits = slice(int(np.searchsorted(entries, limits.first_with_room(ranking))), None)
    entries, caught, false_alarms = entries[fits], caught[fits], false_alarms[fits]
    allowed = np.ones(len(entries), dtype=bool)
    if limits.floored:
        allowed = limits.floors_met(caught, false_alarms, positives)
    return Sweep(ranking, entries, caught, false_alarms, allowed)


def cheapest_in_hindsight(ranking: Ranking, limits: Limits, costs: Costs) -> float | None:
    """The lowest flagged score of the cheapest allowed cut; None if that flags nothing."""
    if costs.per_row:
        cuts = sweep(ranking, limits, every_score=True)
        gains = from_top(ranking.tally["if_passed"] - ranking.tally["if_flagged"])[cuts.entries]
    else:
        if_negative, if_positive = flat_worth(costs)
        cuts = sweep(ranking, limits, every_score=if_negative > 0 or if_positive < 0)
        gains = cuts.caught * if_positive
        gains += cuts.false_alarms * if_negative
    if not cuts.allowed.any():
        return None
    best = cuts.best(gains)
    return cuts.score(best) if gains[best] > 0 or limits.recall else None


def require_possible(ranking: Ranking, limits: Limits) -> None:
    """Refuse limits that no threshold meets together, naming the best that can be had."""
    cuts = sweep(ranking, limits)
    if not limits.floored or cuts.allowed.any():
        return
    asked = [f"a precision of {percent(limits.precision)}"] * bool(limits.precision)
    asked += [f"a recall of {percent(limits.recall)}"] * bool(limits.recall)
    capped = np.isfinite(limits.capacity)
    within = f" within {plural(int(limits.capacity), 'review')}" if capped else ""
    raise InputError(
        f"No threshold gives {' and '.join(asked)}{within} on these rows.",
        found="; ".join(_best_offers(cuts, limits)),
        fix="ease a limit to what can be had.",
    )


def _best_offers(cuts: Sweep, limits: Limits) -> list[str]:
    """What can be had by easing one limit at a time."""
    ranking = cuts.ranking
    steps = ranking.steps
    if not steps.positives:
        return ["there is no positive row"]

    def offer(lead: str, cut: int) -> str:
        score = ranking.scores[cuts.entries[cut]]
        return (
            f"{lead} is threshold {threshold(ranking.short_thresholds([score])[0])}, with "
            f"precision {_rounded_down(precision[cut])} and recall {_rounded_down(recall[cut])}"
        )

    precision = cuts.caught / (cuts.caught + cuts.false_alarms)
    recall = cuts.caught / steps.positives
    offers = [] if len(recall) else ["no positive is within the capacity"]
    if (precise := np.flatnonzero(precision >= limits.precision)).size:
        lead = "the best recall at that precision" if limits.precision else "the best recall"
        offers.append(offer(lead, int(precise[0])))
    if (enough := np.count_nonzero(recall >= limits.recall)) and limits.precision:
        lead = "the best precision at that recall" if limits.recall else "the best precision"
        offers.append(offer(lead, int(precision[:enough].argmax())))
    if limits.recall and not enough:
        last = np.count_nonzero(steps.caught >= limits.recall * steps.positives * (1 - 1e-12)) - 1
        reviews = steps.caught[last] + steps.false_alarms[last]
        offers.append(f"that recall takes {plural(int(np.ceil(reviews)), 'review')}")
        if len(recall) and not precise.size:
            offers.append(offer("the best precision", int(precision.argmax())))
    return offers


def _rounded_down(share: float) -> str:
    """A share rounded down, so that it can be met when typed back in as a limit."""
    return percent(np.floor(share * 1000 + 1e-9) / 1000)

"""The rules that are tried: a cut of the scores, or of each row's expected saving."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fourfold.analyses.decision.bills import (
    Bill,
    bill_of,
    bill_of_rows,
    held_out,
    others,
    when_held,
)
from fourfold.analyses.decision.exact import sweep
from fourfold.analyses.decision.ladder import Book, Ladder, books, ladder_of
from fourfold.analyses.decision.limits import Limits
from fourfold.analyses.decision.result import Probability
from fourfold.analyses.decision.rules import chance, expected_saving
from fourfold.analyses.decision.smoothing import Smoother
from fourfold.engine.counts import Values
from fourfold.engine.grid import Scores, rank
from fourfold.engine.ranking import from_top
from fourfold.engine.rows import Array, Column, Rows, column
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.result import FourCounts
from fourfold.spec.costs import Costs


@dataclass(frozen=True, eq=False)
class Trial:
    scale: Literal["score", "expected_saving"]
    ladder: Ladder
    books: Sequence[Book]
    cut: int
    smoothed: Array
    """The smoothed cost at each cut."""
    bill: Bill
    by_rung: Sequence[Array]
    """What each rung costs on these rows if flagged, then if passed."""
    probability: Probability | None = None

    @property
    def threshold(self) -> float:
        if self.scale == "expected_saving" and self.cut == self.ladder.cut_at(0.0):
            return 0.0
        return float(self.ladder.thresholds[self.cut])

    @property
    def observed(self) -> Array:
        """The cost at each cut, on these rows."""
        return _at_cuts(*self.by_rung)

    def bill_for(self, context: Context, flags: Values) -> Bill:
        """Of flagging each rung so often, whatever the data say."""
        return bill_of(context, self.ladder, self.books, [flags] * len(self.books))


def by_score(context: Context, costs: Costs, smoother: Smoother) -> Trial:
    """The cheapest cut of the smoothed curve, priced by choosing again without each fold."""
    ladder = smoother.ladder
    found, flags = books(context, ladder), []
    whole = {name: sums.sum(0, keepdims=True) for name, sums in found[0].items()}
    smoothed = _smoothed(costs, smoother, whole)[0]
    for book in found:
        held = held_out(len(book["rows"]), context.options.seed)
        rest = {name: others(held, sums) for name, sums in book.items()}
        cuts = _cheapest(_smoothed(costs, smoother, rest), _allowed(ladder, rest["weight"]))
        flags.append(when_held(held, ladder.flags(cuts))[:, None])
    bill = replace(bill_of(context, ladder, found, flags), chosen=True)
    cut = int(_cheapest(smoothed, ladder.allowed))
    return Trial("score", ladder, found, cut, smoothed, bill, _by_rung(costs, ladder, found[0]))


def by_labels(context: Context, costs: Costs, limits: Limits) -> Trial:
    """The model's own labels, as a score of 0 or 1 that is cut at 1."""

    def label(rows: Rows) -> Column:
        return rows.number(rows[str(context.model.prediction)])

    ladder = ladder_of(label, rank(context.source, Scores(label), column("truth")), limits)
    cut, found = ladder.cut_at(1.0), books(context, ladder)
    bill = bill_of(context, ladder, found, [ladder.flags(cut)] * len(found))
    by_rung = _by_rung(costs, ladder, found[0])
    return Trial("score", ladder, found, cut, _at_cuts(*by_rung), bill, by_rung)


def by_expected_saving(
    context: Context, costs: Costs, limits: Limits, probability: Probability
) -> Trial | None:
    """Flag what is expected to pay, best first. None if no cut keeps the limits."""

    def if_passed(rows: Rows) -> Column:
        prices = pricing.prices(costs, rows)
        positive = chance(probability, rows, rows[context.model.scores[0]])
        return positive * (prices.miss - prices.correct_pass) + prices.correct_pass

    context, ladder, changes = _by_saving(context, costs, limits, probability)
    if not ladder.allowed.any():
        return None
    smoothed = changes + context.source.reduce({}, {"cost": if_passed}).total("cost")
    cut, found = int(_cheapest(changes, ladder.allowed)), books(context, ladder)
    bill = bill_of(context, ladder, found, [ladder.flags(cut)] * len(found))
    by_rung = _by_rung(costs, ladder, found[0])
    return Trial("expected_saving", ladder, found, cut, smoothed, bill, by_rung, probability)


def by_prices(
    context: Context, costs: Costs, limits: Limits, base_rate: Probability
) -> tuple[Bill, FourCounts] | None:
    """The same with one chance for every row. None unless it flags some rows and passes others."""
    context, ladder, changes = _by_saving(context, costs, limits, base_rate)
    cut = int(_cheapest(changes, ladder.allowed))
    if not (0 < cut < len(ladder) and ladder.allowed[cut]):
        return None
    least = float(ladder.cells.low[cut])
    cost = pricing.outcome_cost(costs, lambda rows: ladder.values(rows) >= least)
    return bill_of_rows(context, cost), ladder.counts.at(cut)


def _by_saving(
    context: Context, costs: Costs, limits: Limits, probability: Probability
) -> tuple[Context, Ladder, Array]:
    """The rows with their expected saving, its ladder, and what each cut should add to the cost."""

    def saving(rows: Rows) -> Column:
        positive = chance(probability, rows, rows[context.model.scores[0]])
        return expected_saving(pricing.prices(costs, rows), positive)

    source, values = context.source.assign({"expected_saving": saving}), column("expected_saving")
    ranking = rank(source, Scores(values, exact_at=[0.0]), column("truth"))
    keep = [0.0, *(sweep(ranking, limits).ends() if limits.floored else [])]
    ladder = ladder_of(values, ranking, limits, keep)
    savings = ladder.cells.sums["weight"].sum(0) * (ladder.cells.low / 2 + ladder.cells.high / 2)
    return context.on(source), ladder, _at_cuts(-savings, 0 * savings)


def _by_rung(costs: Costs, ladder: Ladder, book: Book) -> list[Array]:
    if costs.per_row:
        return [book[name].sum((0, 1)) for name in ("if_flagged", "if_passed")]
    return list(pricing.class_prices(costs) @ ladder.cells.sums["weight"])


def _smoothed(costs: Costs, smoother: Smoother, sums: Book) -> Array:
    """For each replicate, the cost at each cut."""
    prices: Sequence[Array] | Array
    if costs.per_row:
        prices = [
            smoother.mean_price(sums[name], sums["weight"]) for name in ("if_flagged", "if_passed")
        ]
    else:
        prices = pricing.class_prices(costs)[..., None]
    expected = smoother.weights(sums["weight"])
    return _at_cuts(*((expected * price).sum(-2) for price in prices))


def _at_cuts(if_flagged: Array, if_passed: Array) -> Array:
    """From the costs of each rung, along the last axis."""
    nothing = np.zeros((*if_flagged.shape[:-1], 1))
    flagged = np.concatenate([from_top(if_flagged), nothing], -1)
    costs: Array = flagged + np.concatenate([nothing, np.cumsum(if_passed, -1)], -1)
    return costs


def _allowed(ladder: Ladder, weight: Array) -> Array:
    """The capacity is a matter of the scores alone; precision and recall are judged afresh."""
    if not ladder.limits.floored:
        return ladder.allowed
    false_alarms, caught = np.moveaxis(_at_cuts(weight, 0 * weight), -2, 0)
    allowed = ladder.limits.floors_met(caught, false_alarms, caught[:, :1])
    allowed &= ladder.limits.has_room(ladder.reviews)
    return np.where(allowed[:, :-1].any(-1, keepdims=True), allowed, ladder.allowed)


def _cheapest(costs: Array, allowed: Array) -> Array:
    """Of equally cheap cuts, the one with the fewest flags."""
    cuts: Array = costs.shape[-1] - 1 - np.where(allowed, costs, np.inf)[..., ::-1].argmin(-1)
    return cuts

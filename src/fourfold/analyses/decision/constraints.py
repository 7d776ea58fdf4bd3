"""How a rule stands to its limits: whether they will hold, and what more capacity would bring."""

import math
from dataclasses import replace

import numpy as np

from fourfold.analyses.decision.limits import calendar, period_of
from fourfold.analyses.decision.result import Capacity, Constraint, DecisionResult
from fourfold.analyses.decision.rules import FlagAtRandom, FlagRule, outputs_of
from fourfold.analyses.decision.smoothing import Smoother
from fourfold.engine.counts import Counts, plain_count
from fourfold.engine.ranking import Cells
from fourfold.engine.rows import Array
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.context import Context
from fourfold.measures.counts import counts_by_unit
from fourfold.measures.estimates import over_time_blocks

_DRAWS = 4000
# What more capacity would bring is told for this much more.
_MORE = 0.25


def with_constraints(
    context: Context,
    decision: DecisionResult,
    rule: FlagRule,
    smoother: Smoother,
    cut: int,
    smoothed: Array | None,
) -> DecisionResult:
    """The decision with its `floors` and `capacity`, for a rule at this cut of the smoother's grid.

    `smoothed` is the cost at each cut, where there are prices.
    """
    cells = smoother.grid.cells
    weight = smoother.weights(cells.sums["weight"][None])[0]
    expected = Cells(cells.low, cells.high, {"weight": weight}).counts()
    return replace(
        decision,
        floors=_floors(context, rule, smoother, cut, expected),
        capacity=_capacity(context, rule, smoother, expected, smoothed),
    )


def _floors(
    context: Context, rule: FlagRule, smoother: Smoother, cut: int, expected: Counts
) -> tuple[Constraint, ...]:
    """The least precision and recall, each with its beta-binomial chance of holding on new rows.

    The cut was chosen for meeting the limit, so the smoothed counts are the better guide.
    """
    grid, flagged = smoother.grid, rule.expression(outputs_of(context.model))
    if not grid.limits.floored or isinstance(rule, FlagAtRandom):
        return ()
    per_unit = [counts_by_unit(context, flagged, units, None) for units in context.dependence]
    table = replace(grid.table(cut), per_unit=per_unit, timed=over_time_blocks(context))
    counts, smooth = table.counts, expected.map(lambda count: count[cut])
    generator, floors = np.random.default_rng(context.options.seed), []
    for name, least in (("precision", grid.limits.precision), ("recall", grid.limits.recall)):
        if not least:
            continue
        metric, chance = getattr(formulas, name), math.nan
        if not math.isnan(share := float(metric(smooth))) and not math.isnan(metric(counts)):
            deff = table.design_effects([metric], context.level)[name]
            rows = max(round((table.effective_rows(metric.formula) / deff).item()), 1)
            hits, misses = np.maximum(np.array([share, 1 - share]) * (rows + 1), 0.5)
            shares = generator.beta(hits, misses, _DRAWS)
            chance = float(np.mean(generator.binomial(rows, shares) >= least * rows - 1e-9))
        floors.append(Constraint(metric.name, least, float(metric(counts)), chance))
    return tuple(floors)


def _capacity(
    context: Context,
    rule: FlagRule,
    smoother: Smoother,
    expected: Counts,
    smoothed: Array | None,
) -> Capacity | None:
    """Whether the capacity holds the rule back, and what more of it would bring."""
    given, grid = context.options.capacity, smoother.grid
    if given is None:
        return None
    rows = grid.limits.capacity
    capacity = Capacity(str(given), rows, period=given.per, periods=grid.limits.periods)
    if given.per:
        capacity = replace(capacity, busiest=_busiest(context, rule, given.per))
    tied = float(context.ranking.counts(context.ranking.scores[-1:]).flagged[0])
    if (
        tied > max(rows, 1)
        and context.ranking.counts(context.ranking.scores[-1:], "rows").flagged[0] > 1
    ):
        capacity = replace(capacity, tied_at_top=tied)
    costs = -expected.caught if smoothed is None else smoothed
    wanted = int(len(grid) - np.where(grid.floors_met, costs, np.inf)[::-1].argmin())
    if grid.limits.has_room(grid.reviews[wanted]):
        return capacity
    # Part of a bin counts pro rata, which also covers a tie too large for the capacity.
    more = min(rows * _MORE, grid.reviews[wanted] - rows)
    more = more if context.weights_are_relative else max(math.ceil(more), 1)

    def gained(values: Array) -> float:
        return float(np.diff(np.interp([rows, rows + more], grid.reviews[::-1], values[::-1]))[0])

    saving = math.nan if smoothed is None else -gained(smoothed)
    return replace(
        capacity,
        binds=True,
        more_rows=more,
        more_caught=gained(expected.caught),
        more_saving=saving,
    )


def _busiest(context: Context, rule: FlagRule, period: str) -> float:
    """The most reviews in any one period."""
    reviews = {"reviews": rule.flag_chance(outputs_of(context.model))}
    tally = context.source.reduce({"period": period_of(context, period)}, reviews)
    periods = np.unique(calendar(tally["period"], period), return_inverse=True)[1]
    return plain_count(np.bincount(periods, tally["reviews"]).max())

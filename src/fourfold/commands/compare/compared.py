"""One model in a comparison: its values, and how they move with each unit of the data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from fourfold.analyses.decision.rules import FlagRule, outputs_of, rule_of
from fourfold.analyses.labels.inversion import is_inverted
from fourfold.analyses.thresholds import compute as sweeps
from fourfold.analyses.thresholds.result import TopRow
from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Units, totals
from fourfold.measures.catalog.counts import recall, recall_at_budget
from fourfold.measures.context import Context
from fourfold.measures.cost import cost_jackknife
from fourfold.measures.counts import counts_by_unit
from fourfold.measures.evaluator import family_of
from fourfold.measures.registry import METRICS
from fourfold.report.result import ReportResult
from fourfold.stats.jackknife import Jackknife


@dataclass(frozen=True, eq=False)
class ComparedModel:
    """A model's report, with the jackknives that pair it with another model's."""

    context: Context
    report: ReportResult
    budget: int | None
    """The number of rows that every model may flag."""

    @property
    def name(self) -> str:
        return self.context.model.name

    @cached_property
    def at_budget(self) -> TopRow | None:
        """What its highest scores catch within the budget."""
        if self.budget is None:
            return None
        return sweeps.top(self.context, [self.budget])[0]

    @cached_property
    def decided_cost(self) -> Expr | None:
        """What each row costs under the model's own rule; None under the user's threshold."""
        context, decision = self.context, self.report.decision
        rule = rule_of(decision) if decision and self.needs_rule else None
        if not (context.options.costs and isinstance(rule, FlagRule)):
            return None
        return rule.row_cost(outputs_of(context.model), context.options.costs)

    @property
    def needs_rule(self) -> bool:
        """Whether its cost is that of its own best rule, as the user has fixed no threshold."""
        return (
            self.report.balance is not None
            and bool(self.context.model.scores)
            and self.context.options.threshold is None
        )

    @cached_property
    def values(self) -> Mapping[str, float]:
        """By metric, the value that is compared."""
        values = {name: estimate.value for name, estimate in self.report.metrics.items()}
        if self.needs_rule and "cost" in values:
            values["cost"] = self.report.decision.cost.value if self.report.decision else math.nan
        if self.at_budget:
            values[recall_at_budget.name] = self.at_budget.recall
        if self.report.curves and is_inverted(self.report, scored=True):
            return {name: one for name, one in values.items() if METRICS[name].directed}
        return values

    def excess(self, metric: str) -> float:
        """How far its value may run high, where another model's would not by the same amount."""
        return 0.0 if METRICS[metric].smooth else family_of(self.context, metric).excess(metric)

    @cached_property
    def jackknives(self) -> list[Mapping[str, Jackknife]]:
        """Each metric's jackknife, for each way of cutting the rows into units."""
        return [self._jackknives(units) for units in self.context.units]

    def by_group(self, metric: str, groups: Key) -> tuple[Array, list[Callable[[int], Jackknife]]]:
        """One metric in each group, and for each kind of unit a way to get a group's jackknife."""
        context = self.context
        if metric == "cost" and (cost := self.decided_cost):
            values = totals(context.source, {"cost": cost}, group=groups)["cost"]
            each = (cost_jackknife(context, cost, units, groups) for units in context.units)
            return values, [jackknife.of_group for jackknife in each]
        family = family_of(context, metric)
        values = np.array([one.value for one in family.estimates(groups)[metric]])
        kinds = (family.group_jackknives(units, groups) for units in context.units)
        return values, [partial(jackknives, metric) for jackknives in kinds]

    def _jackknives(self, units: Units) -> Mapping[str, Jackknife]:
        context = self.context
        jackknives = context.evaluator.jackknives(context, units)
        if self.decided_cost:
            jackknives["cost"] = cost_jackknife(context, self.decided_cost, units, None)
        if self.budget:
            flagged = context.flagged_at(
                context.ranking.from_the_top([self.budget * context.review_weight], "weight")[0]
            )
            counts = counts_by_unit(context, flagged, units, None)
            jackknives[recall_at_budget.name] = Jackknife.of(recall, counts, counts.total)
        return jackknives

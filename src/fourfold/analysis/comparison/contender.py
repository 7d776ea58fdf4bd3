"""One model in a comparison: its values, and how they move with each unit of the data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.analysis import sweeps
from fourfold.analysis.decision import rule_cost
from fourfold.analysis.measured import cost_jackknife
from fourfold.analysis.ranked import RANKING_METRICS, score_jackknives
from fourfold.analysis.study import Study
from fourfold.analysis.tasks import task_of
from fourfold.analysis.tasks.binary import count_ledger
from fourfold.analysis.units import Key, Units, totals
from fourfold.formulas.counts import recall, recall_at_budget
from fourfold.results.classification import TopRow
from fourfold.results.report import ReportResult
from fourfold.tally.rows import Array, Expr
from fourfold.uncertainty.jackknife import Jackknife


@dataclass(frozen=True, eq=False)
class Contender:
    study: Study
    report: ReportResult
    budget: int | None
    """The number of rows that every model may flag."""

    @property
    def name(self) -> str:
        return self.study.model.name

    @cached_property
    def at_budget(self) -> TopRow | None:
        if self.budget is None:
            return None
        return sweeps.top(self.study, [self.budget])[0]

    @cached_property
    def decided_cost(self) -> Expr | None:
        """What each row costs under the model's own rule; None under the user's threshold."""
        study, decision = self.study, self.report.decision
        if not (study.options.costs and decision and self.needs_rule):
            return None
        return rule_cost(study, decision, study.options.costs)

    @property
    def needs_rule(self) -> bool:
        """Whether its cost is that of its own best rule, as the user has fixed no threshold."""
        return (
            self.report.balance is not None
            and bool(self.study.model.scores)
            and self.study.options.threshold is None
        )

    @cached_property
    def values(self) -> Mapping[str, float]:
        found = {name: estimate.value for name, estimate in self.report.metrics.items()}
        if self.needs_rule and "cost" in found:
            found["cost"] = self.report.decision.cost.value if self.report.decision else math.nan
        if self.at_budget:
            found[recall_at_budget.name] = self.at_budget.recall
        return found

    @cached_property
    def jackknives(self) -> list[Mapping[str, Jackknife]]:
        """For each way of cutting the rows into units."""
        return [self._jackknives(units) for units in self.study.units]

    def by_group(
        self, metric: str, groups: Key
    ) -> tuple[Array, list[Jackknife | Mapping[int, Jackknife]]]:
        """One metric in each group. A ranking metric has a jackknife of its own for each."""
        study, task = self.study, task_of(self.study)
        if metric == "cost" and (cost := self.decided_cost):
            values = totals(study.source, {"cost": cost}, group=groups)["cost"]
            return values, [cost_jackknife(study, cost, units, groups) for units in study.units]
        values = np.array([one.metrics[metric].value for one in task.measure(study, groups)])
        if metric not in (ranked.name for ranked in RANKING_METRICS):
            return values, [task.jackknives(study, units, groups)[metric] for units in study.units]
        each = [score_jackknives(study, units, groups) for units in study.units]
        return values, [{group: found[metric] for group, found in way.items()} for way in each]

    def _jackknives(self, units: Units) -> Mapping[str, Jackknife]:
        study = self.study
        found = task_of(study).jackknives(study, units)
        if self.decided_cost:
            found["cost"] = cost_jackknife(study, self.decided_cost, units, None)
        if self.budget:
            flagged = study.flagged_at(
                study.ranking.from_the_top([self.budget * study.review_weight], "weight")[0]
            )
            counts = count_ledger(study, flagged, units, None)
            found[recall_at_budget.name] = Jackknife.of(recall, counts, counts.total)
        return found

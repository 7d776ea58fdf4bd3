"""What measuring asks of a task: its families of metrics, and the rest of its report."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from fourfold.analyses.decision.result import DecisionResult
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Query, Units, by_unit_query, sums_by_unit, totals
from fourfold.measures.context import Context
from fourfold.measures.estimates import GroupMetrics, estimates
from fourfold.measures.registry import METRICS, metrics_of
from fourfold.measures.result import Estimate, FourCounts
from fourfold.measures.spec import MetricSpec, Rescaled
from fourfold.report.result import About, ReportResult
from fourfold.stats.jackknife import Jackknife


class Family(ABC):
    """Metrics that are estimated together, from the same sums, for one model on one sample."""

    overall_only: ClassVar[bool] = False
    """Too costly to estimate for each group."""

    def __init__(self, context: Context) -> None:
        self.context = context

    @abstractmethod
    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        """By metric, an estimate for each group. With no groups, all the rows are one."""

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        """By metric, how it moves in each group as each unit is left out."""
        return {}

    def group_jackknives(self, units: Units, groups: Key) -> Callable[[str, int], Jackknife]:
        """The same, for one metric and one group at a time."""
        jackknives = self.jackknives(units, groups)
        return lambda name, group: jackknives[name].of_group(group)

    def excess(self, name: str) -> float:
        """How far a metric that is not smooth may run high, on all the rows."""
        return 0.0

    def four_counts(self, groups: Key | None) -> Sequence[FourCounts]:
        """Of each group, for the one family that has them."""
        return ()

    def needs(self, groups: Key | None) -> Iterable[Query]:
        """The queries that `estimates` will make, so that they can share passes."""
        return [one for units in self.context.units for one in self.unit_needs(units, groups)]

    def unit_needs(self, units: Units, groups: Key | None) -> Iterable[Query]:
        """The queries that `jackknives` will make."""
        return ()

    @property
    @abstractmethod
    def metrics(self) -> Sequence[MetricSpec]: ...


class Undefined(Family):
    """Metrics that these outputs cannot give, with the reason."""

    def __init__(self, context: Context, metrics: Sequence[MetricSpec], why: str | None) -> None:
        super().__init__(context)
        self._metrics, self.why = metrics, why

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return self._metrics

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        unknown = np.full(groups.size if groups else 1, np.nan)
        return {one.name: estimates(one, unknown, undefined=self.why) for one in self.metrics}


@dataclass(frozen=True)
class RowLoss:
    """What each row costs one metric, which is how the slice search compares groups of rows."""

    loss: Expr
    among: Expr | None = None
    """The rows that count; all, if None."""
    best: float | None = None
    """Where higher is better: the metric is this less the mean loss."""

    def as_metric(self, mean_loss: float) -> float:
        return mean_loss if self.best is None else self.best - mean_loss


class Evaluator(ABC):
    """How one task measures a model. Each metric is listed once, in `families`."""

    @property
    @abstractmethod
    def metrics(self) -> Sequence[MetricSpec]:
        """Every metric that a report on this task may hold, apart from rescalings."""

    @abstractmethod
    def families(self, context: Context) -> Sequence[Family]:
        """In the order of the report."""

    @abstractmethod
    def describe(self, context: Context, about: About) -> ReportResult:
        """A report with the headline, the metrics, and the parts particular to the task."""

    @abstractmethod
    def row_losses(self, context: Context) -> Mapping[str, RowLoss]:
        """By metric, for the slice search."""

    def correctness(self, context: Context) -> Mapping[str, tuple[Expr, Expr | None]]:
        """By metric that is a share of fixed rows: which rows are right, and which count."""
        return {}

    def rankings(self, context: Context) -> Iterable[Ranking]:
        """Each score against the class that it stands for."""
        return ()

    def drift_signals(self, context: Context) -> Sequence[str]:
        """What to watch over time, beside the headline and the cost."""
        return ()

    def decide(self, context: Context) -> DecisionResult | None:
        """The recommended rule, given some prices or limits."""
        return None

    def rows(self, context: Context, groups: Key | None) -> Array:
        return totals(context.source, group=groups)["rows"]

    def needs(self, context: Context, groups: Key | None = None) -> list[Query]:
        """The queries that `measure` will make."""
        families = (one for one in self.families(context) if not one.overall_only)
        return [query for family in families for query in family.needs(groups)]

    def measure(self, context: Context, groups: Key | None = None) -> list[GroupMetrics]:
        """The metrics of each group, or of all rows as one group."""
        families = [one for one in self.families(context) if not one.overall_only]
        metrics = _estimates(context, families, groups)
        counts = [one for family in families for one in family.four_counts(groups)]
        return [
            GroupMetrics(
                int(rows),
                counts[group] if counts else None,
                with_rescalings({name: each[group] for name, each in metrics.items()}),
            )
            for group, rows in enumerate(self.rows(context, groups))
        ]

    def jackknives(self, context: Context, units: Units) -> dict[str, Jackknife]:
        """How each metric moves with each unit, for pairing with another model's."""
        families = self.families(context)
        context.source.declare(
            query for family in families for query in family.unit_needs(units, None)
        )
        each = (family.jackknives(units, None) for family in families)
        return {name: jackknife for family in each for name, jackknife in family.items()}


def overall(context: Context, families: Sequence[Family]) -> dict[str, Estimate]:
    """Every metric of all the rows."""
    metrics = _estimates(context, families, None)
    return with_rescalings({name: each[0] for name, each in metrics.items()})


def family_of(context: Context, name: str) -> Family:
    """The family that estimates this metric."""
    return next(one for one in context.evaluator.families(context) if METRICS[name] in one.metrics)


def _estimates(
    context: Context, families: Sequence[Family], groups: Key | None
) -> dict[str, list[Estimate]]:
    context.source.declare(query for family in families for query in family.needs(groups))
    return {name: each for family in families for name, each in family.estimates(groups).items()}


def with_rescalings(metrics: Mapping[str, Estimate]) -> dict[str, Estimate]:
    """With every metric that rescales one of these, just after it and derived from it afresh."""
    rescalings, result = {one.name: one for one in metrics_of(Rescaled)}, {}
    for name, estimate in metrics.items():
        if name not in rescalings:
            result[name] = estimate
            for one in rescalings.values():
                if one.base.name == name:
                    result[one.name] = _rescaled(one, estimate)
    return result


def _rescaled(spec: Rescaled, base: Estimate) -> Estimate:
    value, low, high, baseline = map(spec.formula, (base.value, base.low, base.high, base.baseline))
    bound = None if base.error_bound is None else base.error_bound * spec.slope
    return replace(base, value=value, low=low, high=high, baseline=baseline, error_bound=bound)


class MeanFamily(Family):
    """Metrics that are functions of some sums over the rows."""

    @property
    @abstractmethod
    def sums(self) -> Mapping[str, Expr]: ...

    def unit_needs(self, units: Units, groups: Key | None) -> Iterable[Query]:
        return [by_unit_query(units, self.sums, groups)]

    def unit_sums(self, units: Units, groups: Key | None) -> dict[str, Array]:
        return sums_by_unit(self.context.source, units, self.sums, group=groups)

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        sums = self.unit_sums(units, groups)
        return {metric.name: Jackknife.of(metric, sums, sums["rows"]) for metric in self.metrics}

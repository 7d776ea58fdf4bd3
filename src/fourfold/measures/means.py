"""What the families of means share: sums by unit, and a jackknife that subtracts them."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Query, Units, by_unit_query, sums_by_unit
from fourfold.measures.catalog import means
from fourfold.measures.estimates import cost_jackknife
from fourfold.measures.evaluator import Family
from fourfold.measures.spec import MetricSpec
from fourfold.stats.jackknife import Jackknife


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


class CostFamily(Family):
    """The total cost of the model's own outputs."""

    @property
    @abstractmethod
    def row_cost(self) -> Expr: ...

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return [means.cost]

    def unit_needs(self, units: Units, groups: Key | None) -> Iterable[Query]:
        return [by_unit_query(units, {"cost": self.row_cost}, groups)]

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        return {"cost": cost_jackknife(self.context, self.row_cost, units, groups)}

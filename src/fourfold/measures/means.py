"""What the families of means share: sums by unit, and a jackknife that subtracts them."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping

from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Query, Units, by_unit_query, sums_by_unit
from fourfold.measures.evaluator import Family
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

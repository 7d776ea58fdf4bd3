"""What measuring asks of a task."""

from typing import Any, Protocol

from fourfold.engine.rows import Expr
from fourfold.engine.units import Key, Units
from fourfold.measures.context import Context
from fourfold.measures.estimates import GroupMetrics
from fourfold.stats.jackknife import Jackknife


class Evaluator(Protocol):
    def measure(self, context: Context, groups: Key | None = None) -> list[GroupMetrics]: ...

    def jackknives(
        self, context: Context, units: Units, groups: Key | None = None
    ) -> dict[str, Jackknife]: ...

    def describe(self, context: Context) -> dict[str, Any]: ...

    def weaknesses(self, context: Context) -> dict[str, tuple[Expr, Expr | None]]: ...

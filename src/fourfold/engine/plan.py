"""The scan plan: the sums that analyses declare, gathered into few passes over the rows.

Queries are matched by what their expressions compute, not by who wrote them, so two analyses that
need the same sum share it without knowing of each other.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Any, TypeVar, cast

import numpy as np

from fourfold.engine.rows import Expr
from fourfold.engine.source import Source
from fourfold.engine.tally import ROW_SUMS, Tally
from fourfold.engine.terms import signature_of
from fourfold.engine.units import Query

Kept = TypeVar("Kept")

# Two queries share a pass while their keys have at most this many combinations: where one has all
# the other's keys, so that the tally is no larger, and where the keys must be crossed.
_MOST_NESTED_CELLS, _MOST_CROSSED_CELLS = 1 << 18, 1 << 15
# Answers are kept for later queries up to this many, and this many numbers in all, smallest first.
_MOST_KEPT_ANSWERS, _MOST_KEPT_NUMBERS = 256, 1 << 22


Signatures = Sequence[Sequence[Hashable]]
"""Of a query's keys, its sums and its maxima."""


class ScanPlan:
    """A source that answers from an earlier pass where it can, and makes each pass serve many.

    A pass is made only when a query has no answer yet. It then also takes every declared query
    whose keys can join its own. So a query that depends on another's answer, or that ranks the
    rows, has a pass of its own.
    """

    def __init__(self, source: Source, sharing: bool = True) -> None:
        """Without `sharing`, each query goes to the source as it is."""
        self.source, self._sharing = source, sharing
        self._declared: list[_Pass] = []
        self._answers: list[_Answer] = []
        self._kept: dict[Hashable, object] = {}

    @property
    def exact(self) -> bool:
        return self.source.exact

    @property
    def weighted(self) -> bool:
        return self.source.weighted

    def declare(self, queries: Iterable[Query]) -> None:
        """Say what will be asked. Nothing is scanned yet."""
        for query in queries if self._sharing else ():
            keys = {signature_of(key.code): key for key in query.keys if key}
            sums, maxima = (
                {signature_of(expr): expr for expr in part.values()}
                for part in (query.sums, query.maxima)
            )
            codes = {signature: key.code for signature, key in keys.items()}
            wanted = _Pass([codes, sums, maxima], {one: key.size for one, key in keys.items()})
            if not self._answer(wanted):
                self._declared.append(wanted)

    def once(self, name: Hashable, compute: Callable[[], Kept]) -> Kept:
        """Something costly that follows from these rows and from what `name` holds."""
        if name not in self._kept:
            self._kept[name] = compute()
        return cast(Kept, self._kept[name])

    def reduce(
        self,
        keys: Mapping[str, Expr],
        sums: Mapping[str, Expr] | None = None,
        maxima: Mapping[str, Expr] | None = None,
    ) -> Tally:
        if not self._sharing:
            return self.source.reduce(keys, sums, maxima)
        parts = keys, sums or {}, maxima or {}
        named = [{name: signature_of(expr) for name, expr in part.items()} for part in parts]
        pairs = zip(named, parts, strict=True)
        asked = _Pass([{own[name]: expr for name, expr in part.items()} for own, part in pairs])
        return (self._answer(asked) or self._scan(asked)).extract(named)

    def largest(self, by: Expr, count: int, show: Mapping[str, Expr]) -> Mapping[str, Any]:
        return self.source.largest(by, count, show)

    def where(self, condition: Expr) -> "ScanPlan":
        return ScanPlan(self.source.where(condition), self._sharing)

    def assign(self, columns: Mapping[str, Expr]) -> "ScanPlan":
        return ScanPlan(self.source.assign(columns), self._sharing)

    def _answer(self, asked: "_Pass") -> "_Answer | None":
        return next((one for one in self._answers if one.holds >= asked.holds), None)

    def _scan(self, asked: "_Pass") -> "_Answer":
        sizes = {key: size for one in self._declared for key, size in one.sizes.items()}
        scan = asked
        for declared in sorted(self._declared, key=lambda one: -len(one.keys)):
            joint = scan.joined(declared)
            nested = len(joint.keys) == max(len(scan.keys), len(declared.keys))
            cells = prod(sizes.get(key, np.inf) for key in joint.keys)
            if cells <= (_MOST_NESTED_CELLS if nested else _MOST_CROSSED_CELLS):
                scan = joint
        self._declared = [one for one in self._declared if not scan.holds >= one.holds]
        exprs = (
            {_column(part, place): expr for place, expr in enumerate(each.values())}
            for part, each in enumerate(scan.parts)
        )
        answer = _Answer(
            [list(part) for part in scan.parts], scan.holds, self.source.reduce(*exprs)
        )
        self._answers = sorted([*self._answers, answer], key=lambda one: one.size)
        del self._answers[_MOST_KEPT_ANSWERS:]
        while sum(one.size for one in self._answers) > _MOST_KEPT_NUMBERS:
            self._answers.pop()
        return answer


def planned(source: Source) -> ScanPlan:
    return source if isinstance(source, ScanPlan) else ScanPlan(source)


@dataclass(frozen=True, eq=False)
class _Pass:
    """What one pass computes."""

    parts: Sequence[Mapping[Hashable, Expr]]
    """Its keys, its sums and its maxima, each under its signature."""
    sizes: Mapping[Hashable, int] = field(default_factory=dict)
    """Of the keys, where they were declared."""

    @property
    def keys(self) -> Mapping[Hashable, Expr]:
        return self.parts[0]

    @cached_property
    def holds(self) -> frozenset[Hashable]:
        """Each signature, with the part that it is in."""
        return frozenset((part, one) for part, each in enumerate(self.parts) for one in each)

    def joined(self, other: "_Pass") -> "_Pass":
        return _Pass([{**own, **more} for own, more in zip(self.parts, other.parts, strict=True)])


@dataclass(frozen=True, eq=False)
class _Answer:
    """What one pass found. It holds no expression, as those refer back to the plan's users."""

    signatures: Signatures
    holds: frozenset[Hashable]
    tally: Tally

    @cached_property
    def size(self) -> int:
        return len(self.tally) * (len(ROW_SUMS) + sum(map(len, self.signatures)))

    def extract(self, named: Sequence[Mapping[str, Hashable]]) -> Tally:
        """One query's tally, summed over the keys that it does not have."""
        keys, sums, maxima = (
            {name: self.tally[_column(part, held.index(one))] for name, one in wanted.items()}
            for part, (held, wanted) in enumerate(zip(self.signatures, named, strict=True))
        )
        sums = {name: self.tally[name] for name in ROW_SUMS} | sums
        tally = replace(self.tally, keys=keys, sums=sums, maxima=maxima)
        wanted, held = list(named[0].values()), self.signatures[0]
        if wanted == held:
            return tally
        return tally.merge_runs() if wanted == held[: len(wanted)] else tally.by(*keys)


def _column(part: int, place: int) -> str:
    return f"{part}.{place}"

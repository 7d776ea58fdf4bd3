"""The tables of four counts that meet some linear conditions: a polytope, in exact arithmetic.

Floating point cannot tell one row in a billion from rounding, and a general solver's tolerance
could call a true table impossible. In four dimensions the corners are few enough to list.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm
from operator import mul

Form = Sequence[Fraction | int]
"""A coefficient for each of the four counts, then a constant."""

ONE: Form = (0, 0, 0, 0, 1)

# Stands in for "any number of rows", so that the region has corners.
_CEILING = 10**40


@dataclass(frozen=True)
class _Corner:
    point: tuple[int, ...]
    """The four counts' numerators, then their common denominator."""
    walls: int
    """A bit for each condition that holds here with equality."""


@dataclass(frozen=True)
class Region:
    """Empty, and so false, when no table meets the conditions."""

    corners: tuple[_Corner, ...]
    conditions: tuple[Form, ...] = ()

    @classmethod
    def everything(cls) -> "Region":
        points = [[_CEILING * (cell == only) for cell in range(4)] for only in range(5)]
        return cls(
            tuple(_Corner((*point, 1), 0b11111 ^ 1 << only) for only, point in enumerate(points))
        )

    def __bool__(self) -> bool:
        return bool(self.corners)

    def where(self, form: Form) -> "Region":
        """The part in which the form is zero or more, by the double description method."""
        scale = lcm(*(term.denominator for term in form))
        whole = [int(term * scale) for term in form]
        heights = [sum(map(mul, whole, corner.point)) for corner in self.corners]
        if min(heights, default=0) >= 0:
            return self
        wall = 1 << 5 + len(self.conditions)
        kept = [
            _Corner(corner.point, corner.walls | wall * (height == 0))
            for corner, height in zip(self.corners, heights, strict=True)
            if height >= 0
        ]
        return Region((*kept, *self._crossings(heights, wall)), (*self.conditions, form))

    def between(self, part: Form, whole: Form, low: float, high: float) -> "Region":
        """The part in which `part / whole` lies from low to high, or is 0 / 0."""
        least, most, pairs = Fraction(low), Fraction(high), list(zip(part, whole, strict=True))
        above = self.where([top - least * bottom for top, bottom in pairs])
        return above.where([most * bottom - top for top, bottom in pairs])

    def span(self, part: Form, whole: Form = ONE) -> tuple[Fraction, Fraction] | None:
        """The least and most of `part / whole`, which lie at corners. None if never defined."""
        values = [
            Fraction(sum(map(mul, part, corner.point)), bottom)
            for corner in self.corners
            if (bottom := sum(map(mul, whole, corner.point)))
        ]
        return (min(values), max(values)) if values else None

    def _crossings(self, heights: Sequence[int], wall: int) -> Iterator[_Corner]:
        """Where the new wall cuts each edge. Two corners share an edge if no third lies on it."""
        placed = list(zip(self.corners, heights, strict=True))
        for inside, up in (pair for pair in placed if pair[1] > 0):
            for outside, down in (pair for pair in placed if pair[1] < 0):
                shared = inside.walls & outside.walls
                if shared.bit_count() >= 3 and self._corners_on(shared) == 2:
                    ends = zip(inside.point, outside.point, strict=True)
                    point = [up * far - down * near for near, far in ends]
                    common = gcd(*point)
                    yield _Corner(tuple(term // common for term in point), shared | wall)

    def _corners_on(self, walls: int) -> int:
        return sum(corner.walls & walls == walls for corner in self.corners)

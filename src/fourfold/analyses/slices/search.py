"""Search for slices that do worse than the other rows, allowing for the search itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np

from fourfold.analyses.slices.result import SliceSearch, WeakSlice
from fourfold.engine.rows import Array, Column, Rows, column
from fourfold.engine.source import Source
from fourfold.engine.units import Key, sums_by_unit, totals
from fourfold.measures.bands import Groups
from fourfold.measures.context import Context
from fourfold.measures.estimates import in_order
from fourfold.measures.result import Label
from fourfold.prepare.sample import Feature
from fourfold.stats.arithmetic import ratio
from fourfold.stats.constants import SIGNIFICANCE
from fourfold.stats.distributions import upper_tail
from fourfold.stats.jackknife import Jackknife, widest
from fourfold.stats.proportions import likelihood_root

_FEWEST_ROWS = 10
_MOST_LISTED = 5
# Pairs are scanned among this many columns, those that look worst alone. All pairs are paid for.
_MOST_PAIRED = 8
_MOST_CELLS_IN_PAIR = 2_500
# To matter, a slice must lose a quarter more, or succeed a fifth less, and a rate by 2 points.
_MATERIAL = 1.25
_LEAST_RATE = 0.02
_LOSS = {"loss": column("loss"), "squared": lambda rows: rows["loss"] * rows["loss"]}


@dataclass(frozen=True, eq=False)
class _Cut:
    """One column's slices, or those of two columns crossed."""

    parts: tuple[tuple[str, Feature, Groups], ...]

    @property
    def key(self) -> Key:
        def code(rows: Rows) -> Column:
            (first, *_), *others = self.parts
            combined = rows[first]
            for name, _, groups in others:
                combined = combined * groups.size + rows[name]
            return combined

        return Key(code, prod(groups.size for *_, groups in self.parts))

    def conditions(self, code: int) -> list[tuple[str, Label]]:
        """Each column, with its value in this slice."""
        places = np.unravel_index(code, [groups.size for *_, groups in self.parts])
        pairs = zip(self.parts, places, strict=True)
        return [(feature.name, groups.labels[place]) for (_, feature, groups), place in pairs]


@dataclass(frozen=True, eq=False)
class _Tests:
    """Each slice of a cut against the other rows. NaN marks one too small to test."""

    metric: str
    source: Source
    cut: _Cut
    inside: Array
    outside: Array
    z: Array
    material: Array


def search(context: Context, features: Sequence[tuple[Feature, Groups]]) -> SliceSearch:
    parts = [(f"slice{number}", *pair) for number, pair in enumerate(features)]
    source = context.source.assign({name: groups.code for name, _, groups in parts})
    auto = any(feature.searched for feature, _ in features)
    pairs = [
        cut
        for pair in combinations(parts, 2)
        if auto and (cut := _Cut(pair)).key.size <= _MOST_CELLS_IN_PAIR
    ]
    tests: list[_Tests] = []
    unscanned = 0
    for metric, each in context.evaluator.row_losses(context).items():
        rows = (source.where(each.among) if each.among else source).assign({"loss": each.loss})
        singles = [_test(metric, rows, _Cut((part,))) for part in parts]
        singles.sort(key=lambda one: -np.nan_to_num(one.z, nan=-np.inf).max())
        promising = {one.cut.parts[0][0] for one in singles[:_MOST_PAIRED]}
        chosen = [cut for cut in pairs if all(part[0] in promising for part in cut.parts)]
        unscanned += sum(cut.key.size for cut in pairs if cut not in chosen)
        tests += [*singles, *(_test(metric, rows, cut) for cut in chosen)]
    tried = sum(int(np.count_nonzero(~np.isnan(one.z))) for one in tests)
    tried += unscanned if tried else 0
    names = tuple(feature.name for feature, _ in features)
    return SliceSearch(names, tried, _weakest(context, source, tests, tried))


def _test(metric: str, source: Source, cut: _Cut) -> _Tests:
    inside = totals(source, _LOSS, group=cut.key)
    outside = {name: sums.sum() - sums for name, sums in inside.items()}
    means = [ratio(side["loss"], side["weight"]) for side in (inside, outside)]
    sizes = [ratio(side["weight"] ** 2, side["squares"]) for side in (inside, outside)]
    pooled = ratio(inside["loss"].sum(), inside["weight"].sum())
    with np.errstate(all="ignore"):
        material = means[0] >= _MATERIAL * means[1]
        if np.array_equal(inside["loss"], inside["squared"]):
            z = likelihood_root(means[0] * sizes[0], sizes[0], means[1] * sizes[1], sizes[1])
            material |= _MATERIAL * (1 - means[0]) <= 1 - means[1]
            material &= means[0] - means[1] >= _LEAST_RATE
        else:
            # One freak row makes its slice's own variance large, so it cannot condemn the slice.
            overall = ratio(inside["squared"].sum(), inside["weight"].sum()) - pooled**2
            own = np.maximum(ratio(inside["squared"], inside["weight"]) - means[0] ** 2, overall)
            z = (means[0] - means[1]) / np.sqrt(own / sizes[0] + overall / sizes[1])
    testable = np.minimum(inside["rows"], outside["rows"]) >= _FEWEST_ROWS
    return _Tests(
        metric,
        source,
        cut,
        means[0],
        means[1],
        np.where(testable, np.nan_to_num(z), np.nan),
        material,
    )


def _p_values(context: Context, tests: _Tests, tried: int) -> Array:
    """Bonferroni's. Where rows depend on each other, the gap must hold across their units too."""
    corrected: Array = upper_tail(tests.z) * tried
    if context.dependence and (corrected <= SIGNIFICANCE).any():

        def gap(sums: Mapping[str, Array]) -> Array:
            rest = {name: each.sum(-1, keepdims=True) - each for name, each in sums.items()}
            difference: Array = ratio(sums["loss"], sums["weight"]) - ratio(
                rest["loss"], rest["weight"]
            )
            return difference

        per_unit = [
            sums_by_unit(tests.source, units, _LOSS, group=tests.cut.key)
            for units in context.dependence
        ]
        spread = widest(
            in_order(context, [Jackknife.of(gap, each, each["rows"]) for each in per_unit]),
            context.level,
        )
        with np.errstate(all="ignore"):
            across = upper_tail(
                (tests.inside - tests.outside) / np.sqrt(spread.variance), spread.dof
            )
        corrected = np.maximum(corrected, across * tried)
    return corrected


def _weakest(
    context: Context, source: Source, tests: Sequence[_Tests], tried: int
) -> tuple[WeakSlice, ...]:
    """The clearest first. One that shares a condition with a listed one tells the same story."""
    candidates = []
    for one in tests:
        p_values = _p_values(context, one, tried)
        weak = np.flatnonzero((p_values <= SIGNIFICANCE) & one.material)
        candidates += [(one.z[code], one, int(code), float(p_values[code])) for code in weak]
    listed: list[WeakSlice] = []
    told: set[tuple[str, Label]] = set()
    losses = context.evaluator.row_losses(context)
    for _, one, code, p_value in sorted(candidates, key=lambda entry: -entry[0]):
        conditions = one.cut.conditions(code)
        if len(listed) < _MOST_LISTED and told.isdisjoint(conditions):
            told.update(conditions)
            rows = int(totals(source, group=one.cut.key)["rows"][code])
            inside, outside = (
                losses[one.metric].as_metric(float(loss[code]))
                for loss in (one.inside, one.outside)
            )
            name = " and ".join(f"{column} is {label}" for column, label in conditions)
            columns, labels = zip(*conditions, strict=True)
            label = None if labels[1:] else labels[0]
            listed.append(
                WeakSlice(name, rows, one.metric, inside, outside, p_value, columns, label)
            )
    return tuple(listed)

"""Order statistics of a regression's absolute errors: their quantiles and their maximum."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fourfold.engine.grid import STEPS_PER_UNIT
from fourfold.engine.ranking import Ranking, quantiles
from fourfold.engine.rows import Expr
from fourfold.engine.units import Key, Query, Units, codes, distribution, sums_by_unit
from fourfold.measures.catalog import means
from fourfold.measures.catalog.quantiles import max_error
from fourfold.measures.estimates import estimates, in_order
from fourfold.measures.evaluator import Family
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ErrorQuantile, MetricSpec
from fourfold.stats.distributions import t_for, z_for
from fourfold.stats.jackknife import Jackknife, widest
from fourfold.tasks.regression.errors import always, miss_size, truth_of


class LargestError(Family):
    """The largest absolute error. The baseline is that of always predicting the mean."""

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return [max_error]

    def needs(self, groups: Key | None) -> Iterable[Query]:
        return [Query([groups], maxima=self._sizes())]

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        keys, sizes = codes(group=groups)
        tally = self.context.source.reduce(keys, maxima=self._sizes())
        largest = np.full((2, 1, sizes["group"]), np.nan)
        largest[:, 0, tally.keys.get("group", [0])] = tally["own"], tally["baseline"]
        own, baseline = map(max_error, largest)
        return {max_error.name: estimates(max_error, own, baselines=baseline)}

    def _sizes(self) -> dict[str, Expr]:
        mean = always(truth_of(self.context).mean)
        return {"own": miss_size(self.context.predicted), "baseline": miss_size(mean)}


class ErrorQuantiles(Family):
    """Quantiles of the absolute error.

    Woodruff's interval is that of the share of rows above a quantile, read off the distribution.
    """

    overall_only = True

    @property
    def metrics(self) -> Sequence[ErrorQuantile]:
        return metrics_of(ErrorQuantile)

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        context, misses = self.context, self._misses()
        constant = distribution(context.source, miss_size(always(truth_of(context).median)))
        return {one.name: [self._estimate(one, misses, constant)] for one in self.metrics}

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        """By linearisation: the jackknife of the share above a quantile, times the slope there."""
        context, misses, result = self.context, self._misses(), {}
        for metric in self.metrics:
            share = metric.share
            reach = z_for(context.level) * _deviation(share) / np.sqrt(context.sample.rows)
            reach = min(reach, share, 1 - share)
            low, middle, high = quantiles(misses, [share - reach, share, share + reach])
            result[metric.name] = self._share_above(middle, units).scaled(
                (high - low) / (2 * reach)
            )
        return result

    def _misses(self) -> Ranking:
        context = self.context
        return distribution(context.source, miss_size(context.predicted))

    def _estimate(self, metric: ErrorQuantile, misses: Ranking, constant: Ranking) -> Estimate:
        context, share = self.context, metric.share
        value, baseline = (float(quantiles(one, [share])[0]) for one in (misses, constant))
        rows = misses.tally.total("weight") ** 2 / misses.tally.total("squares")
        reach = (
            t_for(context.level, max(rows - 1, 1)) * _deviation(share) / np.sqrt(rows) + 0.5 / rows
        )
        if context.dependence:
            jackknives = in_order(
                context, [self._share_above(value, one) for one in context.dependence]
            )
            reach = np.maximum(reach, widest(jackknives, context.level).margin(context.level)[0])
        within = reach <= min(share, 1 - share)
        low, high = (
            quantiles(misses, [share - reach, share + reach]) if within else (np.nan, np.nan)
        )
        [estimate] = estimates(
            metric, value, (low, high), context.method("order statistics"), baseline
        )
        if misses.exact:
            return estimate
        return replace(estimate, error_bound=(value + 1e-6) * 2 / STEPS_PER_UNIT)

    def _share_above(self, size: float, units: Units) -> Jackknife:
        miss = miss_size(self.context.predicted)
        above = {"beyond": lambda rows: rows.number(miss(rows) > size)}
        sums = sums_by_unit(self.context.source, units, above, group=None)
        return Jackknife.of(means.beyond_tolerance, sums, sums["rows"])


def _deviation(share: float) -> float:
    """The standard deviation of whether one row lies below this quantile."""
    return math.sqrt(share * (1 - share))

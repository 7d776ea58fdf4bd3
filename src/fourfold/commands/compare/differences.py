"""Paired differences, with their verdicts."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.analyses.folds.compute import paired_folds
from fourfold.analyses.slices.compute import FEWEST_ROWS
from fourfold.commands.compare.compared import ComparedModel
from fourfold.commands.compare.paired import PairedTest, exact_tests
from fourfold.commands.compare.result import Difference, Reversal, Verdict
from fourfold.engine.units import totals
from fourfold.measures.bands import groups_of
from fourfold.measures.context import Context
from fourfold.measures.estimates import in_order
from fourfold.measures.registry import METRICS
from fourfold.measures.spec import Rescaled
from fourfold.stats.distributions import holm, z_for
from fourfold.stats.jackknife import Jackknife, Spread, widest

_JACKKNIFE = "paired jackknife t"
_FOLDS = "paired t across folds, Nadeau-Bengio"
# So few rows can all differ by the same amount through luck alone.
_FEWEST_WITHOUT_SPREAD = 10
# Sums in another order differ by less than this share of themselves.
_ROUNDING = 1e-12
_POWER = 0.8
_MOST_REVERSALS = 10


def differences(against: ComparedModel, others: Sequence[ComparedModel]) -> tuple[Difference, ...]:
    """Every metric that has a direction, for each model; Holm's correction is across the models."""
    tests = [_paired(other, against) for other in others]
    result = []
    for metric in dict.fromkeys(name for each in tests for name in each):
        rows = [
            (other, each[metric])
            for other, each in zip(others, tests, strict=True)
            if metric in each
        ]
        for (other, test), p_value in zip(
            rows, holm([test.p_value for _, test in rows]), strict=True
        ):
            result.append(
                _difference(other, against, metric, test, float(p_value), other.context.sample.rows)
            )
    return tuple(result)


def reversals(leader: ComparedModel, other: ComparedModel, metric: str) -> tuple[Reversal, ...]:
    """The slices where the leader does worse, clearest first, with Holm's correction."""
    context, tests = leader.context, []
    for feature in context.sample.features:
        groups = groups_of(context.source, feature)
        (own, jackknives), (theirs, their_jackknives) = (
            one.by_group(metric, groups) for one in (leader, other)
        )
        sizes = totals(context.source, group=groups)["rows"]
        for group in np.flatnonzero((sizes >= FEWEST_ROWS) & ~np.isnan(own - theirs)).tolist():
            paired = [
                a(group) - b(group) for a, b in zip(jackknives, their_jackknives, strict=True)
            ]
            value = float(own[group] - theirs[group])
            test = PairedTest.of(
                value,
                _spread(context, paired),
                context.level,
                context.method(_JACKKNIFE),
            )
            tests.append((feature.name, groups.labels[group], int(sizes[group]), test))
    sign = METRICS[metric].sign
    corrected = zip(tests, holm([test.p_value for *_, test in tests]).tolist(), strict=True)
    losing = sorted(
        (entry for entry in corrected if sign * entry[0][3].value < 0),
        key=lambda entry: np.nan_to_num(entry[0][3].p_value, nan=1),
    )
    return tuple(
        Reversal(name, label, rows, _difference(leader, other, metric, test, p_value, rows))
        for (name, label, rows, test), p_value in losing[:_MOST_REVERSALS]
    )


def _spread(context: Context, jackknives: Sequence[Jackknife]) -> Spread:
    """The spread of a difference, with room for one more unit like those that make it up.

    Where a few rows tell two models apart, the plain t test calls over 6% of ties a difference.
    """
    spread = widest(in_order(context, jackknives), context.level)
    return replace(spread, variance=spread.variance * (1 + 2 / np.maximum(spread.dof, 2)))


def _paired(model: ComparedModel, against: ComparedModel) -> dict[str, PairedTest]:
    context = model.context
    by_metric: dict[str, PairedTest] = {}
    folds = model.report.folds, against.report.folds
    exact = {} if all(folds) else exact_tests(context, against.context)
    for name, own in model.values.items():
        value = own - against.values.get(name, math.nan)
        spec = METRICS[name]
        if math.isnan(value) or spec.better == "neither" or not spec.compared:
            continue
        if isinstance(spec, Rescaled):
            by_metric[name] = by_metric[spec.base.name].scaled(spec.slope)
            continue
        # Models refitted on each fold differ by more than their rows alone would show.
        across = paired_folds(folds[0], folds[1], name) if folds[0] and folds[1] else None
        if across and name == "cost" and model.decided_cost:
            # The folds were priced at the threshold, not under the rule, so they only widen it.
            tests = [
                PairedTest.of(value, across[1], context.level, _FOLDS),
                _by_units(model, against, name),
            ]
            by_metric[name] = max(tests, key=lambda test: test.high - test.low)
        elif across:
            by_metric[name] = PairedTest.of(*across, context.level, _FOLDS)
        elif not all(folds) or (spec.smooth and name != "recall_at_budget"):
            by_metric[name] = exact.get(name) or _by_units(model, against, name)
    return by_metric


def _by_units(model: ComparedModel, against: ComparedModel, name: str) -> PairedTest:
    context, value = model.context, model.values[name] - against.values[name]
    if not all(name in way for way in (*model.jackknives, *against.jackknives)):
        return PairedTest(value, math.nan, math.nan, math.nan, "no interval")
    paired = [a[name] - b[name] for a, b in zip(model.jackknives, against.jackknives, strict=True)]
    spread, bias = _spread(context, paired), model.excess(name) - against.excess(name)
    test = PairedTest.of(value, spread, context.level, context.method(_JACKKNIFE), bias)
    if max(abs(test.low), abs(test.high)) < _ROUNDING * abs(model.values[name]):
        return PairedTest(0.0, 0.0, 0.0, 1.0, test.method)
    return test


def _difference(
    model: ComparedModel,
    against: ComparedModel,
    metric: str,
    test: PairedTest,
    p_value: float,
    rows: int,
) -> Difference:
    level, higher = model.context.level, METRICS[metric].better == "higher"
    balance = model.report.balance
    fewest = min(balance.positive_rows, balance.negative_rows, rows) if balance else rows
    if test.value and test.low == test.high and fewest < _FEWEST_WITHOUT_SPREAD:
        test, p_value = (
            PairedTest(test.value, math.nan, math.nan, math.nan, "no interval"),
            math.nan,
        )
    verdict: Verdict = "not proven"
    needed = None
    if p_value <= 1 - level and (test.low > 0 or test.high < 0):
        verdict = "better" if (test.value > 0) == higher else "worse"
    elif test.value and test.high > test.low:
        # The interval narrows with the root of the rows.
        for_power = 1 + z_for(2 * _POWER - 1) / z_for(level)
        more = rows * (((test.high - test.low) / 2 * for_power / test.value) ** 2 - 1)
        needed = int(float(f"{max(more, rows / 2):.2g}")) if more < 1e15 else None
    widest_gap = np.ptp(METRICS[metric].range)
    low, high = np.clip([test.low, test.high], -widest_gap, widest_gap).tolist()
    return Difference(
        model.name,
        against.name,
        metric,
        test.value,
        low,
        high,
        p_value,
        verdict,
        "higher" if higher else "lower",
        test.method,
        needed,
    )

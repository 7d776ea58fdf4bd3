"""Cross-fitting: whatever is chosen on the data is priced on units that it was not chosen on."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fourfold.analyses.decision.samples import CostSamples
from fourfold.engine.rows import Array

_FOLDS = 10
_REPEATS = 4
# A rule that is likely to be better gives way only to one that is this many standard errors ahead.
_DOUBT = 2.0

Sums = Mapping[str, Array]


def cross_fit(unit_sums: Sums, choose: Callable[[Sums], Array], seed: int) -> Array:
    """For each unit, the mean of the choices made without it, by repeated k-fold cross-fitting.

    Units lie along the first axis of each sum. `choose` gets the same sums with a training set in
    place of each unit, and gives for each its choice as indicators, so that a mean is a share.
    """
    units = len(next(iter(unit_sums.values())))
    generator, folds = np.random.default_rng(seed), min(_FOLDS, units)
    dealt = np.array([generator.permutation(units) % folds for _ in range(_REPEATS)])
    held_out = (dealt[:, None] == np.arange(folds)[:, None]).reshape(-1, units).astype(float)
    training = 1 - held_out if units > 1 else held_out  # a lone unit can only stand for itself
    choices = choose({name: np.tensordot(training, sums, 1) for name, sums in unit_sums.items()})
    mean: Array = held_out.T @ choices / _REPEATS
    return mean


def better_of(likely: CostSamples, other: CostSamples, seed: int) -> tuple[bool, CostSamples]:
    """Whether to keep the likelier of two rules, and the cross-fitted cost of choosing so."""

    def keeps(sums: Sums) -> Array:
        scatter = sums["squared"] - sums["excess"] ** 2 / sums["units"]
        kept: Array = sums["excess"] < _DOUBT * np.sqrt(np.maximum(scatter, 0))
        return kept

    costs, verdicts = [], []
    for first, second in zip(likely.costs, other.costs, strict=True):
        excess = (first - second).sum(-1)
        sums = {"units": np.ones(len(excess)), "excess": excess, "squared": excess**2}
        costs.append(second + (first - second) * cross_fit(sums, keeps, seed)[:, None])
        verdicts.append(bool(keeps({name: each.sum() for name, each in sums.items()})))
    return verdicts[0], replace(likely, costs=costs, cross_fitted=True)

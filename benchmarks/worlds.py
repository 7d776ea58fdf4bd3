"""Simulated test sets that several benchmarks share, as arguments for `evaluate`."""

from typing import Any

import numpy as np

Data = dict[str, Any]


def calibrated(signal: Any, prevalence: float, separation: float) -> Any:
    """The true probability, where the classes are unit normals `separation` apart."""
    odds = np.log(prevalence / (1 - prevalence)) + separation * (signal - separation / 2)
    return 1 / (1 + np.exp(-odds))


def binary(rng: np.random.Generator, rows: int, prevalence: float, separation: float) -> Data:
    truth = rng.random(rows) < prevalence
    return {
        "truth": truth,
        "score": calibrated(rng.normal(separation * truth), prevalence, separation),
    }


def many_classes(rng: np.random.Generator, rows: int, classes: int, truth: Any = None) -> Data:
    truth = rng.integers(classes, size=rows) if truth is None else truth
    signal = rng.normal(size=(rows, classes))
    signal[np.arange(rows), truth] += 2
    odds = np.exp(2 * signal, out=signal)
    return {"truth": truth, "score": odds / odds.sum(1, keepdims=True)}


def regression(rng: np.random.Generator, rows: int) -> Data:
    prediction = rng.normal(50, 3, rows)
    return {"truth": prediction + rng.normal(size=rows), "prediction": prediction}

"""Small simulated test sets whose truth is known."""

import numpy as np


def scored(rows=2000, prevalence=0.2, separation=1.5, seed=0):
    """Labels and calibrated probabilities: two normal classes, `separation` apart."""
    generator = np.random.default_rng(seed)
    truth = generator.random(rows) < prevalence
    return truth, calibrated(generator.normal(separation * truth), prevalence, separation)


def calibrated(signal, prevalence, separation):
    odds = np.log(prevalence / (1 - prevalence)) + separation * (signal - separation / 2)
    return 1 / (1 + np.exp(-odds))


def rows_with(caught, false_alarms, missed, correct_passes):
    """Truth and predicted labels with these four counts."""
    counts = [caught, false_alarms, missed, correct_passes]
    return {"truth": np.repeat([1, 0, 1, 0], counts), "prediction": np.repeat([1, 1, 0, 0], counts)}


def class_scores(rows=600, classes=4, strength=2.0, seed=0):
    generator = np.random.default_rng(seed)
    truth = generator.integers(classes, size=rows)
    odds = np.exp(generator.normal(size=(rows, classes)) + strength * np.eye(classes)[truth])
    return truth, odds / odds.sum(1, keepdims=True)


def codes(result):
    return {finding.code for finding in result.findings}

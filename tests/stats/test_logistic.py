"""The one logistic fit, against scikit-learn's."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from fourfold.stats.logistic import LogisticModel, fit_line

CLAIMED = np.linspace(-6, 3, 40)
POSITIVES = np.random.default_rng(0).binomial(30, expit(0.4 + 0.6 * CLAIMED), (3, 40))
CLASSES = np.stack([30.0 - POSITIVES, POSITIVES], 1)
BASIS = np.column_stack([np.ones(40), CLAIMED])


def reference(classes, variance):
    model = LogisticRegression(C=variance, fit_intercept=False, solver="newton-cg", tol=1e-12)
    return model.fit(np.tile(BASIS, (2, 1)), np.repeat([0, 1], 40), classes.ravel()).coef_[0]


def test_each_replicate_reaches_its_own_penalised_optimum():
    solution = LogisticModel(BASIS, np.full(2, 20.0)).fit(CLASSES, np.zeros((3, 2)), 1e-12)
    assert solution.converged
    for fitted, classes in zip(solution.coefficients, CLASSES, strict=True):
        assert fitted == pytest.approx(reference(classes, 1 / 20), abs=1e-7)


@pytest.mark.parametrize("weight", [1e-9, 1.0, 1e9])
def test_a_line_is_the_unpenalised_optimum_at_any_scale_of_weights(weight):
    line = fit_line(CLAIMED, CLASSES[0] * weight, free_slope=True)
    assert (line.intercept, line.slope) == pytest.approx(reference(CLASSES[0], 1e12), abs=1e-7)


@pytest.mark.parametrize("free_slope", [True, False])
def test_classes_that_lie_far_apart_fix_no_line(free_slope):
    classes = np.array([[5.0, 0.0], [0.0, 5.0]])
    assert np.isnan(fit_line(np.array([-300.0, 30.0]), classes, free_slope=free_slope).intercept)

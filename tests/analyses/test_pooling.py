"""Pooled folds whose class balance differs."""

import math

import numpy as np
import pytest
from simulated import codes, scored
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import fourfold as ff

RANDOM = np.random.default_rng(4)
NOISE, HALVES = RANDOM.normal(size=(30, 2)), np.arange(30) % 2
SITE = np.arange(600) // 120
ILL = RANDOM.random(600) < np.array([0.1, 0.3, 0.5, 0.7, 0.9])[SITE]
SIGNAL = RANDOM.normal(0.3 * ILL)[:, None]


def saved(inputs, truth, fold, model=None):
    model, cv = model or LogisticRegression(), LeaveOneGroupOut()
    return cross_val_predict(model, inputs, truth, groups=fold, cv=cv, method="predict_proba")[:, 1]


@pytest.mark.parametrize("model", [DummyClassifier(), SVC(C=0.01)])
def test_leaving_one_out_of_noise_gives_no_ranking_and_no_rule(model):
    report = ff.cross_validate(
        model, NOISE, HALVES, cv=LeaveOneOut(), costs=ff.Costs(miss=9, flag=1)
    )
    assert codes(report) >= {"no-better-than-baseline"}
    assert "inverted-score" not in {*codes(report), report.no_rule}
    assert math.isnan(report.metrics["roc_auc"].value)
    assert report.metrics["accuracy"].caution
    assert report.decision is None
    assert report.to_html()


def test_many_classes_left_out_one_by_one():
    report = ff.cross_validate(DummyClassifier(), NOISE, np.arange(30) % 3, cv=LeaveOneOut())
    assert report.metrics["macro_roc_auc"].undefined
    assert all(row.roc_auc.undefined for row in report.per_class)


@pytest.mark.parametrize("model", [LogisticRegression(), KNeighborsClassifier()])
def test_a_sound_model_keeps_its_pooled_ranking(model):
    inputs = NOISE + 1.5 * HALVES[:, None]
    report = ff.cross_validate(model, inputs, HALVES, cv=LeaveOneOut())
    pooled = saved(inputs, HALVES, np.arange(30), model)
    assert report.metrics["roc_auc"].value == pytest.approx(roc_auc_score(HALVES, pooled))
    assert not report.metrics["accuracy"].caution
    assert report.folds.metrics["average_precision"].mean.undefined


def test_sites_are_ranked_within_themselves():
    score = saved(SIGNAL, ILL, SITE)
    within = np.mean([roc_auc_score(ILL[n == SITE], score[n == SITE]) for n in range(5)])
    assert roc_auc_score(ILL, score) < 0.42 < 0.5 < within
    for report in (
        ff.cross_validate(LogisticRegression(), SIGNAL, ILL, groups=SITE, cv=LeaveOneGroupOut()),
        ff.evaluate(truth=ILL, score=score, fold=SITE),
    ):
        assert report.metrics["roc_auc"].value == pytest.approx(within)
        assert "inverted-score" not in codes(report)


@pytest.mark.parametrize("size", [1, 3, 10])
def test_saved_folds_of_noise_are_not_inverted(size):
    truth, fold = np.repeat(HALVES, 3), np.arange(90) // size
    score = (truth.sum() - np.bincount(fold, truth)[fold]) / (90 - size)
    assert roc_auc_score(truth, score) < 0.45
    for given in ({"score": score}, {"prediction": (score > 0.5) * 1}):
        report = ff.evaluate(truth=truth, fold=fold, **given)
        assert "inverted-score" not in codes(report)
        assert not report.metrics["roc_auc"].high < 0.5


@pytest.mark.parametrize("folds", [2, 5, 300])
def test_a_score_that_is_really_inverted_still_is(folds):
    truth, score = scored(300, 0.4)
    report = ff.evaluate(truth=truth, score=1 - score, fold=np.arange(300) % folds)
    assert "inverted-score" in codes(report)
    assert report.metrics["roc_auc"].value == pytest.approx(roc_auc_score(truth, 1 - score))


class Backwards(LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


def test_so_is_an_estimator_with_its_columns_swapped():
    report = ff.cross_validate(Backwards(), NOISE + 3 * HALVES[:, None], HALVES, cv=LeaveOneOut())
    assert "inverted-score" in codes(report)


def test_small_folds_do_not_average_a_root():
    truth = NOISE[:, 0]
    report = ff.evaluate(truth=truth, prediction=truth + NOISE[:, 1], fold=np.arange(30))
    assert report.folds.metrics["rmse"].mean.undefined
    assert report.folds.metrics["mse"].mean.value == pytest.approx(report.metrics["mse"].value)

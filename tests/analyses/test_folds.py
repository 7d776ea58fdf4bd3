"""Folds of saved predictions."""

import numpy as np
import pytest
from scipy import stats
from simulated import calibrated, codes, scored
from sklearn.metrics import roc_auc_score

import fourfold as ff
from fourfold.analyses.folds.compute import paired_folds

FOLD = np.arange(1500) % 5


def test_each_fold_and_the_corrected_interval():
    truth, score = scored(1500, 0.3)
    names = np.array([f"Fold{n}" for n in (1, 2, 3, 4, 10)])
    folds = ff.evaluate(truth=truth, score=score, fold=names[FOLD]).folds
    areas = np.array([roc_auc_score(truth[n == FOLD], score[n == FOLD]) for n in range(5)])
    assert [fold.label for fold in folds.folds] == list(names)
    assert [fold.metrics["roc_auc"].value for fold in folds.folds] == pytest.approx(areas)
    margin = stats.t.ppf(0.975, 4) * areas.std(ddof=1) * np.sqrt(1 / 5 + 1 / 4)
    mean = folds.metrics["roc_auc"].mean
    assert (mean.low, mean.high, mean.baseline) == pytest.approx(
        (areas.mean() - margin, areas.mean() + margin, 0.5)
    )


def test_folds_that_agree_exactly_still_leave_doubt():
    truth = np.arange(50) < 25
    mean = ff.evaluate(truth=truth, prediction=truth, fold=FOLD[:50]).folds.metrics["recall"].mean
    assert mean.low < 0.9 < mean.value == mean.high == 1


def test_a_fold_with_no_positive_is_left_out_of_the_mean_and_says_so():
    truth, score = scored(1500, 0.3)
    report = ff.evaluate(truth=truth & (FOLD > 0), score=score, fold=FOLD)
    assert report.folds.metrics["roc_auc"].folds == 4
    assert "Undefined in some folds" in " ".join(report.to_text().split())


def test_one_fold_has_no_interval_and_is_not_checked():
    truth, score = scored(200)
    report = ff.evaluate(truth=truth, score=score, fold=np.ones(200))
    assert np.isnan(report.folds.metrics["roc_auc"].mean.low)
    assert report.checks["unstable-folds"] == "not checked"
    assert "over 1 fold." in report.to_text()


def test_a_fold_of_each_row_lists_only_the_extremes():
    misses = np.random.default_rng(0).normal(size=60)
    report = ff.evaluate(
        truth=np.arange(60) + misses, prediction=np.arange(60.0), fold=np.arange(60)
    )
    assert report.folds.metrics["mae"].mean.value == pytest.approx(np.abs(misses).mean())
    assert "lowest and highest of 60 folds" in " ".join(report.to_text().split())


def test_paired_costs_are_for_all_the_rows():
    truth, score = scored(1500, 0.3)
    old, new = (
        ff.evaluate(truth=truth, score=each, fold=FOLD, costs=ff.Costs(miss=9, flag=1))
        for each in (score / 2, score)
    )
    difference, spread = paired_folds(new.folds, old.folds, "cost")
    assert difference == pytest.approx(new.metrics["cost"].value - old.metrics["cost"].value)
    assert spread.dof == 4
    assert paired_folds(new.folds, old.folds, "ece") is None


@pytest.mark.parametrize("planted", [False, True])
def test_unstable_folds_is_raised_only_past_sampling_noise(planted):
    for seed in range(8):
        generator = np.random.default_rng(seed)
        truth = generator.random(1500) < 0.3
        signal = generator.normal(truth * np.where(planted & (FOLD == 3), 0.5, 2))
        report = ff.evaluate(truth=truth, score=calibrated(signal, 0.3, 2), fold=FOLD)
        assert ("unstable-folds" in codes(report)) == planted
    assert ("in fold 3 to" in " ".join(report.to_text().split())) == planted


def test_graded_items_have_folds_too():
    grade = np.random.default_rng(0).normal(-3 + 2 * (FOLD == 0))
    report = ff.evaluate(grade=grade, fold=FOLD)
    assert report.folds.metrics["mean_grade"].mean.low < -2.6
    assert "unstable-folds" in codes(report)

"""Properties of whole reports: scikit-learn's values, and laws that hold for every metric."""

import json
import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import class_scores, scored
from sklearn import metrics as sk

import fourfold as ff

SCORES = st.sampled_from([-2.5, -0.0, 0.0, 0.25, 0.5, 1.0]) | st.floats(-1e6, 1e6, width=32)
ROWS = st.lists(st.tuples(st.booleans(), SCORES, st.integers(1, 4)), min_size=2, max_size=40)


def values(report):
    return {name: estimate.value for name, estimate in report.metrics.items()}


@given(rows=ROWS, dtype=st.sampled_from(["float32", "float64"]), weighted=st.booleans())
def test_binary_metrics_match_scikit_learn(rows, dtype, weighted):
    truth, score, weight = map(
        np.array, zip(*[(True, 0.25, 1), (False, 0.5, 1), *rows], strict=True)
    )
    score, weight = score.astype(dtype), weight / 3 if weighted else None
    report = ff.evaluate(truth=truth, score=score, weight=weight, threshold=0.25)
    flagged, score = score >= 0.25, score.astype(float)  # or scikit-learn may sum in float32
    expected = {
        "roc_auc": sk.roc_auc_score(truth, score, sample_weight=weight),
        "average_precision": sk.average_precision_score(truth, score, sample_weight=weight),
    }
    for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1"):
        expected[name] = getattr(sk, f"{name}_score")(truth, flagged, sample_weight=weight)
    expected["kappa"] = sk.cohen_kappa_score(truth, flagged, sample_weight=weight)
    assert {name: values(report)[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    for estimate in report.metrics.values():
        assert math.isnan(estimate.low) or estimate.low <= estimate.value <= estimate.high
    json.dumps(report.to_dict(), allow_nan=False)


@given(rows=ROWS, dtype=st.sampled_from(["float32", "float64"]))
def test_every_threshold_shown_reproduces_its_counts(rows, dtype):
    truth, score, _ = map(np.array, zip(*rows, strict=True))
    score = score.astype(dtype)
    report = ff.evaluate(truth=truth, score=score)
    shown = [(row.threshold, row.caught) for row in report.sweep]
    for threshold, caught in [
        *shown,
        *zip(report.curves.thresholds, report.curves.caught, strict=True),
    ]:
        assert caught == np.count_nonzero(truth & (score >= threshold))
    assert len(set(report.curves.flagged_rows) - {0}) == len(np.unique(score))


def test_a_tie_at_the_cut_counts_pro_rata():
    report = ff.evaluate(
        truth=[1, 1, 0, 0, 0, 1], score=[0.9, 0.5, 0.5, 0.5, 0.5, 0.1], top=[3, 99]
    )
    assert [(row.k, row.caught) for row in report.top] == [(3, 1.5), (6, 3)]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [3, 7])
def test_multiclass_metrics_match_scikit_learn(classes, weighted):
    truth, scores = class_scores(classes=classes)
    weight = np.random.default_rng(1).random(len(truth)) if weighted else None
    predicted, w = scores.argmax(1), {"sample_weight": weight}
    expected = {
        "accuracy": sk.accuracy_score(truth, predicted, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, predicted, **w),
        "macro_precision": sk.precision_score(truth, predicted, average="macro", **w),
        "macro_f1": sk.f1_score(truth, predicted, average="macro", **w),
        "weighted_f1": sk.f1_score(truth, predicted, average="weighted", **w),
        "mcc": sk.matthews_corrcoef(truth, predicted, **w),
        "kappa": sk.cohen_kappa_score(truth, predicted, **w),
        "log_loss": sk.log_loss(truth, scores, **w),
        "brier": sk.brier_score_loss(truth, scores, **w),
        "macro_roc_auc": sk.roc_auc_score(truth, scores, multi_class="ovr", **w),
        "top_2_accuracy": sk.top_k_accuracy_score(truth, scores, k=2, **w),
    }
    report = ff.evaluate(truth=truth, score=scores, weight=weight)
    assert {name: values(report)[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    assert np.array(report.confusion) == pytest.approx(sk.confusion_matrix(truth, predicted, **w))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("offset", [10, 1e9])
def test_regression_metrics_match_scikit_learn(offset, weighted):
    generator = np.random.default_rng(2)
    truth = offset + generator.normal(size=500)
    predicted = truth + generator.normal(0.1, 0.5, size=500)
    w = {"sample_weight": generator.integers(1, 4, 500) if weighted else None}
    report = ff.evaluate(
        truth=truth, prediction=predicted, weight=w["sample_weight"], tolerance=0.5
    )
    expected = {
        "mae": sk.mean_absolute_error(truth, predicted, **w),
        "rmse": sk.root_mean_squared_error(truth, predicted, **w),
        "r2": sk.r2_score(truth, predicted, **w),
        "mape": sk.mean_absolute_percentage_error(truth, predicted, **w),
        "median_absolute_error": sk.median_absolute_error(truth, predicted, **w),
        "max_error": sk.max_error(truth, predicted),
        "bias": np.average(predicted - truth, weights=w["sample_weight"]),
        "beyond_tolerance": np.average(abs(predicted - truth) > 0.5, weights=w["sample_weight"]),
    }
    assert {name: values(report)[name] for name in expected} == pytest.approx(expected, rel=1e-9)
    if not weighted:
        assert report.metrics["rmse"].baseline == pytest.approx(truth.std())
        assert report.metrics["mae"].baseline == pytest.approx(abs(truth - np.median(truth)).mean())


def test_unsigned_integers_do_not_wrap():
    truth, predicted = np.array([[10, 200, 30], [20, 100, 35]], dtype=np.uint8)
    assert ff.evaluate(truth=truth, prediction=predicted).metrics["mae"].value == pytest.approx(
        115 / 3
    )


def task_arguments(task):
    if task == "binary":
        truth, score = scored(200)
        return {"truth": truth, "score": score.round(2)}
    if task == "multiclass":
        return dict(zip(["truth", "score"], class_scores(200), strict=True))
    truth, noise = np.random.default_rng(3).normal(5, 1, (2, 200))
    return (
        {"grade": truth} if task == "graded" else {"truth": truth, "prediction": truth + noise - 5}
    )


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression", "graded"])
def test_row_order_and_repeated_rows(task):
    arguments, generator = task_arguments(task), np.random.default_rng(4)
    order, weight = generator.permutation(200), generator.integers(0, 3, 200)
    plain = ff.evaluate(**arguments)
    shuffled = ff.evaluate(**{role: column[order] for role, column in arguments.items()})
    assert values(shuffled) == pytest.approx(values(plain), nan_ok=True)
    repeated = ff.evaluate(
        **{role: column.repeat(weight, axis=0) for role, column in arguments.items()}
    )
    weighted = ff.evaluate(**arguments, weight=weight)
    assert values(weighted) == pytest.approx(values(repeated), nan_ok=True)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression", "graded"])
def test_the_scale_of_the_weights_changes_no_interval(task):
    arguments = task_arguments(task)
    plain, heavy = ff.evaluate(**arguments), ff.evaluate(**arguments, weight=np.full(200, 1000.0))
    for name, estimate in plain.metrics.items():
        if not math.isnan(estimate.low):
            width = heavy.metrics[name].high - heavy.metrics[name].low
            assert width == pytest.approx(estimate.high - estimate.low, rel=0.1), name


@pytest.mark.parametrize("rows", [1, 2, 3, 5])
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression", "graded"])
def test_a_handful_of_rows_gives_a_report(task, rows):
    arguments = {role: column[:rows] for role, column in task_arguments(task).items()}
    extras = {
        "by": list("aabbc"[:rows]),
        "cluster": list("xxyyz"[:rows]),
        "time": list(range(rows)),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for report in ff.evaluate(**arguments), ff.evaluate(**arguments, **extras):
            assert report.rows == rows
            assert "nan" not in str(report).split()

"""Where scikit-learn makes a number up or guesses, and input that has to be refused."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reference import edge_case
from scipy import sparse
from sklearn.exceptions import UndefinedMetricWarning

from fourfold import InputError
from fourfold import metrics as m

NAN, INF = np.nan, np.inf
THIRDS = np.full((3, 3), 1 / 3)
BY_KEY = {
    "roc_auc": m.roc_auc_score,
    "average_precision": m.average_precision_score,
    "brier": m.brier_score_loss,
    "log_loss": m.log_loss,
    "mcc": m.matthews_corrcoef,
    "precision": m.precision_score,
    "recall": m.recall_score,
    "f1": m.f1_score,
    "mae": m.mean_absolute_error,
    "mape": m.mean_absolute_percentage_error,
    "r2": m.r2_score,
}


@pytest.mark.parametrize(
    "name",
    """ties_all_equal ties_ap_row_order trapezoid_constant float32_scores_counts mcc_overflow
    single_class_auc nothing_flagged zero_weight_row negative_weight string_positive_class
    auto_direction nullable_dtypes large_logits mixed_range_logits infinite_scores
    constant_target_r2 mape_zero proba_column_order""".split(),  # noqa: SIM905
)
def test_cases_that_other_libraries_got_wrong(name):
    case = edge_case(name)
    given = case["input"]

    def column(key):
        values = [float(v) if v in ("inf", "-inf") else v for v in given[key]]
        kind = given.get("dtype", {}).get(key)
        if "repeat" in given:
            return np.array(values, dtype=kind).repeat(given["repeat"])
        return pd.Series(values, dtype=kind) if kind else values

    rows = [column(key) for key in ("y", "score", "pred", "proba") if key in given]
    names = {"weight": "sample_weight", "positive": "pos_label", "classes": "labels"}
    options = {option: given[key] for key, option in names.items() if key in given}
    for key, expected in case["expected"].items():
        call = partial(BY_KEY[key], *rows, **options)
        if expected == "clear error":
            with pytest.raises(InputError):
                call()
        elif expected == "undefined":
            with pytest.warns(m.UndefinedMetricWarning):
                assert np.isnan(call())
        else:
            assert call() == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("function", "rows", "reason"),
    [
        (m.precision_score, ([1, 0], [0, 0]), "nothing was flagged"),
        (m.recall_score, ([0, 0], [1, 0]), "no positives"),
        (m.f1_score, ([0, 0], [0, 0]), "no positives and nothing was flagged"),
        (partial(m.precision_score, average="weighted", labels=[1]), ([0], [1]), "no true rows"),
        (m.matthews_corrcoef, ([1, 0], [1, 1]), "only one class"),
        (m.cohen_kappa_score, ([1, 1], [1, 1]), "all one class"),
        (m.balanced_accuracy_score, ([1, 1], [1, 0]), "only one class"),
        (m.roc_auc_score, (["a", "a"], [1, 2]), "only one class"),
        (partial(m.roc_auc_score, sample_weight=[0, 1], max_fpr=0.5), ([0, 1], [1, 2]), "one cl"),
        (m.average_precision_score, ([0, 0], [1, 2]), "no positives"),
        (m.r2_score, ([3], [4]), "constant"),
        (m.r2_score, ([0.1] * 70_000, [0.1] * 70_000), "constant"),
        (partial(m.r2_score, sample_weight=[0, 1, 2]), ([5, 0.1, 0.1], [1, 2, 3]), "constant"),
        (m.mean_absolute_percentage_error, ([0, 1], [0, 1]), "zero"),
    ],
)
def test_undefined_is_nan_with_the_reason_at_the_callers_line(function, rows, reason):
    with pytest.warns(m.UndefinedMetricWarning, match=reason) as caught:
        assert np.isnan(function(*rows))
    assert [each.filename for each in caught] == [__file__]


def test_a_filter_for_scikit_learns_warning_covers_ours():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UndefinedMetricWarning)
        assert np.isnan(m.precision_score([1, 0], [0, 0]))


def test_an_undefined_class_is_named_and_left_out_of_averages():
    rows = list("aabb"), list("abbb")
    with pytest.warns(m.UndefinedMetricWarning, match="'c'.*left out"):
        assert m.f1_score(*rows, labels=list("abc"), average="macro") == pytest.approx(11 / 15)
    with pytest.warns(m.UndefinedMetricWarning, match="'c'"):
        assert "c        nan       nan" in m.classification_report(*rows, labels=list("abc"))
    with pytest.warns(m.UndefinedMetricWarning, match="left out"):
        assert m.balanced_accuracy_score([0, 0, 1], [0, 2, 1]) == 0.75
    for how in ("ovr", "ovo"):
        with pytest.warns(m.UndefinedMetricWarning, match="for 2"):
            assert m.roc_auc_score([0, 1], np.eye(3)[:2], multi_class=how, labels=[0, 1, 2]) == 1


def test_undefined_parts_of_tables_and_curves_are_nan():
    with pytest.warns(m.UndefinedMetricWarning):
        table = m.confusion_matrix([0, 0], [0, 1], normalize="true")
    np.testing.assert_array_equal(table, [[0.5, 0.5], [NAN, NAN]])
    for curve in (m.roc_curve, m.precision_recall_curve):
        with pytest.warns(m.UndefinedMetricWarning, match="no positives"):
            assert np.isnan(curve([0, 0], [0.1, 0.2])[1][:2]).all()


def test_stand_ins_are_given_when_asked_for():
    assert m.cohen_kappa_score([1, 1], [1, 1], replace_undefined_by=0.0) == 0
    assert m.r2_score([1, 1], [1, 2], force_finite=False) == -INF


def test_labels_give_the_order_of_the_columns():
    truth, proba, order = list("bca"), np.eye(3) * 0.7 + 0.1, list("bca")
    assert m.roc_auc_score(truth, proba, multi_class="ovr", labels=order) == 1
    assert m.average_precision_score(truth, proba, labels=order) == 1
    assert m.brier_score_loss(truth, proba, labels=order) == pytest.approx(0.06)
    assert m.log_loss(["b", "a"], [0.2, 0.8], labels=["b", "a"]) == pytest.approx(-np.log(0.8))


def test_conventional_labels_need_no_option():
    assert m.roc_auc_score(["No", "Yes"], [0.2, 0.9]) == 1
    assert m.log_loss([0, 0], y_pred=[0.5, 0.5]) == pytest.approx(np.log(2))


def test_regression_is_exact_near_a_billion_and_for_unsigned_integers():
    truth, prediction = np.array([1, 2, 6]), np.array([2, 2, 5])
    assert m.r2_score(truth + 1e9, prediction + 1e9) == pytest.approx(6 / 7, rel=1e-14)
    assert m.max_error(truth.astype(np.uint8), prediction.astype(np.uint8)) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: m.roc_auc_score(["fraud", "ok"], [0.9, 0.1]), "pos_label='ok'"),
        (lambda: m.log_loss(["fraud", "ok"], [0.9, 0.1]), "which class"),
        (lambda: m.roc_auc_score(["Yes", "no"], [0.9, 0.1]), "which class"),
        (lambda: m.roc_curve([1, 2], [0.9, 0.1]), "which class"),
        (lambda: m.roc_curve([0, 1], [0.9, 0.1], pos_label=2), "not a valid label"),
        (lambda: m.f1_score(["a", "b"], ["a", "b"]), "not a valid label"),
        (lambda: m.f1_score([0, 1, 2], [0, 1, 2]), "set average"),
        (lambda: m.f1_score([0, 1], [0, 1], average="samples"), "not supported"),
        (lambda: m.f1_score([0, 1], [0, 1], zero_division=2), "zero_division"),
        (lambda: m.fbeta_score([0, 1], [0, 1], beta=-1), "beta"),
        (lambda: m.f1_score([0, 1], [0.2, 0.7]), "continuous"),
        (lambda: m.f1_score(np.eye(2), np.eye(2)), "multilabel"),
        (lambda: m.f1_score([[0], [0, 1]], [0, 1]), "Multilabel"),
        (lambda: m.f1_score(sparse.eye(2), sparse.eye(2)), "multilabel"),
        (lambda: m.r2_score(np.eye(2), np.eye(2)), "multi-output"),
        (lambda: m.r2_score([1, 2], [1, 2], multioutput=[1, 2]), "Multi-output"),
        (lambda: m.accuracy_score([0, 1], ["0", "1"]), "different kinds"),
        (lambda: m.accuracy_score([0, "a"], [0, "a"]), "only text"),
        (lambda: m.accuracy_score(np.arange(3), np.arange(1)), "y_true has 3, y_pred has 1"),
        (lambda: m.accuracy_score([], []), "no rows"),
        (lambda: m.accuracy_score("ab", "ab"), "one value for each row"),
        (lambda: m.accuracy_score([0, NAN], [0, 1]), "y_true has no value.*\n.*positions 1"),
        (lambda: m.accuracy_score(["a", NAN], ["a", "a"]), "y_true has no value"),
        (lambda: m.accuracy_score(pd.Series(["a", None]), ["a", "a"]), "y_true has no value"),
        (lambda: m.accuracy_score(pl.Series(["a", None]), ["a", "a"]), "y_true has no value"),
        (lambda: m.accuracy_score(pd.array([True, None]), [0, 1]), "y_true has no value"),
        (lambda: m.accuracy_score([0, 1], np.ma.array([0, 1], mask=[0, 1])), "y_pred has no value"),
        (lambda: m.accuracy_score([0, 1], [0, 1], sample_weight=[0, 0]), "is zero"),
        (lambda: m.accuracy_score([0, 1], [0, 1], sample_weight=[1, NAN]), "no value"),
        (lambda: m.accuracy_score([0, 1], [0, 1], sample_weight=[1, -1]), "negative"),
        (lambda: m.confusion_matrix([0, 1], [0, 1], labels=[1, 1]), "each once"),
        (lambda: m.confusion_matrix([0, 1], [0, 2], labels=[2]), "occurs in the truth"),
        (lambda: m.confusion_matrix(np.arange(30_000), np.arange(30_000)), "at most 25,000"),
        (lambda: m.classification_report([0, 1], [0, 1], target_names=["a"]), "target_names"),
        (lambda: m.roc_auc_score([0, 1], [0.1, NAN]), "y_score has no value"),
        (lambda: m.roc_auc_score([0, 1], ["a", "b"]), "must hold numbers"),
        (lambda: m.roc_auc_score([0, 1], np.eye(2)), r"\[:, 1\]"),
        (lambda: m.roc_auc_score([0, 1, 2], [1, 2, 3]), "column for each class"),
        (lambda: m.roc_auc_score([0, 1, 2], THIRDS), "'ovr', 'ovo'"),
        (lambda: m.roc_auc_score([0, 1, 2], THIRDS * 2, multi_class="ovr"), "sum to 1"),
        (lambda: m.roc_auc_score([0, 1], [1, 2], max_fpr=0), "max_fpr"),
        (lambda: m.log_loss([0, 1, 1], THIRDS), "for 3 classes"),
        (lambda: m.log_loss([0, 1, 5], THIRDS, labels=[0, 1, 2]), "not in labels"),
        (lambda: m.log_loss([0, 1], [0.5, 1.5]), "outside 0 to 1"),
        (lambda: m.median_absolute_error([1, 2, 3], [1, 2, NAN]), "y_pred has no value"),
        (lambda: m.max_error([1, INF], [1, 2]), "y_true has an infinite"),
        (lambda: m.mean_absolute_percentage_error([1, INF], [1, 2]), "y_true has an infinite"),
        (lambda: m.mean_squared_error([1e200], [0]), "too large"),
        (lambda: m.r2_score([1, None], [1, 2]), "y_true has no value"),
        (lambda: m.max_error(pd.Series([1, 2]), pd.Series([2, 1], index=[1, 0])), "disagree"),
    ],
)
def test_bad_input_is_refused_with_a_fix(call, message):
    with pytest.raises(InputError, match=message) as caught:
        call()
    assert caught.value.fix

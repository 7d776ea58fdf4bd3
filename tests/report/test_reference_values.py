"""Reports on real predictions, against values computed in R."""

import numpy as np
import polars as pl
import pytest
from reference import edge_case, reference_entries, reference_path, reference_weights

import fourfold as ff

# Our names for R's.
OURS = {
    "bal_accuracy": "balanced_accuracy",
    "sens": "recall",
    "spec": "specificity",
    "f_meas": "f1",
    "kap": "kappa",
    "mn_log_loss": "log_loss",
    "detection_prevalence": "flag_rate",
    "rsq_trad": "r2",
    "msd": "bias",
    "precision_macro": "macro_precision",
    "recall_macro": "macro_recall",
    "f_meas_macro": "macro_f1",
    "precision_macro_weighted": "weighted_precision",
    "f_meas_macro_weighted": "weighted_f1",
    "roc_auc_macro": "macro_roc_auc",
    "average_precision_macro": "macro_average_precision",
}


def report_for(path, entry, rows=None):
    columns = entry["columns"]
    outputs = {
        role: columns[role] for role in ("score", "prediction", "threshold") if role in columns
    }
    if "scores" in columns:
        outputs = {"score": columns["scores"], "classes": [0, 1, 2]}
    arguments = {"truth": columns["label"], "positive": entry.get("positive"), **outputs}
    if "weights" in entry:
        arguments["weight"] = reference_weights(rows or ff.evaluate(path, **arguments).rows)
    return ff.evaluate(path, **arguments)


@pytest.mark.parametrize(
    ("kind", "least"),
    [
        ("score_metrics", 2),
        ("score_metrics_weighted", 2),
        ("brier_weighted", 1),
        ("class_metrics", 9),
        ("class_metrics_weighted", 9),
        ("multiclass_metrics", 11),
        ("multiclass_metrics_weighted", 11),
        ("regression_metrics", 5),
        ("regression_metrics_weighted", 5),
    ],
)
def test_point_values_match_r(kind, least):
    for path, entry in reference_entries(kind):
        report = report_for(path, entry)
        factors = {"bias": -1, "mape": 100, "brier": 0.5 if report.task == "multiclass" else 1}
        named = {
            OURS.get(name, name.removesuffix("_class")): value
            for name, value in entry["value"].items()
        }
        expected = {name: value for name, value in named.items() if name in report.metrics}
        found = {name: report.metrics[name].value * factors.get(name, 1) for name in expected}
        assert len(expected) >= least
        assert found == pytest.approx(expected, abs=1e-9), (path.name, entry["columns"])
        if "tp" in named:
            assert list(vars(report.counts).values()) == [
                named[key] for key in ("tp", "fp", "fn", "tn")
            ]


def test_confusion_matrix_matches_r():
    [(path, entry)] = reference_entries("confusion")
    assert report_for(path, entry).to_dict()["confusion"] == entry["value"]["rows_true_cols_pred"]


def test_the_iris_file_is_ambiguous_without_its_classes():
    [(path, entry)] = reference_entries("confusion")
    with pytest.raises(ff.InputError, match=r"(?s)cannot be matched.*prediction_setosa.*classes="):
        ff.evaluate(path, truth="target", score=entry["columns"]["scores"])


def test_missing_scores_can_be_dropped():
    [(path, entry)] = reference_entries("auc_complete_rows")
    report = ff.evaluate(path, truth="rlz.C1", score="AMOS", missing="drop")
    assert report.rows == entry["value"]["rows"]
    assert report.metrics["roc_auc"].value == pytest.approx(entry["value"]["auc"], abs=1e-9)


def test_tables_by_race_match_propublica_and_r():
    path = reference_path("real/compas.csv")
    report = ff.evaluate(path, truth="two_year_recid", score="decile_score", threshold=5, by="race")
    found = {one.value: one for one in report.slices}
    assert list(vars(found["African-American"].counts).values()) == [1369, 805, 532, 990]
    assert list(vars(found["Caucasian"].counts).values()) == [505, 349, 461, 1139]
    expected = {
        tuple(entry["value"][key] for key in ("tp", "fp", "fn", "tn")): entry["value"]["auc"]
        for _, entry in reference_entries("by_race")
    }
    aucs = {tuple(vars(one.counts).values()): one.metrics["roc_auc"].value for one in report.slices}
    assert aucs == pytest.approx(expected, abs=1e-9)
    assert found["Native American"].too_small


def paired(path, entry):
    """The difference a - b, where b may be a column of another file."""
    columns, scores = entry["columns"], {}
    for side in "ba":
        other, _, name = columns[side].rpartition("/")
        scores[side] = pl.read_csv(
            path.with_stem(other or path.stem), null_values="NA", infer_schema_length=None
        )[name]
    comparison = ff.compare(
        path,
        truth=columns["label"],
        score=scores,
        positive=entry["positive"],
        threshold=columns.get("threshold"),
    )
    return {row.metric: row for row in comparison.differences}


def test_paired_delong_matches_r():
    for path, entry in reference_entries("delong_paired"):
        row, expected = paired(path, entry)["roc_auc"], entry["value"]
        assert row.p_value == pytest.approx(expected["p"], rel=1e-8)
        assert [row.low, row.high] == pytest.approx(expected["diff_ci95"], abs=1e-9)


def test_mcnemar_matches_r():
    for path, entry in reference_entries("mcnemar"):
        assert paired(path, entry)["accuracy"].p_value == pytest.approx(
            entry["value"]["p_exact"], rel=1e-8
        )


EDGE_CASES = """
    ties_all_equal ties_ap_row_order trapezoid_constant float32_scores_counts mcc_overflow
    single_class_auc nothing_flagged absent_class_macro zero_weight_row string_positive_class
    auto_direction nullable_dtypes large_logits mixed_range_logits infinite_scores
    constant_target_r2 mape_zero threshold_equality bootstrap_no_positives delong_one_positive
    proba_column_order labels_and_scores_together
"""


@pytest.mark.parametrize("name", EDGE_CASES.split())
def test_edge_case(name):
    import pandas as pd

    case = edge_case(name)
    given = case["input"]
    roles = {
        "y": "truth",
        "score": "score",
        "also_score": "score",
        "proba": "score",
        "pred": "prediction",
        "weight": "weight",
    }
    arguments = {key: given[key] for key in ("positive", "classes", "threshold") if key in given}
    for key in roles.keys() & given.keys():
        values = np.array(given[key], dtype=float if "score" in key else None)
        values = np.repeat(values, given.get("repeat", 1), axis=0)
        dtype = given.get("dtype", {}).get(key)
        arguments[roles[key]] = pd.Series(values, dtype=dtype) if dtype else values
    report = ff.evaluate(**arguments)
    expected = {
        metric: value for metric, value in case["expected"].items() if metric in report.metrics
    }
    assert expected
    for metric, value in expected.items():
        if isinstance(value, str):
            assert np.isnan(report.metrics[metric].value)
            assert report.metrics[metric].undefined
        else:
            assert report.metrics[metric].value == pytest.approx(value, rel=1e-9, abs=1e-15)
    if "delong_ci" in case["expected"]:
        assert np.isnan(report.metrics["roc_auc"].low)
    if name == "zero_weight_row":
        assert max(report.curves.thresholds) < 0.95
    assert "nan" not in str(report).split()

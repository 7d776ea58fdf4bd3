"""Tables as dataframes."""

import pandas as pd
import polars as pl
import pytest

import fourfold as ff


def test_every_table_is_flat_and_the_same_in_both_libraries(made, kind):
    result = made(kind)
    assert result.tables
    for name in result.tables:
        ours, theirs = result.table(name), result.table(name, "pandas")
        assert (type(ours), type(theirs)) == (pl.DataFrame, pd.DataFrame)
        assert ours.shape == theirs.shape
        assert ours.height
        assert not any(dtype in (pl.Object, pl.Struct) for dtype in ours.dtypes), name


def test_the_tables_hold_the_results_own_numbers(made):
    report = made("sliced")
    recall = report.table().row(by_predicate=pl.col("name") == "recall", named=True)
    assert recall == {"name": "recall", **vars(report.metrics["recall"])}
    slices = report.table("slices")
    assert slices["caught"].sum() == report.counts.caught
    assert slices["recall_low"].to_list() == [one.metrics["recall"].low for one in report.slices]
    assert report.table("curves")["thresholds"].to_list() == list(report.curves.thresholds)
    assert report.table("calibration.buckets")["rows"].sum() == report.rows


def test_the_confusion_table_has_a_row_for_each_true_class():
    report = ff.evaluate(truth=["a", "a", "truth", "c"], prediction=["a", "c", "c", "c"])
    assert report.table("confusion").rows() == [("a", 1, 1, 0), ("c", 0, 1, 0), ("truth", 0, 1, 0)]


def test_a_table_that_is_not_there_is_refused_with_those_that_are(made):
    with pytest.raises(ff.InputError, match=r"one of metrics, .*sweep"):
        made("priced").table("slices")
    with pytest.raises(ff.InputError, match="polars or pandas"):
        made("priced").table("sweep", "os")

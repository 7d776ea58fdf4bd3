"""Every engine gives the report that rows in memory give."""

import narwhals as nw
import numpy as np
import polars as pl
import pytest
from engine.agreement import assert_close_on_grid, assert_same, differences
from sklearn.metrics import average_precision_score, roc_auc_score

import fourfold as ff
from fourfold.engine.bucketing import with_cluster_units
from fourfold.engine.query import fetch

FLAT = ff.Costs(miss=500, flag=50)
BINARY = {"truth": "truth", "score": "score"}
CLASSES = {"truth": "kind", "score": ["cat", "dog", "fox"]}
REGRESSION = {"truth": "amount", "prediction": "guess"}

# These hold the most, and run on every engine both exactly and on the grid.
EVERYWHERE = {
    "priced by row": {
        **BINARY,
        "weight": "weight",
        "costs": ff.Costs(miss="amount", flag=5),
        "capacity": 300,
    },
    "sliced and clustered": {
        "truth": "answer",
        "score": "single",
        "threshold": 0.7,
        "by": "region",
        "cluster": "customer",
    },
    "many classes": CLASSES,
    "regression": {**REGRESSION, "id": "id", "tolerance": "20%", "time": "day", "split": "part"},
}
OTHERS = {
    "plain": BINARY,
    "flat prices": {**BINARY, "costs": FLAT, "sweep": [0.123, 0.8], "top": 100},
    "limited": {**BINARY, "costs": FLAT, "min_recall": 0.8, "cluster": "customer"},
    "margins": {"truth": "truth", "score": "margin", "threshold": -1, "costs": FLAT},
    "labels": {"truth": "answer", "prediction": "label", "costs": FLAT, "by": "age"},
    "restated": {**BINARY, "prevalence": "1%", "costs": FLAT},
    "in time": {**BINARY, "time": "day", "costs": FLAT, "capacity": "2/day"},
    "split": {**BINARY, "split": "part", "id": "id", "time": "day", "cluster": "customer"},
    "folds": {**BINARY, "fold": "fold"},
    "dropped": {"truth": "truth", "score": "gappy", "missing": "drop"},
    "classes, sliced": {**CLASSES, "weight": "weight", "by": "region", "cluster": "customer"},
    "classes, priced": {
        **CLASSES,
        "costs": ff.Costs(
            matrix={
                "cat": {"dog": 1, "fox": 2},
                "dog": {"cat": 3, "fox": 1},
                "fox": {"cat": 9, "dog": 2},
            }
        ),
    },
    "regression, priced": {
        **REGRESSION,
        "weight": "weight",
        "by": "age",
        "costs": ff.Costs(over=1, under="weight"),
    },
    "series": {**REGRESSION, "time": "moment", "cluster": "customer"},
    "graded": {"grade": "label", "by": "region", "cluster": "customer"},
}
CASES = EVERYWHERE | OTHERS


def each_case(**engines):
    runs = [(engine, case) for engine, cases in engines.items() for case in cases]
    return pytest.mark.parametrize(("inside", "case"), runs, indirect=["inside"])


@each_case(
    polars=EVERYWHERE,
    duckdb=CASES,
    connect=["priced by row", "sliced and clustered", "many classes", "series"],
)
def test_an_exact_report_is_the_same_in_every_figure(case, inside, predictions):
    expected = ff.evaluate(predictions, **CASES[case])
    assert_same(ff.evaluate(inside(predictions), **CASES[case]), expected)


@each_case(polars=CASES, duckdb=EVERYWHERE, spark=EVERYWHERE)
def test_on_the_grid_sums_are_exact_and_ranks_are_within_their_bounds(case, inside, predictions):
    expected = ff.evaluate(predictions, **CASES[case])
    found = ff.evaluate(inside(predictions, grid=True), **CASES[case])
    assert_close_on_grid(found.metrics, expected.metrics)
    assert_same(found, expected, "rows", "counts", "confusion", "certain_and_wrong", "worst_rows")
    assert found.checks == expected.checks
    if case != "margins":  # whose listed thresholds are picked from the scores
        assert_same(found, expected, "sweep")
    for part, whole in zip(
        found.slices + found.periods, expected.slices + expected.periods, strict=True
    ):
        assert (part.value, part.rows) == (whole.value, whole.rows)
        assert_close_on_grid(part.metrics, whole.metrics)
    if expected.decision:
        assert found.decision.rule == expected.decision.rule
        assert found.decision.cost.value == pytest.approx(expected.decision.cost.value, rel=0.02)


@pytest.mark.parametrize("grid", [False, True])
def test_a_comparison_is_the_same(inside, predictions, grid):
    given = {"truth": "truth", "score": ["score", "rival"], "costs": FLAT}
    expected = ff.compare(predictions, **given)
    found = ff.compare(inside(predictions, grid), **given)
    assert found.verdict == expected.verdict
    for one, exact in zip(found.differences, expected.differences, strict=True):
        slack = (exact.high - exact.low) * (0.05 if grid else 1e-7)
        ends = (exact.value, exact.low, exact.high)
        ends = pytest.approx(ends, abs=np.nan_to_num(slack, nan=1e-3), nan_ok=True)
        assert (one.value, one.low, one.high) == ends, one.metric


def test_the_types_that_engines_keep_are_read_alike(inside, predictions):
    rows = predictions.select(
        truth=pl.col("truth") == 1,
        score=pl.col("score").cast(pl.Decimal(9, 4)),
        amount=pl.col("amount").cast(pl.Decimal(12, 2)),
        weight=pl.col("fold").cast(pl.Int8) * 40,
        day=pl.col("day").dt.date(),
    )
    for given in ({**BINARY, "weight": "weight"}, {"grade": "amount", "time": "day"}):
        assert_same(ff.evaluate(inside(rows), **given), ff.evaluate(rows, **given))


def test_a_search_of_every_column_finds_the_same_slice(inside, predictions):
    flagged = pl.col("label") & (pl.col("age") < 60).fill_null(True)
    rows = predictions.select("truth", "age", "region", flagged=flagged)
    given = {"truth": "truth", "prediction": "flagged", "by": "auto"}
    expected = ff.evaluate(rows, **given)
    assert expected.slice_search.weak
    assert_same(ff.evaluate(inside(rows), **given), expected)


@pytest.mark.parametrize("name", ["text", "long", "whole", "day"])
def test_clusters_of_any_type_fall_into_the_same_buckets(inside, predictions, name):
    number = pl.col("customer")
    names = {
        "text": pl.when(number % 2 == 0).then(pl.format("0.{}1", number + 50)).otherwise(number),
        "long": pl.format("Ünï {} " + "x" * 80, number),
        "whole": number * 1e7,
        "day": pl.col("day"),
    }
    rows = predictions.select(cluster=names[name])
    found, expected = (
        fetch(with_cluster_units(nw.from_native(data), 0, 0).select("unit"))
        for data in (inside(rows), rows.lazy())
    )
    assert sorted(found["unit"]) == sorted(expected["unit"])
    assert len(set(found["unit"])) > 0.9 * rows["cluster"].n_unique()


def test_no_query_brings_out_the_rows(inside, scans):
    rng = np.random.default_rng(0)
    truth = rng.random(300_000) < 0.1
    score = 1 / (1 + np.exp(2 - 2 * truth - rng.normal(size=len(truth))))
    data = inside(pl.DataFrame({"truth": truth, "score": score}), grid=inside.engine == "polars")
    report = ff.evaluate(data, **BINARY)
    assert max(scans) < 15_000
    for name, exact in [("roc_auc", roc_auc_score), ("average_precision", average_precision_score)]:
        found = report.metrics[name]
        assert abs(found.value - exact(truth, score)) <= found.error_bound < 1e-3


def test_nan_is_a_missing_score_at_its_own_row(inside, predictions):
    with pytest.raises(ff.InputError, match=r"no score in 2 rows(.|\n)*rows 12, 4000 "):
        ff.evaluate(inside(predictions), truth="truth", score="gappy")


def test_rows_that_an_engine_may_reorder_keep_their_ids(inside, predictions):
    rows = inside(predictions.select("id", "amount", "guess"))
    if inside.engine == "duckdb":
        shuffled = rows.aggregate("id, max(amount) AS amount, max(guess) AS guess")
    else:
        shuffled = rows.unique() if inside.engine == "polars" else rows.repartition(3)
    found, expected = (ff.evaluate(data, **REGRESSION, id="id") for data in (shuffled, predictions))
    assert [row.id for row in found.worst_rows] == [row.id for row in expected.worst_rows]
    rest = [one.to_dict()["regression"]["without_worst"] for one in (found, expected)]
    assert not list(differences(*rest))


def test_a_query_that_fails_in_its_engine_is_bad_input(inside):
    rows = inside(pl.DataFrame({"truth": [0, 1] * 5_000, "text": ["0.5"] * 9_999 + ["n/a"]}))
    if inside.engine == "polars":
        failing = rows.with_columns(score=pl.col("text").cast(pl.Float64))
    else:
        cast = "CAST(text AS DOUBLE) AS score"
        duck = inside.engine == "duckdb"
        failing = rows.project(f"truth, {cast}") if duck else rows.selectExpr("truth", cast)
    with pytest.raises(ff.InputError, match="Cannot read"):
        ff.evaluate(failing, **BINARY)

"""The back ends give the same tally, and the grid keeps its promises."""

import narwhals as nw
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import fourfold as ff
from fourfold.engine.bucketing import with_cluster_units
from fourfold.engine.dialects import UNITS
from fourfold.engine.memory import ArraySource
from fourfold.engine.query import EngineSource, fetch
from fourfold.engine.rows import column

RNG = np.random.default_rng(3)
ROWS = 60_000
TRUTH = RNG.random(ROWS) < 0.2
MARGIN = RNG.normal(size=ROWS) + 1.5 * TRUTH


@pytest.fixture
def streamed(monkeypatch):
    monkeypatch.setattr("fourfold.io.table.MOST_ROWS_IN_MEMORY", 10)
    return lambda **columns: pl.LazyFrame(columns)


def test_numpy_and_an_engine_give_the_same_tally(inside):
    columns = {
        "truth": TRUTH[:500],
        "score": np.append(MARGIN[:497].round(1), [-0.0, np.inf, -np.inf]),
        "weight": RNG.uniform(0.1, 2, 500),
        "code": RNG.integers(3, size=500),
    }
    sources = (
        ArraySource(columns, 500),
        EngineSource(nw.from_native(inside(pl.DataFrame(columns))), exact=True),
    )

    def held(rows):
        return rows.clip(rows["score"], -2, 2)

    sums = {
        "whole": column("code"),
        "log": lambda rows: rows.log(rows.abs(held(rows)) + 1),
        "exp": lambda rows: rows.exp(held(rows)),
        "priced": lambda rows: rows.where(rows["truth"], rows.lookup(rows["code"], [0.1, 2, 3]), 7),
    }
    for keys in (
        {},
        {"score": column("score"), "positive": column("truth")},
        {"bin": lambda rows: rows.bin(rows["score"], [-np.inf, -1, 0.1, 0.1, 0.3, np.inf])},
        {"floor": lambda rows: rows.floor(held(rows) * 2), "code": column("code")},
    ):
        expected, found = (source.reduce(keys, sums, {"most": held}) for source in sources)
        for name in (*keys, *expected.sums, "most"):
            np.testing.assert_allclose(found[name], expected[name], rtol=1e-12, err_msg=name)
    assert not any(len(one.where(lambda rows: rows["code"] > 5).reduce({})) for one in sources)


@pytest.mark.parametrize(
    "ids", [np.arange(ROWS), np.arange(ROWS) * 4096, -np.arange(ROWS) * 10**12]
)
def test_regular_ids_fall_into_buckets_as_if_at_random(ids):
    def buckets(values):
        frame = nw.from_native(pl.LazyFrame({"cluster": values}))
        return fetch(with_cluster_units(frame, ROWS, 0))["unit"]

    sizes = np.bincount(buckets(ids), minlength=UNITS)
    assert sizes.var() / sizes.mean() == pytest.approx(1, abs=0.08)
    assert np.array_equal(buckets(ids), buckets(ids.astype(str)))


SCORES = {
    "probabilities": 1 / (1 + np.exp(-MARGIN)),
    "tiny probabilities": 1e-40 * np.exp(MARGIN),
    "probabilities in a band": 0.5 + 1e-7 * MARGIN,
    "margins": MARGIN,
    "margins far from zero": 1e9 + MARGIN,
    "tiny margins": 1e-12 * MARGIN,
    "a band and an outlier": np.append(1000 + 1e-3 * MARGIN[:-1], -np.inf),
    "two bands": 1e-4 * MARGIN + np.where(np.arange(ROWS) % 2, 500, -500),
}


@pytest.mark.parametrize("shape", SCORES)
def test_the_grid_suits_scores_of_any_shape(shape, streamed):
    score, threshold = SCORES[shape], float(SCORES[shape][17])
    report = ff.evaluate(streamed(y=TRUTH, s=score), truth="y", score="s", threshold=threshold)
    assert report.counts.caught == np.count_nonzero(TRUTH & (score >= threshold))
    assert report.counts.false_alarms == np.count_nonzero(~TRUTH & (score >= threshold))
    for name, exact, maxima in [
        ("roc_auc", roc_auc_score, 3e-4),
        ("average_precision", average_precision_score, 2e-3),
    ]:
        found = report.metrics[name]
        assert abs(found.value - exact(TRUTH, score.clip(-1e300))) <= found.error_bound < maxima


def test_few_distinct_scores_stay_exact_at_any_size(streamed):
    score = SCORES["probabilities"].round(3)
    found = ff.evaluate(streamed(y=TRUTH, s=score), truth="y", score="s").metrics["roc_auc"]
    assert found.error_bound is None
    assert found.value == pytest.approx(roc_auc_score(TRUTH, score), abs=1e-12)


@pytest.mark.parametrize("first", [1e9, 0.0])
def test_a_regression_near_a_billion_keeps_its_medians(first, streamed):
    truth = np.append(first, 1e9 + MARGIN[1:])
    guess = truth + RNG.normal(size=ROWS) / 3
    report = ff.evaluate(streamed(y=truth, p=guess), truth="y", prediction="p")
    median = report.metrics["median_absolute_error"]
    assert abs(median.value - np.median(abs(truth - guess))) <= median.error_bound
    assert report.regression.median == pytest.approx(np.median(truth), abs=0.01)
    assert report.metrics["r2"].value == pytest.approx(
        1 - np.mean((truth - guess) ** 2) / truth.var()
    )


def test_a_plain_binary_report_scans_the_rows_twice(streamed, scans):
    rows = streamed(y=TRUTH.astype(np.int8), s=SCORES["probabilities"])
    ff.evaluate(rows, truth="y", score="s")
    assert len(scans) == 2


def test_many_slices_get_a_coarser_grid_and_say_so(streamed, scans):
    shop = np.arange(ROWS) % 300
    report = ff.evaluate(
        streamed(y=TRUTH, s=MARGIN, shop_id=shop), truth="y", score="s", by="shop_id"
    )
    for one in report.slices[:20]:
        found, own = one.metrics["roc_auc"], shop == one.value
        assert (
            abs(found.value - roc_auc_score(TRUTH[own], MARGIN[own])) <= found.error_bound + 1e-12
        )
    assert max(one.metrics["roc_auc"].error_bound for one in report.slices) < 0.01


def test_streamed_files_that_are_joined_on_an_id_keep_their_row_numbers(
    predictions, streamed, tmp_path
):
    predictions.select("id", "amount").write_csv(tmp_path / "truth.csv")
    predictions.select("id", "guess").reverse().write_csv(tmp_path / "guess.csv")
    roles = {"truth": "amount", "prediction": "guess", "id": "id"}
    found = ff.evaluate([tmp_path / "truth.csv", tmp_path / "guess.csv"], **roles)
    assert found.worst_rows[0].row == ff.evaluate(predictions, **roles).worst_rows[0].row


def test_intervals_cover_when_clusters_outnumber_their_buckets():
    rng, clusters = np.random.default_rng(5), 2 * UNITS
    cluster = np.repeat(np.arange(clusters), 3)

    def covers():
        grade = rng.normal(size=clusters)[cluster] + rng.normal(size=len(cluster)) / 3
        found = ff.evaluate(grade=grade, cluster=cluster).metrics["mean_grade"]
        return found.low <= 0 <= found.high

    # Rows taken as independent would cover 76% of the time.
    assert 0.91 <= np.mean([covers() for _ in range(200)]) <= 0.985

"""No figure depends on the order of the rows, or on their numbers holding between scans."""

import duckdb
import narwhals as nw
import numpy as np
import polars as pl
import pytest
from engine.agreement import differences

import fourfold as ff
from fourfold.engine import bucketing
from fourfold.engine.dialects import UNITS
from fourfold.engine.numbering import numbered, without_gaps
from fourfold.engine.query import EngineSource, Fingerprint, fetch, row_numbers_hold
from fourfold.engine.rows import column

BY_ROW = ff.Costs(miss="price", flag=6)
# Every row has many twins, and errors tie everywhere.
CASES = {
    "priced": {"truth": "truth", "score": "score", "costs": BY_ROW, "by": "shop"},
    "labels": {"truth": "truth", "prediction": "flag", "costs": BY_ROW, "weight": "weight"},
    "grades": {"grade": "sold", "by": "shop"},
    "counts": {
        "truth": "sold",
        "prediction": "guess",
        "task": "regression",
        "id": "id",
        "costs": ff.Costs(over=1, under=3),
    },
}


@pytest.fixture(scope="module")
def coarse():
    rng, rows = np.random.default_rng(4), 3_000
    score, guess = rng.beta(1, 4, rows).round(1), rng.integers(1, 6, rows)
    return pl.DataFrame(
        {
            "id": rng.permutation(rows),
            "truth": rng.random(rows) < score,
            "score": score,
            "flag": score > 0.3,
            "price": rng.choice([10.0, 40.0, 200.0], rows),
            "weight": rng.choice([1.0, 2.0], rows),
            "shop": rng.choice(["a", "b", "c"], rows),
            "guess": guess,
            "sold": rng.poisson(guess),
        }
    )


def unlike(found, expected):
    """The differences between two results, apart from the positions of the worst rows."""
    return [one for one in differences(found.to_dict(), expected.to_dict()) if "/row: " not in one]


@pytest.mark.parametrize("case", CASES)
def test_shuffled_rows_give_the_same_report(coarse, case):
    shuffled = coarse.sample(fraction=1, shuffle=True, seed=1)
    assert not unlike(ff.evaluate(shuffled, **CASES[case]), ff.evaluate(coarse, **CASES[case]))


def test_shuffled_rows_give_the_same_comparison(coarse):
    given = {"truth": "truth", "score": ["score", "guess"], "costs": BY_ROW}
    assert not unlike(ff.compare(coarse.reverse(), **given), ff.compare(coarse, **given))


def test_a_slice_or_an_id_moves_no_overall_figure(coarse):
    given = {"truth": "truth", "score": "score", "costs": BY_ROW}
    plain, more = ff.evaluate(coarse, **given), ff.evaluate(coarse, **given, by="shop", id="id")
    for part in ("metrics", "decision"):
        assert not list(differences(more.to_dict()[part], plain.to_dict()[part]))


def reordered(rows, engine):
    """The same rows, in a new order in every scan."""
    if engine == "duckdb":
        return rows.order("random()")
    if engine == "polars":
        return rows.map_batches(lambda held: held.sample(fraction=1, shuffle=True))
    # Spark would seed rand() once for all the scans.
    return rows.selectExpr("*", "reflect('java.lang.Math', 'random') AS at").sort("at").drop("at")


@pytest.mark.parametrize(
    ("inside", "case"),
    [*(("duckdb", case) for case in CASES), ("polars", "counts"), ("connect", "counts")],
    indirect=["inside"],
)
def test_a_query_that_reorders_the_rows_in_every_scan_gives_the_same_report(inside, coarse, case):
    rows = inside(coarse)
    if inside.engine == "duckdb":
        rows = rows.order("random()")
    else:
        rows = (
            rows.select(pl.struct(pl.all()).shuffle()).unnest("id")
            if inside.engine == "polars"
            else rows.repartition(3)
        )
    assert not unlike(ff.evaluate(rows, **CASES[case]), ff.evaluate(coarse, **CASES[case]))


@pytest.mark.parametrize("values", [[0.0], [0.0, 1.0], np.arange(300.0), np.arange(60_000) / 7])
@pytest.mark.parametrize("streamed", [False, True])
def test_rows_fall_into_buckets_independently_however_often_they_repeat(
    values, streamed, monkeypatch
):
    rows = pl.DataFrame({"grade0": np.resize(values, 60_000)})
    if streamed:
        monkeypatch.setattr(bucketing, "MOST_SORTED_ROWS", 10)
        frame = nw.from_native(rows.lazy().with_row_index("row"))
        frame = bucketing.with_row_units(frame, ["grade0"], len(rows), 0).select("unit")
        assert "over" not in frame.to_native().explain().lower(), "a window would hold every row"
        units = fetch(frame)["unit"]
    else:
        units = bucketing.row_units(rows, 0)
    signs = np.where(rows["grade0"] > rows["grade0"].mean(), 1, -1)
    for terms in (None, signs):
        variance = np.bincount(units, terms, UNITS).var()
        assert variance == pytest.approx(len(rows) / UNITS, rel=0.08)


def test_too_many_rows_to_sort_are_still_sorted_if_they_repeat_and_move(coarse, monkeypatch):
    monkeypatch.setattr(bucketing, "MOST_SORTED_ROWS", 10)
    moving = duckdb.connect().from_arrow(coarse.to_arrow()).order("random()")
    given = CASES["grades"]
    assert not unlike(ff.evaluate(moving, **given), ff.evaluate(coarse, **given))


def test_buckets_that_depend_on_row_numbers_are_checked_in_every_scan(coarse, monkeypatch):
    monkeypatch.setattr(bucketing, "MOST_SORTED_ROWS", 10)
    current = [coarse.select(grade0="sold")]
    frame = numbered(nw.from_native(current[0].lazy().map_batches(lambda _: current[0])))
    with_units = bucketing.with_row_units(frame, ["grade0"], len(coarse), 0)
    source = EngineSource(frame, True, lambda: with_units, Fingerprint(["grade0"]))
    for _ in range(2):
        source.reduce({"unit": column("unit")})
    current[0] = current[0].reverse()
    assert source.reduce({}).total("rows") == len(coarse)
    with pytest.raises(ff.InputError, match=r"order of the rows .* changed"):
        source.reduce({"unit": column("unit")})


def test_repeated_rows_in_a_steady_order_pass_that_check(inside, coarse, monkeypatch):
    monkeypatch.setattr(bucketing, "MOST_SORTED_ROWS", 10)
    given = {"truth": "truth", "prediction": "flag", "costs": BY_ROW}
    report = ff.evaluate(inside(coarse), **given)
    assert report.counts == ff.evaluate(coarse, **given).counts


def test_the_worst_rows_have_numbers_only_in_a_steady_order(inside, predictions):
    rows = inside(predictions.select("id", "amount", "guess"))
    given = {"truth": "amount", "prediction": "guess", "id": "id"}
    expected = [(one.id, one.row) for one in ff.evaluate(predictions, **given).worst_rows]
    assert [(one.id, one.row) for one in ff.evaluate(rows, **given).worst_rows] == expected
    moving = ff.evaluate(reordered(rows, inside.engine), **given)
    assert [(one.id, one.row) for one in moving.worst_rows] == [(at, None) for at, _ in expected]


def test_a_bad_cell_has_a_row_number_only_in_a_steady_order(monkeypatch):
    monkeypatch.setattr("fourfold.io.table.MOST_ROWS_IN_MEMORY", 10)
    rows = pl.LazyFrame({"y": [0, 1] * 2500, "p": ["low", "low"] + ["0.5"] * 4998})
    with pytest.raises(ff.InputError) as steady:
        ff.evaluate(rows, truth="y", score="p")
    with pytest.raises(ff.InputError) as moving:
        ff.evaluate(reordered(rows, "polars"), truth="y", score="p")
    assert (steady.value.found, moving.value.found) == ("'low', 'low' at rows 1, 2", "'low', 'low'")


def test_spark_partitions_that_were_measured_wrongly_give_no_numbers(spark, monkeypatch):
    rows = numbered(nw.from_native(spark.range(1, 101, numPartitions=4)))
    assert row_numbers_hold(without_gaps(rows), {"row": [60], "id": [60]})
    halves = {"_part": np.array([0, 1]), "len": np.array([50, 50])}
    monkeypatch.setattr("fourfold.engine.numbering.fetch", lambda _: halves)
    # The 10th row of the second quarter would pass for the 60th.
    assert not row_numbers_hold(without_gaps(rows), {"row": [60], "id": [35]})


def test_rows_that_tie_at_a_cut_are_left_out_pro_rata():
    errors = np.array([50.0, 9, -9, 9, -9, *np.full(95, 1.5)])
    truth = np.linspace(100, 900, 100).round()
    report = ff.evaluate(truth=truth, prediction=truth - errors)
    found = {one.rows: one.metrics["rmse"] for one in report.regression.without_worst}
    for count in (1, 3, 10):
        assert found[count] == pytest.approx(np.sqrt(np.mean(errors[count:] ** 2)))


@pytest.mark.parametrize(
    "query",
    [
        "from rows where random() < 0.5",
        "from rows using sample 1000 rows",
        "select sold, guess + random() as guess from rows",
    ],
)
def test_a_query_that_draws_again_is_refused(coarse, query):
    database = duckdb.connect()
    database.register("rows", coarse.to_arrow())
    with pytest.raises(ff.InputError, match="change from one scan"):
        ff.evaluate(database.sql(query), truth="sold", prediction="guess", task="regression")


def test_sums_that_round_differently_in_each_scan_are_no_new_draw(coarse):
    database = duckdb.connect()
    database.register("rows", coarse.to_arrow())
    query = "select id, sold / 3 as y, guess / 3.1 * (1 + random() * {}) as p from rows"
    found, expected = (
        ff.evaluate(database.sql(query.format(noise)), truth="y", prediction="p").to_dict()
        for noise in (1e-15, 0)
    )
    assert not list(differences(found["metrics"], expected["metrics"]))
    assert database.sql("show tables").fetchall() == [("rows",)]


def test_no_text_shows_a_row_number_that_does_not_hold(predictions, tmp_path):
    rows = predictions.with_columns(predictions["guess"].clone().scatter(5, 1e6))
    moving = reordered(duckdb.connect().from_arrow(rows.to_arrow()), "duckdb")
    ff.evaluate(moving, truth="amount", prediction="guess").save(tmp_path / "report.json")
    text = " ".join(ff.load(tmp_path / "report.json").to_text().split())
    assert "one row is off by" in text
    assert "unknown" in text
    with pytest.raises(ff.InputError, match="no score in 2 rows") as refusal:
        ff.evaluate(moving, truth="truth", score="gappy")
    assert refusal.value.found is None

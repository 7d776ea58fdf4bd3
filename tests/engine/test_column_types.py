"""Codes, times and columns that are no use to a search are read alike wherever they are kept."""

import subprocess
import sys
from datetime import datetime, timedelta

import duckdb
import numpy as np
import polars as pl
import pytest
from engine.agreement import assert_same

import fourfold as ff
from fourfold.engine.dialects import with_seconds
from fourfold.engine.query import fetch
from fourfold.io.opening import open_table
from fourfold.io.table import Kind, Request

BINARY = {"truth": "truth", "score": "score"}


def everywhere(columns, folder):
    frame = pl.DataFrame(columns)
    frame.write_csv(folder / "rows.csv")
    in_duckdb = duckdb.connect().from_arrow(frame.to_arrow())
    return columns, frame.to_pandas(), folder / "rows.csv", in_duckdb


@pytest.mark.parametrize("codes", [("3.1", "3.10", "3.2"), ("0420", "420", "7")])
@pytest.mark.parametrize("task", [None, "multiclass"])
def test_codes_that_are_one_number_are_two_classes(codes, task, tmp_path):
    # The prediction alone would read as numbers without loss, and the codes come late.
    truth = [codes[2]] * 300 + [*codes[:2]] * 50 + ["NA"]
    columns = {"y": truth, "p": [codes[2]] * 300 + [codes[1]] * 101}
    for data in everywhere(columns, tmp_path):
        report = ff.evaluate(data, truth="y", prediction="p", task=task)
        assert (report.rows, report.metrics["accuracy"].value) == (400, 350 / 400)


def test_a_code_keeps_its_spelling_where_something_else_names_it(tmp_path):
    columns = {"y": ["01", "02", "X"] * 9, "p": ["01", "02", "02"] * 9}
    for data in everywhere(columns, tmp_path):
        found = ff.evaluate(data, truth="y", prediction="p").metrics["accuracy"].value
        assert found == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("truth", "prediction", "task", "metric", "value"),
    [
        (["1", "1.0", "2", "3.00"], ["1.0", "1", "2.0", "3"], None, "accuracy", 1),
        (["01", "02", "03", "03"], ["1", "2", "3", "3"], None, "accuracy", 1),
        (["1.1", "1.10", "2.5", "2.50"], ["1.10", "1.1", "2.5", "2.5"], "regression", "mae", 0),
        (["1.1", "1.10", "2.5", "2.50"], ["1.35", "0.85", "2.75", "2.25"], None, "mae", 0.25),
    ],
)
def test_two_spellings_of_a_number_are_still_one_number(
    truth, prediction, task, metric, value, tmp_path
):
    for data in everywhere({"y": truth * 9, "p": prediction * 9}, tmp_path):
        report = ff.evaluate(data, truth="y", prediction="p", task=task)
        assert report.metrics[metric].value == pytest.approx(value)


def test_versions_stay_apart_as_the_arms_of_a_test(tmp_path):
    columns = {"version": ["3.1", "3.10", "3.2"] * 40, "spent": np.arange(120.0)}
    for data in everywhere(columns, tmp_path):
        found = ff.impact(data, arm="version", outcome="spent", control="3.1")
        assert [arm.rows for arm in found.arms] == [40, 40, 40]


def test_codes_stay_apart_as_slices(inside, predictions):
    rows = predictions[:200].select(
        "truth",
        "score",
        version=pl.Series(["3.1", "3.10", "3", "3.0"] * 50),
        post=pl.Series(["0420", "420"] * 100),
    )
    found = ff.evaluate(inside(rows), **BINARY, by=["version", "post"])
    assert [one.rows for one in found.slices] == [100, 50, 50, 100, 100]


def leaking(predictions):
    return predictions[:400].select(
        "truth",
        score=pl.col("truth") * 0.9 + pl.col("score") / 20,
        refunded="answer",
        embedding=pl.concat_list("cat", "dog"),
        address=pl.struct("region", "age"),
        image=pl.Series([b"\xff\xd8", b"\x89P"] * 200),
    )


def test_a_search_passes_over_nested_and_binary_columns(inside, predictions):
    found = ff.evaluate(inside(leaking(predictions)), **BINARY)
    assert [one.column for one in found.hygiene.giveaways] == ["refunded"]


def test_a_search_passes_over_them_in_memory_too(predictions):
    rows = leaking(predictions)
    objects = rows.to_pandas().assign(tags=[{1, 2}, set()] * 200, wave=np.full(400, 1j))
    for data in (rows, objects, rows.to_arrow(), rows.to_dicts()):
        found = ff.evaluate(data, **BINARY, by="auto")
        assert [one.column for one in found.hygiene.giveaways] == ["refunded"]


def test_wide_integers_and_decimals_are_numbers():
    sums = duckdb.connect().sql(
        "select i // 3 + 0::hugeint id, sum(i % 11) y, sum(i % 11 + 0.25) p, sum(1) w "
        "from range(300) r(i) group by 1"
    )
    for data in (sums, sums.pl(), sums.pl().cast({"y": pl.Int128, "id": pl.Int128})):
        report = ff.evaluate(data, truth="y", prediction="p", weight="w", id="id", cluster="id")
        assert report.metrics["mae"].value == pytest.approx(0.75)


def hourly(predictions):
    start = datetime(2024, 3, 20)
    hours = [start + timedelta(hours=hour) for hour in range(360)]
    return predictions[:360].select("truth", "score", when=pl.Series(hours))


def days(report):
    return [(period.value, period.rows) for period in report.periods]


@pytest.mark.parametrize(
    ("inside", "spelling"),
    [
        *(("duckdb", one) for one in ("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M", "%d %B %Y")),
        *(
            (engine, one)
            for engine in ("duckdb", "connect")
            for one in ("%FT%T+05:30", "%d/%m/%Y", "%Y%m%d")
        ),
    ],
    indirect=["inside"],
)
def test_dates_as_text_keep_the_days_that_were_written(inside, predictions, spelling):
    rows = hourly(predictions).with_columns(pl.col("when").dt.strftime(spelling))
    read = open_table(inside(rows)).read({"time": Request("when", Kind.TIME, "time")})
    found = fetch(with_seconds(read.frame, "time"))["seconds"] // 86_400
    assert sorted(found) == hourly(predictions)["when"].dt.epoch("d").to_list()


def test_the_sessions_time_zone_moves_instants_alone_and_is_named(predictions):
    plain = hourly(predictions)
    zoned = plain.with_columns(pl.col("when").dt.replace_time_zone("Asia/Tokyo"))
    database = duckdb.connect()
    database.sql("set TimeZone = 'Asia/Tokyo'")
    for rows in (plain, zoned):
        found = ff.evaluate(database.from_arrow(rows.to_arrow()), **BINARY, time="when")
        assert days(found) == days(ff.evaluate(rows, **BINARY, time="when"))
        assert ("Asia/Tokyo" in " ".join(found.about.notes)) == (rows is zoned)


def test_a_thin_last_day_is_a_period_on_the_grid_too(predictions, monkeypatch):
    times = pl.datetime(2024, 1, 1) + pl.duration(minutes=pl.int_range(pl.len()) * 7.203)
    rows = predictions.select("truth", "score", when=times)
    expected = ff.evaluate(rows, **BINARY, time="when")
    assert expected.periods[-1].rows < 3
    monkeypatch.setattr("fourfold.io.table.MOST_ROWS_IN_MEMORY", 10)
    assert days(ff.evaluate(rows.lazy(), **BINARY, time="when")) == days(expected)


def test_a_date_to_slice_by_has_the_same_name_in_duckdb(predictions):
    rows = hourly(predictions).with_columns(pl.col("when").dt.truncate("1w"))
    found = ff.evaluate(duckdb.connect().from_arrow(rows.to_arrow()), **BINARY, by="when")
    assert_same(found, ff.evaluate(rows, **BINARY, by="when"), "slices")


FORKING = """
import multiprocessing, fourfold as ff
def rows():
    try:
        return ff.evaluate(truth=[0, 1] * 50, score=[0.2, 0.7] * 50).rows
    except ff.InputError as error:
        return error.fix
for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(rows).get(60))
    rows()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_worker_works_until_its_parent_has_used_polars_and_then_says_why_not():
    done = subprocess.run(
        [sys.executable, "-c", FORKING], capture_output=True, text=True, check=True
    )
    fresh, used = done.stdout.splitlines()
    assert fresh == "100"
    assert "spawn" in used

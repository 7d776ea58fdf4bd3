"""What a regression is set against, which metric decides, and which way its errors run."""

import json

import duckdb
import numpy as np
import polars as pl
import pytest
from reference import ROOT

import fourfold as ff

ROLES = {"truth": "sold", "prediction": "forecast", "time": "day"}


def said(report):
    return " ".join(report.to_text().split())


def previous(report):
    """The rows that have a previous value, and its MAE on them."""
    found = [one for one in report.regression.rivals if one.name == "previous"]
    return (found[0].rows, found[0].value) if found else None


def steps(walks):
    moves = np.abs(np.diff(walks))
    return moves.size, pytest.approx(moves.mean())


def shops(count=4, days=30, seed=0):
    """Each shop's walk, and a table of them in no order."""
    rng = np.random.default_rng(seed)
    walks = rng.normal(size=(count, days)).cumsum(1) + 100 * np.arange(1, count + 1)[:, None]
    shop = np.arange(count).repeat(days)
    table = pl.DataFrame(
        {
            "shop": [f"s{number}" for number in shop],
            "region": shop // 2,
            "day": np.tile(np.arange(days), count),
            "ticket": np.arange(walks.size),
            "sold": walks.ravel(),
            "forecast": walks.ravel() + rng.normal(0, 0.3, walks.size),
        }
    )
    return walks, table[rng.permutation(walks.size)]


@pytest.mark.parametrize(
    "series",
    [
        {"id": "shop"},
        {"cluster": "shop", "id": "ticket"},
        {"cluster": "region", "id": "shop"},
        {"cluster": "day", "id": "shop"},
    ],
)
def test_a_series_is_a_cluster_or_an_id_that_recurs(series):
    walks, table = shops()
    assert previous(ff.evaluate(table, **ROLES, **series)) == steps(walks)


def test_an_id_names_the_series_even_where_no_two_share_a_time():
    walks, table = shops()
    staggered = table.with_columns(pl.col("day") + pl.col("ticket") // 30 / 10)
    report = ff.evaluate(staggered, **ROLES, id="shop")
    assert previous(report) == steps(walks)
    assert "Each 'shop' is taken as a series" in said(report)


def test_an_id_for_each_row_leaves_one_series():
    walks, table = shops(1)
    report = ff.evaluate(table, **ROLES, id="ticket")
    assert previous(report) == steps(walks)
    assert not report.about.notes


@pytest.mark.parametrize("series", [{}, {"id": "ticket"}, {"cluster": "region"}, {"id": "region"}])
def test_the_previous_value_is_withheld_where_times_repeat(series):
    report = ff.evaluate(shops()[1], **ROLES, **series)
    assert previous(report) is None
    assert "not set against the previous value, as times repeat" in said(report)


def test_the_hour_that_repeats_on_a_local_clock_is_no_repeat():
    walks, table = shops(1)
    start = pl.datetime(2025, 10, 25, 12, time_zone="UTC")
    hours = (start + pl.duration(hours="day")).dt.convert_time_zone("Europe/Paris")
    assert previous(ff.evaluate(table.with_columns(day=hours), **ROLES)) == steps(walks)


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_rows_that_are_not_evaluated_still_give_their_truth(engine):
    """Training rows have no forecast, day 22 has no truth, and day 25 no forecast."""
    walks, table = shops()
    day = pl.col("day")
    table = table.with_columns(
        part=pl.when(day < 20).then(pl.lit("train")).otherwise(pl.lit("test")),
        sold=pl.when(day != 22).then("sold"),
        forecast=pl.when(day >= 20, day != 25).then("forecast"),
    )
    data = duckdb.from_arrow(table.to_arrow()) if engine == "duckdb" else table
    report = ff.evaluate(data, **ROLES, id="shop", split="part", missing="drop")
    days, before = [20, 21, 23, 24, 26, 27, 28, 29], [19, 20, 21, 23, 25, 26, 27, 28]
    assert previous(report) == (32, pytest.approx(abs(walks[:, days] - walks[:, before]).mean()))


def amounts(zeros, rows=400):
    rng = np.random.default_rng(0)
    return rng.lognormal(4, 1, rows) * (np.arange(rows) >= zeros * rows)


COUNTS = np.random.default_rng(0).poisson(np.linspace(1, 5, 400)) * 1.0


@pytest.mark.parametrize(
    ("truth", "headline"),
    [
        (amounts(0.5), "rmse"),
        (amounts(0.4), "mae"),
        (amounts(0.6) * (-1) ** np.arange(400), "mae"),
        (COUNTS, "rmse"),
        (np.append(COUNTS, np.arange(3000, 3020)), "rmse"),
        (COUNTS + 2, "mae"),
        (COUNTS - 3, "mae"),
        (np.append(COUNTS, 2.5), "mae"),
    ],
)
def test_rmse_decides_for_many_zeros_and_small_counts(truth, headline):
    rows = {"truth": truth, "prediction": truth * 0.9 + 0.25}
    assert ff.evaluate(**rows).headline == headline
    assert ff.summarize(**rows).report().headline == headline


def test_predicting_nothing_earns_no_credit_on_claims_that_are_mostly_zero():
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.02, 0.45, 4000)
    truth = (rng.random(4000) < chance) * rng.gamma(20, 5, 4000)
    models = {"nothing": 0 * chance + 0.01, "expected": 100 * chance}
    comparison = ff.compare(truth=truth, prediction=models)
    assert (comparison.decided_by, comparison.winner) == ("rmse", "expected")
    good = ff.evaluate(truth=truth, prediction=models["expected"])
    assert good.checks["no-better-than-baseline"] == "passed"
    assert "It beats predicting the mean, whose RMSE is" in said(good)
    # It is right on every zero and a little closer on every claim, so it does beat the median.
    timid = ff.evaluate(truth=truth, prediction=(truth > 0) * 1.5)
    assert "loses to always predicting the mean: RMSE" in said(timid)


def test_bands_of_size_show_a_real_bias_and_no_other():
    rng = np.random.default_rng(0)
    expected = rng.uniform(100, 200, 3000)
    truth = expected + rng.normal(0, 30, 3000)
    sound = ff.evaluate(truth=truth, prediction=expected)
    assert all(one.bias.low < 1 and one.bias.high > -1 for one in sound.regression.by_size)
    assert "Error by size of the prediction" in said(sound)
    first, *_, last = ff.evaluate(truth=truth, prediction=2 * expected - 150).regression.by_size
    assert (first.bias.value, last.bias.value) == pytest.approx((-40, 40), abs=4)


def test_what_was_kept_by_the_truth_says_so(tmp_path):
    _, table = shops()
    rows = {"truth": table["sold"], "prediction": table["forecast"]}
    assert "Error by size of the truth" in said(ff.summarize(**rows).report())
    saved = (ROOT / "tests/report/saved/format-1").glob("*.json")
    old = [path for path in saved if json.loads(path.read_text()).get("regression")]
    assert old
    assert all("Error by size of the truth" in said(ff.load(path)) for path in old)
    ff.evaluate(**rows).save(tmp_path / "new.json")
    assert ff.load(tmp_path / "new.json").regression.bands_by == "prediction"


def test_the_screen_says_which_way_bias_and_a_worst_row_run():
    report = ff.evaluate(truth=[10.5, 20.5, 60.5, 30.5], prediction=[12.5, 20.5, 40.5, 30.5])
    assert (report.metrics["bias"].value, report.worst_rows[0].error) == (-4.5, 20)
    for words in ("20.00 too low", "2.000 too high", "above zero, the model predicts too high"):
        assert words in said(report)


@pytest.mark.parametrize("seed", range(6))
def test_a_forecast_that_follows_a_wandering_level_beats_the_median(seed):
    """Times repeat, so there is no previous value to fall back on."""
    rng = np.random.default_rng(seed)
    level = (rng.normal(size=80) + 0.2).cumsum().repeat(5)
    rows = {"truth": level + rng.normal(0, 0.8, 400), "time": np.arange(400) // 5}
    median = ff.evaluate(**rows, prediction=level).regression.rivals[0]
    assert median.difference.value < median.difference.high < 0
    lost = ff.evaluate(**rows, prediction=level[::-1])
    assert lost.checks["no-better-than-baseline"] == "raised"


def test_a_previous_value_for_a_few_rows_cannot_stop_a_model():
    rng = np.random.default_rng(0)
    truth, customer = rng.normal(50, 10, 300), np.append(np.arange(299), 0)
    rows = {"truth": truth, "prediction": truth + rng.normal(size=300), "time": np.arange(300)}
    assert ff.evaluate(**rows, cluster=customer).checks["no-better-than-baseline"] == "passed"


@pytest.mark.filterwarnings("error")
def test_misses_of_one_size_are_not_heavy_tailed():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        truth = rng.normal(size=40)
        report = ff.evaluate(truth=truth, prediction=truth + 0.3, weight=rng.uniform(1, 3, 40))
        assert report.metrics["rmse"].caution is None


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
@pytest.mark.parametrize("miss", [0, 900])
def test_one_huge_win_casts_no_doubt_on_beating_the_median(miss, engine):
    rng = np.random.default_rng(0)
    truth = np.append(rng.uniform(50, 400, 25), 20_000)
    table = pl.DataFrame({"y": truth, "p": truth + np.append(rng.normal(0, 15, 25), miss)})
    data = duckdb.from_arrow(table.to_arrow()) if engine == "duckdb" else table
    gap = ff.evaluate(data, truth="y", prediction="p").regression.rivals[0].difference
    assert gap.value < gap.high < 0


def test_one_huge_win_alone_does_not_beat_the_median():
    rng = np.random.default_rng(0)
    truth, guess = np.append(rng.uniform(50, 400, (2, 25)), [[20_000], [20_000]], axis=1)
    assert ff.evaluate(truth=truth, prediction=guess).regression.rivals[0].difference.high > 0


@pytest.mark.parametrize(
    ("header", "kept"), [("cutoff", False), ("Forecast Horizon", False), ("origin", True)]
)
def test_a_backtest_is_not_set_against_a_value_from_after_its_cutoff(header, kept):
    table = shops(1)[1].with_columns(
        (pl.col("day") // 7).alias(header), forecast=pl.col("sold") + 5
    )
    report = ff.evaluate(table, **ROLES)
    assert (previous(report) is not None) == kept
    assert (f"column {header!r} suggests" in said(report)) != kept

import datetime

import numpy as np
import polars as pl
import pytest
from simulated import calibrated, class_scores, codes, scored
from sklearn import metrics as sk

import fourfold as ff


def test_each_slice_is_the_report_on_its_rows():
    truth, score = scored()
    region = np.random.default_rng(1).choice(["north", "south", None], len(truth))
    costs = ff.Costs(miss=10, flag=1)
    report = ff.evaluate(truth=truth, score=score, by={"region": region}, costs=costs)
    assert [one.value for one in report.slices] == ["north", "south", "(empty)"]
    for one, value in zip(report.slices, ["north", "south", None], strict=True):
        alone = ff.evaluate(truth=truth[region == value], score=score[region == value], costs=costs)
        assert (one.column, one.rows, one.counts) == ("region", alone.rows, alone.counts)
        for name in ("recall", "roc_auc", "average_precision", "cost", "brier"):
            assert one.metrics[name].value == pytest.approx(alone.metrics[name].value)
            assert one.metrics[name].low == pytest.approx(alone.metrics[name].low, rel=0.03)
    assert {gap.metric for gap in report.gaps} == {"flag_rate", "recall", "false_alarm_rate"}
    assert report.checks["weak-slice"] == "passed"


def test_numbers_are_cut_into_round_bands_that_hold_what_they_say():
    truth, score = scored()
    age = np.random.default_rng(1).uniform(18, 80, len(truth))
    report = ff.evaluate({"y": truth, "s": score, "age": age}, truth="y", score="s", by="age")
    edge = report.slices[0].value.removeprefix("under ")
    assert len(report.slices) == 5
    assert len(edge) == 2
    assert report.slices[0].rows == np.count_nonzero(age < float(edge))


def test_slices_of_other_tasks():
    truth, scores = class_scores()
    half = np.arange(len(truth)) % 2
    [_, odd] = ff.evaluate(truth=truth, score=scores, by=half).slices
    assert odd.metrics["macro_f1"].value == pytest.approx(
        sk.f1_score(truth[1::2], scores[1::2].argmax(1), average="macro")
    )
    [_, odd] = ff.evaluate(truth=scores[:, 0], prediction=scores[:, 1], by=half).slices
    assert odd.metrics["r2"].value == pytest.approx(sk.r2_score(scores[1::2, 0], scores[1::2, 1]))
    [_, odd] = ff.evaluate(grade=np.where(truth > 0, "PASS", "fail"), by=half).slices
    assert odd.metrics["mean_grade"].value == pytest.approx((truth[1::2] > 0).mean())


def test_the_search_finds_a_weak_pair_of_conditions():
    generator = np.random.default_rng(0)
    truth, score = scored(30_000, separation=2.5)
    data = {
        name: generator.choice(list("abcd"), len(truth)) for name in ("device", "plan", "region")
    }
    weak = (data["device"] == "a") & (data["plan"] == "c")
    data |= {"y": truth, "s": np.where(weak, score / 4, score), "age": generator.random(len(truth))}
    report = ff.evaluate(data, truth="y", score="s", by="auto")
    assert [one.name for one in report.slice_search.weak] == ["device is a and plan is c"]
    assert report.slice_search.weak[0].rows == weak.sum()
    assert "weak-slice" in codes(report)


def test_a_tiny_slice_is_too_small_to_judge():
    truth, score = scored(200)
    report = ff.evaluate(truth=truth, score=score, by=np.arange(200) < 5)
    assert "too small to judge" in str(report)


def test_copies_within_clusters_add_no_certainty():
    truth, score = scored(400)
    plain = ff.evaluate(truth=truth, score=score)
    copies = {"truth": truth.repeat(10), "score": score.repeat(10)}
    clustered = ff.evaluate(**copies, cluster=np.arange(400).repeat(10))
    for name in ("recall", "precision", "mcc", "roc_auc", "average_precision", "brier"):
        widths = [one.metrics[name].high - one.metrics[name].low for one in (clustered, plain)]
        assert widths[0] == pytest.approx(widths[1], rel=0.25), name


@pytest.mark.parametrize("fading", [True, False])
def test_periods_and_drift(fading):
    generator = np.random.default_rng(0)
    day = np.sort(generator.integers(365, size=12_000))
    truth = generator.random(len(day)) < 0.3
    score = calibrated(generator.normal(truth * (2 - fading * day / 365)), 0.3, 2)
    report = ff.evaluate(
        truth=truth, score=score, time=np.datetime64("2025-01-01") + day.astype("m8[D]")
    )
    assert [one.value for one in report.periods] == [f"2025-{month:02}" for month in range(1, 13)]
    assert report.periods[0].metrics["roc_auc"].value == pytest.approx(
        sk.roc_auc_score(truth[day < 31], score[day < 31])
    )
    assert report.checks["drift"] == ("raised" if fading else "passed")


def test_the_previous_value_is_taken_in_time_order_within_each_cluster():
    generator = np.random.default_rng(0)
    walks = generator.normal(size=(2, 100)).cumsum(1) + np.array([[0], [500]])
    days = [datetime.date(2025, 1, 1) + datetime.timedelta(day) for day in range(100)] * 2
    data = {
        "y": walks.ravel(),
        "p": walks.ravel() + generator.normal(0, 3, 200),
        "day": np.array(days),
        "shop": np.repeat(["a", "b"], 100),
    }
    order = generator.permutation(200)
    report = ff.evaluate(
        {name: values[order] for name, values in data.items()},
        truth="y",
        prediction="p",
        time="day",
        cluster="shop",
    )
    [rival] = (
        one for one in report.regression.rivals if (one.name, one.metric) == ("previous", "mae")
    )
    assert (rival.rows, rival.value) == (198, pytest.approx(abs(np.diff(walks)).mean()))
    assert "loses to predicting the previous value" in " ".join(str(report).split())


def test_worst_rows_go_by_id_then_index_then_row():
    import pandas as pd

    frame = pd.DataFrame(
        {"y": [1.0, 2.5, 30.0, 4.0], "p": [1.1, 2.0, 3.0, 4.2], "code": ["1", "2", "007", "4"]}
    )
    roles = {"truth": "y", "prediction": "p"}
    assert ff.evaluate(frame, **roles, id="code").worst_rows[0].id == "007"
    assert ff.evaluate(frame.set_axis(list("wxyz")), **roles).worst_rows[0].id == "y"
    worst = ff.evaluate(frame, **roles).worst_rows[0]
    assert (worst.id, worst.row, worst.error) == (2, 3, 27)
    assert ff.evaluate(frame.to_dict("list"), **roles).worst_rows[0].id == 3


@pytest.mark.parametrize(
    "typed", [["007", "07", "7"], ["1.1", "1.10", "1.2"], ["02100", "10001", "94103"]]
)
def test_codes_to_slice_by_stay_as_typed(typed, tmp_path):
    truth, score = scored(90)
    frame = pl.DataFrame({"y": truth, "s": score, "code": typed * 30})
    frame.write_csv(tmp_path / "codes.csv")
    for data in (frame, tmp_path / "codes.csv"):
        assert {
            one.value for one in ff.evaluate(data, truth="y", score="s", by="code").slices
        } == set(typed)


def test_the_search_passes_over_columns_that_cannot_be_sliced():
    truth, score = scored(90)
    others = {
        "tags": [["a"]] * 90,
        "wait": np.arange(90).astype("timedelta64[ms]"),
        "place": [{"x": 1}] * 90,
    }
    frame = pl.DataFrame({"y": truth, "s": score, **others})
    for data in (frame, frame.to_pandas()):
        assert ff.evaluate(data, truth="y", score="s", by="auto").slice_search.columns == ("wait",)


def test_a_freak_day_is_named():
    generator = np.random.default_rng(0)
    day, predicted = np.arange(30).repeat(40), generator.normal(45, 8, 1200)
    truth = predicted + generator.normal(0, 3, 1200) + 90 * (day == 9)
    assert codes(ff.evaluate(truth=truth, prediction=predicted)) == {"outlier-dominates"}
    report = ff.evaluate(
        truth=truth, prediction=predicted, time=np.datetime64("2025-03-01") + day.astype("m8[D]")
    )
    assert [one.message[:21] for one in report.findings] == ["40 rows on 2025-03-10"]
    rest = report.regression.without_worst[0].metrics["mae"]
    assert rest == pytest.approx(abs(truth - predicted)[day != 9].mean())

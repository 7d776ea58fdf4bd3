"""Labels that are missing because of the score, or that have not come yet."""

import datetime
import math

import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import precision_score, roc_auc_score

import fourfold as ff

COSTS = ff.Costs(miss=150, flag=10)
CUT = 0.07
START = np.datetime64("2025-01-01")


def loans(rows=20_000, seed=0):
    """360 days of rows whose scores are their true probabilities."""
    rng = np.random.default_rng(seed)
    score = 1 / (1 + np.exp(-rng.normal(-4, 1.5, rows)))
    day = rng.integers(360, size=rows)
    return pl.DataFrame(
        {
            "bad": (rng.random(rows) < score) * 1,
            "score": score,
            "day": day,
            "date": START + day.astype("timedelta64[D]"),
            "luck": rng.random(rows),
            "delay": rng.integers(20, 81, rows),
        }
    )


def report(table, **more):
    return ff.evaluate(table, **{"truth": "bad", "score": "score", "threshold": CUT, **more})


def only(seen, table=None):
    return (loans() if table is None else table).with_columns(bad=pl.when(seen).then("bad"))


def late(table=None):
    arrived = pl.col("day") + pl.col("delay") < 360
    return (loans() if table is None else table).with_columns(bad=pl.col("bad") * arrived)


def defined(result):
    return {name for name, one in result.metrics.items() if not one.undefined}


FLAGGED, LUCK = pl.col("score") >= CUT, pl.col("luck")


@pytest.mark.parametrize(
    ("seen", "known"),
    [
        (~FLAGGED, {"npv"}),
        (FLAGGED, {"precision"}),
        (FLAGGED | (LUCK < 0.05), {"precision", "npv"}),
        (pl.col("score") < 0.3, {"npv"}),
        (~pl.col("score").is_between(0.02, 0.04), {"precision"}),
        (pl.col("bad") == 1, set()),
    ],
    ids=["blocked", "reviewed", "audited", "top blocked", "middle", "blank for no"],
)
def test_only_what_can_be_known_is_given(seen, known):
    found = report(only(seen), costs=COSTS, by="delay", time="date")
    assert found.checks["missing-labels"] == "raised"
    assert defined(found) == known | {"flag_rate"}
    assert found.metrics["flag_rate"].value == pytest.approx((loans()["score"] >= CUT).mean())
    assert (found.decision, found.counts, found.curves, found.calibration) == (None,) * 4
    assert all(defined(one) <= known for one in (*found.slices, *found.periods))
    assert not any(one.met for one in found.check("recall>=0", "beats-baseline", "no-warnings"))
    assert "No rule is recommended" in found.to_text()


def test_precision_among_reviewed_rows_is_the_true_one():
    table = loans()
    truth = precision_score(table["bad"], table["score"] >= CUT)
    assert report(only(FLAGGED)).metrics["precision"].value == pytest.approx(truth)


def test_blocked_rows_are_seen_from_labels_alone():
    table = only(~FLAGGED | (LUCK < 0.1)).with_columns(blocked=FLAGGED)
    assert (
        ff.evaluate(table, truth="bad", prediction="blocked").checks["missing-labels"] == "raised"
    )


@pytest.mark.parametrize("let_through", [0, 0.05])
def test_blocked_rows_saved_as_negatives(let_through):
    table = loans().with_columns(bad=pl.col("bad") * (~FLAGGED | (let_through > LUCK)))
    found = report(table, costs=COSTS)
    assert found.labels.censoring.cut == pytest.approx(CUT, rel=0.05)
    assert found.decision is None
    assert defined(found) <= {"flag_rate", "npv"}


@pytest.mark.parametrize(
    ("saved", "known"),
    [(pl.col("bad") * FLAGGED, {"precision"}), (pl.col("bad") | FLAGGED.cast(int), {"npv"})],
    ids=["unreviewed as negatives", "blocked as positives"],
)
def test_a_class_that_stops_where_the_scores_still_claim_it(saved, known):
    found = report(loans().with_columns(bad=saved), costs=COSTS)
    assert found.labels.censoring.cut == pytest.approx(CUT, rel=0.05)
    assert (defined(found), found.decision) == (known | {"flag_rate"}, None)


def test_refused_applicants_saved_as_good_on_a_scorecard():
    table = loans().with_columns(good=1 - pl.col("bad") * ~FLAGGED, points=-pl.col("score").log())
    assert ff.evaluate(table, truth="good", score="points").checks["missing-labels"] == "raised"


def test_blocking_that_begins_late_in_the_year_is_not_late_labels():
    table = loans(40_000).with_columns(bad=pl.col("bad") * ~(FLAGGED & (pl.col("day") > 240)))
    checks = report(table, time="date").checks
    assert (checks["missing-labels"], checks["late-labels"]) == ("raised", "passed")


def test_scores_that_a_rule_set_to_one_were_not_blocked():
    table = loans().with_columns(score=pl.when(LUCK < 0.01).then(1.0).otherwise("score"))
    assert report(table).checks["missing-labels"] == "passed"


def test_a_quiet_weekend_at_the_end_is_not_late_labels():
    rng = np.random.default_rng(0)
    day, score = rng.integers(28, size=100_000), rng.beta(1, 12, 100_000)
    truth = rng.random(100_000) < score * np.where(day % 7 > 4, 0.5, 1)
    assert ff.evaluate(truth=truth, score=score, time=day).checks["late-labels"] == "passed"


def test_young_rows_that_have_a_label_only_if_positive():
    table = only((pl.col("day") < 290) | (pl.col("bad") == 1))
    found = report(table, time="date", costs=COSTS)
    assert (found.checks["late-labels"], found.decision) == ("raised", None)
    assert found.balance.prevalence == pytest.approx(loans()["bad"].mean(), rel=0.05)


def test_a_capacity_for_each_day_counts_the_rows_with_no_label():
    decision = report(only(LUCK < 0.25), time="date", capacity="4/day").decision
    assert decision.apply(loans()).sum() == pytest.approx(4 * 360, rel=0.1)


def test_an_engine_sees_the_same():
    table = late(only(~FLAGGED))
    found = report(duckdb.from_arrow(table.to_arrow()), time="date").labels
    assert found.selection == report(table, time="date").labels.selection
    assert found.fade.left_out == report(table, time="date").labels.fade.left_out


def test_no_model_wins_on_labels_that_one_of_them_decided(tmp_path):
    table = only(~FLAGGED).with_columns(coin=LUCK)
    comparison = ff.compare(table, truth="bad", score=["coin", "score"], costs=COSTS)
    assert (comparison.winner, comparison.verdict) == (None, "not proven")
    assert comparison.checks["missing-labels"] == "raised"
    assert not defined(comparison.models["coin"])
    assert not comparison.check("not-worse:roc_auc:1")[0].met
    assert ff.load(comparison.save(tmp_path / "saved.json")).to_text() == comparison.to_text()


@pytest.mark.parametrize("seed", range(5))
def test_labels_missing_for_other_reasons_raise_nothing(seed):
    table = loans(6000, seed)
    rising = table.with_columns(score=pl.col("score") ** (1 - pl.col("day") / 720))
    shops = table.with_columns(shop=pl.col("score").rank() // 300)
    audit = pl.when(FLAGGED).then(1).otherwise(20)
    for found in [
        report(only(LUCK < 0.4, table)),
        report(only(pl.col("day") < 250, rising), time="date"),
        report(only(pl.col("shop") != 7, shops), cluster="shop"),
        report(only(1 / audit > LUCK, table).with_columns(w=audit), weight="w"),
        report(only((pl.col("bad") == 1) | (LUCK < 0.1), table), prevalence=table["bad"].mean()),
        report(only(pl.col("score") < pl.col("score").max(), table)),
    ]:
        assert found.checks["missing-labels"] == "passed"


@pytest.mark.parametrize("given", ["score", "confidence", "prediction"])
def test_many_classes_of_which_people_checked_only_some_answers(given, tmp_path):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([0.5] * 4, 3000)
    truth = (chances.cumsum(1) < rng.random((3000, 1))).sum(1)
    answer, sure = chances.argmax(1), chances.max(1)
    roles = {
        "score": {"score": chances},
        "confidence": {"prediction": answer, "confidence": sure},
        "prediction": {"prediction": answer},
    }[given]
    chosen = answer != 2 if given == "prediction" else sure < 0.6
    found = ff.evaluate(truth=np.where(chosen, truth, np.nan), **roles)
    assert (found.checks["missing-labels"], defined(found)) == ("raised", set())
    assert "cannot show" in found.to_html()
    assert "cannot show" in found.without_rows().to_text()
    with pytest.raises(ff.InputError, match="which rows have a label"):
        ff.summarize(truth=np.where(chosen, truth, np.nan), **roles)
    some = np.where(rng.random(3000) < 0.3, truth, np.nan)
    at_random = ff.evaluate(truth=some, **roles)
    assert (
        ff.load(ff.summarize(truth=some, **roles).save(tmp_path / "s.json")).rows == at_random.rows
    )
    assert at_random.checks["missing-labels"] == "passed"


def test_positives_that_thin_out_have_not_been_cut():
    rng = np.random.default_rng(0)
    truth = rng.random(40_000) < 0.05
    score = np.where(truth, rng.normal(1.5, 0.4, 40_000), rng.normal(size=40_000))
    assert ff.evaluate(truth=truth, score=score).checks["missing-labels"] == "passed"


@pytest.mark.parametrize("time", ["date", "day"])
def test_rows_whose_positives_fade_are_left_out(time):
    found = report(late(), time=time, costs=COSTS)
    assert found.checks["late-labels"] == "raised"
    assert found.decision is None
    assert not {one.code for one in found.findings} & {"drift", "miscalibrated", "costly-threshold"}
    older = loans().sort("day").head(found.rows)
    assert 180 < older["day"].max() < 300
    assert found.balance.positives == pytest.approx(older["bad"].sum(), rel=0.02)


@pytest.mark.parametrize(
    "given",
    [
        {"time": "date", "matures": "80d"},
        {"time": "date", "matures": datetime.timedelta(80)},
        {"time": "date", "matures": "12 weeks", "as_of": "2025-12-30"},
        {"time": "date", "matures": np.timedelta64(84, "D"), "as_of": datetime.date(2025, 12, 30)},
        {"time": "day", "matures": 90, "as_of": 369},
    ],
    ids=str,
)
def test_matures_gives_the_report_on_the_rows_that_are_old_enough(given):
    older = loans().filter(pl.col("day") <= 279)
    found = report(late(), costs=COSTS, **given)
    assert (found.rows, found.about.left_out) == (len(older), 20_000 - len(older))
    assert found.metrics["roc_auc"].value == pytest.approx(
        roc_auc_score(older["bad"], older["score"])
    )
    assert found.checks["late-labels"] == "passed"
    assert found.decision.rule == "score"


def test_with_no_delay_a_fall_is_drift():
    found = report(late(), time="date", matures=0)
    assert (found.rows, found.checks["drift"]) == (20_000, "raised")


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"matures": "60d"}, "time="),
        ({"time": "date", "matures": 60}, "60d"),
        ({"time": "date", "matures": "3m"}, "3mo"),
        ({"time": "day", "matures": "60d"}, "plain numbers"),
        ({"time": "date", "as_of": "2026-01-01"}, "matures="),
        ({"time": "date", "matures": "1d", "as_of": "2025-06-01"}, "rows after"),
        ({"time": "date", "matures": "1d", "as_of": "1/2/26"}, "2026-12-31"),
        ({"time": np.repeat([202511, 202512, 202601, 202602], 125), "matures": 2}, "New Year"),
        ({"time": "date", "matures": "2y"}, "No row"),
    ],
)
def test_maturity_that_cannot_be_used(given, says):
    with pytest.raises(ff.InputError, match=says):
        report(loans(500), **given)


def test_test_rows_from_the_training_period_beside_an_out_of_time_set():
    part = pl.when(LUCK < 0.7).then(pl.lit("train")).otherwise(pl.lit("test"))
    later = pl.when(pl.col("day") > 300).then(pl.lit("oot")).otherwise(part)
    for split, state in [(later, "passed"), (part, "raised")]:
        found = report(loans().with_columns(part=split), split="part", time="date")
        assert found.checks["scored-on-training-rows"] == state


def changed(score=1.0, chance=1.0, days=(300, 360)):
    """In those days the scores, and the true chances, are multiplied."""
    table, during = loans(30_000), pl.col("day").is_between(*days)
    chances = pl.col("score") * pl.when(during).then(chance).otherwise(1)
    scores = pl.col("score") * pl.when(during).then(score).otherwise(1)
    return report(table.with_columns(bad=chances > LUCK, score=scores), time="date", costs=COSTS)


@pytest.mark.parametrize(
    ("change", "severity", "moved"),
    [
        ({"score": 0.1}, "warning", {"recall", "flag_rate"}),
        ({"score": 0.1, "days": (150, 195)}, "warning", {"flag_rate"}),
        ({"chance": 3}, "warning", {"prevalence", "cost"}),
        ({"score": 0.4, "chance": 0.4}, "note", {"flag_rate", "prevalence"}),
    ],
    ids=["scores fall", "for six weeks", "more positives", "safer rows"],
)
def test_drift_follows_the_rule_and_the_rows(change, severity, moved):
    found = changed(**change)
    assert [one.severity for one in found.findings if one.code == "drift"] == [severity]
    assert moved <= {one.metric for one in found.drifts}
    assert found.checks["late-labels"] == "passed"


def test_a_steady_year_has_neither_drift_nor_late_labels():
    found = changed()
    assert (found.checks["drift"], found.checks["late-labels"]) == ("passed", "passed")
    assert math.isfinite(found.drift.p_value)

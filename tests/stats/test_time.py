"""Intervals over time: an incident is no memory, and long memory is marked."""

import re

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy import special

import fourfold as ff

ROLES = {"truth": "bad", "score": "risk", "threshold": 0.2, "costs": ff.Costs(miss=50, flag=5)}


def log(days=None, rows=20_000):
    """240 days of orders. On the days given, the scores are a fifth of what they should be."""
    rng = np.random.default_rng(0)
    day, risk = rng.integers(240, size=rows), special.expit(rng.normal(-2.5, 1.5, rows))
    broken = np.isin(day, days or [])
    bad = rng.random(rows) < risk
    return pl.DataFrame(
        {"day": day, "bad": bad, "risk": np.where(broken, risk / 5, risk), "sound": risk}
    )


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize(
    ("days", "changes"),
    [
        (range(203, 240), [203]),
        (range(0, 28), [28]),
        (range(118, 240), [118]),
        (range(81, 99), [81, 99]),
    ],
)
def test_an_incident_leaves_the_intervals_as_wide_as_sampling_makes_them(days, changes):
    table = log(days)
    timed, plain = ff.evaluate(table, **ROLES, time="day"), ff.evaluate(table, **ROLES)
    for name in ("recall", "flag_rate", "roc_auc", "brier", "cost"):
        assert 0.6 < width(timed.metrics[name]) / width(plain.metrics[name]) < 2, name
    assert width(timed.decision.saving) < 2 * width(plain.decision.saving)
    told = [float(day) for day in re.findall(r"around (\d+)", timed.about.notes[-1])]
    assert told == pytest.approx(changes, abs=6)  # a block is ten days
    assert timed.checks["drift"] == "raised" or 0 in days


def test_a_steady_log_has_no_incident_and_no_mark():
    report = ff.evaluate(log(), **ROLES, time="day")
    assert not report.about.notes
    assert not any(one.caution for one in report.metrics.values())


def test_an_incident_gives_the_same_intervals_on_an_engine():
    table = log(range(203, 240), 5000)
    here, there = (
        ff.evaluate(data, truth="bad", score="risk", threshold=0.2, time="day")
        for data in (table, duckdb.from_arrow(table.to_arrow()))
    )
    assert here.about.notes == there.about.notes != ()
    assert width(there.metrics["brier"]) == pytest.approx(width(here.metrics["brier"]))


def test_an_incident_in_either_model_does_not_hide_the_better_one():
    for models in (["sound", "risk"], ["risk", "sound"]):
        found = ff.compare(log(range(203, 240)), truth="bad", score=models, time="day")
        assert found.winner == "sound"


def test_one_freak_row_is_no_incident():
    rng = np.random.default_rng(0)
    truth, errors = rng.normal(100, 20, 960), rng.normal(size=960) + 300 * (np.arange(960) == 400)
    report = ff.evaluate(truth=truth, prediction=truth + errors, time=np.arange(960))
    assert not report.about.notes


def test_a_slow_swing_in_the_scores_marks_counts_and_rankings_on_the_screen():
    table = log()
    swing = np.exp(1.5 * np.sin(table["day"].to_numpy() / 240 * 3 * np.pi))
    risk = np.where(table["bad"], table["risk"] * swing, table["risk"]).clip(0, 1)
    report = ff.evaluate(table.with_columns(risk=risk), **ROLES, time="day")
    assert report.metrics["recall"].caution == report.metrics["roc_auc"].caution is not None
    assert "? The interval is unreliable: the results wander" in " ".join(str(report).split())

"""A summary outlives the version that wrote it, and the set of metrics that version had."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from engine.agreement import assert_close_on_grid, assert_same

import fourfold as ff
from fourfold.measures.catalog import means, ranking
from fourfold.measures.registry import METRICS
from fourfold.measures.spec import (
    BinaryLoss,
    ClassLoss,
    ErrorMetric,
    ErrorSum,
    RankingMetric,
    Rescaled,
    ScoringRule,
)

# The release that defined format 1 wrote these from the first rows. Never write them again.
SAVED = Path(__file__).parent / "format-1"
ROWS, OLD = pl.read_csv(SAVED / "rows.csv"), 110
BINARY = {"truth": "truth", "score": "score"}
CLASSES = {"truth": "kind", "score": ["a", "b", "c"]}
REGRESSION = {"truth": "amount", "prediction": "guess"}
CASES = {
    "probabilities": BINARY,
    "weighted": {**BINARY, "prediction": "label", "weight": "weight", "threshold": 0.123},
    "unlabelled": {**BINARY, "truth": "checked"},
    "margins": {**BINARY, "score": "margin"},
    "labels": {"truth": "truth", "prediction": "label"},
    "classes": {**CLASSES, "weight": "weight"},
    "class-labels": {"truth": "kind", "prediction": "answer"},
    "regression": {**REGRESSION, "weight": "weight", "tolerance": "20%"},
    "marks": {"grade": "margin", "weight": "weight"},
    "passes": {"grade": "label"},
}


def released(case):
    return ff.load(SAVED / f"{case}.json")


@pytest.mark.parametrize("case", CASES)
def test_a_released_summary_reports_as_a_new_one_does(case):
    assert_same(released(case).report(), ff.summarize(ROWS[:OLD], **CASES[case]).report())


@pytest.mark.parametrize("case", CASES)
def test_a_released_summary_merges_with_a_new_one_in_either_order(case, tmp_path):
    old, new = released(case), ff.summarize(ROWS[OLD:], **CASES[case])
    expected = ff.evaluate(ROWS, **CASES[case])
    for total in (old + new, new + old):
        report = ff.load(total.save(tmp_path / "total.json")).report()
        assert_same(report, expected, "rows", "counts", "confusion", "labels")
        assert_close_on_grid(report.metrics, expected.metrics, interval=0.3)


def test_keys_that_a_tool_has_sorted_change_nothing(tmp_path):
    path = tmp_path / "sorted.json"
    path.write_text(json.dumps(released("weighted").to_dict(), sort_keys=True))
    assert ff.load(path).to_dict() == released("weighted").to_dict()


def mean_of(name):
    return lambda sums: sums[name] / sums["weight"]


def rule(name, **losses):
    return ScoringRule(name, mean_of(name), name, "lower", "no rows", "number", sum=name, **losses)


def error_metric(name, of_row):
    sums, limits = (ErrorSum(name, of_row),), (-np.inf, np.inf)
    return ErrorMetric(name, mean_of(name), name, "lower", "no rows", "target", limits, sums=sums)


def cubed_error(rows, positive, score):
    return rows.abs(rows.number(positive) - score) ** 3


ADDED = {
    "probabilities": [rule("cubed", two_classes=BinaryLoss(cubed_error, worst=1.0, bad=0.6))],
    "classes": [
        rule(
            "spherical",
            many_classes=ClassLoss(
                lambda rows, rank: 1 - rows[rank.chance] / rows[rank.squares] ** 0.5,
                baseline=lambda shares: 1 - np.sqrt((shares**2).sum(-1)),
            ),
        )
    ],
    "regression": [
        error_metric("log_miss", lambda rows, row: rows.abs(rows.log(row.prediction / row.truth))),
        # The tables' own keys say little of this one, so its interval rests on its own bands.
        error_metric(
            "odd", lambda rows, row: rows.number(rows.floor(row.prediction * 100) % 2 == 1)
        ),
        error_metric(
            "covariance", lambda rows, row: (row.prediction - row.centre) * (row.truth - row.centre)
        ),
    ],
}
NEW_METRICS = [pytest.param(case, one, id=one.name) for case in ADDED for one in ADDED[case]]


@pytest.mark.parametrize(("case", "spec"), NEW_METRICS)
def test_an_added_metric_is_saved_merged_and_reported(case, spec, monkeypatch, tmp_path):
    monkeypatch.setitem(METRICS, spec.name, spec)
    shards = (ff.summarize(rows, **CASES[case]) for rows in (ROWS[:OLD], ROWS[OLD:]))
    found = ff.load(sum(shards).save(tmp_path / "total.json")).report().metrics
    assert found[spec.name].low < found[spec.name].value < found[spec.name].high
    assert_close_on_grid(found, ff.evaluate(ROWS, **CASES[case]).metrics, interval=0.3)


@pytest.mark.parametrize("inside", ["duckdb"], indirect=True)
@pytest.mark.parametrize(("case", "spec"), NEW_METRICS)
def test_an_engine_measures_and_saves_an_added_metric(case, spec, inside, monkeypatch):
    monkeypatch.setitem(METRICS, spec.name, spec)
    for call in (ff.summarize, ff.evaluate):
        found, expected = (call(rows, **CASES[case]) for rows in (inside(ROWS), ROWS))
        assert_same(found, expected, "tables" if call is ff.summarize else "metrics")


def test_an_added_metric_keeps_its_spread_where_cells_hold_many_rows(monkeypatch):
    spec, rng = ADDED["regression"][1], np.random.default_rng(0)
    monkeypatch.setitem(METRICS, spec.name, spec)
    truth = rng.choice([10.0, 20.0, 30.0], 20_000)
    rows = {"truth": truth, "prediction": truth + rng.uniform(5, 6, len(truth))}
    reports = ff.summarize(**rows).report(), ff.evaluate(**rows)
    found, expected = ({spec.name: report.metrics[spec.name]} for report in reports)
    assert_close_on_grid(found, expected, interval=0.06)


@pytest.mark.parametrize(("case", "spec"), NEW_METRICS)
def test_an_added_metric_is_undefined_where_any_shard_lacks_its_sum(case, spec, monkeypatch):
    old = released(case)
    before = (old + ff.summarize(ROWS[OLD:], **CASES[case])).report().metrics
    monkeypatch.setitem(METRICS, spec.name, spec)
    new = ff.summarize(ROWS[OLD:], **CASES[case])
    for summary in (old, old + new, new + old):
        report = summary.report()
        assert np.isnan(report.metrics[spec.name].value)
        assert "cannot be known from a summary" in report.metrics[spec.name].undefined
    assert_close_on_grid({name: report.metrics[name] for name in before}, before, interval=1e-6)
    with pytest.raises(ff.InputError, match="counted twice"):
        old + ff.summarize(ROWS[:OLD], **CASES[case])


@pytest.mark.parametrize(("case", "spec"), NEW_METRICS)
def test_the_sum_of_a_metric_that_is_unknown_here_does_no_harm(case, spec, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setitem(METRICS, spec.name, spec)
        path = ff.summarize(ROWS[:OLD], **CASES[case]).save(tmp_path / "later.json")
    assert_close_on_grid(ff.load(path).report().metrics, released(case).report().metrics)


def test_a_ranking_metric_and_a_rescaling_need_no_sum_and_state_their_bound(monkeypatch):
    auc = ranking.roc_auc
    fields = {"baseline": auc.baseline, "interval": auc.interval, "grid_bound": auc.grid_bound}
    area = RankingMetric("area", auc.formula, "Area", "higher", "one class", **fields)
    twice = Rescaled("twice", lambda value: 2 * value, "Twice", "higher", "one class", base=area)
    half = Rescaled("half", lambda value: value / 2, "Half", "lower", "no rows", base=means.brier)
    rows = {"truth": [0, 1, 0, 1, 1], "score": [0.0, 0.123455, 0.123457, 1.0, 0.7]}
    summary = ff.summarize(**rows)
    for spec in (area, twice, half):
        monkeypatch.setitem(METRICS, spec.name, spec)
    found, expected = summary.report().metrics, ff.evaluate(**rows).metrics
    assert found["twice"].error_bound == 2 * found["area"].error_bound == pytest.approx(1 / 6)
    assert found["area"].value != expected["area"].value
    assert_close_on_grid(found, expected, interval=0.3)

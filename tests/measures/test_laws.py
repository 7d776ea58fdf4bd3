"""Laws that every metric in the registry obeys. A new metric is tested by being there."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from reference import ROOT

import fourfold as ff
from fourfold.io import table
from fourfold.measures.catalog.means import mae
from fourfold.measures.registry import METRICS, base_of, by_name
from fourfold.measures.spec import (
    CalibrationMetric,
    ErrorQuantile,
    MacroRanking,
    RankingMetric,
    Rescaled,
    Span,
)
from fourfold.tasks.registry import TASKS

ROWS, CLASSES = 600, 6
SCORES = [f"p{code}" for code in range(CLASSES)]
PRICES = {
    truth: {guess: abs(truth - guess) for guess in range(CLASSES)} for truth in range(CLASSES)
}
ARGUMENTS = {
    "binary": {"truth": "y", "score": "p", "costs": ff.Costs(miss=5, false_alarm=3)},
    "multiclass": {"truth": "y", "score": SCORES, "costs": ff.Costs(matrix=PRICES)},
    "regression": {
        "truth": "y",
        "prediction": "p",
        "tolerance": 0.5,
        "costs": ff.Costs(over=1, under=1),
    },
    "graded": {"grade": "p"},
}
PAIRS = [
    (task, name)
    for task in TASKS
    for name, spec in METRICS.items()
    if base_of(spec) in TASKS[task].evaluator.metrics
]


def metrics_where(applies):
    chosen = [(task, name) for task, name in PAIRS if applies(task, METRICS[name])]
    return pytest.mark.parametrize(("task", "name"), chosen)


every_metric = metrics_where(lambda task, spec: True)
OVERALL_ONLY = CalibrationMetric | ErrorQuantile | MacroRanking


@cache
def rows_of(task, noise=1.0, rows=ROWS):
    """The same truth at any noise. More noise makes a worse model."""
    rng = np.random.default_rng(0)
    shared = {"part": rng.integers(3, size=rows), "copies": rng.integers(1, 4, size=rows)}
    if task == "multiclass":
        truth = rng.choice(CLASSES, rows, p=np.arange(1, CLASSES + 1) / 21)
        logits = rng.normal(size=(rows, CLASSES)) + 2 / noise * np.eye(CLASSES)[truth]
        shares = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
        return pl.DataFrame({"y": truth, **dict(zip(SCORES, shares.T, strict=True)), **shared})
    truth, error = rng.random(rows), rng.normal(size=rows)
    if task == "binary":
        logits = error + (np.where(truth < 0.3, 1.0, -1.0) / noise)
        return pl.DataFrame({"y": truth < 0.3, "p": 1 / (1 + np.exp(-logits)), **shared})
    output = 10 * truth + 20 + error * noise if task == "regression" else error - noise
    return pl.DataFrame({"y": 10 * truth + 20, "p": output, **shared})


def measure(task, rows, **more):
    return ff.evaluate(rows, **ARGUMENTS[task], task=task, **more)


@cache
def reported(task, change="none"):
    rows = rows_of(task)
    return {
        "none": lambda: measure(task, rows, by="part"),
        "reversed": lambda: measure(task, rows.reverse()),
        "weighted": lambda: measure(task, rows, weight="copies"),
        "rescaled": lambda: measure(task, rows, weight=rows["copies"] * 7.5),
        "repeated": lambda: measure(task, rows[np.repeat(range(ROWS), rows["copies"])]),
        "one part": lambda: measure(task, rows.filter(pl.col("part") == 1)),
        "worse": lambda: measure(task, rows_of(task, 4.0)),
    }[change]()


def test_every_metric_belongs_to_a_task_and_is_documented():
    assert set(METRICS) - {name for _, name in PAIRS} == {"recall_at_budget"}
    manual = (ROOT / "docs/metrics.md").read_text(encoding="utf-8")
    assert not [name for name in METRICS if f"`{name}`" not in manual]


@pytest.mark.parametrize("task", TASKS)
def test_a_report_holds_just_the_metrics_that_its_task_lists(task):
    assert set(reported(task).metrics) == {name for owner, name in PAIRS if owner == task}


@every_metric
def test_the_interval_holds_the_value_and_both_lie_in_the_range(task, name):
    spec, estimate = METRICS[name], reported(task).metrics[name]
    ends = [estimate.low, estimate.value, estimate.high] if spec.has_interval else [estimate.value]
    assert not any(map(math.isnan, ends))
    assert [spec.range[0], *ends, spec.range[1]] == sorted([*spec.range, *ends])
    assert spec.has_interval == (estimate.low < estimate.high)


@every_metric
def test_the_order_of_the_rows_changes_nothing(task, name):
    first, second = (reported(task, how).metrics[name] for how in ("none", "reversed"))
    for end in ("value", "low", "high", "baseline"):
        assert getattr(second, end) == pytest.approx(getattr(first, end), nan_ok=True)


@every_metric
def test_a_whole_weight_is_that_many_rows_and_only_money_has_a_scale(task, name):
    weighted, repeated, rescaled = (
        reported(task, how).metrics[name].value for how in ("weighted", "repeated", "rescaled")
    )
    assert weighted == pytest.approx(repeated)
    assert rescaled == pytest.approx(weighted * (7.5 if METRICS[name].unit == "money" else 1))


@metrics_where(lambda task, spec: not isinstance(spec, OVERALL_ONLY))
def test_a_slice_has_the_value_of_its_own_rows(task, name):
    [part] = (one for one in reported(task).slices if one.value == 1)
    own = reported(task, "one part").metrics[name]
    assert part.metrics[name].value == pytest.approx(own.value)
    assert METRICS[name].has_interval == (part.metrics[name].low < part.metrics[name].high)


@metrics_where(
    lambda task, spec: spec.better != "neither" and not isinstance(spec, CalibrationMetric)
)
def test_a_worse_model_scores_worse(task, name):
    spec = METRICS[name]
    good, bad = (reported(task, how).metrics[name].value for how in ("none", "worse"))
    assert spec.sign * good > spec.sign * bad


@cache
def doing_nothing(task, constant):
    rows = rows_of(task)
    if task == "multiclass":
        shares = np.bincount(rows["y"]) / ROWS
        return measure(task, rows.with_columns(**dict(zip(SCORES, shares, strict=True))))
    return measure(task, rows.with_columns(p=getattr(rows["y"], constant)()))


# Calibration's baseline is the noise of true probabilities; that of a cost is the cheapest answer.
@metrics_where(
    lambda task, spec: (
        task != "graded" and spec.unit != "money" and not isinstance(spec, CalibrationMetric)
    )
)
def test_the_baseline_is_what_a_constant_prediction_scores(task, name):
    constants = ("mean", "median") if task == "regression" else ("mean",)
    scored = [doing_nothing(task, one).metrics[name].value for one in constants]
    assert pytest.approx(reported(task).metrics[name].baseline, nan_ok=True, abs=1e-9) in scored


@cache
def compared(task):
    role = {"regression": "prediction", "graded": "grade"}.get(task, "score")
    columns = ARGUMENTS[task][role]
    models = {"old": rows_of(task, 4.0)[columns], "new": rows_of(task)[columns]}
    cut = {"threshold": 0.5} if task == "binary" else {}
    return ff.compare(rows_of(task), **ARGUMENTS[task] | {role: models}, task=task, **cut)


@every_metric
def test_a_comparison_gives_the_difference_with_an_interval(task, name):
    spec = METRICS[name]
    rows = [row for row in compared(task).differences if row.metric == name]
    assert len(rows) == (spec.better != "neither" and spec.compared)
    for row in rows:
        new, old = (reported(task, how).metrics[name].value for how in ("none", "worse"))
        assert row.value == pytest.approx(new - old)
        assert spec.has_interval == (row.low < row.value < row.high)
        if isinstance(spec, Rescaled):
            [base] = (one for one in compared(task).differences if one.metric == spec.base.name)
            assert (row.verdict, row.p_value) == (base.verdict, base.p_value)


@every_metric
def test_the_gate_judges_at_the_cautious_end(task, name):
    estimate = reported(task).metrics[name]
    low = estimate.low if METRICS[name].has_interval else estimate.value
    just_under, just_over = reported(task).check(f"{name}>={low - 1e-6}", f"{name}>={low + 1e-6}")
    assert (just_under.met, just_over.met) == (True, False)


@cache
def approximated(task, how):
    rows = rows_of(task, rows=20_000)
    if how == "summary":
        columns = {key: one for key, one in ARGUMENTS[task].items() if key != "costs"}
        halves = (ff.summarize(half, **columns, task=task) for half in rows.iter_slices(10_000))
        return sum(halves).report(costs=ARGUMENTS[task].get("costs"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "MOST_ROWS_IN_MEMORY", 10 if how == "grid" else 10**6)
        return measure(task, rows.lazy())


@every_metric
@pytest.mark.parametrize("how", ["grid", "summary"])
def test_without_the_rows_a_value_is_exact_or_within_its_stated_bound(task, name, how):
    exact, near = (approximated(task, one).metrics[name] for one in ("exact", how))
    assert near.value == pytest.approx(exact.value, abs=near.error_bound or 0, rel=1e-9)
    assert METRICS[name].has_interval == (near.low < near.high)


@every_metric
@pytest.mark.parametrize("how", ["none", "worse"])
def test_real_values_obey_the_laws_that_an_audit_applies(task, name, how):
    metrics = reported(task, how).metrics
    laws = METRICS[name].laws(lambda other: Span(metrics[other].value, metrics[other].value))
    assert not [law for law in laws if not law.smaller <= law.larger]


@metrics_where(lambda task, spec: task == "binary" and isinstance(base_of(spec), RankingMetric))
def test_only_an_undirected_metric_is_as_good_for_an_inverted_score(task, name):
    inverted = measure(task, rows_of(task).with_columns(p=1 - pl.col("p"))).metrics[name].value
    assert METRICS[name].directed != (inverted == pytest.approx(reported(task).metrics[name].value))


@metrics_where(lambda task, spec: task == "regression" and spec.unit == "target")
def test_no_shared_figure_is_the_largest_miss(task, name):
    report = measure(task, rows_of(task, rows=10))
    shared = report.without_rows().metrics[name]
    assert report.metrics["max_error"].value not in (shared.value, shared.low, shared.high)


@metrics_where(lambda task, spec: task == "binary")
def test_no_shared_reason_quotes_a_score(task, name):
    rows = rows_of(task).with_columns(p=(pl.col("p") * 500).round().clip(77, 313))
    assert "313" not in (measure(task, rows).without_rows().metrics[name].undefined or "")


def test_no_two_metrics_share_a_name_or_a_sum():
    with pytest.raises(ValueError, match="'mae'"):
        by_name([mae, replace(mae)])
    other = replace(mae, name="other", sums=(replace(mae.sums[0]),))
    with pytest.raises(ValueError, match=repr(mae.sums[0].name)):
        by_name([mae, other])

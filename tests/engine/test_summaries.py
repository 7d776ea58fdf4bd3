"""Summaries of shards give the report that all the rows give."""

import json

import numpy as np
import polars as pl
import pytest
from engine.agreement import assert_close_on_grid, assert_same

import fourfold as ff
from fourfold.cli import main

BINARY = {"truth": "truth", "score": "score"}
FLAT = ff.Costs(miss=500, flag=50)
REGRESSION = {"truth": "amount", "prediction": "guess"}
CLASSES = {"truth": "kind", "score": ["cat", "dog", "fox"]}
MATRIX = ff.Costs(
    matrix={"cat": {"dog": 1, "fox": 2}, "dog": {"cat": 3, "fox": 1}, "fox": {"cat": 9, "dog": 2}}
)
# What is settled when summarizing, then what is asked of the report.
CASES = {
    "probabilities": (BINARY, {"costs": FLAT, "threshold": 0.37, "sweep": [0.11, 0.8]}),
    "weighted": ({**BINARY, "weight": "weight", "threshold": 0.123}, {"costs": FLAT}),
    "restated": (BINARY, {"prevalence": "1%"}),
    "float32": ({"truth": "answer", "score": "single"}, {"threshold": 0.7}),
    "margins": ({"truth": "truth", "score": "margin", "threshold": -1}, {"capacity": 200}),
    "labels": ({"truth": "truth", "prediction": "label"}, {"costs": FLAT}),
    "labels and scores": ({**BINARY, "prediction": "label"}, {}),
    "many classes": (CLASSES, {}),
    "classes, priced": ({**CLASSES, "weight": "weight"}, {"costs": MATRIX}),
    "regression": ({**REGRESSION, "tolerance": "20%"}, {}),
    "regression, priced": (
        {**REGRESSION, "weight": "weight"},
        {"costs": ff.Costs(over=1, under=3)},
    ),
    "pass and fail": ({"grade": "label"}, {}),
    "marks": ({"grade": "margin", "weight": "weight"}, {}),
}


def merged(shards, **given):
    return sum(ff.summarize(shard, **given) for shard in shards)


@pytest.mark.parametrize("case", CASES)
def test_saved_shards_report_as_all_their_rows_do(case, predictions, tmp_path):
    given, asked = CASES[case]
    shards = predictions[:300], predictions[300:2500], predictions[2500:]
    paths = [ff.summarize(rows, **given).save(tmp_path / f"{len(rows)}.json") for rows in shards]
    found = sum(map(ff.load, paths)).report(**asked)
    expected = ff.evaluate(predictions, **given, **asked)
    assert_same(found, expected, "rows", "counts", "confusion", "classes", "certain_and_wrong")
    assert_close_on_grid(found.metrics, expected.metrics, interval=0.3)
    assert found.headline == expected.headline
    if "sweep" in asked:
        assert_same(found, expected, "sweep")
    assert "Without the rows it cannot show" in " ".join(found.to_text().split())
    assert ff.load(found.save(tmp_path / "report.json")) == found


@pytest.mark.parametrize("case", ["weighted", "many classes", "regression"])
def test_an_engine_makes_the_summary_that_memory_makes(case, inside, predictions):
    given = CASES[case][0]
    found, expected = (ff.summarize(data, **given) for data in (inside(predictions), predictions))
    assert_same(found, expected)


@pytest.mark.parametrize(
    "given", [{"truth": "truth", "score": "far"}, {"truth": "far", "prediction": "near"}]
)
def test_shards_on_different_scales_merge_into_the_summary_of_all_rows(given, predictions):
    rows = predictions.with_columns(far=1e9 + pl.col("margin") * 100).sort("far")
    rows = rows.with_columns(near=pl.col("far") + pl.col("weight"))
    shards = rows[2000:2001], rows[2001:], rows[:2000]
    task = "binary" if "score" in given else "regression"
    found, whole = merged(shards, **given, task=task), ff.summarize(rows, **given)
    for name, table in whole.data.tables.items():
        for key in (*table.keys, "rows", "high"):
            np.testing.assert_array_equal(found.data.tables[name][key], table[key])
    assert_close_on_grid(found.report().metrics, ff.evaluate(rows, **given).metrics, interval=0.3)


def test_intervals_hold_when_each_cell_stands_for_many_rows():
    rng = np.random.default_rng(1)
    weight = rng.lognormal(0, 0.7, 1_200_000)
    given = {"grade": rng.integers(1, 6, len(weight)), "weight": weight}
    found, expected = ff.summarize(**given).report(), ff.evaluate(**given)
    assert_close_on_grid(found.metrics, expected.metrics, interval=0.06)


def test_a_recommended_threshold_gives_its_counts_on_the_rows(predictions):
    decision = ff.summarize(predictions, **BINARY).report(costs=FLAT).decision
    assert len(str(decision.threshold)) <= 8
    assert (
        ff.evaluate(predictions, **BINARY, threshold=decision.threshold).counts == decision.counts
    )


def many_classes(rows, hopeless):
    """Ten classes. A hopeless row gets nearly even scores, so every class finds it hard."""
    rng = np.random.default_rng(3)
    truth = rng.integers(10, size=rows)
    logits = (5 if hopeless else 1.5) * np.eye(10)[truth] + rng.normal(size=(rows, 10))
    lost = rng.random(rows) < hopeless
    logits[lost] = 0.1 * rng.normal(size=(lost.sum(), 10))
    return {"truth": truth, "score": np.exp(logits) / np.exp(logits).sum(1, keepdims=True)}


@pytest.mark.parametrize(("hopeless", "most"), [(0, 1.3), (0.2, 1.35)])
def test_macro_roc_auc_is_no_narrower_than_on_the_rows_and_not_much_wider(hopeless, most):
    rows = many_classes(4000, hopeless)
    reports = ff.summarize(**rows).report(), ff.evaluate(**rows)
    found, expected = (report.metrics["macro_roc_auc"] for report in reports)
    assert found.low <= expected.low < expected.high <= found.high
    assert found.high - found.low < most * (expected.high - expected.low)


def test_the_constant_class_is_priced_on_the_confusion_matrix(predictions):
    found = ff.summarize(predictions, **CLASSES).report(costs=MATRIX).decision
    expected = ff.evaluate(predictions, **CLASSES, costs=MATRIX).decision
    assert (found.constant, found.without_model) == (expected.constant, expected.without_model)
    assert found.saving.high - found.saving.low < found.without_model


def test_a_shard_may_lack_a_class():
    first = ff.summarize(truth=["b", "c", "d"], prediction=["b", "d", "d"])
    second = ff.summarize(truth=["a", "C", "d"], prediction=["a", "c", "a"])
    report = (first + second).report()
    assert report.classes == ("a", "b", "c", "d")
    assert report.confusion == ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 1), (1, 0, 0, 1))
    quiet = ff.summarize(truth=["ok", "ok"], score=[0.1, 0.7], positive="fraud")
    busy = ff.summarize(truth=["fraud"], score=[0.9], positive="fraud")
    assert (busy + quiet).report().metrics["precision"].value == 0.5


@pytest.mark.parametrize(
    ("other", "problem"),
    [
        (REGRESSION, "(?s)the task.*with task="),
        ({"truth": "truth", "score": "margin"}, "are probabilities"),
        ({**BINARY, "weight": "weight"}, "weights"),
        ({**BINARY, "threshold": 0.2}, "the threshold"),
        ({**BINARY, "positive": 0}, "(?s)the classes.*same positive="),
        (BINARY, "counted twice"),
    ],
)
def test_unlike_summaries_are_not_merged(other, problem, predictions):
    with pytest.raises(ff.InputError, match=problem):
        ff.summarize(predictions, **BINARY) + ff.summarize(predictions, **other)


@pytest.mark.parametrize(
    ("asked", "problem"),
    [
        ({"by": "region"}, "by= needs the rows"),
        ({"costs": ff.Costs(miss="amount")}, "differs by row needs the rows"),
        ({"capacity": "5/day"}, "needs the rows"),
        ({"matures": "60d"}, "matures= needs the rows"),
        ({"as_of": "2026-03-01"}, "as_of= needs the rows"),
        ({"positive": 0}, "was settled"),
        ({"threshold": 0.123456}, "share one cell"),
        ({"sweep": [0.123456]}, "again with threshold=0.123456"),
    ],
)
def test_what_a_summary_cannot_answer_is_refused(asked, problem):
    summary = ff.summarize(truth=[0, 1, 0, 1], score=[0.0, 0.123455, 0.123457, 1.0])
    with pytest.raises(ff.InputError, match=problem):
        summary.report(**asked)


def test_infinite_margins_are_saved_as_strict_json(tmp_path):
    summary = ff.summarize(truth=[0, 1, 0, 1], score=[-np.inf, 2.0, 3.0, np.inf])
    path = summary.save(tmp_path / "s.json")
    json.loads(path.read_text(), parse_constant=pytest.fail)
    assert ff.load(path).report().metrics["roc_auc"].value == 0.75


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda saved: saved.update(format=2), "later version"),
        (lambda saved: saved.update(rows=5), "damaged"),
        (lambda saved: saved.update(task="ranking"), "damaged"),
        (lambda saved: saved["tables"].clear(), "damaged"),
        (lambda saved: saved["tables"]["scores"]["keys"]["cell"].pop(), "damaged"),
        (lambda saved: saved["tables"]["scores"]["sums"].pop("surprise"), "damaged"),
    ],
)
def test_a_damaged_summary_is_refused(damage, problem, tmp_path):
    saved = ff.summarize(truth=[0, 1], score=[0.2, 0.6]).to_dict()
    damage(saved)
    (tmp_path / "s.json").write_text(json.dumps(saved))
    with pytest.raises(ff.InputError, match=problem):
        ff.load(tmp_path / "s.json")


def test_days_are_summarized_merged_and_reported_at_the_command_line(
    predictions, tmp_path, monkeypatch, capsys
):
    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return stopped.value.code, "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    for day, rows in enumerate(predictions.iter_slices(2000)):
        rows.write_csv(f"{day}.csv")
        assert run(f"summarize {day}.csv --truth truth --score score -o day{day}.json")[0] == 0
    assert "4,000 rows, from 2 shards" in run("summarize day*.json -o all.json")[1]
    counts = ff.evaluate(predictions, **BINARY, threshold=0.3).to_dict()["counts"]
    for files in ("day0.json day1.json", "all.json"):
        assert (
            json.loads(run(f"report {files} --threshold 0.3 --format json")[1])["counts"] == counts
        )
    for line, problem in [
        ("report *.json", "counted twice"),
        ("report day0.json 1.csv", "'1.csv' is not a summary"),
        ("report all.json -o all.json", "is an input"),
    ]:
        code, said = run(line)
        assert (code, problem in said) == (2, True)

from types import SimpleNamespace

import numpy as np
import pytest
from reference import ROOT
from simulated import codes, rows_with, scored

import fourfold as ff
from fourfold.checks.run import all_rules
from fourfold.tasks.registry import TASKS

TRUTH, SCORE = scored(prevalence=0.5)


def test_a_sound_model_has_no_finding_and_unrun_checks_say_what_they_need():
    report = ff.evaluate(truth=TRUTH, score=SCORE)
    assert not report.findings
    for code in ("overfit", "scored-on-training-rows"):
        assert report.checks[code] == "not checked"
        assert "--split" in report.not_checked[code]


@pytest.mark.parametrize(
    ("score", "code"),
    [
        (1 - SCORE, "inverted-score"),
        (np.full(len(SCORE), 0.3), "constant-score"),
        (np.random.default_rng(1).permutation(SCORE), "no-better-than-baseline"),
    ],
)
def test_one_cause_is_told_once(score, code):
    report = ff.evaluate(truth=TRUTH, score=score)
    assert [(one.code, one.severity) for one in report.findings] == [(code, "critical")]
    assert [name for name, status in report.checks.items() if status == "raised"] == [code]


def test_a_coin_with_a_high_accuracy_does_not_beat_the_baseline():
    report = ff.evaluate(**rows_with(1, 99, 99, 9801))
    assert "no-better-than-baseline" in codes(report)
    assert report.headline != "accuracy"


def test_a_good_model_of_a_rare_class_is_no_trap():
    assert not ff.evaluate(**rows_with(90, 10, 10, 9890)).findings


def test_few_positives():
    assert "few-positives" in codes(ff.evaluate(**rows_with(8, 2, 2, 60)))


@pytest.mark.parametrize("leak", [np.where(TRUTH, "refunded", "kept"), TRUTH * 10 + SCORE])
def test_a_leak_is_named(leak):
    data = {
        "y": TRUTH,
        "s": (TRUTH + SCORE / 2) / 1.5,
        "status": leak,
        "age": SCORE,
        "row id": np.arange(len(TRUTH)),
    }
    report = ff.evaluate(data, truth="y", score="s")
    [finding] = (one for one in report.findings if one.code == "too-good-to-be-true")
    assert "column 'status' alone" in finding.message


def test_a_leak_in_regression_is_named():
    truth = np.random.default_rng(0).normal(size=2000)
    data = {"y": truth, "p": truth + SCORE / 100, "billed": truth * 3, "other": SCORE}
    assert "'billed' alone" in ff.evaluate(data, truth="y", prediction="p").findings[0].message


def test_repeated_ids():
    ids = np.arange(len(TRUTH))
    assert ff.evaluate(truth=TRUTH, score=SCORE, id=ids).checks["duplicate-rows"] == "passed"
    report = ff.evaluate(truth=TRUTH, score=SCORE, id=np.maximum(ids, 2))
    assert "repeats 1 id (such as '2') over 3 rows" in report.findings[0].message
    assert "such as" not in report.without_rows().findings[0].message
    assert report.without_rows().hygiene.repeated_ids.examples == ()


def test_a_split_reports_on_the_test_rows_and_checks_the_rest():
    ids = np.arange(len(TRUTH))
    split = np.where(ids < 1000, "Train", "test")
    clean = ff.evaluate(truth=TRUTH, score=SCORE, split=split, id=ids, time=ids)
    assert clean.counts == ff.evaluate(truth=TRUTH[1000:], score=SCORE[1000:]).counts
    assert clean.checks["overfit"] == clean.checks["scored-on-training-rows"] == "passed"
    memorised = np.where(ids < 1000, (TRUTH + SCORE) / 2, SCORE)
    assert codes(ff.evaluate(truth=TRUTH, score=memorised, split=split)) == {"overfit"}
    unscored = np.where(ids < 1000, np.nan, SCORE)
    for leak in ({"id": ids % 1000}, {"cluster": ids % 70}, {"time": ids[::-1]}):
        report = ff.evaluate(truth=TRUTH, score=unscored, split=split, **leak)
        assert report.findings[0].code == "scored-on-training-rows"
        assert report.checks["overfit"] == "not checked"


def test_a_weak_class_is_named_with_its_counts():
    truth = np.repeat(["billing", "tech", "legal", "legal"], [500, 479, 4, 17])
    predicted = np.repeat(["billing", "tech", "legal", "tech"], [500, 479, 4, 17])
    [finding] = ff.evaluate(truth=truth, prediction=predicted).findings
    assert finding.message == "Accuracy 98.3% hides 'legal': 4 of 21 found."


def test_every_finding_has_an_entry_in_the_manual():
    manual = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    assert [code for code in all_rules() if f"`{code}`" not in manual] == []


def test_a_new_task_gets_the_general_checks_with_no_edit_to_them(monkeypatch):
    for name, no_baseline in {"ranked": None, "rated": "ratings have no baseline"}.items():
        presenter = SimpleNamespace(no_baseline=no_baseline)
        monkeypatch.setitem(TASKS, name, SimpleNamespace(presenter=presenter))
    applying = {
        task: {code for code, rule in all_rules().items() if task in rule.tasks} for task in TASKS
    }
    assert applying["ranked"] == applying["regression"] - {"outlier-dominates"}
    assert applying["rated"] == applying["graded"] < applying["ranked"]

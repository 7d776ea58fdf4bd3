"""A metric that is added to the registry can be audited, with no edit to the audit."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from fourfold.measures.catalog import counts, means, ranking
from fourfold.measures.registry import METRICS
from fourfold.measures.spec import (
    NON_NEGATIVE,
    SIGNED,
    BinaryLoss,
    CalibrationMetric,
    CountMetric,
    ErrorMetric,
    RankingMetric,
    Rescaled,
    ScoringRule,
)
from fourfold.stats.arithmetic import Share
from fourfold.tasks.claims import claimable
from fourfold.tasks.registry import TASKS

TABLE = {"caught": 40, "false_alarms": 10, "missed": 60, "correct_passes": 890}
RARE = {"rows": 10_000, "positives": 100}
BALANCED = {"rows": 2000, "positives": 1000}


def of_ranking(name, formula, baseline, **more):
    like = {"interval": ranking.roc_auc.interval, "grid_bound": ranking.roc_auc.grid_bound}
    return RankingMetric(name, formula, name, "higher", "never", baseline=baseline, **like, **more)


def doubled(name, title, base):
    return Rescaled(name, lambda value: 2 * value - 1, title, "higher", "", range=SIGNED, base=base)


def of_counts(name, formula, better="higher", **more):
    return CountMetric(name, formula, name, better, "never", **more)


def separation(steps):
    return (steps.caught / steps.positives - steps.false_alarms / steps.negatives).max(-1)


def lift(steps):
    return ranking.average_precision(steps) * (steps.positives + steps.negatives) / steps.positives


ADDED = [
    doubled("somers_d", "AR", ranking.roc_auc),
    doubled("informedness", "Informedness", counts.balanced_accuracy),
    of_ranking("separation", separation, lambda prevalence: 0.0),
    of_ranking("lift", lift, lambda prevalence: 1.0, range=NON_NEGATIVE, unit="number"),
    of_counts("fdr", lambda table: Share(table.false_alarms, table.flagged), "lower"),
    of_counts("jaccard", lambda table: Share(table.caught, table.positives + table.false_alarms)),
    of_counts("detection_rate", lambda table: Share(table.caught, table.total)),
    of_counts("markedness", lambda table: counts.precision(table) + counts.npv(table) - 1),
    of_counts(
        "g_squared",
        lambda table: Share(table.caught * table.correct_passes, table.positives * table.negatives),
    ),
    ScoringRule(
        "absolute_loss",
        lambda sums: sums["gap"] / sums["weight"],
        "Absolute loss",
        "lower",
        "never",
        sum="gap",
        two_classes=BinaryLoss(lambda rows, truth, score: abs(rows.number(truth) - score), 1, 1),
    ),
    ErrorMetric(
        "relative_squared_error",
        lambda sums: 1 - means.r2(sums),
        "RSE",
        "lower",
        "never",
        range=NON_NEGATIVE,
        sums=means.r2.sums,
    ),
]


@pytest.fixture
def _registered(monkeypatch):
    for metric in ADDED:
        monkeypatch.setitem(METRICS, metric.name, metric)


registered = pytest.mark.usefixtures("_registered")


def codes(audit):
    return [finding.code for finding in audit.findings]


def numbers(estimate):
    return np.array([estimate.value, estimate.low, estimate.high, estimate.baseline])


@pytest.mark.parametrize("task", TASKS)
def test_whatever_a_report_gives_can_be_claimed_of_its_task(task):
    for metric in TASKS[task].evaluator.metrics:
        assert metric.name in claimable()
        assert ff.audit(**{metric.name: 0.5}, task=task).metrics[metric.name].value == 0.5


@pytest.mark.parametrize(
    ("claims", "task"),
    [
        ({"accuracy": 0.9, "cost": 5}, "binary"),
        ({"accuracy": 0.9, "macro_f1": 0.6}, "multiclass"),
        ({"ece": 0.1, "macro_f1": 0.6}, "multiclass"),
        ({"recall": 0.9, "macro_f1": 0.6}, "binary"),
        ({"macro_f1": 0.6, "task": "binary"}, "binary"),
        ({"top_5_accuracy": 0.9}, "multiclass"),
        ({"mae": 3, "cost": 5}, "regression"),
        ({"mean_grade": 3, "cost": 5}, "graded"),
    ],
)
def test_the_figures_tell_the_task(claims, task):
    assert ff.audit(**claims).task == task


def test_claimed_baselines_are_a_reports():
    generator = np.random.default_rng(0)
    truth = np.arange(500) < 60
    report = ff.evaluate(truth=truth, score=(truth + 2 * generator.random(500)) / 3)
    for name, estimate in report.metrics.items():
        # The baselines of calibration are those of these very scores, were they calibrated.
        if not (math.isnan(estimate.baseline) or isinstance(METRICS[name], CalibrationMetric)):
            claimed = ff.audit(**{name: estimate.value}, rows=500, positives=60).metrics[name]
            assert claimed.baseline == pytest.approx(estimate.baseline), name


@registered
@pytest.mark.parametrize(
    ("name", "sample", "task", "baseline"),
    [
        ("separation", {}, "binary", 0),
        ("lift", {}, "binary", 1),
        ("jaccard", {"prevalence": "80%"}, "binary", 0.8),
        ("markedness", {}, "binary", 0),
        ("absolute_loss", {"prevalence": "10%"}, "binary", 2 * 0.1 * 0.9),
        ("absolute_loss", {}, "binary", math.nan),
        ("relative_squared_error", {}, "regression", 1),
    ],
)
def test_a_new_metric_has_its_task_range_and_baseline(name, sample, task, baseline):
    audit = ff.audit(**{name: "0.40"}, **sample)
    assert audit.task == task
    assert audit.metrics[name].baseline == pytest.approx(baseline, nan_ok=True)
    assert "0.4" in audit.to_text()
    with pytest.raises(ff.InputError, match="cannot be below 0"):
        ff.audit(**{name: -0.1})


@registered
def test_a_new_share_narrows_the_table_and_gets_the_interval_of_its_own_rows():
    assert vars(ff.audit(fdr="20%", recall="40%", positives=100, rows=1000).counts) == TABLE
    assert "No table" in ff.audit(fdr="20%", precision="70%").contradiction
    fdr = ff.audit(fdr="20%", flagged=500).metrics["fdr"]
    assert (fdr.low, fdr.high) == pytest.approx(proportion_confint(100, 500, method="wilson"))


@registered
@pytest.mark.parametrize("scale", [1, 10**3, 10**6])
def test_new_count_metrics_admit_their_own_table(scale):
    generator = np.random.default_rng(scale)
    for cells in generator.integers(1, 100 * scale, (8, 4)).tolist():
        truth = ff.audit(**dict(zip(TABLE, cells, strict=True))).metrics
        quoted = {name: f"{truth[name].value:.2f}" for name in ("jaccard", "g_squared", "mcc")}
        audit = ff.audit(**quoted, rows=sum(cells))
        assert audit.contradiction is None
        for name in ("fdr", "jaccard", "detection_rate"):
            assert audit.ranges[name].low <= truth[name].value <= audit.ranges[name].high


@registered
@pytest.mark.parametrize(("name", "true"), [("markedness", "0.74"), ("g_squared", "0.40")])
def test_a_new_count_metric_must_agree_with_the_four_counts(name, true):
    assert ff.audit(**TABLE, **{name: true}).contradiction is None
    assert "the only table" in ff.audit(**TABLE, **{name: "0.90"}).contradiction


@registered
def test_only_what_ignores_the_prevalence_carries_over_to_production():
    metrics = ff.audit(separation=0.6, lift=1.8, **BALANCED, prevalence="1%").metrics
    assert metrics["separation"].value == 0.6
    assert metrics["lift"].undefined


@registered
@pytest.mark.parametrize(
    ("auc", "rescaled", "sample", "raised"),
    [
        ("0.970", "0.940", RARE, ["roc-flatters"]),
        ("0.970", "94%", BALANCED, []),
        ("0.970", "0.940", {**BALANCED, "prevalence": "0.5%"}, ["roc-flatters"]),
        ("0.510", "0.020", BALANCED, ["no-better-than-baseline"]),
        ("0.200", "-0.600", BALANCED, ["inverted-score"]),
        ("0.9990", "0.9980", BALANCED, ["too-good-to-be-true"]),
    ],
)
def test_a_rescaled_metric_is_a_claim_on_its_base(auc, rescaled, sample, raised, tmp_path):
    base, audit = ff.audit(roc_auc=auc, **sample), ff.audit(somers_d=rescaled, **sample)
    assert codes(audit) == raised
    assert (audit.findings, audit.checks) == (base.findings, base.checks)
    assert audit.claims.keys() == {"somers_d", *sample}
    assert audit.metrics["somers_d"].value == audit.claims["somers_d"].value
    assert numbers(audit.metrics["somers_d"]) == pytest.approx(
        2 * numbers(base.metrics["roc_auc"]) - 1
    )
    assert ff.load(audit.save(tmp_path / "audit.json")).to_text() == audit.to_text()


@registered
def test_a_rescaled_metric_contradicts_a_base_that_it_cannot_match():
    audit = ff.audit(roc_auc="0.80", somers_d="0.90", **BALANCED)
    assert codes(audit) == ["impossible-claim"]
    assert (
        audit.contradiction == "No data gives ROC-AUC 0.80 and AR 0.90: AR 0.90 means ROC-AUC 0.95."
    )
    assert [audit.metrics[name].value for name in ("roc_auc", "somers_d")] == [0.8, 0.9]
    # 0.80 may be 0.805, and 0.61 may be 0.605.
    assert ff.audit(roc_auc="0.80", somers_d="0.61").contradiction is None
    assert ff.audit(roc_auc="0.80", somers_d="0.62").contradiction


@registered
def test_a_rescaled_metric_obeys_the_laws_of_its_base():
    rates = {"recall": "95%", "specificity": "95%"}
    assert "(from AR 0.60)" in ff.audit(somers_d="0.60", **rates).contradiction
    assert "(from informedness 0.60)" in ff.audit(informedness="0.60", **rates).contradiction
    assert ff.audit(somers_d="0.90", informedness="0.90", **rates).contradiction is None
    with pytest.raises(ff.InputError, match="cannot be below -1"):
        ff.audit(somers_d=-1.2)


def test_one_file_in_the_catalog_makes_a_flag_of_the_command(tmp_path):
    (tmp_path / "somers.py").write_text(
        "from fourfold.measures.catalog.ranking import roc_auc\n"
        "from fourfold.measures.spec import SIGNED, Rescaled, metric\n"
        "@metric(Rescaled, 'AR', 'higher', 'never', range=SIGNED, base=roc_auc)\n"
        "def somers_d(auc): return 2 * auc - 1\n"
    )
    program = (
        "import sys; from fourfold.measures import catalog; catalog.__path__.append('.')\n"
        "from fourfold.cli import main; main(sys.argv[1:])"
    )
    typed = ["audit", "--somers-d", "0.94", "--prevalence", "0.4%", "-o", "audit.json"]
    subprocess.run([sys.executable, "-c", program, *typed], cwd=tmp_path, check=True)
    saved = json.loads((tmp_path / "audit.json").read_text())
    assert [finding["code"] for finding in saved["findings"]] == ["roc-flatters"]
    assert saved["metrics"]["somers_d"]["baseline"] == 0

import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from fourfold.commands.audit.claims import COUNTS
from fourfold.errors import speaking_to_a_shell
from fourfold.tasks.claims import claimable

CELLS = ("caught", "false_alarms", "missed", "correct_passes")


def codes(audit):
    return [finding.code for finding in audit.findings]


def facts(tp, fp, fn, tn):
    """From the textbook definitions, for one table or arrays of them. Undefined is NaN."""
    tp, fp, fn, tn = (np.asarray(cell, dtype=float) for cell in (tp, fp, fn, tn))
    rows, positives, flagged, excess = tp + fp + fn + tn, tp + fn, tp + fp, tp * tn - fp * fn
    with np.errstate(all="ignore"):
        shares = {
            "accuracy": (tp + tn) / rows,
            "precision": tp / flagged,
            "recall": tp / positives,
            "specificity": tn / (tn + fp),
            "npv": tn / (tn + fn),
            "f1": 2 * tp / (positives + flagged),
            "prevalence": positives / rows,
            "balanced_accuracy": (tp / positives + tn / (tn + fp)) / 2,
            "mcc": np.clip(excess / np.sqrt(positives * flagged * (tn + fp) * (tn + fn)), -1, 1),
            "kappa": 2 * excess / (flagged * (fp + tn) + positives * (fn + tn)),
        }
    counts = {"rows": rows, "positives": positives, "flagged": flagged}
    return shares, counts | dict(zip(CELLS, (tp, fp, fn, tn), strict=True))


SHARES = list(facts(1, 1, 1, 1)[0])
cell = st.integers(0, 9).flatmap(lambda power: st.integers(0, 10**power))


@settings(max_examples=120)
@given(
    table=st.tuples(cell, cell, cell, cell).filter(any),
    digits=st.dictionaries(
        st.sampled_from(SHARES), st.sampled_from([1, 2, 3, 4, 8, 17]), min_size=1
    ),
    told=st.sets(st.sampled_from(["rows", "rows", "positives", "flagged", "caught"])),
    as_text=st.booleans(),
)
def test_rounded_metrics_always_admit_their_own_table(table, digits, told, as_text):
    shares, counts = facts(*table)
    claims = {
        name: f"{shares[name]:.{places}f}" if as_text else round(float(shares[name]), places)
        for name, places in {"accuracy": 1, **digits}.items()
        if not np.isnan(shares[name])
    }
    claims |= {name: int(counts[name]) for name in told}
    audit = ff.audit(**claims, costs=ff.Costs(miss=7, flag=2))
    assert audit.contradiction is None
    truth = shares | counts
    truth["cost"] = (7 * table[2] + 2 * counts["flagged"]) * audit.priced_rows / counts["rows"]
    for name, span in audit.ranges.items():
        if not np.isnan(value := truth.get(name, np.nan)):
            slack = 1e-12 * max(value, 1)
            assert span.low - slack <= value <= span.high + slack, name
    if audit.counts:
        assert tuple(vars(audit.counts).values()) == table
    assert audit.to_text()


def test_small_claims_get_exactly_the_tables_that_a_full_search_finds():
    rows, generator, verdicts = 24, np.random.default_rng(0), set()
    tables = [(*three, rows - sum(three)) for three in itertools.product(range(rows + 1), repeat=3)]
    shares, counts = facts(*np.array([table for table in tables if table[3] >= 0]).T)
    for _ in range(120):
        names = generator.choice(SHARES[:6] + SHARES[7:], generator.integers(1, 4), replace=False)
        claims = {name: generator.integers(20, 100) / 100 for name in names}
        fits = np.all([abs(shares[name] - claims[name]) <= 0.005 + 1e-12 for name in names], axis=0)
        audit = ff.audit(rows=rows, **{name: f"{value:.2f}" for name, value in claims.items()})
        verdicts.add(fits.any())
        assert ("impossible-claim" in codes(audit)) == (not fits.any()), claims
        for name in CELLS if fits.any() else ():
            span = audit.ranges[name]
            assert (span.low, span.high) == (counts[name][fits].min(), counts[name][fits].max())
    assert verdicts == {True, False}


@pytest.mark.parametrize("seed", range(25))
def test_the_metrics_of_real_rows_never_break_a_law(seed):
    generator = np.random.default_rng(seed)
    rows, places = int(generator.choice([2, 3, 10, 200])), int(generator.choice([1, 2, 6]))
    truth = np.append([0, 1], generator.random(rows - 2) < generator.random()).astype(int)
    score = 1 / (1 + np.exp(-generator.normal(truth * generator.normal(0, 3)).round(seed % 3)))
    misses = generator.standard_t(1 + seed % 4, rows) * (generator.random(rows) < 0.7) + seed % 2
    ranked = {
        "roc_auc": sk.roc_auc_score(truth, score),
        "average_precision": min(sk.average_precision_score(truth, score), 1),
        "brier": sk.brier_score_loss(truth, score),
        "log_loss": sk.log_loss(truth, score),
        "recall": sk.recall_score(truth, score >= 0.5),
        "precision": sk.precision_score(truth, score >= 0.5, zero_division=0),
        "accuracy": sk.accuracy_score(truth, score >= 0.5),
    }
    sizes = {"mae": abs(misses).mean(), "mse": (misses**2).mean(), "bias": misses.mean()}
    sizes |= {"rmse": sizes["mse"] ** 0.5, "max_error": abs(misses).max()}
    sizes["median_absolute_error"] = np.median(abs(misses))
    for figures, more in [(ranked, {"positives": truth.sum(), "threshold": 0.5}), (sizes, {})]:
        claims = {name: f"{value:.{places}f}" for name, value in figures.items()}
        assert ff.audit(rows=rows, **claims, **more).contradiction is None


@pytest.mark.parametrize(
    ("claims", "code", "says", "ask"),
    [
        (
            {"accuracy": 0.961, "rows": 1000, "positives": 40},
            "accuracy-trap",
            "scores 96%, and recall could be as low as 1 in 40",
            "the four counts",
        ),
        (
            {"accuracy": "96.1%", "negatives": 960, "positives": 40},
            "accuracy-trap",
            "1 in 40",
            "the four counts",
        ),
        (
            {"roc_auc": 0.97, "prevalence": "1 in 250"},
            "roc-flatters",
            "0.4%",
            "PR-AUC and a threshold sweep",
        ),
        (
            {"roc_auc": 0.97, "prevalence": 1 / 250},
            "roc-flatters",
            "0.4%",
            "PR-AUC and a threshold sweep",
        ),
        (
            {"mae": 3.8, "max_error": 142},
            "outlier-dominates",
            "37 times",
            "RMSE and the sorted residuals",
        ),
        (
            {"accuracy": "100%", "measured_on": "train"},
            "scored-on-training-rows",
            "trained on",
            "a score on an untouched test set",
        ),
        (
            {"accuracy": 1.0, "measured_on": "train"},
            "scored-on-training-rows",
            "trained on",
            "a score on an untouched test set",
        ),
    ],
)
def test_the_worked_claims(claims, code, says, ask):
    [finding] = ff.audit(**claims).findings
    assert (finding.code, finding.ask_for) == (code, ask)
    assert says in finding.message


def test_the_worked_counts():
    first = ff.audit(caught=40, false_alarms=10, missed=60, correct_passes=9890).metrics
    assert (first["precision"].value, first["recall"].value) == (0.8, 0.4)
    ends = first["recall"].low, first["recall"].high
    assert ends == pytest.approx(proportion_confint(40, 100, method="wilson"))

    counts = dict(zip(CELLS, (4633, 342, 458, 4567), strict=True))
    second = ff.audit(**counts, costs=ff.Costs(miss=15000, currency="INR"))
    values = {name: second.metrics[name].value for name in ("precision", "recall", "accuracy")}
    assert values == pytest.approx(
        {"precision": 0.931, "recall": 0.910, "accuracy": 0.92}, abs=5e-4
    )
    assert second.metrics["f1"].value == pytest.approx(9266 / 10066)
    assert "₹68,70,000" in second.to_text()

    third = ff.audit(rows=100, positives=26, flagged=20, caught=13).to_dict()
    assert third["counts"] == dict(zip(CELLS, (13, 7, 13, 67), strict=True))
    assert [third["metrics"][name]["value"] for name in ("precision", "recall")] == [0.65, 0.5]


def test_rounded_metrics_can_fix_the_counts():
    audit = ff.audit(rows=100, positives=26, precision="67%", recall="46%")
    assert tuple(vars(audit.counts).values()) == (12, 6, 14, 68)
    assert audit.metrics["accuracy"].baseline == 0.74


@pytest.mark.parametrize(
    ("written", "low", "high"),
    [
        (0.8, 0.75, 0.85),
        ("0.80", 0.795, 0.805),
        ("80%", 0.795, 0.805),
        ("96.1 %", 0.9605, 0.9615),
        (1.0, 0.95, 1),
        (1, 0.95, 1),
        ("100%", 0.995, 1),
        (np.float32(0.961), 0.9605, 0.9615),
        (4e-5, 3.5e-5, 4.5e-5),
    ],
)
def test_the_digits_decide_the_rounding(written, low, high):
    claim = ff.audit(recall=written).claims["recall"]
    assert (claim.low, claim.high) == pytest.approx((low, high), abs=3e-7)


def test_a_billion_rows_are_bounded_to_the_row():
    audit = ff.audit(accuracy="96.1%", rows=10**9, positives=40_000_000)
    assert (audit.ranges["caught"].low, audit.ranges["false_alarms"].high) == (500_000, 39_500_000)
    table = (31_234_567, 8_765_431, 8_765_433, 951_234_569)
    claims = {name: float(facts(*table)[0][name]) for name in ("recall", "mcc")}
    assert (
        tuple(vars(ff.audit(**claims, rows=10**9, positives=40_000_000).counts).values()) == table
    )


@pytest.mark.parametrize(
    ("claims", "says"),
    [
        ({"accuracy": "99%", "recall": "50%", "prevalence": "10%", "npv": "95%"}, "at most"),
        ({"recall": "99%", "rows": 1000, "prevalence": "1%"}, "If that prevalence is production's"),
        ({"precision": "90%", "recall": "50%", "f1": "80%"}, "F1 80%"),
        ({"positives": 40, "recall": "91%"}, "whole counts"),
        ({"rows": 100, "accuracy": "96.5%"}, "whole counts"),
        ({"rows": 100, "caught": 1, "missed": 2, "false_alarms": 3, "correct_passes": 4}, "94"),
        ({"rows": 10**9, "recall": "90%", "specificity": "90%", "mcc": "0.95"}, "MCC"),
        ({"recall": "90%", "specificity": "90%", "balanced_accuracy": "80%"}, "balanced"),
        ({"accuracy": "60%", "kappa": "0.70"}, "kappa"),
        ({"recall": "95%", "specificity": "95%", "roc_auc": "0.80"}, "ROC curve"),
        ({"recall": "20%", "specificity": "50%", "roc_auc": "0.90"}, "ROC curve"),
        ({"prevalence": "50%", "average_precision": "0.10"}, "worst order"),
        ({"brier": 0.2, "log_loss": 0.05}, "never below"),
        ({"mae": 3.8, "rmse": 3.1}, "never below MAE"),
        ({"rmse": 3.0, "mse": 20}, "square root"),
        ({"mae": 3.8, "max_error": 2.5}, "largest miss"),
        ({"mae": 1.0, "bias": -2.0}, "bias"),
        ({"mae": 1.0, "rmse": 5.0, "max_error": 10}, "too small"),
        ({"mae": 1.0, "max_error": 142, "rows": 100}, "alone"),
        ({"rmse": 3.0, "max_error": 142, "rows": 100}, "alone"),
    ],
)
def test_impossible_claims(claims, says):
    audit = ff.audit(**claims)
    assert codes(audit)[0] == "impossible-claim"
    assert says in audit.findings[0].message
    assert audit.counts is None
    assert "passed" not in audit.checks.values()


BALANCED = {"rows": 2000, "positives": 1000}
RARE = {"rows": 10_000, "positives": 100}


@pytest.mark.parametrize(
    ("claims", "raised"),
    [
        ({"accuracy": "97%"}, ["accuracy-trap"]),
        ({"accuracy": "97%", **BALANCED}, []),
        ({"accuracy": "99.8%", "precision": "90%", "recall": "90%"}, []),
        ({"accuracy": "51%", **BALANCED}, ["no-better-than-baseline"]),
        ({"accuracy": "97%", **RARE}, ["no-better-than-baseline", "accuracy-trap"]),
        ({"accuracy": "97%", "recall": "90%", **RARE}, ["accuracy-trap"]),
        ({"roc_auc": 0.97}, ["roc-flatters"]),
        ({"roc_auc": 0.97, **BALANCED}, []),
        ({"roc_auc": 0.97, "average_precision": 0.8, **RARE}, []),
        ({"roc_auc": 0.97, "average_precision": 0.2, **RARE}, ["roc-flatters"]),
        ({"roc_auc": 0.97, "recall": "70%", "precision": "70%", **RARE}, []),
        ({"roc_auc": 0.52, **BALANCED}, ["no-better-than-baseline"]),
        ({"roc_auc": 0.2, **BALANCED}, ["inverted-score"]),
        ({"roc_auc": 0.999, **BALANCED}, ["too-good-to-be-true"]),
        ({"recall": "75%", "rows": 500, "positives": 8}, ["few-positives"]),
        ({"mae": 2.3}, ["outlier-dominates"]),
        ({"mae": 3.8, "rmse": 14.5}, ["outlier-dominates"]),
        ({"rmse": 14.5, "max_error": 142.3, "rows": 100}, ["outlier-dominates"]),
        ({"mae": 2.3, "rmse": 3.0, "r2": 0.9}, []),
        ({"mae": 2.3, "max_error": 7.6}, []),
        ({"r2": -0.2}, ["no-better-than-baseline"]),
    ],
)
def test_a_trap_is_raised_unless_the_claim_rules_it_out(claims, raised):
    assert codes(ff.audit(**claims)) == raised


def test_the_open_questions():
    def still_open(**claims):
        return [question.key for question in ff.audit(**claims).questions if question.open]

    assert still_open(accuracy="97%") == ["metric", "balance", "data", "threshold", "baseline"]
    assert still_open(recall=0.7, precision=0.7, threshold=0.3, measured_on="test", **RARE) == []


def test_a_question_is_shown_only_for_a_task_that_it_applies_to():
    assert "What threshold?" in ff.audit(accuracy=0.9).to_text()
    many, regression = ff.audit(macro_f1=0.9).to_text(), ff.audit(mae=3).to_text()
    assert "What class balance?" in many
    assert "What threshold?" not in many
    assert "What class balance?" not in regression


def test_a_claim_gets_the_interval_and_baseline_of_its_sample():
    accuracy = ff.audit(accuracy=0.961, rows=1000, positives=40).metrics["accuracy"]
    wanted = (*proportion_confint(961, 1000, method="wilson"), 0.96)
    assert (accuracy.low, accuracy.high, accuracy.baseline) == pytest.approx(wanted)


def test_the_cost_spans_the_tables_that_fit():
    audit = ff.audit(
        accuracy=0.961, rows=1000, positives=40, costs=ff.Costs(miss=500, false_alarm=20)
    )
    assert (audit.ranges["cost"].low, audit.ranges["cost"].high) == (39 * 20, 39 * 500)
    assert audit.cost_without_model == 960 * 20


@pytest.mark.parametrize("name", claimable())
def test_every_figure_can_be_claimed_alone(name):
    about_the_sample = name in ("rows", "positives", "negatives", "prevalence")
    audit = ff.audit(
        **{"accuracy": 1.0 if about_the_sample else None, name: 1 if name in COUNTS else 0.5}
    )
    assert name in json.loads(audit.to_json())["claims"]
    assert max(map(len, audit.to_text().splitlines())) <= 80


@pytest.mark.parametrize(
    ("claims", "says"),
    [
        ({}, "no claim"),
        ({"accuracy": 97}, "97%"),
        ({"accuracy": "high"}, "needs a number"),
        ({"accuracy": float("nan")}, "needs a number"),
        ({"mae": -1}, "below 0"),
        ({"sensitivity": 0.9}, "use recall"),
        ({"acuracy": 0.9}, "accuracy"),
        ({"accuracy": 0.9, "rows": 10, "positives": 20}, "more than"),
        ({"accuracy": 0.9, "rows": 10.5}, "whole number"),
        ({"accuracy": 0.9, "positives": "4%"}, "as prevalence="),
        ({"accuracy": 0.9, "mae": 3}, "different kinds"),
        ({"mae": 3, "task": "binary"}, "leave out task="),
        ({"mae": 3, "costs": ff.Costs(over=1)}, "can be priced"),
        ({"accuracy": 0.9, "rows": 9, "positives": 0, "prevalence": 0.5}, "can restate"),
        ({"accuracy": 0.9, "measured_on": "all"}, "train or test"),
        ({"accuracy": 0.9, "costs": ff.Costs(miss="amount")}, "one number"),
    ],
)
def test_bad_claims_are_refused_with_the_fix(claims, says):
    with pytest.raises(ff.InputError, match=says) as refusal:
        ff.audit(**claims)
    assert "--" not in str(refusal.value)
    with speaking_to_a_shell(), pytest.raises(ff.InputError) as refusal:
        ff.audit(**claims)
    assert "=" not in str(refusal.value)

"""An audit at the real share of positives: the base-rate trap, restating, and the no-model rule."""

import math

import numpy as np
import pytest

import fourfold as ff

PRICES = ff.Costs(miss=300, flag=4)
TABLE = {"caught": 170, "false_alarms": 12, "missed": 30, "correct_passes": 288}


def text(audit):
    return " ".join(audit.to_text().split())


def bayes(recall, specificity, prevalence):
    return recall * prevalence / (recall * prevalence + (1 - specificity) * (1 - prevalence))


@pytest.mark.parametrize(
    ("claims", "says"),
    [
        ({"recall": "98%", "specificity": "97%", "prevalence": "1 in 500"}, "only 6.1% of"),
        ({"recall": "98%", "false_alarm_rate": "3%", "prevalence": "0.2%"}, "about 15 false"),
        ({"specificity": "97.0%", "rows": 50_000, "positives": 100}, "at most 6.4% of"),
        ({"recall": "98%", "accuracy": "97.0%", "prevalence": "0.20%"}, "accuracy 97.0% may"),
        ({"recall": "98%", "balanced_accuracy": "97.5%", "prevalence": "0.20%"}, "at most"),
        ({"caught": 98, "missed": 2, "false_alarms": 1497, "rows": 50_000}, "specificity 97%"),
        ({**TABLE, "prevalence": "1%"}, "only 17.7% of"),
        (
            {
                "recall": "85%",
                "precision": "93%",
                "rows": 500,
                "positives": 200,
                "prevalence": 0.01,
            },
            "precision 93% may",
        ),
    ],
)
def test_good_rates_and_a_poor_precision(claims, says):
    [finding] = (one for one in ff.audit(**claims).findings if one.code == "base-rate")
    assert says in finding.message


@pytest.mark.parametrize(
    ("claims", "status"),
    [
        ({"recall": "98%", "specificity": "97%", "prevalence": "20%"}, "passed"),
        ({"recall": "90%", "specificity": "99.99%", "prevalence": "0.2%"}, "passed"),
        ({"recall": "98%", "precision": "6%", "prevalence": "0.2%"}, "passed"),
        ({"recall": "60%", "specificity": "60%", "prevalence": "1%"}, "passed"),
        ({**TABLE, "prevalence": "25%"}, "passed"),
        ({"recall": "98%", "specificity": "97%"}, "not checked"),
        ({"recall": "98%", "prevalence": "0.2%"}, "not checked"),
        ({"roc_auc": 0.9, "prevalence": "0.2%"}, "not checked"),
        ({**TABLE, "false_alarms": 0, "prevalence": "0.1%"}, "not checked"),
    ],
)
def test_no_base_rate_trap_without_evidence_of_one(claims, status):
    assert ff.audit(**claims).checks["base-rate"] == status


def test_four_counts_are_restated_as_a_report_restates_their_rows():
    truth, flags = (np.repeat(row, list(TABLE.values())) for row in ([1, 0, 1, 0], [1, 1, 0, 0]))
    report = ff.evaluate(truth=truth, prediction=flags, prevalence="1%", costs=PRICES)
    audit = ff.audit(**TABLE, prevalence="1%", costs=PRICES)
    assert vars(audit.counts) == pytest.approx(vars(report.counts))
    for name in ("precision", "npv", "accuracy", "recall", "f1"):
        ours, theirs = audit.metrics[name], report.metrics[name]
        assert (ours.value, ours.low, ours.high) == pytest.approx(
            (theirs.value, theirs.low, theirs.high)
        )
    assert audit.metrics["cost"].value == pytest.approx(0.75 * 300 + (4.25 + 19.8) * 4)
    assert (audit.prevalence, audit.test_prevalence, audit.positives) == (0.01, 0.4, 200)
    assert "Restated for 1% positives; the test held 40%" in text(audit)
    assert audit.checks["few-positives"] == audit.checks["impossible-claim"] == "passed"


@pytest.mark.parametrize("prevalence", [None, "1.00%"])
@pytest.mark.parametrize("prices", [PRICES, ff.Costs(miss=9, false_alarm=2, correct_pass=-1)])
@pytest.mark.parametrize("cells", [(170, 12, 30, 288), (40, 160, 10, 9790), (7, 0, 0, 90)])
def test_four_counts_cost_what_their_rows_cost_in_a_report(cells, prices, prevalence):
    truth, flags = (np.repeat(row, cells) for row in ([1, 0, 1, 0], [1, 1, 0, 0]))
    given = {"costs": prices, "prevalence": prevalence, "level": 0.9}
    theirs = ff.evaluate(truth=truth, prediction=flags, **given).metrics["cost"]
    ours = ff.audit(**dict(zip(TABLE, cells, strict=True)), **given).metrics["cost"]
    assert (ours.value, ours.low, ours.high, ours.baseline) == pytest.approx(
        (theirs.value, theirs.low, theirs.high, theirs.baseline)
    )


def test_restated_intervals_cover_the_truth():
    generator, covered = np.random.default_rng(0), []
    truth = {"precision": bayes(0.85, 0.96, 0.01), "cost": 0.75 * 300 + (4.25 + 19.8) * 4}
    for caught, alarms in generator.binomial([200, 300], [0.85, 0.04], (120, 2)).tolist():
        counts = {"caught": caught, "false_alarms": alarms, "rows": 500, "positives": 200}
        metrics = ff.audit(**counts, prevalence="1%", costs=PRICES).metrics
        covered.append([metrics[name].low <= truth[name] <= metrics[name].high for name in truth])
    assert np.mean(covered, 0).min() >= 0.92


def test_rounded_rates_are_restated_and_scores_are_not(tmp_path):
    sizes = {"positives": 5000, "negatives": 5000, "prevalence": "2%"}
    audit = ff.audit(recall="90%", specificity="95%", average_precision=0.98, roc_auc=0.98, **sizes)
    precision, span = audit.metrics["precision"], audit.ranges["precision"]
    assert precision.value == pytest.approx(bayes(0.9, 0.95, 0.02))
    assert (span.low, span.high) == pytest.approx(
        (bayes(0.895, 0.945, 0.02), bayes(0.905, 0.955, 0.02))
    )
    assert precision.low < span.low < span.high < precision.high
    assert audit.metrics["roc_auc"].value == 0.98
    assert math.isnan(audit.metrics["average_precision"].value)
    assert ff.load(audit.save(tmp_path / "audit.json")).to_text() == audit.to_text()
    assert ff.audit(accuracy="90%", **sizes).metrics["accuracy"].undefined


def test_a_prevalence_that_agrees_changes_nothing():
    told, untold = (ff.audit(**TABLE, prevalence=given) for given in ("40%", None))
    assert (told.counts, told.test_prevalence, told.findings) == (untold.counts, None, ())
    assert repr(told.metrics) == repr(untold.metrics)


def test_restating_hides_no_contradiction_and_needs_both_classes():
    audit = ff.audit(recall="91%", rows=80, positives=40, prevalence="1%")
    assert "recall 91%" in audit.contradiction
    assert "prevalence" not in audit.contradiction
    with pytest.raises(ff.InputError, match="positives and negatives"):
        ff.audit(accuracy="90%", rows=80, positives=0, prevalence="1%")


@pytest.mark.parametrize(
    ("claims", "says"),
    [
        (TABLE, "flagging everyone costs 2,000, which is cheaper than the model."),
        ({"recall": "80%", "prevalence": "40%"}, "flagging everyone costs 4,000, which is cheaper"),
        ({**TABLE, "prevalence": "0.01%"}, "flagging nothing costs 15, which is cheaper"),
        ({"accuracy": "99%", "prevalence": "1.0%"}, "which may be cheaper than the model."),
        ({**TABLE, "prevalence": "1%"}, "flagging nothing costs 1,500."),
    ],
)
def test_the_cheaper_rule_without_a_model_is_named(claims, says):
    said = text(ff.audit(**claims, costs=PRICES))
    assert says in said
    assert "Nothing in the claim" not in said

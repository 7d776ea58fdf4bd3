"""What intervals say about tiny, perfect and lopsided samples."""

import math

import numpy as np
import pytest
from reference import EXAMPLES, edge_case

import fourfold as ff

COSTS = ff.Costs(miss=10, flag=1)


def scored(rows=300):
    rng = np.random.default_rng(0)
    truth = rng.random(rows) < 0.2
    return {"truth": truth, "score": 1 / (1 + np.exp(2 - 2 * truth - rng.normal(size=rows)))}


def ends(report):
    return np.array([(each.low, each.high) for each in report.metrics.values()])


@pytest.mark.parametrize("name", ["delong_one_positive", "bootstrap_no_positives"])
def test_one_positive_gives_roc_auc_but_no_interval(name):
    case = edge_case(name)
    auc = ff.evaluate(truth=case["input"]["y"], score=case["input"]["score"]).metrics["roc_auc"]
    assert auc.value == pytest.approx(case["expected"]["roc_auc"])
    assert math.isnan(auc.low)
    assert "no interval" in auc.method


def test_a_perfect_sample_is_not_called_certain():
    truth = [0] * 20 + [1] * 5
    metrics = ff.evaluate(truth=truth, score=np.array(truth, dtype=float), costs=COSTS).metrics
    assert metrics["precision"].low == pytest.approx(0.5655, abs=1e-4)
    for name in ("balanced_accuracy", "f1", "mcc", "kappa", "roc_auc", "average_precision"):
        assert 0.4 < metrics[name].low < 0.9
        assert metrics[name].high == pytest.approx(1)
    assert metrics["brier"].high > 0.05
    assert metrics["log_loss"].high > 0.1
    assert metrics["cost"].high > metrics["cost"].value + 2 * COSTS.miss


def test_one_huge_miss_stretches_the_high_end_and_is_called_unreliable():
    data = EXAMPLES / "delivery.csv"
    usual, spoilt = (
        ff.evaluate(data, truth=truth, prediction="predicted").metrics["mae"]
        for truth in ("minutes", "minutes_festival")
    )
    assert usual.caution is None
    assert "unreliable" in spoilt.caution
    assert usual.value / 2 < spoilt.low < usual.value
    assert spoilt.high > 2 * spoilt.value


def test_one_cluster_gives_a_mean_no_interval():
    metrics = ff.evaluate(**scored(), cluster=[1] * 300, costs=COSTS).metrics
    assert all(math.isnan(metrics[name].low) for name in ("brier", "log_loss", "cost", "roc_auc"))


def test_grades_bound_their_mean_and_equal_grades_give_no_interval():
    assert ff.evaluate(grade=[5.0] * 19 + [1.0]).metrics["mean_grade"].high == 5
    assert math.isnan(ff.evaluate(grade=[4.0] * 9).metrics["mean_grade"].low)


def test_equal_weights_change_no_interval():
    plain, weighted = (
        ff.evaluate(**scored(), weight=weight) for weight in (None, np.full(300, 7.0))
    )
    assert ends(weighted) == pytest.approx(ends(plain), rel=1e-6, nan_ok=True)


def test_copies_within_a_cluster_narrow_no_interval():
    once = ff.evaluate(**scored())
    copies = {name: np.repeat(values, 5) for name, values in scored().items()}
    repeated = ff.evaluate(**copies, cluster=np.repeat(np.arange(300), 5))
    ratios = np.diff(ends(repeated)) / np.diff(ends(once))
    assert np.nanmin(ratios) > 0.85
    assert np.nanmedian(ratios) < 1.1


def test_a_higher_level_holds_the_lower_ones_interval():
    narrow, wide = (
        ends(ff.evaluate(**scored(), costs=COSTS, level=level)) for level in (0.8, 0.99)
    )
    printed = ~np.isnan(narrow[:, 0])
    assert printed.sum() > 12
    assert (wide[printed, 0] < narrow[printed, 0]).all()
    assert (wide[printed, 1] > narrow[printed, 1]).all()

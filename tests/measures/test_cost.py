"""Every cost has the same interval, whoever asks for it."""

from dataclasses import astuple

import numpy as np
import pytest

import fourfold as ff
from fourfold.engine.counts import Counts
from fourfold.measures.cost import CountedCost, flat_cost_estimate, unit_jackknife
from fourfold.measures.counts import CountTable
from fourfold.measures.pricing import flat_prices

TABLES = [(33, 368, 12, 9587), (5, 20, 0, 175), (1, 3, 0, 50), (40, 10, 25, 60)]
PRICES = [ff.Costs(miss=900, flag=40), ff.Costs(miss=100, flag=10, correct_pass=-2)]


def evaluated(cells, **options):
    truth, flagged = np.repeat([1, 0, 1, 0], cells), np.repeat([1, 1, 0, 0], cells)
    return ff.evaluate(truth=truth, prediction=flagged, **options)


@pytest.mark.parametrize("costs", PRICES)
@pytest.mark.parametrize("cells", TABLES)
def test_four_counts_cost_what_their_rows_do(cells, costs):
    counts = Counts(*np.array(cells, dtype=float)[:, None])
    [own] = flat_cost_estimate(CountTable(counts, counts), flat_prices(costs), 0.95)
    assert own == evaluated(cells, costs=costs).metrics["cost"]


def ends(estimate):
    return pytest.approx((estimate.value, estimate.low, estimate.high), rel=1e-9)


@pytest.mark.parametrize("cells", TABLES)
def test_restated_counts_cost_what_their_restated_rows_do(cells):
    rows, total, positives = np.array(cells, dtype=float), sum(cells), cells[0] + cells[2]
    weight = np.tile([0.02 * total / positives, 0.98 * total / (total - positives)], 2)
    table = CountTable(*(Counts(*(rows * weight**power)[:, None]) for power in (1, 2)))
    [own] = flat_cost_estimate(table, flat_prices(PRICES[0]), 0.95, fixed_prevalence=True)
    report = evaluated(cells, costs=PRICES[0], prevalence=0.02)
    assert (own.value, own.low, own.high) == ends(report.metrics["cost"])


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.1}, {"weight": np.arange(421) % 5 + 1}])
def test_following_the_labels_costs_what_the_labels_do(options):
    report = evaluated((30, 20, 6, 365), costs=PRICES[0], **options)
    cost = report.decision.cost
    assert report.decision.rule == "predictions"
    assert (cost.value, cost.low, cost.high) == ends(report.metrics["cost"])


def test_a_given_prevalence_leaves_the_variance_of_a_stratified_sample():
    counts = Counts(*np.array([[700.0], [300.0], [300.0], [2700.0]]))
    counted = CountedCost.of(CountTable(counts, counts), flat_prices(PRICES[0]))
    within_classes = 1000 * 0.7 * 0.3 * (900 - 40) ** 2 + 3000 * 0.1 * 0.9 * 40**2
    variance = counted.jackknife(fixed_prevalence=True).spread().variance
    assert variance == pytest.approx(within_classes, rel=0.003)


@pytest.mark.parametrize("fixed_prevalence", [False, True])
@pytest.mark.parametrize("cells", TABLES[1:])
def test_leaving_out_counted_rows_is_leaving_out_each_row(cells, fixed_prevalence):
    counts, prices = Counts(*map(float, cells)), flat_prices(PRICES[1])
    weight = np.eye(2)[np.repeat([1, 0, 1, 0], cells)]
    cost = weight * np.repeat(prices.per_outcome.cells, cells)[:, None]
    by_row = unit_jackknife(cost, weight, fixed_prevalence).spread()
    counted = CountedCost.of(CountTable(counts, counts), prices).jackknife(fixed_prevalence)
    assert np.array(astuple(counted.spread())) == pytest.approx(np.array(astuple(by_row)))


def test_flagging_everyone_at_one_price_has_a_known_cost():
    decision = evaluated((3, 20, 30, 47), costs=PRICES[0]).decision
    assert decision.rule == "flag_everyone"
    assert ends(decision.cost) == (4000, 4000, 4000)

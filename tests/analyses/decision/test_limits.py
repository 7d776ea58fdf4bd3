"""A capacity, a least precision and a least recall."""

import re

import numpy as np
import polars as pl
import pytest
from reference import EXAMPLES

import fourfold as ff

FRAUD = pl.read_csv(EXAMPLES / "fraud.csv")
PRICES = ff.Costs(miss=15_000, flag=300)


def decide(data=FRAUD, **options):
    return ff.evaluate(data, truth="fraud", score="score", **options).decision


@pytest.mark.parametrize("capacity", [200, "2%"])
def test_a_capacity_alone_is_filled_with_the_top_scores(capacity):
    decision = decide(capacity=capacity)
    assert (decision.counts.flagged, decision.counts.caught) == (200, 29)
    assert decision.cost.undefined == decision.saving.undefined == "no prices were given"


@pytest.mark.parametrize("seed", range(27))
def test_limits_are_kept_whenever_brute_force_can_keep_them(seed):
    generator = np.random.default_rng(seed)
    truth = generator.random(500) < 0.2
    scores = generator.normal(1.5 * truth).round([0, 1, 8][seed % 3])
    capacity = int(generator.integers(20, 300))
    precision, recall = (generator.choice([0, 0.3, 0.5, 0.7]) for _ in range(2))
    amounts = generator.lognormal(1.5, 1, 500)
    costs = [None, ff.Costs(miss=6, flag=1), ff.Costs(miss=amounts, flag=1)][seed // 3 % 3]

    def keeps(flagged):
        caught = np.sum(flagged & truth)
        enough = caught >= max(precision * flagged.sum(), recall * truth.sum()) - 1e-9
        return enough and flagged.sum() <= capacity

    possible = [scores >= cut for cut in np.unique(scores) if keeps(scores >= cut)]
    limits = {"capacity": capacity, "min_precision": precision, "min_recall": recall}
    if (precision or recall) and not possible:
        with pytest.raises(ff.InputError, match="No threshold gives"):
            ff.evaluate(truth=truth, score=scores, costs=costs, **limits)
        return
    decision = ff.evaluate(truth=truth, score=scores, costs=costs, **limits).decision
    flagged = decision.apply(scores, **({"miss": amounts} if decision.row_prices else {}))
    assert keeps(flagged)
    assert flagged.sum() == decision.counts.flagged
    if costs is None:
        assert decision.counts.caught == max(np.sum(each & truth) for each in possible)
    else:
        possible += [] if recall else [scores > np.inf]
        bills = [each.sum() + np.sum(costs.miss * (truth & ~each)) for each in possible]
        assert decision.hindsight.cost == pytest.approx(min(bills))


def test_a_least_recall_alone_flags_the_fewest_and_only_just_holds():
    decision = decide(min_recall=0.8)
    assert decision.counts.flagged == 600
    [floor] = decision.floors
    assert floor.observed == 0.8
    assert 0.3 < floor.chance < 0.7
    assert decide(min_recall=0.2, costs=PRICES).floors[0].chance > 0.99


def test_the_best_that_can_be_had_can_be_had():
    with pytest.raises(ff.InputError) as refusal:
        decide(min_precision=0.5, min_recall=0.8)
    offers = re.findall(r"precision ([\d.]+%) and recall ([\d.]+%)", refusal.value.found)
    assert len(offers) == 2
    for precision, recall in offers:
        assert decide(min_precision=precision, min_recall=recall).rule == "score"
    with pytest.raises(ff.InputError, match="takes 600 reviews"):
        decide(min_recall=0.8, capacity=100)


def test_a_tie_too_large_for_the_capacity_is_not_split():
    report = ff.evaluate(truth=[1, 1, 0, 0], score=[0.9, 0.9, 0.9, 0.1], capacity=2)
    assert report.decision.rule == "flag_nothing"
    assert "fits the capacity" in report.to_text()


def test_under_a_cap_the_rule_without_a_model_flags_at_random():
    costs = ff.Costs(flag=50, miss=500)
    churn = {"truth": "churned", "score": "score", "costs": costs, "capacity": 20}
    decision = ff.evaluate(EXAMPLES / "churn.csv", **churn).decision
    assert decision.without_model_rule == "random"
    assert decision.without_model == pytest.approx(0.8 * 13_000 + 0.2 * 5000)
    assert (decision.counts.flagged, decision.counts.caught) == (20, 13)


def test_more_capacity_is_worth_something_only_while_it_binds():
    tight, ample = (decide(costs=PRICES, capacity=rows).capacity for rows in (100, 5000))
    assert (tight.binds, tight.more_rows, ample.binds) == (True, 25, False)
    assert tight.more_saving == pytest.approx(tight.more_caught * 15_000 - 25 * 300)


@pytest.mark.parametrize(
    ("days", "capacity", "rows"),
    [(20, "10/day", 200), (28, "50/week", 200), (10, "70/week", 100), (59, "100/month", 200)],
)
def test_a_capacity_for_each_period(days, capacity, rows):
    dates = np.datetime64("2025-01-01") + (np.arange(10_000) % days).astype("m8[D]")
    decision = decide(time=dates, capacity=capacity)
    assert decision.counts.flagged == decision.capacity.rows == rows
    if capacity == "10/day":
        flagged = dates[decision.apply(FRAUD)]
        assert decision.capacity.busiest == np.unique(flagged, return_counts=True)[1].max()


@pytest.mark.parametrize("time", [None, np.arange(10_000)])
def test_a_daily_capacity_needs_dates(time):
    with pytest.raises(ff.InputError, match="needs the date of each row"):
        decide(capacity="10/day", time=time)

"""The decision at flat prices, against worked figures, R and brute force."""

import numpy as np
import polars as pl
import pytest
from reference import EXAMPLES, reference_entries
from scipy.special import expit, logit
from scipy.stats import norm

import fourfold as ff

CHURN = {"truth": "churned", "score": "score", "costs": ff.Costs(flag=50, miss=500)}


def binormal(seed, rows=1000, share=0.05, gap=1.8):
    generator = np.random.default_rng(seed)
    truth = generator.random(rows) < share
    evidence = generator.normal(gap * truth)
    return truth, expit(logit(share) + gap * evidence - gap**2 / 2)


def bill(truth, flagged, costs, weight=1.0):
    if_flagged = costs.flag + np.where(truth, costs.caught, costs.false_alarm)
    if_passed = np.where(truth, costs.miss, costs.correct_pass)
    return np.sum(weight * np.where(flagged, if_flagged, if_passed))


def test_the_worked_churn_figures():
    report = ff.evaluate(EXAMPLES / "churn.csv", **CHURN, sweep=[0.05, 0.1, 0.3, 0.5, 0.7, 0.9])
    decision = report.decision
    assert [row.cost for row in report.sweep] == [3200, 3750, 6150, 7900, 9500, 11650]
    assert (decision.flag_nothing, decision.flag_everyone) == (13_000, 5000)
    assert (decision.without_model, decision.without_model_rule) == (5000, "flag_everyone")
    assert decision.hindsight.threshold == pytest.approx(0.081666, abs=1e-6)
    assert decision.hindsight.cost == 2950
    even = decision.alternative("break_even")
    assert (even.threshold, decision.without_model - even.cost) == (0.1, 1250)
    assert decision.alternative("today").cost == 7900
    assert decision.cost.value > decision.hindsight.cost
    assert decision.saving.value == 5000 - decision.cost.value
    assert decision.similar[0] < decision.threshold < decision.similar[1]


def test_rupees_are_grouped_in_lakhs():
    sizes = [4633, 342, 458, 4567]
    truth, labels = np.repeat([1, 0, 1, 0], sizes), np.repeat([1, 1, 0, 0], sizes)
    report = ff.evaluate(
        truth=truth, prediction=labels, costs=ff.Costs(miss=15_000, currency="INR")
    )
    assert report.decision.alternative("predictions").cost == 6_870_000
    assert "₹68,70,000" in report.to_text()
    assert report.decision.rule == "flag_everyone"


def test_hindsight_finds_the_minimum_costs_of_proc():
    for path, entry in reference_entries("min_cost_fn5_fp1"):
        columns, data = (
            entry["columns"],
            pl.read_csv(path, infer_schema_length=None, null_values="NA"),
        )
        luckiest = ff.evaluate(
            data,
            truth=columns["label"],
            score=columns["score"],
            positive=entry["positive"],
            costs=ff.Costs(miss=5, false_alarm=1),
        ).decision.hindsight
        best = entry["value"]
        assert luckiest.cost == pytest.approx(5 * best[0]["fn"] + best[0]["fp"])
        assert any(luckiest.threshold == pytest.approx(one["lowest_flagged_score"]) for one in best)


@pytest.mark.parametrize("seed", range(16))
def test_hindsight_and_counts_match_brute_force_at_any_prices(seed):
    generator = np.random.default_rng(seed)
    truth, scores = binormal(seed, rows=int(generator.choice([5, 60, 700])), share=0.3)
    scores = [scores, scores.round(1), logit(scores), scores.astype(np.float32)][seed % 4]
    names = ["miss", "false_alarm", "flag", "caught", "correct_pass"]
    drawn = generator.integers(-5, 9, 5) if seed % 3 == 0 else [9, 1, 1, 2, 0]
    costs = ff.Costs(**dict(zip(names, drawn, strict=True)))
    weight = generator.uniform(0.5, 3, len(truth)) if seed % 2 else None
    given = {"truth": truth, "score": scores, "weight": weight, "costs": costs}
    decision = ff.evaluate(**given).decision
    each = 1.0 if weight is None else weight
    bills = [bill(truth, scores >= cut, costs, each) for cut in [*np.unique(scores), np.inf]]
    assert decision.hindsight.cost == pytest.approx(min(bills))
    assert decision.without_model == pytest.approx(min(bills[0], bills[-1]))
    assert decision.saving.value >= 0
    assert decision.cost.low <= decision.cost.value <= decision.cost.high
    flagged = decision.apply(scores)
    assert decision.counts.caught == pytest.approx(np.sum(each * (flagged & truth)))
    assert decision.counts.flagged == pytest.approx(np.sum(each * flagged))
    if decision.threshold is not None:
        again = ff.evaluate(**given, threshold=decision.threshold)
        assert again.counts.flagged == pytest.approx(decision.counts.flagged)
        assert again.decision.threshold == decision.threshold


def test_the_rule_depends_on_neither_the_scale_nor_the_order_of_the_scores():
    truth, scores = binormal(1)
    costs, order = ff.Costs(miss=15, flag=1), np.random.default_rng(0).permutation(len(truth))
    first = ff.evaluate(truth=truth, score=scores, costs=costs).decision
    second = ff.evaluate(truth=truth[order], score=logit(scores[order]) * 40, costs=costs).decision
    assert (first.counts, first.cost) == (second.counts, second.cost)


def test_the_cost_is_honest_and_the_rule_beats_hindsight():
    def true_cost(threshold):
        evidence = (logit(threshold) - logit(0.05)) / 1.8 + 0.9
        caught = norm.sf(evidence - 1.8)
        return 950 * norm.sf(evidence) + 50 * caught + 750 * (1 - caught)

    found = []
    for seed in range(60):
        truth, scores = binormal(seed)
        one = ff.evaluate(truth=truth, score=scores, costs=ff.Costs(miss=15, flag=1)).decision
        real, lucky = true_cost(one.threshold), true_cost(one.hindsight.threshold)
        found.append([one.cost.value, real, lucky, one.cost.low <= real <= one.cost.high])
    reported, real, lucky, cover = np.mean(found, axis=0)
    assert reported == pytest.approx(real, rel=0.04)
    assert real - true_cost(1 / 15) < (lucky - true_cost(1 / 15)) / 2
    assert cover >= 0.9


def test_separated_classes_are_cut_in_the_gap():
    truth = np.arange(400) < 30
    scores = np.random.default_rng(0).uniform(0, 0.1, 400) + 0.9 * truth
    decision = ff.evaluate(truth=truth, score=scores, costs=ff.Costs(miss=99, flag=1)).decision
    assert 0.4 < decision.threshold < 0.6
    assert decision.cost.value == pytest.approx(30)


@pytest.mark.parametrize(("miss", "rule"), [(0.5, "flag_nothing"), (10**6, "flag_everyone")])
def test_a_rule_without_a_model_can_win(miss, rule):
    truth, scores = binormal(0, gap=0.1)
    report = ff.evaluate(truth=truth, score=scores, costs=ff.Costs(miss=miss, flag=1))
    decision = report.decision
    assert (decision.rule, decision.threshold, decision.saving.value) == (rule, None, 0)
    assert decision.cost.value == decision.without_model
    assert rule.replace("_", " ").capitalize() in report.to_text().split("Saves")[0]


@pytest.mark.parametrize(
    ("truth", "scores", "rule"),
    [
        ([0, 0, 0], [0.1, 0.2, 0.9], "flag_nothing"),
        ([1, 1, 1], [0.1, 0.2, 0.9], "flag_everyone"),
        ([0, 1] * 5, [0.5] * 10, "flag_everyone"),
        ([0, 0, 1, 1] * 5, [-np.inf, 0, 1, np.inf] * 5, "score"),
    ],
)
@pytest.mark.parametrize("by_row", [False, True])
def test_degenerate_data(truth, scores, rule, by_row):
    costs = ff.Costs(miss=[10] * len(truth) if by_row else 10, flag=1)
    report = ff.evaluate(truth=truth, score=scores, costs=costs)
    assert report.decision.rule == rule
    assert "The decision" in report.to_text()


def test_labels_alone_are_priced_against_nothing_and_everyone():
    truth, scores = binormal(2)
    costs = ff.Costs(miss=15, flag=1)
    decision = ff.evaluate(truth=truth, prediction=scores >= 0.07, costs=costs).decision
    assert (decision.rule, decision.threshold) == ("predictions", None)
    assert decision.cost.value == pytest.approx(bill(truth, scores >= 0.07, costs))
    assert decision.without_model == 15 * truth.sum()
    assert decision.apply(["yes", "no"]).tolist() == [True, False]


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    truth, scores = binormal(3)
    costs = ff.Costs(miss=15, flag=1)
    once = ff.evaluate(truth=truth, score=scores, costs=costs).decision.cost
    copied = {"truth": truth.repeat(9), "score": scores.repeat(9), "costs": costs}
    clustered = ff.evaluate(**copied, cluster=np.arange(1000).repeat(9)).decision.cost
    assert clustered.high - clustered.low == pytest.approx(9 * (once.high - once.low), rel=0.25)


def test_a_rebalanced_set_is_decided_for_production():
    truth, scores = binormal(4, rows=20_000, share=0.5)
    costs = ff.Costs(miss=50, flag=1)
    given = {"truth": truth, "score": scores, "costs": costs, "prevalence": "1%"}
    decision = ff.evaluate(**given).decision
    assert logit(decision.threshold) == pytest.approx(logit(1 / 50) - logit(0.01), abs=0.15)
    assert decision.flag_nothing == pytest.approx(200 * 50)
    capped = ff.evaluate(**given, capacity=500).decision
    assert 498 < capped.counts.flagged <= 500


def test_the_costly_threshold_is_found_and_the_break_even_is_left_alone():
    def raised(threshold):
        costs = ff.Costs(miss=15, flag=1)
        samples = (binormal(seed, rows=2000) for seed in range(20))
        reports = (
            ff.evaluate(truth=y, score=s, costs=costs, threshold=threshold) for y, s in samples
        )
        return np.mean([report.checks["costly-threshold"] == "raised" for report in reports])

    assert raised(0.5) >= 0.95
    assert raised(1 / 15) <= 0.06
    unpriced = ff.evaluate(EXAMPLES / "churn.csv", truth="churned", score="score")
    assert (unpriced.decision, unpriced.checks["costly-threshold"]) == (None, "not checked")

"""A recommended rule can be run, keeps its capacity, and does not lose to having no model."""

import numpy as np
import pytest

import fourfold as ff


def world(rows=4000, seed=0):
    rng = np.random.default_rng(seed)
    score = 1 / (1 + np.exp(-rng.normal(-3, 1.5, rows)))
    return rng.random(rows) < score, score, rng.lognormal(5, 1, rows), rng.random(rows)


@pytest.mark.parametrize(
    "loss",
    [
        lambda truth, amount, luck: amount * (truth | (luck < 0.03)),
        lambda truth, amount, luck: amount * truth * (luck < 0.6),
        lambda truth, amount, luck: np.where(truth, amount, 150.0),
        lambda truth, amount, luck: np.where(truth, amount, luck),
        lambda truth, amount, luck: np.where(truth, amount, np.nan),
    ],
    ids=["disputes", "partly recovered", "imputed", "small fees", "blank"],
)
def test_a_realised_loss_is_billed_but_ranks_nothing(loss):
    truth, score, amount, luck = world()
    paid = loss(truth, amount, luck)
    report = ff.evaluate(truth=truth, score=score, costs=ff.Costs(miss=paid, flag=10))
    assert report.decision.rule == "score"
    assert report.decision.flag_nothing == pytest.approx(paid[truth].sum())


@pytest.mark.parametrize(
    "price",
    [
        lambda truth, amount, luck: amount * (luck < 0.3),
        lambda truth, amount, luck: amount * (1 + 3 * truth),
        lambda truth, amount, luck: amount * (truth | (luck < 0.6)),
        lambda truth, amount, luck: np.where(truth | (luck > 0.01), amount, np.nan),
    ],
    ids=["mostly zero", "larger for positives", "no balance, no default", "a few gaps"],
)
def test_a_price_known_beforehand_still_ranks(price):
    truth, score, amount, luck = world()
    costs = ff.Costs(miss=price(truth, amount, luck), flag=10)
    assert ff.evaluate(truth=truth, score=score, costs=costs).decision.rule == "expected_saving"


def test_a_rare_exposure_on_the_riskier_rows_is_no_realised_loss():
    _, score, amount, luck = world(10_000)
    exposed = np.random.default_rng(1).random(10_000) < 0.08
    score = np.where(exposed, score**0.5, score / 3)
    costs = ff.Costs(miss=amount * exposed, flag=10)
    assert (
        ff.evaluate(truth=luck < score, score=score, costs=costs).decision.rule == "expected_saving"
    )


def test_one_date_does_not_say_what_part_of_a_month_it_is():
    truth, score, _, _ = world()
    with pytest.raises(ff.InputError, match="one date"):
        ff.evaluate(
            truth=truth, score=score, time=["2026-03-01"] * len(truth), capacity="100/month"
        )


def test_a_gap_where_the_price_is_paid_is_refused_or_dropped():
    truth, score, amount, _ = world()
    loss = np.where(truth, amount, np.nan)
    loss[np.flatnonzero(truth)[:3]] = np.nan
    given = {"truth": truth, "score": score, "costs": ff.Costs(miss=loss, flag=10)}
    with pytest.raises(ff.InputError, match="3 rows"):
        ff.evaluate(**given)
    assert ff.evaluate(**given, missing="drop").rows == len(truth) - 3


@pytest.mark.parametrize("per_row", [False, True])
def test_a_useless_score_never_earns_a_negative_saving(per_row):
    rules = set()
    for seed in range(12):
        truth, _, amount, noise = world(400, seed)
        prices = {"miss": amount if per_row else 300}
        decision = ff.evaluate(
            truth=truth, score=noise, costs=ff.Costs(**prices, flag=5), capacity="30%"
        ).decision
        assert decision.saving.value >= 0
        flagged = decision.apply(noise, **prices if per_row else {})
        assert flagged.sum() == pytest.approx(decision.reviews, abs=3 * (decision.rule == "random"))
        rules.add(decision.rule)
    assert ("largest_first" if per_row else "random") in rules


def test_an_inverted_score_gets_no_rule_and_no_price_in_a_comparison():
    truth, score, amount, _ = world()
    costs = ff.Costs(miss=amount, flag=10)
    report = ff.evaluate(truth=truth, score=1 - score, costs=costs)
    assert (report.decision, report.no_rule) == (None, "inverted-score")
    both = ff.compare(truth=truth, score={"back": 1 - score, "right": score}, costs=costs)
    assert (both.decided_by, both.winner) == (report.headline, "right")


def test_whole_weights_fill_a_capacity_as_repeated_rows_do():
    truth, score, _, _ = world(1500)
    weight = np.where(score > 0.2, 5, 1)
    weighted = ff.evaluate(truth=truth, score=score, weight=weight, capacity=203, top=[203])
    copies = ff.evaluate(
        truth=truth.repeat(weight), score=score.repeat(weight), capacity=203, top=[203]
    )
    assert weighted.decision.counts == copies.decision.counts
    assert weighted.decision.reviews == 200
    assert weighted.top[0].caught == pytest.approx(copies.top[0].caught)


def test_relative_weights_take_a_share_but_no_count():
    truth, score, _, luck = world()
    given = {"truth": truth, "score": score, "weight": luck / luck.sum()}
    assert ff.evaluate(**given, capacity="5%").decision.reviews == pytest.approx(0.05, abs=0.001)
    with pytest.raises(ff.InputError, match="share"):
        ff.evaluate(**given, capacity=200)


def test_models_are_priced_at_the_threshold_that_was_given():
    truth, score, _, _ = world()
    costs, models = ff.Costs(miss=200, flag=10), {"old": score, "new": score / 10}
    comparison = ff.compare(truth=truth, score=models, threshold=0.05, costs=costs)
    for name, scores in models.items():
        bill = 10 * np.sum(scores >= 0.05) + 200 * np.sum(truth & (scores < 0.05))
        assert comparison.values[name] == bill
    assert comparison.winner == "old"
    assert ff.compare(truth=truth, score=models, costs=costs).winner is None
    capped = ff.compare(truth=truth, score=models, threshold=0.05, costs=costs, capacity=50)
    assert "breaks a limit" in capped.to_text(200)

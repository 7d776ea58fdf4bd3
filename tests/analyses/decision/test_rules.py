"""Every kind of rule is rebuilt from its decision, and does on new rows what the report says."""

import doctest
from typing import get_args

import numpy as np
import pytest

import fourfold as ff
from fourfold.analyses.decision import applying, rules
from fourfold.analyses.decision.crossfit import cross_fit
from fourfold.analyses.decision.result import RuleName
from fourfold.errors import speaking_to_a_shell

ROWS = 2000
DRAW = np.random.default_rng(0)
CHANCE, NOISE = DRAW.beta(1, 6, ROWS), DRAW.random(ROWS)
TRUTH = DRAW.random(ROWS) < CHANCE
BINARY = {
    "truth": TRUTH,
    "chance": CHANCE,
    "label": CHANCE > 0.15,
    "useless": np.full(ROWS, 0.1),
    "amount": DRAW.lognormal(2, 1.2, ROWS),
}
FLAT, BY_ROW = ff.Costs(miss=7, flag=1), ff.Costs(miss="amount", flag=2)
FLAGGING = {
    rules.ScoreThreshold: {"score": "chance", "costs": FLAT},
    rules.ExpectedSaving: {"score": "chance", "costs": BY_ROW},
    rules.LargestFirst: {"score": "useless", "costs": BY_ROW},
    rules.GivenLabels: {"prediction": "label", "costs": FLAT},
    rules.FlagNothing: {"score": "chance", "costs": ff.Costs(miss=1, flag=5)},
    rules.FlagEveryone: {"prediction": "label", "costs": ff.Costs(miss=900, flag=1)},
    rules.FlagAtRandom: {"score": "useless", "costs": ff.Costs(miss=90, flag=1), "capacity": 500},
}


def test_every_documented_name_has_a_rule():
    kinds = (*rules.FLAG_RULES, *rules.ANSWER_RULES)
    assert {kind.name for kind in kinds} == set(get_args(RuleName))
    assert set(FLAGGING) == set(rules.FLAG_RULES)


@pytest.mark.parametrize("kind", FLAGGING, ids=lambda kind: kind.__name__)
def test_a_saved_rule_flags_as_many_rows_as_its_report_says(kind, tmp_path):
    ff.evaluate(BINARY, truth="truth", **FLAGGING[kind]).save(tmp_path / "rule.json")
    decision = ff.load(tmp_path / "rule.json").decision
    assert type(rules.rule_of(decision)) is kind
    flags = decision.apply(BINARY)
    assert flags.dtype == bool
    assert flags.sum() == pytest.approx(decision.reviews, abs=2 * (kind is rules.FlagAtRandom))


def test_only_a_rule_that_weighs_prices_needs_them():
    def needs(kind):
        return rules.rule_of(ff.evaluate(BINARY, truth="truth", **FLAGGING[kind]).decision).needs

    assert needs(rules.ScoreThreshold) == rules.RuleInputs()
    assert needs(rules.ExpectedSaving) == rules.RuleInputs(("miss",), probabilities=True)
    assert needs(rules.LargestFirst) == rules.RuleInputs(("miss",))


def test_predictions_come_back_as_a_new_array():
    truth = 50 + 100 * NOISE
    predicted = truth + DRAW.normal(size=ROWS)
    costs = ff.Costs(over=1, under=1)
    decision = ff.evaluate(truth=truth, prediction=predicted, costs=costs).decision
    answers = decision.apply(predicted)
    assert (decision.rule, answers.tolist()) == ("predictions", predicted.tolist())
    assert not np.shares_memory(answers, predicted)


def test_no_unit_has_a_say_in_the_choice_that_prices_it():
    seen = cross_fit({"unit": np.eye(37)}, lambda training: training["unit"], seed=0)
    assert not seen.diagonal().any()
    assert seen.sum(1) == pytest.approx(37 * 0.9, abs=0.8)


@pytest.mark.parametrize("least", [None, 0.7])
def test_an_expected_saving_is_chosen_again_only_where_the_labels_set_it(least):
    options = FLAGGING[rules.ExpectedSaving]
    decision = ff.evaluate(BINARY, truth="truth", min_recall=least, **options).decision
    observed = np.where(decision.apply(BINARY), 2, TRUTH * BINARY["amount"]).sum()
    assert decision.rule == "expected_saving"
    assert (decision.cost.value == pytest.approx(observed, rel=1e-12)) == (least is None)


def test_an_error_about_the_capacity_is_in_the_callers_terms():
    def message():
        with pytest.raises(ff.InputError) as raised:
            ff.evaluate(truth=TRUTH, score=CHANCE, capacity="5/day")
        return str(raised.value)

    assert "capacity='5/day' needs" in message()
    assert "--" not in message()
    with speaking_to_a_shell():
        assert "--capacity 5/day needs" in message()


def test_the_example_of_apply_runs():
    outcome = doctest.testmod(applying)
    assert outcome.attempted
    assert not outcome.failed

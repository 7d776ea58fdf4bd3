import re

import pytest
from statsmodels.stats.proportion import samplesize_confint_proportion

import fourfold as ff
from fourfold.errors import speaking_to_a_shell


def advise(prevalence, miss, false_alarm, **more):
    return ff.advise(
        prevalence=prevalence, costs=ff.Costs(miss=miss, false_alarm=false_alarm), **more
    )


@pytest.mark.parametrize(
    ("prevalence", "miss", "false_alarm", "headline", "direction", "break_even"),
    [
        ("1 in 200", 15_000, 5, "recall", "down", 5 / 15_005),
        (None, 1, 100_000, "precision", "up", 100_000 / 100_001),
        (1 / 200, 2000, 6000, "precision", "up", 0.75),
        (None, 40_000, 4000, "cost", "down", 1 / 11),
        ("2%", 10_000, 1, "recall", "down", 1 / 10_001),
        (0.5, 1, 1, "accuracy", "stay", 0.5),
    ],
    ids=["fraud", "spam", "order blocker", "loans", "sepsis", "balanced"],
)
def test_the_worked_cases(prevalence, miss, false_alarm, headline, direction, break_even):
    advice = advise(prevalence, miss, false_alarm)
    found = advice.to_dict()
    assert (found["headline"], found["direction"]) == (headline, direction)
    assert found["break_even"] == pytest.approx(break_even)
    assert found["cost_ratio"] == pytest.approx(miss / false_alarm)
    assert max(map(len, advice.to_text().splitlines())) <= 80


def test_house_prices():
    advice = ff.advise(task="regression", tolerance="20%")
    assert (advice.headline, advice.beside[0], advice.direction) == (
        "rmse",
        "beyond_tolerance",
        None,
    )
    assert "beyond 20%" in advice.to_text()
    assert ff.advise(ruinous=True).headline == "rmse"
    assert ff.advise(task="regression").headline == "mae"


def test_uneven_prices_for_a_quantity_call_for_a_quantile():
    advice = ff.advise(costs=ff.Costs(under=9, over=1))
    assert (advice.headline, advice.direction, advice.quantile) == ("cost", "up", 0.9)
    assert "90% of the time" in " ".join(advice.to_text().split())


@pytest.mark.parametrize("prevalence", [1e-6, 0.01, 0.149, 0.851, 0.99])
@pytest.mark.parametrize("miss", [0.01, 0.9, 1, 1.1, 10, 1e6])
def test_accuracy_never_leads_with_a_rare_class(prevalence, miss):
    for advice in (advise(prevalence, miss, 1), ff.advise(prevalence=prevalence)):
        assert advice.headline != "accuracy"
        assert advice.not_alone[0].metric == "accuracy"


def test_a_price_on_every_flag_counts_against_the_catch_too():
    assert ff.advise(costs=ff.Costs(flag=50, miss=500)).break_even == pytest.approx(0.1)


def test_the_floors_and_the_test_size():
    advice = advise(0.005, 15_000, 5, margin="3%")
    floors = {name: floor.value for name, floor in advice.floors.items()}
    wanted = {"average_precision": 0.005, "roc_auc": 0.5, "accuracy": 0.995, "cost": 995 * 5}
    assert {name: floors[name] for name in wanted} == pytest.approx(wanted)
    [size] = advice.test_sizes
    assert 0 <= size.count - samplesize_confint_proportion(0.5, 0.03) < 1
    assert size.rows == 200 * size.count


def test_many_classes_lead_with_a_macro_average():
    assert "macro F1" in ff.advise(task="multiclass").to_text()


@pytest.mark.parametrize(
    ("given", "in_python", "in_the_shell"),
    [
        ({}, "Costs(miss=900, false_alarm=5)", "--miss-cost 900"),
        ({"prevalence": 5}, "between 0 and 1", "between 0 and 1"),
        ({"costs": ff.Costs(miss=5)}, "Costs(false_alarm=...)", "--false-alarm-cost"),
        ({"costs": ff.Costs(miss=5, flag=9)}, "Costs(miss=...)", "--miss-cost"),
        ({"costs": ff.Costs(over=5)}, "under=...", "--under-cost"),
        ({"costs": ff.Costs(miss="amount")}, "Costs(miss=...) must", "--miss-cost must"),
        ({"prevalence": 0.1, "tolerance": 5}, "applies to", "applies to"),
        ({"task": "binary", "ruinous": True}, "ruinous= applies", "--ruinous applies"),
        ({"task": "graded"}, "no advice", "no advice"),
        ({"prevalence": 0.1, "margin": 0}, "above 0", "above 0"),
    ],
)
def test_bad_input_is_refused_with_the_fix_in_the_callers_terms(given, in_python, in_the_shell):
    with pytest.raises(ff.InputError, match=re.escape(in_python)) as refusal:
        ff.advise(**given)
    assert "--" not in str(refusal.value)
    with speaking_to_a_shell(), pytest.raises(ff.InputError, match=in_the_shell) as refusal:
        ff.advise(**given)
    assert "=" not in str(refusal.value)

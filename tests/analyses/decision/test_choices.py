"""A cost matrix for many classes, and prices over and under for regression."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import norm

import fourfold as ff

CLASSES = ["low", "mid", "high"]
PRICES = np.array([[0, 1, 2], [5, 0, 1], [40, 10, 0]])
NESTED = pd.DataFrame(PRICES, CLASSES, CLASSES).to_dict("index")
GENERATOR = np.random.default_rng(0)
CHANCES = GENERATOR.dirichlet([1, 0.5, 0.2], 2000)
CODES = GENERATOR.multinomial(1, CHANCES).argmax(1)
DATA = pl.DataFrame(CHANCES, CLASSES).with_columns(truth=np.array(CLASSES)[CODES])


def evaluate(matrix, **options):
    given = {"truth": "truth", "score": CLASSES, **options}
    return ff.evaluate(DATA, costs=ff.Costs(matrix=matrix), **given)


def test_the_cheapest_expected_cost_is_chosen_and_applied(tmp_path):
    report = evaluate(NESTED)
    decision, choice = report.decision, (CHANCES @ PRICES).argmin(1)
    assert report.metrics["cost"].value == PRICES[CODES, CHANCES.argmax(1)].sum()
    assert decision.rule == "cheapest_class"
    assert decision.cost.value == pytest.approx(PRICES[CODES, choice].sum())
    assert decision.without_model == PRICES[CODES].sum(0).min()
    assert "cheapest expected cost" in report.to_text()
    loaded = ff.load(report.save(tmp_path / "report.json")).decision
    assert (loaded.apply(DATA) == np.array(CLASSES)[choice]).all()


def test_every_form_of_a_matrix_gives_the_same_prices(tmp_path):
    frame = pd.DataFrame(PRICES, CLASSES, CLASSES)
    pairs = {pair: price for pair, price in frame.stack().items() if price}
    frame.to_csv(wide := tmp_path / "wide.csv")
    frame.stack().rename("cost").rename_axis(["truth", "said"]).to_csv(
        long := tmp_path / "long.csv"
    )
    expected = evaluate(NESTED).metrics["cost"].value
    for matrix in [pairs, frame, frame.reset_index(), wide, str(long)]:
        assert evaluate(matrix).metrics["cost"].value == expected
    assert evaluate(PRICES.tolist(), classes=CLASSES).metrics["cost"].value == expected
    numbered = ff.evaluate(truth=CODES, prediction=CHANCES.argmax(1), costs=ff.Costs(matrix=PRICES))
    assert numbered.decision.alternative("predictions").cost == expected


def test_one_answer_for_all_wins_where_the_predictions_cost_more():
    report = evaluate(NESTED, score=None, prediction=np.array(CLASSES)[CHANCES.argmax(1)])
    decision = report.decision
    assert (decision.rule, decision.constant, decision.saving.value) == ("constant", "high", 0)
    assert "Always answer 'high'" in report.to_text()


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (PRICES, "which row is which class"),
        (PRICES[:2], "must be 3 by 3"),
        ({**NESTED, "mid": {"lwo": 5, "high": 1}}, r"(?s)\('mid', 'low'\).*no class 'lwo'"),
        ({**NESTED, "mid": {"low": "dear", "high": 1}}, "is 'dear'"),
        ({**NESTED, ("mid", "low"): 3}, "twice"),
        ({"low": 3}, "cannot map"),
    ],
)
def test_a_matrix_that_leaves_doubt_is_refused(matrix, message):
    with pytest.raises(ff.InputError, match=message):
        evaluate(matrix)


@pytest.mark.parametrize("by_row", [False, True])
def test_a_forecast_is_shifted_to_the_newsvendor_quantile(by_row):
    generator = np.random.default_rng(1)
    forecast = generator.uniform(50, 150, 20_000)
    demand = generator.normal(forecast, 10)
    costs = ff.Costs(over=1, under=np.full(20_000, 9) if by_row else 9)
    decision = ff.evaluate(truth=demand, prediction=forecast, costs=costs).decision
    assert decision.rule == "shifted"
    assert decision.shift == pytest.approx(10 * norm.ppf(0.9), abs=0.8)
    error = demand - decision.apply(forecast)
    assert decision.cost.value == pytest.approx(np.maximum(9 * error, -error).sum(), rel=0.005)
    error = demand - np.quantile(demand, 0.9)
    assert decision.without_model == pytest.approx(np.maximum(9 * error, -error).sum(), rel=0.005)


def test_an_unbiased_forecast_at_even_prices_is_left_alone():
    forecast = np.linspace(50, 150, 500)
    demand = np.random.default_rng(2).normal(forecast, 10)
    report = ff.evaluate(truth=demand, prediction=forecast, costs=ff.Costs(over=2, under=2))
    assert report.decision.rule == "predictions"
    assert "Use the predictions as they are." in report.to_text()

"""The rule that a saving is against is shown, and two catches for one budget are explained."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from reference import EXAMPLES
from simulated import scored

import fourfold as ff
from fourfold.render.wording import money
from fourfold.report.document import document_of
from fourfold.report.page.layout import lay_out

FILE = EXAMPLES / "two_models.csv"


@cache
def capped(entry, miss):
    score = ["old", "new"] if entry is ff.compare else "new"
    costs = ff.Costs(miss=miss, flag=300)
    return entry(FILE, truth="fraud", score=score, costs=costs, capacity=150)


def largest_amounts():
    """The catch and the bill of reviewing the 150 largest payments."""
    rows = pl.read_csv(FILE).sort("amount", descending=True)
    return rows[:150]["fraud"].sum(), 150 * 300 + rows[150:].filter(fraud=1)["amount"].sum()


@pytest.mark.parametrize("entry", [ff.compare, ff.evaluate])
def test_the_bills_include_the_rule_that_the_saving_is_against(entry):
    columns = lay_out(capped(entry, "amount")).outcomes.columns
    [plain] = (one for one in columns if one.detail == "flag the largest amounts")
    caught, bill = largest_amounts()
    assert (plain.counts[:2], plain.total) == ([str(caught), str(150 - caught)], money(bill, None))


def test_under_flat_prices_that_rule_is_to_pick_at_random():
    columns = lay_out(capped(ff.compare, 50_000)).outcomes.columns
    bill = 150 * 300 + 115 * 50_000 * (1 - 150 / 6000)
    assert ("flag at random", money(bill, None)) in [(one.detail, one.total) for one in columns]


@pytest.mark.parametrize("form", ["to_text", "to_markdown", "to_html"])
def test_every_format_of_a_comparison_shows_both(form):
    text = " ".join(getattr(capped(ff.compare, "amount"), form)().split())
    assert money(largest_amounts()[1], None) in text
    assert text.count("150 highest scores catch 63, and the recommended rule") == 1
    assert "highest scores catch" not in getattr(capped(ff.compare, 50_000), form)()


def test_a_reports_page_explains_its_two_catches():
    [note] = lay_out(capped(ff.evaluate, "amount")).outcomes.notes
    assert "catch 63" in note
    assert "catch 50" in note


def test_the_saving_of_a_regression_is_the_gap_between_two_rows():
    truth = 100 * scored(300)[1]
    errors = np.random.default_rng(0).normal(size=(2, 300))
    guesses = {"rough": truth + 9 * errors[0], "close": truth + errors[1]}
    result = ff.compare(truth=truth, prediction=guesses, costs=ff.Costs(over=1, under=3))
    [[table]] = (one.blocks for one in document_of(result).sections if one.key == "rules")
    bills = {row[0]: float(row[-1].replace(",", "")) for row in table.rows}
    saving = result.models["close"].decision.saving.value
    assert bills["no model"] - bills["close"] == pytest.approx(saving, abs=1)


def test_a_threshold_that_was_given_leads_the_advice_and_the_bills():
    costs = ff.Costs(miss="amount", flag=300)
    comparison = ff.compare(FILE, truth="fraud", score=["old", "new"], costs=costs, threshold=0.3)
    old, new, best, *_ = lay_out(comparison).outcomes.columns
    assert [(one.detail, one.total) for one in (old, new)] == [
        ("score ≥ 0.3", money(cost, None)) for cost in comparison.values.values()
    ]
    assert (new.chosen, best.name, best.chosen) == (True, "new", False)
    card = comparison.to_markdown()
    assert "**Use:** new, at threshold 0.3" in card
    assert "Threshold 0.3 costs" in card
    assert "highest scores catch" not in card  # 115 of them, against some 400 reviews


def test_a_rule_that_needs_no_model_is_shown_once():
    rows = pl.read_csv(FILE).with_columns(flat=0.02)
    costs = ff.Costs(miss="amount", flag=300)
    report = ff.evaluate(rows, truth="fraud", score="flat", costs=costs, capacity=150)
    [chosen] = (one for one in lay_out(report).outcomes.columns if one.chosen)
    assert (chosen.name, chosen.total) == ("Without a model", money(largest_amounts()[1], None))

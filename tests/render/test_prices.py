"""A price typed into the page is read as the command line reads it, or gives no bill."""

import re
from numbers import Real

import pytest

import fourfold as ff
from fourfold.cli.building import arguments_of
from fourfold.render.wording import money
from fourfold.report.page import explorer

SPELLINGS = [
    *("15000", "15,000", "1,50,000", "1,500.50", "-1,500", "12.5", ".5", "5.", "007", "0"),
    *("-3", "+3", "1e3", "1E-1", "2.e2", " 40 ", "\u00a040", "1_000", "१२००", "١٢.٥", "４２"),
    *("1,५००", "", " ", "abc", "15k", "12,5", "0,500", "1,5000", "1.500,50", "15,000,", ",500"),
    *(
        "+1,500",
        " 1,500",
        "1,500e2",
        "1,000,00,000",
        "100,00,000",
        "15 000",
        "1'500",
        "₹300",
        "$5",
        "5%",
        "(300)",
        "−3",
        "--3",
    ),
    *("1.2.3", "1e", "e3", "-", ".", "0x10", "0b11", "1__0", "_1", "1_.5", "²", "½"),
    *("inf", "Infinity", "nan", "1e999"),
]
TYPE_EACH = """(field, texts) => texts.map((text) => {
    field.value = text;
    field.dispatchEvent(new Event("input", {bubbles: true}));
    return {
        bills: ["cost", "nothing"].map((name) =>
            document.querySelector(`[data-show=${name}]`).textContent),
        named: document.querySelector("#unread").innerText.includes("A miss"),
        drawn: ["cost", "reviews"].map((name) =>
            document.querySelector(`[data-chart=${name}] svg`).checkVisibility()),
    };
})"""


def expected(text):
    """For the fraud example at 0.5: 5 flags, and 40 of 45 positives missed."""
    try:
        miss = arguments_of({"miss_cost": text})["costs"].miss
    except ff.InputError:
        miss = None
    if not isinstance(miss, Real):
        return {"bills": ["-", "-"], "named": True, "drawn": [False, False]}
    bills = [money(40 * miss + 5 * 200, "INR"), money(45 * miss, "INR")]
    return {"bills": bills, "named": False, "drawn": [True, True]}


def test_the_page_and_the_command_line_read_the_same_spellings(visit, html):
    shown = visit(html("priced")).eval_on_selector("[name=miss]", TYPE_EACH, SPELLINGS)
    assert dict(zip(SPELLINGS, shown, strict=True)) == {text: expected(text) for text in SPELLINGS}


def test_the_page_has_no_rule_of_its_own_for_grouping(visit, made, monkeypatch):
    monkeypatch.setattr(explorer, "GROUPED", re.compile(r"\d,\d{4}"))
    page = visit(made("priced").to_html())
    shown = page.eval_on_selector("[name=miss]", TYPE_EACH, ["1,5000", "15,000"])
    assert shown == [expected("15000"), expected("")]


@pytest.mark.parametrize("typed", ["15k", "12,5", "1e30"])
def test_keys_are_not_dropped_and_reset_brings_the_bill_back(visit, html, typed):
    page = visit(html("priced"))
    before = page.inner_text("#explorer")
    field = page.locator("[name=false_alarm]")
    field.press_sequentially(typed)
    assert (field.input_value(), field.get_attribute("aria-invalid")) == (typed, "true")
    assert "A false alarm" in page.inner_text("#unread")
    assert "₹" not in page.inner_text("#explorer")
    page.click("#restore")
    assert page.inner_text("#explorer") == before


def test_the_same_price_spelled_another_way_keeps_the_advice(visit, html):
    page = visit(html("priced"))
    page.fill("[name=miss]", "15,000")
    assert not page.is_visible("#repriced")

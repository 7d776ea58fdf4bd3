"""The page in a real browser: the slider, the layout, and users' text."""

import numpy as np
import polars as pl
import pytest
from reference import EXAMPLES
from simulated import scored

import fourfold as ff
from fourfold.render.wording import count, money, percent

SHOWN = """() => Object.fromEntries(
    [...document.querySelectorAll("[data-show]")].map((one) => [one.dataset.show, one.textContent])
)"""
EVERY_STEP = f"""(slider) => Array.from({{length: +slider.max + 1}}, (_, step) => {{
    slider.value = step;
    slider.dispatchEvent(new Event("input", {{bubbles: true}}));
    return ({SHOWN})();
}})"""
# Slanted labels are left out of the overlap test, as their upright boxes always meet.
FAULTS = """() => {
    document.querySelectorAll("details").forEach((fold) => (fold.open = true));
    const root = document.documentElement;
    const faults = root.scrollWidth > root.clientWidth ? ["the page scrolls sideways"] : [];
    for (const svg of document.querySelectorAll("svg")) {
        const edge = svg.getBoundingClientRect();
        const texts = [...svg.querySelectorAll("text")];
        const boxes = texts.map((text) => [text, text.getBoundingClientRect()]);
        for (const [text, a] of boxes) {
            const sideways = Math.max(edge.left - a.left, a.right - edge.right);
            if (Math.max(sideways, edge.top - a.top, a.bottom - edge.bottom) > 1)
                faults.push(`clipped: ${text.textContent}`);
            for (const [other, b] of boxes) {
                const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
                const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
                const slanted = [text, other].every((one) => one.outerHTML.includes("rotate(-45"));
                if (text !== other && across > 1 && down > 3 && !slanted)
                    faults.push(`overlap: ${text.textContent} and ${other.textContent}`);
            }
        }
    }
    return faults;
}"""
# The marker's height, read off the chart's own axis as a reader would.
MARKED_COST = """(svg) => {
    const [marker] = svg.querySelector(".marker").transform.baseVal;
    const {top, bottom} = JSON.parse(svg.querySelector(".marker").dataset.trail);
    const scale = {K: 1e3, L: 1e5, M: 1e6};
    const ticks = [...svg.querySelectorAll(".live-tick text")].map(
        (tick) => parseFloat(tick.textContent) * (scale[tick.textContent.at(-1)] ?? 1));
    const {e: x, f: y} = marker.matrix;
    return {cost: ticks[0] + (ticks.at(-1) - ticks[0]) * (bottom - y) / (bottom - top),
        onCurve: svg.querySelector(".live-cost path").isPointInStroke(new DOMPoint(x, y))};
}"""


def counted(shown, truth, score, weight, miss, flag, currency):
    """What the slider should show, counted from the rows at the threshold that it shows."""
    flagged = score >= float(shown["threshold"])
    cells = [flagged & truth, flagged & ~truth, ~flagged & truth, ~flagged & ~truth]
    caught, alarms, missed, passes = (float(weight[cell].sum()) for cell in cells)
    return {
        "threshold": shown["threshold"],
        "caught": count(caught),
        "false_alarms": count(alarms),
        "missed": count(missed),
        "correct_passes": count(passes),
        "precision": percent(caught / (caught + alarms) if flagged.any() else np.nan),
        "recall": percent(caught / (caught + missed)),
        "cost": money((weight * miss)[cells[2]].sum() + flag * (caught + alarms), currency),
        "nothing": money((weight * miss)[truth].sum(), currency),
    }


@pytest.mark.parametrize(
    ("name", "edits", "miss", "flag", "currency"),
    [
        ("priced", {}, 15000, 200, "INR"),
        ("priced", {"miss": "9000", "flag": "12.25"}, 9000, 12.25, "INR"),
        ("priced by row", {}, "amount", 20, "USD"),
        ("priced by row", {"flag": "-3"}, "amount", -3, "USD"),
    ],
)
def test_every_step_matches_the_rows(visit, html, made, name, edits, miss, flag, currency):
    page, rows = visit(html(name)), pl.read_csv(EXAMPLES / "fraud.csv")
    for price, text in edits.items():
        page.fill(f"[name={price}]", text)
    steps = page.eval_on_selector("#slider", EVERY_STEP)
    assert [float(step["threshold"]) for step in steps] == list(made(name).curves.thresholds)
    columns = rows["fraud"].to_numpy() == 1, rows["score"].to_numpy(), np.ones(len(rows))
    miss = rows[miss].to_numpy() if isinstance(miss, str) else miss
    assert steps == [counted(step, *columns, miss, flag, currency) for step in steps]


def test_a_weighted_report_without_prices_takes_the_readers(visit):
    truth, score = scored(150)
    weight = np.random.default_rng(0).integers(1, 9, 150) / 4
    page = visit(ff.evaluate(truth=truth, score=score, weight=weight).to_html())
    assert page.evaluate(SHOWN)["cost"] == "-"
    page.fill("[name=miss]", "7")
    steps = page.eval_on_selector("#slider", EVERY_STEP)
    assert steps == [counted(step, truth, score, weight, 7, 0, None) for step in steps]


def test_the_keyboard_moves_every_marker_and_reset_puts_them_back(visit, html, made):
    page, thresholds = visit(html("priced")), made("priced").curves.thresholds
    places = "(all) => all.map((one) => one.getAttribute('transform'))"
    before, shown = page.eval_on_selector_all(".marker", places), page.evaluate(SHOWN)
    page.focus("#slider")
    page.keyboard.press("ArrowRight")
    assert float(page.evaluate(SHOWN)["threshold"]) == thresholds[thresholds.index(0.5) + 1]
    page.keyboard.press("PageUp")
    after = page.eval_on_selector_all(".marker", places)
    assert [old != new for old, new in zip(before, after, strict=True)] == [True] * 8
    page.keyboard.press("Tab")
    page.keyboard.type("100\n")
    assert page.is_visible("#repriced")
    page.click("#restore")
    assert (page.eval_on_selector_all(".marker", places), page.evaluate(SHOWN)) == (before, shown)


@pytest.mark.parametrize("miss", [15000, 40])
def test_the_cost_chart_follows_the_prices(visit, html, miss):
    page = visit(html("priced"))
    page.fill("[name=miss]", str(miss))
    marked = page.eval_on_selector("[data-chart=cost] svg", MARKED_COST)
    assert marked == {"cost": pytest.approx(40 * miss + 5 * 200, rel=0.01), "onCurve": True}
    assert page.locator(".live-advice:visible").count() == 0 or miss == 15000


def test_a_price_that_is_no_number_gives_no_bill(visit, html):
    page = visit(html("priced"))
    page.locator("[name=miss]").press_sequentially("e")
    assert page.evaluate(SHOWN)["cost"] == "-"


def test_without_the_script_the_page_says_the_same(visit, html):
    plain, live = visit(html("priced"), java_script_enabled=False), visit(html("priced"))
    assert plain.text_content("main") == live.text_content("main")
    assert (plain.is_visible("#slider"), live.is_visible("#slider")) == (False, True)
    plain.emulate_media(media="print")
    assert "Balanced accuracy" in plain.inner_text("main")


def test_nothing_is_clipped_or_overlaps(visit, html, kind):
    page = visit(html(kind))
    assert page.evaluate(FAULTS) == []
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate(FAULTS) == []


def test_wide_names_and_numbers_still_fit(visit):
    random = np.random.default_rng(0)
    names = ["W" * 70, "顧客サービス部門" * 4, *(f"SERVICE_ESCALATION_{one}" for one in range(8))]
    truth, guess = random.choice(names, (2, 2000))
    values = 1e9 + random.normal(size=(2, 200))
    for report in (
        ff.evaluate(truth=truth, prediction=guess, by=guess, weight=1e5 * random.random(2000)),
        ff.evaluate(truth=values[0], prediction=values[1], title=names[0]),
    ):
        assert visit(report.to_html(), width=360).evaluate(FAULTS) == []


def test_the_decision_is_on_the_first_screen(visit, html, made):
    page, report = visit(html("priced")), made("priced")
    box = page.locator(".outcomes").bounding_box()
    assert box["y"] + box["height"] <= 800
    opening = page.inner_text("[data-key=advice]")
    assert str(report.decision.threshold) in opening
    assert report.findings[0].message in opening


@pytest.mark.parametrize(
    ("name", "where"),
    [
        ("multiclass", "[data-chart=confusion] text"),
        ("multiclass", "td"),
        ("sliced", "[data-chart=slices] text"),
        ("regression", "[data-key=worst_rows] td"),
        ("impact", "[data-chart=arms] text"),
    ],
)
def test_users_text_shows_as_typed(visit, html, awkward, name, where):
    assert set(awkward) <= set(visit(html(name)).locator(where).all_text_contents())


def test_a_minus_sign_stays_with_its_amount(visit):
    truth, score = scored(200)
    costs = ff.Costs(caught=-5000, flag=20, currency="EUR")
    page = visit(ff.evaluate(truth=truth, score=score, costs=costs).to_html(), width=240)
    split = """() => {
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        const lines = [];
        for (let node; (node = texts.nextNode()); )
            for (const {index} of node.data.matchAll(/-€/g)) {
                const range = new Range();
                range.setStart(node, index);
                range.setEnd(node, index + 2);
                lines.push(range.getClientRects().length);
            }
        return lines;
    }"""
    assert max(page.evaluate(split)) == 1


def test_in_a_notebook_nothing_leaks_and_the_slider_works(visit, made):
    shown = made("priced")._repr_html_()
    page = visit(f"<!doctype html><meta charset=utf-8><h1>Notes</h1>{shown}")
    outside = "[getComputedStyle(document.querySelector('h1')).fontSize, typeof explore]"
    assert page.evaluate(outside) == ["32px", "undefined"]
    frame = page.frame_locator("iframe")
    frame.locator("#slider").press("End")
    assert frame.locator("[data-show=caught]").text_content() == "45"

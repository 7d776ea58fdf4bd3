"""Long names stay distinct in charts, and right-to-left names leave their sentences in order."""

from functools import cache
from html import escape

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath
from simulated import scored

import fourfold as ff
from fourfold.render.charts.labels import TEXT_SIZE, distinct_labels, width
from fourfold.render.safety import direction_runs

LONG = [
    f"Enterprise customers in the {region} region, buying {way} and renewing every year"
    for region in ("north", "south")
    for way in ("online", "in store")
]
RIGHT_TO_LEFT = ["תל אביב", "القاهرة", "חיפה", "x\u202ey"]
# On each line, every letter, digit and right-to-left run must stand right of the one before.
OUT_OF_ORDER = """() => {
    document.querySelectorAll("details").forEach((fold) => (fold.open = true));
    const lines = "h1, h2, p, td, th, summary, figcaption, text:not([transform*='rotate(-4'], "
        + "[transform*='rotate(-9'])";
    return [...document.querySelectorAll(lines)].filter((line) => {
        if (!/[a-z]/.test(line.textContent)) return false;
        const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT), boxes = [];
        for (let node; (node = texts.nextNode()); )
            for (const word of node.data.matchAll(/[a-z0-9]|[א-ي]+( [א-ي]+)*/gi)) {
                const range = new Range();
                range.setStart(node, word.index);
                range.setEnd(node, word.index + word[0].length);
                if (range.getClientRects().length === 1) boxes.push(range.getBoundingClientRect());
            }
        const level = (a, b) => Math.abs(a.bottom - b.bottom) < 5;
        return boxes.some((box, at) => at && level(box, boxes[at - 1])
            && box.left < boxes[at - 1].left - 1);
    }).map((line) => line.textContent);
}"""


@cache
def results(names):
    random, (truth, score) = np.random.default_rng(0), scored(600)
    group = random.choice(names, 600)
    guess = np.where(random.random(600) < 0.7, group, random.choice(names, 600))
    data = pl.DataFrame({"y": truth, "s": score, names[1]: group})
    models = {name: score ** (place + 1) * random.random(600) for place, name in enumerate(names)}
    costs = ff.Costs(miss=90, flag=10, currency=names[2][:4])
    return {
        "parts": ff.evaluate(
            data,
            truth="y",
            score="s",
            by=names[1],
            fold=guess,
            costs=costs,
            title=f"{names[0]} 2024 v2",
            positive_name=names[0],
        ),
        "classes": ff.evaluate(truth=group, prediction=guess),
        "models": ff.compare(truth=truth, score=models, costs=costs),
        "arms": ff.impact(data, arm=names[1], control=names[0], outcome="y"),
    }


@pytest.mark.parametrize(
    ("result", "charts"),
    [
        ("parts", {"slices": 4, "folds": 4}),
        ("classes", {"classes": 4, "confusion": 4}),
        ("models", {"differences": 3, "pr": 4, "roc": 4}),
        ("arms", {"arms": 4, "differences": 3}),
    ],
)
def test_long_names_have_their_own_labels_and_a_tooltip(visit, result, charts):
    page = visit(results(tuple(LONG))[result].to_html())
    pairs = "(all) => all.map((one) => [one.previousSibling.textContent, one.textContent])"
    for chart, names in charts.items():
        labels = dict(page.eval_on_selector_all(f"[data-chart={chart}] title", pairs))
        assert len(labels) == len(set(labels.values())) == names, chart
        assert {name.removeprefix("fold ") for name in labels.values()} <= set(LONG)


@pytest.mark.parametrize("text", ["illicit little list", "MEMO: HOW MUCH", "1,000,002", "Шишкин"])
def test_a_labels_width_is_the_one_that_matplotlib_draws(text):
    font = FontProperties(family="DejaVu Sans", size=TEXT_SIZE)
    drawn, *_ = TextToPath().get_text_width_height_descent(text, font, ismath=False)
    assert width(text) == pytest.approx(drawn, abs=2)  # the ink stops short of the first advance


def test_labels_keep_the_words_that_differ():
    for short, name in distinct_labels(LONG).items():
        assert [word in short for word in ("north", "online")] == [
            word in name for word in ("north", "online")
        ]


@given(st.lists(st.text("aW顧 …", max_size=3), max_size=8), st.integers(14, 26))
def test_no_two_labels_are_ever_alike(middles, most):
    names = [f"{'long name ' * 4}{middle}{' long name' * 4}" for middle in middles]
    labels = distinct_labels([*names, "short"], most)
    assert list(labels.values()) == [*names, "short"]
    assert labels["short"] == "short"
    assert max(map(len, labels)) <= most


@pytest.mark.parametrize("result", ["parts", "classes", "models", "arms"])
def test_right_to_left_names_reorder_nothing(visit, result):
    page = visit(results(tuple(RIGHT_TO_LEFT))[result].to_html())
    assert page.evaluate(OUT_OF_ORDER) == []
    assert "\u202e" not in page.content()


@pytest.mark.parametrize(
    "parts",
    [
        ["where ", "עיר", " is ", "תל אביב", " (120 rows)"],
        ["", "חיפה", ", ", "אילת", " and 5 more"],
        ["and ", "מודל_2", " 0.05%"],
        ["on ", "כביש 6 צפון", ": 4"],
        ["", "فرع 12 (مصر)", ""],
        ["-1,200 ", "ريال", ""],
        ["ग्राहक सेवा, 5"],
    ],
)
def test_a_run_is_the_name_and_no_more(parts):
    assert direction_runs("".join(parts)) == parts


@pytest.mark.parametrize(("form", "direction"), [("to_text", "ltr"), ("to_markdown", "auto")])
def test_plain_text_keeps_its_order(visit, form, direction):
    """A terminal's lines run left to right. On GitHub, a paragraph's first letter decides."""
    texts = (getattr(result, form)() for result in results(tuple(RIGHT_TO_LEFT)).values())
    lines = [line for text in texts for line in text.splitlines() if not line.isascii()]
    body = "".join(f"<p dir={direction}>{escape(line)}</p>" for line in lines)
    assert (
        visit(f"<!doctype html><meta charset=utf-8><body style=white-space:pre>{body}").evaluate(
            OUT_OF_ORDER
        )
        == []
    )

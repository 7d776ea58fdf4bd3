"""One result of every kind, made once, and a real browser to open their pages in."""

import shutil
from functools import cache

import numpy as np
import polars as pl
import pytest
from reference import EXAMPLES
from simulated import calibrated, scored

import fourfold as ff

AWKWARD = ("</script><b>", "$x_1$", "[red]", "ग्राहक सेवा", "_a*b*|&amp;")
OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


@cache
def _rows():
    random, rows = np.random.default_rng(1), 2000
    truth, score = scored(rows)
    group = random.choice(AWKWARD, rows)
    return pl.DataFrame(
        {
            "truth": truth.astype(int),
            "score": score,
            "old": calibrated(random.normal(0.8 * truth), 0.2, 0.8),
            "group": group,
            "guess": np.where(random.random(rows) < 0.7, group, random.choice(AWKWARD, rows)),
            "day": np.datetime64("2025-01-01") + random.integers(0, 365, rows).astype("m8[D]"),
            "fold": random.integers(0, 4, rows),
        }
    )


def _fraud(**options):
    return ff.evaluate(EXAMPLES / "fraud.csv", truth="fraud", score="score", **options)


def _misses():
    truth = np.linspace(1e5, 9e5, 60)
    errors = np.random.default_rng(2).normal(0, 2e4, 60) + 4e5 * (np.arange(60) < len(AWKWARD))
    ids = [*AWKWARD, *(f"house {row}" for row in range(len(AWKWARD), 60))]
    data = {AWKWARD[1]: truth, "guess": truth + errors, "id": ids}
    return ff.evaluate(pl.DataFrame(data), truth=AWKWARD[1], prediction="guess", id="id")


MAKERS = {
    "priced": lambda: _fraud(
        costs=ff.Costs(miss=15000, flag=200, currency="INR"), positive_name="fraud"
    ),
    "priced by row": lambda: _fraud(costs=ff.Costs(miss="amount", flag=20, currency="USD")),
    "sliced": lambda: ff.evaluate(
        _rows(), truth="truth", score="score", by="group", time="day", fold="fold", title=AWKWARD[0]
    ),
    "multiclass": lambda: ff.evaluate(_rows(), truth="group", prediction="guess"),
    "regression": _misses,
    "graded": lambda: ff.evaluate(_rows(), grade="truth", by="group"),
    "comparison": lambda: ff.compare(
        truth=_rows()["truth"],
        score={AWKWARD[4]: _rows()["old"], AWKWARD[1]: _rows()["score"]},
        costs=ff.Costs(miss=500, flag=50),
    ),
    "audit": lambda: ff.audit(accuracy=0.961, rows=1000, positives=40),
    "advice": lambda: ff.advise(prevalence=0.005, costs=ff.Costs(miss=15000, false_alarm=5)),
    "impact": lambda: ff.impact(_rows(), arm="group", control=AWKWARD[2], outcome="truth"),
}


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def made():
    return cache(lambda kind: MAKERS[kind]())


@pytest.fixture(scope="session")
def html(made):
    return cache(lambda kind: made(kind).to_html())


@pytest.fixture(params=MAKERS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. The test fails if the page logs anything or asks for anything but itself."""
    noise, pages, path = [], [], tmp_path / "page.html"

    def open_page(text, width=1100, **settings):
        path.write_text(text, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, **settings)
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(str(error)))
        page.on("request", lambda sent: sent.url == path.as_uri() or noise.append(sent.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert noise == []

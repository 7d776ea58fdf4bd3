"""The page as a file: what it holds, how large it is, and that it is always the same."""

import re
from dataclasses import replace
from html import unescape

import matplotlib
import numpy as np
import polars as pl
import pytest
from reference import EXAMPLES
from simulated import scored

import fourfold as ff
from fourfold.cli import main
from fourfold.render.blocks import Callout, Document, Paragraph, Section, Table, noted, span
from fourfold.render.charts.style import Chart
from fourfold.report.document import document_of
from fourfold.report.page import layout


def test_the_page_holds_every_chart_and_points_nowhere(html, made, kind):
    page = html(kind)
    assert sorted(re.findall(r'data-chart="(\w+)"', page)) == sorted(made(kind).charts)
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|src="|url\()#?([^")]+)', page)) <= set(ids)
    assert "default-src 'none'" in page
    assert "http" not in page.replace("http-equiv", "")


def test_every_paragraph_and_callout_reaches_the_page(html, made, kind):
    blocks = [block for one in document_of(made(kind)).sections for block in one.blocks]
    texts = [block.text for block in blocks if hasattr(block, "text")]
    page = unescape(re.sub("<[^>]+>", "", html(kind)))
    assert texts
    assert [text for text in texts if text not in page] == []


def test_a_section_with_a_new_key_is_shown(made, monkeypatch):
    document = document_of(made("graded"))
    new = [Section("new", "News", [Paragraph(f"detail: {one}")], one) for one in (True, False)]
    changed = replace(document, sections=[*document.sections, *new])
    monkeypatch.setattr(layout, "document_of", lambda _: changed)
    assert re.findall(r"detail: \w+", made("graded").to_html()) == ["detail: False", "detail: True"]


@pytest.fixture
def page_with(monkeypatch):
    """The page of a report, with these sections and charts in place of its own."""

    def make(*sections, **charts):
        monkeypatch.setattr(layout, "document_of", lambda _: Document("", [], sections))
        monkeypatch.setattr(layout, "charts_of", lambda _: dict(charts))
        return ff.evaluate(grade=[0, 1, 1]).to_html()

    return make


def chart(**place):
    return Chart("", "", lambda ax: ax.plot([0, 1]), **place)


def table(cell):
    return Table(("", ""), [("", cell)])


def test_a_new_section_and_its_charts_place_themselves(page_with):
    page = page_with(
        Section("a", "A", [Paragraph("@folded")], place="folded"),
        Section("b", "B", [Paragraph("@omitted")], place="omitted"),
        Section("c", "C", [Paragraph("@text"), table("@open"), table("@more")], open_tables=1),
        near=chart(beside=("absent", "c")),
        hidden=chart(folded_as="@fold"),
        loose=chart(),
    )
    marks = re.findall(r'@\w+|(?<=data-chart=")\w+|<details', page.partition("<main>")[2])
    assert " ".join(marks).startswith(
        "loose @text near @open <details @more <details @fold hidden <details @folded"
    )
    assert "@omitted" not in page


@pytest.mark.parametrize(("text", "heads_table"), [("@Of each", True), ("@Note this:", False)])
def test_a_heading_stays_with_its_table_whatever_its_words(page_with, text, heads_table):
    blocks = [Paragraph(text, heads_table=heads_table), table("1")]
    page = page_with(Section("new", None, blocks), new=chart(beside=("new",)))
    assert (page.index(text) > page.index("<figure")) == heads_table


def test_of_two_callouts_with_the_same_words_only_the_deferred_one_moves(page_with):
    both = [Callout("Note", "@same"), Callout("Note", "@same", deferred=True)]
    above, below = page_with(Section("advice", None, both, False)).split('<section data-key="less')
    assert (above.count("@same"), below.count("@same")) == (1, 1)


def test_a_cell_breaks_between_its_own_parts_only(page_with):
    cells = [table(span("1 (a)", "2")), table(noted("3 to 4", "5 to 6"))]
    page = page_with(Section("new", None, cells))
    assert '<span class="n">1 (a)</span> to <span class="n">2</span>' in page
    assert '<span class="n">3 to 4</span> <small>(5 to 6)</small>' in page


def test_only_the_page_leaves_columns_out_and_only_it_says_so():
    report = ff.evaluate(**many_columns(np.random.default_rng(0)))
    shown = [
        (len(re.findall(r"By column \d", text)), "The page holds 8 of 40 columns" in text)
        for text in (report.to_html(), report.to_text())
    ]
    assert shown == [(8, True), (40, False)]


def test_the_four_counts_carry_their_money():
    report = ff.evaluate(
        EXAMPLES / "churn.csv", truth="churned", score="score", costs=ff.Costs(flag=50, miss=500)
    )
    rule, today, nothing, everyone = layout.lay_out(report).outcomes.columns
    assert (today.counts, today.costs) == (
        ["12", "6", "14", "68"],
        ["cost 600", "cost 300", "cost 7,000", ""],
    )
    assert [one.total for one in (today, nothing, everyone)] == ["7,900", "13,000", "5,000"]
    counts = report.decision.counts
    assert rule.total == f"{50 * counts.flagged + 500 * counts.missed:,}"


def test_a_saved_report_gives_the_same_page_under_any_style(html, made, tmp_path):
    loaded = ff.load(made("priced").save(tmp_path / "saved.json"))
    with matplotlib.rc_context({"lines.linewidth": 9, "text.usetex": True, "svg.hashsalt": "x"}):
        before = dict(matplotlib.rcParams.copy().items())
        assert loaded.save(tmp_path / "page.html").read_text(encoding="utf-8") == html("priced")
        assert dict(matplotlib.rcParams.copy().items()) == before


def test_no_rows_keeps_ids_out_of_every_format(tmp_path, capsys):
    data = pl.read_csv(EXAMPLES / "delivery.csv").with_columns(
        id=pl.format("private-{}", "delivery")
    )
    data.write_csv(tmp_path / "data.csv")
    files = [tmp_path / f"out.{end}" for end in ("html", "md", "json", "txt")]
    words = ["report", str(tmp_path / "data.csv"), "--id", "id", "--truth", "minutes_festival"]
    words += ["--prediction", "predicted", *(f"--output={path}" for path in files)]
    for extra, named in (([], True), (["--no-rows"], False)):
        with pytest.raises(SystemExit, match="0"):
            main(words + extra)
        texts = [capsys.readouterr().out, *(path.read_text(encoding="utf-8") for path in files)]
        assert ["private-" in text for text in texts] == [named] * 5


def many_classes(random):
    truth = random.integers(1000, size=20_000)
    guess = np.where(random.random(20_000) < 0.6, truth, random.integers(1000, size=20_000))
    return {"truth": truth, "prediction": guess, "task": "multiclass"}


def many_slices(random):
    truth, score = scored(40_000)
    shops = random.integers(10_000, size=40_000).astype(str)
    return {"truth": truth, "score": score, "by": shops, "costs": ff.Costs(miss=9, flag=1)}


def many_columns(random):
    truth, score = scored(3000)
    by = {f"column {one}": random.integers(20, size=3000).astype(str) for one in range(40)}
    return {"truth": truth, "score": score, "by": by, "costs": ff.Costs(miss=9, flag=1)}


def scattered(random):
    return {
        "truth": random.random(50_000),
        "prediction": random.random(50_000),
        "task": "regression",
    }


@pytest.mark.parametrize("arguments", [many_classes, many_slices, many_columns, scattered])
def test_the_page_stays_small(arguments):
    assert len(ff.evaluate(**arguments(np.random.default_rng(0))).to_html().encode()) < 400_000


@pytest.mark.parametrize(
    "arguments",
    [
        {"truth": [0, 0, 0], "score": [0.1, 0.2, 0.9], "positive": 1},
        {"truth": [0, 1, 0, 1], "score": [0.5] * 4, "costs": ff.Costs(miss=3, flag=1)},
        {"truth": [0, 1, 0, 1], "score": [-np.inf, 3, 2e12, np.inf], "costs": ff.Costs(caught=-3)},
        {"truth": [0, 1, 0, 1], "prediction": [0, 1, 1, 1], "costs": ff.Costs(miss=3, flag=1)},
        {"truth": [2.5, 2.5, 2.5], "prediction": [2.5, 2.5, 2.5], "task": "regression"},
        {"truth": ["a\x1b", "b\uffff", "c"], "prediction": ["c", "c", "c"]},
    ],
)
def test_odd_data_still_makes_a_page(arguments):
    report = ff.evaluate(**arguments)
    page = report.to_html()
    assert page.count("<svg") == len(report.charts) > 0
    assert not re.search(r"\bnan\b|\x1b", page)

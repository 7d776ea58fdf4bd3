"""What a result withholds, its page does not draw, count or advise on."""

import numpy as np
import polars as pl
import pytest
from simulated import scored

import fourfold as ff
from fourfold.render.html.layout import lay_out
from fourfold.results.wording import money

COSTS = ff.Costs(miss=900, flag=50)


def rows():
    truth, score = scored(3000)
    return pl.DataFrame({"y": truth.astype(int), "s": score, "t": np.sqrt(score)})


def only_flagged_labelled():
    return rows().with_columns(y=pl.when(pl.col("s") >= 0.5).then("y"))


def test_missing_labels_leave_precision_and_no_counts_slider_or_chart():
    report = ff.evaluate(only_flagged_labelled(), truth="y", score="s", costs=COSTS, missing="drop")
    page = lay_out(report.result)
    assert (page.outcomes, page.explorer, report.charts) == (None, None, ())
    [headline] = (one for one in page.summary if one.key == "headline")
    assert headline.title.endswith("at threshold 0.5")
    assert "Precision" in [row[0] for row in headline.after[0].rows]


def test_a_comparison_without_a_verdict_picks_no_model_and_says_why_once():
    data = only_flagged_labelled()
    comparison = ff.compare(data, truth="y", score=["s", "t"], costs=COSTS, missing="drop")
    [finding], page = comparison.findings, comparison.to_html()
    assert "No verdict" in page
    assert (page.count(finding.message), page.count(finding.fix), page.count("Keep")) == (1, 1, 0)


@pytest.mark.parametrize(("flag", "cheaper"), [(50, "Flag everyone"), (500, "Doing nothing")])
def test_an_inverted_score_is_still_billed_beside_the_cheaper_extreme(flag, cheaper):
    data = rows().with_columns(s=1 - pl.col("s"))
    report = ff.evaluate(data, truth="y", score="s", costs=ff.Costs(miss=900, flag=flag))
    _, *plain = lay_out(report.result).outcomes.columns
    least = money(min(flag * len(data), 900 * data["y"].sum()), None)
    assert [(one.name, one.total) for one in plain if one.total] == [(cheaper, least)]
    assert "cost" not in report.charts

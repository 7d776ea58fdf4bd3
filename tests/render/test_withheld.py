"""What a result withholds, its page does not draw, count or advise on."""

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from reference import EXAMPLES
from simulated import scored

import fourfold as ff
from fourfold.render.wording import money
from fourfold.report.page.layout import lay_out

COSTS = ff.Costs(miss=900, flag=50)


def rows():
    truth, score = scored(3000)
    return pl.DataFrame({"y": truth.astype(int), "s": score, "t": np.sqrt(score)})


def only_flagged_labelled():
    return rows().with_columns(y=pl.when(pl.col("s") >= 0.5).then("y"))


def test_missing_labels_leave_precision_and_no_counts_slider_or_chart():
    report = ff.evaluate(only_flagged_labelled(), truth="y", score="s", costs=COSTS, missing="drop")
    page = lay_out(report)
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
    _, *plain = lay_out(report).outcomes.columns
    least = money(min(flag * len(data), 900 * data["y"].sum()), None)
    assert [(one.name, one.total) for one in plain if one.total] == [(cheaper, least)]
    assert "cost" not in report.charts


def test_a_thinned_curve_draws_only_points_that_were_measured():
    """Steps from the first point kept would show this perfect model at a precision of 30%."""
    shared = ff.evaluate(truth=[0] * 97 + [1] * 3, score=np.linspace(0, 1, 100)).without_rows()
    drawn = shared.plot("pr", ax=Figure().subplots()).lines[0].get_path().vertices.tolist()
    assert drawn == np.column_stack([shared.curves.recall, shared.curves.precision]).tolist()
    assert "Only some thresholds are shared" in shared.to_html()


def test_a_shared_comparison_keeps_the_threshold_that_was_given():
    costs, file = ff.Costs(miss="amount", flag=300), EXAMPLES / "two_models.csv"
    comparison = ff.compare(file, truth="fraud", score=["old", "new"], costs=costs, threshold=0.5)
    shared = comparison.without_rows()
    old, new, *_ = lay_out(shared).outcomes.columns
    assert [(one.detail, one.total) for one in (old, new)] == [
        ("score ≥ 0.5", money(cost, None)) for cost in shared.values.values()
    ]

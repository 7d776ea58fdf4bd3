"""`plot` draws the result's own numbers, on the user's axes."""

import warnings
from io import BytesIO

import matplotlib
import numpy as np
import polars as pl
import pytest
from matplotlib import font_manager, pyplot
from matplotlib.figure import Figure
from reference import EXAMPLES
from sklearn import metrics

import fourfold as ff
from fourfold.render.charts.style import Chart, Compact, rounded
from fourfold.render.charts.svg import to_svg


def drawn(result, name):
    ax = Figure().subplots()
    assert result.plot(name, ax=ax) is ax
    return ax


def test_every_promised_chart_can_be_drawn(made):
    kinds = ("comparison", "regression", "sliced", "priced")
    homes = {name: made(kind) for kind in kinds for name in made(kind).charts}
    promised = "confusion outcomes pr roc scores tradeoff cost reviews gain lift reliability"
    for (
        name
    ) in f"{promised} net_benefit predicted residuals slices periods folds differences".split():
        assert drawn(homes[name], name).has_data(), name


def test_the_areas_under_the_curves_are_scikit_learns(made):
    rows = pl.read_csv(EXAMPLES / "fraud.csv").select("fraud", "score")
    for name, area in (("pr", metrics.average_precision_score), ("roc", metrics.roc_auc_score)):
        x, y = drawn(made("priced"), name).lines[0].get_path().vertices.T
        assert np.trapezoid(y, x) == pytest.approx(area(*rows))


def test_the_scores_chart_holds_the_whole_of_each_class(made):
    areas = [patch.get_data().values.sum() for patch in drawn(made("priced"), "scores").patches]
    assert areas == pytest.approx([1, -1])


def test_the_confusion_matrix_has_truth_down_the_side(made):
    assert [text.get_text() for text in drawn(made("priced"), "confusion").texts] == [
        *("5", "40"),
        *("0", "9,955"),
    ]


def test_one_far_row_among_many_is_still_drawn():
    truth = np.random.default_rng(0).normal(size=50_000)
    guess = truth + 0.1
    truth[7] = 500
    report = ff.evaluate(truth=truth, prediction=guess)
    paths = [patch.get_path() for patch in drawn(report, "predicted").patches]
    assert max(path.vertices[:, 0].max() for path in paths) >= 500
    assert drawn(report, "residuals").lines[0].get_xdata().max() == pytest.approx(500, rel=0.03)


def test_the_cheapest_point_is_never_thinned_away(made):
    ax = drawn(made("priced"), "cost")
    lowest = min(min(line.get_ydata()) for line in ax.lines if line.get_transform() is ax.transData)
    assert lowest == made("priced").decision.hindsight.cost


def test_a_new_figure_is_made_and_the_users_style_is_kept(made):
    pyplot.switch_backend("agg")
    before = dict(matplotlib.rcParams)
    ax = made("priced").plot("cost")
    assert pyplot.fignum_exists(ax.figure.number)
    pyplot.close(ax.figure)
    assert dict(matplotlib.rcParams) == before


def test_users_text_is_drawn_as_typed(made, awkward):
    if not any("Devanagari" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("no Devanagari font is installed")
    ax = drawn(made("multiclass"), "confusion")
    ax.figure.savefig(BytesIO(), format="png")  # a missing glyph would warn
    assert {(text.get_text(), text.get_parse_math()) for text in ax.get_yticklabels()} == {
        (name, False) for name in awkward
    }


@pytest.mark.parametrize(
    ("name", "problem"), [("residual", "Did you mean 'residuals'"), ("cost", "needs binary scores")]
)
def test_a_chart_that_is_not_there_is_refused_with_those_that_are(made, name, problem):
    with pytest.raises(ff.InputError, match=f"(?s){problem}.*one of predicted, residuals"):
        made("regression").plot(name)


def test_ticks_are_short_and_distinct():
    assert Compact().format_ticks([0, 2.5e5, 5e5]) == ["0", "250K", "500K"]
    assert Compact(lakhs=True).format_ticks([0, 2.5e5, 5e5]) == ["0", "2.5L", "5L"]
    assert Compact().format_ticks([1e6, 1e6 + 2]) == ["1,000,000", "1,000,002"]
    assert Compact().format_ticks([-0.025, -1e-18, 0.025]) == ["-0.025", "0", "0.025"]
    assert [rounded(size) for size in (0, 999, 1250.1, 999_999)] == ["0", "999", "1.3K", "1M"]


def test_the_errors_chart_says_that_bias_runs_the_other_way():
    truth = np.linspace(0, 100, 200)
    report = ff.evaluate(truth=truth, prediction=truth + 5 + np.sin(truth))
    ax = drawn(report, "residuals")
    assert ax.lines[0].get_xdata().max() < 0 < report.metrics["bias"].value
    assert "actual − predicted" in ax.get_xlabel()
    assert "Bias is predicted − actual" in report.to_html()


def test_reviews_are_weighted_like_the_capacity():
    rows = pl.read_csv(EXAMPLES / "fraud.csv").with_columns(weight=3)
    costs = ff.Costs(miss=15000, flag=200)
    report = ff.evaluate(rows, truth="fraud", score="score", weight="weight", costs=costs)
    ax = drawn(report, "reviews")
    assert max(ax.lines[0].get_xdata()) == 3 * len(rows) <= ax.get_xlim()[1]


def test_a_chart_that_fails_leaves_the_users_settings():
    def fail(ax):
        raise ZeroDivisionError

    with matplotlib.rc_context({"lines.linewidth": 9}):
        filters = list(warnings.filters)
        with pytest.raises(ZeroDivisionError):
            to_svg("name", Chart("", "", fail))
        assert (matplotlib.rcParams["lines.linewidth"], warnings.filters) == (9, filters)

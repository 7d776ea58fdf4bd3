"""Cost against the threshold, and against the number of reviews."""

import math
from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from fourfold.analyses.decision.rules import LargestFirst, ScoreThreshold, rule_of
from fourfold.analyses.thresholds.charts import first_step, threshold_axis
from fourfold.render.charts.style import (
    BASELINE,
    BLUE,
    GREEN,
    GREY,
    INK,
    LIVE,
    ORANGE,
    Chart,
    Compact,
    Trail,
    amounts,
    frame,
    legend,
    rounded,
)
from fourfold.render.wording import currency_locale
from fourfold.report.result import ReportResult

# What was recommended no longer holds once the reader changes a price, so the page hides it then.
_ADVICE = f"{LIVE}advice"


def charts(report: ReportResult) -> dict[str, Chart]:
    curves = report.curves
    if not curves or not curves.cost or not report.decision:
        return {}
    start = first_step(report)
    return {
        "cost": Chart(
            "Cost by threshold",
            "Lower is better. Costs far above the rest run off the top.",
            partial(_by_threshold, report),
            Trail(curves.thresholds, curves.cost, start),
        ),
        "reviews": Chart(
            "Cost by number of reviews",
            "The same costs, by how many rows must be looked at.",
            partial(_by_reviews, report),
            Trail(_reviews(report), curves.cost, start),
        ),
    }


def _by_threshold(report: ReportResult, ax: Axes) -> None:
    curves, decision = report.curves, report.decision
    assert curves is not None
    assert decision is not None
    _costs(report, curves.thresholds, "Threshold", ax)
    threshold_axis(ax, curves.thresholds)
    if isinstance(rule_of(decision), ScoreThreshold) and decision.threshold is not None:
        ax.axvline(decision.threshold, color=GREEN, label="the rule to ship", gid=_ADVICE)
    hindsight = decision.hindsight  # the thinned curve may pass by its own lowest point
    if hindsight and hindsight.short_threshold is not None:
        point = (hindsight.short_threshold, hindsight.cost)
        ax.plot(*point, "v", color=BLUE, mfc="white", label="best in hindsight", gid=_ADVICE)
    legend(ax)


def _reviews(report: ReportResult) -> Sequence[float]:
    """The flags at each step, as the decision counts them: by weight, or in some files by row."""
    curves, decision = report.curves, report.decision
    assert curves is not None
    if decision and decision.counts and not math.isclose(decision.counts.flagged, decision.reviews):
        return curves.flagged_rows
    return [sum(pair) for pair in zip(curves.caught, curves.false_alarms, strict=True)]


def _by_reviews(report: ReportResult, ax: Axes) -> None:
    decision = report.decision
    assert decision is not None
    other = decision.curve if decision.curve and decision.curve.scale != "score" else None
    reviews = _reviews(report)
    _costs(report, reviews, "Rows flagged", ax, other.cost if other else ())
    if other and len(other.cost) > 1:
        name = (
            "largest first" if isinstance(rule_of(decision), LargestFirst) else "by expected saving"
        )
        ax.plot(other.reviews, other.cost, "-.", color=GREEN, label=name, gid=_ADVICE)
    if decision.threshold is not None:
        ax.axvline(decision.reviews, color=GREEN, label="the rule to ship", gid=_ADVICE)
    rows = max(reviews)
    if decision.capacity and decision.capacity.rows < rows:
        ax.axvline(decision.capacity.rows, color=INK, linestyle=(0, (2, 4)), label="capacity")
    ax.set_xlim(0, rows * 1.02)
    amounts(ax.xaxis, whole=True)
    if rows > 500 and report.balance and report.balance.prevalence < 0.05:
        top = math.floor(math.log10(rows))
        bottom = max(top - 3, 1)
        ax.set_xscale("symlog", linthresh=10**bottom, linscale=0.7)
        ax.set_xticks([0, *(10**power for power in range(bottom, top + 1))])
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: rounded(value)))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set(xlim=(0, rows * 1.1), xlabel="Rows flagged (log scale)")
    legend(ax)


def _costs(
    report: ReportResult, across: Sequence[float], name: str, ax: Axes, also: Sequence[float] = ()
) -> None:
    curves, decision, currency = report.curves, report.decision, report.about.currency
    assert curves is not None
    assert decision is not None
    nothing, everyone = decision.flag_nothing, decision.flag_everyone
    dot = "." if len(across) < 3 else ""
    ax.plot(across, curves.cost, color=BLUE, marker=dot, label="by score", gid=f"{LIVE}cost")
    ax.axhline(nothing, label="flag nothing", gid=f"{LIVE}nothing", **BASELINE)
    ax.axhline(everyone, color=ORANGE, linestyle=":", label="flag everyone", gid=f"{LIVE}everyone")
    if decision.without_model_rule in ("largest_first", "random"):  # what the saving is against
        ax.axhline(decision.without_model, color=GREY, linewidth=1.1, label="no model", gid=_ADVICE)
    frame(ax, name, f"Cost ({currency})" if currency else "Cost")
    # The dearer baseline can cost a hundred times the best, and would flatten all that matters.
    low = min(0, nothing, everyone, decision.without_model, *curves.cost, *also)
    high, reach = max(nothing, everyone, *curves.cost), decision.without_model - low
    if 0 < 3 * reach < high - low:
        high = max(low + 1.5 * reach, curves.cost[first_step(report)])
    ticks = MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high if high > low else 1)
    ax.set_yticks(ticks, Compact(currency_locale(currency)[0] == "INR").format_ticks(ticks))
    ax.set_ylim(ticks[0], ticks[-1])
    for text in ax.get_yticklabels():
        text.set_gid(f"{LIVE}tick")

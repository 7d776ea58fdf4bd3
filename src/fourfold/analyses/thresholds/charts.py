"""The charts of a binary score, which all follow the threshold."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullLocator

from fourfold.analyses.thresholds.result import Curves
from fourfold.render.charts.labels import shortened
from fourfold.render.charts.style import (
    BASELINE,
    BLUE,
    GREY,
    ORANGE,
    Chart,
    Trail,
    amounts,
    frame,
    legend,
    shares,
    whole_range,
)
from fourfold.render.wording import percent
from fourfold.report.result import ReportResult
from fourfold.tasks.classification.result import Balance

THINNED = "Only some thresholds are shared, and what lies between them is not drawn."

_SCORE_BINS = 20
_MOST_DECADES = 4


def first_step(report: ReportResult) -> int:
    """Where the marker starts: the report's threshold, else where recall reaches a half."""
    assert report.curves is not None
    thresholds = report.curves.thresholds
    if report.threshold in thresholds:
        return thresholds.index(report.threshold)
    halfway = (step for step, recall in enumerate(report.curves.recall) if recall >= 0.5)
    return next(halfway, len(thresholds) // 2)


def charts(report: ReportResult) -> dict[str, Chart]:
    curves, balance = report.curves, report.balance
    if not curves or not balance or not balance.positives or not balance.negatives:
        return {}
    trail = partial(Trail, start=first_step(report))
    reviewed = (np.add(curves.caught, curves.false_alarms) / _total(balance)).tolist()
    lift = np.divide(curves.precision, balance.prevalence).tolist()
    return {
        "tradeoff": Chart(
            "Precision and recall by threshold",
            "Recall: the share caught. Precision: the share of flags that are right.",
            partial(_tradeoff, curves),
            trail(curves.thresholds, None),
        ),
        "pr": Chart(
            "Precision against recall",
            "What each further catch costs in wrong flags. Higher is better.",
            partial(_precision_recall, curves, balance, report.about.shared),
            trail(curves.recall, curves.precision),
        ),
        "roc": Chart(
            "ROC curve",
            "Catches against false alarms, each as a share of its own class.",
            partial(_roc, curves),
            trail(curves.false_alarm_rate, curves.recall),
            folded_as="ROC",
        ),
        "scores": Chart(
            "Scores by class",
            "The less the two overlap, the better. Rows right of the line are flagged."
            + " Each row is counted at the next threshold below its score." * report.about.shared,
            partial(_scores, curves, balance, report.about.positive_name),
            trail(curves.thresholds, None),
            folded_as="scores by class",
        ),
        "gain": Chart(
            "Gain",
            "What is caught by working down from the highest score.",
            partial(_gain, reviewed, curves),
            trail(reviewed, curves.recall),
            folded_as="gain",
        ),
        "lift": Chart(
            "Lift",
            "How much richer in positives the flagged rows are than all rows.",
            partial(_lift, reviewed, lift),
            trail(reviewed, lift),
            folded_as="lift",
        ),
    }


def threshold_axis(ax: Axes, thresholds: Sequence[float]) -> None:
    """Scale the x axis for thresholds: symlog if most lie near zero, as when positives are rare."""
    finite = np.array([value for value in thresholds if math.isfinite(value)] or [0.0])
    low, high = float(finite.min()), float(finite.max())
    if low >= 0 and 1e-9 < high <= 1 and np.median(finite) < 0.05 * high:
        top = math.ceil(math.log10(high))
        bottom = math.floor(
            math.log10(max(np.quantile(finite, 0.2), 10.0 ** (top - _MOST_DECADES)))
        )
        ax.set_xscale("symlog", linthresh=10.0**bottom, linscale=0.7)
        ax.set_xticks([0, *10.0 ** np.arange(bottom, top + 1)])
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xlim(0, 10.0**top)
        ax.set_xlabel(f"{ax.get_xlabel()} (log scale)")
        return
    margin = 0.02 * (high - low) or 0.05 * abs(high) or 0.5
    ax.set_xlim(low - margin, high + margin)
    amounts(ax.xaxis)


def draw_precision_recall(ax: Axes, curves: Curves, thinned: bool, **style: Any) -> None:
    """Draw the precision-recall curve in steps, so that its area is the average precision.

    Steps between the points of a thinned curve would understate it, so those are only joined.
    """
    if thinned:
        ax.plot(curves.recall, curves.precision, marker=".", **style)
        return
    first = next((value for value in curves.precision if not math.isnan(value)), math.nan)
    precision = np.nan_to_num([first, *curves.precision], nan=first)
    ax.plot([0, *curves.recall], precision, drawstyle="steps-pre", **style)


def frame_precision_recall(ax: Axes, balance: Balance) -> None:
    ax.axhline(balance.prevalence, label=f"no model: {percent(balance.prevalence)}", **BASELINE)
    frame(ax, "Recall: share of positives caught", "Precision")
    whole_range(ax)


def frame_roc(ax: Axes) -> None:
    ax.plot([0, 1], [0, 1], label="no model", **BASELINE)
    frame(ax, "Share of negatives flagged", "Recall")
    whole_range(ax)


def _total(balance: Balance) -> float:
    return balance.positives + balance.negatives


def _tradeoff(curves: Curves, ax: Axes) -> None:
    dot = "o" if len(curves.thresholds) < 10 else ""
    ax.plot(curves.thresholds, curves.recall, color=BLUE, marker=dot, label="recall")
    ax.plot(curves.thresholds, curves.precision, "--", color=ORANGE, marker=dot, label="precision")
    frame(ax, "Threshold")
    threshold_axis(ax, curves.thresholds)
    whole_range(ax, across=False)
    legend(ax)


def _precision_recall(curves: Curves, balance: Balance, thinned: bool, ax: Axes) -> None:
    draw_precision_recall(ax, curves, thinned, color=BLUE, label="model")
    frame_precision_recall(ax, balance)
    legend(ax)


def _roc(curves: Curves, ax: Axes) -> None:
    ax.plot([0, *curves.false_alarm_rate], [0, *curves.recall], color=BLUE, label="model")
    frame_roc(ax)
    legend(ax)


def _scores(curves: Curves, balance: Balance, name: str | None, ax: Axes) -> None:
    """A histogram of each class's scores, back to back, in bins of equal width on the page.

    Each step's rows are counted at its threshold.
    """
    frame(ax, "Score", "Share of the class")
    threshold_axis(ax, curves.thresholds)
    scale, limits = ax.xaxis.get_transform(), ax.get_xlim()
    left, right = scale.transform(limits)
    edges = scale.inverted().transform(np.linspace(left, right, _SCORE_BINS + 1))
    scores = np.clip(curves.thresholds, edges[0], edges[-1])
    name = shortened(name or "positive", 18)
    sides = [
        (curves.caught, balance.positives, BLUE, f"above: {name}"),
        (curves.false_alarms, -balance.negatives, ORANGE, "below: the rest"),
    ]
    for flagged, whole, colour, text in sides:
        heights = np.histogram(scores, edges, weights=np.diff(flagged, prepend=0))[0] / whole
        ax.stairs(heights, edges, fill=True, color=colour, alpha=0.85, label=text)
    ax.axhline(0, color=GREY, linewidth=0.8)
    shares(ax.yaxis)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: percent(abs(round(value, 12)))))
    legend(ax)


def _gain(reviewed: list[float], curves: Curves, ax: Axes) -> None:
    ax.plot([0, *reviewed], [0, *curves.recall], color=BLUE, label="model")
    ax.plot([0, 1], [0, 1], label="picking at random", **BASELINE)
    frame(ax, "Share of rows flagged", "Share of positives caught")
    whole_range(ax)
    legend(ax)


def _lift(reviewed: list[float], lift: list[float], ax: Axes) -> None:
    ax.plot(reviewed, lift, color=BLUE, label="model")
    ax.axhline(1, label="picking at random", **BASELINE)
    frame(ax, "Share of rows flagged", "Times as many positives")
    ax.set(xlim=(-0.02, 1.03), ylim=(0, None))
    shares(ax.xaxis)
    amounts(ax.yaxis)
    legend(ax)

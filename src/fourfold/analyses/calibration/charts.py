"""Whether the probabilities can be believed, and what acting on them gains."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from fourfold.analyses.calibration.result import NetBenefit, Reliability
from fourfold.render.charts.style import (
    BASELINE,
    BLUE,
    ORANGE,
    PALE,
    Chart,
    amounts,
    frame,
    legend,
    shares,
)
from fourfold.report.result import ReportResult


def charts(report: ReportResult) -> dict[str, Chart]:
    if not (calibration := report.calibration):
        return {}
    available = {
        "reliability": Chart(
            "What the scores claim, and what happened",
            "True probabilities would stay in the grey band at nearly every point.",
            partial(_reliability, calibration.curve),
            beside=("calibration",),
        )
    }
    if calibration.net_benefit.thresholds:
        available["net_benefit"] = Chart(
            "Net benefit",
            "Catches less false alarms, at each threshold's odds. The highest line is best.",
            partial(_net_benefit, calibration.net_benefit, calibration.observed),
            beside=("calibration",),
        )
    return available


def _reliability(curve: Reliability, ax: Axes) -> None:
    dot = "o" if len(curve.claimed) < 12 else ""
    ax.plot(curve.claimed, curve.observed, color=BLUE, marker=dot, label="model", zorder=3)
    ax.plot([0, 1], [0, 1], label="perfect", **BASELINE)
    ax.fill_between(
        curve.claimed, curve.low, curve.high, color=PALE, linewidth=0, label="range of luck"
    )
    frame(ax, "Claimed probability", "Share that was positive")
    across = max(*curve.claimed, 0.01)
    up = float(np.nanmax([across, *curve.observed, *curve.high]))
    ax.set(xlim=(-0.02 * across, 1.04 * across), ylim=(-0.02 * up, 1.04 * up))
    shares(ax.xaxis)
    shares(ax.yaxis)
    legend(ax)


def _net_benefit(benefit: NetBenefit, prevalence: float, ax: Axes) -> None:
    at, per = benefit.thresholds, 10_000 if prevalence < 0.05 else 100
    model, low, high, everyone = (
        np.multiply(values, per)
        for values in (benefit.model, benefit.low, benefit.high, benefit.flag_everyone)
    )
    ax.plot(at, model, color=BLUE, label="model", zorder=3)
    ax.fill_between(at, low, high, color=BLUE, alpha=0.15, linewidth=0)
    ax.plot(at, everyone, ":", color=ORANGE, label="flag everyone")
    ax.axhline(0, label="flag nothing", **BASELINE)
    frame(ax, "Threshold", f"Net catches in {per:,} rows")
    # Flagging everyone falls without limit, so the model alone sets the lower edge.
    top, bottom = np.nanmax([*model, *high, *everyone, 0]), np.nanmin([*model, 0])
    room = (top - bottom) or 1
    ax.set_ylim(bottom - 0.12 * room, top + 0.04 * room)
    amounts(ax.xaxis)
    amounts(ax.yaxis)
    legend(ax)

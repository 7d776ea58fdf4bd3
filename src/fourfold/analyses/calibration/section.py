"""What a report says of calibration."""

from fourfold.analyses.calibration.result import Calibration, NetBenefit
from fourfold.measures.section import level_heading, with_interval
from fourfold.render.blocks import Block, Paragraph, Section, Table, span
from fourfold.render.wording import number, percent, share, threshold
from fourfold.report.result import ReportResult

_SHOWN_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.75)
_RARE_THRESHOLDS = (0.001, 0.005, 0.01)


def sections(report: ReportResult) -> list[Section]:
    calibration = report.calibration
    if calibration is None:
        return []
    blocks = [
        Paragraph(_verdict(report, calibration)),
        _buckets(calibration, report.about.level),
        *_figures(report, calibration),
    ]
    return [
        Section("calibration", "Do the scores mean what they say?", blocks, open_tables=0),
        Section(
            "net_benefit",
            "Net benefit",
            _benefit(calibration.net_benefit, calibration.observed, report.about.level),
            place="folded",
        ),
    ]


def _verdict(report: ReportResult, calibration: Calibration) -> str:
    overall = (
        f"The scores claim {percent(calibration.claimed)} positive overall, and "
        f"{percent(calibration.observed)} were."
    )
    verdicts = {
        "raised": " Some scores are wrong by more than chance explains.",
        "passed": " No range of scores is clearly wrong by enough to matter.",
    }
    return overall + verdicts.get(report.checks.get("miscalibrated", ""), "")


def _buckets(calibration: Calibration, level: float) -> Table:
    rows = [
        (
            span(f"{bucket.start:.1f}", f"{bucket.end:.1f}"),
            f"{bucket.rows:,}",
            percent(bucket.claimed),
            percent(bucket.observed.value),
            span(percent(bucket.observed.low), percent(bucket.observed.high)),
        )
        for bucket in calibration.buckets
    ]
    return Table(("score", "rows", "claimed", "observed", level_heading(level)), rows)


def _figures(report: ReportResult, calibration: Calibration) -> list[Block]:
    ece, parts = report.metrics["ece"], calibration.decomposition
    said = [
        f"The mean gap (ECE) is {share(ece.value)}; noise alone would give {share(ece.baseline)}."
    ]
    for name, meaning in [
        ("calibration_slope", "The slope is {}: 1 is ideal, and less means overconfident."),
        ("calibration_intercept", "The intercept is {}: 0 is ideal, and less means too high."),
    ]:
        if not report.metrics[name].undefined:
            said.append(meaning.format(with_interval(name, report.metrics[name])))
    brier = (
        f"Brier score {number(parts.brier)} = {number(parts.uncertainty)} for doing nothing, less "
        f"{number(parts.discrimination)} gained by ranking, plus {number(parts.miscalibration)} "
        "lost to miscalibration and noise."
    )
    return [Paragraph(" ".join(said)), Paragraph(brier, "aside")]


def _benefit(curve: NetBenefit, prevalence: float, level: float) -> list[Block]:
    """The decision curve at a few thresholds.

    A rare event is counted in more rows, and from lower thresholds.
    """
    rare = prevalence < _SHOWN_THRESHOLDS[0]
    per, shown = (
        (10_000, _RARE_THRESHOLDS + _SHOWN_THRESHOLDS) if rare else (100, _SHOWN_THRESHOLDS)
    )

    def scaled(value: float) -> str:
        return f"{round(per * value, 1) + 0.0:,.1f}"

    rows = [
        (threshold(cut), scaled(model), span(scaled(low), scaled(high)), scaled(everyone))
        for cut, model, low, high, everyone in zip(
            curve.thresholds, curve.model, curve.low, curve.high, curve.flag_everyone, strict=True
        )
        if cut in shown
    ]
    meaning = (
        f"Positives caught in {per:,} rows, less false alarms at the threshold's odds: at 0.2, "
        "four false alarms cancel one catch. Flagging nothing scores 0."
    )
    header = ("threshold", "model", level_heading(level), "flag everyone")
    return [Table(header, rows, ()), Paragraph(meaning, "aside")]

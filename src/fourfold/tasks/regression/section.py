"""What a report on a regression says."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from fourfold.measures.result import Estimate
from fourfold.measures.section import (
    SIGN_OF_BIAS,
    figure,
    interval,
    level_heading,
    title,
    with_interval,
)
from fourfold.render.blocks import Block, Paragraph, Section, Table
from fourfold.render.wording import label, number, percent
from fourfold.report.result import ReportResult
from fourfold.tasks.presenter import Presenter
from fourfold.tasks.regression.result import NaiveBaseline, RegressionDetail

if TYPE_CHECKING:
    from fourfold.render.charts.style import Chart

_NAIVE_BASELINES = {"median": "the median", "mean": "the mean", "previous": "the previous value"}


class _Verdict(NamedTuple):
    """How the model fares against a naive baseline."""

    in_cell: str
    in_sentence: str


_BEATS = _Verdict("beats", "beats")
_LOSES = _Verdict("loses", "loses to")
_UNPROVEN = _Verdict("may not beat", "may not beat")


class RegressionPresenter(Presenter):
    first_metrics = (
        "mae",
        "rmse",
        "r2",
        "bias",
        "median_absolute_error",
        "max_error",
        "beyond_tolerance",
        "cost",
    )
    slice_metrics = ("bias",)
    difference_unit = "target"
    saved_metrics = (
        *("mae", "mse", "rmse", "r2", "bias", "mape", "wape"),
        *("max_error", "median_absolute_error"),
    )

    def facts(self, report: ReportResult) -> tuple[str, ...]:
        return f"{report.rows:,} rows", f"regression: {report.about.truth}"

    def opening(self, report: ReportResult) -> list[Block]:
        detail = report.regression
        assert detail is not None
        miss, squared = number(report.metrics[report.headline].value), report.headline == "rmse"
        if squared:
            text = f"The model's RMSE is {miss}, where the truth averages {number(detail.mean)}"
        else:
            text = f"The model misses by {miss} on average"
            if not math.isnan(detail.mae_share_of_mean):
                text += f", {percent(detail.mae_share_of_mean)} of the mean ({number(detail.mean)})"
        sentences = [
            _against(baseline, squared)
            for baseline in detail.rivals
            if baseline.metric == report.headline
        ]
        if detail.tolerance:
            sentences.append(
                f"{percent(report.metrics['beyond_tolerance'].value)} of rows miss by more "
                f"than {detail.tolerance}."
            )
        if squared:
            sentences.append(
                "RMSE decides: with many zeros or small counts, MAE rewards predicting too little."
            )
        return [Paragraph(f"{text}.", "lead"), Paragraph(" ".join(sentences))]

    def details(self, report: ReportResult) -> list[Section]:
        detail = report.regression
        assert detail is not None
        sections = [
            Section("rivals", "Against no model", _baselines(report, detail), place="folded"),
            Section("by_size", f"Error by size of the {detail.bands_by}", _by_size(report, detail)),
        ]
        worst = _worst(report, detail)
        return [Section("worst_rows", "The worst rows", worst), *sections] if worst else sections

    def charts(self, report: ReportResult) -> dict[str, "Chart"]:
        from fourfold.tasks.regression.charts import charts

        return charts(report)


PRESENTER = RegressionPresenter()


def _verdict(baseline: NaiveBaseline) -> _Verdict:
    if baseline.difference.high < 0:
        return _BEATS
    return _LOSES if baseline.model > baseline.value else _UNPROVEN


def _against(baseline: NaiveBaseline, squared: bool) -> str:
    return (
        f"It {_verdict(baseline).in_sentence} predicting {_NAIVE_BASELINES[baseline.name]}, "
        f"{'whose RMSE is' if squared else 'which misses by'} {number(baseline.value)}."
    )


def _baselines(report: ReportResult, detail: RegressionDetail) -> list[Block]:
    """The model against each naive baseline, with the interval of their paired difference."""
    rows = [
        (
            _NAIVE_BASELINES[one.name],
            title(one.metric),
            number(one.value),
            number(one.model),
            interval(one.metric, one.difference),
            _verdict(one).in_cell,
        )
        for one in detail.rivals
    ]
    gap = f"gap, {level_heading(report.about.level)}"
    return [
        Table(("predicting", "", "gives", "model", gap, "the model"), rows, (0, 1, 5)),
        *_cautions(one.difference for one in detail.rivals),
    ]


def _by_size(report: ReportResult, detail: RegressionDetail) -> list[Block]:
    rows = [
        (one.band, f"{one.rows:,}", with_interval("mae", one.mae), with_interval("bias", one.bias))
        for one in detail.by_size
    ]
    size, meaning = "predicted", SIGN_OF_BIAS
    if detail.bands_by == "truth":
        size = report.about.truth
        meaning += (
            " In bands of the truth even the best model runs high in the lowest and low in the "
            "highest, so that is no fault."
        )
    return [
        Table((size, "rows", "MAE", "bias"), rows),
        Paragraph(meaning, "aside"),
        *_cautions(each for one in detail.by_size for each in (one.mae, one.bias)),
    ]


def _cautions(estimates: Iterable[Estimate]) -> list[Block]:
    cautions = {estimate.caution for estimate in estimates if estimate.caution}
    return [Paragraph(f"? The interval is {caution}.", "aside") for caution in sorted(cautions)]


def _worst(report: ReportResult, detail: RegressionDetail) -> list[Block]:
    rows = [
        (
            "unknown" if row.id is None else label(row.id),
            *(number(value, 4) for value in (row.truth, row.prediction)),
            f"{number(abs(row.error), 4)} too {'low' if row.error > 0 else 'high'}",
            percent(row.share),
        )
        for row in report.worst_rows
    ]
    header = (report.about.id_name or "row", "truth", "predicted", "which is", "of squared error")
    names = ("mae", "rmse", "r2")
    without = [("all rows", *(figure(name, report.metrics[name].value) for name in names))]
    without += [
        (
            f"without the worst{f' {rest.rows}' if rest.rows > 1 else ''}",
            *(figure(name, rest.metrics[name]) for name in names),
        )
        for rest in sorted(detail.without_worst, key=lambda rest: rest.rows)
    ]
    return [
        *([Table(header, rows)] if rows else []),
        *([Table(("", *map(title, names)), without)] if detail.without_worst else []),
    ]

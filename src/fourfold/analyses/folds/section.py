"""What a report says of folds."""

import math

from fourfold.analyses.folds.result import Fold, Folds
from fourfold.errors import plural
from fourfold.measures.section import figure, interval, level_heading, title
from fourfold.render.blocks import Block, Paragraph, Section, Table
from fourfold.render.wording import label, number
from fourfold.report.result import ReportResult

_SUMMARISED = (
    "average_precision roc_auc macro_roc_auc recall precision f1 macro_f1 accuracy rmse r2"
)
_MOST_LISTED = 25


def sections(report: ReportResult) -> list[Section]:
    folds = report.folds
    if folds is None:
        return []
    names = [
        name
        for name in dict.fromkeys([folds.headline, *_SUMMARISED.split(), "cost"])
        if name in folds.metrics and folds.metrics[name].folds
    ]
    blocks: list[Block] = [Paragraph(_opening(report, folds))]
    if folds.metrics[folds.headline].folds:
        blocks.append(_each_fold(report, folds))
    if names:
        blocks.append(_summary(report, folds, names))
    return [Section("folds", "Across the folds", [*blocks, *_asides(folds, names)], open_tables=0)]


def _opening(report: ReportResult, folds: Folds) -> str:
    name, across = folds.headline, folds.metrics[folds.headline]
    if not across.folds:
        return f"{title(name)} has no mean over the folds, as {across.mean.undefined}."
    repeated = f" in {folds.repeats} repeats" if folds.repeats > 1 else ""
    said = (
        f"{title(name)} averages {figure(name, across.mean.value)} over "
        f"{plural(across.folds, 'fold')}{repeated}"
    )
    if not math.isnan(across.training):
        said += f", against {figure(name, across.training)} on the rows trained on"
    if folds.stability:
        said += (
            f". The folds spread by {number(folds.stability.spread, 2)}; chance alone would give "
            f"about {number(folds.stability.noise, 2)}"
        )
    return f"{said}."


def _listed(folds: Folds) -> list[Fold]:
    """The folds to list: all of them or, of too many, the lowest and the highest."""
    if len(folds.folds) <= _MOST_LISTED:
        return list(folds.folds)
    measured = [fold for fold in folds.folds if not fold.metrics[folds.headline].undefined]
    ordered = sorted(measured, key=lambda fold: fold.metrics[folds.headline].value)
    return ordered[:5] + ordered[5:][-5:]


def _each_fold(report: ReportResult, folds: Folds) -> Table:
    name, trained = folds.headline, bool(folds.folds[0].training)
    rows = [
        (
            label(fold.label),
            f"{fold.rows:,}",
            figure(name, fold.metrics[name].value),
            interval(name, fold.metrics[name]),
            _figure(name, fold.metrics[name].baseline),
            *([_figure(name, fold.training[name])] if trained else []),
        )
        for fold in _listed(folds)
    ]
    header = ("fold", "rows", title(name), level_heading(report.about.level), "doing nothing")
    return Table((*header, *["training"] * trained), rows)


def _summary(report: ReportResult, folds: Folds, names: list[str]) -> Table:
    currency, trained = report.about.currency, bool(folds.folds[0].training)
    rows = [
        (
            title(name),
            figure(name, across.mean.value, currency),
            _figure(name, across.spread, currency),
            interval(name, across.mean, currency),
            _figure(name, across.mean.baseline, currency),
            *([_figure(name, across.training)] if trained else []),
        )
        for name in names
        for across in [folds.metrics[name]]
    ]
    header = ("", "mean", "spread", level_heading(report.about.level), "doing nothing")
    return Table((*header, *["training"] * trained), rows)


def _asides(folds: Folds, names: list[str]) -> list[Block]:
    said = ["The mean's interval allows for the folds sharing their training rows."]
    if "cost" in names:
        said.append(f"Each fold's cost is restated for all {folds.rows:,} rows.")
    if partial := [title(name) for name in names if folds.metrics[name].folds < len(folds.folds)]:
        said.append(f"Undefined in some folds, so averaged over the rest: {', '.join(partial)}.")
    if len(folds.folds) > _MOST_LISTED and folds.headline in names:
        said.append(f"The lowest and highest of {len(folds.folds):,} folds are listed.")
    return [Paragraph(" ".join(said), "aside")]


def _figure(name: str, value: float, currency: str | None = None) -> str:
    return "-" if math.isnan(value) else figure(name, value, currency)

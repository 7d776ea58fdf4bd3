"""The blocks and the charts of any result."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError, nearest
from fourfold.render.blocks import Document
from fourfold.report.result import ReportResult
from fourfold.spec.commands import result_kinds

if TYPE_CHECKING:
    from fourfold.render.charts.style import Chart

_NEEDS = {
    ("confusion", "outcomes"): "predicted classes, or scores with a threshold",
    ("pr", "roc", "scores", "tradeoff", "gain", "lift"): "binary scores, with rows of both classes",
    ("cost", "reviews"): "binary scores and prices (costs=)",
    ("reliability", "net_benefit"): "scores that are probabilities",
    ("predicted", "residuals"): "a regression",
    ("slices",): "columns to slice by (by=)",
    ("periods",): "a column of times (time=)",
    ("folds",): "a column of folds (fold=), or cross_validate",
    ("differences",): "a comparison or a controlled test",
}


def document_of(result: Any) -> Document:
    """The blocks of text that show a result, as its command lays them out."""
    lay_out = result_kinds()[result.kind].document
    assert lay_out, "a summary is not shown, only its report"
    document: Document = resolve_name(lay_out)(result)
    return document


def charts_of(result: Any) -> dict[str, "Chart"]:
    """Every chart that the result has the data for. Nothing is drawn yet."""
    charts = result_kinds()[result.kind].charts
    return resolve_name(charts)(result) if charts else {}


def chart_named(result: object, name: str) -> "Chart":
    """One of a result's charts. The error for one that it lacks says what that needs."""
    charts = charts_of(result)
    if isinstance(name, str) and name in charts:
        return charts[name]
    needs = next((text for names, text in _NEEDS.items() if name in names), None)
    problem = f"There is no chart called {name!r}."
    if needs and isinstance(result, ReportResult):
        problem = f"The chart {name!r} needs {needs}."
    elif close := nearest(str(name), charts):
        problem += f" Did you mean {close[0]!r}?"
    fix = f"choose one of {', '.join(charts)}." if charts else "none; this result has no charts."
    raise InputError(problem, fix=fix)

"""The blocks and the charts of any result."""

from typing import TYPE_CHECKING, Any

from fourfold.commands.audit.result import AuditResult
from fourfold.commands.compare.result import ComparisonResult
from fourfold.commands.impact.result import ImpactResult
from fourfold.errors import InputError, nearest
from fourfold.render.blocks import Document
from fourfold.report.result import ReportResult
from fourfold.report.saving import kind_of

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


def document_of(result: object) -> Document:
    from fourfold.commands.advise import section as advice
    from fourfold.commands.audit import section as audit
    from fourfold.commands.compare import section as comparison
    from fourfold.commands.impact import section as impact
    from fourfold.report import section as report

    layouts: dict[str, Any] = {
        "report": report,
        "comparison": comparison,
        "audit": audit,
        "advice": advice,
        "impact": impact,
    }
    document: Document = layouts[kind_of(result)].document(result)
    return document


def charts_of(result: object) -> dict[str, "Chart"]:
    """Every chart that the result has the data for. Nothing is drawn yet."""
    from fourfold.commands.audit.charts import audit_charts
    from fourfold.commands.compare import charts as comparison
    from fourfold.commands.impact.charts import impact_charts
    from fourfold.report import charts as report

    match result:
        case ReportResult():
            return report.charts(result)
        case ComparisonResult():
            return comparison.charts(result)
        case AuditResult():
            return audit_charts(result)
        case ImpactResult():
            return impact_charts(result)
    return {}


def chart_named(result: object, name: str) -> "Chart":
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

"""Each chart is written once, in Matplotlib, for both the page and the notebook."""

from dataclasses import replace

from fourfold.errors import InputError, nearest
from fourfold.render.charts import (
    calibration,
    claims,
    comparison,
    counts,
    money,
    parts,
    regression,
    thresholds,
)
from fourfold.render.charts.chart import Chart
from fourfold.results.audit import AuditResult
from fourfold.results.comparison import ComparisonResult
from fourfold.results.impact import ImpactResult
from fourfold.results.report import ReportResult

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


def charts_of(result: object) -> dict[str, Chart]:
    """Every chart that the result has the data for. Nothing is drawn yet."""
    match result:
        case ReportResult():
            families = (counts, money, thresholds, calibration, regression, parts)
            found = {name: one for each in families for name, one in each.charts(result).items()}
            return {
                name: replace(one, caption=f"{one.caption} {thresholds.THINNED}")
                if one.trail and result.about.shared
                else one
                for name, one in found.items()
            }
        case ComparisonResult():
            return comparison.charts(result)
        case AuditResult():
            return claims.audit_charts(result)
        case ImpactResult():
            return claims.impact_charts(result)
    return {}


def chart_named(result: object, name: str) -> Chart:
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

"""Why some claims cannot all be true, whichever way each was rounded."""

import math
from collections.abc import Iterator, Mapping

from fourfold.checks.claims import quoted
from fourfold.commands.audit.claims import COUNTS, Claims
from fourfold.commands.audit.result import Claim, Range
from fourfold.commands.audit.tables import ABOUT_THE_TABLE, Ranges, allowed
from fourfold.render import wording
from fourfold.render.wording import listed

Figures = Mapping[str, Claim]

_OPEN = Range(0.0, math.inf)
_SLACK = 1 + 1e-9


def no_table(figures: Figures) -> str:
    """Name as few claims as are enough to conflict, and what the others allow for one of them."""
    needed = {name: claim for name, claim in figures.items() if name in ABOUT_THE_TABLE}
    for name in reversed(list(needed)):
        if allowed(rest := _without(needed, name)) is None:
            needed = rest
    said = _conflict(needed)
    if "prevalence" in needed and "positives" not in figures:
        said += " If that prevalence is production's, give the test's own rows and positives too."
    return said


def _conflict(needed: dict[str, Claim]) -> str:
    for name in reversed(needed):
        rest, claim = _without(needed, name), needed[name]
        span = (allowed(rest) or {}).get(name)
        if rest and span and (span.high < claim.low or span.low > claim.high):
            show = (
                wording.count
                if name in COUNTS
                else wording.percent
                if "%" in claim.text
                else wording.share
            )
            bound = "at most" if span.high < claim.low else "at least"
            nearest = show(span.high if span.high < claim.low else span.low)
            return (
                f"No table of counts gives {quoted(name, claim)}: with {_all(rest)} it would be "
                f"{'' if span.fixed else f'{bound} '}{nearest}."
            )
    return f"No table of whole counts gives {_all(needed)}, even allowing for rounding."


def broken_law(claims: Claims, ranges: Ranges) -> str | None:
    """The first law that the claims break, among metrics that the four counts do not settle."""
    figures = claims.figures
    laws = _error_laws(figures) if claims.task == "regression" else _score_laws(claims, ranges)
    for names, smaller, larger, why in laws:
        if smaller > larger * _SLACK:
            named = {name: figures[name] for name in names.split() if name in figures}
            return f"No data gives {_all(named)}: {why}."
    return None


Law = tuple[str, float, float, str]
"""The claims concerned, the least that one side can be, the most for the other, and why."""


def _error_laws(figures: Figures) -> Iterator[Law]:
    mae, rmse, mse, median, largest, rows = (
        _span(figures, name)
        for name in ("mae", "rmse", "mse", "median_absolute_error", "max_error", "rows")
    )
    root = "RMSE is the square root of MSE"
    yield "rmse mse", rmse.low**2, mse.high, root
    yield "rmse mse", mse.low, rmse.high**2, root
    squared = Range(max(mse.low, rmse.low**2), min(mse.high, rmse.high**2))
    bias = max(_span(figures, "bias").low, -_span(figures, "bias").high, 0)
    yield "mae rmse mse", mae.low**2, squared.high, "RMSE is never below MAE"
    for name, size in {"mae": mae.high, "rmse mse": squared.high**0.5}.items():
        yield f"bias {name}", bias, size, "the bias is never larger than the average miss"
        half = "half of the rows miss by the median or more, which alone averages more than that"
        yield (
            f"median_absolute_error {name}",
            median.low / (2 if name == "mae" else 2**0.5),
            size,
            half,
        )
    sizes = {"mae": mae.low, "rmse mse": squared.low**0.5, "median_absolute_error": median.low}
    for name, size in {**sizes, "bias": bias}.items():
        yield f"{name} max_error", size, largest.high, "no average is above the largest miss"
    too_small = "the misses are too small to make so large an RMSE"
    yield "mae rmse mse max_error", squared.low, mae.high * largest.high, too_small
    if "rows" not in figures:
        return
    count, alone = rows.low, "the largest miss alone makes the average larger than that"
    yield "rows mae rmse mse", squared.low, count * mae.high**2, too_small
    yield "rows mae max_error", largest.low, count * mae.high, alone
    yield "rows rmse mse max_error", largest.low**2, count * squared.high, alone
    if count > 1 and (worst := max(largest.low, mae.low)) <= count * mae.low:
        rest = (count * mae.low - worst) ** 2 / (count - 1)
        yield "rows mae rmse mse max_error", worst**2 + rest, count * squared.high, alone


def _score_laws(claims: Claims, ranges: Ranges) -> Iterator[Law]:
    figures = claims.figures
    brier, log_loss = _span(figures, "brier"), _span(figures, "log_loss")
    yield "brier log_loss", brier.low, log_loss.high, "log loss is never below the Brier score"
    if not ranges:
        return
    recall, specificity, precision, accuracy = (
        ranges.get(name, Range(0, 1)) for name in ("recall", "specificity", "precision", "accuracy")
    )
    table = " ".join(ABOUT_THE_TABLE)
    auc, least = _span(figures, "roc_auc"), recall.low * specificity.low
    most = 1 - (1 - recall.high) * (1 - specificity.high)
    curve = "a ROC curve through that recall and false-alarm rate has an area of"
    yield f"roc_auc {table}", least, auc.high, f"{curve} at least {wording.share(least)}"
    yield f"roc_auc {table}", auc.low, most, f"{curve} at most {wording.share(most)}"
    least = max(recall.low * _lowest_area(precision.low), _lowest_area(ranges["prevalence"].low))
    why = f"even the worst order of those rows has a PR-AUC of {wording.share(least)}"
    yield f"average_precision {table}", least, _span(figures, "average_precision").high, why
    if (threshold := claims.options.threshold) is not None and 0 < threshold < 1:
        least = (1 - accuracy.high) * min(threshold, 1 - threshold) ** 2
        why = f"the wrong rows alone make a Brier score of {wording.number(least)}"
        yield f"brier {table}", least, brier.high, why
    if "cost" in figures and "cost" in ranges and ranges.get("rows", _OPEN).fixed:
        claimed, cost = figures["cost"], ranges["cost"]
        ends = map(wording.count, (cost.low, cost.high))
        why = f"at these prices the cost is {' to '.join(dict.fromkeys(ends))}"
        yield f"cost {table}", max(claimed.low - cost.high, cost.low - claimed.high), 0, why


def _lowest_area(precision: float) -> float:
    """The least average precision of some rows: that with every negative ranked first."""
    if not 1e-6 < precision < 1:
        return float(precision == 1)
    return 1 + (1 - precision) * math.log1p(-precision) / precision


def _span(figures: Figures, name: str) -> Range:
    return Range(figures[name].low, figures[name].high) if name in figures else _OPEN


def _without(figures: Figures, name: str) -> dict[str, Claim]:
    return {other: claim for other, claim in figures.items() if other != name}


def _all(figures: Figures) -> str:
    return listed([quoted(name, claim) for name, claim in figures.items()])

"""Why some claims about two classes cannot all be true, whichever way each was rounded."""

import math
from collections.abc import Iterator

import numpy as np

from fourfold.commands.audit.result import AuditResult, Claim
from fourfold.engine.counts import Counts
from fourfold.measures.registry import metrics_of
from fourfold.measures.section import figure
from fourfold.measures.spec import CountMetric, Law
from fourfold.render import wording
from fourfold.tasks.binary.audit.tables import about_the_table, allowed
from fourfold.tasks.claims import CELLS, COUNTS, Figures, all_quoted, quoted, span_of


def no_table(figures: Figures) -> str:
    """Why no table fits: as few claims as conflict, and what the others allow for one of them."""
    table = about_the_table()
    needed = {name: claim for name, claim in figures.items() if name in table}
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
                f"No table of counts gives {quoted(name, claim)}: with {all_quoted(rest)} it "
                f"would be {'' if span.fixed else f'{bound} '}{nearest}."
            )
    return f"No table of whole counts gives {all_quoted(needed)}, even allowing for rounding."


def table_laws(audit: AuditResult) -> Iterator[Law]:
    """The bounds that the tables which fit put on the other metrics."""
    figures, ranges, table = audit.claims, audit.ranges, about_the_table()
    recall, specificity, precision, accuracy = (
        span_of(ranges, name, 1) for name in ("recall", "specificity", "precision", "accuracy")
    )
    auc, least = span_of(figures, "roc_auc"), recall.low * specificity.low
    most = 1 - (1 - recall.high) * (1 - specificity.high)
    curve = "a ROC curve through that recall and false-alarm rate has an area of"
    yield Law(("roc_auc", *table), least, auc.high, f"{curve} at least {wording.share(least)}")
    yield Law(("roc_auc", *table), auc.low, most, f"{curve} at most {wording.share(most)}")
    least = max(recall.low * _lowest_area(precision.low), _lowest_area(ranges["prevalence"].low))
    why = f"even the worst order of those rows has a PR-AUC of {wording.share(least)}"
    yield Law(("average_precision", *table), least, span_of(figures, "average_precision").high, why)
    if (threshold := audit.threshold) is not None and 0 < threshold < 1:
        least = (1 - accuracy.high) * min(threshold, 1 - threshold) ** 2
        why = f"the wrong rows alone make a Brier score of {wording.number(least)}"
        yield Law(("brier", *table), least, span_of(figures, "brier").high, why)
    if "cost" in figures and "cost" in ranges and "rows" in ranges and ranges["rows"].fixed:
        claimed, cost = figures["cost"], ranges["cost"]
        ends = map(wording.count, (cost.low, cost.high))
        why = f"at these prices the cost is {' to '.join(dict.fromkeys(ends))}"
        yield Law(("cost", *table), max(claimed.low - cost.high, cost.low - claimed.high), 0, why)
    if all(name in ranges and ranges[name].fixed for name in CELLS):
        yield from _of_one_table(
            figures, Counts(*np.array([ranges[name].low for name in CELLS], dtype=float))
        )


def _of_one_table(figures: Figures, counts: Counts) -> Iterator[Law]:
    """A count metric that played no part in finding the only table must still agree with it."""
    table = about_the_table()
    for metric in metrics_of(CountMetric):
        if metric.name not in table and (claim := figures.get(metric.name)):
            value = float(metric(counts))
            why = f"the only table that fits the rest gives {figure(metric.name, value)}"
            yield Law((metric.name, *table), max(claim.low - value, value - claim.high), 0, why)


def _lowest_area(precision: float) -> float:
    """The least average precision of some rows: that with every negative ranked first."""
    if not 1e-6 < precision < 1:
        return float(precision == 1)
    return 1 + (1 - precision) * math.log1p(-precision) / precision


def _without(figures: Figures, name: str) -> dict[str, Claim]:
    return {other: claim for other, claim in figures.items() if other != name}

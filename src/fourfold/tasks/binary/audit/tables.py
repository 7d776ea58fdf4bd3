"""Which tables of four counts fit some rounded claims. No table that fits is ever ruled out."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np

from fourfold.commands.audit.result import Range
from fourfold.engine.counts import Counts, Values
from fourfold.measures.pricing import Prices, total_cost
from fourfold.measures.registry import metrics_of
from fourfold.measures.spec import CountMetric, Formula
from fourfold.stats.arithmetic import Share
from fourfold.tasks.binary.audit.margins import CURVED, MOST_TRIED, Sifted, pairs, sift
from fourfold.tasks.binary.audit.region import ONE, Form, Region
from fourfold.tasks.claims import CELLS, MOST_ROWS, Figures

Ranges = dict[str, Range]

# Without a number of rows, the cost is given for this many.
PRICED_ROWS = 1000

_SUMS = {name: name for name in ("positives", "negatives", "flagged", *CELLS)} | {"rows": "total"}
_TIGHTENINGS = 8
_SLACK = 1e-14
_UNBOUNDED = 1000 * MOST_ROWS


# A sum of these unit counts is the list of its own coefficients.
_UNITS = Counts(*np.eye(4, 5, dtype=int))
SUM_FORMS: dict[str, Form] = {name: getattr(_UNITS, sum_).tolist() for name, sum_ in _SUMS.items()}
# Counts on which a formula that is no plain sum would differ from its coefficients' total.
_PROBE = (7, 2, 3, 11)

ShareFormula = Callable[[Counts], Share]


def _f1(counts: Counts) -> Share:
    """F1 is such a ratio too, though no share of the rows."""
    return Share(2 * counts.caught, counts.positives + counts.flagged)


def _prevalence(counts: Counts) -> Share:
    return Share(counts.positives, counts.total)


def share_formulas() -> dict[str, ShareFormula]:
    """The figures that are a ratio of two sums of counts, by name."""
    metrics = {one.name: one.formula for one in metrics_of(CountMetric) if forms_of(one.formula)}
    return {**metrics, "f1": _f1, "prevalence": _prevalence}


@cache
def forms_of(formula: Formula) -> tuple[Form, Form] | None:
    """The coefficients of the part and of the whole, if the formula is a `Share` of two sums."""
    with np.errstate(all="ignore"):
        units, probed = formula(_UNITS), formula(Counts(*np.array(_PROBE)))
    if not isinstance(units, Share):
        return None
    for form, total in (units.part, probed.part), (units.whole, probed.whole):
        if np.shape(form) != (5,) or form[4] or not np.isclose(form[:4] @ _PROBE, total):
            return None
    part, whole = (
        [term if isinstance(term, int) else Fraction(term) for term in form.tolist()]
        for form in (units.part, units.whole)
    )
    return part, whole


def about_the_table() -> tuple[str, ...]:
    """The figures that narrow down which tables fit."""
    return (*_SUMS, *share_formulas(), *CURVED)


def _share_forms() -> dict[str, tuple[Form, Form]]:
    return {name: forms for name, one in share_formulas().items() if (forms := forms_of(one))}


def allowed(figures: Figures, prices: Prices | None = None) -> Ranges | None:
    """The range of each bounded count, each defined share and the cost. None if no table fits."""
    region = _whole_numbers(_implied(_region(figures), figures))
    if not region:
        return None
    ranges = _region_ranges(region)
    rows = int(ranges["rows"].low) if "rows" in ranges and ranges["rows"].fixed else None
    if prices:
        ranges["cost"] = _region_cost(region, prices, rows)
    margins = [
        ranges[name] for name in (("positives", "flagged") if rows else ("prevalence", "flag_rate"))
    ]
    positives, flagged = ((side.low, side.high) for side in margins)
    curved = {name: figures[name] for name in CURVED if name in figures}
    if not curved and (rows is None or pairs(positives, flagged, rows) > MOST_TRIED):
        return ranges
    sifted = sift(region.conditions, curved, positives, flagged, rows)
    if not sifted:
        return None
    closer = _sifted_ranges(sifted, prices, counted=rows is not None)
    if sifted.exact:
        return closer
    for name in ranges.keys() & closer.keys():
        first, second = ranges[name], closer[name]
        ranges[name] = Range(max(first.low, second.low), min(first.high, second.high))
    return ranges if all(one.low <= one.high for one in ranges.values()) else None


def _region(figures: Figures) -> Region:
    """The tables that fit the claims on sums of counts and on their ratios."""
    region, occupied, shares = Region.everything(), [SUM_FORMS["rows"]], _share_forms()
    for name, claim in figures.items():
        if name in SUM_FORMS:
            region = region.between(SUM_FORMS[name], ONE, claim.low, claim.high)
        elif name in shares:
            region = region.between(*shares[name], claim.low, claim.high)
        # Much software writes 0 for 0 / 0, so only another value shows that the metric was defined.
        if not claim.low <= 0 <= claim.high:
            occupied += [shares[name][1]] if name in shares else _denominators(name)
    for form in occupied:
        region = region.where([*form[:4], -1])
    return region


def _denominators(name: str) -> list[Form]:
    """The sums that are above zero wherever this curved metric is defined."""
    counts = _UNITS
    sums = {
        "balanced_accuracy": (counts.positives, counts.negatives),
        "mcc": (counts.positives, counts.negatives, counts.flagged, counts.passed),
        "kappa": (counts.positives + counts.flagged, counts.negatives + counts.passed),
    }
    return [sum_.tolist() for sum_ in sums.get(name, ())]


def _implied(region: Region, figures: Figures) -> Region:
    """What the curved metrics say of the straight ones, however rare a class may be.

    Recall + specificity - 1 is twice the balanced accuracy less 1. Times precision + NPV - 1, it
    is the square of MCC, which is at least a positive kappa.
    """
    if claim := figures.get("balanced_accuracy"):
        region = _summing_to(region, "recall", "specificity", 2 * claim.low, 2 * claim.high)
    least = max((figures[name].low for name in ("mcc", "kappa") if name in figures), default=0)
    if least > 0:
        region = _summing_to(region, "recall", "specificity", 1 + least**2, 2)
        region = _summing_to(region, "precision", "npv", 1 + least**2, 2)
    return region


def _summing_to(region: Region, first: str, second: str, low: float, high: float) -> Region:
    """The part in which these two shares can add up to something from low to high."""
    shares = _share_forms()
    for name, other in [(first, second), (second, first)]:
        if span := region.span(*shares[other]):
            region = region.between(*shares[name], low - span[1] - _SLACK, high - span[0] + _SLACK)
    return region


def _whole_numbers(region: Region) -> Region:
    """Pull each sum of counts in to the whole numbers that it can reach."""
    right, wrong = (1, 0, 0, 1, 0), (0, 1, 1, 0, 0)
    for _ in range(_TIGHTENINGS):
        before = region
        for form in (*SUM_FORMS.values(), right, wrong):
            if span := region.span(form):
                region = region.where([*form[:4], -math.ceil(span[0])])
                if span[1] < _UNBOUNDED:
                    region = region.where([*(-term for term in form[:4]), math.floor(span[1])])
        if region is before:
            break
    return region


def _region_ranges(region: Region) -> Ranges:
    ranges = {}
    for name, form in SUM_FORMS.items():
        if (span := region.span(form)) and span[1] < _UNBOUNDED:
            ranges[name] = Range(math.ceil(span[0]), math.floor(span[1]))
    for name, forms in _share_forms().items():
        if span := region.span(*forms):
            ranges[name] = Range(*(float(end) if end * _UNBOUNDED > 1 else 0.0 for end in span))
    return ranges


def _region_cost(region: Region, prices: Prices, rows: int | None) -> Range:
    form = [
        Fraction(price) * (rows or PRICED_ROWS) for price in total_cost(_UNITS, prices).tolist()
    ]
    span = region.span(form, SUM_FORMS["rows"])
    assert span is not None
    return Range(*(round(float(end), 12) for end in span))


def _sifted_ranges(sifted: Sifted, prices: Prices | None, counted: bool) -> Ranges:
    """The ranges over the tables that are left.

    At one pair of margins any share has its ends in the extreme tables; over a band of margins,
    only a monotone one does. Those that depend on a margin alone are read from the margins.
    """
    tables, rows = sifted.extremes, sifted.rows
    values: dict[str, Values] = {
        name: formula(tables).value
        for name, formula in share_formulas().items()
        if sifted.exact or _is_monotone(formula)
    }
    values |= {"prevalence": sifted.positives / rows, "flag_rate": sifted.flagged / rows}
    if prices and sifted.exact:
        values["cost"] = total_cost(tables, prices)
    counts = {"rows": np.array(rows), "positives": sifted.positives, "flagged": sifted.flagged}
    counts |= {"negatives": rows - sifted.positives, **dict(zip(CELLS, tables.cells, strict=True))}
    return {
        **{
            name: Range(int(each.min()), int(each.max()))
            for name, each in counts.items()
            if counted
        },
        **{
            name: Range(float(np.nanmin(each)), float(np.nanmax(each)))
            for name, each in values.items()
            if not np.isnan(each).all()
        },
    }


@cache
def _is_monotone(formula: ShareFormula) -> bool:
    """Whether a share rises with the right answers and falls with the wrong, or the reverse."""
    share = formula(_UNITS)
    part, whole = share.part[:4], share.whole[:4]
    # Row i holds the coefficients of the numerator of the derivative by count i.
    slopes = (np.outer(part, whole) - np.outer(whole, part)) * np.array([[1], [-1], [-1], [1]])
    return bool((slopes >= 0).all() or (slopes <= 0).all())

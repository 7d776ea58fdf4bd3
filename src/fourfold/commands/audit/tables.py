"""Which tables of four counts fit some rounded claims. No table that fits is ever ruled out."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from fourfold.commands.audit.claims import CELLS, MOST_ROWS
from fourfold.commands.audit.margins import CURVED, MOST_TRIED, Sifted, pairs, sift
from fourfold.commands.audit.region import ONE, Form, Region
from fourfold.commands.audit.result import Claim, Range
from fourfold.engine.counts import Counts, Values
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.pricing import Prices, bill
from fourfold.stats.arithmetic import Share

Ranges = dict[str, Range]

# Without a number of rows, the cost is given for this many.
PRICED_ROWS = 1000

_SUMS = {name: name for name in ("positives", "negatives", "flagged", *CELLS)} | {"rows": "total"}
_SHARES = "accuracy precision recall specificity npv flag_rate false_alarm_rate"
_TIGHTENINGS = 8
_SLACK = 1e-14
_UNBOUNDED = 1000 * MOST_ROWS


def shares(counts: Counts) -> dict[str, Share]:
    """The metrics that are a ratio of two sums of counts."""
    return {
        **{name: getattr(formulas, name).formula(counts) for name in _SHARES.split()},
        "f1": Share(2 * counts.caught, counts.positives + counts.flagged),
        "prevalence": Share(counts.positives, counts.total),
    }


# A sum of these unit counts is the list of its own coefficients.
_UNITS = Counts(*np.eye(4, 5, dtype=int))
_SUM_FORMS: dict[str, Form] = {name: getattr(_UNITS, sum_).tolist() for name, sum_ in _SUMS.items()}
_SHARE_FORMS = {
    name: (one.part.tolist(), one.whole.tolist()) for name, one in shares(_UNITS).items()
}

ABOUT_THE_TABLE = (*_SUMS, *_SHARE_FORMS, *CURVED)


def allowed(figures: Mapping[str, Claim], prices: Prices | None = None) -> Ranges | None:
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


def _region(figures: Mapping[str, Claim]) -> Region:
    region, occupied = Region.everything(), [_SUM_FORMS["rows"]]
    for name, claim in figures.items():
        if name in _SUM_FORMS:
            region = region.between(_SUM_FORMS[name], ONE, claim.low, claim.high)
        elif name in _SHARE_FORMS:
            region = region.between(*_SHARE_FORMS[name], claim.low, claim.high)
        # Much software writes 0 for 0 / 0, so only another value shows that the metric was defined.
        if not claim.low <= 0 <= claim.high:
            occupied += _denominators(name)
    for form in occupied:
        region = region.where([*form[:4], -1])
    return region


def _denominators(name: str) -> list[Form]:
    counts = _UNITS
    sums = {
        "balanced_accuracy": (counts.positives, counts.negatives),
        "mcc": (counts.positives, counts.negatives, counts.flagged, counts.passed),
        "kappa": (counts.positives + counts.flagged, counts.negatives + counts.passed),
    }
    if name in _SHARE_FORMS:
        return [_SHARE_FORMS[name][1]]
    return [sum_.tolist() for sum_ in sums.get(name, ())]


def _implied(region: Region, figures: Mapping[str, Claim]) -> Region:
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
    for name, other in [(first, second), (second, first)]:
        if span := region.span(*_SHARE_FORMS[other]):
            region = region.between(
                *_SHARE_FORMS[name], low - span[1] - _SLACK, high - span[0] + _SLACK
            )
    return region


def _whole_numbers(region: Region) -> Region:
    """Pull each sum of counts in to the whole numbers that it can reach."""
    for _ in range(_TIGHTENINGS):
        before = region
        for form in (*_SUM_FORMS.values(), _SHARE_FORMS["accuracy"][0], (0, 1, 1, 0, 0)):
            if span := region.span(form):
                region = region.where([*form[:4], -math.ceil(span[0])])
                if span[1] < _UNBOUNDED:
                    region = region.where([*(-term for term in form[:4]), math.floor(span[1])])
        if region is before:
            break
    return region


def _region_ranges(region: Region) -> Ranges:
    ranges = {}
    for name, form in _SUM_FORMS.items():
        if (span := region.span(form)) and span[1] < _UNBOUNDED:
            ranges[name] = Range(math.ceil(span[0]), math.floor(span[1]))
    for name, forms in _SHARE_FORMS.items():
        if span := region.span(*forms):
            ranges[name] = Range(*(float(end) if end * _UNBOUNDED > 1 else 0.0 for end in span))
    return ranges


def _region_cost(region: Region, prices: Prices, rows: int | None) -> Range:
    form = [Fraction(price) * (rows or PRICED_ROWS) for price in bill(_UNITS, prices).tolist()]
    span = region.span(form, _SUM_FORMS["rows"])
    assert span is not None
    return Range(*(round(float(end), 12) for end in span))


def _sifted_ranges(sifted: Sifted, prices: Prices | None, counted: bool) -> Ranges:
    """A share that rises with the right answers and falls with the wrong ones has its ends in the
    extreme tables. Those that depend on a margin alone are read from the margins."""
    tables, rows = sifted.extremes, sifted.rows
    values: dict[str, Values] = {name: share.value for name, share in shares(tables).items()}
    values |= {"prevalence": sifted.positives / rows, "flag_rate": sifted.flagged / rows}
    if prices and sifted.exact:
        values["cost"] = bill(tables, prices)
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

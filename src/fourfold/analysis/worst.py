"""The worst rows of a regression, and its metrics without them."""

from collections.abc import Mapping

import numpy as np

from fourfold.analysis.errors import Truth, error_sums, miss_size, predicted
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, totals
from fourfold.formulas import means
from fourfold.formulas.metric import ratio
from fourfold.inputs.labels import plain_label
from fourfold.inputs.times import DAY
from fourfold.results.estimate import Estimate
from fourfold.results.regression import WithoutWorst, WorstRow
from fourfold.tally.rows import Array, Column, Rows, column

_WORST = 10
_LEFT_OUT = (1, 3, 10)
# A miss this many times the median miss is a freak: normal errors get there once in 1e11 rows.
_FREAK = 10
_MOST_FREAKS = 0.1
_NEARLY_ALL = 0.8
_ROUNDING = 1e-12


def worst_rows(study: Study, squared: float) -> tuple[WorstRow, ...]:
    """`squared` is the squared error of all rows."""
    # In this order they break ties, so that a row's position counts only when all else is equal.
    show = {"truth": column("truth"), "prediction": predicted(study)}
    show |= {"weight": column("weight")} if study.source.weighted else {}
    show |= {"id": column("id")} if study.sample.id_name else {}
    show["row"] = column("row")
    found = study.source.largest(miss_size(predicted(study)), _WORST, show)
    errors, rows = np.subtract(found["truth"], found["prediction"]), found["row"]
    shares = ratio(errors**2 * found.get("weight", 1.0), squared)
    named = zip(found.get("id", rows), rows, strict=True)
    ids = [row if name is None else plain_label(name) for name, row in named]
    columns = ids, rows, found["truth"], found["prediction"], errors.tolist(), shares.tolist()
    listed = (WorstRow(*fields) for fields in zip(*columns, strict=True))
    return tuple(row for row in listed if row.error)


def without_worst(
    study: Study, truth: Truth, worst: tuple[WorstRow, ...], metrics: Mapping[str, Estimate]
) -> tuple[WithoutWorst, ...]:
    """Without the worst 1, 3 and 10 rows, and without all the freaks where they are more.

    Summed afresh, since taking a huge row from the total would leave only rounding. Rows that
    tie at a cut are left out pro rata.
    """
    rows = study.sample.rows
    counts = [count for count in _LEFT_OUT if count <= len(worst) and 5 * count <= max(rows, 5)]
    if not counts or rows < 3:
        return ()
    size, freak = miss_size(predicted(study)), _FREAK * metrics["median_absolute_error"].value
    cuts = np.array([abs(worst[count - 1].error) for count in counts])
    # The size at each cut is a bin of its own, wide enough for a query's rounding between scans.
    edges = np.unique([cuts * (1 - _ROUNDING), cuts * (1 + _ROUNDING)])

    def freakish(rows: Rows) -> Column:
        return size(rows) > freak

    wanted = error_sums(study, predicted(study), truth.median)
    wanted = {name: wanted[name] for name in ("absolute", "squared", "centred", "centred_squared")}
    bins = Key(lambda rows: rows.bin(size(rows), edges), len(edges) + 1)
    sums = totals(study.source, wanted, bin=bins, freak=Key(freakish, 2))
    sizes = sums["rows"].sum(1, keepdims=True)
    above = sizes.sum() - sizes.cumsum(0)
    found = [_rest(sums, np.clip((count - above) / sizes.clip(1), 0, 1)) for count in counts]
    freaks = _rest(sums, np.array([0.0, 1.0]))
    if freak and 1 < freaks.rows <= _MOST_FREAKS * rows and (day := _day(study, Key(freakish, 2))):
        found = [one for one in found if one.rows != freaks.rows]
        return (WithoutWorst(freaks.rows, freaks.share, freaks.metrics, day), *found)
    return (
        (*found, freaks)
        if freak and counts[-1] < freaks.rows <= _MOST_FREAKS * rows
        else tuple(found)
    )


def _rest(sums: Mapping[str, Array], left_out: Array) -> WithoutWorst:
    """`left_out` is the share of each cell's rows that is left out."""
    rest = {name: (each * (1 - left_out)).sum() for name, each in sums.items()}
    values = {metric.name: float(metric(rest)) for metric in (means.mae, means.rmse, means.r2)}
    share = ratio((sums["squared"] * left_out).sum(), sums["squared"].sum())
    return WithoutWorst(round((sums["rows"] * left_out).sum()), float(share), values)


def _day(study: Study, freaks: Key) -> str | None:
    if not study.sample.dated or np.ptp(study.times.scores) < 2 * DAY:
        return None
    days = study.source.where(freaks.code).reduce(
        {"day": lambda rows: rows.floor(rows["time"] / DAY)}
    )
    if days["rows"].max() < _NEARLY_ALL * days.total("rows"):
        return None
    return str(np.datetime64(int(days["day"][days["rows"].argmax()]), "D"))

"""Empty cells in the prices that only one class pays, such as the cost of a miss."""

from dataclasses import replace

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.prepare.columns import PAID_BY_POSITIVES, ColumnPlan
from fourfold.prepare.screening import Screened, complete_rows

_MOSTLY = 0.8


def screen_prices(screened: Screened, plan: ColumnPlan, positive: nw.Expr, drop: bool) -> Screened:
    """Fill such a price where it is never paid: in the other class, and in training rows.

    Where it would be paid, it is needed like any other value.
    """
    profile, notes = screened.profile, list(screened.notes)
    prices = {column.name: (key, column) for key, column in plan.with_role("price").items()}
    for name in filter(prices.__contains__, PAID_BY_POSITIVES):
        key, column = prices[name]
        if not profile.contents[key].missing:
            continue
        unpaid, price = positive != PAID_BY_POSITIVES[name], nw.col(key).cast(nw.Float64)
        empty = price.is_null().cast(nw.Float64).mean()
        share = collect(profile.frame.filter(unpaid).select(empty)).item() or 0.0
        mean = collect(profile.frame.select(price.mean())).item() or 0.0
        # A few gaps get a filler that says nothing of the truth; many mark a realised loss.
        filler = 0.0 if share >= _MOSTLY else mean
        unpaid = unpaid | nw.col("training") if "split" in profile.contents else unpaid
        filled = nw.when(unpaid & price.is_null()).then(filler).otherwise(price)
        profile = profile.of_frame(profile.frame.with_columns(filled.alias(key)))
        profile = complete_rows(profile, {key: column}, drop, notes)
    left_out = screened.left_out + screened.profile.rows - profile.rows
    return replace(screened, profile=profile, notes=tuple(notes), left_out=left_out)

"""Prices that are known only after the outcome, such as a realised loss.

They are right for the cost, but a rule that ranked rows by them could never be run.
"""

from typing import Literal

import numpy as np

from fourfold.engine.grid import Scores, rank
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import column
from fourfold.measures.catalog.ranking import roc_auc
from fourfold.measures.context import Context
from fourfold.spec.costs import Costs

# A realised price is set this many times as often in one class as in the other; or fewer times,
# if nearly every row of that class has it.
_LIKELIHOOD_RATIO, _IF_NEARLY_ALL = 25, 5
_SEPARATES = 0.98
# A filler, such as a fixed fee or an imputed mean, holds this share of one class alone.
_FILLS = 0.9
_FEWEST_ROWS = 10
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


def realised_prices(context: Context, costs: Costs) -> list[str]:
    """The names of the prices that give the truth away."""
    return [
        name
        for name in costs.per_row
        if _gives_truth_away(rank(context.source, Scores(column(f"price_{name}")), column("truth")))
    ]


def _gives_truth_away(prices: Ranking) -> bool:
    """Whether a price is set in one class alone, is a filler in one, or separates the two."""
    steps, tally = prices.steps, prices.tally
    if not (steps.positives and steps.negatives):
        return False
    sizes = np.array([steps.negatives, steps.positives])

    def shares(price: float) -> list[float]:
        """Of each class, the share that has this price: the smaller, then the larger."""
        equal = tally.take(slice(*(prices.scores.searchsorted(price, side) for side in _SIDES)))
        return sorted((equal.dense("weight", positive=2) / sizes).tolist())

    fewer, more = shares(0.0)
    least = _IF_NEARLY_ALL if 1 - fewer >= _FILLS else _LIKELIHOOD_RATIO
    if 1 - fewer > max(least * (1 - more), 1e-9):
        return True
    positive_rows = tally["rows"][prices.positive_entries].sum()
    if min(positive_rows, tally.total("rows") - positive_rows) < _FEWEST_ROWS:
        return False
    fewer, more = shares(float(prices.from_the_top([sizes.sum() / 2], "weight")[0]))
    return bool(abs(roc_auc(steps) - 0.5) >= _SEPARATES - 0.5 or min(more, 1 - fewer) >= _FILLS)

"""True and predicted numbers, as `fourfold.metrics` is given them."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from fourfold.engine.rows import Array, ArrayRows, Expr, blocks, sample_of
from fourfold.errors import InputError
from fourfold.metrics.kernels.totals import Terms, totals
from fourfold.metrics.validation import arrays


@dataclass(frozen=True, eq=False)
class Measurements:
    """Bad values are searched for only once they have spoiled a result, which saves a pass."""

    columns: dict[str, Array]
    """`y_true` and `y_pred`."""
    weight: Array | None

    @classmethod
    def of(cls, y_true: Any, y_pred: Any, sample_weight: Any = None) -> "Measurements":
        arrays.check_same_rows({"y_true": y_true, "y_pred": y_pred, "sample_weight": sample_weight})
        truth, prediction = arrays.as_numbers(y_true, "y_true"), arrays.as_numbers(y_pred, "y_pred")
        return cls({"y_true": truth, "y_pred": prediction}, arrays.as_weights(sample_weight))

    def totals(self, terms: Terms) -> dict[str, float]:
        sums = totals(terms, self.columns, self.weight)
        self._check(sum(sums.values()))
        return sums

    def largest(self, size: Expr, into: Array | None = None) -> Array:
        """The largest size in each block of rows. Every row's is kept `into` an array if given."""
        largest = []
        with np.errstate(all="ignore"):
            for block in blocks(len(self.columns["y_true"])):
                sizes = size(ArrayRows(self.columns.__getitem__, block))
                largest.append(np.maximum.reduce(sizes))
                if into is not None:
                    into[block] = sizes
                del sizes  # the next block can then reuse this memory
        found = np.array(largest)
        self._check(found.max())
        return found

    def centre(self) -> float:
        """A value near the mean of the truth."""
        truth = self.columns["y_true"]
        sample = sample_of(truth, 256)
        with np.errstate(all="ignore"):
            if self.weight is None:
                return float(np.add.reduce(sample, dtype=float)) / len(sample)
            weight = sample_of(self.weight, 256)
            if not weight.any():
                sample, weight = truth, self.weight
            return float(sample @ weight / weight.sum())

    def _check(self, result: float) -> None:
        if not isfinite(result):
            arrays.check_finite(self.columns)
            raise InputError(
                "The errors are too large to compute with.", fix="rescale y_true and y_pred."
            )


def check_multioutput(multioutput: Any, *others: str | None) -> None:
    """With one output, every way to combine outputs gives that output."""
    if multioutput is None or isinstance(multioutput, str):
        arrays.check_choice("multioutput", multioutput, ("uniform_average", "raw_values", *others))
    else:
        raise InputError(
            "Multi-output data is not supported, so multioutput takes no weights.",
            fix="measure one column at a time.",
        )

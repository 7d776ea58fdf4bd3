"""Metrics that are means of a loss for each row, or ratios of two such sums.

Each reads sums by name; `weight` is the total weight of the rows.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.rows import NO_COLUMNS, Array, Column, Rows
from fourfold.measures import losses
from fourfold.measures.spec import (
    NON_NEGATIVE,
    BinaryLoss,
    ClassLoss,
    ErrorMetric,
    ErrorSum,
    Law,
    MetricSpec,
    Predicted,
    ScoringRule,
    Spans,
    metric,
)
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import UNBOUNDED

Sums = Mapping[str, Values]

_NO_ROWS = "there are no rows"
_NO_PROBABILITIES = "the scores are not probabilities"
# The log loss of a bad mistake: one chance in twenty given to what happened.
_BAD_LOG_LOSS = 3.0


@metric(
    ScoringRule,
    "Brier score",
    better="lower",
    undefined_when=_NO_PROBABILITIES,
    unit="number",
    range=(0.0, 2.0),
    linear=True,
    sum="squared",
    two_classes=BinaryLoss(
        lambda rows, positive, score: losses.squared_error(rows, rows.number(positive), score),
        worst=1.0,
        bad=0.75,
    ),
    many_classes=ClassLoss(
        lambda rows, rank: rows[rank.squares] - rows[rank.chance] * 2 + 1,
        baseline=lambda shares: 1 - (shares**2).sum(-1),
        bad=1.5,
    ),
)
def brier(sums: Sums) -> Values:
    """The mean squared difference between the probability and what happened."""
    return ratio(sums["squared"], sums["weight"])


def _binary_log_loss(rows: Rows, positive: Column, score: Column) -> Column:
    return losses.log_loss(rows, losses.chance_of_truth(rows, positive, score))


def _entropy(shares: Array) -> Values:
    return (shares * losses.log_loss(NO_COLUMNS, shares)).sum(-1)


def _above_brier(span: Spans) -> Iterator[Law]:
    why = "log loss is never below the Brier score"
    yield Law(("brier", "log_loss"), span("brier").low, span("log_loss").high, why)


@metric(
    ScoringRule,
    "Log loss",
    better="lower",
    undefined_when=_NO_PROBABILITIES,
    unit="number",
    range=NON_NEGATIVE,
    linear=True,
    laws=_above_brier,
    sum="surprise",  # the name under which summaries save it
    two_classes=BinaryLoss(_binary_log_loss, worst=np.inf, bad=_BAD_LOG_LOSS),
    many_classes=ClassLoss(
        lambda rows, rank: losses.log_loss(rows, rows[rank.chance]), _entropy, bad=_BAD_LOG_LOSS
    ),
)
def log_loss(sums: Sums) -> Values:
    """The mean negative logarithm of the probability given to what happened."""
    return ratio(sums["surprise"], sums["weight"])


_TOP = (2, 3, 5)


def _top(k: int) -> ScoringRule:
    """The share of rows whose true class is among the k highest scores; pro rata in a tie."""
    credit = ClassLoss(
        lambda rows, rank: rows.clip((rows[rank.above] * -1 + k) / rows[rank.level], 0, 1),
        baseline=lambda shares: np.sort(shares)[:, -k:].sum(-1),
        fewest_classes=k + 1,
    )
    name = f"top_{k}_accuracy"

    def laws(span: Spans) -> Iterator[Law]:
        for fewer in ("accuracy", *(f"top_{one}_accuracy" for one in _TOP if one < k)):
            why = "more guesses are never right less often"
            yield Law((fewer, name), span(fewer).low, span(name).high, why)

    return ScoringRule(
        name,
        lambda sums: ratio(sums[f"top_{k}"], sums["weight"]),
        f"Top-{k} accuracy",
        "higher",
        _NO_ROWS,
        linear=True,
        laws=laws,
        sum=f"top_{k}",
        many_classes=credit,
        needs_probabilities=False,
    )


top_2_accuracy, top_3_accuracy, top_5_accuracy = map(_top, _TOP)


def _beyond(rows: Rows, row: Predicted) -> Column:
    assert row.tolerance is not None
    size, miss = rows.abs(row.truth), losses.absolute_error(rows, row.truth, row.prediction)
    allowed = size * row.tolerance.size if row.tolerance.share else row.tolerance.size
    # A miss of exactly the tolerance is within it, though 1.1 - 1.0 > 0.1 in floats.
    return rows.number(miss > size * 1e-15 + allowed * (1 + 1e-15))


def _of_errors(
    loss: Callable[[Rows, Column, Column], Column],
) -> Callable[[Rows, Predicted], Column]:
    return lambda rows, row: loss(rows, row.truth, row.prediction)


ERROR = ErrorSum("error", lambda rows, row: row.prediction - row.truth)
ABSOLUTE = ErrorSum("absolute", _of_errors(losses.absolute_error), "median")
SQUARED = ErrorSum("squared", _of_errors(losses.squared_error))
RELATIVE = ErrorSum("relative", _of_errors(losses.relative_error))
BEYOND = ErrorSum("beyond", _beyond)
ZEROS = ErrorSum("zeros", lambda rows, row: rows.number(row.truth == 0), None)
SIZE = ErrorSum("size", lambda rows, row: rows.abs(row.truth), None)
CENTRED = ErrorSum("centred", lambda rows, row: row.truth - row.centre, None)
CENTRED_SQUARED = ErrorSum(
    "centred_squared", lambda rows, row: losses.squared_error(rows, row.truth, row.centre), None
)

# Squares feel a heavy tail the most.
_DOF_FOR_SQUARES = 50.0


def _one_large_miss(rows: Values) -> Values:
    """The share by which it would raise the MSE.

    It is a miss of three RMSEs, and of four in up to 50 rows, which often hide a heavy tail.
    """
    return ratio(np.clip(ratio(800.0, rows), 8, 16), rows)


@metric(
    ErrorMetric,
    "MAE",
    better="lower",
    undefined_when=_NO_ROWS,
    unit="target",
    range=NON_NEGATIVE,
    linear=True,
    sums=(ABSOLUTE,),
)
def mae(sums: Sums) -> Values:
    """The mean absolute error."""
    return ratio(sums["absolute"], sums["weight"])


@metric(
    ErrorMetric,
    "MSE",
    better="lower",
    undefined_when=_NO_ROWS,
    unit="target",
    range=NON_NEGATIVE,
    linear=True,
    sums=(SQUARED,),
    unseen=lambda value, rows: (0.0, _one_large_miss(rows) * value),
    heavy_tail_dof=_DOF_FOR_SQUARES,
)
def mse(sums: Sums) -> Values:
    """The mean squared error."""
    return ratio(sums["squared"], sums["weight"])


@metric(
    ErrorMetric,
    "RMSE",
    better="lower",
    undefined_when=_NO_ROWS,
    unit="target",
    range=NON_NEGATIVE,
    sums=(SQUARED,),
    heavy_tail_dof=_DOF_FOR_SQUARES,
    root_of=mse,
)
def rmse(sums: Sums) -> Values:
    """The root of the mean squared error, which large misses dominate."""
    return np.sqrt(mse(sums))


@metric(
    ErrorMetric,
    "R²",
    better="higher",
    undefined_when="the truth is constant",
    unit="number",
    range=(-np.inf, 1.0),
    format="share",
    sums=(SQUARED, CENTRED, CENTRED_SQUARED),
    unseen=lambda value, rows: (_one_large_miss(rows) * (1 - value), 0.0),
    heavy_tail_dof=_DOF_FOR_SQUARES,
)
def r2(sums: Sums) -> Values:
    """The share of the truth's variance that the predictions remove.

    `centred` is the truth less any value near its mean, which keeps this exact near 1e9.
    """
    spread = sums["centred_squared"] - ratio(sums["centred"] ** 2, sums["weight"])
    constant = spread <= 1e-12 * sums["centred_squared"]
    return 1 - ratio(sums["squared"], np.where(constant, 0.0, spread))


@metric(
    ErrorMetric,
    "Bias",
    better="neither",
    undefined_when=_NO_ROWS,
    unit="target",
    range=UNBOUNDED,
    linear=True,
    sums=(ERROR,),
)
def bias(sums: Sums) -> Values:
    """The mean of prediction - truth: above zero, the model runs high."""
    return ratio(sums["error"], sums["weight"])


@metric(
    ErrorMetric,
    "MAPE",
    better="lower",
    undefined_when="a true value is zero",
    unit="number",
    range=NON_NEGATIVE,
    format="percent",
    linear=True,
    sums=(RELATIVE, ZEROS),
)
def mape(sums: Sums) -> Values:
    """The mean absolute error as a fraction of each row's own truth."""
    return ratio(sums["relative"], np.where(sums["zeros"] > 0, 0.0, sums["weight"]))


@metric(
    ErrorMetric,
    "WAPE",
    better="lower",
    undefined_when="every true value is zero",
    unit="number",
    range=NON_NEGATIVE,
    format="percent",
    sums=(ABSOLUTE, SIZE),
)
def wape(sums: Sums) -> Values:
    """The total absolute error as a fraction of the total truth."""
    return ratio(sums["absolute"], sums["size"])


@metric(
    ErrorMetric,
    "Beyond tolerance",
    better="lower",
    undefined_when="no tolerance was given",
    format="percent",
    linear=True,
    sums=(BEYOND,),
    needs_tolerance=True,
)
def beyond_tolerance(sums: Sums) -> Values:
    """The share of rows that miss by more than the tolerance."""
    return ratio(sums["beyond"], sums["weight"])


@metric(
    MetricSpec,
    "Mean grade",
    better="higher",
    undefined_when=_NO_ROWS,
    unit="number",
    range=UNBOUNDED,
    linear=True,
)
def mean_grade(sums: Sums) -> Values:
    """The mean of the grades; for pass and fail, the pass rate."""
    return ratio(sums["grade"], sums["weight"])


@metric(
    MetricSpec,
    "Cost",
    better="lower",
    undefined_when="no prices were given",
    unit="money",
    range=UNBOUNDED,
    linear=True,
)
def cost(sums: Sums) -> Values:
    """The mean price of a row, times `scale`: the weight of the rows that the total is for."""
    return ratio(sums["cost"], sums["weight"]) * sums["scale"]

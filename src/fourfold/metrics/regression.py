"""Regression metrics of one output, computed in float64 whatever the input's type."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fourfold.engine.ranking import quantiles
from fourfold.engine.rows import Array, Column, Rows
from fourfold.measures import losses
from fourfold.measures.catalog import means
from fourfold.measures.catalog import quantiles as errors
from fourfold.measures.spec import MetricSpec
from fourfold.metrics.kernels.median import middle
from fourfold.metrics.kernels.totals import Terms
from fourfold.metrics.undefined import explained
from fourfold.metrics.validation.measurements import Measurements, check_multioutput


def _pair(rows: Rows) -> tuple[Column, Column]:
    return rows.number(rows["y_true"]), rows.number(rows["y_pred"])


def _miss(rows: Rows) -> Column:
    return losses.absolute_error(rows, *_pair(rows))


def _absolute(rows: Rows) -> Mapping[str, Array]:
    return {"absolute": _miss(rows)}


def _squared(rows: Rows) -> Mapping[str, Array]:
    return {"squared": losses.squared_error(rows, *_pair(rows))}


def _relative(rows: Rows) -> Mapping[str, Array]:
    truth, prediction = _pair(rows)
    return {"relative": losses.relative_error(rows, truth, prediction), "zeros": truth == 0}


def _shaped(value: float, multioutput: Any) -> Any:
    return np.array([value]) if multioutput == "raw_values" else value


def _mean(metric: MetricSpec, terms: Terms, rows: Measurements, multioutput: Any) -> Any:
    check_multioutput(multioutput)
    return _shaped(explained(metric, metric(rows.totals(terms))), multioutput)


def mean_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: str = "uniform_average",
) -> Any:
    """Mean absolute error: the mean size of a miss.

    Parameters
    ----------
    y_true
        The true value of each row.
    y_pred
        The predicted value of each row.
    sample_weight
        A weight for each row.
    multioutput
        "raw_values" gives an array of one value. Several outputs are not supported.

    Returns
    -------
    float
        In the truth's own units.

    Examples
    --------
    >>> from fourfold.metrics import mean_absolute_error
    >>> mean_absolute_error([10, 20, 40, 50], [12, 20, 36, 50])
    1.5
    """
    return _mean(means.mae, _absolute, Measurements.of(y_true, y_pred, sample_weight), multioutput)


def mean_squared_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: str = "uniform_average",
) -> Any:
    """Mean squared error.

    Parameters
    ----------
    y_true
        The true value of each row.
    y_pred
        The predicted value of each row.
    sample_weight
        A weight for each row.
    multioutput
        "raw_values" gives an array of one value. Several outputs are not supported.

    Returns
    -------
    float
        In the square of the truth's units.

    Examples
    --------
    >>> from fourfold.metrics import mean_squared_error
    >>> mean_squared_error([10, 20, 40, 50], [12, 20, 36, 50])
    5.0
    """
    return _mean(means.mse, _squared, Measurements.of(y_true, y_pred, sample_weight), multioutput)


def root_mean_squared_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: str = "uniform_average",
) -> Any:
    """Root mean squared error.

    Parameters
    ----------
    y_true
        The true value of each row.
    y_pred
        The predicted value of each row.
    sample_weight
        A weight for each row.
    multioutput
        "raw_values" gives an array of one value. Several outputs are not supported.

    Returns
    -------
    float
        In the truth's own units.

    Examples
    --------
    >>> from fourfold.metrics import root_mean_squared_error
    >>> round(root_mean_squared_error([10, 20, 40, 50], [12, 20, 36, 50]), 3)
    2.236
    """
    return _mean(means.rmse, _squared, Measurements.of(y_true, y_pred, sample_weight), multioutput)


def mean_absolute_percentage_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: str = "uniform_average",
) -> Any:
    """Mean absolute percentage error: the mean miss as a fraction of its own truth.

    Parameters
    ----------
    y_true
        The true value of each row.
    y_pred
        The predicted value of each row.
    sample_weight
        A weight for each row.
    multioutput
        "raw_values" gives an array of one value. Several outputs are not supported.

    Returns
    -------
    float
        0.1 means 10%. NaN if a true value is zero.

    Examples
    --------
    >>> from fourfold.metrics import mean_absolute_percentage_error
    >>> round(mean_absolute_percentage_error([10, 20, 40, 50], [12, 20, 36, 50]), 3)
    0.075
    """
    return _mean(means.mape, _relative, Measurements.of(y_true, y_pred, sample_weight), multioutput)


def median_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    multioutput: str = "uniform_average",
    sample_weight: ArrayLike | None = None,
) -> Any:
    """Median absolute error: half of the rows miss by less than this.

    Parameters
    ----------
    y_true
        The true value of each row.
    y_pred
        The predicted value of each row.
    multioutput
        "raw_values" gives an array of one value. Several outputs are not supported.
    sample_weight
        A weight for each row.

    Returns
    -------
    float
        In the truth's own units.

    Examples
    --------
    >>> from fourfold.metrics import median_absolute_error
    >>> median_absolute_error([10, 20, 40, 50], [12, 20, 36, 50])
    1.0
    """
    check_multioutput(multioutput)
    rows = Measurements.of(y_true, y_pred, sample_weight)
    misses = np.empty(len(rows.columns["y_true"]))
    rows.largest(_miss, into=misses)
    return _shaped(float(quantiles(middle(misses, rows.weight), [0.5])[0]), multioutput)


def max_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Maximum error: the size of the largest miss.

    Parameters
    ----------
    y_true
        The true value of each row.
    y_pred
        The predicted value of each row.

    Returns
    -------
    float
        In the truth's own units.

    Examples
    --------
    >>> from fourfold.metrics import max_error
    >>> max_error([10, 20, 40, 50], [12, 20, 36, 50])
    4.0
    """
    return float(errors.max_error(Measurements.of(y_true, y_pred).largest(_miss)))


def r2_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: str | None = "uniform_average",
    force_finite: bool | None = None,
) -> Any:
    """R², the coefficient of determination: the share of the truth's variance that is removed.

    Parameters
    ----------
    y_true
        The true value of each row.
    y_pred
        The predicted value of each row.
    sample_weight
        A weight for each row.
    multioutput
        "raw_values" gives an array of one value. Several outputs are not supported.
    force_finite
        Setting it asks for scikit-learn's stand-ins on a constant truth: if true, 1 for perfect
        predictions and otherwise 0; if false, NaN and minus infinity.

    Returns
    -------
    float
        At most 1. NaN if the truth has no variance.

    Examples
    --------
    >>> from fourfold.metrics import r2_score
    >>> r2_score([10, 20, 40, 50], [12, 20, 36, 50])
    0.98
    """
    check_multioutput(multioutput, "variance_weighted", None)
    rows = Measurements.of(y_true, y_pred, sample_weight)
    centre = rows.centre()

    def terms(block: Rows) -> Mapping[str, Array]:
        truth, prediction = _pair(block)
        squared, centred = losses.squared_error(block, truth, prediction), truth - centre
        return {"squared": squared, "centred": centred, "centred_squared": centred * centred}

    sums = rows.totals(terms)
    value = means.r2(sums)
    if value != value and force_finite is not None and len(rows.columns["y_true"]) > 1:
        perfect, imperfect = (1.0, 0.0) if force_finite else (np.nan, -np.inf)
        value = imperfect if sums["squared"] else perfect
    return _shaped(explained(means.r2, value), multioutput)

"""What one row adds to a metric. `fourfold.metrics` and every engine evaluate these."""

import sys

from fourfold.engine.rows import Column, Rows

EPSILON = sys.float_info.epsilon


def chance_of_truth(rows: Rows, positive: Column, probability: Column) -> Column:
    """The probability that a binary model gave to what happened."""
    return rows.abs(rows.number(~positive) - probability)


def log_loss(rows: Rows, chance: Column) -> Column:
    """A row's log loss. Clipped, as in R and scikit-learn, so one row cannot make it infinite."""
    return rows.log(rows.clip(chance, EPSILON, 1 - EPSILON)) * -1


def squared_error(rows: Rows, truth: Column, prediction: Column) -> Column:
    error = prediction - truth
    return error * error


def absolute_error(rows: Rows, truth: Column, prediction: Column) -> Column:
    return rows.abs(prediction - truth)


def relative_error(rows: Rows, truth: Column, prediction: Column) -> Column:
    """Rows whose truth is zero give their plain error: count them, and call the mean undefined."""
    return rows.abs((prediction - truth) / (truth + rows.number(truth == 0)))

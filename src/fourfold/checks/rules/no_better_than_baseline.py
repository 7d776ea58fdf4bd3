"""A model that is not shown to beat chance, or a rule that needs no model."""

import math

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.checks.rules import drift, outlier_dominates
from fourfold.measures.registry import METRICS
from fourfold.measures.result import Estimate
from fourfold.render.wording import number, share
from fourfold.report.result import ReportResult

_RIVALS = {
    "mean": "always predicting the mean",
    "median": "always predicting the median",
    "previous": "repeating the previous value",
}
_ONE_STEP = " That rival looks one step ahead, so it is no test of a forecast made earlier."


def check(report: ReportResult) -> Outcome:
    if report.regression:
        return _against_rivals(report)
    if report.balance and not (report.balance.positives and report.balance.negatives):
        return Needs("rows of both classes")
    # Kappa is zero for a coin with the model's own flag rate, so a coin never passes.
    name, chance = (
        ("roc_auc", 0.5) if report.curves and not report.about.from_labels else ("kappa", 0.0)
    )
    estimate = report.metrics[name]
    if math.isnan(estimate.low):
        return Needs("at least two rows of each class")
    if estimate.low > chance:
        return None
    if estimate.value > chance and isinstance(drift.check(report), str):
        return Needs("a steadier model, since drift is what widens the interval")
    return (
        f"The model is not shown to beat guessing: {METRICS[name].title} is "
        f"{_with_interval(estimate)}, "
        f"and chance gives {chance:g}."
    )


def _with_interval(estimate: Estimate) -> str:
    return f"{share(estimate.value)} ({share(estimate.low)} to {share(estimate.high)})"


def _against_rivals(report: ReportResult) -> Outcome:
    """The model must beat the best constant, and the previous value where there is one.

    A model fitted for squared error may rightly lose on absolute error, so either will do; but
    where RMSE is the headline, a win on MAE is what predicting too little earns.
    """
    assert report.regression is not None
    judged = [one for one in report.regression.rivals if one.metric in (report.headline, "rmse")]
    constants = [one for one in judged if one.name != "previous"]
    # On a minority of the rows, the previous value counts only where it clearly wins.
    previous = [one for one in judged if one.name == "previous"]
    if not any(2 * one.rows >= report.rows or one.difference.low > 0 for one in previous):
        previous = []
    if any(math.isnan(rival.difference.high) for rival in (*constants, *previous)):
        return Needs("more rows")
    for rivals in (constants, previous):
        if rivals and not any(rival.difference.high < 0 for rival in rivals):
            rival = rivals[0]
            if rival.model < rival.value and isinstance(outlier_dominates.check(report), str):
                return Needs("the freak rows to be dealt with, since they widen the interval")
            verb = "loses to" if rival.model > rival.value else "is not shown to beat"
            return (
                f"The model {verb} {_RIVALS[rival.name]}: {METRICS[rival.metric].title} "
                f"{number(rival.model)} against {number(rival.value)}."
            ) + _ONE_STEP * (rivals is previous)
    return None


RULE = Check(
    "no-better-than-baseline",
    "critical",
    check,
    fix="Check that the predictions line up with their rows; if they do, do not ship on this "
    "evidence.",
    ask_for="the same metric for doing nothing, with an interval",
    explains=("accuracy-trap", "weak-class", "miscalibrated", "costly-threshold", "weak-slice"),
)

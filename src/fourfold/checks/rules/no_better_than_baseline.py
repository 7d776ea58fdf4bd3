"""A model that is not shown to beat chance, or a rule that needs no model."""

import math
from typing import TYPE_CHECKING

from fourfold.checks.check import Check, Needs, Outcome, explained_by
from fourfold.checks.rules import drift, outlier_dominates
from fourfold.checks.rules.accuracy_trap import LOPSIDED
from fourfold.measures.registry import METRICS
from fourfold.measures.result import Estimate
from fourfold.measures.section import spoken
from fourfold.render.wording import number, share
from fourfold.report.result import ReportResult
from fourfold.tasks.claims import claim_rules

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult

_RIVALS = {
    "mean": "always predicting the mean",
    "median": "always predicting the median",
    "previous": "repeating the previous value",
}
_ONE_STEP = " That rival looks one step ahead, so it is no test of a forecast made earlier."
# Metrics whose baseline is what guessing scores, the most telling first.
_AGAINST_CHANCE = "roc_auc macro_roc_auc kappa mcc balanced_accuracy average_precision r2"


def check(report: ReportResult) -> Outcome:
    if report.regression:
        return _against_rivals(report)
    if report.balance and not (report.balance.positives and report.balance.negatives):
        return Needs("rows of both classes")
    # Kappa is zero for a coin with the model's own flag rate, so a coin never passes.
    name, chance = (
        ("roc_auc", 0.5) if report.curves and not report.about.from_labels else ("kappa", 0.0)
    )
    if (estimate := report.metrics.get(name)) is None:
        return Needs("a metric whose value by chance is known")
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


def on_claim(audit: "AuditResult") -> Outcome:
    """Raised where the interval of the most telling metric holds what guessing scores."""
    if "roc_auc" in audit.metrics and below_chance(audit.metrics["roc_auc"]):
        return explained_by("inverted-score")
    if audit.prevalence in (0, 1):
        return Needs("rows of both classes")
    names = _AGAINST_CHANCE.split()
    chances = {name: audit.metrics[name].baseline for name in names if name in audit.metrics}
    if audit.prevalence is not None:
        chances["precision"] = audit.prevalence
    for name, chance in chances.items():
        estimate = audit.metrics.get(name)
        if estimate and not math.isnan(estimate.value + chance):
            if _beats(estimate, chance):
                return None
            return (
                f"The model is not shown to beat guessing: {spoken(name)} is "
                f"{_with_interval(estimate)}, and chance gives {chance:.3g}."
            )
    return _by_accuracy(audit)


def _by_accuracy(audit: "AuditResult") -> Outcome:
    """The same test on accuracy alone.

    With a rare class a useful model may lose on accuracy, so there only a loss is told.
    """
    accuracy = audit.metrics.get("accuracy")
    if accuracy is None or math.isnan(accuracy.baseline):
        return Needs(claim_rules(audit.task).shows_skill)
    if _beats(accuracy, accuracy.baseline):
        return None
    recall, specificity = (audit.ranges.get(name) for name in ("recall", "specificity"))
    if accuracy.baseline > LOPSIDED:
        if recall and specificity and recall.low + specificity.low > 1:
            return Needs("the four counts")
        if accuracy.value > accuracy.baseline:
            return Needs("the four counts")
    return (
        f"The model is not shown to beat doing nothing: accuracy is {_with_interval(accuracy)}, "
        f"against {share(accuracy.baseline)} with no model."
    )


def below_chance(auc: Estimate) -> bool:
    """Whether a claimed ROC-AUC is below 0.5, and so is any interval that it has."""
    return not (auc.value >= 0.5 or auc.high >= 0.5)


def _beats(estimate: Estimate, baseline: float) -> bool:
    """At the cautious end of the interval, or with no interval at the value itself."""
    return (estimate.value if math.isnan(estimate.low) else estimate.low) > baseline


def _with_interval(estimate: Estimate) -> str:
    ends = "" if math.isnan(estimate.low) else f" ({share(estimate.low)} to {share(estimate.high)})"
    return share(estimate.value) + ends


RULE = Check(
    "no-better-than-baseline",
    "critical",
    check,
    fix="Check that the predictions line up with their rows; if they do, do not ship on this "
    "evidence.",
    ask_for="the same metric for doing nothing, with an interval",
    explains=("accuracy-trap", "weak-class", "miscalibrated", "costly-threshold", "weak-slice"),
    on_claim=on_claim,
    as_tested=True,
)

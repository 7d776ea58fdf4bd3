"""Whether a claim is evidence of any skill on new rows."""

import math

from fourfold.analyses.leakage.perfection import NEAR_PERFECT, SURELY_ABOVE
from fourfold.checks.check import Needs, Outcome
from fourfold.checks.rules.accuracy_trap import LOPSIDED
from fourfold.checks.rules.few_positives import ENOUGH
from fourfold.commands.audit.result import AuditResult
from fourfold.errors import plural
from fourfold.measures.registry import METRICS
from fourfold.measures.result import Estimate
from fourfold.measures.section import spoken
from fourfold.render.wording import percent, share

# Metrics whose baseline is what guessing scores, the most telling first.
_AGAINST_CHANCE = "roc_auc macro_roc_auc kappa mcc balanced_accuracy average_precision r2"
_NEAR_PERFECT = {
    **NEAR_PERFECT,
    **dict.fromkeys(["macro_roc_auc", "accuracy", "balanced_accuracy"], NEAR_PERFECT["roc_auc"]),
    **dict.fromkeys(
        ["mcc", "f1", "macro_f1", "average_precision"], (1 + NEAR_PERFECT["kappa"]) / 2
    ),
}


def training_rows(audit: AuditResult) -> Outcome:
    if audit.measured_on is None:
        return Needs("the rows it was measured on (--measured-on train or test)")
    if audit.measured_on == "test":
        return None
    return (
        "The figures come from the rows that the model was trained on, where memorising scores "
        "perfectly, so they say nothing about new rows."
    )


def inverted(audit: AuditResult) -> Outcome:
    if "roc_auc" not in audit.metrics:
        return Needs("a claimed ROC-AUC")
    auc = audit.metrics["roc_auc"]
    if auc.value >= 0.5 or auc.high >= 0.5:
        return None
    return (
        f"Positives get the lower scores: ROC-AUC is {share(auc.value)}, and would be "
        f"{share(1 - auc.value)} with the score turned round."
    )


def no_better(audit: AuditResult) -> Outcome:
    if isinstance(inverted(audit), str):
        return Needs("inverted-score to be put right, since it would explain this too")
    if audit.prevalence in (0, 1):
        return Needs("rows of both classes")
    rivals = {
        name: audit.metrics[name].baseline
        for name in _AGAINST_CHANCE.split()
        if name in audit.metrics
    }
    if audit.prevalence is not None:
        rivals["precision"] = audit.prevalence
    for name, chance in rivals.items():
        estimate = audit.metrics.get(name)
        if estimate and not math.isnan(estimate.value + chance):
            if _above(estimate, chance):
                return None
            return (
                f"The model is not shown to beat guessing: {spoken(name)} is {_shown(estimate)}, "
                f"and chance gives {chance:.3g}."
            )
    return _by_accuracy(audit)


def _by_accuracy(audit: AuditResult) -> Outcome:
    """With a rare class a useful model may lose on accuracy, so there only a loss is told."""
    accuracy = audit.metrics.get("accuracy")
    if accuracy is None or math.isnan(accuracy.baseline):
        return Needs(
            "R²"
            if audit.task == "regression"
            else "the class balance, and the four counts or a ROC-AUC"
        )
    if _above(accuracy, accuracy.baseline):
        return None
    recall, specificity = (audit.ranges.get(name) for name in ("recall", "specificity"))
    if accuracy.baseline > LOPSIDED:
        if recall and specificity and recall.low + specificity.low > 1:
            return Needs("the four counts")
        if accuracy.value > accuracy.baseline:
            return Needs("the four counts")
    return (
        f"The model is not shown to beat doing nothing: accuracy is {_shown(accuracy)}, against "
        f"{share(accuracy.baseline)} with no model."
    )


def _above(estimate: Estimate, rival: float) -> bool:
    return (estimate.value if math.isnan(estimate.low) else estimate.low) > rival


def _shown(estimate: Estimate) -> str:
    ends = "" if math.isnan(estimate.low) else f" ({share(estimate.low)} to {share(estimate.high)})"
    return share(estimate.value) + ends


def too_good(audit: AuditResult) -> Outcome:
    if audit.measured_on == "train":
        return Needs("figures from test rows")
    names = [name for name in _NEAR_PERFECT if name in audit.metrics]
    if audit.counts:
        names = [name for name in names if name in NEAR_PERFECT]
    elif "f1" in audit.ranges and audit.ranges["f1"].high < NEAR_PERFECT["kappa"]:
        names = [name for name in names if name != "accuracy"]
    if not names:
        return Needs("R²" if audit.task == "regression" else "the four counts or a ROC-AUC")
    for name in names:
        estimate = audit.metrics[name]
        # With a rare class, a near-perfect accuracy takes no skill at all.
        idle = estimate.baseline if name == "accuracy" and audit.prevalence is not None else 0
        skilful = 1 - estimate.value <= (1 - NEAR_PERFECT["kappa"]) * (1 - idle) or not idle
        if estimate.value >= _NEAR_PERFECT[name] and skilful and not estimate.low < SURELY_ABOVE:
            return (
                f"{METRICS[name].title} {share(estimate.value)} is near perfect, which more often "
                "means a leak than a great model."
            )
    return None


def few_positives(audit: AuditResult) -> Outcome:
    sizes = {
        side: audit.ranges[f"{side}s"].high
        for side in ("positive", "negative")
        if f"{side}s" in audit.ranges
    }
    if audit.rows and audit.prevalence is not None:
        positives = round(audit.prevalence * audit.rows)
        sizes = {"positive": positives, "negative": audit.rows - positives}
    side = min(sizes, key=sizes.__getitem__, default=None)
    if side is None or sizes[side] >= ENOUGH:
        known = audit.positives is not None or (audit.rows and audit.prevalence is not None)
        return None if known else Needs("the number of positives (--positives)")
    rows, rate = int(sizes[side]), "recall" if side == "positive" else "specificity"
    if not rows:
        return f"There is no {side} row, so {rate} and ROC-AUC cannot be measured."
    amount = "at most" if audit.prevalence is None and audit.positives is None else "only"
    return f"With {amount} {plural(rows, side)}, each one moves {rate} by {percent(1 / rows)}."

"""Metrics that can look good for a poor model."""

import math

from fourfold.checks.check import Needs, Outcome
from fourfold.checks.claims import quoted
from fourfold.checks.rules.accuracy_trap import LOOKS_GOOD, LOPSIDED
from fourfold.checks.rules.outlier_dominates import FREAK
from fourfold.checks.rules.roc_flatters import HIGH, SHORTFALL, USEFUL_RECALL
from fourfold.commands.audit.result import AuditResult, Range
from fourfold.measures.section import spoken
from fourfold.render.wording import count, number, percent, share, times

_ANY_SHARE = Range(0.0, 1.0)
# Normal errors have an RMSE of 1.25 MAEs. Up to this, a few rows can hold only half of its square.
_ORDINARY_TAILS = math.sqrt(2)


def accuracy_trap(audit: AuditResult) -> Outcome:
    if "accuracy" not in audit.claims and not (audit.counts and "caught" in audit.claims):
        return Needs("a claimed accuracy")
    known, balance = audit.metrics["accuracy"], _balance(audit)
    accuracy = audit.claims["accuracy"].value if known.undefined else known.value
    rarest = min(balance.low, 1 - balance.high)
    halves_the_errors = 1 - accuracy <= rarest / 2 or _rare_class_is_found(audit, balance)
    if 1 - rarest <= LOPSIDED or accuracy < LOOKS_GOOD or halves_the_errors:
        return None
    if audit.prevalence is None and rarest > 1 - accuracy:
        return (
            f"Accuracy {percent(accuracy)} may say little: the figures allow a class balance at "
            f"which doing nothing scores {percent(1 - rarest)}."
        )
    if audit.prevalence is None:
        idle = (
            "always naming the commonest class" if audit.task == "multiclass" else "doing nothing"
        )
        return (
            f"Accuracy {percent(accuracy)} says little without the class balance: if "
            f"{percent(accuracy)} of the rows are of one class, {idle} scores the same."
        )
    idle = "flagging nothing" if audit.prevalence < 0.5 else "flagging everyone"
    return (
        f"Accuracy {percent(accuracy)} says little: {idle} scores {percent(1 - rarest)}"
        f"{_worst_recall(audit) if audit.prevalence < 0.5 else ''}."
    )


def _balance(audit: AuditResult) -> Range:
    if audit.prevalence is None:
        return audit.ranges.get("prevalence", _ANY_SHARE)
    return Range(audit.prevalence, audit.prevalence)


def _rare_class_is_found(audit: AuditResult, balance: Range) -> bool:
    """Whether the rare class's own recall and precision show that the errors are halved."""
    sides = [("recall", "precision")] * (balance.low < 1 - LOPSIDED)
    sides += [("specificity", "npv")] * (balance.high > LOPSIDED)
    for names in sides:
        found, right = (audit.ranges.get(name, _ANY_SHARE) for name in names)
        ends = found.low, found.high
        if not right.low or max(1 + end * (1 / right.low - 2) for end in ends) > 0.5:
            return False
    return True


def _worst_recall(audit: AuditResult) -> str:
    if (counts := audit.counts) and audit.test_prevalence is None:
        missed = (
            f", and the model misses {count(counts.missed)} of {count(counts.positives)} positives"
        )
        return missed if counts.missed else ""
    if "recall" not in audit.ranges or "recall" in audit.metrics:
        return ""
    least = percent(audit.ranges["recall"].low)
    if audit.positives and "caught" in audit.ranges and audit.test_prevalence is None:
        least = f"{count(audit.ranges['caught'].low)} in {audit.positives:,}"
    return f", and recall could be as low as {least}"


def roc_flatters(audit: AuditResult) -> Outcome:
    if "roc_auc" not in audit.metrics:
        return Needs("a claimed ROC-AUC")
    auc, rare = audit.metrics["roc_auc"].value, _balance(audit).low
    # An area of `auc` leaves room for no more false alarms than this at a useful recall.
    false_alarms = min((1 - auc) / (1 - USEFUL_RECALL), 1) * (1 - rare)
    caught = USEFUL_RECALL * rare
    worst = caught / (caught + false_alarms) if false_alarms else 1.0
    area = audit.metrics.get("average_precision")
    shown = [worst, area.value] if area and not area.undefined else [worst]
    if _recall(audit) >= USEFUL_RECALL:
        shown.append(audit.ranges.get("precision", _ANY_SHARE).low)
    if auc < HIGH or max(shown) >= auc - SHORTFALL:
        return None
    if area and not area.undefined:
        return f"ROC-AUC {share(auc)} flatters: PR-AUC is only {share(shown[1])}."
    if audit.prevalence is None:
        return (
            f"ROC-AUC {share(auc)} may flatter: if positives are rare, most flags can be false "
            "alarms all the same."
        )
    return (
        f"ROC-AUC {share(auc)} may flatter: with {percent(rare)} positives, catching half of them "
        f"could leave as few as {percent(worst)} of the flags right."
    )


def _recall(audit: AuditResult) -> float:
    claimed = audit.metrics.get("recall")
    return claimed.value if claimed else audit.ranges.get("recall", _ANY_SHARE).low


def outlier_dominates(audit: AuditResult) -> Outcome:
    values = {name: estimate.value for name, estimate in audit.metrics.items()}
    if "mse" in values:
        values.setdefault("rmse", math.sqrt(values["mse"]))
    usual = next(
        (name for name in ("mae", "median_absolute_error", "rmse") if name in values), None
    )
    if usual is None:
        return Needs("a claimed MAE or RMSE")
    typical, largest = values[usual], values.get("max_error")
    both = "mae" in values and "rmse" in values
    if largest is not None and largest <= FREAK * _without_largest(values, usual, audit.rows):
        return None
    if both and values["rmse"] <= _ORDINARY_TAILS * typical:
        return None
    said = (
        f"{spoken(usual)} {number(typical)}"
        if usual not in audit.claims
        else quoted(usual, audit.claims[usual])
    )
    if largest is not None and typical:
        return (
            f"The largest miss, {audit.claims['max_error'].text}, is "
            f"{times(round(largest / typical))} the {said}, so a few rows may make up most of "
            "the damage."
        )
    if both:
        return (
            f"RMSE {number(values['rmse'])} is far above the {said}, so a few rows may make up "
            "most of the damage."
        )
    return f"The {said} alone cannot show whether a few rows miss by far more."


def _without_largest(values: dict[str, float], usual: str, rows: int | None) -> float:
    """The typical miss of the other rows, as well as the claims can tell it."""
    if not rows or rows < 3 or usual == "median_absolute_error":
        return values[usual]
    powers = {name: power for name, power in {"mae": 1, "rmse": 2}.items() if name in values}
    return max(
        float(
            (max(rows * values[name] ** power - values["max_error"] ** power, 0) / (rows - 1))
            ** (1 / power)
        )
        for name, power in powers.items()
    )

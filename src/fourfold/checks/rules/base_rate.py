"""The base-rate fallacy: good rates within each class, and yet most flags are false alarms."""

from typing import TYPE_CHECKING

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render.wording import listed, percent
from fourfold.tasks.claims import quoted

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult


_GOOD_RECALL, _GOOD_SPECIFICITY = 0.5, 0.8
# These are easily taken for the share of flags that are right, so beside them half is too few.
_MISREAD = {"specificity", "false_alarm_rate", "balanced_accuracy"}
_POOR_BESIDE_THOSE, _POOR = 0.5, 0.2
_QUOTED = ("recall", "specificity", "false_alarm_rate", "balanced_accuracy", "accuracy", "npv")


def check(audit: "AuditResult") -> Outcome:
    if audit.contradiction:
        return Needs("figures that agree")
    restated = audit.test_prevalence is not None
    if "precision" in audit.claims and not restated:  # the claim hides nothing
        return None
    if audit.prevalence is None:
        return Needs("the share of positives (--prevalence)")
    if not audit.ranges.keys() >= {"recall", "specificity", "precision"}:
        return Needs("rows of both classes, and some that are flagged")
    misread = bool(_MISREAD & audit.claims.keys())
    poor = _POOR_BESIDE_THOSE if misread or restated else _POOR
    recall, specificity, precision = (
        audit.ranges[name] for name in ("recall", "specificity", "precision")
    )
    measured = audit.metrics.get("precision")
    if restated and measured and measured.low < poor <= measured.value:
        return Needs("a test with more negatives, since too few false alarms were seen to tell")
    if precision.low >= poor or recall.high < _GOOD_RECALL or specificity.high < _GOOD_SPECIFICITY:
        return None
    right = _as_quoted(audit, audit.prevalence)
    if right is not None and right >= poor:
        return None
    looks_good = misread or (recall.low >= _GOOD_RECALL and specificity.low >= _GOOD_SPECIFICITY)
    if not looks_good or (right is None and precision.high >= poor):
        return Needs("recall and specificity, or the four counts")
    return _message(audit, audit.prevalence, precision.high if right is None else right, not right)


def _as_quoted(audit: "AuditResult", prevalence: float) -> float | None:
    """Precision by Bayes' rule, where both rates were quoted or are fixed."""
    known = {name: estimate.value for name, estimate in audit.metrics.items()}
    if "false_alarm_rate" in known:
        known.setdefault("specificity", 1 - known["false_alarm_rate"])
    if not known.keys() >= {"recall", "specificity"}:
        return None
    caught = known["recall"] * prevalence
    flagged = caught + (1 - known["specificity"]) * (1 - prevalence)
    return caught / flagged if flagged else None


def _message(audit: "AuditResult", prevalence: float, right: float, at_most: bool) -> str:
    names = [name for name in _QUOTED if name in audit.claims]
    if audit.test_prevalence is not None and "precision" in audit.claims:
        names.append("precision")
    figures = [quoted(name, audit.claims[name]) for name in names] or [
        f"{name} {percent(audit.ranges[name].low)}" for name in ("recall", "specificity")
    ]
    said, odds = listed(figures), float(f"{(1 - right) / right:.2g}")
    return (
        f"{said[0].upper()}{said[1:]} may sound good, but with {percent(prevalence)} positives "
        f"{'at most' if at_most else 'only'} {percent(right)} of the flags are right: "
        f"{'at least' if at_most else 'about'} {odds:,.15g} false "
        f"alarm{'s' * (odds != 1)} for each positive caught."
    )


RULE = Check(
    "base-rate",
    "warning",
    check,
    fix="Judge the model by its precision at the real share of positives, and by what its false "
    "alarms cost.",
    ask_for="precision at the real share of positives",
    tasks=("binary",),
    kinds=("audit",),
)

"""The five things to know before believing a figure, and which of them a claim leaves open."""

import math

from fourfold.commands.audit.result import AuditResult, Question
from fourfold.measures.section import spoken
from fourfold.render import wording
from fourfold.render.wording import listed
from fourfold.tasks.binary.metrics import RARE

# Each of these falls if the model misses the rare class, and also if it flags wildly.
_BOTH_ERRORS = {"f1", "average_precision", "mcc", "kappa", "macro_f1", "cost"}

_Answer = tuple[bool, str]
"""Whether the question is open, and what to say."""


def questions(audit: AuditResult) -> tuple[Question, ...]:
    return (
        Question("metric", "Which metric?", *_metric(audit)),
        Question("balance", "What class balance?", *_balance(audit)),
        Question("data", "Which data?", *_data(audit)),
        Question("threshold", "What threshold?", *_threshold(audit)),
        Question("baseline", "What baseline?", *_baseline(audit)),
    )


def _metric(audit: AuditResult) -> _Answer:
    known = {name for name, estimate in audit.metrics.items() if not estimate.undefined}
    if audit.counts:
        return False, "The four counts are known, so any count metric can be worked out."
    if audit.task == "regression":
        typical, large = {"mae", "median_absolute_error"}, {"rmse", "mse", "beyond_tolerance"}
        if not (known & typical and known & large):
            return True, "Ask for both MAE and RMSE: the typical miss, and the large ones."
    elif audit.task != "graded":
        balanced = audit.prevalence is not None and RARE <= audit.prevalence <= 1 - RARE
        if not (balanced or known & _BOTH_ERRORS or known >= {"precision", "recall"}):
            return (
                True,
                "Ask for recall and precision together: the catch, and the false alarms.",
            )
    names = [spoken(name) for name in audit.metrics if name in audit.claims]
    return False, f"Quoted: {listed(names) or 'some counts'}."


def _balance(audit: AuditResult) -> _Answer:
    if audit.task in ("regression", "graded"):
        return False, "Does not apply."
    if audit.task == "multiclass":
        return True, "Ask how many test rows each class had."
    if audit.prevalence is None:
        return True, "Ask how many of the test rows were positive, and how many are in real use."
    said = f"{wording.percent(audit.prevalence)} of the rows are positive"
    if audit.test_prevalence is not None:
        said += f" in production, and {wording.percent(audit.test_prevalence)} in the test"
    return False, f"{said}."


def _data(audit: AuditResult) -> _Answer:
    if audit.measured_on is None:
        size = ", and on how many" * (audit.rows is None)
        return True, f"Ask whether it was measured on rows that the model never saw{size}."
    return False, "The training rows." if audit.measured_on == "train" else "Test rows."


def _threshold(audit: AuditResult) -> _Answer:
    if audit.task != "binary":
        return False, "Does not apply."
    if audit.threshold is None:
        return True, "Ask at what score a row is flagged, and how that was chosen."
    return False, f"Scores of {wording.threshold(audit.threshold)} and up are flagged."


def _baseline(audit: AuditResult) -> _Answer:
    against_a_model = any(not math.isnan(one.baseline) for one in audit.metrics.values())
    if audit.prevalence is not None:
        idle = "everyone" if audit.prevalence > 0.5 else "nothing"
        right = wording.percent(max(audit.prevalence, 1 - audit.prevalence))
        return False, f"Flagging {idle} is {right} accurate."
    if audit.task == "regression" and against_a_model:
        return False, "Always predicting the mean, which has an R² of 0."
    return True, "Ask what doing nothing, and today's method, score on the same rows."

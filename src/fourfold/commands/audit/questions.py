"""The five things to know before believing a figure, and which of them a claim leaves open."""

from fourfold.commands.audit.result import AuditResult, Question, QuestionKey
from fourfold.measures.section import spoken
from fourfold.render.wording import listed
from fourfold.tasks.claims import Answer, claim_rules

_QUESTIONS: dict[QuestionKey, str] = {
    "metric": "Which metric?",
    "balance": "What class balance?",
    "data": "Which data?",
    "threshold": "What threshold?",
    "baseline": "What baseline?",
}
_NOT_ASKED = Answer(False, "Does not apply.")
_NO_BASELINE = Answer(True, "Ask what doing nothing, and today's method, score on the same rows.")


def questions(audit: AuditResult) -> tuple[Question, ...]:
    """All five, whether or not they apply to the task."""
    given = answers(audit)
    return tuple(
        Question(key, text, *given.get(key, _NOT_ASKED)) for key, text in _QUESTIONS.items()
    )


def answers(audit: AuditResult) -> dict[QuestionKey, Answer]:
    """To each question that applies to the task."""
    own = claim_rules(audit.task).answers(audit)
    return {"metric": _metric(audit), "data": _data(audit), "baseline": _NO_BASELINE, **own}


def _metric(audit: AuditResult) -> Answer:
    if audit.counts:
        return Answer(False, "The four counts are known, so any count metric can be worked out.")
    if ask := claim_rules(audit.task).missing_metrics(audit):
        return Answer(True, ask)
    names = [spoken(name) for name in audit.metrics if name in audit.claims]
    return Answer(False, f"Quoted: {listed(names) or 'some counts'}.")


def _data(audit: AuditResult) -> Answer:
    if audit.measured_on is None:
        size = ", and on how many" * (audit.rows is None)
        return Answer(True, f"Ask whether it was measured on rows that the model never saw{size}.")
    return Answer(False, "The training rows." if audit.measured_on == "train" else "Test rows.")

"""What to do with the model, in money."""

from fourfold.analysis.decision.rules import rule_flags
from fourfold.analysis.study import Study
from fourfold.results.decision import Decision

__all__ = ["decide", "rule_flags"]


def decide(study: Study) -> Decision | None:
    return None

"""What to do with the model, in money."""

from dataclasses import replace

from fourfold.analysis.decision.binary import decide_binary
from fourfold.analysis.decision.choices import decide_class, decide_shift
from fourfold.analysis.decision.rules import rule_cost
from fourfold.analysis.study import Study
from fourfold.results.decision import Decision

__all__ = ["decide", "rule_cost"]


def decide(study: Study) -> Decision | None:
    """None where there is neither a price nor a limit to decide by."""
    task, costs = study.sample.task, study.options.costs
    if costs and not costs.given:  # every price is zero
        return decide(replace(study, options=replace(study.options, costs=None)))
    if task == "binary":
        return decide_binary(study)
    if costs is None:
        return None
    return decide_class(study) if task == "multiclass" else decide_shift(study, costs)

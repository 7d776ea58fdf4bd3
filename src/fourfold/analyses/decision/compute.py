"""What to do with the model, in money."""

from dataclasses import replace

from fourfold.analyses.decision.binary import decide_binary
from fourfold.analyses.decision.result import Decision
from fourfold.analyses.decision.rules import rule_cost
from fourfold.measures.context import Context
from fourfold.tasks.multiclass.decision import decide_class
from fourfold.tasks.regression.decision import decide_shift

__all__ = ["decide", "rule_cost"]


def decide(context: Context) -> Decision | None:
    """None where there is neither a price nor a limit to decide by."""
    task, costs = context.sample.task.name, context.options.costs
    if costs and not costs.given:  # every price is zero
        return decide(replace(context, options=replace(context.options, costs=None)))
    if task == "binary":
        return decide_binary(context)
    if costs is None:
        return None
    return decide_class(context) if task == "multiclass" else decide_shift(context, costs)

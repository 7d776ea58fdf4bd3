"""The cheapest rule within the limits that needs no model."""

from dataclasses import dataclass, replace

import numpy as np

from fourfold.analyses.decision.bills import Bill
from fourfold.analyses.decision.limits import Limits
from fourfold.analyses.decision.result import PlainRule
from fourfold.analyses.decision.trials import Trial
from fourfold.engine.counts import Counts
from fourfold.measures.context import Context
from fourfold.measures.result import FourCounts


@dataclass(frozen=True, eq=False)
class Plain:
    rule: PlainRule
    cost: float
    bill: Bill
    counts: FourCounts
    within_limits: bool = True


def plain_rule(
    context: Context, trial: Trial, largest_first: tuple[Bill, FourCounts] | None
) -> Plain:
    """Where none has the precision and recall asked for, only the capacity is kept."""
    limits = trial.ladder.limits
    rules = _at_random(context, trial, limits)
    if largest_first:
        rules.append(Plain("largest_first", largest_first[0].total, *largest_first))
    if not rules:
        waived = _at_random(context, trial, replace(limits, precision=0.0, recall=0.0))
        rules = [replace(rule, within_limits=False) for rule in waived]
    return min(rules, key=lambda rule: rule.cost)


def _at_random(context: Context, trial: Trial, limits: Limits) -> list[Plain]:
    """The cost is linear in the share flagged, so only the least and the most can be best."""
    counts, (everyone, nothing) = trial.ladder.counts, trial.observed[[0, -1]].tolist()
    positives, negatives = counts.caught[0], counts.false_alarms[0]
    most = min(limits.capacity / limits.weight, 1.0)
    names: dict[float, PlainRule] = {0.0: "flag_nothing", 1.0: "flag_everyone"}
    return [
        Plain(
            names.get(share, "random"),
            nothing * (1 - share) + everyone * share,
            trial.bill_for(context, share),
            Counts(*np.outer([share, 1 - share], [positives, negatives]).ravel()).at(),
        )
        for share in (limits.recall, most)
        if share <= most and limits.floors_met(positives * share, negatives * share, positives)
    ]

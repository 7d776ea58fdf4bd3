"""What claims about two classes and about many have in common."""

import math

import numpy as np

from fourfold.commands.audit.result import AuditResult
from fourfold.engine.counts import Counts
from fourfold.measures.spec import MetricSpec
from fourfold.tasks.claims import ClaimRules, invariant

# Each of these falls if the model misses the rare class, and also if it flags wildly.
_BOTH_ERRORS = {"f1", "average_precision", "mcc", "kappa", "macro_f1", "cost"}

# Two tables whose flags are independent of the truth, at unlike prevalences and flag rates.
_GUESSES = Counts(*np.array([[3.0, 21.0, 5.0, 35.0], [45.0, 15.0, 3.0, 1.0]]).T)


class ClassificationRules(ClaimRules):
    def missing_metrics(self, audit: AuditResult) -> str | None:
        known = {name for name, estimate in audit.metrics.items() if not math.isnan(estimate.value)}
        if known & _BOTH_ERRORS or known >= {"precision", "recall"}:
            return None
        return "Ask for recall and precision together: the catch, and the false alarms."


def chance_level(metric: MetricSpec) -> float:
    """What guessing scores on a metric of the four counts. NaN if the class balance matters."""
    return invariant(metric(_GUESSES))

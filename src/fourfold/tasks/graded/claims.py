"""What a claimed mean grade establishes: with the scale unknown, nothing else follows from it."""

from collections.abc import Sequence

from fourfold.measures.catalog.means import cost
from fourfold.measures.spec import MetricSpec
from fourfold.tasks.claims import ClaimRules


class GradedRules(ClaimRules):
    task = "graded"

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        """With the cost, which may be quoted of any model."""
        return [*super().metrics, cost]


RULES = GradedRules()

"""What a claimed mean grade establishes: with the scale unknown, nothing else follows from it."""

from collections.abc import Iterable, Sequence

from fourfold.commands.audit.result import AuditResult
from fourfold.measures.catalog.means import cost
from fourfold.measures.spec import MetricSpec
from fourfold.tasks.claims import ClaimRules, Law


class GradedRules(ClaimRules):
    task = "graded"

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        """With the cost, which may be quoted of any model."""
        return [*super().metrics, cost]

    def laws(self, audit: AuditResult) -> Iterable[Law]:
        return ()


RULES = GradedRules()

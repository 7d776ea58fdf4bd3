"""The report on one model."""

from fourfold.api.calibration import Calibrator
from fourfold.api.decision import Decision
from fourfold.api.judged import Judged
from fourfold.results.report import ReportResult


class Report(Judged[ReportResult]):
    """What `evaluate` returns. Its fields are those of the JSON, such as `metrics` and `counts`."""

    @property
    def decision(self) -> Decision | None:
        """The recommended rule, which can `apply` itself; None without prices or limits."""
        result = self.result
        if result.decision is None:
            return None
        balance, about = result.balance, result.about
        labels = (balance.negative, balance.positive) if balance else result.classes
        return Decision(
            **vars(result.decision),
            column=about.column or about.model,
            labels=labels,
            places=about.places,
            derivation=about.derivation,
        )

    @property
    def calibration(self) -> Calibrator | None:
        """The calibration, whose map can `apply` itself; None without probabilities."""
        found, balance = self.result.calibration, self.result.balance
        if not (found and balance):
            return None
        labels = balance.negative, balance.positive
        return Calibrator(**vars(found), labels=labels, derivation=self.result.about.derivation)

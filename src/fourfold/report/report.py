"""The report on one model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self, TypeVar

from fourfold.analyses.calibration.calibrator import Calibrator
from fourfold.analyses.decision.applying import Decision
from fourfold.checks.gate import judge
from fourfold.checks.result import Requirement
from fourfold.commands.compare.result import ComparisonResult
from fourfold.report.output import Output, blames_the_file
from fourfold.report.result import ReportResult

Result = TypeVar("Result", ReportResult, ComparisonResult)


class GatedResult(Output[Result]):
    @blames_the_file
    def check(self, *requirements: str) -> tuple[Requirement, ...]:
        """Judge requirements such as `"recall>=0.6"` at the cautious end of their intervals."""
        return judge(self.result, requirements)

    def require(self, *requirements: str) -> Self:
        """For a test: raise AssertionError unless every requirement is met."""
        __tracebackhide__ = True
        if unmet := [one for one in self.check(*requirements) if not one.met]:
            raise AssertionError(
                "\n".join(f"Not met: {one.requirement}: {one.reason}" for one in unmet)
            )
        return self

    def with_requirements(self, requirements: Sequence[str]) -> Self:
        """A copy that records, and shows, how each requirement fared."""
        return self._holding(replace(self.result, requirements=self.check(*requirements)))

    def with_words(
        self,
        *,
        title: str | None = None,
        positive_name: str | None = None,
        command: str | None = None,
    ) -> Self:
        """A copy with a title, a word for a positive row ("churner"), or the command behind it."""
        words = {"title": title, "positive_name": positive_name, "command": command}
        about = replace(self.result.about, **{name: text for name, text in words.items() if text})  # type: ignore[arg-type]
        return self._holding(replace(self.result, about=about))

    @blames_the_file
    def without_rows(self) -> Self:
        """A copy to share, which holds no id and no small group, even by subtraction."""
        from fourfold.sharing import shared_form

        return self._holding(shared_form(self.result))

    def _holding(self, result: Result) -> Self:
        return type(self)(result, self.inputs, self.loaded_from)


class Report(GatedResult[ReportResult]):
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

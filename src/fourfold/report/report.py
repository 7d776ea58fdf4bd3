"""The report on one model, and the methods that it shares with a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from fourfold.analyses.calibration.calibrator import Calibrator
from fourfold.analyses.calibration.result import Calibration
from fourfold.analyses.decision.applying import Decision
from fourfold.analyses.decision.result import DecisionResult
from fourfold.checks.gate import judge, requirements_of
from fourfold.checks.result import Requirement
from fourfold.records import recast
from fourfold.report.output import NO_FILE, Origin, Output, blames_the_file
from fourfold.report.result import ReportResult

Gated = TypeVar("Gated", bound="GatedResult")


class GatedResult(Output):
    """The methods of a result that a release can be gated on: a report or a comparison."""

    @blames_the_file
    def check(self, *requirements: str) -> tuple[Requirement, ...]:
        """Judge requirements, each at the cautious end of its interval.

        Parameters
        ----------
        *requirements
            Such as "recall>=0.6", "beats-baseline" or "no-warnings"; for a comparison also
            "better:roc_auc" or "not-worse:recall:0.01".

        Returns
        -------
        tuple of Requirement
            Whether each was met, and why.

        Examples
        --------
        >>> import fourfold as ff
        >>> report = ff.evaluate(truth=[0, 1] * 50, prediction=[0, 1] * 45 + [1, 0] * 5)
        >>> [one.met for one in report.check("recall>=0.7", "recall>=0.9")]
        [True, False]
        """
        return judge(self._plain(), requirements)

    def require(self, *requirements: str) -> Self:
        """For a test: raise AssertionError unless every requirement is met.

        Parameters
        ----------
        *requirements
            As for `check`.

        Returns
        -------
        Report or Comparison
            This one, so that calls can be chained.

        Examples
        --------
        >>> import fourfold as ff
        >>> report = ff.evaluate(truth=[0, 1] * 50, prediction=[0, 1] * 45 + [1, 0] * 5)
        >>> report.require("recall>=0.9")
        Traceback (most recent call last):
        AssertionError: Not met: recall>=0.9: ...
        """
        __tracebackhide__ = True
        if unmet := [one for one in self.check(*requirements) if not one.met]:
            raise AssertionError(
                "\n".join(f"Not met: {one.requirement}: {one.reason}" for one in unmet)
            )
        return self

    def with_requirements(self, requirements: Sequence[str]) -> Self:
        """A copy that records, and shows, how each requirement fared.

        Parameters
        ----------
        requirements
            As for `check`. They replace any that were recorded before.

        Returns
        -------
        Report or Comparison
            With its `requirements` set.

        Examples
        --------
        >>> import fourfold as ff
        >>> report = ff.evaluate(truth=[0, 1] * 50, prediction=[0, 1] * 45 + [1, 0] * 5)
        >>> report.with_requirements(["recall>=0.7"]).requirements[0].met
        True
        """
        return self.of(replace(self._plain(), requirements=self.check(*requirements)), self.origin)

    def with_words(
        self,
        *,
        title: str | None = None,
        positive_name: str | None = None,
        command: str | None = None,
    ) -> Self:
        """A copy in your own words. Whatever is left out stays as it was.

        Parameters
        ----------
        title
            The heading.
        positive_name
            Your word for a positive row, such as "churner".
        command
            The command that made it, to show at its foot.

        Returns
        -------
        Report or Comparison
            With those set in its `about`.

        Examples
        --------
        >>> import fourfold as ff
        >>> report = ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0])
        >>> report.with_words(title="Churn in May").about.title
        'Churn in May'
        """
        plain, words = (
            self._plain(),
            {"title": title, "positive_name": positive_name, "command": command},
        )
        about = replace(plain.about, **{name: text for name, text in words.items() if text})
        return self.of(replace(plain, about=about), self.origin)

    @blames_the_file
    def without_rows(self) -> Self:
        """A copy to share, which holds no id and no small group, even by subtraction.

        Returns
        -------
        Report or Comparison
            With `about.shared` set, and notes on what was left out.

        Examples
        --------
        >>> import fourfold as ff
        >>> report = ff.evaluate(truth=range(40), prediction=[row * 1.1 for row in range(40)])
        >>> bool(report.worst_rows), report.without_rows().worst_rows
        (True, ())
        """
        from fourfold.sharing import shared_form

        return self.of(shared_form(self._plain()), self.origin)


@dataclass(frozen=True, eq=False, repr=False)
class Report(GatedResult, ReportResult):
    """The report on one model, which `evaluate` returns. Print it to read it.

    Its attributes are the keys of its JSON, such as `metrics`, `counts`, `slices` and `findings`.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> report.task, report.metrics["roc_auc"].value, report.counts.caught
    ('binary', 0.75, 1)
    """

    _record = ReportResult

    decision: Decision | None = None
    """The recommended rule, which can `apply` itself; None without prices or limits."""
    calibration: Calibrator | None = None
    """The calibration, whose map can `apply` itself; None without probabilities."""

    @classmethod
    def of(cls, record: ReportResult, origin: Origin = NO_FILE) -> Self:
        """The report that holds a computed record. For fourfold's own commands."""
        balance, about = record.balance, record.about
        labels = (balance.negative, balance.positive) if balance else record.classes
        decision = record.decision and recast(
            record.decision,
            Decision,
            column=about.column or about.model,
            labels=labels,
            places=about.places,
            derivation=about.derivation,
        )
        calibration = record.calibration and recast(
            record.calibration, Calibrator, labels=labels, derivation=about.derivation
        )
        return recast(record, cls, origin=origin, decision=decision, calibration=calibration)

    def _plain(self) -> ReportResult:
        return recast(
            self,
            ReportResult,
            decision=self.decision and recast(self.decision, DecisionResult),
            calibration=self.calibration and recast(self.calibration, Calibration),
        )


def finished(result: Gated, given: Mapping[str, Any]) -> Gated:
    """The result with any `require`, `title` and `positive_name` of a call's arguments."""
    # Whether a requirement suits this kind of result is for `check` to say.
    if requirements := requirements_of(given.get("require"), comparing=True):
        result = result.with_requirements(requirements)
    return result.with_words(title=given.get("title"), positive_name=given.get("positive_name"))

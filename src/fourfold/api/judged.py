"""What reports and comparisons share: the release gate, the user's own words, and privacy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar

from fourfold.api.output import Output, blames_the_file
from fourfold.errors import SUCH_AS
from fourfold.findings import examine
from fourfold.findings.gate import judge
from fourfold.results.comparison import ComparisonResult
from fourfold.results.report import About, ReportResult, Requirement

Result = TypeVar("Result", ReportResult, ComparisonResult)


class Judged(Output[Result]):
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
        """A copy that names no row and no id, in any format."""
        result: Any = self.result
        if isinstance(self.result, ReportResult):
            result = _without_rows(result)
        else:
            models = {name: _without_rows(report) for name, report in result.models.items()}
            reversals = tuple(one for one in result.reversals if one.column != result.about.id_name)
            result = replace(
                result, about=_without_ids(result.about), models=models, reversals=reversals
            )
        return self._holding(result)

    def _holding(self, result: Result) -> Self:
        return type(self)(result, self.inputs, self.loaded_from)


def _without_rows(report: ReportResult) -> ReportResult:
    hygiene = report.hygiene
    if hygiene:
        repeated = hygiene.repeated_ids and replace(hygiene.repeated_ids, examples=())
        shared = tuple(replace(one, examples=()) for one in hygiene.on_both_sides)
        hygiene = replace(hygiene, repeated_ids=repeated, on_both_sides=shared)
    if (
        (name := report.about.id_name)
        and report.slice_search
        and name in report.slice_search.columns
    ):
        slices = tuple(one for one in report.slices if one.column != name)
        gaps = tuple(one for one in report.gaps if one.column != name)
        weak = tuple(one for one in report.slice_search.weak if f"{name} is " not in one.name)
        report = replace(
            report, slices=slices, gaps=gaps, slice_search=replace(report.slice_search, weak=weak)
        )
    return examine(
        replace(report, about=_without_ids(report.about), worst_rows=(), hygiene=hygiene)
    )


def _without_ids(about: About) -> About:
    notes = (f"{note.partition(SUCH_AS)[0]}." if SUCH_AS in note else note for note in about.notes)
    return replace(about, notes=tuple(notes))

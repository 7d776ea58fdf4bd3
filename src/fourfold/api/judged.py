"""What reports and comparisons share: the release gate, the user's own words, and privacy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self, TypeVar

from fourfold.api.output import Output, blames_the_file
from fourfold.findings.gate import judge
from fourfold.results.comparison import ComparisonResult
from fourfold.results.report import ReportResult, Requirement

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
        """A copy to share, which holds no id and no small group, even by subtraction."""
        from fourfold.sharing import shared_form

        return self._holding(shared_form(self.result))

    def _holding(self, result: Result) -> Self:
        return type(self)(result, self.inputs, self.loaded_from)

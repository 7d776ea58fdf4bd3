"""The analyses, in the order in which they run and are shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from fourfold.render.blocks import Section
from fourfold.report.result import ReportResult

if TYPE_CHECKING:
    from fourfold.analyses.analysis import Analysis
    from fourfold.measures.context import Context
    from fourfold.render.charts.style import Chart


@dataclass(frozen=True)
class Registered:
    """A folder of `analyses`: `compute.py`, and `section.py` and `charts.py` if it shows anything.

    Each file is loaded when it is first needed.
    """

    name: str
    applies: Callable[["Context"], object]
    leading: bool = False
    """Its sections come before the task's own."""

    @cached_property
    def analysis(self) -> "Analysis":
        return cast("Analysis", resolve_name(f"fourfold.analyses.{self.name}.compute:ANALYSIS"))

    def sections(self, report: ReportResult) -> list[Section]:
        return cast(list[Section], self._shown("section", "sections", report) or [])

    def charts(self, report: ReportResult) -> dict[str, "Chart"]:
        return cast(dict[str, "Chart"], self._shown("charts", "charts", report) or {})

    def _shown(self, file: str, function: str, report: ReportResult) -> object:
        module = f"fourfold.analyses.{self.name}.{file}"
        return find_spec(module) and resolve_name(f"{module}:{function}")(report)


def _scored(context: "Context") -> bool:
    return context.sample.boolean_truth and bool(context.model.scores) and not context.biased


ANALYSES = (
    Registered("labels", lambda context: context.sample.classes),
    Registered("decision", lambda context: context.options.ask_for_rule, leading=True),
    Registered("folds", lambda context: context.sample.fold and not context.biased, leading=True),
    Registered("thresholds", _scored, leading=True),
    Registered("slices", lambda context: context.sample.features or context.sample.apart),
    Registered("time", lambda context: context.sample.timed),
    Registered("calibration", lambda context: context.sample.boolean_truth),
    Registered("leakage", lambda context: context.sample.training and not context.biased),
)

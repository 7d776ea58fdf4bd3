"""What showing a report asks of its task."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from fourfold.measures.spec import Unit
from fourfold.render.blocks import Block, Section
from fourfold.report.result import ReportResult

if TYPE_CHECKING:
    from fourfold.render.charts.style import Chart


class Presenter(ABC):
    """The parts of a report's text and page particular to one task. It reads results only."""

    first_metrics: ClassVar[tuple[str, ...]] = ()
    """For the first screen, after the headline. With none, the opening sentence has the figure."""
    slice_metrics: ClassVar[tuple[str, ...]] = ()
    """Shown beside the headline for each slice and period."""
    difference_unit: ClassVar[Unit] = "share"
    """The unit of the metrics whose differences a comparison draws on one axis."""
    saved_metrics: ClassVar[tuple[str, ...]]
    """Every report ever saved has these, if only as undefined; one that lacks any is damaged."""
    no_baseline: ClassVar[str | None] = None
    """Why there is nothing for the model to beat."""

    @abstractmethod
    def facts(self, report: ReportResult) -> tuple[str, ...]:
        """The short phrases under the title."""

    def shared_facts(self, report: ReportResult) -> tuple[str, ...]:
        """Those that hold for every model of a comparison."""
        return self.facts(report)

    @abstractmethod
    def opening(self, report: ReportResult) -> list[Block]:
        """The answer, in a sentence or two."""

    def details(self, report: ReportResult) -> list[Section]:
        return []

    def charts(self, report: ReportResult) -> dict[str, "Chart"]:
        """Import the charts here, as Matplotlib is slow to load."""
        return {}

"""How far the scans of a large input have come, for whoever wants to show it."""

from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


class Progress:
    """Counts of the scans and rows so far, which another thread may read."""

    def __init__(self) -> None:
        self.scans = 0
        """How many have begun."""
        self.rows = 0
        """Read so far in this scan."""
        self.total = 0
        """The rows of the longest scan that has finished."""

    def begin_scan(self) -> None:
        """Count a new scan. A query that read no row, as on data in memory, was not one."""
        self.scans += bool(self.rows or not self.scans)
        self.total, self.rows = max(self.total, self.rows), 0

    def counted(self, frame: "pl.LazyFrame") -> "pl.LazyFrame":
        """The same rows, counted a batch at a time as they stream past."""

        def count(batch: "pl.DataFrame") -> "pl.DataFrame":
            self.rows += batch.height
            return batch

        return frame.map_batches(
            count, streamable=True, projection_pushdown=True, validate_output_schema=False
        )


WATCHED: ContextVar[Progress | None] = ContextVar("watched", default=None)

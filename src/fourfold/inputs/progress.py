"""How far the scans of a large input have come, for whoever wants to show it."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


@dataclass
class Progress:
    scans: int = 0
    """How many have begun."""
    rows: int = 0
    """Read so far in this scan."""
    total: int | None = None
    """Known once a scan has finished."""

    def begin_scan(self) -> None:
        self.scans, self.total, self.rows = self.scans + 1, max(self.total or 0, self.rows), 0

    def counted(self, frame: "pl.LazyFrame") -> "pl.LazyFrame":
        """The same rows, counted a batch at a time as they stream past."""

        def count(batch: "pl.DataFrame") -> "pl.DataFrame":
            self.rows += batch.height
            return batch

        return frame.map_batches(
            count, streamable=True, projection_pushdown=True, validate_output_schema=False
        )


WATCHED: ContextVar[Progress | None] = ContextVar("watched", default=None)

"""What preparing a sample asks of a task."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from fourfold.io.table import Columns
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.history import History
from fourfold.prepare.profile import Profile
from fourfold.prepare.sample import TaskColumns
from fourfold.prepare.screening import Screened
from fourfold.spec.options import Options


class Reader(ABC):
    """How one task reads its truth and its models' outputs."""

    has_classes: ClassVar[bool] = False
    """The truth holds labels, and not quantities."""
    boolean_truth: ClassVar[bool] = False
    """The truth is read as positive or negative, so one score can rank the rows."""

    @abstractmethod
    def columns(
        self, profile: Profile, plan: ColumnPlan, options: Options, names: Sequence[str]
    ) -> TaskColumns:
        """The expressions for the truth and the outputs of the models with these names."""

    def screen(
        self, screened: Screened, plan: ColumnPlan, task_columns: TaskColumns, options: Options
    ) -> Screened:
        """Any further screening of the rows, which needs the truth as this task reads it."""
        return screened

    def history(
        self, read: Columns, task_columns: TaskColumns, headers: Sequence[str]
    ) -> History | None:
        """For rows in time: the past truths from which a naive forecast can be made."""
        return None

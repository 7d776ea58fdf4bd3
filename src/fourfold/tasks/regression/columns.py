"""Truth and predictions that are numbers."""

from collections.abc import Sequence

from fourfold.errors import InputError
from fourfold.io.table import Columns
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.history import History
from fourfold.prepare.profile import Profile, quantity
from fourfold.prepare.reader import Reader
from fourfold.prepare.sample import Model, TaskColumns
from fourfold.spec.options import Options


class RegressionReader(Reader):
    def columns(
        self, found: Profile, plan: ColumnPlan, options: Options, names: Sequence[str]
    ) -> TaskColumns:
        columns, models = {"truth": quantity(found, "truth")}, []
        for number, name in enumerate(names):
            given = [
                key
                for key in [f"prediction{number}", *plan.scores[number]]
                if key in found.contents
            ]
            if len(given) != 1 or f"confidence{number}" in found.contents:
                raise InputError(
                    "Regression takes one column of predictions.", fix="give only --prediction."
                )
            columns[given[0]] = quantity(found, given[0])
            held = found.contents[given[0]]
            models.append(
                Model(name, given[0], low=held.low, high=held.high, column=found.names[given[0]])
            )
        return TaskColumns(columns, tuple(models))

    def history(self, read: Columns, parts: TaskColumns, headers: Sequence[str]) -> History | None:
        return History.of(read.frame, parts.columns["truth"], read.names, headers)


READER = RegressionReader()

"""Truth and predictions that are numbers."""

from collections.abc import Sequence

from fourfold.errors import InputError, option
from fourfold.io.table import Columns
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.history import History
from fourfold.prepare.profile import Profile, quantity
from fourfold.prepare.reader import Reader
from fourfold.prepare.sample import Model, TaskColumns
from fourfold.spec.options import Options


class RegressionReader(Reader):
    """Reads the truth and one prediction for each model as Float64."""

    def columns(
        self, profile: Profile, plan: ColumnPlan, options: Options, names: Sequence[str]
    ) -> TaskColumns:
        columns, models = {"truth": quantity(profile, "truth")}, []
        for name, keys in zip(names, plan.models, strict=True):
            given = list(plan.with_role("prediction", "score", model=keys.number))
            if len(given) != 1 or keys.confidence:
                raise InputError(
                    "Regression takes one column of predictions.",
                    fix=f"give only {option('prediction')}.",
                )
            columns[given[0]] = quantity(profile, given[0])
            column = profile.contents[given[0]]
            models.append(
                Model(
                    name, given[0], low=column.low, high=column.high, column=profile.names[given[0]]
                )
            )
        return TaskColumns(columns, tuple(models))

    def history(
        self, read: Columns, task_columns: TaskColumns, headers: Sequence[str]
    ) -> History | None:
        return History.of(read.frame, task_columns.columns["truth"], read.names, headers)


READER = RegressionReader()

"""How items that are already graded are measured: by their mean."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key
from fourfold.measures.catalog.means import mean_grade
from fourfold.measures.context import Context
from fourfold.measures.estimates import estimates, mean_estimates, over_units, share_estimates
from fourfold.measures.evaluator import Evaluator, Family, MeanFamily, RowLoss, overall
from fourfold.measures.result import Estimate
from fourfold.measures.spec import MetricSpec
from fourfold.report.result import About, ReportResult
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import UNBOUNDED, Jackknife

# With this many rows, the true mean can be taken to lie within the range of their grades.
_FEWEST_FOR_RANGE = 20


class GradedEvaluator(Evaluator):
    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return [mean_grade]

    def families(self, context: Context) -> Sequence[Family]:
        return [MeanGrade(context)]

    def describe(self, context: Context, about: About) -> ReportResult:
        metrics = overall(context, self.families(context))
        return ReportResult("graded", context.sample.rows, about, "mean_grade", metrics)

    def row_losses(self, context: Context) -> Mapping[str, RowLoss]:
        """The loss is the distance from the best grade."""
        grade, best = context.predicted, context.model.high
        return {"mean_grade": RowLoss(lambda rows: grade(rows) * -1 + best, best=best)}

    def correctness(self, context: Context) -> Mapping[str, tuple[Expr, Expr | None]]:
        passed = {"mean_grade": (lambda rows: context.predicted(rows) == 1, None)}
        return passed if context.model.pass_fail else {}


EVALUATOR = GradedEvaluator()


class MeanGrade(MeanFamily):
    """The mean grade, with Wilson's interval for pass and fail, and otherwise a t interval."""

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return [mean_grade]

    @property
    def sums(self) -> Mapping[str, Expr]:
        return {"grade": self.context.predicted}

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        context, model = self.context, self.context.model
        per_unit = [self.unit_sums(units, groups) for units in context.units]
        sums = over_units(per_unit[0])
        jackknives = [Jackknife.of(mean_grade, each, each["rows"]) for each in per_unit]
        if model.pass_fail:
            each = share_estimates(context, mean_grade, mean_grade(sums), jackknives, sums["rows"])
        else:
            each = (_constant if model.low == model.high else _numeric)(context, sums, jackknives)
        return {"mean_grade": each}


def _constant(
    context: Context, sums: dict[str, Array], jackknives: list[Jackknife]
) -> list[Estimate]:
    """The interval where every grade is the same: Wilson's bound on the share that could differ.

    Each could differ by as much as the grade's own size, since nothing shows the scale.
    """
    value = mean_grade(sums)
    if context.sample.rows < _FEWEST_FOR_RANGE:
        return estimates(mean_grade, value)
    same = share_estimates(context, mean_grade, value * 0 + 1, jackknives, sums["rows"])
    reach = (1 - np.array([one.low for one in same])) * max(abs(context.model.high), 1)
    method = context.method("Wilson, on the share of grades that could differ")
    return estimates(mean_grade, value, (value - reach, value + reach), method)


def _numeric(
    context: Context, sums: dict[str, Array], jackknives: list[Jackknife]
) -> list[Estimate]:
    """A jackknife t interval that allows for a few more grades toward either extreme.

    Grades often crowd at one end, and a sample then lacks the other.
    """
    value, lowest, highest = mean_grade(sums), context.model.low, context.model.high
    down, up = (ratio(0.75 * abs(end - value), sums["rows"]) for end in (lowest, highest))
    unclipped = mean_estimates(
        context, mean_grade, value, jackknives, limits=UNBOUNDED, unseen=(down, up)
    )
    if context.sample.rows < _FEWEST_FOR_RANGE:
        return unclipped
    return [
        replace(
            one,
            low=min(max(one.low, lowest), one.value),
            high=max(min(one.high, highest), one.value),
        )
        for one in unclipped
    ]

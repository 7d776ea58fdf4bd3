"""Sets of test rows that are not the one reported on, such as the out-of-time rows."""

from dataclasses import replace

from fourfold.analysis.prevalence import restate
from fourfold.analysis.slices import FEWEST_ROWS
from fourfold.analysis.study import Study
from fourfold.analysis.tasks import task_of
from fourfold.formulas.catalog import METRICS
from fourfold.results.report import ReportResult
from fourfold.results.slices import Slice
from fourfold.results.wording import number


def with_rows_apart(result: ReportResult, study: Study) -> ReportResult:
    """The report with a slice for each such set, and its headline figure among the notes."""
    slices, notes = [], []
    for label, source in study.sample.apart.items():
        other = study.on(source)
        if study.options.prevalence is not None:
            other = replace(other, sample=restate(other.sample, study.options.prevalence))
        [one] = task_of(other).measure(other)
        few = one.rows < FEWEST_ROWS
        slices.append(Slice(study.sample.split_name, label, one.rows, one.counts, one.metrics, few))
        found = one.metrics[result.headline]
        figure = "undefined" if found.undefined else number(found.value)
        figure += f" ({number(found.low)} to {number(found.high)})" * (found.low <= found.high)
        notes.append(
            f"The {one.rows:,} rows marked {label!r} are kept apart"
            + ("." if few else f": there, {METRICS[result.headline].title} is {figure}.")
        )
    about = replace(result.about, notes=(*result.about.notes, *notes))
    return replace(result, about=about, slices=(*slices, *result.slices))

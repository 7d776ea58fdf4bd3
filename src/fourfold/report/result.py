"""A whole report on one model."""

from collections.abc import Mapping
from dataclasses import field, replace
from typing import ClassVar, Self

from fourfold.analyses.calibration.result import Calibration
from fourfold.analyses.decision.result import DecisionResult
from fourfold.analyses.folds.result import Folds
from fourfold.analyses.labels.result import LabelChecks
from fourfold.analyses.slices.result import Gap, Slice, SliceSearch
from fourfold.analyses.thresholds.result import Curves, SweepRow, TopRow
from fourfold.analyses.time.result import Drift
from fourfold.checks.result import Finding, Requirement, Status
from fourfold.measures.result import Estimate, FourCounts, Label
from fourfold.prepare.result import Derivation, SplitChecks
from fourfold.records import record
from fourfold.spec.notes import Note
from fourfold.tasks.classification.result import Average, Balance, ClassRow, Mixup
from fourfold.tasks.registry import TaskName
from fourfold.tasks.regression.result import RegressionDetail, WorstRow


@record
class About:
    """What was evaluated, and how.

    Attributes
    ----------
    version, level, seed, command
        fourfold's version, the intervals' level, the seed, and any command line that was typed.
    data, truth, model, id_name
        The names of the file, the truth, the model and the ids.
    column
        The column that held the model's scores, labels or numbers.
    places
        Where each class stood among several score columns, as they were given.
    derivation
        How the score was computed, where no column held it.
    notes, coded_notes
        What was inferred or left out: as text, and with a code for programs. Older saved
        results have no codes.
    left_out
        The rows that were not measured.
    from_labels
        The counts come from predicted labels, not from a cut of the scores.
    output_range
        The lowest and highest score or predicted number; None for labels alone.
    weighted, dated
        Whether the rows have weights, and whether their times are dates.
    resampled
        What the intervals treat as independent: `rows`, `clusters`, `stretches of time`.
    currency, title, positive_name
        The user's own words.
    shared
        This is the copy from `without_rows`, which holds no small group and no id.
    prevalence
        The share of positives that the figures were restated for.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> report.about.level, report.about.resampled
    (0.95, ('rows',))
    """

    version: str
    level: float
    seed: int
    data: str | None = None
    truth: str = "truth"
    model: str = "model"
    column: str | None = None
    places: tuple[int, ...] = ()
    derivation: Derivation | None = None
    id_name: str | None = None
    notes: tuple[str, ...] = ()
    left_out: int = 0
    from_labels: bool = False
    output_range: tuple[float, float] | None = None
    weighted: bool = False
    resampled: tuple[str, ...] = ("rows",)
    currency: str | None = None
    title: str | None = None
    positive_name: str | None = None
    command: str | None = None
    dated: bool = False
    shared: bool = False
    prevalence: float | None = None
    coded_notes: tuple[Note, ...] = ()

    def noting(self, *notes: Note) -> Self:
        """A copy with more notes."""
        texts = (*self.notes, *(note.text for note in notes))
        return replace(self, notes=texts, coded_notes=(*self.coded_notes, *notes))


@record
class ReportResult:
    kind: ClassVar[str] = "report"

    task: TaskName
    rows: int
    about: About
    headline: str
    metrics: Mapping[str, Estimate]
    threshold: float | None = None
    counts: FourCounts | None = None
    balance: Balance | None = None
    sweep: tuple[SweepRow, ...] = ()
    top: tuple[TopRow, ...] = ()
    curves: Curves | None = None
    certain_and_wrong: int = 0
    """Rows that gave their true class a probability of exactly 0."""
    decision: DecisionResult | None = None
    calibration: Calibration | None = None
    classes: tuple[Label, ...] = ()
    confusion: tuple[tuple[float, ...], ...] = ()
    per_class: tuple[ClassRow, ...] = ()
    averages: Mapping[str, Average] = field(default_factory=dict)
    """`macro` and `weighted`."""
    mixups: tuple[Mixup, ...] = ()
    worst_rows: tuple[WorstRow, ...] = ()
    regression: RegressionDetail | None = None
    slices: tuple[Slice, ...] = ()
    gaps: tuple[Gap, ...] = ()
    slice_search: SliceSearch | None = None
    periods: tuple[Slice, ...] = ()
    drift: Drift | None = None
    """The clearest change, even if it is only noise."""
    drifts: tuple[Drift, ...] = ()
    """The changes that matter and are beyond noise."""
    labels: LabelChecks | None = None
    no_rule: str | None = None
    """Where prices or limits were given and `decision` is withheld: the code of the finding."""
    folds: Folds | None = None
    hygiene: SplitChecks | None = None
    findings: tuple[Finding, ...] = ()
    checks: Mapping[str, Status] = field(default_factory=dict)
    not_checked: Mapping[str, str] = field(default_factory=dict)
    """What each check that could not run needs."""
    requirements: tuple[Requirement, ...] = ()

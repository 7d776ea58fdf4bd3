"""A whole report on one model."""

from collections.abc import Mapping
from dataclasses import field, replace
from typing import ClassVar, Self

from fourfold.analyses.calibration.result import Calibration
from fourfold.analyses.decision.result import Decision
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
    """What was evaluated, and how."""

    version: str
    level: float
    seed: int
    data: str | None = None
    """The file's name."""
    truth: str = "truth"
    model: str = "model"
    column: str | None = None
    """The column that held the model's scores, labels or numbers."""
    places: tuple[int, ...] = ()
    """Where each class stood among several score columns, as they were given."""
    derivation: Derivation | None = None
    """How the score was computed, where no column held it."""
    id_name: str | None = None
    notes: tuple[str, ...] = ()
    """What was inferred or left out, for the first screen."""
    left_out: int = 0
    from_labels: bool = False
    """The counts come from predicted labels, not from a cut of the scores."""
    output_range: tuple[float, float] | None = None
    """The lowest and highest score or predicted number; None for labels alone."""
    weighted: bool = False
    resampled: tuple[str, ...] = ("rows",)
    """What the intervals treat as independent: `rows`, `clusters`, `stretches of time`."""
    currency: str | None = None
    title: str | None = None
    positive_name: str | None = None
    command: str | None = None
    dated: bool = False
    """The times are dates, not plain numbers."""
    shared: bool = False
    """This is the copy from `without_rows`, which holds no small group and no id."""
    prevalence: float | None = None
    """The share of positives that the figures were restated for."""
    coded_notes: tuple[Note, ...] = ()
    """The notes with their codes, for programs. Older saved results have none."""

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
    decision: Decision | None = None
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

"""Checked data, as every analysis receives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import narwhals as nw

from fourfold.engine.source import Source
from fourfold.errors import plural
from fourfold.measures.result import Label
from fourfold.prepare.result import Derivation, SplitChecks
from fourfold.spec.notes import Note
from fourfold.tasks.registry import Task


@dataclass(frozen=True)
class TrueClassRank:
    """The columns that say where each row's true class stands among its scores for many classes."""

    chance: str
    """The true class's score."""
    above: str
    """How many classes score more."""
    level: str
    """How many score the same, itself included."""
    squares: str
    """The sum of all the squared scores."""


@dataclass(frozen=True)
class Model:
    """Where one model's outputs are among the source's columns."""

    name: str
    prediction: str | None = None
    """Flagged or not, a class code, a predicted number or a grade, by task."""
    scores: tuple[str, ...] = ()
    """Binary: the one score. Multiclass: one for each class, in the order of the classes."""
    not_probabilities: str | None = None
    """Why the scores cannot be read as probabilities; None if they can."""
    is_float32: bool = False
    """The scores came as float32."""
    low: float = 0.0
    high: float = 1.0
    """The range of the scores, or of the predicted numbers."""
    true_rank: TrueClassRank | None = None
    column: str | None = None
    """What the user calls the one column of scores, labels or numbers that was read."""
    places: tuple[int, ...] = ()
    """Where each class stood among several score columns, as they were given."""
    pass_fail: bool = False
    """Every grade is 0 or 1."""
    confidence: str | None = None
    """Multiclass: the column of the predicted class's score."""
    derivation: Derivation | None = None
    """Binary: how the score was computed, where no column held it."""
    non_answers: tuple[Label, ...] = ()
    """Multiclass: predicted labels that are no class. Their codes follow those of the classes."""
    unanswered: int = 0
    """Binary: the rows whose predicted label is neither class, and so counts as the wrong one."""

    @property
    def notes(self) -> tuple[Note, ...]:
        """What the first screen says of this model's outputs."""
        if not self.unanswered:
            return ()
        text = (
            f"The answer is neither class in {plural(self.unanswered, 'row')}. Each counts as "
            "wrong: a miss if the row is positive, else a false alarm."
        )
        return (Note("unanswered", text),)

    @property
    def probabilities(self) -> bool:
        return bool(self.scores) and self.not_probabilities is None


@dataclass(frozen=True)
class Feature:
    """A column to slice by."""

    name: str
    column: str
    labels: tuple[Label, ...] | None
    """The column holds codes into these; if None, it holds numbers, with -inf for an empty cell."""
    searched: bool = False
    """Added by `by="auto"`, so searched for weak slices but not listed."""


@dataclass(frozen=True)
class TaskColumns:
    """A task's reading of the truth and the outputs: expressions, models and classes."""

    columns: dict[str, nw.Expr]
    models: tuple[Model, ...]
    classes: tuple[Label | None, ...] = ()
    notes: tuple[Note, ...] = ()
    derived: dict[str, nw.Expr] = field(default_factory=dict)
    """Columns computed from `columns`, and from each other in this order."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The checked rows, and what their columns mean.

    The source's columns are `truth`, `row`, `unit`, the models' and the features'.

    `truth` is a boolean, a class code or a number, by task. `unit` is the hash bucket of the row,
    or of its cluster. Where given there are also `weight`, `time`, `price_<outcome>`, and for
    regression in time `previous` and `has_previous`.
    """

    source: Source
    task: Task
    rows: int
    models: tuple[Model, ...]
    classes: tuple[Label | None, ...] = ()
    """The classes, by code. Binary: the negative class, then the positive one."""
    name: str | None = None
    truth_name: str = "truth"
    id_name: str | None = None
    truth_range: tuple[float, float] = (0.0, 1.0)
    notes: tuple[Note, ...] = ()
    left_out: int = 0
    clustered: bool = False
    timed: bool = False
    dated: bool = False
    """`time` holds seconds since 1970; otherwise it holds the user's own numbers."""
    features: tuple[Feature, ...] = ()
    fold: Feature | None = None
    training: Source | None = None
    """With a split: the training rows that have predictions."""
    apart: Mapping[Label, Source] = field(default_factory=dict)
    """With a split: each other set of test rows, such as the out-of-time ones, by its label."""
    split_name: str = "split"
    unlabelled: Source | None = None
    """Classification: the rows that were left out for having no truth."""
    hygiene: SplitChecks = field(default_factory=SplitChecks)

    @property
    def boolean_truth(self) -> bool:
        return self.task.reader.boolean_truth

    def noting(self, *notes: Note) -> "Sample":
        """The same sample with more notes."""
        return replace(self, notes=(*self.notes, *notes))

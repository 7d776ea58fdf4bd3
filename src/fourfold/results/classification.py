"""The parts of a report that classification tasks fill in."""

from dataclasses import dataclass

from fourfold.results.estimate import Estimate, Label


@dataclass(frozen=True)
class FourCounts:
    """Whole numbers, unless the rows are weighted."""

    caught: float
    false_alarms: float
    missed: float
    correct_passes: float

    @property
    def positives(self) -> float:
        return self.caught + self.missed

    @property
    def negatives(self) -> float:
        return self.false_alarms + self.correct_passes

    @property
    def flagged(self) -> float:
        return self.caught + self.false_alarms

    @property
    def total(self) -> float:
        return self.positives + self.negatives


@dataclass(frozen=True)
class Balance:
    """The two classes of a binary task."""

    positive: Label
    negative: Label | None
    """None where the data holds no negative row to name it."""
    positive_rows: int
    negative_rows: int
    positives: float
    """Weighted, like `negatives`."""
    negatives: float

    @property
    def prevalence(self) -> float:
        return self.positives / (self.positives + self.negatives)


@dataclass(frozen=True)
class SweepRow:
    threshold: float
    flagged: float
    caught: float
    missed: float
    precision: float
    recall: float
    f1: float
    cost: float
    """NaN without prices."""


@dataclass(frozen=True)
class TopRow:
    """The k rows with the highest scores. A tie at the cut counts pro rata."""

    k: int
    caught: float
    precision: float
    recall: float
    lift: float


@dataclass(frozen=True)
class Curves:
    """Exact counts at a few hundred thresholds, highest first, for every chart by threshold."""

    thresholds: tuple[float, ...]
    caught: tuple[float, ...]
    false_alarms: tuple[float, ...]
    flagged_rows: tuple[int, ...]
    recall: tuple[float, ...]
    precision: tuple[float, ...]
    false_alarm_rate: tuple[float, ...]
    cost: tuple[float, ...] = ()
    caught_rows: tuple[int, ...] = ()
    """Unweighted, like `flagged_rows`."""


@dataclass(frozen=True)
class ClassRow:
    """One class against the rest."""

    label: Label | None
    rows: int
    support: float
    caught: float
    predicted: float
    precision: Estimate
    recall: Estimate
    f1: Estimate
    roc_auc: Estimate | None = None
    average_precision: Estimate | None = None


@dataclass(frozen=True)
class Average:
    """Precision, recall and F1 averaged over the classes where each is defined."""

    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True)
class Mixup:
    """One class taken for another."""

    truth: Label
    prediction: Label
    count: float
    share: float
    """Of the true class."""

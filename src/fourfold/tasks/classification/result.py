"""The parts of a report that describe classes."""

from fourfold.measures.result import Estimate, Label
from fourfold.records import record


@record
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


@record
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


@record
class Average:
    """Precision, recall and F1 averaged over the classes where each is defined."""

    precision: Estimate
    recall: Estimate
    f1: Estimate


@record
class Mixup:
    """One class taken for another."""

    truth: Label
    prediction: Label
    count: float
    share: float
    """Of the true class."""

"""The parts of a report that describe classes."""

from fourfold.measures.result import Estimate, Label
from fourfold.records import record


@record
class Balance:
    """The two classes of a binary task.

    Attributes
    ----------
    positive, negative
        Their labels. The negative one is None where no row names it.
    positive_rows, negative_rows
        Unweighted counts.
    positives, negatives
        Weighted counts.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> report.balance.positive, report.balance.prevalence
    (1, 0.5)
    """

    positive: Label
    negative: Label | None
    positive_rows: int
    negative_rows: int
    positives: float
    negatives: float

    @property
    def prevalence(self) -> float:
        return self.positives / (self.positives + self.negatives)


@record
class ClassRow:
    """One class against the rest.

    Attributes
    ----------
    label
        The class.
    rows, support
        Its rows, unweighted and weighted.
    caught, predicted
        Its rows that were named rightly, and all the rows named as it.
    precision, recall, f1
        With their intervals.
    roc_auc, average_precision
        None without a score for each class.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=["a", "b", "c", "c"], prediction=["a", "b", "c", "a"])
    >>> [(row.label, row.recall.value) for row in report.per_class]
    [('a', 1.0), ('b', 1.0), ('c', 0.5)]
    """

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
    """One class taken for another.

    Attributes
    ----------
    truth, prediction
        The two labels.
    count, share
        How many rows, and their share of the true class.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=["a", "b", "c", "c"], prediction=["a", "b", "c", "a"])
    >>> report.mixups[0]
    Mixup(truth='c', prediction='a', count=1, share=0.5)
    """

    truth: Label
    prediction: Label
    count: float
    share: float

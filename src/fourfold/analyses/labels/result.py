"""Evidence on whether a classifier's labels are all there."""

from fourfold.records import record


@record
class Selection:
    """Two sets of rows, told apart by the model's output, whose shares with a label differ."""

    model: str
    sparse: str
    dense: str
    """Each set in words, such as `rows that score 0.04 or more`."""
    sparse_rows: int
    sparse_share: float
    dense_share: float


@record
class Censoring:
    """A score beyond which one class stops, as when blocked rows are saved as negatives."""

    model: str
    cut: float
    rows: int
    seen: int
    """The rows beyond the cut, and those among them that are of the class."""
    expected: float
    positive: bool
    """The class that stops is the positive one."""
    above: bool
    """The rows in question score `cut` or more, and not less."""


@record
class Fade:
    """The newest rows hold fewer positives than their scores gave before; or more, where
    positives are labelled sooner than negatives."""

    since: str
    positives: int
    expected: float
    left_out_since: str
    left_out: int
    """The rows from a little earlier, where the fade may have begun, which are not measured."""


@record
class LabelChecks:
    unlabelled: int = 0
    """Rows with a score and no truth."""
    selection: Selection | None = None
    censoring: Censoring | None = None
    known: tuple[str, ...] = ()
    """With either of those two: the metrics that can still be measured."""
    fade: Fade | None = None
    fade_tested: bool = False
    """Whether a fade was looked for, or ruled out by `matures`."""

    @property
    def biased(self) -> bool:
        """Whether the model's output decided which rows have a true label."""
        return bool(self.selection or self.censoring)

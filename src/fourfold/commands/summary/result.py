"""What a summary says of the rows that it stands for, beside its tables of sums."""

from fourfold.measures.result import Label
from fourfold.prepare.result import Derivation
from fourfold.records import record
from fourfold.spec.options import Amount
from fourfold.tasks.registry import TaskName


@record
class SummaryHeader:
    """The fields are the keys of the saved file."""

    task: TaskName
    rows: int
    left_out: int
    truth: str
    model: str
    """Both are names, as the first shard had them."""
    classes: tuple[Label | None, ...]
    labelled: bool
    """The model gave a label, a number or a grade."""
    scored: bool
    probabilities: bool
    single: bool
    """The scores came as float32."""
    pass_fail: bool
    weighted: bool
    output_range: tuple[float, float]
    truth_range: tuple[float, float]
    threshold: float | None = None
    sweep: tuple[float, ...] = ()
    tolerance: float | None = None
    tolerance_is_share: bool = False
    notes: tuple[str, ...] = ()
    shards: tuple[str, ...] = ()
    """A fingerprint of each shard, so that none is counted twice; empty text where it has none."""
    derivation: Derivation | None = None
    non_answers: tuple[Label, ...] = ()
    """Multiclass: predicted labels that are no class. Their codes follow those of the classes."""
    unanswered: int = 0
    """Binary: the rows whose predicted label was neither class."""
    unlabelled: int = 0
    """Binary: the rows with an output and no truth, which have a table of their own."""

    @property
    def allowed_miss(self) -> Amount | None:
        """The tolerance, as the option that was given."""
        return None if self.tolerance is None else Amount(self.tolerance, self.tolerance_is_share)

    @property
    def derived_from(self) -> str:
        return self.derivation.method if self.derivation else "a column of scores"

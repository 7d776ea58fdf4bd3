"""What confusions between many classes cost."""

from fourfold.analysis.study import Study
from fourfold.tally.rows import Array, Expr


def class_cost(study: Study) -> tuple[Expr, Array]:
    """What each row costs, and the prices by true class, then predicted class."""
    raise NotImplementedError

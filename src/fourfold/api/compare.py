"""Compare models on the same rows."""

from fourfold.api.judged import Judged
from fourfold.results.comparison import ComparisonResult


class Comparison(Judged[ComparisonResult]):
    pass

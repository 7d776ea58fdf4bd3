"""How many test rows a given precision of measurement needs."""

import math

from fourfold.commands.advise.problem import Problem
from fourfold.commands.advise.result import SampleSize
from fourfold.stats.distributions import z_for

# A share varies most at one half.
SHARE_SPREAD = 0.5


def sizes(
    problem: Problem,
    metric: str,
    of: str = "rows",
    part: float | None = 1.0,
    relative_spread: float | None = None,
) -> tuple[SampleSize, ...]:
    """For a mean over the `part` of the rows that are `of`: a share, unless its spread is given."""
    spread, found = relative_spread or SHARE_SPREAD, []
    for margin in problem.margins:
        count = math.ceil((z_for(problem.options.level) * spread / margin) ** 2)
        rows = math.ceil(round(count / part, 6)) if part else None
        found.append(SampleSize(metric, margin, relative_spread is not None, count, of, rows))
    return tuple(found)

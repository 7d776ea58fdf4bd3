"""Constants that decide verdicts and intervals, each with the study that set it.

"The cover study" is benchmarks/coverage.py, on the worlds of benchmarks/coverage_worlds.py. Run it
again after changing any of these. A check's own thresholds are in its file, and are measured by
benchmarks/findings.py.
"""

SIGNIFICANCE = 0.05
"""The conventional level of a test: the share of sound models on which it may raise an alarm."""

# Counts. Set by the cover study's binary worlds with 10 to 30 positives.
COUNT_DRAWS = 4000
"""Tables drawn for a resampled interval, which leaves 100 beyond each end of a 95% one."""
PRIOR_TILT = 0.15
"""The part of Jeffreys' half row that each end of such an interval moves to its far side."""

# Rankings. Set by the same worlds, and by those whose negatives are sampled thinly.
ROWS_TO_TRUST = 30
"""With so many rows in the smaller class, the typical and the observed variance count equally."""
THIN_BIAS_LOW, THIN_BIAS_HIGH = 1.25, 0.6
"""The bias from thinly sampled negatives is rough, so the low end drops by more than the high."""

# Means. Set by the cover study's heavy-tailed regressions and prices by row.
ONE_DOMINATES = 2.5
"""With fewer degrees of freedom than this, a single unit makes up nearly all of the variance."""

# Time. Set by the cover study's worlds with memory.
TIME_BLOCKS = 24
"""Longer blocks hold more of the dependence; more of them give a steadier variance."""
MOST_AUTOCORRELATION = 0.8
"""Beyond this, neighbouring blocks of time are too alike to say how alike."""
LEAST_DOF_IN_TIME = 4
"""A steady drift looks like the longest memory, and with fewer would leave no interval."""

# Level shifts. Set by the cover study's worlds with an incident, against those with memory alone.
SHIFT_LIKELY, STEADY_DESIGN_EFFECT = 18.0, 2.4
"""The evidence that is enough where no series has a larger design effect in the other blocks."""
SHIFT_CLEAR, SHIFT_CLEAR_FOR_ONE_BLOCK = 36.0, 60.0
"""The evidence that memory alone hardly reaches. In a skewed series it often lifts one block."""
SHIFT_MATERIAL, SHIFT_FREAKS = 1.2, 4**2
"""A shift must explain more than the variance of independent rows, and than four freak rows."""

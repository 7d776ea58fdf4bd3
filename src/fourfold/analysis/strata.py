"""Bands of a binary model's output, within which its rows are alike."""

import numpy as np

from fourfold.analysis.study import Study
from fourfold.analysis.units import Key
from fourfold.tally.rows import column

_BANDS = 12


def score_bands(study: Study) -> Key:
    """Cut at quantiles of the positives and of all rows; for labels alone, passed and flagged."""
    if not study.model.scores:
        return Key(column(str(study.model.prediction)), 2)
    ranking, shares = study.ranking, np.arange(1, _BANDS) / _BANDS
    entries = ranking.positive_entries
    marks = [ranking.from_the_top(shares * study.sample.rows)]
    if len(entries):
        marks.append(ranking.scores[entries[(shares * len(entries)).astype(int)]])
    edges, score = np.unique(np.concatenate(marks)), study.scores.values
    return Key(lambda rows: rows.bin(score(rows), edges), len(edges) + 1)

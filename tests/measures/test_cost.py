"""Every cost has the same interval, whoever asks for it."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.engine.counts import Counts
from fourfold.measures.cost import flat_cost_estimate
from fourfold.measures.counts import CountTable
from fourfold.measures.pricing import flat_prices

TABLES = [(33, 368, 12, 9587), (5, 20, 0, 175), (1, 3, 0, 50), (40, 10, 25, 60)]
PRICES = [ff.Costs(miss=900, flag=40), ff.Costs(miss=100, flag=10, correct_pass=-2)]


def evaluated(cells, **options):
    truth, flagged = np.repeat([1, 0, 1, 0], cells), np.repeat([1, 1, 0, 0], cells)
    return ff.evaluate(truth=truth, prediction=flagged, **options)


@pytest.mark.parametrize("costs", PRICES)
@pytest.mark.parametrize("cells", TABLES)
def test_four_counts_cost_what_their_rows_do(cells, costs):
    counts = Counts(*np.array(cells, dtype=float)[:, None])
    [own] = flat_cost_estimate(CountTable(counts, counts), flat_prices(costs), 0.95)
    assert own == evaluated(cells, costs=costs).metrics["cost"]

"""Short runs of the coverage study, in the worlds where the usual intervals fail."""

import runpy

import numpy as np
import pytest
from reference import ROOT
from scipy import stats

from fourfold.stats.proportions import wilson

RUNS = 100
# Three standard errors below 95%, at this many runs.
LEAST = 0.885


@pytest.fixture
def simulate(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    context = runpy.run_path(str(ROOT / "benchmarks" / "coverage.py"))

    def cells(name, rows):
        [world] = [each for each in context["WORLDS"] if (each.name, each.rows) == (name, rows)]
        return {cell.metric: cell for cell in context["simulate"](world, RUNS, 0, seed=0)}

    return cells


def test_roc_auc_holds_with_ten_positives_where_delong_does_not(simulate):
    cells = simulate("strong", 100)
    assert cells["roc_auc"].formula_cover < 0.85
    for name in ("roc_auc", "average_precision", "mcc", "brier", "log_loss", "cost"):
        assert cells[name].cover > LEAST, name


def test_average_precision_holds_when_negatives_are_sampled_thinly(simulate):
    assert simulate("negatives weigh 10", 80)["average_precision"].cover > LEAST


def test_losses_hold_when_a_sample_often_shows_no_mistake(simulate):
    cells = simulate("3 fixed classes, strong", 30)
    assert min(cells["log_loss"].cover, cells["brier"].cover) > LEAST


@pytest.mark.parametrize(("name", "rows"), [("10 clusters", 1000), ("time, memory 0.9", 1000)])
def test_dependent_rows_are_allowed_for(simulate, name, rows):
    cells = simulate(name, rows)
    assert cells["accuracy"].formula_cover < 0.85
    assert np.median([cell.cover for cell in cells.values()]) >= 0.92


def test_long_memory_is_allowed_for(simulate):
    cells = simulate("normal, time, memory 0.98", 1000)
    assert min(cells[name].cover for name in ("mae", "rmse", "bias")) > 0.92


def test_rmse_holds_on_thirty_rows_that_hide_a_heavy_tail(simulate):
    assert simulate("t(3)", 30)["rmse"].cover > 0.92


def test_heavy_tails_are_called_unreliable_and_normal_errors_are_not(simulate):
    normal = simulate("normal", 100)["rmse"]
    assert normal.cover > LEAST
    assert normal.cautioned < 0.1
    assert simulate("lognormal", 100)["rmse"].cautioned > 0.85


@pytest.mark.parametrize(
    ("rows", "least"), [(10, 0.915), (20, 0.92), (30, 0.92), (50, 0.92), (51, 0.92), (1000, 0.92)]
)
def test_the_exact_cover_of_a_share(rows, least):
    counts, shares = np.arange(rows + 1)[:, None], np.linspace(0.0005, 0.9995, 1000)
    low, high = wilson(counts / rows, rows, 0.95)
    held = stats.binom.pmf(counts, rows, shares) * ((low <= shares) & (shares <= high))
    assert held.sum(0).min() > least

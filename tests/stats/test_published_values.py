"""Against R's pROC and prop.test, SciPy and statsmodels."""

import json

import numpy as np
import polars as pl
import pytest
from reference import reference_entries, reference_path
from scipy import stats
from statsmodels.stats.multitest import multipletests

import fourfold as ff
from fourfold.engine.grid import Grid, Scores, rank
from fourfold.engine.memory import ArraySource
from fourfold.engine.rows import column
from fourfold.stats.distributions import holm, t_for, z_for
from fourfold.stats.jackknife import Jackknife
from fourfold.stats.proportions import wilson
from fourfold.stats.ranking import auc_variance

SHARES = {
    "accuracy": "accuracy",
    "sens": "recall",
    "spec": "specificity",
    "precision": "precision",
    "npv": "npv",
}


def test_the_variance_of_roc_auc_is_delongs():
    for path, entry in reference_entries("auc_delong"):
        if path.parent.name != "real":  # the others are about reading files
            continue
        frame, names = pl.read_csv(path, infer_schema=False), entry["columns"]
        truth = (frame[names["label"]] == str(entry["positive"])).to_numpy()
        assert truth.sum() == entry["value"]["n_pos"]
        columns = {"truth": truth, "score": frame[names["score"]].cast(float).to_numpy()}
        ranking = rank(
            ArraySource(columns, len(truth)), Scores(column("score"), Grid()), column("truth")
        )
        assert auc_variance(ranking.every_score()).variance == pytest.approx(
            entry["value"]["variance"], rel=1e-9
        )


def test_a_report_gives_wilsons_intervals():
    for _, entry in reference_entries("proportion_ci95"):
        shares = entry["value"]
        positives, negatives = shares["sens"], shares["spec"]
        sizes = [
            positives["k"],
            positives["n"] - positives["k"],
            negatives["k"],
            negatives["n"] - negatives["k"],
        ]
        truth, prediction = np.repeat([1, 1, 0, 0], sizes), np.repeat([1, 0, 0, 1], sizes)
        metrics = ff.evaluate(truth=truth, prediction=prediction).metrics
        for theirs, ours in SHARES.items():
            share = shares[theirs]
            if min(share["k"], share["n"] - share["k"]) > 3:
                assert (metrics[ours].low, metrics[ours].high) == pytest.approx(share["wilson"])


def test_near_zero_only_the_low_end_leaves_wilson_for_the_poisson_bound():
    entries = json.loads(reference_path("reference.json").read_text())["binomial_intervals"]
    for case in (entry["value"] for entry in entries.values()):
        count, rows, (low, high) = case["k"], case["n"], case["wilson"]
        if 1 <= count <= 3:
            low = stats.chi2.ppf(0.05, 2 * count) / 2 / rows
        assert wilson(count / rows, rows, 0.95) == pytest.approx((low, high), rel=1e-5, abs=1e-12)


@pytest.mark.parametrize("level", [0.5, 0.8, 0.95, 0.99, 0.9999])
def test_critical_values_are_students(level):
    dof = np.geomspace(1, 1e6, 200)
    assert t_for(level, dof) == pytest.approx(stats.t.isf((1 - level) / 2, dof), rel=1e-9)
    assert t_for(level, np.inf) == z_for(level)
    assert np.isnan(t_for(level, np.nan))


def test_the_jackknife_of_a_mean_has_the_usual_variance_and_skew():
    values = np.random.default_rng(0).exponential(size=50)
    sums = {"sum": values, "rows": np.ones(50)}
    spread = Jackknife.of(lambda rest: rest["sum"] / rest["rows"], sums, sums["rows"]).spread()
    assert spread.variance == pytest.approx(stats.sem(values) ** 2)
    assert spread.skew == pytest.approx(stats.skew(values) / np.sqrt(50))


def test_holms_correction_skips_tests_that_did_not_run():
    p_values = [0.01, 0.04, 0.03, 0.5]
    expected = [*multipletests(p_values, method="holm")[1], np.nan]
    assert holm([*p_values, np.nan]) == pytest.approx(expected, nan_ok=True)

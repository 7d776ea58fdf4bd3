"""Calibration, against R, statsmodels, scikit-learn and worlds whose truth is known."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from reference import EXAMPLES, edge_case, reference_entries
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit
from simulated import codes, scored
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss

import fourfold as ff
from fourfold.io import table
from fourfold.measures.catalog.calibration import ece
from fourfold.stats.isotonic import pool_violators

NAMES = ("ece", "calibration_slope", "calibration_intercept")


def references(kind):
    for path, entry in reference_entries(kind):
        roles = {"truth": entry["columns"]["label"], "score": entry["columns"]["score"]}
        yield ff.evaluate(path, **roles, positive=entry["positive"]), entry


def calibrator(report):
    return report.calibration


def overconfident(score):
    return expit(2 * logit(score))


def test_slope_and_intercept_match_r():
    for report, entry in references("calibration_glm"):
        slope, intercept = (report.metrics[name] for name in NAMES[1:])
        if entry["value"] is None:
            assert f"({report.calibration.certain_rows} rows)" in slope.undefined
            assert f" {report.calibration.certain_rows} scores" in entry["note"]
            assert intercept.undefined == slope.undefined
            continue
        assert slope.value == pytest.approx(entry["value"]["slope"], abs=1e-9)
        assert intercept.value == pytest.approx(entry["value"]["intercept_offset"], abs=1e-9)
        assert slope.high - slope.value >= 1.959 * entry["value"]["slope_se"]


def test_the_brier_decomposition_matches_r():
    for report, entry in references("corp_brier"):
        expected = [entry["value"][part] for part in ("brier", "mcb", "dsc", "unc")]
        assert list(vars(report.calibration.decomposition).values()) == pytest.approx(
            expected, abs=1e-12
        )


def test_net_benefit_matches_r():
    names = {
        "model": "model",
        "flag_everyone": "treat_all",
        "flags_avoided": "net_interventions_avoided",
    }
    for report, entry in references("net_benefit"):
        curve = report.calibration.net_benefit
        places = [curve.thresholds.index(cut) for cut in entry["value"]["thresholds"]]
        for ours, theirs in names.items():
            assert np.take(getattr(curve, ours), places) == pytest.approx(
                entry["value"][theirs], abs=1e-12
            )


def test_a_probability_of_one_is_in_the_last_bucket():
    report = ff.evaluate(truth=[1, 1, 0, 0], score=[0.95, 0.95, 1.0, 0.1])
    assert [(one.start, one.rows) for one in report.calibration.buckets] == [(0.1, 1), (0.9, 3)]
    assert report.metrics["ece"].value == pytest.approx((0.1 + 0.9) / 4)


def test_ece_of_the_known_edge_case():
    case = edge_case("ece_probability_one")
    truth, score, bins = (np.array(case["input"][key]) for key in ("y", "score", "bins"))
    place = np.minimum(score * bins, bins - 1).astype(int)
    sums = {"positives": truth, "claimed": score, "weight": None}
    found = ece({name: np.bincount(place, values) for name, values in sums.items()})
    assert found == pytest.approx(case["expected"]["ece"])


@pytest.mark.parametrize("weighted", [False, True])
def test_values_stay_exact_past_the_coarse_cells(weighted):
    truth, score = scored(80_000, 0.4, seed=1)
    score = expit(0.3 + 1.4 * logit(score))
    weight = np.random.default_rng(1).lognormal(size=len(truth)) if weighted else None
    report = ff.evaluate(truth=truth, score=score, weight=weight)
    settings = {"family": sm.families.Binomial(), "var_weights": weight}
    free = sm.GLM(truth, sm.add_constant(logit(score)), **settings).fit(tol=1e-12)
    shifted = sm.GLM(truth, np.ones(len(truth)), offset=logit(score), **settings).fit(tol=1e-12)
    gaps = np.bincount((score * 10).astype(int), (truth - score) * (weight if weighted else 1))
    expected = np.abs(gaps).sum() / (weight.sum() if weighted else len(truth))
    assert [report.metrics[name].value for name in NAMES] == pytest.approx(
        [expected, free.params[1], shifted.params[0]], abs=1e-9
    )
    best = IsotonicRegression().fit_transform(score, truth, sample_weight=weight)
    losses = [brier_score_loss(truth, each, sample_weight=weight) for each in (score, best)]
    assert report.calibration.decomposition.miscalibration == pytest.approx(
        losses[0] - losses[1], abs=1e-12
    )
    assert len(report.calibration.curve.claimed) < 400


def test_pooling_a_long_rise_that_the_last_score_undoes():
    rates = np.append(np.linspace(0.1, 0.9, 70_000), 0)
    weight = np.append(np.ones(70_000), 9000)
    totals = [np.cumsum(np.append(0, share * weight)) for share in (1 - rates, rates)]
    cuts = pool_violators(*totals)
    fitted = np.repeat(np.diff(totals[1][cuts]) / np.diff(sum(totals)[cuts]), np.diff(cuts))
    assert np.abs(fitted - isotonic_regression(rates, weights=weight).x).max() < 1e-9


rows = st.tuples(
    st.booleans(),
    st.sampled_from([0.0, 1e-300, 0.1, 0.3, 0.5, 1 - 1e-16, 1.0])
    | st.floats(0.01, 0.99).map(lambda x: round(x, 3)),
    st.sampled_from([0.0, 0.25, 1.0, 1.0, 40.0]),
)


@given(st.lists(rows, min_size=1, max_size=30).filter(lambda all_: any(row[2] for row in all_)))
def test_any_small_table_decomposes_and_holds_its_values(table_):
    truth, score, weight = map(np.array, zip(*table_, strict=True))
    report = ff.evaluate(truth=truth, score=score, weight=weight)
    found, kept = report.calibration, weight > 0
    rank = np.unique(score[kept], return_inverse=True)[1].astype(float)
    best = IsotonicRegression().fit_transform(rank, truth[kept], sample_weight=weight[kept])
    parts = found.decomposition
    assert parts.brier == pytest.approx(report.metrics["brier"].value)
    assert parts.uncertainty - parts.discrimination == pytest.approx(
        np.average((best - truth[kept]) ** 2, weights=weight[kept]), abs=1e-12
    )
    assert np.all(np.diff(found.curve.observed) >= 0)
    benefit = found.net_benefit
    assert np.all(np.diff([benefit.low, benefit.model, benefit.high], axis=0) >= -1e-9)
    if found.recalibration:
        mapped = calibrator(report).apply(np.linspace(0, 1, 21))
        assert np.all(np.diff([0, *mapped, 1]) >= 0)
        assert 0 < mapped[0] <= mapped[-1] < 1


@pytest.mark.parametrize(
    ("outputs", "reasons"),
    [
        ({"prediction": [0, 1, 1, 1]}, ["only labels"] * 3),
        ({"score": [-2, 1, 0, 3]}, ["not probabilities"] * 3),
        ({"score": [0.1, 0.2, 0.7, 0.8]}, [None, "do not overlap", None]),
        ({"score": [0.3] * 4}, [None, "the same", None]),
        ({"score": [0.0, 0.6, 0.5, 0.8]}, [None, "exactly 0 or 1", "exactly 0 or 1"]),
        ({"score": [0.1, 0.6, 0.5, 0.8], "truth": [0] * 4}, [None, "one class", "one class"]),
    ],
)
def test_what_cannot_be_measured_says_why(outputs, reasons):
    metrics = ff.evaluate(**{"truth": [0, 0, 1, 1], **outputs}).metrics
    for name, reason in zip(NAMES, reasons, strict=True):
        assert np.isnan(metrics[name].value) == bool(reason)
        assert reason is None or reason in metrics[name].undefined


def test_the_fit_survives_wildly_overconfident_scores():
    truth, score = scored(3000, 0.02, seed=2)
    claimed = np.minimum(60 * logit(score), 30)
    metrics = ff.evaluate(truth=truth, score=expit(claimed)).metrics
    expected = sm.Logit(truth, sm.add_constant(claimed)).fit(disp=0).params[1]
    assert metrics["calibration_slope"].value == pytest.approx(expected, rel=1e-6)
    assert expit(claimed + metrics["calibration_intercept"].value).sum() == pytest.approx(
        truth.sum()
    )


def test_the_baseline_of_ece_is_what_true_probabilities_score():
    _, score = scored(300, 0.1, seed=3)
    draws = np.random.default_rng(3).random((2000, 300)) < score
    members = (score * 10).astype(int)[:, None] == np.arange(10)
    expected = np.abs((draws - score) @ members).sum(1).mean() / 300
    found = ff.evaluate(truth=draws[0], score=score).metrics["ece"]
    assert found.baseline == pytest.approx(expected, rel=0.05)
    assert np.isnan(found.low)


def test_copies_of_a_row_are_no_more_evidence_once_clustered():
    truth, score = scored(600, 0.3, seed=4)
    copies = np.repeat(np.arange(600), 8)
    plain, clustered = (
        ff.evaluate(truth=truth, score=score),
        ff.evaluate(truth=truth[copies], score=score[copies], cluster=copies),
    )

    def widths(report):
        found, benefit = report.calibration, report.calibration.net_benefit
        ends = [report.metrics[name] for name in NAMES[1:]] + [found.buckets[2].observed]
        at = benefit.thresholds.index(0.3)
        others = [benefit.high[at] - benefit.low[at], report.metrics["ece"].baseline]
        return [one.high - one.low for one in ends] + others

    assert widths(clustered) == pytest.approx(widths(plain), rel=0.15)
    assert "miscalibrated" not in codes(clustered)


def test_scaling_the_weights_changes_nothing():
    truth, score = scored(500, seed=5)
    plain, scaled = (
        ff.evaluate(truth=truth, score=overconfident(score), weight=weight)
        for weight in (None, np.full(500, 1e-4))
    )
    for name in NAMES[1:]:
        assert scaled.metrics[name].low == pytest.approx(plain.metrics[name].low)
    assert scaled.calibration.net_benefit.low == pytest.approx(plain.calibration.net_benefit.low)
    assert scaled.calibration.mismatch.p_value == pytest.approx(plain.calibration.mismatch.p_value)


def test_the_band_holds_a_true_curve_and_not_a_false_one():
    truth, score = scored(20_000, 0.3, seed=6)

    def inside(claimed):
        curve = ff.evaluate(truth=truth, score=claimed).calibration.curve
        held = (np.array(curve.low) <= curve.observed) & (np.array(curve.observed) <= curve.high)
        return np.average(held, weights=curve.rows)

    assert inside(score) > 0.85
    assert inside(overconfident(score)) < 0.2


def test_miscalibrated_needs_evidence_and_size():
    worlds = [scored(2000, 0.3, seed=seed) for seed in range(12)]
    assert not any("miscalibrated" in codes(ff.evaluate(truth=y, score=p)) for y, p in worlds)
    assert all(
        "miscalibrated" in codes(ff.evaluate(truth=y, score=overconfident(p))) for y, p in worlds
    )
    truth, score = scored(400_000, 0.3)
    slight = ff.evaluate(truth=truth, score=expit(logit(score) + 0.08))
    assert slight.metrics["calibration_intercept"].high < 0
    assert slight.checks["miscalibrated"] == "passed"
    assert ff.evaluate(truth=truth, score=logit(score)).checks["miscalibrated"] == "not checked"


@pytest.mark.parametrize(
    ("distort", "method"),
    [(overconfident, "logistic"), (lambda score: 0.45 + 0.5 * score**4, "isotonic")],
)
def test_the_map_restores_true_probabilities_on_new_rows(distort, method, tmp_path):
    (truth, score), (new_truth, new_score) = scored(20_000, seed=7), scored(20_000, seed=8)
    report = ff.evaluate(truth=truth, score=distort(score))
    assert report.calibration.recalibration.method == method
    mapped = calibrator(ff.load(report.save(tmp_path / "saved.json"))).apply(distort(new_score))
    assert np.array_equal(mapped, calibrator(report).apply(pl.Series(distort(new_score))))
    assert log_loss(new_truth, mapped) < log_loss(new_truth, new_score) + 0.003


@pytest.mark.parametrize("scores", [[0.2, 1.5], [0.2, None], ["high"], [[0.2, 0.8]]])
def test_the_map_refuses_what_is_no_probability(scores):
    truth, score = scored(200)
    with pytest.raises(ff.InputError, match="from 0 to 1"):
        calibrator(ff.evaluate(truth=truth, score=score)).apply(scores)


def test_on_a_grid_each_value_is_within_its_bound(monkeypatch):
    truth, score = scored(30_000, seed=9)
    data = pl.DataFrame({"truth": truth, "score": overconfident(score)})
    exact = ff.evaluate(data, truth="truth", score="score")
    monkeypatch.setattr(table, "MOST_ROWS_IN_MEMORY", 1000)
    gridded = ff.evaluate(data.lazy(), truth="truth", score="score")
    for name in NAMES:
        gap = abs(gridded.metrics[name].value - exact.metrics[name].value)
        assert gap <= gridded.metrics[name].error_bound < 0.003
    assert gridded.calibration.decomposition.brier == pytest.approx(exact.metrics["brier"].value)


def test_a_plain_report_shows_calibration_without_loading_scipys_slow_parts():
    script = (
        "import sys, fourfold as ff;"
        f"print(ff.evaluate({str(EXAMPLES / 'fraud.csv')!r}, truth='fraud', score='score'));"
        "assert not {'scipy.stats', 'scipy.optimize'} & set(sys.modules)"
    )
    shown = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "0.0 to 0.1   9,948" in shown.stdout
    assert "Net benefit" in shown.stdout

"""The Kolmogorov-Smirnov statistic and Gini, against SciPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import fourfold as ff

scores = st.lists(st.integers(-6, 6) | st.floats(-5, 5, width=32), min_size=1, max_size=25)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(positives=scores, negatives=scores)
def test_both_equal_scipys_with_ties_and_in_either_direction(positives, negatives):
    truth, score = (
        [1] * len(positives) + [0] * len(negatives),
        np.array(positives + negatives, float),
    )
    metrics = ff.evaluate(truth=truth, score=score).metrics
    with np.errstate(all="ignore"):  # of the p-value, for a single row
        distance = stats.ks_2samp(positives, negatives, method="asymp").statistic
    wins = stats.mannwhitneyu(positives, negatives).statistic
    assert metrics["ks"].value == pytest.approx(distance, abs=1e-12)
    assert metrics["gini"].value == pytest.approx(2 * wins / (len(positives) * len(negatives)) - 1)
    claims = {name: f"{metrics[name].value:.6f}" for name in ("ks", "roc_auc")}
    assert ff.audit(**claims).contradiction is None


def test_both_equal_scipys_on_more_rows_than_a_block():
    rng = np.random.default_rng(0)
    truth = rng.random(200_000) < 0.5
    score = rng.normal(truth * 0.3, 1 + truth)
    metrics = ff.evaluate(truth=truth, score=score).metrics
    distance = stats.ks_2samp(score[truth], score[~truth]).statistic
    assert metrics["ks"].value == pytest.approx(distance, abs=1e-12)
    rounded = score.round(1)
    gini = ff.evaluate(truth=truth, score=rounded).metrics["gini"].value
    assert gini == pytest.approx(stats.somersd(truth, rounded).statistic)


def test_one_class_leaves_both_undefined():
    metrics = ff.evaluate(truth=[1, 1, 1], score=[0.2, 0.5, 0.9]).metrics
    assert metrics["ks"].undefined == metrics["gini"].undefined == "the truth holds only one class"


@pytest.mark.parametrize("gap", [0.0, 1.0])
def test_the_interval_of_ks_holds_the_truth_in_small_slices(gap):
    rng, slices, rows = np.random.default_rng(1), 500, 200
    truth = rng.random(slices * rows) < 0.15
    by = np.repeat([f"s{number}" for number in range(slices)], rows)
    report = ff.evaluate(truth=truth, score=rng.normal(gap * truth), by=by)
    true = 2 * stats.norm.cdf(gap / 2) - 1
    each = [one.metrics["ks"] for one in report.slices]
    assert np.mean([one.low <= true <= one.high for one in each]) >= 0.93
    assert np.median([one.high - one.low for one in each]) < 0.45


def test_a_claimed_gini_is_a_claim_on_roc_auc():
    assert ff.audit(gini="0.60", roc_auc="0.80").contradiction is None
    assert ff.audit(gini="0.60", roc_auc="0.60").contradiction


def test_noise_does_not_beat_a_constant_on_ks():
    rng, verdicts = np.random.default_rng(2), []
    for _ in range(60):
        truth, scores = (
            rng.random(1000) < 0.1,
            {"flat": np.full(1000, 0.1), "noise": rng.random(1000)},
        )
        [met] = ff.compare(truth=truth, score=scores).check("better:ks")
        verdicts.append(met.met)
    assert np.mean(verdicts) <= 0.05


def test_ks_is_not_averaged_or_compared_over_folds():
    rng = np.random.default_rng(3)
    truth, fold = rng.random(1000) < 0.1, np.arange(1000) % 10
    result = ff.compare(truth=truth, score=list(rng.random((2, 1000))), fold=fold)
    compared = {row.metric for row in result.differences}
    assert compared & {"gini", "ks"} == {"gini"}
    for report in result.models.values():
        assert "runs high" in report.folds.metrics["ks"].mean.undefined
        assert report.metrics["ks"].low == 0


def test_an_inverted_score_meets_no_requirement_on_ks():
    rng = np.random.default_rng(4)
    truth = rng.random(2000) < 0.3
    fair, strong = rng.normal(truth * 0.5), rng.normal(truth * 2.0)
    for score, sound in ((strong, True), (-strong, False)):
        [alone] = ff.evaluate(truth=truth, score=score).check("ks>=0.4")
        [paired] = ff.compare(truth=truth, score=[fair, score]).check("better:ks")
        assert alone.met == paired.met == sound


@pytest.mark.parametrize("requirement", ["ks<=40", "recall>=60", "mcc>-5"])
def test_a_share_required_without_its_percent_sign_is_refused(requirement):
    with pytest.raises(ff.InputError, match="out of range"):
        ff.evaluate(truth=[0, 1], score=[0.2, 0.7], require=requirement)


@pytest.mark.parametrize(
    "others",
    [
        {"roc_auc": "0.95"},
        {"gini": "0.90"},
        {"recall": "0.90", "specificity": "0.90"},
        {"balanced_accuracy": "0.80"},
        {"caught": 90, "missed": 10, "false_alarms": 100, "correct_passes": 900},
    ],
)
def test_a_claimed_ks_must_fit_the_other_figures(others):
    assert "KS 0.30" in ff.audit(ks="0.30", **others).contradiction
    assert ff.audit(ks="0.80", **others).contradiction is None


def test_a_claimed_ks_cannot_exceed_roc_auc():
    assert ff.audit(ks="0.80", roc_auc="0.60").contradiction
    assert ff.audit(ks="0.80", roc_auc="0.10").contradiction is None

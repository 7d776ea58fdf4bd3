"""Scores that are not the positive class's probability: confidences and pairs of logits."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import fourfold as ff
from fourfold.cli import main

PRICES = ff.Costs(miss=10, false_alarm=1)
ROLES = {"truth": "y", "prediction": "label"}


def labelled(rows=500, centre=0.0, cut=0.5, seed=0):
    """`p` is the true probability, and `sure` the probability of `label`."""
    rng = np.random.default_rng(seed)
    p = (1 / (1 + np.exp(-rng.normal(centre, 1.5, rows)))).round(3).clip(0.001, 0.999)
    label = (p >= cut).astype(int)
    sure = np.where(label, p, 1 - p).round(3)
    return pd.DataFrame({"y": (rng.random(rows) < p) * 1, "p": p, "label": label, "sure": sure})


def values(report):
    return {name: one.value for name, one in report.metrics.items()}


@pytest.mark.parametrize("role", ["confidence", "score"])
@pytest.mark.parametrize("centre", [-3, 0, 3])
def test_a_confidence_gives_the_report_of_the_probability(role, centre):
    rows = labelled(centre=centre)
    report = ff.evaluate(rows, **ROLES, **{role: "sure"}, sweep=[0.1])
    plain = ff.evaluate(rows, **ROLES, score="p")
    assert values(report) == pytest.approx(values(plain), nan_ok=True)
    assert report.sweep[0].flagged == (rows.p >= 0.1).sum()
    assert ("read as the confidence" in " ".join(report.about.notes)) == (role == "score")


@pytest.mark.parametrize("frame", [pl.LazyFrame, duckdb.from_df])
def test_a_confidence_in_an_engine_and_in_summaries(frame):
    rows = labelled().replace({"y": {0: "stay", 1: "go"}, "label": {0: "stay", 1: "go"}})
    roles = {**ROLES, "score": "sure", "positive": "go"}
    halves = (ff.summarize(frame(half), **roles) for half in (rows[:250], rows[250:]))
    for report in (ff.evaluate(frame(rows), **roles), sum(halves).report()):
        assert values(report)["brier"] == pytest.approx(brier_score_loss(rows.y == "go", rows.p))


def test_a_confidence_at_another_threshold_must_be_declared():
    rows = labelled(cut=0.3)
    with pytest.raises(ff.InputError, match="confidence='sure'"):
        ff.evaluate(rows, **ROLES, score="sure")
    report = ff.evaluate(rows, **ROLES, confidence="sure")
    assert values(report)["roc_auc"] == pytest.approx(roc_auc_score(rows.y, rows.p))


@pytest.mark.parametrize("rule", ["one cut", "a cut for each segment", "an analyst", "all flagged"])
@pytest.mark.parametrize("roles", [ROLES, {"truth": "y"}])
def test_a_queue_of_high_probabilities_is_no_confidence(rule, roles):
    rows = labelled(3000).query("p >= 0.5").drop(columns="sure")
    coin = np.random.default_rng(1).random(len(rows))
    cuts = {"one cut": 0.8, "a cut for each segment": np.where(coin < 0.5, 0.7, 0.8)}
    cuts |= {"an analyst": 0.3 + coin * 0.9, "all flagged": 0.5}
    report = ff.evaluate(rows.assign(label=(rows.p >= cuts[rule]) * 1), **roles, score="p")
    assert values(report)["roc_auc"] == pytest.approx(roc_auc_score(rows.y, rows.p))


@pytest.mark.parametrize(
    ("rows", "roles", "message"),
    [
        (labelled(), {"truth": "y", "score": "sure"}, "prediction='label', confidence='sure'"),
        (labelled().query("label == 0"), {**ROLES, "score": "sure"}, "confidence="),
        (
            labelled().query("label == 0 and sure > 0.6 or p.between(0.5, 0.55)"),
            {**ROLES, "score": "sure"},
            "confidence=",
        ),
        (labelled().eval("sure = sure * 100"), {**ROLES, "score": "sure"}, "in percent"),
        (labelled(), {"truth": "y", "confidence": "sure"}, "goes with prediction="),
        (labelled(), {**ROLES, "confidence": "p"}, "pass it as score="),
        (labelled().eval("sure = sure * 100"), {**ROLES, "confidence": "sure"}, "outside 0 to 1"),
        (labelled(), {**ROLES, "confidence": "sure", "task": "regression"}, "Regression"),
    ],
)
def test_a_doubtful_confidence_is_refused(rows, roles, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(rows, **roles)


@pytest.mark.parametrize("role", ["confidence", "score"])
def test_among_many_classes_only_the_labels_are_measured(role):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([1, 1, 1], 300)
    truth = np.array(list("abc"))[[rng.choice(3, p=row) for row in chances]]
    given = {"truth": truth, "prediction": np.array(list("abc"))[chances.argmax(1)]}
    report = ff.evaluate(**given, **{role: chances.max(1)})
    assert values(report) == values(ff.evaluate(**given))
    assert "only the labels are measured" in report.about.notes[0]
    with pytest.raises(ff.InputError, match="confidence="):
        ff.evaluate(**given, score=chances[:, 0])


def test_each_compared_model_has_its_confidence(tmp_path, capsys):
    old, new = labelled(), labelled(seed=1)
    new["y"] = old.y
    both = old.join(new.add_prefix("new_"))
    expected = [roc_auc_score(old.y, one.p) for one in (old, new)]
    for comparison in (
        ff.compare(
            both, truth="y", prediction=["label", "new_label"], confidence=["sure", "new_sure"]
        ),
        ff.compare([old, new], **ROLES, confidence="sure"),
        ff.compare(
            truth=old.y,
            prediction={"a": old.label, "b": new.label},
            confidence={"b": new.sure, "a": old.sure},
        ),
    ):
        found = [values(one)["roc_auc"] for one in comparison.models.values()]
        assert found == pytest.approx(expected)
    both.to_csv(path := tmp_path / "both.csv")
    line = "--truth y --prediction label --confidence sure --prediction new_label"
    for more, code in ([], 2), (["--confidence", "new_sure"], 0):
        with pytest.raises(SystemExit, match=str(code)):
            main(["compare", str(path), *line.split(), *more])
    assert f"{expected[0]:.3f}" in capsys.readouterr().out


def test_new_rows_with_a_confidence_are_read_as_the_report_read_them(tmp_path):
    rows, fresh = labelled(), labelled(seed=1)
    plain = ff.evaluate(rows, **ROLES, score="p", costs=PRICES)
    ff.evaluate(rows, **ROLES, score="sure", costs=PRICES).save(tmp_path / "saved.json")
    report = ff.load(tmp_path / "saved.json")
    for part in ("decision", "calibration"):
        expected, apply = getattr(plain, part).apply(fresh.p), getattr(report, part).apply
        np.testing.assert_allclose(apply(fresh), expected)
        np.testing.assert_allclose(apply(prediction=fresh.label, confidence=fresh.sure), expected)
        with pytest.raises(ff.InputError, match="need both"):
            apply(fresh.sure)


def test_the_score_of_two_logits_is_their_difference():
    rows = labelled()
    shift, odds = np.random.default_rng(0).normal(0, 2, 500), np.log(rows.p / (1 - rows.p))
    odds += np.arange(500) * 1e-9  # no ties for rounding to break
    for pair in (np.c_[shift, shift + odds], -np.log1p(np.exp(np.c_[odds, -odds]))):
        report = ff.evaluate(truth=rows.y, score=pair, threshold=1, costs=PRICES)
        assert values(report)["roc_auc"] == pytest.approx(roc_auc_score(rows.y, odds))
        assert values(report)["flag_rate"] == np.mean(odds >= 1)
        assert np.array_equal(report.decision.apply(pair), odds >= report.decision.threshold)
        with pytest.raises(ff.InputError, match="need both"):
            report.decision.apply(pair[:, 1])
    named = pl.DataFrame({"y": rows.y, "l1": pair[:, 1], "l0": pair[:, 0], "both": pair})
    for score in ({1: "l1", 0: "l0"}, "both"):
        decision = ff.evaluate(named, truth="y", score=score, costs=PRICES).decision
        assert np.array_equal(decision.apply(named), odds >= decision.threshold)


@pytest.mark.parametrize("scale", ["probability", "percent", "margin"])
def test_a_column_that_implies_the_other_keeps_its_scale(scale):
    rows = labelled()
    own = {"probability": rows.p, "percent": 100 * rows.p, "margin": rows.p - 0.5}[scale]
    other = {"probability": 1 - own, "percent": (100 - own).round(), "margin": -own}[scale]
    report = ff.evaluate(truth=rows.y, score=np.c_[other, own])
    assert report.about.output_range == (own.min(), own.max())


def test_a_mask_on_two_columns_is_kept():
    rows = labelled()
    pair = np.ma.masked_array(np.c_[1 - rows.p, rows.p])
    pair[:40, 1] = np.ma.masked
    assert ff.evaluate(truth=rows.y, score=pair, missing="drop").rows == 460


def test_logits_that_happen_to_lie_within_0_to_1_merge_with_the_rest():
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 2, 2000)
    truth, inside = rng.random(2000) < 1 / (1 + np.exp(-odds)), (odds > 0) & (odds < 1)
    whole = ff.evaluate(truth=truth, score=odds, threshold=0.25)
    for part in (inside, inside & (inside.cumsum() < 3)):
        first, second = (
            ff.summarize(truth=truth[rows], score=odds[rows], threshold=0.25)
            for rows in (part, ~part)
        )
        for report in ((first + second).report(), (second + first).report()):
            assert report.counts == whole.counts
            assert values(report)["roc_auc"] == pytest.approx(values(whole)["roc_auc"], abs=1e-4)
            assert report.metrics["brier"].undefined


@pytest.mark.parametrize("cut", [0.05, 0.1, 0.2, 0.4, 0.7, 0.9])
@pytest.mark.parametrize("centre", [-1, 1])
def test_a_tuned_threshold_tells_a_confidence_from_a_probability(cut, centre):
    rows = labelled(1000, centre, cut).eval("other = 1 - p")
    for roles in (ROLES, {"truth": "y"}):
        with pytest.raises(ff.InputError, match="confidence='sure'"):
            ff.evaluate(rows, **roles, score="sure")
    for name, fix in ("p", "pass it as score="), ("other", "pass 1 minus it"):
        if rows.label.value_counts().min() >= 100:
            with pytest.raises(ff.InputError, match=fix):
                ff.evaluate(rows, **ROLES, confidence=name)
    for role in ({"confidence": "sure"}, {"score": "p"}):
        report = ff.evaluate(rows, **ROLES, **role)
        assert values(report)["roc_auc"] == pytest.approx(roc_auc_score(rows.y, rows.p))


@pytest.mark.parametrize("cut", [0.2, 0.5])
@pytest.mark.parametrize(
    ("scale", "fix"), [(np.log, "take its exponential"), (lambda p: 100 * p, "divide it by 100")]
)
def test_a_confidence_on_another_scale_is_refused_with_its_conversion(scale, fix, cut):
    rows = labelled(cut=cut).query("p > 0.03")
    rows = rows.assign(sure=scale(rows.sure), p=scale(rows.p))
    for roles in ({**ROLES, "confidence": "sure"}, {**ROLES, "score": "sure"}, {"score": "sure"}):
        with pytest.raises(ff.InputError, match=fix):
            ff.evaluate(duckdb.from_df(rows), **{"truth": "y", **roles})
    report = ff.evaluate(rows, **ROLES, score="p")
    assert values(report)["roc_auc"] == pytest.approx(roc_auc_score(rows.y, rows.p))


def test_spss_modeler_names_a_label_and_its_confidence():
    rows = labelled().rename(columns={"label": "$R-y", "sure": "$RC-y", "p": "$RP-1"})
    with pytest.raises(ff.InputError, match=r"prediction='\$R-y', confidence='\$RC-y'"):
        ff.evaluate(rows, truth="y", score="$RC-y")
    assert values(ff.evaluate(rows, truth="y", score="$RP-1"))["roc_auc"] > 0.7


def test_a_high_threshold_may_flag_nothing_or_leave_only_low_confidences():
    with pytest.raises(ff.InputError, match="confidence='sure'"):
        ff.evaluate(labelled(centre=-1, cut=0.7).query("label == 0"), **ROLES, score="sure")
    rows = labelled(cut=0.7).query("p > 0.5")
    report = ff.evaluate(rows, **ROLES, confidence="sure")
    assert values(report)["roc_auc"] == pytest.approx(roc_auc_score(rows.y, rows.p))

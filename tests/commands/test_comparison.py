import numpy as np
import polars as pl
import pytest
from scipy import stats
from simulated import calibrated, class_scores, codes
from statsmodels.stats.multitest import multipletests

import fourfold as ff


def models(rows=4000, seed=0, **separations):
    generator = np.random.default_rng(seed)
    truth = generator.random(rows) < 0.1
    scores = {
        name: calibrated(generator.normal(gap * truth), 0.1, gap)
        for name, gap in separations.items()
    }
    return pl.DataFrame({"id": np.arange(rows), "y": truth, **scores})


def row(comparison, metric, model=None):
    return next(
        one for one in comparison.differences if one.metric == metric and model in (None, one.model)
    )


def test_the_better_model_wins_whichever_is_named_first():
    data = models(old=1, new=2)
    forward, backward = (
        ff.compare(data, truth="y", score=names) for names in (["old", "new"], ["new", "old"])
    )
    assert (forward.verdict, forward.winner, forward.decided_by) == (
        "better",
        "new",
        "average_precision",
    )
    assert (backward.verdict, backward.winner) == ("worse", "new")
    for one in forward.differences:
        if one.metric in forward.models["new"].metrics:
            new, old = (forward.models[name].metrics[one.metric].value for name in ("new", "old"))
            assert (one.against, one.value) == ("old", pytest.approx(new - old))
    assert row(forward, "log_loss").verdict == "better"
    assert "new is better than old" in str(forward)


def test_money_decides_under_each_models_own_rule():
    data = models(old=1, new=2).with_columns(pl.col("new") / 10)
    comparison = ff.compare(data, truth="y", score=["old", "new"], costs=ff.Costs(miss=20, flag=1))
    new, old = (comparison.models[name].decision.cost.value for name in ("new", "old"))
    assert (comparison.decided_by, comparison.verdict) == ("cost", "better")
    assert row(comparison, "cost").value == pytest.approx(new - old)
    assert "unequal-thresholds" in codes(comparison)


def test_a_close_call_says_how_many_rows_would_settle_it():
    comparison = ff.compare(models(old=1.5, new=1.5), truth="y", score=["old", "new"])
    assert (comparison.verdict, comparison.winner) == ("not proven", None)
    assert row(comparison, "average_precision").rows_needed > comparison.rows
    assert "more rows" in str(comparison)


def test_identical_models_never_differ():
    data = models(old=1.5).with_columns(copy="old")
    comparison = ff.compare(data, truth="y", score=["old", "copy"], costs=ff.Costs(miss=20, flag=1))
    assert {(one.value, one.verdict) for one in comparison.differences} == {(0, "not proven")}


def test_holm_corrects_across_the_models():
    data = models(a=1.5, b=1.6, c=1.7, d=1.4)
    alone = [
        row(ff.compare(data, truth="y", score=["a", name]), "roc_auc").p_value for name in "bcd"
    ]
    together = ff.compare(data, truth="y", score=list("abcd"))
    found = [row(together, "roc_auc", name).p_value for name in "bcd"]
    assert found == pytest.approx(multipletests(alone, method="holm")[1])


def test_files_are_joined_on_their_ids_and_refused_when_their_rows_disagree(tmp_path):
    data = models(old=1, new=2)
    files = [tmp_path / "old.csv", tmp_path / "new.csv"]
    data.select("id", "y", score="old").write_csv(files[0])
    data.select("id", "y", score="new").reverse().write_csv(files[1])
    joined = ff.compare(files, truth="y", score="score", id="id")
    expected = ff.compare(data, truth="y", score=["old", "new"])
    assert row(joined, "roc_auc").p_value == pytest.approx(row(expected, "roc_auc").p_value)
    unasked = ff.compare(files, truth="y", score="score")
    assert row(unasked, "roc_auc").p_value == row(joined, "roc_auc").p_value
    for file in files:
        pl.read_csv(file).drop("id").write_csv(file)
    with pytest.raises(ff.InputError, match=r"(?s)they disagree.*id="):
        ff.compare(files, truth="y", score="score")


def test_the_slice_where_the_winner_loses_is_shown():
    data = models(20_000, old=1.5, new=2.5, poor=0.3).with_columns(app=pl.col("id") % 10 == 0)
    data = data.with_columns(new=pl.when("app").then("poor").otherwise("new"))
    comparison = ff.compare(
        data, truth="y", score=["old", "new"], by="app", cluster=data["id"] // 3
    )
    [reversal] = comparison.reversals
    assert (comparison.winner, reversal.value, reversal.difference.verdict) == (
        "new",
        True,
        "worse",
    )


def test_regression_agrees_with_the_paired_t_test():
    generator = np.random.default_rng(0)
    truth = generator.normal(size=300)
    old, new = truth + generator.normal(0, 1, 300), truth + generator.normal(0, 0.9, 300)
    found = row(ff.compare(truth=truth, prediction={"old": old, "new": new}), "mae")
    expected = stats.ttest_rel(abs(new - truth), abs(old - truth)).confidence_interval()
    assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.05)


def test_many_classes_and_grades():
    (truth, weak), (_, strong) = class_scores(strength=1), class_scores(strength=2)
    comparison = ff.compare(truth=truth, score={"weak": weak, "strong": strong})
    assert {
        row(comparison, name).verdict for name in ("macro_f1", "macro_roc_auc", "accuracy")
    } == {"better"}
    graded = ff.compare(
        grade={"weak": weak.argmax(1) == truth, "strong": strong.argmax(1) == truth}
    )
    assert row(graded, "mean_grade").p_value == row(comparison, "accuracy").p_value
    assert "strong is better" in str(graded)


def test_one_model_is_no_comparison():
    with pytest.raises(ff.InputError, match="2 to 100 models"):
        ff.compare(models(old=1), truth="y", score="old")


def test_the_first_model_named_is_the_one_to_beat_whatever_its_role():
    data = models(old=1, new=2).with_columns(flagged=pl.col("new") > 0.3)
    assert list(ff.compare(data, truth="y", prediction="flagged", score="old").models) == [
        "flagged",
        "old",
    ]
    assert list(ff.compare(data, truth="y", score="old", prediction="flagged").models) == [
        "old",
        "flagged",
    ]


def test_four_rows_prove_nothing():
    comparison = ff.compare(truth=[0, 0, 1, 1], score=[[0.5] * 4, [0.1, 0.2, 0.8, 0.9]])
    assert comparison.verdict == "not proven"
    assert not any(one.high > 1 for one in comparison.differences if one.metric == "precision")


def test_no_rows_takes_unmatched_ids_out_of_the_notes():
    data = models(200, old=1, new=2).with_columns(id="ZQ" + pl.col("id").cast(pl.String))
    parts = [data.select("id", "y", "old"), data.select("id", "new").tail(190)]
    comparison = ff.compare(
        parts, truth="y", score=["old", "new"], id="id", by="id", missing="drop"
    )
    assert "ZQ0" in comparison.to_json()
    assert "ZQ" not in comparison.without_rows().to_json()


def test_rounding_alone_is_no_difference():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=2000)
    guess = truth + 1 + rng.random(2000)
    result = ff.compare(truth=truth, prediction=[guess, guess + 1e-13])
    assert {row.verdict for row in result.differences} == {"not proven"}

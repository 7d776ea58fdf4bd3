"""What is inferred from the columns, and what is refused."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from reference import EXAMPLES
from simulated import class_scores

import fourfold as ff

TRUTH = np.array([1, 0, 1, 0, 0])
SCORE = np.array([0.9, 0.6, 0.5, 0.2, 0.1])
AUC = pytest.approx(5 / 6)


def auc(**arguments):
    return ff.evaluate(**arguments).metrics["roc_auc"].value


def labelled(negative, positive):
    return [positive if label else negative for label in TRUTH]


@pytest.mark.parametrize(
    "truth",
    [
        labelled(0, 1),
        labelled(-1, 1),
        labelled(0.0, 1.0),
        labelled(False, True),
        labelled("no", "YES"),
        labelled("False", "TRUE"),
        ["Yes", "no", " yes", "NO", "No"],
        pd.Series(TRUTH, dtype="Int64"),
        pd.Series(TRUTH == 1, dtype="boolean"),
        pd.Series(labelled("no", "yes"), dtype="category"),
        pl.Series(TRUTH),
        pa.array(TRUTH),
        TRUTH[:, None],
        TRUTH.astype(np.uint8),
    ],
)
def test_usual_labels_need_no_option(truth):
    assert auc(truth=truth, score=SCORE) == AUC


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, dict])
def test_any_frame(frame):
    assert auc(data=frame({"y": TRUTH, "s": SCORE}), truth="y", score="s") == AUC


@pytest.mark.parametrize("pair", [("ok", "fraud"), (1, 2)])
def test_other_labels_need_the_positive_class(pair):
    with pytest.raises(ff.InputError) as error:
        auc(truth=labelled(*pair), score=SCORE)
    assert all(f"positive={label!r}" in str(error.value) for label in pair)
    assert auc(truth=labelled(*pair), score=SCORE, positive=str(pair[1])) == AUC


def test_the_positive_class_may_be_the_usual_negative():
    assert auc(truth=1 - TRUTH, score=SCORE, positive=0) == AUC
    assert auc(truth=1 - TRUTH, score=np.c_[SCORE, 1 - SCORE], positive=0) == AUC


@pytest.mark.parametrize("name", ["fraud", ".pred_fraud", "Fraud probability"])
def test_a_score_named_after_a_class_names_the_positive(name):
    assert (
        auc(data={"y": labelled("not fraud", "fraud"), name: SCORE}, truth="y", score=name) == AUC
    )


@pytest.mark.parametrize(("pair", "name"), [(("ok", "fraud"), "not_fraud"), ((1, 2), "model_2")])
def test_a_name_that_only_holds_a_label_names_nothing(pair, name):
    with pytest.raises(ff.InputError, match="positive"):
        auc(data={"y": labelled(*pair), name: SCORE}, truth="y", score=name)


def test_two_columns_of_probabilities():
    assert auc(truth=TRUTH, score=np.c_[1 - SCORE, SCORE]) == AUC
    assert auc(truth=TRUTH, score=SCORE[:, None]) == AUC
    text = {"truth": labelled("ok", "fraud"), "score": np.c_[SCORE, 1 - SCORE], "positive": "fraud"}
    assert auc(**text, classes=["fraud", "ok"]) == AUC
    with pytest.raises(ff.InputError, match="classes"):
        auc(**text)
    with pytest.raises(ff.InputError, match="classes"):
        auc(truth=labelled("no", "yes"), score=np.c_[1 - SCORE, SCORE])


def test_class_columns_are_matched_by_name_in_any_order():
    truth, scores = class_scores(classes=3)
    names = np.array(["tech", "legal", "billing"])
    data = {"y": names[truth], **{f"p_{name}": scores[:, code] for code, name in enumerate(names)}}
    report = ff.evaluate(data, truth="y", score=["p_legal", "p_tech", "p_billing"])
    assert report.metrics["accuracy"].value == pytest.approx((scores.argmax(1) == truth).mean())
    assert report.classes == ("billing", "legal", "tech")
    absent = ff.evaluate(
        pl.DataFrame(data).filter(pl.col("y") != "legal"), truth="y", score=list(data)[1:]
    )
    assert absent.classes == report.classes


@pytest.mark.parametrize(
    ("truth", "prediction", "task"),
    [
        (TRUTH, SCORE, "binary"),
        (labelled("no", "yes"), TRUTH, "binary"),
        (list("abcab"), list("abcca"), "multiclass"),
        ([0, 1, 2, 1, 0], [0, 2, 2, 1, 0], "multiclass"),
        ([1, 2, 3, 4, 5], [1.2, 2.5, 2.9, 4.4, 4.6], "regression"),
        ([10, 20, 40], [11, 21, 41], "regression"),
        (np.arange(500), np.arange(500) + np.tile([1, -2, 0, 3], 125), "regression"),
        (np.arange(2000) % 500, np.arange(2000) * np.tile([1, 1, 7, 13], 500) % 500, "multiclass"),
    ],
)
def test_the_task_is_inferred(truth, prediction, task):
    assert ff.evaluate(truth=truth, prediction=prediction).task == task


def test_rows_with_no_truth_are_left_out_and_counted():
    report = ff.evaluate(truth=[*TRUTH, None, np.nan], score=[*SCORE, 0.3, None])
    assert (report.rows, report.metrics["roc_auc"].value) == (5, AUC)
    assert "Left out 2 rows with no truth" in "\n".join(str(report).splitlines()[:5])


def test_scores_that_are_no_probabilities():
    report = ff.evaluate(truth=TRUTH, score=SCORE * 10 - 3)
    assert (report.threshold, report.counts, report.metrics["roc_auc"].value) == (None, None, AUC)
    assert "not probabilities" in report.metrics["brier"].undefined


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"score": [0.9, None, 0.5, np.nan, 0.1]}, r"(?s)no score in 2 rows.*2, 4.*missing='drop'"),
        ({"score": SCORE[:4]}, r"(?s)5.*4|4.*5"),
        ({"score": SCORE, "weight": [1, -1, 1, 1, 1]}, "negative weight in 1 row"),
        ({"score": SCORE, "weight": [0] * 5}, "zero"),
        ({"score": SCORE, "positive": 7}, "does not occur"),
        ({"score": SCORE, "level": 95}, "between 0 and 1"),
        ({"score": SCORE, "capacity": 0.02}, "2%"),
        ({"score": SCORE, "top": 0}, "whole number"),
        ({"score": SCORE, "tolerance": 5}, "regression"),
        ({"score": SCORE, "costs": {"miss": 5}}, "Costs"),
        ({"score": SCORE, "missing": "skip"}, "drop"),
        ({"prediction": TRUTH, "top": 2}, "needs scores"),
        ({"prediction": labelled(1, -1)}, "never has"),
        ({"score": SCORE, "truth": [0, 1, 2, 1, 0]}, "3 labels"),
        ({"prediction": [1.5, np.inf, 2, 3, 4], "truth": SCORE}, "infinite in 1 row"),
        ({"prediction": list("abcde"), "truth": SCORE, "task": "regression"}, "text"),
        ({"score": pd.Series(SCORE, index=[4, 3, 2, 1, 0]), "truth": pd.Series(TRUTH)}, "index"),
        ({"truth": [], "score": []}, "no rows|empty"),
        ({}, "score="),
    ],
)
def test_bad_input_names_the_cause(arguments, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(**{"truth": TRUTH, **arguments})


def test_a_continuous_column_is_refused_as_classes():
    values = np.random.default_rng(0).random(100_000)
    with pytest.raises(ff.InputError, match="at most 5,000"):
        ff.evaluate(truth=values, prediction=values, task="multiclass")


def test_columns_are_suggested():
    with pytest.raises(ff.InputError, match="'score'"):
        ff.evaluate(EXAMPLES / "fraud.csv", truth="fraud", score="scroe")
    with pytest.raises(ff.InputError, match=r"(?s)'amount'.*truth='fraud', score='score'"):
        ff.evaluate(EXAMPLES / "fraud.csv")


@pytest.mark.parametrize("slip", ["Legal", "legal.", "ｌｅｇａｌ", "legal\x00", " LEGAL "])
def test_a_slip_of_typing_makes_no_new_class(slip):
    labels = ["legal", "legal", "tech", "billing"]
    report = ff.evaluate(truth=[slip, *labels], prediction=["legal", *labels])
    assert (report.classes, report.metrics["accuracy"].value) == (("billing", "legal", "tech"), 1)
    assert "merged" in report.about.notes[0]


def test_declared_classes_keep_their_case():
    labels = ["AA", "Aa", "aa"]
    assert ff.evaluate(truth=labels, prediction=labels, classes=labels).classes == tuple(labels)

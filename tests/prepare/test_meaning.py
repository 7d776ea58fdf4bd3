"""Columns that would pass for something that they are not, and sound ones that resemble them."""

import ast
import shlex

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import fourfold as ff
from fourfold.cli import main
from fourfold.errors import speaking_to_a_shell


def generator():
    return np.random.default_rng(0)


def value(report, name):
    return report.metrics[name].value


def leaning(codes, classes, strength=2.0):
    """Probabilities that favour each row's own column."""
    odds = np.exp(
        generator().normal(size=(len(codes), classes)) + strength * np.eye(classes)[codes]
    )
    return odds / odds.sum(1, keepdims=True)


@pytest.mark.parametrize("order", [str, int])
def test_the_columns_of_numbers_held_as_text_are_found_in_either_order(order):
    columns, codes = np.array(sorted(map(str, range(13)), key=order)), np.arange(390) % 13
    scores = leaning(codes, 13)
    report = ff.evaluate(truth=columns[codes], score=scores)
    assert value(report, "accuracy") == pytest.approx(np.mean(scores.argmax(1) == codes))


def test_an_order_of_classes_that_cannot_be_known_is_refused():
    codes, text = np.arange(130) % 13, np.array(sorted(map(str, range(13))))
    useless = leaning(codes, 13, strength=0)
    assert ff.evaluate(truth=codes, score=useless).task == "multiclass"
    assert ff.evaluate(truth=codes % 2 + 1, score=leaning(codes % 2 + 1, 3)).classes == (0, 1, 2)
    for arguments in (
        {"truth": text[codes], "score": useless},
        {"truth": text[codes], "score": pd.DataFrame(leaning(codes, 13))},
        {"truth": codes % 2 + 1, "score": leaning(codes % 2, 3)},
        {"truth": ["2", "10"] * 5, "score": leaning([1, 0] * 5, 2), "positive": 10},
        {"truth": text[codes], "prediction": text[codes], "costs": ff.Costs(matrix=1 - np.eye(13))},
    ):
        with pytest.raises(ff.InputError, match="classes="):
            ff.evaluate(**arguments)


def test_knime_names_a_column_after_the_truth_and_the_class():
    codes = np.arange(90) % 2
    scores = leaning(codes, 2)
    rows = pd.DataFrame(scores, columns=["P (fraud=ok)", "P (fraud=fraud)"])
    rows["fraud"] = np.array(["ok", "fraud"])[codes]
    report = ff.evaluate(rows, truth="fraud", score=list(rows)[:2], positive="fraud")
    assert value(report, "roc_auc") == pytest.approx(metrics.roc_auc_score(codes, scores[:, 1]))
    with pytest.raises(ff.InputError, match="probability of 'ok'"):
        ff.evaluate(rows, truth="fraud", score="P (fraud=ok)", positive="fraud")
    three = pd.DataFrame(leaning(codes, 3), columns=["P (y=<=5)", "P (y=>5)", "P (y=not known)"])
    report = ff.evaluate(truth=np.array(["<=5", ">5"])[codes], score=three)
    assert set(report.classes) == {"<=5", ">5", "not known"}


@pytest.mark.parametrize("labels", [[0, 1, 2] * 9, list("abc") * 9])
def test_one_column_is_not_both_truth_and_prediction(labels):
    rows = pd.DataFrame({"True Label": labels, "guess": labels})
    own = "True Label"
    for truth, prediction in (own, "true_label"), (rows[own], rows[own]), (own, rows[own]):
        with pytest.raises(ff.InputError, match="both the truth and the prediction"):
            ff.evaluate(rows, truth=truth, prediction=prediction)
    for truth, prediction in (own, "guess"), (rows[own], rows[own].copy()):
        assert value(ff.evaluate(rows, truth=truth, prediction=prediction), "accuracy") == 1


AMOUNTS = generator().uniform(100, 900, (2, 120))
FLAGS = [0, 1, 1, 0] * 30


@pytest.mark.parametrize(
    ("truth", "prediction", "first"),
    [
        (AMOUNTS[0].round(1), AMOUNTS[1].round(1), ("EUR", "EUR")),
        (AMOUNTS[0].astype(int), AMOUNTS[0].astype(int) + 3, ("12", "timeout")),
        ([f"${one:,.2f}" for one in AMOUNTS[0] * 9], AMOUNTS[1], ("n.d.", "1")),
        (FLAGS, FLAGS[::-1], ("disputed", "0")),
        (FLAGS, FLAGS[::-1], ("-9", "0")),
        (FLAGS, AMOUNTS[0] / 1000, ("999", "0.5")),
        (FLAGS, AMOUNTS[0] / 1000, ("open", "0.5")),
        (["yes", "no"] * 60, ["no", "yes"] * 60, ("tbc", "no")),
        (["cat", "dog"] * 60, ["cat", "dog"] * 60, ("unlabelled", "dog")),
    ],
)
def test_a_stray_cell_is_named_and_changes_no_task(truth, prediction, first):
    rows = pd.DataFrame(
        [first, *zip(truth, prediction, strict=True)], columns=["y", "p"], dtype=str
    )
    with pytest.raises(ff.InputError, match=f"{first[first[1] == 'timeout']}.*row 1 "):
        ff.evaluate(rows, truth="y", prediction="p")


@pytest.mark.parametrize(
    "labels",
    [
        ["yes"] * 50 + ["no"] * 40 + ["maybe"] * 10,
        ["true", "false", "unknown"] * 30,
        ["1", "2", "3"] * 40 + ["other"],
        [0] * 98 + [1] * 30 + [2],
        [-1, 1] * 60 + [0],
        ["250.01", "401.9", "V58.61", "428.3"] * 20,
        ["[0, 10]", "[10, 20]", "[20, 30]"] * 20,
        ["Sport", "Sport|Tennis", "Sport|Golf", "News|Local"] * 20,
        ["Smith, John", "Doe, Jane", "Lee, Ann"] * 20,
        ["[CLS]", "[SEP]", "[PAD]"] * 20,
    ],
)
def test_sound_classes_are_left_alone(labels):
    report = ff.evaluate(truth=labels, prediction=[*labels[:-1], labels[0]])
    assert (report.task, len(report.classes)) == ("multiclass", len(set(labels)))


@pytest.mark.parametrize(
    "cells",
    [
        ['["a"]', '["a", "b"]', "[]", '["c"]'],
        ["['a' 'b']", "['a' 'c']", "['b' 'c']"],
        ["[0, 1, 0]", "[1, 1, 0]", "[0, 0, 1]"],
        ["a", "a|b", "b|c", "c"],
        ["red, blue", "blue", "green, red", "green"],
    ],
)
def test_tags_are_refused_unless_each_combination_is_meant_as_a_class(cells):
    given = {"truth": cells * 9, "prediction": cells[::-1] * 9}
    with pytest.raises(ff.InputError, match="multilabel"):
        ff.evaluate(**given)
    assert len(ff.evaluate(**given, task="multiclass").classes) == len(cells)


@pytest.mark.parametrize("mean", [0.7, 2, 6])
def test_rounded_forecasts_of_counts_are_quantities(mean):
    rng = generator()
    rate = rng.gamma(4, mean / 4, 1000)
    assert ff.evaluate(truth=rng.poisson(rate), prediction=rate.round()).task == "regression"


@pytest.mark.parametrize("kind", ["stars", "digits", "a long tail"])
def test_numbered_classes_are_not_counts(kind):
    rng = generator()
    draws = {"stars": rng.integers(1, 6, (2, 1000)), "digits": rng.integers(0, 10, (2, 1000))}
    truth, other = draws.get(kind, rng.geometric(0.35, (2, 1000)) - 1)
    if kind == "stars":
        other = (truth + rng.choice([-1, 1], 1000)).clip(1, 5)
    guess = np.where(rng.random(1000) < 0.55, truth, other)
    assert ff.evaluate(truth=truth, prediction=guess).task == "multiclass"


def answers():
    rng, classes = generator(), ["a", "b", "c"]
    truth = rng.choice(classes, 200)
    other = rng.choice([*classes, "I cannot say", "d"], 200)
    return pd.DataFrame({"y": truth, "p": np.where(rng.random(200) < 0.6, truth, other)})


def test_an_answer_that_is_no_class_is_wrong_and_in_no_average():
    rows, roles = answers(), {"truth": "y", "prediction": "p"}
    rows = rows.sort_values("y")  # so that one shard takes a class for a non-answer
    merged = ff.summarize(rows[:50], **roles, task="multiclass") + ff.summarize(rows[50:], **roles)
    expected = {
        "macro_f1": metrics.f1_score(rows.y, rows.p, labels=list("abc"), average="macro"),
        "accuracy": metrics.accuracy_score(rows.y, rows.p),
        "mcc": metrics.matthews_corrcoef(rows.y, rows.p.replace("I cannot say", "d")),
        "kappa": metrics.cohen_kappa_score(rows.y, rows.p),
    }
    for report in (
        ff.evaluate(rows, **roles),
        ff.evaluate(duckdb.from_df(rows), **roles, classes=list("abc")),
        merged.report(),
    ):
        assert report.classes == ("a", "b", "c")
        assert {name: value(report, name) for name in expected} == pytest.approx(expected)
        assert f"wrong: {(~rows.p.isin(list('abc'))).sum()} of 200" in " ".join(str(report).split())


def test_an_answer_that_is_no_class_needs_its_price():
    rows = answers()
    prices = {y: {p: 1 + 4 * (p == "d") for p in rows.p.unique() if p != y} for y in "abc"}
    report = ff.evaluate(rows, truth="y", prediction="p", costs=ff.Costs(matrix=prices))
    assert value(report, "cost") == (rows.y != rows.p).sum() + 4 * (rows.p == "d").sum()
    del prices["a"]["d"]
    with pytest.raises(ff.InputError, match="no price"):
        ff.evaluate(rows, truth="y", prediction="p", costs=ff.Costs(matrix=prices))


@pytest.mark.parametrize(
    ("no", "yes", "neither"), [("no", "yes", "pass"), (0, 1, "pass"), (0, 1, -1)]
)
def test_a_few_abstentions_leave_two_classes_binary(no, yes, neither):
    truth = [no, yes] * 50
    few, many = ([neither] * count + truth[count:] for count in (3, 30))
    report = ff.evaluate(truth=truth, prediction=few)
    assert (report.counts.false_alarms, report.counts.missed) == (2, 1)
    assert "neither class in 3 rows" in report.about.notes[0]
    report = ff.evaluate(truth=truth, prediction=many)
    assert (value(report, "macro_precision"), value(report, "accuracy")) == (1, 0.7)


def test_a_class_that_is_never_predicted_counts_as_0_in_precision():
    truth, timid = np.arange(300) % 3, np.arange(300) % 3 % 2
    expected = metrics.precision_score(truth, timid, average="macro", zero_division=0)
    report = ff.evaluate(truth=truth, prediction=timid, by=np.arange(300) % 2)
    summary = ff.summarize(truth=truth, prediction=timid).report()
    for found in (one.metrics["macro_precision"] for one in (report, *report.slices, summary)):
        assert found.low < found.value == pytest.approx(expected)
    assert "Counted as 0 in the precision averages" in str(report)
    models = {"timid": timid, "right": truth}
    [gain] = [
        one
        for one in ff.compare(truth=truth, prediction=models).differences
        if one.metric == "macro_precision"
    ]
    assert (gain.value, gain.verdict) == (pytest.approx(1 - expected), "better")
    assert (
        ff.evaluate(truth=[0, 0, 0, 1], prediction=[0] * 4).averages["macro"].precision.value
        == 3 / 8
    )


def log(**columns):
    rows = pd.MultiIndex.from_product([range(20), *columns.values()], names=["doc_id", *columns])
    rows = rows.to_frame(index=False)
    return rows.assign(right=generator().integers(0, 2, len(rows)))


@pytest.mark.parametrize(
    ("rows", "roles", "name"),
    [
        (log(filter=["strict", "loose"]), {}, "filter"),
        (log(filter=["strict", "loose"]), {"cluster": "doc_id", "by": "filter"}, "filter"),
        (log(epoch=[1, 2], shots=[0, 5, 25]), {"id": "doc_id"}, "shots"),
        (log(subject=["law", "art"], filter=["a", "b"]), {"id": "doc_id"}, "filter"),
        (log(subject=["law", "art"], shots=[0, 5]), {"id": "doc_id"}, "shots"),
        (log(filter=["strict", "loose"]), {"id": "doc_id", "by": "filter"}, "filter"),
        (duckdb.from_df(log(style=["a", "b"])[1:]), {"id": "doc_id"}, "style"),
    ],
)
def test_grades_under_several_filters_are_not_averaged(rows, roles, name):
    with pytest.raises(ff.InputError, match=f"column '{name}'"):
        ff.evaluate(rows, grade="right", **roles)


@pytest.mark.parametrize(
    ("rows", "roles"),
    [
        (log(epoch=[1, 2, 3]).assign(filter="none"), {"id": "doc_id"}),
        (log(seed=range(8)).assign(answer=generator().choice(list("AB"), 160)), {"id": "doc_id"}),
        (log(subject=["law", "art"]), {}),
        (log(task_name=["law", "art"]).eval("field = task_name"), {"id": "doc_id"}),
        (log(exam=["law", "art"]), {"id": "doc_id", "by": "exam"}),
        (log().assign(model=["a", "b"] * 10), {"id": "doc_id"}),
    ],
)
def test_samples_of_an_item_are_averaged(rows, roles):
    report = ff.evaluate(rows, grade="right", **roles)
    assert value(report, "mean_grade") == pytest.approx(rows.right.mean())


def test_equal_grades_have_an_interval_that_narrows_with_independent_rows():
    many, few = (ff.evaluate(grade=[4] * rows).metrics["mean_grade"] for rows in (2000, 40))
    clustered = ff.evaluate(grade=[4] * 2000, cluster=np.arange(2000) % 40).metrics["mean_grade"]
    assert few.low < 4 * (1 - 3 / 40) < 3.99 < many.low < 4
    assert clustered.low == pytest.approx(few.low)


def in_time():
    rng, day = generator(), np.arange(600) // 10
    truth, part = rng.integers(0, 2, 600), np.select([day < 30, day < 45], ["train", "Test"], "OOT")
    score = rng.normal(size=600) + truth * np.where(part == "OOT", 0.5, 2)
    return pd.DataFrame(
        {"y": truth, "s": score, "part": part, "day": day, "who": np.arange(600) % 70}
    )


@pytest.mark.parametrize("frame", [pd.DataFrame, duckdb.from_df])
def test_out_of_time_rows_are_shown_apart(frame):
    rows = in_time()
    report = ff.evaluate(frame(rows), truth="y", score="s", split="part")
    parts = {name: metrics.roc_auc_score(one.y, one.s) for name, one in rows.groupby("part")}
    [later] = report.slices
    assert (report.rows, later.rows, later.value) == (150, 150, "OOT")
    found = [value(later, "roc_auc"), value(report, "roc_auc"), report.hygiene.training.value]
    assert found == pytest.approx(list(parts.values()))
    assert f"ROC-AUC is {parts['OOT']:.3f}" in " ".join(report.about.notes)


@pytest.mark.parametrize("role", ["id", "cluster"])
def test_returning_customers_are_a_leak_only_without_a_forward_split(role):
    def status(rows):
        report = ff.evaluate(rows, truth="y", score="s", split="part", time="day", **{role: "who"})
        return report.checks["scored-on-training-rows"]

    assert status(in_time()) == "passed"
    assert status(in_time().assign(day=1)) == status(in_time().eval("day = day % 7")) == "raised"


Y = np.arange(60) % 2
P = (0.05 + 0.6 * generator().random(60) + 0.3 * Y).round(3)
L, SURE = (P >= 0.5) * 1, np.maximum(P, 1 - P)
WORDS = np.array(["no", "yes"])
LAYOUTS = {
    "PyCaret": (
        {"left": Y, "prediction_label": L, "prediction_score": SURE},
        "--truth left --prediction prediction_label --confidence prediction_score",
    ),
    "PyCaret with inputs": (
        {"left": Y, "new": 1 - L, "prediction_label": L, "prediction_score": SURE},
        None,
    ),
    "PyCaret at a tuned threshold": (
        {"y": Y, "prediction_label": (P >= 0.2) * 1, "score": np.where(P >= 0.2, P, 1 - P)},
        "--truth y --prediction prediction_label --confidence score",
    ),
    "PyCaret with nothing flagged": (
        {"y": Y, "prediction_label": 0 * Y, "score": 1 - P / 2},
        "--truth y --prediction prediction_label --confidence score",
    ),
    "the other class beside labels": (
        {"y": Y, "y_pred": L, "prob_0": 1 - P},
        "--truth y --prediction y_pred",
    ),
    "labels from 1 and columns from 0": ({"y": Y + 1, "prob_0": 1 - P, "prob_1": P}, None),
    "PyCaret 2": ({"age": P * 90, "left": Y, "Label": L, "Score": P}, None),
    "Hugging Face": (
        {"text": WORDS[Y], "gold": Y, "label": L, "score": SURE},
        "--truth gold --prediction label --confidence score",
    ),
    "KNIME": (
        {
            "age": P,
            "left": WORDS[Y],
            "P (left=no)": 1 - P,
            "P (left=yes)": P,
            "Prediction (left)": WORDS[L],
        },
        "--truth left --prediction 'Prediction (left)' --score 'P (left=no)' "
        "--score 'P (left=yes)'",
    ),
    "H2O": (
        {"target": Y, "predict": L, "p0": 1 - P, "p1": P},
        "--truth target --prediction predict --score p0 --score p1",
    ),
    "Spark": (
        {
            "label": Y,
            "rawPrediction": list(np.c_[-P, P]),
            "probability": list(np.c_[1 - P, P]),
            "prediction": L,
        },
        "--truth label --prediction prediction --score probability",
    ),
    "H2O alone": ({"predict": L, "p0": 1 - P, "p1": P}, None),
    "Weka": (
        {"inst#": range(60), "actual": WORDS[Y], "predicted": WORDS[L], "prediction": SURE},
        "--truth actual --prediction predicted --confidence prediction",
    ),
    "SAS": (
        {"LOAN": P, "BAD": Y, "F_BAD": Y, "I_BAD": L, "P_BAD0": 1 - P, "P_BAD1": P},
        "--truth BAD --prediction I_BAD --score P_BAD0 --score P_BAD1",
    ),
    "a probability called a prediction": (
        {"yActual": Y, "yPredict": P},
        "--truth yActual --score yPredict",
    ),
    "an input called a score": (
        {"credit_score": P * 800, "label": Y, "prediction": L},
        "--truth label --prediction prediction",
    ),
    "the usual names": ({"amount": P * 90, "label": Y, "score": P}, "--truth label --score score"),
    "the other class": ({"y": Y, "p0": 1 - P}, None),
    "an id named like the file": ({"saved": range(60), "kg": P, "predicted": P + 1}, None),
    "no telling names": ({"a": Y, "b": P}, None),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_suggested_command_is_right_or_absent(layout, tmp_path):
    columns, expected = LAYOUTS[layout]
    pd.DataFrame(columns).to_parquet(path := tmp_path / "saved.parquet")
    with pytest.raises(ff.InputError) as command, speaking_to_a_shell():
        ff.evaluate(path)
    with pytest.raises(ff.InputError) as call:
        ff.evaluate(path)
    if expected is None:
        assert not any(f"--truth {name}" in command.value.fix for name in columns)
        assert "truth='" not in call.value.fix
        return
    assert command.value.fix == f"try fourfold report {shlex.quote(str(path))} {expected}"
    assert call.value.fix.startswith(f"try ff.evaluate({str(path)!r}, truth=")
    code = call.value.fix.removeprefix("try ")
    assert eval(code, {"ff": ff}).rows == len(pd.DataFrame(columns))
    words = []
    for keyword in ast.parse(code, mode="eval").body.keywords:
        for name in np.atleast_1d(ast.literal_eval(keyword.value)):
            words += [f"--{keyword.arg}", name]
    assert words == shlex.split(expected)


@pytest.mark.parametrize(
    "line",
    [
        "report a.csv --threshold 0.1 --threshold 0.2",
        "compare a.csv --format json --format text",
        "summarize a.csv -o a.json -o b.json",
        "audit --recall 0.5 --recall 0.6",
        "advise --prevalence 1% --prevalence 2%",
        "impact --level 0.9 --level 0.8",
    ],
)
def test_an_option_of_one_value_cannot_be_given_twice(line, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert "more than once" in capsys.readouterr().err


@pytest.mark.parametrize("task", [None, "multiclass"])
@pytest.mark.parametrize("codes", [["250.00", "250.0", "401.9"], ["038.9", "428.0", "414.01"]])
def test_diagnosis_codes_are_classes_as_typed(codes, task):
    report = ff.evaluate(truth=codes * 20, prediction=codes * 10 + codes[::-1] * 10, task=task)
    assert set(report.classes) == set(codes)
    assert value(report, "accuracy") == pytest.approx(2 / 3)


def test_quantities_typed_with_other_zeros_are_not_codes():
    truth, prediction = ["1.00", "2.50", "03.5", "1"] * 9, ["1.0", "2.5", "3.5", "1.0"] * 9
    report = ff.evaluate(truth=truth, prediction=prediction)
    assert value(report, "mae") == 0
    assert "for codes, add --task multiclass" in report.about.notes[-1]


@pytest.mark.parametrize("score", [["0", "1"], ["1"], ["logit_0", "logit_1"]])
def test_score_columns_may_be_named_by_number(score):
    rows = {"y": Y, "0": 1 - P, "1": P, "logit_0": np.log(1 - P), "logit_1": np.log(P)}
    report = ff.evaluate(rows, truth="y", score=score)
    assert value(report, "roc_auc") == pytest.approx(metrics.roc_auc_score(Y, P))


@pytest.mark.parametrize("classes", [2, 3, 20])
@pytest.mark.parametrize("written", [int, "LABEL_{}".format])
def test_classes_must_be_counted_alike_in_both_columns(classes, written):
    truth = np.arange(200) % classes
    guess = np.where(np.arange(200) < 140, truth, generator().integers(classes, size=200))
    prediction = [written(one) for one in guess]
    report = ff.evaluate(truth=truth, prediction=prediction)
    assert value(report, "accuracy") == pytest.approx(np.mean(truth == guess))
    for shift in (1, -1):
        with pytest.raises(ff.InputError, match=f"counted from 0, but the truth's from {shift}"):
            ff.evaluate(truth=truth + shift, prediction=prediction)


def test_an_abstention_below_the_classes_is_no_shift():
    truth = np.arange(90) % 3
    report = ff.evaluate(truth=truth, prediction=np.where(truth == 2, -1, truth))
    assert value(report, "accuracy") == pytest.approx(2 / 3)


def test_a_column_numbered_from_0_does_not_name_a_label_counted_from_1():
    rows = pd.DataFrame({"y": Y + 1, "p_0": 1 - P, "p_1": P})
    with pytest.raises(ff.InputError, match="score='p_1', positive=2"):
        ff.evaluate(rows, truth="y", score="p_1")
    for report in (
        ff.evaluate(rows, truth="y", score="p_1", positive=2),
        ff.evaluate(rows, truth="y", score="p_0", positive=1),
        ff.evaluate({"y": Y + 1, "p_1": 1 - P, "p_2": P}, truth="y", score="p_1"),
    ):
        assert value(report, "roc_auc") == pytest.approx(metrics.roc_auc_score(Y, P))


@pytest.mark.parametrize("word", ["Pending", "unresolved", "?", "1:?"])
def test_a_truth_that_is_not_known_yet_is_no_class(word):
    truth, guess = ["fraud", "ok", word] * 20, ["fraud", "ok", "ok"] * 20
    for output in ({"prediction": guess}, {"score": P}, {"score": {"fraud": P, "ok": 1 - P}}):
        with pytest.raises(ff.InputError, match="blank those cells"):
            ff.evaluate(truth=truth, **output)
    for report in (
        ff.evaluate(truth=truth, prediction=guess, classes=truth[:3]),
        ff.evaluate(truth=truth, prediction=[*guess[:-1], word]),
        ff.evaluate(truth=truth, score=dict.fromkeys(truth[:3], P)),
    ):
        assert len(report.classes) == 3
    assert ff.evaluate(truth=["done", word] * 30, score=P, positive="done").rows == 60


@pytest.mark.parametrize("labels", [["0", "1"], ["yes", "no"], ["0", "1", "2"], list("abc")])
def test_the_word_suggested_for_a_blank_answer_counts_as_wrong(labels):
    truth = labels * 10
    with pytest.raises(ff.InputError, match="count as wrong") as error:
        ff.evaluate(truth=truth, prediction=[None, *truth[1:]])
    report = ff.evaluate(truth=truth, prediction=[error.value.fix.split("'")[1], *truth[1:]])
    assert value(report, "accuracy") == pytest.approx(1 - 1 / len(truth))

"""Cross-validation and fitted models, against scikit-learn's own loops."""

import io
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats
from simulated import codes
from sklearn import model_selection as sk
from sklearn.cluster import KMeans
from sklearn.datasets import make_classification, make_regression
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import (
    accuracy_score,
    average_precision_score,
    log_loss,
    recall_score,
    roc_auc_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff

X, Y = make_classification(400, 6, weights=[0.7], flip_y=0.1, random_state=1)
WORDS = np.where(Y, "fraud", "ok")
FOLDS = sk.StratifiedKFold(5, shuffle=True, random_state=0)


class Stump:
    """Only fit and predict, with nothing from scikit-learn."""

    def fit(self, X, y):
        self.column = np.abs(np.corrcoef(X.T, y)[-1, :-1]).argmax()
        self.sign = np.sign(np.corrcoef(X[:, self.column], y)[0, 1])

    def predict(self, X):
        return (X[:, self.column] * self.sign > 0).astype(int)


def by_fold(report, name):
    return [fold.metrics[name].value for fold in report.folds.folds]


def test_folds_means_and_training_scores_match_sklearn():
    report = ff.cross_validate(LogisticRegression(), X, Y)
    names = ["roc_auc", "recall", "accuracy"]
    theirs = sk.cross_validate(
        LogisticRegression(), X, Y, cv=FOLDS, scoring=names, return_train_score=True
    )
    for name in names:
        tests, across = theirs[f"test_{name}"], report.folds.metrics[name]
        assert by_fold(report, name) == pytest.approx(tests)
        assert across.spread == pytest.approx(tests.std(ddof=1))
        assert across.gap == pytest.approx(theirs[f"train_{name}"].mean() - tests.mean())
    tests = theirs["test_recall"]
    margin = stats.t.ppf(0.975, 4) * np.sqrt(tests.var(ddof=1) * (1 / 5 + 1 / 4))
    assert report.folds.metrics["recall"].mean.low == pytest.approx(tests.mean() - margin, abs=1e-5)
    idle = sk.cross_val_score(DummyClassifier(), X, Y, cv=FOLDS).mean()
    assert report.folds.metrics["accuracy"].mean.baseline == pytest.approx(idle)
    pooled = sk.cross_val_predict(LogisticRegression(), X, Y, cv=FOLDS, method="predict_proba")
    assert report.metrics["log_loss"].value == pytest.approx(log_loss(Y, pooled))
    assert not {"overfit", "unstable-folds"} & codes(report)


def test_repeats_add_folds_but_no_rows():
    once, thrice = (ff.cross_validate(LogisticRegression(), X, Y, repeats=n) for n in (1, 3))
    assert (thrice.rows, len(thrice.folds.folds), thrice.folds.repeats) == (400, 15, 3)
    assert thrice.metrics["roc_auc"] == once.metrics["roc_auc"]
    assert len(set(by_fold(thrice, "brier"))) == 15


@pytest.mark.parametrize(
    "cv", [sk.TimeSeriesSplit(4), sk.ShuffleSplit(6, test_size=0.2, random_state=0)]
)
def test_splitters_that_do_not_hold_each_row_out_once(cv):
    inputs, truth = make_regression(200, 3, noise=20, random_state=0)
    weight = np.linspace(1, 2, 200)
    report = ff.cross_validate(LinearRegression(), inputs, truth, cv=cv, by={"half": weight > 1.5})
    scores = sk.cross_val_score(LinearRegression(), inputs, truth, cv=cv, scoring="r2")
    assert by_fold(report, "r2") == pytest.approx(scores)
    assert report.rows == len({row for _, test in cv.split(inputs) for row in test}) < 200
    assert sum(one.rows for one in report.slices) == report.rows
    worst = report.worst_rows[0]
    assert worst.truth == truth[worst.id - 1]
    assert f"No fold held out {200 - report.rows} rows" in report.to_text()


def test_index_pairs_and_masks():
    first = np.arange(400) < 150
    report = ff.cross_validate(
        LogisticRegression(), X, Y, cv=[(first, ~first), (range(150, 400), range(150))]
    )
    assert [(fold.rows, fold.training_rows) for fold in report.folds.folds] == [
        (250, 150),
        (150, 250),
    ]


def test_groups_stay_whole_and_become_clusters():
    customer = np.repeat([f"c{n}" for n in range(100)], 4)
    inputs = np.repeat(X[:100], 4, axis=0)
    truth = np.repeat(np.random.default_rng(0).random(100) < 0.5, 4)
    leaky = ff.cross_validate(DecisionTreeClassifier(), inputs, truth)
    honest = ff.cross_validate(DecisionTreeClassifier(), inputs, truth, groups=customer)
    assert honest.metrics["accuracy"].value < 0.7 < 0.95 < leaky.metrics["accuracy"].value
    assert honest.about.resampled == ("clusters",)
    assert "overfit" in codes(honest)
    assert "scored-on-training-rows" in codes(leaky) - codes(honest)
    with pytest.raises(ff.InputError, match="whose group it also trains on"):
        ff.cross_validate(DecisionTreeClassifier(), inputs, truth, groups=customer, cv=FOLDS)


@pytest.mark.parametrize(
    ("inputs", "truth"),
    [
        (
            pd.DataFrame(X, index=np.arange(400)[::-1]),
            pd.Series(WORDS, np.arange(400)[::-1], "category"),
        ),
        (pl.DataFrame(X), pl.Series("label", WORDS)),
        (sparse.coo_matrix(X), WORDS[:, None]),
        (X.tolist(), WORDS.tolist()),
    ],
    ids=["pandas", "polars", "sparse", "lists"],
)
def test_any_container_and_text_labels(inputs, truth):
    report = ff.cross_validate(
        LogisticRegression(), inputs, truth, positive="fraud", cv=sk.KFold(3)
    )
    expected = sk.cross_val_score(LogisticRegression(), X, Y, cv=sk.KFold(3), scoring="recall")
    assert by_fold(report, "recall") == pytest.approx(expected)


def test_roles_may_name_columns_of_x():
    frame = (
        pd.DataFrame(X).add_prefix("x").assign(amount=np.arange(400) % 7 + 1.0, side=X[:, 0] > 0)
    )
    costs = ff.Costs(miss="amount", flag=1)
    report = ff.cross_validate(LogisticRegression(), frame, Y, costs=costs, by="side")
    flagged = sk.cross_val_predict(LogisticRegression(), frame, Y, cv=FOLDS) == 1
    bill = flagged.sum() + frame.amount[(Y == 1) & ~flagged].sum()
    assert report.metrics["cost"].value == sum(by_fold(report, "cost")) == bill
    assert report.folds.metrics["cost"].mean.value == pytest.approx(bill)
    assert [one.column for one in report.slices] == ["side", "side"]


def test_a_leaked_column_is_named():
    frame = pl.DataFrame(X).with_columns(refund=Y * 10.0)
    report = ff.cross_validate(LogisticRegression(), frame, Y)
    assert [one.column for one in report.hygiene.giveaways] == ["refund"]


@pytest.mark.parametrize("positive", ["fraud", "ok"])
def test_a_decision_function_is_turned_to_the_positive_class(positive):
    report = ff.cross_validate(RidgeClassifier(), X, WORDS, positive=positive, cv=sk.KFold(3))
    for name in ("roc_auc", "accuracy"):
        expected = sk.cross_val_score(RidgeClassifier(), X, Y, cv=sk.KFold(3), scoring=name)
        assert by_fold(report, name) == pytest.approx(expected)
    assert report.metrics["brier"].undefined


def test_a_plain_object_that_only_predicts():
    stump = Stump()
    report = ff.cross_validate(stump, X, Y)
    assert (report.task, report.about.from_labels, vars(stump)) == ("binary", True, {})
    assert report.metrics["balanced_accuracy"].low > 0.6


def test_a_precomputed_kernel():
    report = ff.cross_validate(SVC(kernel="precomputed"), X @ X.T, Y)
    assert by_fold(report, "accuracy") == pytest.approx(
        sk.cross_val_score(SVC(kernel="linear"), X, Y, cv=FOLDS)
    )


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier()])
def test_a_class_that_a_fold_never_trains_on(model):
    truth = np.array(["lone", *WORDS[1:]])
    report = ff.cross_validate(model, X, truth, cv=sk.KFold(4))
    expected = sk.cross_val_score(model, X, truth, cv=sk.KFold(4))
    assert by_fold(report, "accuracy") == pytest.approx(expected)
    assert report.classes == ("fraud", "lone", "ok")
    assert ff.cross_validate(model, X, truth).rows == 400


def test_the_same_call_gives_the_same_report_in_any_number_of_jobs(tmp_path):
    from joblib import parallel_config

    model = make_pipeline(StandardScaler(), RandomForestClassifier(5))
    report = ff.cross_validate(model, X, Y, cv=3)
    with parallel_config("threading"):
        assert ff.cross_validate(model, X, Y, cv=3, n_jobs=2) == report
    assert ff.cross_validate(model, X, Y, cv=3, seed=1) != report
    assert ff.load(report.save(tmp_path / "cv.json")) == report


def test_estimators_are_compared_on_the_same_folds():
    models = {"dummy": DummyClassifier(), "logistic": LogisticRegression()}
    comparison = ff.cross_validate(models, X, Y)
    assert (comparison.verdict, comparison.winner) == ("better", "logistic")
    dummy, logistic = (sk.cross_val_score(model, X, Y, cv=FOLDS) for model in models.values())
    gains = logistic - dummy
    statistic = gains.mean() / np.sqrt(gains.var(ddof=1) * (1 / 5 + 1 / 4))
    [row] = (row for row in comparison.differences if row.metric == "accuracy")
    assert (row.value, row.p_value) == pytest.approx((gains.mean(), 2 * stats.t.sf(statistic, 4)))
    twins = ff.cross_validate([LogisticRegression(), LogisticRegression()], X, Y, cv=3)
    assert list(twins.models) == ["LogisticRegression (1)", "LogisticRegression (2)"]
    assert twins.verdict == "not proven"


def test_progress_shows_only_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for terminal in (False, True):
        stream = io.StringIO()
        stream.isatty = lambda terminal=terminal: terminal
        monkeypatch.setattr(sys, "stderr", stream)
        ff.cross_validate(DummyClassifier(), X, Y, cv=2)
        assert ("Fitting folds" in stream.getvalue()) == terminal


class Unfittable(LogisticRegression):
    def fit(self, X, y):
        raise RuntimeError("no luck")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, r"Unfittable on fold 1\.\nFound: RuntimeError: no luck"),
        ({"y": WORDS}, "which class .* is the positive one"),
        ({"y": Y[:-1]}, "different lengths"),
        ({"y": "label"}, "one true value for each row"),
        ({"y": [None, *Y[1:]]}, "y has no value in 1 row"),
        ({"y": Y * 0}, "only one class"),
        ({"X": pd.DataFrame(X), "y": pd.Series(Y)[::-1]}, "indexes"),
        ({"X": pd.DataFrame(X), "y": pd.DataFrame(Y)[::-1]}, "indexes"),
        ({"estimator": KMeans(2)}, "predicts clusters"),
        ({"X": "data.csv"}, "X cannot be a str"),
        ({"groups": Y[:9]}, "different lengths"),
        ({"cv": 1}, "cannot be split"),
        ({"cv": 500}, "cannot be split"),
        ({"cv": 2.5}, "cv cannot be"),
        ({"cv": [([0, 1], [1, 2])] * 2}, "also trains on"),
        ({"cv": [([0, 1], [999])] * 2}, "cannot be split"),
        ({"cv": FOLDS, "repeats": 2}, "repeats= needs"),
        ({"repeats": 10**9}, "2 to 2,000 folds"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"tolerance": 1}, "applies to regression"),
        ({"estimator": LogisticRegression}, "is a class"),
        ({"estimator": StandardScaler()}, r"needs fit\(\) and predict\(\)"),
        ({"estimator": [Unfittable(), LinearRegression()]}, "cannot be compared"),
    ],
)
def test_bad_input_is_refused_before_any_fitting(changes, message):
    with pytest.raises(ff.InputError, match=message):
        ff.cross_validate(**{"estimator": Unfittable(), "X": X, "y": Y, **changes})


def test_without_sklearn_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ff.InputError, match=r"\[sklearn\]"):
        ff.cross_validate(Stump(), X, Y)


def test_a_fitted_model_gives_the_report_of_its_scores():
    model = LogisticRegression().fit(X, WORDS)
    report = ff.evaluate(model=model, X=X, truth=WORDS, positive="fraud", threshold=0.3)
    fraud = model.predict_proba(X)[:, 0]
    assert report.metrics["average_precision"].value == pytest.approx(
        average_precision_score(Y, fraud)
    )
    assert report.metrics["recall"].value == pytest.approx(recall_score(Y, fraud >= 0.3))
    assert not ff.evaluate(model=model, X=X, truth=WORDS, positive="fraud").about.from_labels


def test_a_fitted_model_keeps_its_own_cut():
    model = sk.FixedThresholdClassifier(LogisticRegression(), threshold=0.1).fit(X, Y)
    metrics = ff.evaluate(model=model, X=X, truth=Y).metrics
    assert metrics["accuracy"].value == pytest.approx(accuracy_score(Y, model.predict(X)))
    assert metrics["roc_auc"].value == pytest.approx(roc_auc_score(Y, model.predict_proba(X)[:, 1]))


@pytest.mark.parametrize("kind", [LogisticRegression, RidgeClassifier])
@pytest.mark.parametrize("labels", [(0, 1), (False, True), (2, 1), ("ok", "fraud")])
def test_a_fitted_model_keeps_the_pandas_index_of_x(kind, labels):
    frame, truth = pd.DataFrame(X), pd.Series(np.array(labels)[Y])
    model = kind().fit(frame, truth)
    report = ff.evaluate(model=model, X=frame, truth=truth, positive=labels[1])
    assert report.metrics["roc_auc"].value == pytest.approx(
        roc_auc_score(Y, kind().fit(X, Y).decision_function(X))
    )
    with pytest.raises(ff.InputError, match="indexes"):
        ff.evaluate(model=model, X=frame, truth=truth[::-1], positive=labels[1])


def test_scores_for_pairs_of_classes_are_not_taken_for_class_scores():
    truth = Y + (X[:, 0] > 1)
    model = sk.GridSearchCV(SVC(decision_function_shape="ovo"), {"C": [1]}).fit(X, truth)
    report = ff.evaluate(model=model, X=X, truth=truth)
    assert report.about.output_range is None
    assert report.metrics["accuracy"].value == pytest.approx(model.score(X, truth))


@pytest.mark.parametrize("table", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_oversampled_rows_are_seen_rows_but_rows_equal_by_chance_are_not(table):
    def stopped(inputs, truth):
        report = ff.cross_validate(DummyClassifier(), table(inputs), truth, cv=2)
        return "scored-on-training-rows" in codes(report)

    rows = np.append(np.arange(400), np.flatnonzero(Y))
    assert stopped(X[rows], Y[rows])
    assert not stopped(X.round(), X[:, 0] > 0)
    assert not stopped(np.tile(X[:100], (4, 1)), Y)


def test_a_model_that_saw_one_class_gives_no_chance_of_the_other():
    model = DecisionTreeClassifier().fit(X, Y * 0)
    assert ff.evaluate(model=model, X=X, truth=Y).metrics["brier"].undefined
    brier = ff.evaluate(model=model, X=X, truth=Y, classes=[0, 1]).metrics["brier"]
    assert brier.value == pytest.approx(Y.mean())


def test_a_fitted_regressor_of_whole_numbers_is_a_regression():
    assert ff.evaluate(model=LinearRegression().fit(X, Y), X=X, truth=Y).task == "regression"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": LogisticRegression(), "X": X}, "NotFittedError"),
        ({"model": LogisticRegression().fit(X, Y), "X": X[:, :2]}, "could not predict"),
        ({"model": LogisticRegression()}, "go together"),
        ({"model": LogisticRegression(), "X": X, "score": Y}, "Both a model and its predictions"),
        ({"model": LinearRegression().fit(X, X[:, :2]), "X": X}, "several values"),
    ],
)
def test_a_model_that_cannot_be_used(arguments, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(truth=Y, **arguments)

"""Models that hold other models: frozen, stacked, searched, or with margins for pairs."""

import numpy as np
import pytest
from sklearn import model_selection as sk
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    BaggingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
)
from sklearn.feature_selection import RFE, RFECV, SelectFromModel, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LassoCV, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, TargetEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff

X, Y = make_classification(180, 5, flip_y=0.2, random_state=2)
GROUPS = np.arange(180) // 6
TREE = DecisionTreeClassifier(random_state=0).fit(X, Y)
FROZEN = FrozenEstimator(TREE)


class Holder:
    """Nothing from scikit-learn, around a model that is."""

    def __init__(self, model, refit=True):
        self.model, self.refit = model, refit

    def fit(self, X, y):
        self.rate = y.mean()
        if self.refit:
            self.model.fit(X, y)
        return self

    def predict(self, X):
        return self.model.predict(X)


class Nearest:
    """The nearest neighbour among the rows of the last fit, or of every fit."""

    def __init__(self, forgets):
        self.forgets, self.rows, self.labels = forgets, [], []

    def fit(self, X, y):
        if self.forgets:
            self.rows, self.labels = [], []
        self.rows += list(X)
        self.labels += list(y)
        return self

    def predict(self, X):
        distances = ((X[:, None] - np.array(self.rows)) ** 2).sum(-1)
        return np.array(self.labels)[distances.argmin(1)]


class Lookup:
    """It remembers the label of every row that it was ever fitted on."""

    def __init__(self):
        self.seen = {}

    def fit(self, X, y):
        self.seen |= dict(zip(X[:, 0].tolist(), y.tolist(), strict=True))
        return self

    def predict(self, X):
        return [self.seen.get(key, 0) for key in X[:, 0].tolist()]


class Descending:
    """It starts from weights that say nothing, and each fit goes on from where it is."""

    def __init__(self):
        self.weights = 0.01 * (np.arange(5) == abs((Y - 0.5) @ X).argmin())

    def fit(self, X, y):
        self.weights = self.weights + (y - 0.5) @ X / len(X)
        return self

    def predict(self, X):
        return (X @ self.weights > 0) * 1


class Rule:
    """A baseline that learns nothing."""

    def __init__(self):
        self.settings = {"column": int(np.argmax((Y - 0.5) @ X))}

    def fit(self, X, y):
        return self

    def predict(self, X):
        return (X[:, self.settings["column"]] > 0) * 1


def after(step):
    return make_pipeline(step, LogisticRegression())


PREFIT = {
    "alone": FROZEN,
    "last step": make_pipeline(StandardScaler(), FROZEN),
    "calibrated": CalibratedClassifierCV(FROZEN),
    "tuned": sk.TunedThresholdClassifierCV(TREE, cv="prefit", refit=False),
    "one voter": VotingClassifier([("a", LogisticRegression()), ("b", FROZEN)]),
    "stack": StackingClassifier([("a", TREE)], cv="prefit"),
    "in a grid": sk.GridSearchCV(after(StandardScaler()), {"logisticregression": [FROZEN]}),
    "selector": after(FrozenEstimator(SelectKBest(k=2).fit(X, Y))),
    "prefit selector": after(SelectFromModel(TREE, prefit=True)),
    "target encoder": after(FrozenEstimator(TargetEncoder().fit(X.round(), Y))),
    "its method": after(FunctionTransformer(TREE.predict_proba)),
    "in a function": after(FunctionTransformer(lambda X: TREE.predict_proba(X) / 2)),
    "never refitted": Holder(TREE, refit=False),
    "warm start": Holder(RandomForestClassifier(3, warm_start=True)).fit(X, Y),
    "keeps its rows": Nearest(forgets=False).fit(X, Y),
    "keeps a table": Lookup().fit(X, Y),
    "keeps its weights": Descending().fit(X, Y),
    "inside a pipeline": make_pipeline(StandardScaler(), Descending().fit(X, Y)),
    "second of two": [LogisticRegression(), FROZEN],
}


@pytest.mark.parametrize("model", PREFIT.values(), ids=PREFIT)
def test_what_was_learned_from_the_truth_may_not_reach_a_fold(model):
    with pytest.raises(ff.InputError, match=r"already fitted(.|\n)*pass it unfitted"):
        ff.cross_validate(model, X, Y, cv=2)


SOUND = {
    "fitted": TREE,
    "warm start, cloned": RandomForestClassifier(5, warm_start=True).fit(X, Y),
    "frozen embedding": after(FrozenEstimator(make_pipeline(StandardScaler(), PCA(3)).fit(X))),
    "refitted, unseeded": Holder(DecisionTreeClassifier(splitter="random")).fit(X, Y),
    "forgets": Nearest(forgets=True).fit(X, Y),
    "untrained weights": Descending(),
    "a fixed rule": Rule(),
    "never fitted": Nearest(forgets=False),
}


@pytest.mark.parametrize("model", SOUND.values(), ids=SOUND)
def test_a_model_that_starts_afresh_is_cross_validated(model):
    assert 0.5 < ff.cross_validate(model, X, Y, cv=2).metrics["accuracy"].value < 0.9


def test_a_stack_gains_its_methods_by_fitting():
    stack = StackingClassifier([("a", LogisticRegression())], cv=2)
    report = ff.cross_validate(stack, X, Y, cv=sk.KFold(2), threshold=0.3, capacity=20)
    pooled = sk.cross_val_predict(stack.fit(X, Y), X, Y, cv=sk.KFold(2))
    assert report.metrics["roc_auc"].value > roc_auc_score(Y, pooled)
    assert not report.about.from_labels
    regressor = make_pipeline(StandardScaler(), StackingRegressor([("a", Ridge())], cv=2))
    assert ff.cross_validate(regressor, X, X[:, 0], cv=2).metrics["r2"].value > 0.9
    with pytest.raises(ff.InputError, match="predict"):
        ff.cross_validate(make_pipeline(StandardScaler()), X, Y, cv=2)


class Watched(sk.GroupKFold):
    """The last column of X holds each row's group."""

    calls = 0

    def split(self, X, y=None, groups=None):
        Watched.calls += 1
        assert np.array_equal(groups, X[:, -1].round())
        return super().split(X, y, groups)


def search(model, cv):
    return sk.GridSearchCV(model, {}, cv=cv, error_score="raise")


NESTED = {
    "search": search(RidgeClassifier(), Watched(2)),
    "in a pipeline": make_pipeline("passthrough", search(RidgeClassifier(), Watched(2))),
    "calibrator": CalibratedClassifierCV(RidgeClassifier(), cv=Watched(2)),
    "stack": StackingClassifier([("a", RidgeClassifier())], cv=Watched(2)),
    "selector": RFECV(RidgeClassifier(), cv=Watched(2), step=5),
    "threshold": sk.TunedThresholdClassifierCV(RidgeClassifier(), cv=Watched(2), thresholds=3),
    "lasso": LassoCV(cv=Watched(2), alphas=[0.1]),
    "twice": search(CalibratedClassifierCV(RidgeClassifier(), cv=Watched(2)), Watched(2)),
    "under plain folds": search(CalibratedClassifierCV(RidgeClassifier(), cv=Watched(2)), 2),
}


@pytest.mark.parametrize("model", NESTED.values(), ids=NESTED)
def test_an_inner_splitter_gets_the_groups_of_its_own_rows(model):
    before = Watched.calls
    report = ff.cross_validate(model, np.column_stack([X, GROUPS]), Y, groups=GROUPS, cv=2)
    assert report.rows == 180
    assert Watched.calls >= before + 2


def pairwise():
    return SVC(kernel="linear", decision_function_shape="ovo")


class Opaque:
    """It does not say how its margins are laid out."""

    def fit(self, X, y):
        self.model = pairwise().fit(X, y)
        self.classes_ = self.model.classes_
        self.margins, self.labels = self.model.decision_function(X), self.model.predict(X)
        del self.model
        return self

    def predict(self, X):
        return self.labels

    def decision_function(self, X):
        return self.margins


@pytest.mark.parametrize("classes", [3, 4])
def test_margins_of_pairs_are_told_from_scores_of_classes(classes):
    inputs, truth = make_classification(150, 8, n_informative=5, n_classes=classes, random_state=1)
    truth = np.array(list("dcba"))[truth]

    def area(model):
        report = ff.evaluate(model=model.fit(inputs, truth), X=inputs, truth=truth)
        return report.metrics["macro_roc_auc"].value if report.about.output_range else None

    searched = search(make_pipeline(StandardScaler(), RFE(pairwise(), step=4)), 2)
    assert [area(model) for model in (searched, Opaque())] == [None, None]
    assert ff.cross_validate(searched, inputs, truth, cv=2).about.output_range is None
    for model in (
        SVC(kernel="linear"),
        OneVsRestClassifier(pairwise()),
        OneVsOneClassifier(pairwise()),
        BaggingClassifier(pairwise(), 3, random_state=0),
        StackingClassifier([("a", pairwise())], RidgeClassifier(), cv=2),
    ):
        assert area(model) > 0.7

"""The functions inside scikit-learn's own tools."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn import metrics as theirs
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score

from fourfold import metrics as ours

PROBA = {"response_method": "predict_proba"}


def folds(function, model, features, target, options):
    scorer = pickle.loads(pickle.dumps(theirs.make_scorer(function, **options)))
    return cross_val_score(model, features, target, scoring=scorer, cv=3, error_score="raise")


@pytest.mark.parametrize(
    ("name", "labels", "options"),
    [
        ("f1_score", ["fraud", "ok"], {"pos_label": "fraud"}),
        ("fbeta_score", ["a", "b", "c"], {"beta": 2, "average": "macro"}),
        ("roc_auc_score", [0, 1], {"response_method": "decision_function"}),
        ("roc_auc_score", [1, 2], PROBA),
        ("roc_auc_score", ["no", "yes"], PROBA),
        ("roc_auc_score", ["c", "a", "b"], {**PROBA, "multi_class": "ovo"}),
        ("average_precision_score", ["fraud", "ok"], {**PROBA, "pos_label": "fraud"}),
        ("brier_score_loss", ["fraud", "ok"], {**PROBA, "pos_label": "fraud"}),
        ("log_loss", ["c", "a", "b"], {**PROBA, "greater_is_better": False}),
        ("r2_score", [1.5, 2.5, 7.0], {}),
    ],
)
def test_a_pickled_scorer_scores_folds_as_scikit_learns_does(name, labels, options):
    features, codes = make_classification(
        90, n_informative=4, n_classes=len(labels), random_state=0
    )
    model = LinearRegression() if name == "r2_score" else LogisticRegression()
    given = model, features, np.array(labels)[codes], options
    np.testing.assert_allclose(
        folds(getattr(ours, name), *given), folds(getattr(theirs, name), *given)
    )


@pytest.mark.parametrize("name", ["roc_auc_score", "log_loss"])
@pytest.mark.parametrize("positive", ["fraud", "ok"])
def test_pos_label_picks_the_scorers_column_too(name, positive):
    features, codes = make_classification(90, random_state=0)
    given = LogisticRegression(), features, np.array(["ok", "fraud"])[codes]
    np.testing.assert_allclose(
        folds(getattr(ours, name), *given, {**PROBA, "pos_label": positive}),
        folds(getattr(theirs, name), *given, PROBA),
    )


def test_only_numpy_is_loaded():
    script = (
        "import sys; from fourfold.metrics import f1_score;"
        "f1_score(['a', 'b'], ['a', 'b'], average='macro'); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"polars", "narwhals", "pandas", "scipy", "sklearn", "rich"}

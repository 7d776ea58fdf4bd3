"""Each function gives scikit-learn's values, shapes and types wherever the metric is defined."""

import inspect

import numpy as np
import pytest
from sklearn import metrics as theirs

from fourfold import metrics as ours

FUNCTIONS = [name for name in ours.__all__ if name.islower()]
SEEDS = range(4)
LABELLINGS = {
    "from zero": lambda codes: codes,
    "signed": lambda codes: (2 * codes - 1).astype(np.int8),
    "offset": lambda codes: (codes + 250).astype(np.uint16),
    "sparse": lambda codes: codes * 10**11 + 1,
    "float": lambda codes: codes.astype(float),
    "unicode": lambda codes: np.char.add("class ", codes.astype(str)),
    "object": lambda codes: np.char.add("é", codes.astype(str)).astype(object),
}
SCORES = {
    "distinct": lambda rng, raw: 1 / (1 + np.exp(-raw)),
    "negative": lambda rng, raw: raw,
    "float32": lambda rng, raw: raw.astype(np.float32),
    "few ties": lambda rng, raw: np.where(rng.random(len(raw)) < 0.015, raw.round(1), raw),
    "many ties": lambda rng, raw: raw.round(4),
    "some values": lambda rng, raw: (raw * 2).round(2),
    "few values": lambda rng, raw: raw.round(1),
    "few float32": lambda rng, raw: raw.round(1).astype(np.float32),
    "few with strays": lambda rng, raw: np.where(rng.random(len(raw)) < 0.02, raw, raw.round()),
    "sorted": lambda rng, raw: np.sort(raw),
    "falling": lambda rng, raw: np.sort(raw)[::-1],
    "sorted with ties": lambda rng, raw: np.sort(raw).round(4),
    "integers": lambda rng, raw: (raw * 3).astype(int),
    "huge integers": lambda rng, raw: (raw * 3).astype(int) + 2**60,
    "wide": lambda rng, raw: raw * 10.0 ** rng.integers(-300, 300, len(raw)),
}


def agree(name, *args, tolerance=1e-10, **options):
    same(getattr(ours, name)(*args, **options), getattr(theirs, name)(*args, **options), tolerance)


def same(got, wanted, tolerance):
    if isinstance(wanted, dict):
        assert list(got) == list(wanted)
        same(tuple(got.values()), tuple(wanted.values()), tolerance)
    elif isinstance(wanted, tuple):
        for part, other in zip(got, wanted, strict=True):
            same(part, other, tolerance)
    elif wanted is None or isinstance(wanted, str):
        assert got == wanted
    else:
        assert type(got) is (float if isinstance(wanted, float) else np.ndarray)
        np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=1e-13, strict=True)


def weightings(rng, rows):
    return [None, rng.integers(1, 9, rows) / 4]


def classified(rng, rows, classes):
    truth = rng.permutation(rows) % classes
    prediction = np.where(rng.random(rows) < 0.6, truth, rng.integers(0, classes, rows))
    prediction[:classes] = truth[:classes] = np.arange(classes)
    return truth, prediction


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_argument_is_taken_in_the_same_place_with_the_same_default(name):
    mine = list(inspect.signature(getattr(ours, name)).parameters.values())
    wanted = inspect.signature(getattr(theirs, name)).parameters.values()
    assert len(FUNCTIONS) == 24
    assert len(mine) >= len(wanted)
    for got, other in zip(mine, wanted, strict=False):
        assert (got.name, got.kind) == (other.name, other.kind)
        # From scikit-learn 1.10, average="warn" acts as None and announces a change.
        default = None if (other.name, other.default) == ("average", "warn") else other.default
        assert repr(got.default) == repr(default) or got.name == "force_finite"


@pytest.mark.filterwarnings("ignore:The default value of `average` will change:FutureWarning")
@pytest.mark.parametrize("labelling", LABELLINGS)
@pytest.mark.parametrize(("rows", "classes"), [(30, 2), (200, 5), (900, 300)])
def test_count_metrics(labelling, rows, classes):
    rng = np.random.default_rng(rows)
    truth, prediction = map(LABELLINGS[labelling], classified(rng, rows, classes))
    for weight in weightings(rng, rows):
        for name in (
            "confusion_matrix",
            "accuracy_score",
            "balanced_accuracy_score",
            "matthews_corrcoef",
            "cohen_kappa_score",
            "classification_report",
            "precision_recall_fscore_support",
        ):
            agree(name, truth, prediction, sample_weight=weight)
        options = {"pos_label": truth[0]} if classes == 2 else {"average": "weighted"}
        for name in ("precision_score", "recall_score", "f1_score"):
            agree(name, truth, prediction, sample_weight=weight, **options)


@pytest.mark.parametrize("labelling", ["from zero", "signed", "offset", "sparse", "unicode"])
@pytest.mark.parametrize("classes", [2, 40])
def test_a_class_seen_once_late_in_many_rows_is_counted(labelling, classes):
    rng = np.random.default_rng(classes)
    truth, prediction = classified(rng, 40_000, classes)
    truth[-2], prediction[-4] = classes + 1, classes + 20
    truth, prediction = map(LABELLINGS[labelling], (truth, prediction))
    agree("confusion_matrix", truth, prediction)
    agree("confusion_matrix", truth, prediction, sample_weight=rng.random(40_000))


@pytest.mark.parametrize("seed", SEEDS)
def test_count_options(seed):
    rng = np.random.default_rng(seed)
    pair = classified(rng, 120, 7)
    for weight in [*weightings(rng, 120), rng.integers(1, 4, 120)]:
        given = {"sample_weight": weight}
        for labels in ([3, 0], [6, 2, 1, 0, 3], [9, 6, 5, 4, 3, 2, 1, 0], [1, 9]):
            agree("confusion_matrix", *pair, labels=labels, **given)
            for whole in (True, False):
                options = {"labels": labels, "zero_division": 1, "digits": 4, "output_dict": whole}
                agree("classification_report", *pair, **options, **given)
        for weights in (None, "linear", "quadratic"):
            agree("cohen_kappa_score", *pair, weights=weights, **given)
            agree("cohen_kappa_score", *pair, weights=weights, labels=[4, 1, 2], **given)
        for normalize in ("true", "pred", "all"):
            agree("confusion_matrix", *pair, normalize=normalize, **given)
        agree("accuracy_score", *pair, normalize=False, **given)
        agree("balanced_accuracy_score", *pair, adjusted=True, **given)
        agree("classification_report", *pair, target_names=[*"abcdef", "g" * 20], **given)


@pytest.mark.parametrize("zero_division", [0, 1, np.nan])
@pytest.mark.parametrize("average", [None, "micro", "macro", "weighted", "binary"])
def test_tiny_samples_with_zero_division(zero_division, average):
    rng = np.random.default_rng(0)
    for beta in (0, 0.5, 1, 2, np.inf) * 4:
        truth, prediction = rng.integers(
            0, 2 if average == "binary" else 4, (2, rng.integers(1, 7))
        )
        labels = rng.permutation(5)[:3] if rng.random() < 0.5 else None
        options = {"labels": labels, "average": average, "zero_division": zero_division}
        agree("fbeta_score", truth, prediction, beta=beta, **options)
        agree("precision_score", truth, prediction, **options)
        agree("recall_score", truth, prediction, **options)


@pytest.mark.parametrize("scoring", SCORES)
@pytest.mark.parametrize(("rows", "share"), [(9, 0.5), (2000, 0.5), (34_000, 0.01), (34_000, 0.5)])
def test_ranking_metrics_and_curves(scoring, rows, share):
    rng = np.random.default_rng(rows)
    truth = (rng.random(rows) < share).astype(int)
    truth[:2] = 0, 1
    score = SCORES[scoring](rng, rng.normal(truth))

    def agree_in_full(name, **options):
        """Given float32 scores, scikit-learn 1.10 also sums in float32, so it gets them widened."""
        if score.dtype != np.float32:
            return agree(name, truth, score, **options)
        got = getattr(ours, name)(truth, score, **options)
        got = (*got[:2], got[2].astype(float)) if isinstance(got, tuple) else got
        return same(got, getattr(theirs, name)(truth, score.astype(float), **options), 1e-10)

    for weight in weightings(rng, rows):
        for name in ("roc_auc_score", "average_precision_score"):
            agree_in_full(name, sample_weight=weight)
        agree_in_full("roc_auc_score", sample_weight=weight, max_fpr=rng.random())
        drop = bool(rng.integers(2)) if rows > 2000 else weight is None
        for name in ("roc_curve", "precision_recall_curve"):
            agree_in_full(name, sample_weight=weight, drop_intermediate=drop)


@pytest.mark.parametrize("rows", [2, 3, 5, 8, 13])
def test_tiny_tied_rankings_with_zero_weights(rows):
    rng = np.random.default_rng(rows)
    for _ in range(6):
        truth, score = rng.choice([-1, 1], rows), rng.choice([-1.5, -0.0, 0.0, 0.5], rows)
        weight = rng.integers(0, 3, rows)
        truth[:2], weight[:2] = (-1, 1), 1
        agree("roc_auc_score", truth, score, sample_weight=weight, max_fpr=0.5)
        agree("average_precision_score", truth, score, sample_weight=weight, pos_label=-1)
        for name in ("roc_curve", "precision_recall_curve"):
            agree(name, truth, score, sample_weight=weight, drop_intermediate=True)
            agree(name, truth, score, pos_label=-1, drop_intermediate=False)


@pytest.mark.parametrize("labelling", ["from zero", "sparse", "unicode", "object"])
def test_scores_for_many_classes(labelling):
    rng = np.random.default_rng(5)
    truth = LABELLINGS[labelling](classified(rng, 150, 4)[0])
    proba = rng.multinomial(20, [0.25] * 4, 150) / 20
    for weight in weightings(rng, 150):
        given = {"sample_weight": weight}
        for average in ("macro", "weighted", "micro", None):
            agree("roc_auc_score", truth, proba, multi_class="ovr", average=average, **given)
            agree("average_precision_score", truth, proba, average=average, **given)
        for half in ("auto", True, False):
            agree("brier_score_loss", truth, proba, scale_by_half=half, **given)
        agree("log_loss", truth, proba, **given)
        agree("log_loss", truth, proba, normalize=False, **given)
    for average in ("macro", "weighted"):
        agree("roc_auc_score", truth, proba, multi_class="ovo", average=average)


@pytest.mark.parametrize("pair", [(0, 1), (-1, 1), (False, True), (1, 2)])
@pytest.mark.parametrize("rows", [12, 40_000])
def test_binary_probabilities(pair, rows):
    rng = np.random.default_rng(rows)
    truth, proba = np.array(pair)[classified(rng, rows, 2)[0]], rng.random(rows).round(2)
    for weight in weightings(rng, rows):
        for given in (proba, proba[:, None], np.column_stack([1 - proba, proba])):
            agree("log_loss", truth, given, sample_weight=weight)
            agree("brier_score_loss", truth, given, sample_weight=weight)
        agree("brier_score_loss", truth, proba, pos_label=pair[0], scale_by_half=False)
    agree("brier_score_loss", truth, proba.astype(np.float32), tolerance=1e-5)


@pytest.mark.parametrize("rows", [2, 7, 100, 70_000, 70_001])
@pytest.mark.parametrize("kind", [float, np.float32, int])
def test_regression(rows, kind):
    rng = np.random.default_rng(rows)
    truth = (rng.permutation(rows) + 1 + rng.random(rows)).astype(kind)
    prediction = (truth + rng.normal(0, 5, rows)).astype(kind)
    tolerance = 1e-4 if kind is np.float32 else 1e-10
    lopsided = np.where(np.arange(rows) == 1, rows, rng.integers(0, 2, rows) + (rows < 9))
    for weight in [*weightings(rng, rows), lopsided]:
        for name in FUNCTIONS:
            if name.endswith(("_error", "r2_score")) and name != "max_error":
                agree(name, truth, prediction, sample_weight=weight, tolerance=tolerance)
    agree("max_error", truth, prediction, tolerance=tolerance)


def test_one_output_in_a_column_and_raw_values():
    truth, prediction = np.array([[1.0], [2.0], [4.0]]), [1.5, 2.0, 3.0]
    for name in FUNCTIONS:
        if "multioutput" in inspect.signature(getattr(ours, name)).parameters:
            agree(name, truth, prediction, multioutput="raw_values")
    agree("r2_score", truth, prediction, multioutput="variance_weighted")
    agree("r2_score", [2, 2], [2, 2], force_finite=True)
    agree("r2_score", [2, 2], [2, 3], force_finite=True)


def test_mixed_number_types_are_named_as_scikit_learn_names_them():
    agree("classification_report", [True, False, True], [1, 0, 0])
    agree("classification_report", [True, False, True], [True, False, False])
    agree("classification_report", [1, 0, 1], [1.0, 0.0, 0.0])

"""Laws that hold for every function, whatever holds the rows."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold
from fourfold import metrics

FUNCTIONS = [name for name in metrics.__all__ if name.islower()]
WEIGHTED = [name for name in FUNCTIONS if name != "max_error"]
HOLDERS = {
    "list": lambda values: values.tolist(),
    "column": lambda values: values[:, None],
    "strided": lambda values: np.repeat(values, 2)[::2],
    "big-endian": lambda values: values.astype(values.dtype.newbyteorder(">")),
    "objects": lambda values: values.astype(object),
    "pandas": lambda values: pd.Series(values, index=np.arange(len(values))[::-1]),
    "nullable": lambda values: pd.Series(values).convert_dtypes(),
    "frame": lambda values: pd.DataFrame({"a": values}),
    "category": lambda values: pd.Series(values, dtype="category"),
    "polars": pl.Series,
    "arrow": lambda values: pl.Series(values).to_arrow(),
}
TEXT_HOLDERS = {
    **HOLDERS,
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "reordered": lambda values: pd.Categorical(values, categories=["unused", "ok", "fraud"]),
    "polars categorical": lambda values: pl.Series(values, dtype=pl.Categorical),
    "polars enum": lambda values: pl.Series(values, dtype=pl.Enum(["unused", "ok", "fraud"])),
    "variable width": lambda values: values.astype("T"),
}


def rows_for(name, seed):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(60) % 2
    score = (0.2 * truth + 0.05 + 0.7 * rng.random(60)).round(1)
    second = list(inspect.signature(getattr(metrics, name)).parameters)[1]
    if name.endswith(("_error", "r2_score")):
        return truth + rng.integers(1, 9, 60), score * 9
    return truth, score if second in ("y_score", "y_proba") else (score >= 0.5).astype(int)


def measured(name, *rows, **options):
    """Every number in the answer, in one flat array."""
    extra = {"fbeta_score": {"beta": 2}, "classification_report": {"output_dict": True}}
    answer = getattr(metrics, name)(*rows, **options, **extra.get(name, {}))
    if isinstance(answer, dict):
        return pd.json_normalize(answer).to_numpy().ravel()
    return np.concatenate(answer) if isinstance(answer, tuple) else np.ravel(answer)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("seed", range(3))
def test_row_order_changes_nothing_and_the_input_is_left_alone(name, seed):
    rows, order = rows_for(name, seed), np.random.default_rng(seed).permutation(60)
    for column in rows:
        column.flags.writeable = False
    shuffled = measured(name, *(column[order] for column in rows))
    np.testing.assert_allclose(shuffled, measured(name, *rows), rtol=1e-12)


@pytest.mark.parametrize("name", WEIGHTED)
@pytest.mark.parametrize("seed", range(3))
def test_a_weight_is_a_repeated_row_and_zero_is_no_row(name, seed):
    rows, weight = rows_for(name, seed), np.random.default_rng(seed).integers(0, 4, 60)
    repeated = measured(name, *(column.repeat(weight) for column in rows))
    np.testing.assert_allclose(measured(name, *rows, sample_weight=weight), repeated, rtol=1e-12)


def test_the_matrices_of_two_parts_add_up_to_the_whole():
    truth, prediction = np.random.default_rng(0).integers(0, 6, (2, 40))
    parts = [
        metrics.confusion_matrix(truth[part], prediction[part], labels=range(6))
        for part in (slice(3), slice(3, None))
    ]
    np.testing.assert_array_equal(sum(parts), metrics.confusion_matrix(truth, prediction))


@pytest.mark.parametrize("holder", HOLDERS)
def test_any_holder_of_numbers_gives_the_same_answer(holder):
    for name in FUNCTIONS:
        rows = rows_for(name, 0)
        held = measured(name, *map(HOLDERS[holder], rows))
        np.testing.assert_allclose(held, measured(name, *rows), rtol=1e-12, err_msg=name)


@pytest.mark.parametrize("holder", TEXT_HOLDERS)
def test_any_holder_of_text_gives_the_same_answer(holder):
    truth = TEXT_HOLDERS[holder](np.array(["ok", "fraud", "ok", "ok", "fraud"]))
    prediction = ["ok", "fraud", "fraud", "ok", "unsure"]
    assert metrics.confusion_matrix(truth, prediction).tolist() == [[1, 0, 1], [1, 2, 0], [0, 0, 0]]
    assert metrics.roc_auc_score(truth, [1, 5, 4, 2, 3], pos_label="fraud") == pytest.approx(5 / 6)


def test_the_values_are_the_reports():
    truth, score = rows_for("roc_auc_score", 1)
    weight = 1 + np.arange(60) % 3
    report = fourfold.evaluate(truth=truth, score=score, weight=weight).metrics
    for key, function, given in [
        ("roc_auc", metrics.roc_auc_score, score),
        ("average_precision", metrics.average_precision_score, score),
        ("log_loss", metrics.log_loss, score),
        ("brier", metrics.brier_score_loss, score),
        ("mcc", metrics.matthews_corrcoef, score >= 0.5),
        ("balanced_accuracy", metrics.balanced_accuracy_score, score >= 0.5),
    ]:
        assert function(truth, given, sample_weight=weight) == pytest.approx(report[key].value)

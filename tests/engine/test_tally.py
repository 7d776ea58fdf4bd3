import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourfold.engine.memory import ArraySource
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import column
from fourfold.measures.catalog.counts import accuracy, f1, kappa, mcc, precision, recall
from fourfold.measures.catalog.ranking import average_precision, roc_auc

ROWS = st.lists(
    st.tuples(st.floats(allow_nan=False) | st.sampled_from([0.5, -0.0, 0.0]), st.booleans()),
    min_size=1,
    max_size=30,
)


def tally(rows, **extra):
    score, truth = map(np.array, zip(*rows, strict=True))
    source = ArraySource({"score": score, "truth": truth, **extra}, len(rows))
    return source.reduce({"score": column("score"), "positive": column("truth")})


@given(rows=ROWS, weighted=st.booleans())
def test_a_tally_counts_each_score_and_class_in_order(rows, weighted):
    found = tally(rows, **({"weight": np.full(len(rows), 2.0)} if weighted else {}))
    distinct = sorted(set(rows))
    assert list(zip(found["score"], found["positive"], strict=True)) == distinct
    assert found["weight"].tolist() == [rows.count(row) * (1 + weighted) for row in distinct]


@given(first=ROWS, second=ROWS)
def test_splitting_the_rows_never_changes_a_metric(first, second):
    together, merged = Ranking(tally(first + second)), Ranking(tally(first) + tally(second))
    for metric in (accuracy, precision, recall, f1, mcc, kappa):
        assert metric(merged.counts([0.5])) == pytest.approx(
            metric(together.counts([0.5])), nan_ok=True
        )
    for metric in (roc_auc, average_precision):
        assert metric(merged.steps) == pytest.approx(metric(together.steps), nan_ok=True)


def test_integer_keys_give_the_same_sums_dense_or_sparse():
    generator = np.random.default_rng(0)
    key, value = generator.integers(-3, 4, 100_000), generator.random(100_000)
    source = ArraySource({"key": key, "value": value}, len(key))
    for stride in (1, 10**12):
        found = source.reduce(
            {"key": lambda rows, stride=stride: rows["key"] * stride},
            {"sum": column("value")},
            {"most": column("value")},
        )
        assert found["key"].tolist() == [code * stride for code in range(-3, 4)]
        assert found["sum"] == pytest.approx(np.bincount(key + 3, value))
        assert found["most"].tolist() == [value[key == code].max() for code in range(-3, 4)]

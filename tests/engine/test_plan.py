"""The scan plan gives what the source gives, in fewer passes."""

import gc
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.engine.memory import ArraySource
from fourfold.engine.plan import ScanPlan
from fourfold.engine.rows import column
from fourfold.engine.terms import signature_of
from fourfold.engine.units import Key, Query

KEYS = {
    "a": Key(column("a"), 3),
    "b": Key(column("b"), 5),
    "high": Key(lambda rows: rows["x"] >= 0.5, 2),
    "higher": Key(lambda rows: rows["x"] >= 0.75, 2),
    "band": Key(lambda rows: rows.bin(rows["x"], [0.2, 0.4]), 3),
    "other band": Key(lambda rows: rows.bin(rows["x"], [0.2, 0.6]), 3),
}
VALUES = {
    "x": column("x"),
    "less": lambda rows: rows["x"] - 1,
    "from": lambda rows: 1 - rows["x"],
    "scaled": lambda rows: np.float64(2) * rows["x"],
    "looked up": lambda rows: rows.lookup(rows["a"], [1.0, 2.0, 4.0]),
}
some = st.lists(st.sampled_from(list(VALUES)), unique=True, max_size=3)
queries = st.tuples(st.lists(st.sampled_from(list(KEYS)), unique=True, max_size=3), some, some)


@pytest.fixture
def passes(monkeypatch):
    """The number of rows in each pass."""
    made, reduce = [], ArraySource.reduce

    def counted(self, *query):
        made.append(self.length)
        return reduce(self, *query)

    monkeypatch.setattr(ArraySource, "reduce", counted)
    return made


def source(weighted=False):
    rng = np.random.default_rng(0)
    columns = {"a": rng.integers(3, size=200), "b": rng.integers(5, size=200), "x": rng.random(200)}
    return ArraySource(columns | ({"weight": rng.random(200)} if weighted else {}), 200)


def named(names):
    return {name: VALUES[name] for name in names}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(queries, st.booleans()), min_size=1, max_size=6), st.booleans())
def test_any_queries_get_the_answers_that_the_source_gives(asked, weighted):
    rows = source(weighted)
    plan = ScanPlan(rows)
    plan.declare(
        Query([KEYS[key] for key in keys], named(sums), named(maxima))
        for (keys, sums, maxima), declared in asked
        if declared
    )
    for (keys, sums, maxima), _ in asked:
        query = {key: KEYS[key].code for key in keys}, named(sums), named(maxima)
        shared, alone = vars(plan.reduce(*query)), vars(rows.reduce(*query))
        for part in ("keys", "sums", "maxima"):
            columns = alone[part]
            assert list(shared[part]) == list(columns)
            for name, values in columns.items():
                np.testing.assert_allclose(shared[part][name], values, rtol=1e-12)


def test_declared_queries_share_one_pass_whoever_wrote_their_expressions(passes):
    plan = ScanPlan(source())
    plan.declare([Query([KEYS["a"]], named(["x"])), Query([KEYS["high"]], maxima=named(["less"]))])
    assert not passes
    plan.reduce({"mine": lambda rows: rows["a"]}, {"total": lambda rows: rows["x"]})
    plan.reduce({"flag": lambda rows: rows["x"] >= 0.5}, None, {"top": lambda rows: rows["x"] - 1})
    plan.reduce({})
    assert len(passes) == 1


def rows_for(task, rows=5000):
    rng = np.random.default_rng(1)
    x = rng.normal(size=rows)
    if task == "regression":
        return {"truth": x + rng.normal(size=rows), "prediction": x}
    if task == "classes":
        return {"truth": rng.integers(3, size=rows), "prediction": np.digitize(x, [-0.5, 0.5])}
    chance = 1 / (1 + np.exp(-x))
    return {"truth": rng.random(rows) < chance, "score": chance}


@pytest.mark.parametrize(("task", "most"), [("binary", 2), ("regression", 7), ("classes", 1)])
def test_a_report_takes_few_passes(passes, task, most):
    ff.evaluate(**rows_for(task))
    assert 1 <= len(passes) <= most


@pytest.mark.parametrize("task", ["binary", "regression", "classes"])
def test_the_rows_are_freed_without_waiting_for_the_garbage_collector(monkeypatch, task):
    plans, start = [], ScanPlan.__init__

    def remembered(self, *arguments):
        plans.append(weakref.ref(self))
        start(self, *arguments)

    monkeypatch.setattr(ScanPlan, "__init__", remembered)
    gc.disable()
    try:
        ff.evaluate(**rows_for(task), by=np.arange(5000) % 3, time=np.arange(5000) // 25)
        assert plans
        assert not any(plan() for plan in plans)
    finally:
        gc.enable()


def test_an_expression_cannot_branch_on_a_column():
    with pytest.raises(TypeError, match="where"):
        signature_of(lambda rows: max(rows["x"], 0))


def test_a_numpy_number_is_another_operand_than_pythons():
    cuts = [lambda rows, cut=cut: rows["x"] > cut for cut in (0.1, np.float64(0.1))]
    assert signature_of(cuts[0]) != signature_of(cuts[1])

"""The scores of all classes in one column give the report that separate columns give."""

import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from engine.agreement import assert_same

import fourfold as ff

RNG = np.random.default_rng(6)
NAMES = np.array(["ham", "it's \\ spam", "zip"])


def simulated(classes, rows=300):
    chances = RNG.dirichlet(np.ones(classes), rows)
    chances[:3] = np.eye(classes)[[0, 1, 0]]
    return (RNG.random((rows, 1)) > chances.cumsum(1)).sum(1), chances


def pairs(row, label="label", score="prob"):
    return [{label: str(NAMES[at]), score: row[at]} for at in RNG.permutation(len(row))]


def mllib(row):
    if 0 not in row:
        return {"type": 1, "size": None, "indices": None, "values": row}
    return {"type": 0, "size": len(row), "indices": [row.index(1)], "values": [1.0]}


POSITIONAL = {"list": list, "mllib": mllib}
LAYOUTS = POSITIONAL | {
    "bigquery": pairs,
    "hugging face": lambda row: pairs(row, score="score"),
    "struct": lambda row: dict(zip(NAMES.tolist(), row, strict=False)),
}


def laid_out(layout, classes):
    """The columns, the roles, and the report on the same scores in a column for each class."""
    truth, chances = simulated(classes)
    roles = {"truth": "y", "score": "probs"}
    if layout not in POSITIONAL:
        truth, roles = NAMES[truth], roles | {"positive": NAMES[1]} if classes == 2 else roles
    apart = chances if layout in POSITIONAL else dict(zip(NAMES, chances.T, strict=False))
    expected = ff.evaluate({"y": truth}, **roles | {"score": apart})
    return (
        {"y": truth.tolist(), "probs": list(map(LAYOUTS[layout], chances.tolist()))},
        roles,
        expected,
    )


def assert_same_figures(found, expected):
    assert_same(found, expected, "task", "rows", "metrics", "counts", "confusion")


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_in_files_frames_and_duckdb(layout, classes, tmp_path):
    columns, roles, expected = laid_out(layout, classes)
    frame = pl.DataFrame(columns)
    frame.write_parquet(tmp_path / "rows.parquet")
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, frame.to_dicts())))
    for data in (
        columns,
        tmp_path / "rows.parquet",
        tmp_path / "rows.jsonl",
        pd.read_parquet(tmp_path / "rows.parquet"),
        duckdb.connect().read_parquet(str(tmp_path / "rows.parquet")),
    ):
        assert_same_figures(ff.evaluate(data, **roles), expected)
    given = roles | {"truth": columns["y"], "score": pd.Series(columns["probs"])}
    assert_same_figures(ff.evaluate(**given), expected)


@pytest.mark.parametrize("layout", ["mllib", "bigquery", "map", "array"])
def test_nested_scores_stay_in_their_engine(inside, layout):
    columns, roles, expected = laid_out({"map": "bigquery", "array": "list"}.get(layout, layout), 2)
    frame = pl.DataFrame(columns)
    if layout == "map":
        entries = [{one["label"]: one["prob"] for one in row} for row in columns["probs"]]
        frame = frame.with_columns(probs=pl.Series(entries, dtype=pl.Map(pl.String, pl.Float64)))
    elif layout == "array":
        frame = frame.cast({"probs": pl.Array(pl.Float64, 2)})
    assert_same_figures(ff.evaluate(inside(frame), **roles), expected)


@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
@pytest.mark.parametrize("inside", ["spark", "connect"], indirect=True)
def test_live_mllib_vectors_dense_and_sparse(inside, request, tmp_path):
    session = request.getfixturevalue(inside.engine)
    from pyspark.ml.linalg import Vectors

    truth, chances = simulated(2)
    vectors = [
        Vectors.sparse(2, {row.index(1): 1.0}) if 0 in row else Vectors.dense(row)
        for row in chances.tolist()
    ]
    rows = zip(truth.astype(float).tolist(), vectors, vectors, strict=True)
    frame = session.createDataFrame(list(rows), ["label", "probability", "features"])
    frame.write.parquet(str(tmp_path / "scored"))
    expected = ff.evaluate(truth=truth, score=chances[:, 1])
    live = session.read.parquet(str(tmp_path / "scored"))
    for data in (live, tmp_path / "scored", {"label": truth, "probability": vectors}):
        found = ff.evaluate(data, truth="label", score="probability", by="auto")
        assert_same_figures(found, expected)


@pytest.mark.parametrize("layout", ["mllib", "bigquery"])
def test_a_rule_applies_to_new_rows_in_the_same_layout(layout):
    for classes in (2, 3):
        columns, roles, _ = laid_out(layout, classes)
        labels = sorted(set(columns["y"]))
        matrix = {
            one: {other: 1 + 4 * at for other in labels if other != one}
            for at, one in enumerate(labels)
        }
        costs = ff.Costs(miss=5, flag=1) if classes == 2 else ff.Costs(matrix=matrix)
        decision = ff.evaluate(columns, **roles, costs=costs).decision
        new = simulated(classes)[1]
        nested = list(map(LAYOUTS[layout], new.tolist()))
        expected = decision.apply(new).tolist()
        assert len(set(expected)) > 1
        assert decision.apply(pl.DataFrame({"probs": nested})).tolist() == expected
        assert decision.apply(score=pd.Series(nested)).tolist() == expected


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([[0.2, 0.8], [0.1, 0.2, 0.7]], "differ in length"),
        ([[0.2, 0.8], None], "no score in 1 row"),
        ([[0.2, 0.8], [0.5, float("nan")]], "no score in 1 row"),
        ([[{"label": 0, "score": 0.9}], [{"label": 1, "score": 0.8}]], "confidence="),
        ([{"label": 0, "score": 0.9}, {"label": 1, "score": 0.8}], "confidence="),
        ([["a", "b"], ["c", "d"]], "cannot be used as score"),
        ([[0.2, 0.8], {"a": 0.5, "b": 0.5}], "laid out alike"),
        ([[], []], "cannot be used as score"),
    ],
)
def test_what_is_not_a_score_for_every_class(scores, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate({"y": [0, 1], "probs": scores}, truth="y", score="probs")

"""A summary keeps the scores of the rows that have no truth, so it sees why they have none."""

import duckdb
import numpy as np
import polars as pl
import pytest
from simulated import codes, scored

import fourfold as ff

ROLES = [{"score": "s"}, {"prediction": "flag"}, {"score": "s", "weight": "w", "threshold": 0.3}]


def merged(rows, roles, folder):
    """Three saved shards, one of them from an engine, and one with every label."""
    shards = [rows[:2000], rows[2000:4000], duckdb.from_arrow(rows[4000:].to_arrow())]
    shards.append(rows.drop_nulls("y")[:300])
    paths = [
        ff.summarize(shard, truth="y", **roles).save(folder / f"{number}.json")
        for number, shard in enumerate(shards)
    ]
    return sum(map(ff.load, paths)).report(costs=ff.Costs(miss=20, flag=1))


def log(blank):
    truth, score = scored(6000)
    rows = pl.DataFrame({"y": truth, "s": score, "flag": score >= 0.3, "w": np.full(6000, 2.0)})
    return rows.with_columns(pl.when(~blank).then("y").alias("y"))


@pytest.mark.parametrize("roles", ROLES)
def test_blocked_rows_withhold_what_cannot_be_known(roles, tmp_path):
    report = merged(log(pl.col("flag")), roles, tmp_path)
    assert "missing-labels" in codes(report)
    assert report.decision is None
    assert report.metrics["recall"].undefined
    assert report.metrics["brier"].undefined


@pytest.mark.parametrize("roles", ROLES)
def test_labels_missing_at_random_raise_nothing(roles, tmp_path):
    report = merged(log(pl.int_range(6000) % 3 == 0), roles, tmp_path)
    assert "missing-labels" not in codes(report)
    assert report.labels.unlabelled == 2000
    assert report.decision is not None

"""`apply` reads new scores as the report read the old ones."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

CHANCES = np.array([0.9, 0.1] * 50)
BOTH = np.c_[CHANCES, 1 - CHANCES]
PRICES = ff.Costs(miss=5, flag=1)


@pytest.mark.parametrize("classes", [[1, 2], [1, 0], ["fraud", "ok"], [0, 1]])
def test_two_columns(classes, tmp_path):
    report = ff.evaluate(
        truth=classes * 50, score=BOTH, classes=classes, positive=classes[0], costs=PRICES
    )
    assert ff.load(report.save(tmp_path / "r.json")).decision.apply(BOTH[:2]).tolist() == [
        True,
        False,
    ]


def test_two_named_columns():
    frame = pd.DataFrame({"y": ["fraud", "ok"] * 50, "ok": 1 - CHANCES, "fraud": CHANCES})
    report = ff.evaluate(frame, truth="y", score=["ok", "fraud"], positive="fraud", costs=PRICES)
    assert report.decision.apply(frame[:2]).tolist() == [True, False]


@pytest.mark.parametrize(("dear", "rule"), [(9, "cheapest_class"), (1, "predictions")])
def test_many_columns(dear, rule):
    rows = [[0.98, 0.01, 0.01], [0.01, 0.98, 0.01], [0.01, 0.01, 0.98], [0.4, 0.5, 0.1]]
    scores = pd.DataFrame(rows * 30, columns=list("zam"))
    matrix = {"z": {"a": dear, "m": dear}, "a": {"z": 1, "m": 1}, "m": {"z": 1, "a": 1}}
    decision = ff.evaluate(
        truth=list("zamz" * 30), score=scores, costs=ff.Costs(matrix=matrix)
    ).decision
    assert decision.rule == rule
    assert decision.apply(scores[:3]).tolist() == decision.apply(rows[:3]).tolist() == list("zam")


def test_a_tie_larger_than_the_capacity_is_explained():
    truth, score = np.repeat([1, 0, 1, 0], [40, 20, 10, 130]), np.repeat([0.7, 0.1], [60, 140])
    report = ff.evaluate(truth=truth, score=score, capacity=50, costs=ff.Costs(miss=50, flag=1))
    text = " ".join(str(report).split())
    assert "60 rows share the top score" in text
    assert "The model costs more" not in text

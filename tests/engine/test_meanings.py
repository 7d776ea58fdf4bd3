"""What a column is taken to mean does not depend on the engine."""

import numpy as np
import polars as pl
import pytest

import fourfold as ff


@pytest.fixture(scope="module")
def rows():
    rng, number = np.random.default_rng(0), np.arange(400)
    p = (rng.integers(1, 1000, 400) / 1000).round(3)
    shift, amount = rng.normal(size=(2, 400))
    return pl.DataFrame(
        {
            "y": (rng.random(400) < p) * 1,
            "label": (p >= 0.5) * 1,
            "sure": np.maximum(p, 1 - p),
            "logit0": shift,
            "logit1": shift + np.log(p / (1 - p)),
            "part": np.array(["train", "test", "test", "oot"])[number // 100],
            "item": number // 2,
            "filter": np.array(["strict", "loose"])[number % 2],
            "typed": ["kg", *amount[1:].round(2).astype(str)],
        }
    )


@pytest.mark.parametrize(
    "roles",
    [
        {"prediction": "label", "score": "sure", "split": "part"},
        {"score": {0: "logit0", 1: "logit1"}},
    ],
)
def test_a_derived_score(roles, rows, inside):
    here, there = (ff.evaluate(data, truth="y", **roles) for data in (rows, inside(rows)))
    assert there.about.notes == here.about.notes
    assert there.metrics["roc_auc"].value == pytest.approx(here.metrics["roc_auc"].value)


def test_refusals(rows, inside):
    data = inside(rows)
    for roles, cause in (
        ({"truth": "y", "score": "sure"}, "confidence"),
        ({"truth": "typed", "prediction": "logit0"}, "'kg'"),
        ({"grade": "y", "id": "item"}, "column 'filter'"),
    ):
        with pytest.raises(ff.InputError, match=cause):
            ff.evaluate(data, **roles)

"""The column plan knows each column's role and model, and no guard reads the table twice."""

from collections import Counter

import numpy as np
import polars as pl

from fourfold import Costs
from fourfold.io.opening import open_table
from fourfold.io.table import Kind
from fourfold.prepare.columns import plan_columns
from fourfold.prepare.pipeline import prepare
from fourfold.spec.options import Options
from fourfold.spec.roles import Outputs, Roles


class CountingTable:
    """Counts how often each column is read as each kind."""

    def __init__(self, data):
        self.table, self.reads = open_table(data), Counter()
        self.name, self.paths, self.columns = None, (), self.table.columns

    def read(self, wanted):
        self.reads.update((one.value, one.kind) for one in wanted.values())
        return self.table.read(wanted)


def test_the_columns_of_the_second_and_the_eleventh_model_are_told_apart():
    table = open_table({name: [0, 1] for name in ["y", "town", "loss", "fee", *"abcdefghijk"]})
    models = tuple(Outputs(score=name, prediction=name) for name in "abcdefghijk")
    plan = plan_columns(table, Roles(models, "y", by="auto"), Costs(miss="loss", flag="fee"))

    def headers(*roles, **which):
        return [one.request.value for one in plan.with_role(*roles, **which).values()]

    assert headers("score", "prediction", model=1) == ["b", "b"]
    assert plan.columns[plan.models[10].prediction].request.value == "k"
    assert headers("searched") == ["town", "loss", "fee"]
    needed = {one.name: one.role.needed for one in plan.with_role("price").values()}
    assert needed == {"miss": False, "flag": True}


def test_the_truth_is_read_as_typed_once_for_all_the_guards_that_ask():
    codes = np.arange(390) % 13
    scores = {f"c{code}": (codes == code) * 0.87 + 0.01 for code in range(13)}
    table = CountingTable(pl.DataFrame({"y": codes.astype(str), **scores}))
    named = {str(code): f"c{code}" for code in range(13)}
    assert prepare(table, Roles((Outputs(score=named),), "y"), Options()).classes == (*range(13),)
    assert table.reads["y", Kind.KEY] == 1


def test_several_models_share_one_look_at_the_labels_beside_them():
    score = np.linspace(0.1, 0.9, 40)
    columns = {"y": np.arange(40) % 2, "label": score > 0.5, "a": score, "b": score, "c": score}
    table = CountingTable(pl.DataFrame(columns))
    prepare(table, Roles(tuple(Outputs(score=name) for name in "abc"), "y"), Options())
    assert table.reads["label", Kind.LABEL] == 1

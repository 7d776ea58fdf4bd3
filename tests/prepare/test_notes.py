"""Each note has a code, and only those that give nothing of the rows away are shareable."""

import numpy as np
import pytest

from fourfold.io.opening import open_table
from fourfold.prepare.pipeline import prepare
from fourfold.spec.options import check_options
from fourfold.spec.roles import Outputs, Roles

Y = [0, 1, 1, 0, 1, 0]
P = [0.1, 0.9, 0.7, 0.4, 0.6, 0.2]
WORDS = ["ok", "fraud", "fraud", "ok", "fraud", "ok"]
SCORED = (Outputs(score=P),)


def notes(roles, data=None, **options):
    sample = prepare(open_table(data), roles, check_options(**options))
    return [(note.code, note.shareable) for note in sample.notes]


@pytest.mark.parametrize(
    ("roles", "options"),
    [
        (Roles(SCORED, [None, *Y[1:]]), {}),
        (Roles(SCORED, Y, weight=[0, 1, 1, 1, 1, 1]), {}),
        (Roles((Outputs(score=[None, *P[1:]]),), Y), {"missing": "drop"}),
        (Roles(SCORED, Y, time=[1, 2, 3, 4, 5, 6]), {"matures": 1}),
    ],
)
def test_rows_left_out_have_one_code_and_their_count_is_not_shared(roles, options):
    assert notes(roles, **options) == [("left-out", False)]


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        (Roles((Outputs(prediction=P),), Y), ("read-as-score", True)),
        (Roles((Outputs(score={"p_fraud": P}),), WORDS), ("positive-class", True)),
        (Roles((Outputs(score=np.c_[Y, P] * 3),), Y), ("read-as-logits", True)),
        (Roles((Outputs(prediction=[0, 1, 2]),), [0, 1, 2]), ("task-inferred", True)),
        (Roles(SCORED, Y, split=["train"] * 2 + ["test"] * 4), ("split", False)),
        (Roles(SCORED, ["no", "yes", "YES", "no", "yes", "no"]), ("spellings-merged", False)),
    ],
)
def test_a_note_is_shareable_only_if_it_holds_no_cell_and_no_count(roles, expected):
    assert notes(roles) == [expected]


def test_what_a_file_reader_says_is_not_shared(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("y,p,town\n" + "1,0.9,Besançon\n0,0.2,Orléans\n" * 20, encoding="cp1252")
    assert notes(Roles((Outputs(score="p"),), "y", by="town"), path) == [("reading", False)]

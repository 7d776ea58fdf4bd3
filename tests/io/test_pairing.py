import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.errors import InputError
from fourfold.io.opening import open_side_by_side

ROWS = np.arange(60)
MOVED = np.random.default_rng(0).permutation(60)


def texts(numbers, prefix="q"):
    return [f"{prefix}{number}" for number in numbers]


def paired_on(first, second):
    frames = [pl.DataFrame({**each, "grade": ROWS % 2}) for each in (first, second)]
    return open_side_by_side(frames, roles=["grade"]).on


@pytest.mark.parametrize(
    ("first", "second", "column"),
    [
        ({"doc_id": ROWS}, {"doc_id": MOVED}, "doc_id"),
        ({"ItemID": ROWS}, {"itemid": texts(MOVED, "")}, "ItemID"),
        ({"question": texts(ROWS)}, {"question": texts(MOVED)}, "question"),
        ({"customer": ROWS * 7}, {"customer": MOVED * 7}, "customer"),
        ({"": ROWS}, {"": MOVED}, ""),
        ({"id": ROWS, "prompt": texts(ROWS)}, {"id": ROWS, "prompt": texts(MOVED)}, "prompt"),
    ],
)
def test_rows_in_another_order_are_paired_by_their_id(first, second, column):
    assert paired_on(first, second) == column


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"id": MOVED}, {"id": MOVED}),
        ({"id": ROWS // 4}, {"id": ROWS // 4}),
        ({"id": ROWS, "uuid": texts(ROWS, "a")}, {"id": ROWS, "uuid": texts(ROWS, "b")}),
        ({"id": ROWS, "": ROWS}, {"id": ROWS, "": MOVED}),
        ({"request_id": texts(ROWS, "a")}, {"request_id": texts(ROWS, "b")}),
        ({"experiment_id": ["a"] * 60}, {"experiment_id": ["b"] * 60}),
        ({"answer": texts(ROWS, "a")}, {"answer": texts(ROWS, "b")}),
        ({"idée": texts(ROWS, "a")}, {"idée": texts(ROWS, "b")}),
        ({"rank": ROWS}, {"rank": MOVED}),
        ({"seconds": ROWS / 7}, {"seconds": ROWS / 7 + 0.01}),
        ({"tokens": [[1]] * 60}, {"tokens": [[2]] * 60}),
        ({"cluster_id": ROWS % 5}, {"cluster_id": MOVED % 6}),
    ],
)
def test_columns_that_say_nothing_against_position(first, second):
    assert paired_on(first, second) is None


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"": ROWS, "doc_id": ROWS}, {"": ROWS, "doc_id": ROWS + 99}, "no 'doc_id' in common"),
        ({"用户ID": ROWS}, {"用户ID": ROWS + 99}, "no '用户ID' in common"),
        ({"order_id2": ROWS}, {"order_id2": ROWS + 99}, "no 'order_id2' in common"),
        ({"doc_id": ROWS}, {"doc_id": ROWS + 5}, "id='doc_id'"),
        ({"doc_id": ROWS // 3}, {"doc_id": MOVED // 3}, "id='doc_id'"),
        ({"question": texts(ROWS)}, {"question": texts(ROWS + 15)}, "id='question'"),
    ],
)
def test_rows_that_cannot_be_paired_one_to_one(first, second, message):
    with pytest.raises(InputError, match=message):
        paired_on(first, second)


def test_a_comparison_is_the_one_that_naming_the_id_gives(read):
    old = pl.DataFrame({"item": ROWS, "right": (ROWS > 30).astype(int)})
    new = pl.DataFrame({"item": MOVED, "right": (MOVED > 20).astype(int)})
    paths = [read.save(old.write_csv(), "old.csv"), read.save(new.write_ndjson(), "new.jsonl")]
    inferred, named = (ff.compare(paths, grade="right", id=each) for each in (None, "item"))
    assert inferred.verdict == named.verdict == "better"
    assert "paired by column 'item'" in inferred.to_text()


def test_shards_of_several_models_share_no_id_and_may_differ_in_length(read):
    rows = pl.DataFrame({"id": ROWS, "y": ROWS % 2, "a": ROWS / 60, "b": MOVED / 60})
    shards = [read.save(rows[:25].write_csv(), "1.csv"), read.save(rows[25:].write_csv(), "2.csv")]
    assert ff.compare(shards, truth="y", score=["a", "b"]).rows == 60

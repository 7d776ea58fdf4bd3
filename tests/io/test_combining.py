from datetime import date

import polars as pl
import pytest

import fourfold as ff
from fourfold.errors import InputError
from fourfold.io.opening import open_side_by_side, open_table
from fourfold.io.table import Kind, Request


def test_shards_are_stacked_in_order_and_read_as_one(read, any_size):
    read.save("y,day\n1,01/02/2024\n", "part-2.csv")
    read.save("Day;Y\n13/02/2024;other\n", "part-10.csv")
    read.save("y,day\n", "part-11.csv")
    assert read.columns(str(read.folder / "part-*.csv"), y="label", day="time") == {
        "y": ["1", "other"],
        "day": [date(2024, 2, 1), date(2024, 2, 13)],
    }


def test_shards_may_differ_in_their_decimal_mark(read):
    shards = [read.save("y,p\n1,0.5\n", "a.csv"), read.save("y;p\n0;0,25\n", "b.csv")]
    assert read.columns(shards, p="number") == {"p": [0.5, 0.25]}


def test_a_bad_cell_in_a_shard_names_the_shard(read):
    shards = [read.save("y,p\n1,0.5\n", "a.csv"), read.save("y,p\n0,low\n", "b.csv")]
    with pytest.raises(InputError, match=r"(?s)'p' of b\.csv.*'low' at row 1"):
        read.columns(shards, p="number")


def test_a_file_named_twice_is_not_counted_twice(read):
    with pytest.raises(InputError, match="named twice"):
        open_table([read.save("y\n1\n")] * 2)


def test_runs_on_the_same_items_are_not_shards(read):
    run = pl.DataFrame({"id": range(40), "y": [0, 1] * 20, "p": [0.2, 0.6, 0.7, 0.9] * 10})
    runs = [read.save(run.write_csv(), "a.csv"), read.save(run.reverse().write_ndjson(), "b.jsonl")]
    with pytest.raises(InputError, match=r"(?s)count each item 2 times.*cluster='id'"):
        ff.evaluate(runs, truth="y", score="p", id="id")
    assert ff.evaluate(runs, truth="y", score="p", cluster="id").rows == 80
    numbered_afresh = [run, run.with_columns(y=1 - pl.col("y"))]
    assert ff.evaluate(numbered_afresh, truth="y", score="p", id="id").rows == 80


def test_a_join_loses_no_row_and_keeps_the_first_order(read, any_size):
    truth = read.save("id,y\nc,1\na,0\n,1\nb,1\n", "truth.csv")
    scores = read.save("ID,p\na,0.1\nz,0.9\nc,0.3\n,0.7\n", "scores.csv")
    assert read.columns([truth, scores], on="id", id="key", y="label", p="number") == {
        "id": ["c", "a", None, "b", "z", None],
        "y": [1, 0, 1, 1, None, None],
        "p": [0.3, 0.1, None, None, 0.9, 0.7],
    }
    assert read.last.notes == (
        "truth.csv has no match for 2 ids, such as 'z', '(empty)'.",
        "scores.csv has no match for 2 ids, such as '(empty)', 'b'.",
    )


@pytest.mark.parametrize("ids", [[8, 7], [8.0, 7.0], ["008", "007"]])
def test_ids_match_across_types(read, ids):
    parts = [read.save("id,y\n007,1\n008,0\n"), pl.DataFrame({"id": ids, "p": [0.8, 0.7]})]
    assert read.columns(parts, on="id", id="key", p="number") == {
        "id": ["007", "008"],
        "p": [0.7, 0.8],
    }


def test_shards_of_predictions_join_one_file_of_truth(read):
    parts = [{"id": [1, 2], "y": [1, 0]}, {"id": [2], "p": [0.2]}, {"id": [1], "p": [0.9]}]
    assert read.columns(parts, on="id", y="label", p="number") == {"y": [1, 0], "p": [0.9, 0.2]}


@pytest.mark.parametrize(
    ("second", "on", "message"),
    [
        ("id,p\n1,0.5\n", None, "id="),
        ("key,p\n1,0.5\n", "id", r"no column 'id' \(for id\) in b.csv"),
        ("id,p\n1,0.5\n1,0.6\n", "id", "(?s)b.csv has 1 id on more than one row.*repeated '1'"),
        ("id,p\n01,0.5\n", "id", "no id in common"),
        ("id,p,y\n1,0.5,1\n2,0.5,1\n", "id", "(?s)'y' is in more than one input.*rows 2"),
    ],
)
def test_joins_that_cannot_be_trusted(read, second, on, message):
    parts = [read.save("id,y\n1,1\n2,0\n", "a.csv"), read.save(second, "b.csv")]
    with pytest.raises(InputError, match=message):
        read.columns(parts, on=on, y="label", p="number")


@pytest.mark.parametrize("on", [None, "id"])
def test_models_side_by_side(read, any_size, on):
    paths = [
        read.save("id,y,p\n1,1,0.1\n2,0,0.2\n", "v1/scores.csv"),
        read.save("id,p\n2,0.4\n1,0.3\n", "v2/scores.csv"),
    ]
    opened = open_side_by_side(paths, on=on)
    assert opened.part_names == tuple(map(str, paths))
    assert opened.part_columns == (("id", "y", "p"), ("id", "p"))
    wanted = {f"p{part}": Request("p", Kind.NUMBER, "score", part) for part in (0, 1)}
    columns = opened.read({"y": Request("y", Kind.LABEL, "truth"), **wanted})
    found = columns.frame.collect().to_dict(as_series=False)
    assert found == {"row": [1, 2], "y": [1, 0], "p0": [0.1, 0.2], "p1": [0.3, 0.4]}


def test_side_by_side_by_position_needs_equal_lengths(read):
    with pytest.raises(InputError, match=r"(?s)a\.csv has 1, b\.csv has 2.*id="):
        open_side_by_side([read.save("p\n1\n", "a.csv"), read.save("p\n1\n2\n", "b.csv")])

import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fourfold.errors import InputError
from fourfold.io.opening import open_table
from fourfold.io.table import Kind, Request

WITH_A_GAP = [
    [1, None, 2.5],
    (1, float("nan"), 2.5),
    [np.int64(1), pd.NA, np.float32(2.5)],
    [[1], [None], [2.5]],
    [Decimal(1), None, Decimal("2.5")],
    ["1", np.nan, 2.5],
    np.array([[1], [np.nan], [2.5]]),
    np.array([1, np.nan, 2.5], dtype=np.float16),
    np.array([1, np.nan, 2.5], dtype=">f8"),
    np.array([1, None, 2.5], dtype=object),
    np.array(["1", "", "2.5"]),
    np.array([b"1", b"", b"2.5"]),
    np.ma.array([1, 9, 2.5], mask=[0, 1, 0]),
    pd.Series([1, None, 2.5], dtype="Float64"),
    pd.Series([1, None, 2.5], dtype="category"),
    pd.Series([1, None, 2.5], dtype="float64[pyarrow]"),
    pd.Series(["1", None, "2.5"]),
    pd.Series([1, np.nan, 2.5], dtype="Sparse[float]"),
    pd.array([1, None, 2.5], dtype="Float64"),
    pd.Categorical([1, None, 2.5]),
    pd.DataFrame({"p": [1, None, 2.5]}),
    pl.Series([1, float("nan"), 2.5], strict=False),
    pl.Series(["1", None, "2.5"], dtype=pl.Categorical),
    pl.Series(["1", None, "2.5"]).cast(pl.Decimal(4, 1)),
    pl.DataFrame({"p": [1.0, None, 2.5]}),
    pa.array([1, None, 2.5]),
    pa.chunked_array([[1.0, None], [2.5]]),
    pa.table({"p": [1, None, 2.5]}),
]


@pytest.mark.parametrize("kind", ["number", "label"])
@pytest.mark.parametrize("values", WITH_A_GAP, ids=lambda values: type(values).__name__)
def test_every_container_gives_the_same_numbers(read, values, kind):
    assert read.values(values, kind).to_list() == [1, None, 2.5]


@pytest.mark.parametrize(
    ("values", "kind", "dtype", "expected"),
    [
        (np.float32([0.5]), "number", pl.Float32, [0.5]),
        (list(np.float32([0.5])), "number", pl.Float32, [0.5]),
        ([True, False], "number", pl.Int64, [1, 0]),
        ([True, np.nan], "label", pl.Boolean, [True, None]),
        (pd.Series([True, None], dtype="boolean"), "label", pl.Boolean, [True, None]),
        (pd.array([2**60 + 1, None], dtype="Int64"), "key", pl.Int64, [2**60 + 1, None]),
        ([2**70], "key", pl.String, [str(2**70)]),
        (["a", np.nan], "label", pl.String, ["a", None]),
        (list(np.array(["a"])), "label", pl.String, ["a"]),
        (pl.Series(["a"], dtype=pl.Enum(["a"])), "label", pl.String, ["a"]),
        (pd.cut(pd.Series([1]), [0, 5]), "label", pl.String, ["(0, 5]"]),
        ([None, None], "number", pl.Int64, [None, None]),
        (range(2), "time", pl.Int64, [0, 1]),
        ([date(2024, 1, 2)], "time", pl.Date, [date(2024, 1, 2)]),
        ([date(2024, 1, 2)], "label", pl.String, ["2024-01-02"]),
        ([pd.Timestamp("2024-01-02 03:00")], "time", pl.Datetime, [datetime(2024, 1, 2, 3)]),
        (np.array(["2024-01-02"], "M8[D]"), "time", pl.Datetime, [datetime(2024, 1, 2)]),
        (
            pd.period_range("2024-02", periods=1, freq="M"),
            "time",
            pl.Datetime,
            [datetime(2024, 2, 1)],
        ),
    ],
)
def test_types(read, values, kind, dtype, expected):
    found = read.values(values, kind)
    assert (found.dtype, found.to_list()) == (dtype, expected)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.ones((3, 2)), r"shape \(3, 2\)"),
        ([[1, 2], [3, 4]], r"shape \(2, 2\)"),
        (pd.DataFrame({"a": [1], "b": [2]}), r"shape \(1, 2\)"),
        (np.float64(1), "a single value"),
        ({1, 2}, "type set"),
        (0.5, "type float"),
        (np.array([1j]), "complex"),
        (pl.Series([[1, 2]]), "cannot be used as truth"),
        ([date(2024, 1, 2)], "cannot be used as truth"),
        ([], "no rows"),
        ("score", "no data to look in"),
    ],
)
def test_what_is_not_a_column_of_numbers(read, values, message):
    with pytest.raises(InputError, match=message):
        read.values(values, "number")


def test_arrays_are_not_copied(read):
    scores = np.linspace(0, 1, 1000)
    read.values(scores, "number")
    held = read.last.frame.to_native().collect(engine="in-memory")
    assert np.shares_memory(held["x"].to_numpy(), scores)


COLUMNS = {"y": [1, 0], "^p.*$": [0.5, 0.25], "other": [[1], [2, 3]]}


@pytest.mark.parametrize(
    "data",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).set_index("y"),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pa.table(COLUMNS),
        pa.record_batch(COLUMNS),
        [{"y": 1, "^p.*$": 0.5}, {"y": 0, "^p.*$": 0.25}],
        np.array([(1, 0.5), (0, 0.25)], dtype=[("y", int), ("^p.*$", float)]),
    ],
    ids=lambda data: type(data).__name__,
)
def test_names_and_values_mix_in_any_frame(data):
    columns = open_table(data).read(
        {
            "truth": Request(" Y", Kind.LABEL, "truth"),
            "again": Request("y", Kind.NUMBER, "weight"),
            "score": Request("^p.*$", Kind.NUMBER, "score"),
            "by": Request(pl.Series("city", ["a", "b"]), Kind.LABEL, "by"),
            "id": Request([7, 8], Kind.KEY, "id"),
        }
    )
    rows = columns.frame.select("row", "truth", "again", "score", "by", "id").collect().rows()
    assert rows == [(1, 1, 1, 0.5, "a", 7), (2, 0, 0, 0.25, "b", 8)]
    assert list(columns.names.values()) == ["y", "y", "^p.*$", "city", "id"]


def read_two(data, truth, score):
    wanted = {"y": Request(truth, Kind.LABEL, "truth"), "p": Request(score, Kind.NUMBER, "score")}
    return open_table(data).read(wanted).frame.collect().to_native()


def test_integer_headers():
    assert read_two(pd.DataFrame({5: [1], 0: [0.5]}), 5, 0).select("y", "p").row(0) == (1, 0.5)


def test_the_pandas_index_is_kept():
    assert read_two(None, pd.Series([1, 0]), [0.5, 0.2])["index"].to_list() == [0, 1]
    assert read_two(None, pd.Series([1, 0], index=[9, 4]), [0.5, 0.2])["index"].to_list() == [9, 4]


@pytest.mark.parametrize(
    ("data", "truth", "score", "message"),
    [
        (None, [1, 0], [0.5], "truth has 2, score has 1"),
        ({"y": [1, 0]}, "y", [0.5], "the data has 2, score has 1"),
        ({"y": [1, 0], "p": [0.5]}, "y", "p", "'y' has 2, 'p' has 1"),
        (None, pd.Series([1, 0], [1, 0]), pd.Series([0.5, 0.2]), "of truth and score disagree"),
        (pd.DataFrame({"y": [1]}, [5]), "y", pd.Series([0.5]), "5 against 0 at row 1"),
        (np.ones((2, 2)), "y", "p", "pass arrays by their role"),
        (duckdb.sql("select 1 y"), "y", [0.5], "cannot be combined"),
    ],
    ids=range(7),
)
def test_inputs_that_do_not_line_up(data, truth, score, message):
    with pytest.raises(InputError, match=message):
        read_two(data, truth, score)


WITHOUT_ARROW = """
import sys
from fourfold.io.opening import open_table
from fourfold.io.table import Kind, Request
def read(data):
    wanted = {name: Request(name, Kind.LABEL, name) for name in "ab"}
    return open_table(data).read(wanted).frame.select("a", "b").collect().rows()
import numpy as np
assert read({"a": np.array(["x"]), "b": [1]}) == read(sys.argv[1]) == [("x", 1)]
assert not {"pandas", "pyarrow", "charset_normalizer"} & set(sys.modules)
sys.modules["pyarrow"] = None
import pandas as pd
frame = pd.DataFrame({"a": ["x", None], "b": pd.array([1, None], dtype="Int64")})
assert read(frame) == read(frame.astype("category")) == [("x", 1), (None, None)]
"""


def test_no_library_is_needed_that_the_data_did_not_bring(read):
    command = [sys.executable, "-c", WITHOUT_ARROW, read.save("a,b\nx,1\n")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr

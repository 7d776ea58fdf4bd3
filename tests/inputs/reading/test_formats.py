import gzip
import io
import json
import sys
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reference import reference_path

from fourfold.errors import InputError
from fourfold.inputs.opening import open_table
from fourfold.inputs.table import Kind, Request

COLUMNS = {"id": ["007", "008", "009"], "y": [1, 0, 1], "p": [0.123456789012345, 1e-12, None]}
KINDS = {"id": "key", "y": "label", "p": "number"}
FRAME = pl.DataFrame(COLUMNS)


def written(write, **options):
    out = io.BytesIO()
    write(out, **options)
    return out.getvalue()


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return out.getvalue()


WITH_NAN = FRAME.fill_null(float("nan")).to_dicts()
FORMATS = {
    "csv": written(FRAME.write_csv),
    "parquet": written(FRAME.write_parquet),
    "arrow": written(FRAME.write_ipc),
    "arrow stream": written(FRAME.write_ipc_stream),
    "xlsx": written(FRAME.write_excel),
    "json": written(FRAME.write_json),
    "json lines": written(FRAME.write_ndjson),
    "json lines with NaN": "\n".join(map(json.dumps, WITH_NAN)).encode(),
    "json lines, gzip": gzip.compress(written(FRAME.write_ndjson)),
    "json columns": json.dumps(COLUMNS, indent=2).encode("utf-16"),
    "json wrapped": json.dumps({"model": "v2", "rows": WITH_NAN}).encode(),
    **{
        f"pandas {orient}": FRAME.to_pandas().to_json(orient=orient, double_precision=15).encode()
        for orient in ("columns", "split", "table")
    },
}


@pytest.mark.parametrize("saved", FORMATS.values(), ids=FORMATS)
def test_every_format_reads_the_same_from_a_file_or_a_pipe(read, any_size, monkeypatch, saved):
    assert read.columns(read.save(saved, "runs [2]/data[1]"), **KINDS) == COLUMNS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved)))
    assert read.columns("-", **KINDS) == COLUMNS


def test_json_lines_are_not_judged_by_their_first_rows(read):
    lines = '{"y": 1}\n' * 2000 + '{"y": 2.5, "late": "a"}\n'
    found = read.text(lines, y="number", late="label")
    assert (found["y"][-1], found["late"][-1]) == (2.5, "a")


def test_nested_json_gets_dotted_names(read):
    lines = '{"y": 1, "v2": {"p": 0.5}}\n{"y": 0, "v2": {"p": 0.25}}\n'
    assert read.text(lines, **{"v2.p": "number"}) == {"v2.p": [0.5, 0.25]}


def test_a_sheet_as_people_keep_it(read):
    rows = [
        ["Scores for May"],
        [],
        [None, " Id", "Day", "P"],
        [None, "007", date(2024, 5, 1), 0.123456789012345],
        [],
        [None, 8, date(2024, 5, 2), "n/a"],
        [None, 9, date(2024, 5, 3), "85%"],
        [None, "Total", None, 0.97],
    ]
    assert read.text(workbook(May=rows), id="key", day="time", p="number") == {
        "id": ["007", "8", "9"],
        "day": [date(2024, 5, day) for day in (1, 2, 3)],
        "p": [0.123456789012345, None, 0.85],
    }


def test_choosing_a_sheet(read):
    book = workbook(Cover=[["Hello"]], May=[["y", "p"], [1, 2]], June=[["y", "p"], [0, 3]], Bare=[])
    assert read.text(book, p="number") == {"p": [2]}
    assert "Read sheet 'May'" in read.last.notes[0]
    assert read.text(book, sheet="june", p="number") == {"p": [3]}
    with pytest.raises(InputError, match="sheets 'Cover', 'May', 'June'"):
        read.text(book, sheet="July", p="number")
    with pytest.raises(InputError, match="is empty"):
        read.text(book, sheet="Bare", p="number")


def test_a_folder_of_parquet_parts(read, any_size):
    read.save("", "out/_SUCCESS")
    for day in (2, 10):
        read.save(FORMATS["parquet"], f"out/day={day}/part-0.snappy.parquet")
        read.save("crc", f"out/day={day}/.part-0.snappy.parquet.crc")
    found = read.columns(read.folder / "out", y="label", day="time")
    assert found == {"y": [1, 0, 1] * 2, "day": [2, 2, 2, 10, 10, 10]}
    assert len(open_table(read.folder / "out").paths) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("date.csv", "did you mean .*data.csv"),
        ("*.parquet", "No file matches"),
        ("nowhere/data.csv", "There is no file"),
        (".", "is a folder"),
    ],
)
def test_paths_that_lead_to_no_table(read, name, message):
    read.save("y\n1\n")
    with pytest.raises(InputError, match=message):
        open_table(read.folder / name)


def test_addresses_are_refused():
    with pytest.raises(InputError, match="no network"):
        open_table("madeup://bucket/data.csv")


@pytest.mark.parametrize(
    "name",
    [
        *("mljar_house_xgboost.csv", "mljar_income_linear.csv", "mljar_income_xgboost.csv"),
        *("mljar_iris_xgboost.csv", "r_writecsv_solar_flares_C1.csv"),
        *("rsmtool_pred_processed.xlsx", "sas_sample_hmeqPrediction.csv"),
    ],
)
def test_files_from_other_tools_read_as_pandas_reads_them(read, name):
    path = reference_path("as-saved") / name
    if name.endswith("xlsx"):
        pytest.importorskip("openpyxl")
        expected = pd.read_excel(path)
    else:
        expected = pd.read_csv(path)
    numbers = expected.select_dtypes("number").columns
    assert open_table(path).columns == tuple(expected.columns)
    for header, found in read.columns(path, **dict.fromkeys(numbers, "number")).items():
        np.testing.assert_allclose(np.array(found, float), expected[header], rtol=1e-12)


PIECES = [
    *(bytes([byte]) for byte in b',,,;\t|""\n\n\n\r \0\xe9\xff%$-.{}[]:'),
    *(word.encode() for word in ("a", "b", "0", "1", "0.5", "NA", "1/2/2024", "true", "Total")),
    *(word.encode() for word in ("\ufeff", "₹", "sep=", "1e999", "9" * 20, "a,b\n", '{"a":')),
]


@st.composite
def damaged_files(draw):
    saved = draw(st.sampled_from(list(FORMATS.values())))
    at = draw(st.integers(0, len(saved)))
    return saved[:at] + draw(st.binary(max_size=3)) + saved[at + draw(st.sampled_from([1, 9999])) :]


ANY_BYTES = st.binary() | st.lists(st.sampled_from(PIECES)).map(b"".join) | damaged_files()


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(saved=ANY_BYTES, kind=st.sampled_from(Kind))
def test_any_bytes_give_columns_or_an_input_error(read, saved, kind):
    try:
        opened = open_table(read.save(saved))
        wanted = {f"c{at}": Request(name, kind, "truth") for at, name in enumerate(opened.columns)}
        columns = opened.read(wanted or {"c": Request("y", kind, "truth")})
    except InputError as error:
        assert error.fix  # noqa: PT017
    else:
        rows = columns.frame.collect()
        assert set(rows.columns) == {"row", *wanted}
        assert len(rows) > 0

import gzip
import io
import json
import sys
import zipfile
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reference import reference_path

from fourfold.errors import InputError
from fourfold.io import content
from fourfold.io.opening import open_table
from fourfold.io.table import Kind, Request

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


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, saved in members.items():
            archive.writestr(name, saved)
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
    "csv, zip": zipped({"a/": "", "a/b.csv": FRAME.write_csv(), "__MACOSX/a/._b.csv": "x"}),
    "json columns": json.dumps(COLUMNS, indent=2).encode("utf-16"),
    "json wrapped": json.dumps({"model": "v2", "rows": WITH_NAN}).encode(),
    **{
        f"pandas {orient}": FRAME.to_pandas().to_json(orient=orient, double_precision=15).encode()
        for orient in ("columns", "split", "table")
    },
}


@pytest.mark.parametrize("saved", FORMATS.values(), ids=FORMATS)
def test_every_format_reads_the_same_from_a_file_or_a_pipe(read, any_size, monkeypatch, saved):
    read.save("y\n1\n", "runs 2/data1")
    assert read.columns(read.save(saved, "runs [2]/data[1]"), **KINDS) == COLUMNS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved)))
    assert read.columns("-", **KINDS) == COLUMNS


@pytest.mark.parametrize("name", ["csv", "parquet", "arrow", "arrow stream", "xlsx", "json lines"])
def test_every_format_is_read_from_a_temporary_file(read, any_size, monkeypatch, name):
    monkeypatch.setattr(content, "MOST_BYTES_HELD", 10)
    assert read.text(gzip.compress(FORMATS[name]), **KINDS) == COLUMNS


def test_a_file_redirected_to_standard_input_is_among_the_paths(read, monkeypatch):
    path = read.save(FORMATS["csv"])
    with path.open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert open_table("-").paths[0].samefile(path)


def test_an_archive_of_several_files_names_them(read):
    with pytest.raises(InputError, match=r"(?s)archive of 2 files.*'a\.csv', 'b\.csv'"):
        read.text(zipped({"a.csv": "y\n1\n", "b.csv": "y\n0\n"}), y="label")


@pytest.mark.parametrize("how", ["file", "feather", "folder"])
def test_times_at_a_fixed_offset_keep_their_clock(read, capfd, how):
    frame = pd.DataFrame({"t": pd.to_datetime(["2024-03-25T01:05+05:45"]), "k": ["a"]})
    path = read.folder / "saved"
    if how == "feather":
        frame.to_feather(path)
    else:
        frame.to_parquet(path, partition_cols=["k"] if how == "folder" else None)
    assert read.columns(path, t="time", k="key") == {"t": [datetime(2024, 3, 25, 1, 5)], "k": ["a"]}
    assert not capfd.readouterr().err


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


@pytest.mark.parametrize("engine", ["xlsxwriter", "openpyxl"])
def test_formulas_with_no_result_are_refused_only_if_asked_for(read, engine):
    frame = pd.DataFrame({"y": [1, 0], "loss": ["=B2*9", "=B3*9"]})
    saved = written(frame.to_excel, engine=engine)
    assert read.text(saved, y="label") == {"y": [1, 0]}
    with pytest.raises(InputError, match=r"(?s)2 formulas that were never calculated.*'C2'"):
        read.text(saved, loss="number")


def test_formulas_with_results_are_read_though_some_are_zero(read):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y", "loss"])
        for at, truth in enumerate([1, 0], start=1):
            sheet.write(at, 0, truth)
            sheet.write_formula(at, 1, f"=SUM(A{at + 1}:A{at + 1})*9", None, truth * 9)
    assert read.text(out.getvalue(), loss="number") == {"loss": [9, 0]}


def test_a_last_row_of_formulas_that_sum_the_columns_is_left_out(read):
    assert read.text(written(FRAME.write_excel, column_totals=True), **KINDS) == COLUMNS


def test_a_sum_in_the_margin_does_not_make_its_row_a_total(read):
    rows = [["y", "p", "aside"], [1, 0.5, 7], [0, 0.2, 8], [1, 0.9, "=SUM(C2:C3)"]]
    assert read.text(workbook(Data=rows), y="label") == {"y": [1, 0, 1]}


def test_a_merged_cell_counts_for_each_of_its_rows(read):
    frame = pd.DataFrame({"y": [0, 0, 0, 1, 1], "n": range(5), "p": [1, None, 3, 4, 5]})
    saved = written(frame.set_index(["y", "n"]).to_excel, startrow=3, startcol=2)
    assert read.text(saved, y="label", p="number") == {
        "y": [0, 0, 0, 1, 1],
        "p": [1, None, 3, 4, 5],
    }


def test_the_limit_on_a_sheets_empty_area(read):
    table = [["y", "p"], [1, 0.5]]
    far = [*table, *[[]] * 50_000, [None] * 99 + ["x"]]
    with pytest.raises(InputError, match=r"(?s)3,000,000 empty cells.*out to CV50003"):
        read.text(workbook(Data=far), y="label")
    assert read.text(workbook(Data=table, Scratch=far), y="label") == {"y": [1]}


def test_only_folders_below_the_one_named_become_columns(read):
    for level in ("city=S%C3%A3o%20Paulo", "city=__HIVE_DEFAULT_PARTITION__"):
        read.save(FORMATS["parquet"], f"y=7/run=2/out/{level}/part-0.parquet")
    folder = read.folder / "y=7/run=2/out"
    assert open_table(folder).columns == (*COLUMNS, "city")
    found = read.columns(folder, y="label", city="key")
    assert found == {"y": [1, 0, 1] * 2, "city": ["São Paulo"] * 3 + [None] * 3}


def test_parts_in_a_subfolder_are_refused_with_patterns_that_work(read):
    for name in ("a.parquet", "old/b.parquet", "_temporary/0/c.parquet"):
        read.save(FORMATS["parquet"], f"out/{name}")
    with pytest.raises(InputError, match=r"(?s)old/b\.parquet.*\*\*/\*\.parquet"):
        open_table(read.folder / "out")
    assert len(open_table(read.folder / "out/**/*.parquet").paths) == 2


def test_other_subfolders_do_no_harm(read):
    read.save(FORMATS["parquet"], "project/data/a.parquet")
    read.save("text", "project/data/plots/roc.svg")
    read.save("{}", "project/metadata/run.json")
    assert read.columns(read.folder / "project/data", **KINDS) == COLUMNS


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/x", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_no_way_into_a_table_with_a_log(read, log, kind):
    read.save("{}", f"t/{log}")
    parts = [read.save(FORMATS["parquet"], f"t/data/k=a/{name}.parquet") for name in "ab"]
    for data in (*(read.folder / way for way in ("t", "t/data/k=a", "t/**/a*.parquet")), parts):
        with pytest.raises(InputError, match=f"{kind} table"):
            open_table(data)
    assert read.columns(parts[0], **KINDS) == COLUMNS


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

import bz2
import csv
import gzip
import io
import lzma
import tempfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourfold.errors import InputError
from fourfold.io import content
from fourfold.io.content import MOST_LINE_BYTES
from fourfold.io.csv import delimited, regularity
from fourfold.io.headers import MOST_COLUMNS
from fourfold.io.opening import open_table

CLEAN = "id,truth,score\n007,1,0.25\n008,0,0.5\n009,1,0.75\n"
KINDS = {"id": "key", "truth": "label", "score": "number"}
EXPECTED = {"id": ["007", "008", "009"], "truth": [1, 0, 1], "score": [0.25, 0.5, 0.75]}
MANY = "truth,score,note\n" + "1,0.5,x\n0,0.25,y\n" * 20_000

SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "no last line end": CLEAN.rstrip(),
    "blank lines at the end": CLEAN + "\n\n",
    "empty rows": CLEAN.replace("\n008", "\n\n,,\n  \n008") + ",,\n",
    "bare separators": CLEAN.replace("\n008", "\n,,\n008"),
    "title": "Churn model\n\n" + CLEAN,
    "padded title": "Churn model,,\nExported,2024-05-01,\n,,\n" + CLEAN,
    "title with commas": "Churn, second try, final\n\n" + CLEAN,
    "details with numbers": "Rows,3,\nThreshold,0.5,0.7\n\n" + CLEAN,
    "comments": "# made by hand, twice, in May, again\n# more\n" + CLEAN,
    "header of savetxt": "# " + CLEAN,
    "header again after a gap": CLEAN.replace("\n008", "\n\nid,truth,score\n008"),
    "closing words": CLEAN + "\nMade on Monday\n",
    "group names": "who,outcome,outcome\n" + CLEAN,
    "index": ",id,truth,score\n0,007,1,0.25\n1,008,0,0.5\n2,009,1,0.75\n",
    "row names of R": '"id","truth","score"\n"1",007,1,0.25\n"2",008,0,0.5\n"3",009,1,0.75\n',
    "spaces": CLEAN.replace(",", " , "),
    "capitals": CLEAN.upper(),
    "spaces around quotes": CLEAN.replace(",1,", ', "1" ,'),
    "separator ends each row": CLEAN.replace("\n", ",\n"),
    "separator ends each data row": CLEAN.replace("5\n", "5,\n"),
    "header again": CLEAN.replace("\n008", "\nid,truth,score\n008"),
    "total": CLEAN + "Total,2,1.5\n",
    "words under an average": CLEAN + "Average,0.67,0.5\nInternal,,\n",
    "code fence": "```csv\n" + CLEAN + "```\n",
    "row count": CLEAN + "(3 rows)\n",
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_was_saved_it_reads_the_same(read, any_size, saved):
    assert read.text(saved, **KINDS) == EXPECTED
    assert read.last.in_memory == (any_size == "in memory")


def test_a_total_that_is_left_out_is_mentioned(read):
    read.text(SAVED_AS["total"], **KINDS)
    assert read.last.notes == ("In data.csv, 1 row of totals or remarks was left out.",)


def test_a_group_called_total_is_data(read):
    assert read.text("g,y\nTotal,1\nNorth,0\nTotal,0\n", y="label") == {"y": [1, 0, 0]}


@pytest.mark.parametrize("saved", [CLEAN + "\n", "\ufeff" + CLEAN, MANY + '1,0.5,"a,""b""\nc"\n'])
def test_a_clean_file_is_neither_rewritten_nor_parsed_as_text(read, monkeypatch, saved):
    monkeypatch.setattr(delimited, "CsvRewriter", None)
    monkeypatch.setattr("fourfold.io.kinds.parse_numbers", None)
    assert read.text(saved, truth="label", score="number")["score"][0] in (0.25, 0.5)


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1252", ["Zürich", "São Paulo"]),
        ("cp1252", ["café", "tea"]),
        ("cp1252", ["Größe", "don’t – €"]),
        ("cp1251", ["Москва", "Новосибирск"]),
        ("cp932", ["東京", "おおさか"]),
        ("gbk", ["深圳", "杭州"]),
        ("cp949", ["서울", "부산"]),
        ("cp1253", ["Αθήνα", "Πάτρα"]),
        ("cp1256", ["القاهرة", "دبي"]),
        ("utf-16", ["मुंबई", "Zürich"]),
    ],
)
def test_the_encodings_that_excel_writes(read, encoding, labels):
    text = "city,y\r\n" + "".join(f"{label},1\r\n" for label in labels * 5)
    assert read.text(text.encode(encoding), city="label")["city"] == labels * 5
    assert "is not UTF-8, and was read as" in read.last.notes[0]


@pytest.mark.parametrize("layout", ["city\n{}\n", '{{"city": "{}"}}\n'])
def test_a_given_encoding_is_obeyed(read, layout):
    saved = layout.format("Iğdır").encode("cp1254")
    assert read.text(saved, encoding="windows-1254", city="label") == {"city": ["Iğdır"]}
    assert read.last.notes == ()
    with pytest.raises(InputError, match="is not text in utf-8"):
        read.text(saved, encoding="utf-8", city="label")


@pytest.mark.parametrize("encoding", ["klingon", "hex", "", 8, "a\0"])
def test_a_name_that_is_no_encoding(read, encoding):
    with pytest.raises(InputError, match="no text encoding called"):
        read.text(CLEAN, encoding=encoding, **KINDS)


def test_an_accent_far_down_a_file(read):
    assert read.text((MANY + "1,0.5,café\n").encode("cp1252"), note="label")["note"][-1] == "café"


@pytest.mark.parametrize(
    ("last", "truth", "score"),
    [("2.5,0.5,z", 2.5, 0.5), ("1,85%,z", 1, 0.85), ("NA,NA,z", None, None), ("a,1,z", "a", 1)],
)
def test_a_type_is_not_judged_by_the_first_rows(read, any_size, last, truth, score):
    found = read.text(MANY + last, truth="label", score="number")
    assert (found["truth"][-1], found["score"][-1]) == (truth, score)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,0,5,x\n", "Line 40,002 of data.csv has 4 cells, but the header has 3"),
        ("1,0.", "Line 40,002 of data.csv has 2 cells"),
        ("1,0,5,x\n1,0.5\n", "Line 40,002 of data.csv has 4 cells"),
        ('1,0.5,"open\n0,0.1,y\n', "Line 40,002 of data.csv has a quotation mark"),
        ("1,high,x\n", "(?s)'score' has text that is not a number in 1 row.*'high' at row 40001"),
    ],
)
def test_a_broken_row_is_named(read, any_size, rows, message):
    with pytest.raises(InputError, match=message):
        read.text(MANY + rows, truth="label", score="number")


def test_inch_marks_do_not_swallow_the_rows_between_them(read):
    found = read.text('y,item\n1,5" nail\n0,glue\n1,7" nail\n', y="label", item="key")
    assert found == {"y": [1, 0, 1], "item": ['5" nail', "glue", '7" nail']}


@pytest.mark.parametrize("note", ['7" nail', '{"a": "b, c"}', 'ends in "', "C:\\tmp\\", 'a\n"b"'])
def test_a_backslash_before_a_quotation_mark(read, note):
    escaped = note.replace("\\", "\\\\").replace('"', '\\"')
    found = read.text(f'y,note\n1,"{escaped}"\n0,"2\\" pin"\n1,\\N\n', note="key")
    assert found["note"] == [note, '2" pin', "\\N"]


def test_a_backslash_that_ends_a_cell_escapes_nothing(read):
    assert read.text('y,at\n1,"C:\\"\n0,"D:\\"\n', at="key")["at"] == ["C:\\", "D:\\"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    "rows",
    [
        ['",1,0.5', "b,0,0.1", '",1,0.7'],
        ['a,1,"', 'b,0,"'],
        ['"Tall,1,0.5', "b,0,0.1", 'Pipe 5",1,0.7'],
    ],
)
def test_stray_marks_around_whole_rows_are_refused(read, rows, end):
    with pytest.raises(InputError, match=r"quotation marks on lines \d+ and \d+"):
        read.text(end.join(["item,y,p", "a,0,0.2", "c,1,0.3", *rows, "d,0,0.4", ""]), y="label")


def test_lines_of_prose_with_commas_are_one_cell(read):
    saved = 'n,text,y\n1,"Well, then\nyes, no, maybe\nso, be it",0\n2,"\nhi\n",1\n'
    assert read.text(saved, y="label") == {"y": [0, 1]}


def test_a_long_cell_needs_no_change_to_the_csv_module(read):
    limit = csv.field_size_limit()
    saved = f'y,text\n\n1,"{"x" * (2 * limit)}"\n\n0,b\n'
    assert read.text(saved, y="label") == {"y": [1, 0]}
    assert csv.field_size_limit() == limit < MOST_LINE_BYTES


def test_a_row_with_only_other_columns_is_kept(read):
    assert read.text("id,y,p\na,,\nb,1,0.5\n", y="label", p="number")["y"] == [None, 1]


def test_a_first_row_of_gaps_is_not_the_header(read):
    assert read.text("y,p\n\nNA,NA\n1,0.5\n0,0.2\n", p="number")["p"] == [None, 0.5, 0.2]


def test_details_above_a_table_of_words(read):
    saved = "Exported,today\nBy,Ann\n\ny,p\n\ncat,dog\ndog,dog\n"
    assert read.text(saved, y="label") == {"y": ["cat", "dog"]}


def test_one_column_with_decimal_commas(read):
    assert read.text("score\n0,5\n0,25\n", score="number") == {"score": [0.5, 0.25]}


def test_an_empty_cell_in_a_file_of_one_column_keeps_its_place(read):
    assert read.text('p\n0.5\n\n""\n0.25\n\n', p="number") == {"p": [0.5, None, None, 0.25]}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "is empty"),
        ("\ufeff\n \n,,\n", "is empty"),
        ("truth,score\n", "has no rows"),
        ("truth,score", "has no rows"),
        ("truth,score\n\n\n", "has no rows"),
        ("1,0.5\n0,0.2\n", "add a first row of column names"),
        ("truth,scores\n1,0.5\n", "did you mean 'scores'"),
        ("score,score\n1,0.5\n", "2 columns called 'score'"),
        ("Score,SCORE\n1,0.5\n", "2 columns called 'score'"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x90", "not a table"),
        (gzip.compress(MANY.encode())[:-30], "Cannot read data.csv"),
    ],
)
def test_what_is_no_table_says_why(read, saved, message):
    with pytest.raises(InputError, match=message):
        read.text(saved, score="number")


def test_an_exact_header_wins_and_unused_repeats_do_no_harm(read):
    assert read.text("Score,score,x,x\n1,2,3,4\n", score="number") == {"score": [2]}


@pytest.mark.parametrize("before", ["", MANY], ids=["first line", "far down"])
def test_the_limit_on_line_length(read, before):
    with pytest.raises(InputError, match="longer than the limit of 4 MiB"):
        open_table(read.save(before + "1,1," + "x" * (MOST_LINE_BYTES + 1)))


def test_the_limit_on_columns(read):
    def of_width(width):
        return ",".join(f"c{at}" for at in range(width)) + "\n" + ",".join("1" * width)

    assert read.text(of_width(MOST_COLUMNS), c77="number") == {"c77": [1]}
    with pytest.raises(InputError, match="20,001 columns; the limit is 20,000"):
        open_table(read.save(of_width(MOST_COLUMNS + 1)))


@pytest.mark.parametrize("end", [b"", b"\n1,0.5,caf\xe9\n"])
def test_a_large_stream_goes_through_a_file_with_no_name(read, any_size, monkeypatch, end):
    scratch = read.folder / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(content, "MOST_BYTES_HELD", 1000)
    found = read.text(gzip.compress(MANY.encode() + end), truth="label")
    assert sum(found["truth"]) == 20_000 + bool(end)
    assert not list(scratch.iterdir())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    notes=st.lists(st.text('ab,;"\n\t|é 1', max_size=6), min_size=1, max_size=30),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_python_writes_comes_back(read, monkeypatch, notes, separator, quoting):
    monkeypatch.setattr(regularity, "BLOCK_BYTES", 16)
    out = io.StringIO()
    rows = [("n", "note", "p"), *((n, note, n / 8) for n, note in enumerate(notes))]
    csv.writer(out, delimiter=separator, quoting=quoting).writerows(rows)
    found = read.text(out.getvalue(), note="key", p="number")
    assert found["note"] == [note.strip() or None for note in notes]
    assert found["p"] == [n / 8 for n in range(len(notes))]

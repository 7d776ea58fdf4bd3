"""An error names options as keywords in Python, and as flags in the shell."""

import re

import polars as pl
import pytest
from openpyxl import Workbook

import fourfold as ff
from fourfold.errors import InputError, speaking_to_a_shell
from fourfold.io.opening import open_side_by_side

TRUTH = "id,y\n1,1\n2,0\n"


def joined(second, on="id"):
    def call(read):
        files = [read.save(TRUTH, "a.csv"), read.save(second, "b.csv")]
        read.columns(files, on=on, y="label", p="number")

    return call


def paired(first, second):
    return lambda _: open_side_by_side([{"doc id": first}, {"doc id": second}])


def workbook(**options):
    def call(read):
        book = Workbook()
        for sheet in (book.active, book.create_sheet("later")):
            for row in (["y", "p"], [1, 0.5], [0, 0.2]):
                sheet.append(row)
        book.save(read.folder / "book.xlsx")
        read.columns(read.folder / "book.xlsx", truth="label", **options)

    return call


def latin(**options):
    return lambda read: read.text("city\nZürich\n".encode("cp1252"), y="label", **options)


def repeated_runs(read):
    run = {"id": [1, 2], "y": [0, 1], "p": [0.2, 0.6]}
    ff.evaluate([run, run], truth="y", score="p", id="id")


def one_header_for_two_roles(read):
    files = [{"id": [1, 2], "y": [0, 1], "use": [1, 1]}, {"id": [1, 2], "y": [0.2, 0.7]}]
    ff.evaluate(files, id="id", truth="y", score="y")


def unlike_truth(read):
    files = [read.save(f"y,p\n{y},0.2\n{1 - y},0.2\n", f"{y}.csv") for y in (0, 1)]
    ff.compare(files, truth="y", score="p")


def pivot_table(read):
    sales = [float(10 + at * 7 % 13) for at in range(30)]
    rows = {"shop": [*map("s{}".format, range(30)), "All"], "y": [*sales, 16.31]}
    read.text(pl.DataFrame(rows).write_csv(), y="number")


CASES = {
    "no id": (joined("id,p\n1,0.5\n", None), "in each with id=.", "in each with --id."),
    "repeated id": (joined("id,p\n1,0.5\n1,0.6\n"), "give id= a column", "give --id a column"),
    "no match": (joined("id,p\n9,0.5\n"), "give id= a column", "give --id a column"),
    "other items": (paired(range(60), range(99, 159)), "with id=, or", "with --id, or"),
    "some items": (
        paired(range(60), range(5, 65)),
        "id='doc id', with one row for each id, and pass missing='drop'",
        "--id 'doc id', with one row for each id, and add --missing drop",
    ),
    "runs": (repeated_runs, "cluster='id' in place of id=", "--cluster id in place of --id"),
    "one header": (one_header_for_two_roles, "name to score=.", "name to --score."),
    "unlike truth": (unlike_truth, "match them with id=;", "match them with --id;"),
    "no sheet": (workbook(sheet="other"), "with sheet=.", "with --sheet."),
    "guessed sheet": (workbook(), "sheet= picks another ('later')", "--sheet picks another"),
    "wrong encoding": (latin(encoding="utf-8"), "encoding='cp1250'", "--encoding cp1250"),
    "guessed encoding": (latin(), "encoding= picks another", "--encoding picks another"),
    "margin": (pivot_table, "margins=False", "turn off margins"),
}


@pytest.mark.parametrize(("call", "keywords", "flags"), CASES.values(), ids=CASES)
def test_an_error_speaks_in_the_callers_terms(read, call, keywords, flags):
    with pytest.raises(InputError, match=re.escape(keywords)) as in_python:
        call(read)
    with speaking_to_a_shell(), pytest.raises(InputError, match=re.escape(flags)) as in_shell:
        call(read)
    assert "--" not in str(in_python.value)
    assert "=" not in str(in_shell.value)

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from fourfold.errors import InputError
from fourfold.inputs.opening import open_table
from fourfold.inputs.reading import total_rows
from fourfold.inputs.table import Kind, Request

RNG = np.random.default_rng(5)
SALES = RNG.gamma(4, 250, (40, 2)).round(2)
TOTAL = SALES.sum(axis=0)
NUMBERS = {"y": "number", "p": "number"}


def line(label, row, spelling=".2f"):
    return f"{label},{row[0]:{spelling}},{row[1]:{spelling}}\n"


def lines(rows, spelling=".2f"):
    return "".join(line(f"shop {at}", row, spelling) for at, row in enumerate(rows))


def table(*pieces):
    return "shop,y,p\n" + "".join(pieces)


NORTH, SOUTH = line("North", SALES[:15].sum(axis=0)), line("South", SALES[15:].sum(axis=0))
ENDINGS = {
    "no label": line("", TOTAL),
    "another language": line("Gesamt", TOTAL),
    "rounded more": line("All", TOTAL, ".0f"),
    "one column only": f"All,{TOTAL[0]:.2f},\n",
    "with a currency": f'All,"${TOTAL[0]:,.2f}","${TOTAL[1]:,.2f}"\n',
    "remarks after": line("All", TOTAL) + "Internal,,\n\nDraft\nBy,Ann\nfor a, b, c, d\n",
    "twice": line("Subtotal", TOTAL) + line("All", TOTAL),
    "mean and count": line("Mittel", TOTAL / 40) + line("Summe", TOTAL) + "n,40,40\n",
    "subtotals before": NORTH + SOUTH + line("All", TOTAL),
    "subtotals before a labelled total": NORTH + SOUTH + line("Grand total", TOTAL),
    "subtotals after": line("All", TOTAL) + NORTH + SOUTH,
}


@pytest.mark.parametrize("ending", ENDINGS.values(), ids=ENDINGS)
def test_totals_are_left_out_whatever_their_label(read, any_size, ending):
    assert read.text(table(lines(SALES), ending), **NUMBERS)["y"] == SALES[:, 0].tolist()
    assert "of totals or remarks" in read.last.notes[0]


@pytest.mark.parametrize("end", ["", line("All", TOTAL), line("Total", TOTAL)])
def test_subtotals_after_each_group(read, end):
    saved = table(lines(SALES[:15]), NORTH, lines(SALES[15:]), SOUTH, end)
    assert read.text(saved, **NUMBERS)["p"] == SALES[:, 1].tolist()


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (table(lines(SALES), line("All", TOTAL), "Max,3000,2900\n"), "Row 41 .* is the total"),
        (table(NORTH, lines(SALES[:15]), SOUTH, lines(SALES[15:]), line("All", TOTAL)), "half"),
        (table(lines(SALES), "shop 40,7"), "Line 42 of data.csv has 2 cells"),
    ],
)
def test_an_end_that_the_sums_do_not_explain(read, saved, message):
    with pytest.raises(InputError, match=message):
        read.text(saved, **NUMBERS)


@pytest.mark.parametrize(("shift", "spelling"), [(0, ".0f"), (-1000, ".2f"), (-1000, ".17g")])
def test_a_total_of_unrounded_or_signed_values(read, shift, spelling):
    values = np.random.default_rng(0).normal(1000 + shift, 90, (300, 2))
    saved = table(lines(values, spelling), line("All", values.sum(axis=0), spelling))
    assert len(read.text(saved, **NUMBERS)["y"]) == 300


def test_a_table_longer_than_the_rows_that_are_searched(read, any_size, monkeypatch):
    monkeypatch.setattr(total_rows, "_MOST_ROWS_SEARCHED", 30)
    assert len(read.text(table(lines(SALES), line("All", TOTAL)), **NUMBERS)["y"]) == 40
    assert len(read.text(table(lines(SALES), line("Big", TOTAL * 0.9)), **NUMBERS)["y"]) == 41


def test_each_shard_has_its_own_totals(read):
    shards = [
        read.save(table(lines(SALES[:15]), NORTH), "north.csv"),
        read.save(table(lines(SALES[15:]), SOUTH), "south.csv"),
    ]
    assert read.columns(shards, **NUMBERS)["y"] == SALES[:, 0].tolist()


def test_a_label_in_the_time_column_and_counts_of_positives(read):
    days = "".join(f"2024-05-{day:02},{day % 2},0.{day:02}\n" for day in range(1, 31))
    path = read.save(f"day,y,p\n{days}May,15,4.65\n")
    report = ff.evaluate(path, truth="y", score="p", time="day")
    assert (report.task, report.rows) == ("binary", 30)
    assert "1 row of totals" in report.to_text()


@pytest.mark.parametrize("kept_as", ["frame", "xlsx", "parquet"])
def test_a_total_that_pandas_added(read, kept_as):
    data = frame = pd.DataFrame(SALES, columns=["y", "p"], index=[f"s{at}" for at in range(40)])
    frame.loc["everything"] = frame.sum()
    if kept_as != "frame":
        data = read.folder / f"data.{kept_as}"
        (frame.to_excel if kept_as == "xlsx" else frame.to_parquet)(data)
    error = pytest.approx(np.abs(SALES[:, 0] - SALES[:, 1]).mean())
    for prediction in ("p", frame["p"], SALES[:, 1]):
        assert ff.evaluate(data, truth="y", prediction=prediction).metrics["mae"].value == error


@pytest.mark.parametrize(
    ("truth", "prediction"),
    [
        ([0] * 30, [0] * 30),
        ([0] * 8 + [1, 1], [0] * 8 + [1, 1]),
        ([0, 0, 0, 0, 1, 1], [0.1, 0.1, 0.1, 0.1, 0.5, 0.9]),
        ([1, -1] * 10 + [1, 1], [-1, 1] * 10 + [1, 1]),
        ([1, 2, 3, 4, 10], [1, 2, 3, 4, 10]),
        ([3, 1, 4, 1, 5, 14], [3, 1, 4, 1, 5, 13]),
        (["a", "b"] * 3, [0.1] * 5 + [0.5]),
        (2 ** np.arange(30), 3 * 2 ** np.arange(30)),
        (np.repeat(SALES[:, 0], 2), np.repeat(SALES[:, 1], 2)),
        ([1, 2, 3] * 20, [1, 2, 3] * 20),
    ],
)
def test_ordinary_last_rows_stay(read, truth, prediction):
    saved = pl.DataFrame({"y": truth, "p": prediction}).write_csv()
    assert len(read.text(saved, y="label", p="number")["y"]) == len(truth)


def test_no_row_of_a_random_table_is_taken_for_a_total(read):
    rng = np.random.default_rng(1)
    draws = [
        lambda rows: rng.poisson(2, rows),
        lambda rows: rng.integers(-2, 3, rows),
        lambda rows: np.sort(rng.lognormal(3, 2, rows).round()),
        lambda rows: rng.normal(size=rows).round(2),
    ]
    wanted = {key: Request(key, Kind.NUMBER, "truth") for key in "yp"}
    for draw in draws * 25:
        rows = rng.integers(6, 60)
        path = read.save(pl.DataFrame({"y": draw(rows), "p": draw(rows)}).write_csv())
        assert open_table(path).read(wanted).notes == ()

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from fourfold.errors import InputError
from fourfold.io.csv import total_rows
from fourfold.io.opening import open_table
from fourfold.io.table import Kind, Request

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


def grouped(rows, *sizes, over=False):
    if not sizes:
        return lines(rows)
    groups = np.split(rows, range(sizes[0], len(rows), sizes[0]))
    pairs = [(grouped(one, *sizes[1:], over=over), line("Part", one.sum(axis=0))) for one in groups]
    return "".join(total + body if over else body + total for body, total in pairs)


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
        (table(lines(SALES[:7]), NORTH, SOUTH, lines(SALES[7:]), line("All", TOTAL)), "half"),
        (table(lines(SALES[:7]), NORTH, SOUTH, lines(SALES[7:]), line("Total", TOTAL)), "half"),
        (table(grouped(SALES[:30], 3), lines(SALES[30:])), "Rows 4, 8, 12.* subtotals"),
        (table(line("All", TOTAL), lines(SALES), "shop 40,7"), "Line 43 of data.csv has 2 cells"),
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
        ([100, 200, 300] * 50, [100, 200, 300] * 50),
        (2 ** np.arange(30)[::-1], 3 * 2 ** np.arange(30)[::-1]),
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


@pytest.mark.parametrize("over", [False, True])
@pytest.mark.parametrize("sizes", [(2,), (3,), (20,), (12, 3)])
@pytest.mark.parametrize("end", ["", line("Gesamt", TOTAL), line("Grand Total", TOTAL)])
def test_subtotals_over_or_under_groups_of_any_size(read, over, sizes, end):
    saved = table(grouped(SALES, *sizes, over=over), end)
    assert read.text(saved, **NUMBERS)["y"] == SALES[:, 0].tolist()


@pytest.mark.parametrize("body", [lines(SALES), grouped(SALES, 4), grouped(SALES, 4, over=True)])
def test_a_total_in_the_first_row(read, body):
    assert read.text(table(line("Summe", TOTAL), body), **NUMBERS)["y"] == SALES[:, 0].tolist()


def test_both_ends_of_a_long_table_are_searched(read, monkeypatch):
    monkeypatch.setattr(total_rows, "_MOST_ROWS_SEARCHED", 500)
    rows = np.random.default_rng(0).gamma(4, 250, (600, 2)).round(2)
    saved = table(line("Summe", rows.sum(axis=0)), lines(rows))
    assert read.text(saved, **NUMBERS)["y"] == rows[:, 0].tolist()
    with pytest.raises(InputError, match="subtotals"):
        read.text(table(grouped(rows, 3)), **NUMBERS)


@pytest.mark.parametrize("how", ["mean", "sum"])
@pytest.mark.parametrize("kept_as", ["frame", "csv", "parquet"])
def test_the_margin_of_a_pivot_table(read, how, kept_as):
    sales = pd.DataFrame(SALES, columns=["y", "p"]).assign(shop=[*"abcdefghij"] * 4)
    data = pivot = sales.pivot_table(index="shop", aggfunc=how, margins=True)
    if kept_as != "frame":
        getattr(pivot, f"to_{kept_as}")(data := read.folder / f"data.{kept_as}")
    assert read.columns(data, **NUMBERS)["y"] == pytest.approx(pivot["y"].tolist()[:-1])


@pytest.mark.parametrize("index", [["shop"], ["region", "shop"]])
def test_a_margin_of_unequal_groups_is_refused(read, index):
    sales = pd.DataFrame(SALES, columns=["y", "p"]).assign(shop=[*"aabcdefghi"] * 4)
    sales["region"] = np.where(sales["shop"] < "e", "north", "south")
    pivot = sales.pivot_table(["y", "p"], index=index, margins=True)
    with pytest.raises(InputError, match=r"Row 10 .* 'All'"):
        read.text(pivot.to_csv(), **NUMBERS)


@pytest.mark.parametrize("name", ["All", "Total"])
def test_a_slice_with_the_name_of_a_total_stays(read, name):
    rows = [line("Part", row) for row in [*SALES] * 6] + [line(name, row) for row in SALES[:3]]
    assert len(read.text(table(*rows, line(name, TOTAL / 40)), **NUMBERS)["y"]) == 244


def test_one_shop_called_all_stays(read):
    assert len(read.text(table(lines(SALES), "All,150,170\n"), **NUMBERS)["y"]) == 41


def test_truth_and_scores_under_one_header_get_a_fix_that_works(read):
    truth = read.save("id,target,Usage\n1,0,Public\n2,1,Public\n3,0,Private\n", "solution.csv")
    scores = read.save("id,target\n1,0.2\n2,0.7\n3,0.4\n", "submission.csv")
    with pytest.raises(InputError, match=r"rename it .* score=") as refusal:
        ff.evaluate([truth, scores], id="id", truth="target", score="target")
    assert "id=" not in str(refusal.value)
    scores.write_text(scores.read_text().replace("target", "p"))
    assert ff.evaluate([truth, scores], id="id", truth="target", score="p").rows == 3

from datetime import date, datetime, timedelta

import polars as pl
import pytest
from babel.numbers import format_currency, format_decimal
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourfold.errors import InputError


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["85%", "57 %", "0,5%", "0"], [0.85, 0.57, 0.005, 0]),
        (["₹1,50,000", "Rs. 300", "INR 2,000.50", "500/-"], [150_000, 300, 2000.5, 500]),
        (["$1,234.50", "-$5", "($20.00)", "$-3", "7-", "$ -"], [1234.5, -5, -20, -3, -7, 0]),
        (["1.234,5 €", "12,5 €"], [1234.5, 12.5]),
        (["1\u202f234,5", "−2"], [1234.5, -2]),
        (["1'234.5", "'7"], [1234.5, 7]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1.234.567", "1.000"], [1_234_567, 1000]),
        (["０．５", "१२"], [0.5, 12]),
        ([" 1e-3 ", "+2", ".5", "-inf"], [0.001, 2, 0.5, float("-inf")]),
        (["1", "NA", "n/a", "null", "None", "NaN", "#DIV/0!", "-", ""], [1] + [None] * 8),
        (["TRUE", "false", "NA"], [1, 0, None]),
    ],
)
def test_numbers_as_people_write_them(read, cells, numbers):
    assert read.values(cells, "number").to_list() == numbers


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    place=st.sampled_from(
        [("en_IN", "INR"), ("en_US", "USD"), ("de_DE", "EUR"), ("fr_FR", "EUR"), ("pt_BR", "BRL")]
    ),
)
def test_amounts_in_any_locale_come_back(read, cents, place):
    amounts = [each / 100 for each in cents]
    prices = [format_currency(each, place[1], locale=place[0]) for each in amounts]
    assert read.values(prices, "number").to_list() == amounts
    plain = [format_decimal(each, locale=place[0]) for each in [0.5, *amounts]]
    assert read.values(plain, "number").to_list() == [0.5, *amounts]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "two", "3 kg"], "(?s)not a number in 2 rows.*'two', '3 kg' at rows 2, 3"),
        (["1,2,3"], "not a number"),
        (["10²"], "not a number"),
        (["0.5", "0.25", "0,75"], "(?s)different decimal mark.*'0,75' at row 3"),
        (["$5", "€5"], "more than one currency"),
        (["85%", "30"], "without % among percentages"),
    ],
)
def test_numbers_that_cannot_be_trusted(read, cells, message):
    with pytest.raises(InputError, match=message):
        read.values(cells, "number")


def test_the_rest_of_a_file_settles_what_a_mark_means(read):
    assert read.text("p;cost\n0,5;1.234\n0,2;851\n", cost="number")["cost"] == [1234, 851]
    assert read.last.notes == ("In column 'cost', '.' was read as separating thousands.",)
    assert read.text("p;cost\n0,5;1,234\n", cost="number")["cost"] == [1.234]
    assert read.text("p;cost\n0.5;1,234\n", cost="number")["cost"] == [1234]
    with pytest.raises(InputError, match="either decimals or thousands"):
        read.text("y;cost\n1;1,234\n", cost="number")
    with pytest.raises(InputError, match="either decimals or thousands"):
        read.text("y;cost\n1;1.234\n0;851\n", cost="number")


def test_dots_before_three_digits_are_in_doubt_only_between_semicolons(read):
    saved = "y;cost\n1;1.234\n0;5.000\n"
    with pytest.raises(InputError, match="either decimals or thousands"):
        read.text(saved, cost="number")
    for separator in ",\t":
        assert read.text(saved.replace(";", separator), cost="number")["cost"] == [1.234, 5]
    for proof in ("1;0.125\n", "1;1234.567\n", "1;2.5\n", "0.25;1.000\n"):
        assert read.text(saved + proof, cost="number")["cost"][:2] == [1.234, 5]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1", " 0", "NA"], [1, 0, None]),
        (["₹1,200.50", "₹90"], [1200.5, 90]),
        (["True", "FALSE", "null"], [True, False, None]),
        (["Yes ", "no", "NA", "None", " "], ["Yes", "no", None, None, None]),
        (["churn", "stay", "NA", "null", "#N/A"], ["churn", "stay", None, None, None]),
        (["None", "Mild", "Severe"], ["None", "Mild", "Severe"]),
        (["NA", "EU", "APAC"], ["NA", "EU", "APAC"]),
        (["null", "signal"], ["null", "signal"]),
        (["cafe\u0301", "caf\u00e9"], ["caf\u00e9", "caf\u00e9"]),
        (["+", "-"], ["+", "-"]),
        (["1", "2", "3+"], ["1", "2", "3+"]),
    ],
)
def test_labels(read, cells, labels):
    saved = "n\ty\n" + "".join(f"1\t{cell}\n" for cell in cells)
    assert read.text(saved, y="label")["y"] == labels


def test_a_doubtful_label_is_always_mentioned(read):
    assert read.text("y\nAsia\nEurope\nNA\n", y="label", role="by")["y"][2] == "NA"
    assert "'NA' was read as a label" in read.last.notes[0]
    assert read.values(["cat", "dog", "NA"], "label")[2] == "NA"
    assert "'NA' was read as a label" in read.last.notes[0]
    assert read.text("y\ncat\ndog\nNA\n", y="label")["y"][2] is None
    assert "'NA' was read as a missing value" in read.last.notes[0]


def test_ids_stay_as_typed(read):
    assert read.values(["007", "NA", "1e3", ""], "key").to_list() == ["007", "NA", "1e3", None]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y"),
        *("%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%d%b%Y", "%Y年%m月%d日"),
        "%Y-%m-%d 00:00:00",
    ],
)
def test_dates(read, spelling):
    days = [date(2024, 3, 2), date(2023, 9, 25)]
    cells = [day.strftime(spelling) for day in days]
    assert read.values([*cells, "NA"], "time").to_list() == [*days, None]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-03-25 14:05:09", datetime(2024, 3, 25, 14, 5, 9)),
        ("2024-03-25T14:05:09.25Z", datetime(2024, 3, 25, 14, 5, 9, 250_000)),
        ("2024-03-25T14:05:00+05:30", datetime(2024, 3, 25, 14, 5)),
        ("3/25/2024 12:05 AM", datetime(2024, 3, 25, 0, 5)),
        ("25th March 2024, 2:05 pm", datetime(2024, 3, 25, 14, 5)),
        ("01.02.2024", date(2024, 2, 1)),
        ("2024-03", date(2024, 3, 1)),
        ("Mar 2024", date(2024, 3, 1)),
        ("2024Q3", date(2024, 7, 1)),
        ("2024-W07", date(2024, 2, 12)),
        ("2024W07", date(2024, 2, 12)),
        ("Q4 2024", date(2024, 10, 1)),
        ("Sept. 3, 2024", date(2024, 9, 3)),
        ("25MAR2024:14:05:09", datetime(2024, 3, 25, 14, 5, 9)),
        ("25/Mar/2024:14:05:09 -0800", datetime(2024, 3, 25, 14, 5, 9)),
        ("2024/03/25 14:05 PM", datetime(2024, 3, 25, 14, 5)),
        ("2024/03/25 0:05 PM", datetime(2024, 3, 25, 12, 5)),
        ("17", 17),
    ],
)
def test_times_and_periods(read, cell, moment):
    assert read.values([cell], "time").to_list() == [moment]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "(?s)cannot be told apart.*01 February or 02 January"),
        (["01.01.2024", "02.01.2024", "03.01.2024"], "day and month cannot be told apart"),
        (["24/01/03", "24/05/17"], "(?s)day and year.*24 January 2003 or 03 January 2024"),
        (["23.12.30", "24.01.02", "24.01.15"], "day and year"),
        ([f"{year}/{month:02}/01" for year in range(15, 25) for month in range(1, 13)], "and year"),
        ([1022024, 3042024], "day and month"),
        (["25/01/2024", "01/25/2024"], "no valid date in 1 row"),
        (["2024-02-28", "2024-02-30"], "'2024-02-30' at row 2"),
        (["soon"], "no valid date"),
        (["1.2.3"], "no valid date"),
        (["Mar 24"], "no valid date"),
        (["25/03/2024 10:00", "25/03/2024 25:00"], "'25/03/2024 25:00' at row 2"),
        (["2024-03-25 14:05 am"], "no valid date"),
        (["2024-03-25 14:05+99:00"], "no valid date"),
    ],
)
def test_dates_that_cannot_be_trusted(read, cells, message):
    with pytest.raises(InputError, match=message):
        read.values(cells, "time")


@pytest.mark.parametrize("spelling", ["%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%y年%m月%d日"])
@pytest.mark.parametrize(("step", "count"), [(1, 366), (1, 20), (7, 150), (30, 40)])
def test_ordinary_dates_with_short_years(read, spelling, step, count):
    days = [date(2024, 1, 1) + timedelta(step * at) for at in range(count)]
    assert read.values([day.strftime(spelling) for day in days], "time").to_list() == days


@pytest.mark.parametrize("kept_as", [str, int, float])
@pytest.mark.parametrize("spelling", ["%Y%m%d", "%d%m%Y", "%m%d%Y"])
def test_dates_as_digits(read, spelling, kept_as):
    days = [date(2023, 12, 31), date(2024, 1, 2)]
    cells = [kept_as(day.strftime(spelling)) for day in days]
    assert read.values([*cells, None], "time").to_list() == [*days, None]


@pytest.mark.parametrize("numbers", [[20240131, 20240132], [2_000_000, 3_000_000], [1711375509]])
def test_other_large_numbers_stay_numbers(read, numbers):
    assert read.values(numbers, "time").to_list() == numbers


def test_offsets_of_one_zone_keep_its_clock_and_those_of_several_do_not(read):
    summer_time = ["2024-03-30T00:30:00+01:00", "2024-04-01T00:30:00+02:00"]
    assert read.values(summer_time, "time").dt.day().to_list() == [30, 1]
    one_moment = ["2024-03-30T01:00:00+09:00", "2024-03-29T16:00:00Z"]
    assert read.values(one_moment, "time").to_list() == [datetime(2024, 3, 29, 16)] * 2
    assert "several zones" in read.last.notes[0]


def test_spreadsheet_dates_that_lost_their_format(read):
    saved = "date,seen_at,step,day\n45292,45292.75,45292,3\n"
    assert read.text(saved, date="time", seen_at="time", step="time", day="time") == {
        "date": [date(2024, 1, 1)],
        "seen_at": [datetime(2024, 1, 1, 18)],
        "step": [45292],
        "day": [3],
    }
    assert "read as spreadsheet dates" in read.last.notes[0]


def test_a_lazy_frame_is_parsed_alike_at_any_size(read, any_size):
    frame = pl.LazyFrame({"d": ["1/2/2024", "13/2/2024"], "p": ["5%", "NA"], "y": [" a", "b"]})
    assert read.columns(frame, d="time", p="number", y="label") == {
        "d": [date(2024, 2, 1), date(2024, 2, 13)],
        "p": [0.05, None],
        "y": ["a", "b"],
    }

from datetime import datetime

import duckdb
import pytest

from fourfold.errors import InputError

ROWS = """
from (values
    (7, 'nan'::double, 1.5::decimal(3, 1), true, ' 2', 'TRUE', 'cat ', '2024-01-02', 'x'),
    (8, 0.25, 2.5, false, 'NA', 'false', '', '2024-01-03 04:05:06', '1')
) t(id, "p.1", price, flag, count, answer, animal, day, mixed)
"""


def test_a_relation_is_typed_in_its_engine(read):
    numbers = dict.fromkeys(("p.1", "price", "flag", "count"), "number")
    found = read.columns(duckdb.sql(ROWS), answer="label", animal="label", day="time", **numbers)
    assert found == {
        "answer": [True, False],
        "animal": ["cat", None],
        "day": [datetime(2024, 1, 2), datetime(2024, 1, 3, 4, 5, 6)],
        "p.1": [None, 0.25],
        "price": [1.5, 2.5],
        "flag": [1, 0],
        "count": [2, None],
    }
    assert not read.last.in_memory
    assert isinstance(read.last.frame.to_native(), duckdb.DuckDBPyRelation)


@pytest.mark.parametrize(
    ("query", "message"), [(ROWS, "(?s)not a plain number.*'x'"), (ROWS + "limit 0", "no rows")]
)
def test_a_bad_relation_is_an_input_error(read, query, message):
    with pytest.raises(InputError, match=message):
        read.columns(duckdb.sql(query), mixed="number")


def test_relations_are_joined_and_stacked_in_their_engine(read):
    scores = [duckdb.sql("select '8' id, 0.8::double p"), duckdb.sql("select '9' id, 1 p")]
    found = read.columns([duckdb.sql(ROWS), *scores], on="id", flag="label", p="number")
    assert found == {"flag": [True, False, None], "p": [None, 0.8, 1]}
    assert len(read.last.notes) == 2


def test_relations_that_disagree_are_told_by_id(read):
    other = duckdb.sql("select 8 id, true flag, 0.8 p")
    with pytest.raises(InputError, match=r"(?s)they disagree.*first at ids 8"):
        read.columns([duckdb.sql(ROWS), other], on="id", flag="label")

"""A summary's source answers as the rows would, from the sums that were saved, or refuses."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.commands.summary.reporting import sample_of
from fourfold.engine.partial import has_sums, holds
from fourfold.engine.rows import column

TRUTH, PREDICTION, UNIT = map(column, ("truth", "prediction", "unit"))


def error(rows):
    return rows["prediction"] - rows["truth"]


@pytest.fixture(scope="module")
def amounts():
    rng = np.random.default_rng(4)
    truth = rng.lognormal(4, 1, 50_000)
    prediction = truth * rng.lognormal(0, 0.3, len(truth))
    return {"truth": truth, "prediction": prediction, "weight": rng.uniform(1, 3, len(truth))}


@pytest.fixture(scope="module")
def source(amounts):
    return sample_of(ff.summarize(**amounts).data, seed=0).source


@pytest.mark.parametrize("keys", [{}, {"unit": UNIT}, {"high": lambda rows: error(rows) > 0}])
@pytest.mark.parametrize(
    "term", [error, lambda rows: error(rows) * error(rows), lambda rows: (rows["truth"] - 7) ** 2]
)
def test_a_saved_sum_is_exact_however_it_is_grouped(keys, term, source, amounts):
    assert has_sums(source, [term])
    tally = source.reduce(keys, {"sum": term})
    assert tally.total("sum") == pytest.approx(term(amounts) @ amounts["weight"], rel=1e-11)
    assert tally.total("rows") == len(amounts["truth"])


def test_units_share_out_the_total_of_the_finest_table(source, amounts):
    sums = {"sum": lambda rows: rows.abs(rows["truth"] - 55)}
    assert not has_sums(source, sums.values())
    expected = np.abs(amounts["truth"] - 55) @ amounts["weight"]
    assert source.reduce({"unit": UNIT}, sums).total("sum") == pytest.approx(expected, rel=1e-6)


def test_sums_vary_among_units_as_those_of_independent_rows_do(source, amounts):
    sums = source.reduce({"unit": UNIT}, {"sum": lambda rows: rows.log(rows["truth"])})["sum"]
    terms = np.log(amounts["truth"]) * amounts["weight"]
    assert sums.var() * len(sums) == pytest.approx(terms @ terms, rel=0.07)


def test_a_part_of_an_expression_is_recognised_through_an_assigned_column(source, amounts):
    over = source.assign({"error": error}).where(lambda rows: rows["error"] > 0)
    assert over.reduce({}).total("rows") == (error(amounts) > 0).sum()
    largest = source.reduce({}, maxima={"twice": lambda rows: 2 * rows.abs(error(rows))})
    assert largest["twice"] == 2 * np.abs(error(amounts)).max()


@pytest.mark.parametrize(
    "ask",
    [
        lambda source: source.reduce({"large": lambda rows: rows["prediction"] > 50}),
        lambda source: source.reduce({}, {"sum": lambda rows: rows.log(rows["prediction"])}),
        lambda source: source.where(lambda rows: rows["time"] > 0),
        lambda source: source.largest(TRUTH, 1, {"truth": TRUTH}),
    ],
)
def test_what_no_table_holds_is_refused(ask, source):
    with pytest.raises(ff.InputError, match="cannot be known from a summary"):
        ask(source)


def test_columns_in_different_tables_are_not_known_together(predictions):
    summary = ff.summarize(predictions, truth="kind", score=["cat", "dog", "fox"])
    source, first, second = sample_of(summary.data, 0).source, column("score0"), column("score1")
    assert all(holds(source, *one) for one in [[first], [second], [TRUTH, PREDICTION, UNIT]])
    assert not any(holds(source, first, other) for other in (second, PREDICTION, UNIT))

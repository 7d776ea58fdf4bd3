"""Prices that differ by row, and applying a rule to new rows."""

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit

import fourfold as ff
from fourfold.io import table

COSTS = ff.Costs(miss="amount", flag=50)


def payments(seed, rows=20_000, scale=lambda chance: chance):
    generator = np.random.default_rng(seed)
    fraud = generator.random(rows) < 0.01
    chance = expit(logit(0.01) + 2 * generator.normal(2 * fraud) - 2)
    amount = generator.lognormal(7, 1.5, rows)
    return pl.DataFrame({"fraud": fraud, "risk": scale(chance), "amount": amount, "chance": chance})


def evaluate(data, costs=COSTS, **options):
    return ff.evaluate(data, truth="fraud", score="risk", costs=costs, **options)


@pytest.fixture(scope="module")
def report():
    return evaluate(payments(0), capacity=400)


@pytest.mark.parametrize(
    ("scale", "axis"),
    [
        (lambda chance: chance, "as_given"),
        (lambda chance: expit(2.5 * logit(chance) + 4), "logit"),
        (logit, "linear"),
        (lambda chance: 100 * chance / (1 - chance), "log"),
    ],
)
def test_expected_saving_is_found_and_beats_the_top_scores_on_fresh_rows(scale, axis):
    decision = evaluate(payments(0, scale=scale), capacity=400).decision
    assert (decision.rule, decision.probability.axis) == ("expected_saving", axis)
    assert decision.counts.flagged == 400
    fresh = payments(1, 200_000, scale)
    worth = (fresh["chance"] * fresh["amount"] - 50).to_numpy()
    by_score = fresh["risk"].to_numpy() >= decision.alternative("score").threshold
    assert worth[decision.apply(fresh)].sum() > 1.3 * worth[by_score].sum()


def test_without_a_cap_every_row_that_pays_is_flagged():
    data = payments(0)
    decision = evaluate(data).decision
    flagged = (data["risk"] * data["amount"] >= 50).to_numpy()
    assert decision.threshold == 0
    assert (decision.apply(data) == flagged).all()
    missed = data["amount"].to_numpy()[data["fraud"].to_numpy() & ~flagged]
    assert decision.cost.value == pytest.approx(missed.sum() + 50 * flagged.sum(), rel=0.02)


def test_the_largest_amounts_need_no_model(report):
    rest = payments(0).sort("amount").head(-400)
    assert report.decision.without_model_rule == "largest_first"
    assert report.decision.without_model == pytest.approx(
        rest.filter("fraud")["amount"].sum() + 20_000
    )


def test_the_score_wins_where_large_amounts_are_rarely_fraud():
    data = payments(0, 50_000).with_columns(
        amount=pl.when("fraud").then(2000).otherwise(pl.col("amount") * 100)
    )
    assert evaluate(data, capacity=500).decision.rule == "score"


def test_a_price_known_only_afterwards_never_ranks_the_rows():
    report = evaluate(payments(0).with_columns(pl.col("amount") * pl.col("fraud")))
    assert (report.decision.rule, report.decision.without_model_rule) == ("score", "flag_nothing")
    assert "gives the truth away" in " ".join(report.to_text().split())


@pytest.mark.parametrize("on_grid", [False, True])
def test_an_engine_reaches_the_same_decision(report, on_grid, monkeypatch, tmp_path):
    payments(0).write_parquet(path := tmp_path / "payments.parquet")
    if on_grid:
        monkeypatch.setattr(table, "MOST_ROWS_IN_MEMORY", 100)
    with duckdb.connect() as connection:
        decision = evaluate(connection.read_parquet(str(path)), capacity=400).decision
    assert decision.rule == "expected_saving"
    assert 395 <= decision.apply(path).sum() == decision.counts.flagged <= 400
    assert decision.cost.value == pytest.approx(report.decision.cost.value, rel=0.03)


def test_every_way_of_passing_new_rows_gives_the_same_flags(report, tmp_path):
    data = payments(0).drop("fraud")
    data.write_csv(path := tmp_path / "new.csv")
    risk, amount = data["risk"].to_numpy(), data["amount"].to_numpy()
    rule = ff.load(report.save(tmp_path / "report.json")).decision
    expected = report.decision.apply(data)
    assert (expected.dtype, expected.sum()) == (bool, 400)
    renamed = data.rename({"risk": "p", "amount": "value"})
    for flagged in [
        rule.apply(data.to_pandas()),
        rule.apply(data.lazy()),
        rule.apply(path),
        rule.apply({"risk": risk, "amount": amount}),
        rule.apply(risk, amount=amount),
        rule.apply(score=risk.tolist(), miss=amount),
        rule.apply(np.column_stack([1 - risk, risk]), miss=amount),
        rule.apply(renamed, score="p", miss="value"),
    ]:
        assert (flagged == expected).all()
    assert rule.apply([0.5, 0.0001], amount=10**5).tolist() == [True, False]
    assert rule.apply([], amount=[]).tolist() == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"score": [0.1, None], "amount": [1, 2]}, "has no score in 1 row"),
        ({"score": [0.1, 0.2], "amount": [1, np.nan]}, "has no miss cost"),
        ({"score": [0.1, 0.2]}, "miss cost, which is missing"),
        ({"score": [0.1, 0.2], "amuont": [1, 2]}, "takes no 'amuont'"),
        ({"data": {"amount": [1, 2]}}, "risk"),
        ({"score": [0.1, 20], "amount": [1, 2]}, "between 0 and 1"),
        ({}, "no rows"),
    ],
)
def test_new_rows_that_cannot_be_judged_are_refused(report, given, message):
    with pytest.raises(ff.InputError, match=message):
        report.decision.apply(**given)


def test_a_float32_score_meets_its_own_threshold():
    truth, scores = [0, 1] * 50, np.array([0.2, 0.7] * 50)
    for seen, new in [(np.float32, np.float32), (np.float32, float), (float, np.float32)]:
        rule = ff.evaluate(truth=truth, score=scores.astype(seen), costs=ff.Costs(miss=5, flag=1))
        assert rule.decision.threshold == 0.7
        assert rule.decision.apply(scores[:2].astype(new)).tolist() == [False, True]

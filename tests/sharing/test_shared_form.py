"""What a reader can work out from a shared result, and what they are still told."""

import json
import math
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from reference import EXAMPLES
from simulated import scored

import fourfold as ff
from fourfold.cli import main

SAVED = Path(__file__).parents[1] / "report/saved/format-1"
BY_ROW = ff.Costs(miss="amount", flag=20)


def payments(rows=1500, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.04
    score = 1 / (1 + np.exp(5 - 2 * random.normal(2 * truth)))
    return pl.DataFrame(
        {
            "y": truth,
            "s": score,
            "root": score**0.5,
            "amount": random.lognormal(6, 1, rows),
            "w": random.lognormal(0.5, 0.7, rows),
            "shop": random.choice(["app", "web", "till"], rows, p=[0.6, 0.37, 0.03]),
            "day": np.datetime64("2025-01-01") + random.integers(0, 180, rows).astype("m8[D]"),
            "part": random.integers(0, 3, rows),
        }
    )


def people(rows=240, **columns):
    random = np.random.default_rng(0)
    truth = random.normal(50, 10, rows)
    return pl.DataFrame({"y": truth, "p": truth + random.normal(size=rows), **columns})


def measure(data, **options):
    return ff.evaluate(data, truth="y", prediction="p", **options)


def numbers(saved):
    inner = saved.values() if isinstance(saved, dict) else saved if isinstance(saved, list) else ()
    own = [saved] if isinstance(saved, float) else []
    return own + [number for one in inner for number in numbers(one)]


def bills(report):
    """Every exact bill that is shown with its counts, less the flags: the amounts missed."""
    decision, curves = report.decision, report.curves
    found = [(row.cost, row.flagged) for row in report.sweep]
    found += zip(curves.cost, np.add(curves.caught, curves.false_alarms), strict=True)
    found += [(report.metrics["cost"].value, report.counts.flagged)]
    found += [
        (one.cost, one.counts.flagged)
        for one in (*decision.alternatives, decision.hindsight)
        if one
    ]
    own = [decision.cost.value, decision.without_model - decision.saving.value]
    found += [
        (cost, decision.counts.flagged) for cost in (*own, *getattr(decision.curve, "cost", ()))
    ]
    for one in (*report.slices, *report.periods, *(report.folds.folds if report.folds else ())):
        found += [
            (one.metrics["cost"].value, one.counts.flagged),
            (one.metrics["cost"].baseline, 0),
        ]
    return [cost - 20 * flagged for cost, flagged in found]


def amounts_read(missed, amounts):
    """The amounts that one bill less another gives, alone or as the sum of two."""
    steps = np.abs(np.subtract.outer(*[np.unique([0, *missed])] * 2)).ravel()
    sums = [*amounts, *map(sum, combinations(amounts, 2))]
    return np.intersect1d(np.round(sums, 4), steps.round(4))


def stakes(data, weight=None):
    positives = data.filter("y")
    return (positives["amount"] * (positives[weight] if weight else 1)).to_list()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"threshold": 0.97},
        {"threshold": 0.0004, "capacity": 3},
        {"min_recall": 0.97},
        {"weight": "w"},
        {"by": "shop", "time": "day", "fold": "part"},
    ],
    ids=str,
)
def test_no_bill_less_another_is_a_few_rows_amounts(options):
    data = payments()
    full = ff.evaluate(data, truth="y", score="s", costs=BY_ROW, **options)
    shared, amounts = full.without_rows(), stakes(data, options.get("weight"))
    assert len(amounts_read(bills(full), amounts)) > 40
    assert not len(amounts_read(bills(shared), amounts))
    assert (shared.decision.rule, shared.decision.threshold, shared.decision.counts) == (
        (full.decision.rule, full.decision.threshold, full.decision.counts)
    )
    exact, shown = full.decision.saving, shared.decision.saving
    assert abs(shown.value - exact.value) <= 2.5 * np.mean(amounts)
    assert np.sign([shown.low, shown.high]).tolist() == np.sign([exact.low, exact.high]).tolist()
    assert len(set(shared.curves.caught)) >= 5


def test_two_models_that_rank_alike_do_not_fill_in_each_others_steps():
    data = payments()
    full = ff.compare(data, truth="y", score=["s", "root"], costs=BY_ROW, by="shop")
    shared = full.without_rows()
    missed = [bill for report in shared.models.values() for bill in bills(report)]
    assert not len(amounts_read(missed, stakes(data)))
    assert (shared.verdict, shared.winner) == (full.verdict, full.winner)
    assert "<h1" in shared.to_html()


@pytest.mark.parametrize("threshold", [None, 0.1])
def test_two_models_that_differ_on_one_positive(threshold):
    data = payments()
    top = data.filter("y")["s"].max()
    data = data.with_columns(other=pl.when(pl.col("s") == top).then(1e-6).otherwise("s"))
    full = ff.compare(data, truth="y", score=["s", "other"], costs=BY_ROW, threshold=threshold)

    def gaps(result):
        [cost] = (one.value for one in result.differences if one.metric == "cost")
        return [abs(cost) + 20, np.ptp(list(result.values.values())) + 20]

    assert np.isin(np.round(gaps(full), 4), np.round(stakes(data), 4)).all()
    assert not np.isin(np.round(gaps(full.without_rows()), 4), np.round(stakes(data), 4)).any()
    assert "are rounded to" in full.without_rows().to_text()


def test_the_fraud_example_keeps_its_first_screen_and_its_charts():
    costs = ff.Costs(miss="amount", flag=300)
    full = ff.evaluate(EXAMPLES / "fraud.csv", truth="fraud", score="score", costs=costs)
    shared = full.without_rows()
    assert shared.to_dict()["metrics"] == full.to_dict()["metrics"]
    assert (shared.decision.saving, shared.findings) == (full.decision.saving, full.findings)
    steps = np.diff(np.unique([0, *shared.curves.caught]))
    assert (steps.min(), len(steps)) == (5, 6)
    assert shared.charts == full.charts
    assert 'id="slider"' in shared.to_html()


def test_amounts_are_hidden_where_no_rule_is_recommended():
    data = payments().with_columns(s=1 - pl.col("s"))
    full = ff.evaluate(data, truth="y", score="s", costs=BY_ROW, time="day")
    shared = full.without_rows()
    assert full.decision is None
    assert 1 not in np.diff(shared.curves.caught)
    assert all(one.metrics["cost"].undefined for one in shared.periods)


def test_with_under_five_positives_no_amount_is_summed():
    data = payments(300).with_columns(y=pl.int_range(300) < 3)
    shared = ff.evaluate(data, truth="y", score="s", costs=BY_ROW, by="shop").without_rows()
    assert not np.isclose(numbers(shared.to_dict()), sum(stakes(data))).any()
    assert "the recommended rule and every cost" in shared.to_html()


def test_cuts_of_the_scores_are_ten_rows_apart_across_all_tables():
    truth, score = scored(400)
    shared = ff.evaluate(truth=truth, score=score, top=[3, 40, 44]).without_rows()
    calibration = shared.calibration
    edges = [edge for one in calibration.buckets for edge in (one.start, one.end)]
    cuts = [int((score >= cut).sum()) for cut in (*edges, *calibration.net_benefit.thresholds)]
    cuts += [row.flagged for row in shared.sweep] + [row.k for row in shared.top]
    cuts += [0, *shared.curves.flagged_rows, *np.cumsum(calibration.curve.rows[::-1])]
    assert np.diff(np.unique(cuts)).min() >= 10
    assert len(shared.curves.thresholds) > 15
    assert min(map(len, (shared.sweep, calibration.buckets, calibration.curve.rows))) >= 4


def test_large_groups_all_stay():
    data = payments(12_000)
    options = {
        "by": ["shop", "part"],
        "time": "day",
        "fold": "part",
        "cluster": np.arange(12_000) // 4,
    }
    full = ff.evaluate(data, truth="y", score="s", costs=ff.Costs(miss=500, flag=20), **options)
    before, after = full.to_dict(), full.without_rows().to_dict()
    for part in ("metrics", "slices", "gaps", "slice_search", "periods", "folds", "checks"):
        assert after[part] == before[part]


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [
        ([120, 70, 49, 1], "ab"),
        ([120, 110, 6, 4], "ab"),
        ([120, 100, 10, 10], "abcd"),
        ([235, 5], ""),
    ],
)
def test_the_total_less_the_slices_is_no_small_group(sizes, shown):
    data = people(g=np.repeat(list("abcd")[: len(sizes)], sizes))
    assert "".join(one.value for one in measure(data, by="g").without_rows().slices) == shown


@pytest.mark.parametrize("role", ["by", "fold"])
def test_a_region_less_its_large_countries_is_no_small_group(role):
    sizes = {"India": 80, "China": 60, "Bhutan": 2, "France": 20, "Spain": 78}
    country = np.repeat(list(sizes), list(sizes.values()))
    data = people(country=country, region=np.repeat(["Asia", "Europe"], [142, 98]))
    roles = {"by": ["country", "region"]} if role == "by" else {"by": "country", role: "region"}
    shared = measure(data, **roles).without_rows()
    shown = {one.value for one in shared.slices if one.column == "country"}
    assert shown == {"India", "France", "Spain"}


def test_among_many_countries_only_one_of_the_small_ones_region_goes():
    sizes = [2, *range(11, 41)]
    country = np.repeat([f"c{place}" for place in range(31)], sizes)
    region = np.repeat(["east"] + ["west"] * 20 + ["east"] * 10, sizes)
    data = people(len(country), country=country, region=region, side=np.arange(len(country)) % 2)
    shared = measure(data, by=["country", "region", "side"]).without_rows()
    assert {*country, *region, 0, 1} - {one.value for one in shared.slices} == {"c0", "c21"}


def test_two_columns_that_differ_in_one_row():
    billed = np.repeat(list("abc"), 80)
    data = people(billed=billed, shipped=["b", *billed[1:]])
    rows = {}
    for one in measure(data, by=["billed", "shipped"]).without_rows().slices:
        rows.setdefault(one.value, set()).add(one.rows)
    assert [len(sizes) for sizes in rows.values()] == [1, 1, 1]


@pytest.mark.parametrize(
    "roles",
    [
        {"cluster": "who", "by": "who"},
        {"cluster": "who", "by": "auto"},
        {"cluster": "who", "time": "who"},
        {"id": "who", "by": "copy"},
        {"id": "who", "time": "who"},
        {"fold": "who"},
    ],
    ids=str,
)
@pytest.mark.parametrize("binary", [False, True])
def test_an_id_with_many_rows_is_no_large_slice(roles, binary):
    who = 770_013 + np.arange(240) // 40 * 101
    data = people(who=who, copy=who).with_columns(p=pl.col("p") + 30 * (pl.col("who") == who[-1]))
    data = data.with_columns(pl.col("y", "p") > 50) if binary else data
    data = data.drop("copy") if roles.get("by") == "auto" else data
    full = measure(data, **roles)
    shared = full.without_rows()
    text = shared.to_json() + shared.to_text()
    assert not any(f"{one}" in text or f"{one:,}" in text for one in who)
    assert (shared.checks, len(shared.findings)) == (full.checks, len(full.findings))


def test_no_value_of_a_row_is_left_in_a_regression():
    data = people(241, t=np.arange(241), part=np.arange(241) % 3)
    data = data.with_columns(y=pl.when(pl.col("t") == 7).then(913.37).otherwise("y"))
    full = measure(data, time="t", by="part", fold="part", require="max_error<1000")
    shared, errors = full.without_rows(), (data["y"] - data["p"]).abs()
    secrets = [*data["y"], *data["p"], errors.max(), errors.max() / 20]
    assert np.isclose(np.array(numbers(full.to_dict()))[:, None], secrets, rtol=1e-9).any()
    assert not np.isclose(np.array(numbers(shared.to_dict()))[:, None], secrets, rtol=1e-9).any()
    detail = shared.regression
    [previous] = (one for one in detail.rivals if (one.name, one.metric) == ("previous", "mae"))
    assert not math.isclose(241 * shared.metrics["mae"].value - 240 * previous.model, errors[0])
    assert min(*detail.density.rows, *filter(None, detail.residuals.counts)) >= 10
    assert [one.rows for one in detail.without_worst] == [10]
    assert [(one.met, one.reason) for one in shared.requirements] == [
        (True, "judged on the full report")
    ]
    assert shared.checks["outlier-dominates"] == "raised"
    assert "<h1" in shared.to_html()


def test_the_command_shares_no_note_and_no_command_but_judges_the_full_report(tmp_path, capsys):
    folder = tmp_path / "of-ada"
    folder.mkdir()
    (folder / "data.csv").write_text(people().write_csv() + ",3\nNote: ask ada first\n")
    words = ["report", str(folder / "data.csv"), "--truth", "y", "--prediction", "p"]
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--no-rows", "--require", "max_error<9", "--format", "json"])
    text = capsys.readouterr().out
    assert "ada" not in text
    assert "Left out 1 row" in " ".join(json.loads(text)["about"]["notes"])
    (folder / "shared.json").write_text(text)
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(folder / "shared.json"), "--no-rows", "--format", "json"])
    assert capsys.readouterr().out == text


def test_an_answer_that_is_no_class_is_not_quoted():
    truth = np.resize(["cat", "dog", "eel"], 300)
    full = ff.evaluate(truth=truth, prediction=["ask ada", *truth[1:]])
    assert "ask ada" in full.to_json()
    assert "ask ada" not in full.without_rows().to_json()


def test_what_changes_the_meaning_of_the_figures_is_still_said():
    truth, score = scored(300)
    data = {"y": truth, "label": score >= 0.5, "sure": np.maximum(score, 1 - score)}
    full = ff.evaluate(data, truth="y", prediction="label", confidence="sure", prevalence="2%")
    said = " ".join(full.without_rows().about.notes)
    assert "Restated for 2%" in said
    assert "its confidence: 'label' and 'sure'" in said


def test_a_note_that_quotes_no_cell_is_kept():
    truth, score = scored(300)
    full = ff.evaluate({"y": truth, "p": score}, truth="y", prediction="p")
    assert [note.code for note in full.about.coded_notes] == ["read-as-score"]
    assert full.about.notes[0] in full.without_rows().about.notes


def test_a_report_on_a_small_group_is_refused():
    with pytest.raises(ff.InputError, match="9 rows"):
        measure(people(9)).without_rows()


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression", "graded", "comparison"])
def test_a_report_of_the_first_format_can_be_shared_saved_and_shared_again(kind, tmp_path):
    full = ff.load(SAVED / f"{kind}.json")
    shared = full.without_rows()
    assert ff.load(shared.save(tmp_path / "shared.json")).without_rows() == shared != full
    verdicts = [[(one.code, one.severity) for one in each.findings] for each in (shared, full)]
    assert verdicts[0] == verdicts[1]
    assert "Shared without rows" in shared.to_markdown()

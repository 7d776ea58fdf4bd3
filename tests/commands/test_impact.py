import math

import duckdb
import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats import proportion
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestIndPower

import fourfold as ff
from fourfold.errors import speaking_to_a_shell


def experiment(**arms):
    """Each arm as (events, rows)."""
    return {
        "group": [name for name, (_, rows) in arms.items() for _ in range(rows)],
        "churned": [int(row < events) for events, rows in arms.values() for row in range(rows)],
    }


def impact(data, **more):
    return ff.impact(data, **{"arm": "group", "control": "holdout", "outcome": "churned", **more})


def test_a_rate_agrees_with_statsmodels():
    [effect] = impact(experiment(offer=(570, 3020), holdout=(266, 980))).effects
    wanted = proportion.confint_proportions_2indep(570, 3020, 266, 980, method="newcomb")
    assert (effect.arm, effect.verdict) == ("offer", "lower")
    assert (effect.value, effect.low, effect.high) == pytest.approx(
        (570 / 3020 - 266 / 980, *wanted)
    )
    assert effect.p_value == pytest.approx(proportion.proportions_ztest([570, 266], [3020, 980])[1])
    ratio = proportion.confint_proportions_2indep(
        570, 3020, 266, 980, method="score", compare="ratio"
    )
    assert (effect.relative.low + 1, effect.relative.high + 1) == pytest.approx(ratio, rel=2e-3)


@pytest.mark.parametrize("offset", [0, 50, 1e9])
def test_a_mean_agrees_with_welch(offset):
    generator = np.random.default_rng(1)
    treated, held = generator.normal(1, 3, 300), generator.normal(0, 1, 80)
    outcome, arm = np.append(treated, held) + offset, np.repeat([1, 0], [300, 80])
    [effect] = ff.impact(arm=arm, control=0, outcome=outcome).effects
    welch = stats.ttest_ind(treated, held, equal_var=False)
    wanted = (*welch.confidence_interval(), welch.pvalue)
    assert (effect.low, effect.high, effect.p_value) == pytest.approx(wanted, rel=1e-4)


def test_a_small_skewed_control_lengthens_only_the_side_where_its_tail_lies():
    generator = np.random.default_rng(0)
    held, treated = generator.lognormal(size=40), generator.lognormal(size=400)
    arm = np.repeat([0, 1], [40, 400])
    [effect] = ff.impact(arm=arm, control=0, outcome=np.append(held, treated)).effects
    low, high = stats.ttest_ind(treated, held, equal_var=False).confidence_interval()
    assert effect.low < low - 0.05
    assert effect.high == pytest.approx(high, rel=1e-4)


def test_several_arms_are_corrected_by_holm():
    arms = {"a": (130, 1000), "b": (128, 1000), "c": (170, 1000)}
    effects = impact(experiment(holdout=(100, 1000), **arms)).effects
    raw = [
        proportion.proportions_ztest([events, 100], [1000, 1000])[1] for events, _ in arms.values()
    ]
    assert [one.p_value for one in effects] == pytest.approx(multipletests(raw, method="holm")[1])
    assert effects[0].uncorrected_p_value < 0.05
    assert [one.verdict for one in effects] == ["not proven", "not proven", "higher"]


def test_events_prevented_and_money():
    data = experiment(holdout=(300, 1000), offer=(400, 2000))
    [effect] = impact(data, outcome_cost=500, treatment_cost=10).effects
    assert (effect.prevented.value, effect.net.value) == pytest.approx((200, 200 * 500 - 20_000))
    assert effect.net.low == pytest.approx(-effect.high * 2000 * 500 - 20_000)
    assert effect.relative.value == pytest.approx(-1 / 3)
    assert impact(data, outcome_value=500).effects[0].net.value == pytest.approx(-100_000)


@pytest.mark.parametrize("yes_no", [True, False])
@pytest.mark.parametrize("whole", [True, False], ids=["whole clusters", "split clusters"])
def test_clusters_agree_with_cluster_robust_regression(yes_no, whole):
    generator = np.random.default_rng(2)
    cluster = np.repeat(np.arange(200), 20)
    arm = cluster % 2 if whole else generator.integers(0, 2, 4000)
    outcome = generator.normal(generator.normal(size=200)[cluster] + 0.2 * arm)
    outcome = (outcome > 0).astype(float) if yes_no else outcome
    [effect] = ff.impact(arm=arm, control=0, outcome=outcome, cluster=cluster).effects
    fit = sm.OLS(outcome, sm.add_constant(arm)).fit(
        cov_type="cluster", cov_kwds={"groups": cluster}
    )
    assert effect.value == pytest.approx(fit.params[1])
    assert effect.high - effect.low == pytest.approx(2 * 1.97 * fit.bse[1], rel=0.07)


def test_uneven_arms():
    data = experiment(holdout=(100, 940), offer=(900, 9060))
    assert impact(data).checks == {"uneven-arms": "not checked"}
    fair = impact(data, planned_share="10%")
    assert fair.checks == {"uneven-arms": "passed"}
    assert fair.allocation.p_value == pytest.approx(2 * stats.binom.cdf(940, 10_000, 0.1))
    for planned in (0.12, "offer=88%", {"holdout": 0.12, "offer": 0.88}):
        [finding] = impact(data, planned_share=planned).findings
        assert finding.code == "uneven-arms"
        assert "940 of 10,000 rows (9.4%) where 12%" in finding.message


def test_where_clusters_were_assigned_it_is_clusters_that_must_be_even():
    cluster = np.repeat(np.arange(20), [10, 50] * 10)
    found = ff.impact(
        arm=cluster % 2, control=0, outcome=cluster % 3, cluster=cluster, planned_share=0.5
    )
    assert (found.allocation.unit, found.allocation.count, found.findings) == ("cluster", 10, ())


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_the_holdout_agrees_with_statsmodels(share):
    ratio = (1 - share) / share
    holdout = ff.impact(base_rate="10%", effect="-2%", planned_share=share).plan.holdout
    wanted = proportion.samplesize_proportions_2indep_onetail(0.02, 0.08, 0.8, ratio=ratio)
    assert holdout.control_rows == math.ceil(wanted)
    assert (
        ff.impact(base_rate=0.1, relative_effect=-0.2, planned_share=share).plan.holdout == holdout
    )
    holdout = ff.impact(sd=10, effect=2, planned_share=share, power=0.9).plan.holdout
    wanted = TTestIndPower().solve_power(0.2, alpha=0.05, power=0.9, ratio=ratio)
    assert holdout.control_rows == pytest.approx(wanted, abs=2)


def test_engines_and_spellings_agree():
    frame = pl.DataFrame(experiment(holdout=(30, 100), offer=(40, 200))).with_row_index("shop")
    frame = frame.with_columns(pl.col("shop") % 17)
    [wanted] = impact(frame, cluster="shop").effects
    words = pl.col("churned").replace_strict
    for data, more in [
        (duckdb.from_arrow(frame.to_arrow()), {}),
        (frame.lazy(), {}),
        (frame.to_pandas().astype({"churned": bool}), {"control": "Holdout"}),
        (frame.with_columns(words({0: "No", 1: "Yes"})), {}),
        (frame.with_columns(words({0: "stayed", 1: "left"})), {"positive": "left"}),
        (frame.with_columns(pl.col("group") == "offer"), {"control": "0"}),
    ]:
        [found] = impact(data, cluster="shop", **more).effects
        assert (found.value, found.low) == pytest.approx((wanted.value, wanted.low))


@pytest.mark.parametrize("cluster", [None, [1, 2, 3, 4, 5, 6]])
@pytest.mark.parametrize(
    "outcome",
    [[0] * 6, [1] * 6, [0, 0, 0, 1, 1, 1], [5] * 6, [5, 5, 5, 7, 7, 7], [-3, -2, -4, 0, 1, 9]],
)
def test_a_handful_of_rows_proves_little_and_breaks_nothing(outcome, cluster):
    found = ff.impact(
        arm=list("aaabbb"), control="a", outcome=outcome, cluster=cluster, outcome_value=2
    )
    [effect] = found.effects
    assert not effect.low >= effect.high
    assert "assigned at" in found.to_text()
    assert "nan" not in found.to_text() + found.to_json().lower()


GOOD = experiment(holdout=(3, 10), offer=(4, 10))
GAPPY = {**GOOD, "churned": [None, *GOOD["churned"][1:]]}


def test_rows_with_no_outcome_are_only_left_out_when_asked():
    assert impact(GAPPY, missing="drop").about.notes == (
        "Left out 1 row with no value in 'churned'.",
    )


@pytest.mark.parametrize(
    ("data", "more", "says"),
    [
        (GAPPY, {}, "--missing drop"),
        (GOOD, {"control": None}, "'holdout', 'offer'"),
        (GOOD, {"control": "none"}, "does not occur"),
        (GOOD, {"outcome": None}, "--outcome"),
        (GOOD, {"outcome": "group"}, "--positive"),
        (GOOD, {"cluster": "group"}, "single"),
        (GOOD, {"treatment_cost": 5}, "--outcome-cost"),
        (GOOD, {"outcome_cost": 5, "outcome_value": 5}, "not both"),
        (GOOD, {"planned_share": "holdout=50%,offer=30%"}, "80%"),
        (GOOD, {"effect": 0.1}, "no data yet"),
        (experiment(holdout=(3, 10)), {}, "from 2 to"),
    ],
)
def test_bad_data_is_refused_with_the_fix(data, more, says):
    with speaking_to_a_shell(), pytest.raises(ff.InputError, match=says):
        impact(data, **more)
    with pytest.raises(ff.InputError) as refusal:
        impact(data, **more)
    assert "--" not in str(refusal.value)


@pytest.mark.parametrize(
    "given", [{}, {"base_rate": 0.1}, {"base_rate": 0.1, "effect": -0.2}, {"sd": 0, "effect": 1}]
)
def test_a_holdout_needs_a_possible_effect(given):
    with speaking_to_a_shell(), pytest.raises(ff.InputError, match="--effect"):
        ff.impact(**given)
    with pytest.raises(ff.InputError, match="effect=") as refusal:
        ff.impact(**given)
    assert "--" not in str(refusal.value)

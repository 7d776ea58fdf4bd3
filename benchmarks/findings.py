"""How often each finding is raised where its fault is planted, and in the same world without it.

python benchmarks/findings.py [--runs 300] [CODE ...]
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from worlds import binary, calibrated, many_classes, regression

import fourfold as ff

World = Callable[[np.random.Generator, bool], Any]
WORLDS: list[tuple[str, str, World]] = []
# The most that a finding may be raised in its clean world is 6%, or this.
STRICT = dict.fromkeys(["drift", "missing-labels", "late-labels", "base-rate"], 0.01)


def world(code: str, planted: str) -> Callable[[World], World]:
    def register(make: World) -> World:
        WORLDS.append((code, planted, make))
        return make

    return register


@world("accuracy-trap", "1% positives, against 40%")
def _(rng: np.random.Generator, planted: bool) -> Any:
    return ff.evaluate(**binary(rng, 5000, 0.01 if planted else 0.4, 2))


@world("roc-flatters", "0.5% positives, against 40%")
def _(rng: np.random.Generator, planted: bool) -> Any:
    return ff.evaluate(**binary(rng, 20_000, 0.005 if planted else 0.4, 2))


@world("few-positives", "15 positives, against 100")
def _(rng: np.random.Generator, planted: bool) -> Any:
    return ff.evaluate(**binary(rng, 500, 0.03 if planted else 0.2, 2))


@world("no-better-than-baseline", "a coin, against ROC-AUC 0.7")
def _(rng: np.random.Generator, planted: bool) -> Any:
    data = binary(rng, 1000, 0.3, 0.75)
    return ff.evaluate(
        truth=data["truth"], score=rng.permutation(data["score"]) if planted else data["score"]
    )


@world("inverted-score", "the other class's probability")
def _(rng: np.random.Generator, planted: bool) -> Any:
    data = binary(rng, 1000, 0.3, 0.75)
    return ff.evaluate(truth=data["truth"], score=1 - data["score"] if planted else data["score"])


@world("constant-score", "one score, against scores in five steps")
def _(rng: np.random.Generator, planted: bool) -> Any:
    data = binary(rng, 500, 0.3, 1)
    return ff.evaluate(
        truth=data["truth"], score=0.3 + (data["score"] * 4).round() / 8 * (not planted)
    )


@world("too-good-to-be-true", "a leaked column, against ROC-AUC 0.98")
def _(rng: np.random.Generator, planted: bool) -> Any:
    return ff.evaluate(**binary(rng, 1000, 0.3, 6 if planted else 3))


@world("duplicate-rows", "1% of rows twice")
def _(rng: np.random.Generator, planted: bool) -> Any:
    rows = np.append(np.arange(500), rng.integers(500, size=5 * planted))
    return ff.evaluate(
        **{role: values[rows] for role, values in binary(rng, 500, 0.3, 1.5).items()}, id=rows
    )


@world("overfit", "ROC-AUC 0.96 on training rows, 0.86 on test rows")
def _(rng: np.random.Generator, planted: bool) -> Any:
    parts = binary(rng, 2000, 0.3, 2.5 if planted else 1.5), binary(rng, 1000, 0.3, 1.5)
    data = {role: np.append(parts[0][role], parts[1][role]) for role in parts[0]}
    return ff.evaluate(**data, split=np.repeat(["train", "test"], [2000, 1000]))


@world("scored-on-training-rows", "split by row, against by customer")
def _(rng: np.random.Generator, planted: bool) -> Any:
    customer = rng.integers(300, size=1000)
    tested = rng.random(1000) < 0.3 if planted else customer < 90
    return ff.evaluate(
        **binary(rng, 1000, 0.3, 1.5), cluster=customer, split=np.where(tested, "test", "train")
    )


@world("outlier-dominates", "one miss of 30 deviations in 200 rows")
def _(rng: np.random.Generator, planted: bool) -> Any:
    data = regression(rng, 200)
    data["truth"][0] += 30 * planted
    return ff.evaluate(**data)


@world("weak-class", "a class of 2% found a fifth of the time")
def _(rng: np.random.Generator, planted: bool) -> Any:
    truth = rng.choice(5, 1000, p=[0.38, 0.3, 0.2, 0.1, 0.02])
    right = rng.random(1000) < np.where(planted & (truth == 4), 0.2, 0.93)
    return ff.evaluate(
        truth=truth, prediction=np.where(right, truth, (truth + rng.integers(1, 5, 1000)) % 5)
    )


@world("miscalibrated", "log-odds doubled")
def _(rng: np.random.Generator, planted: bool) -> Any:
    data = binary(rng, 2000, 0.3, 1.5)
    odds = (data["score"] / (1 - data["score"])) ** (1 + planted)
    return ff.evaluate(truth=data["truth"], score=odds / (1 + odds))


@world("costly-threshold", "0.5 where 0.1 breaks even")
def _(rng: np.random.Generator, planted: bool) -> Any:
    return ff.evaluate(
        **binary(rng, 2000, 0.1, 1.5),
        costs=ff.Costs(miss=500, flag=50),
        threshold=0.5 if planted else 0.1,
    )


@world("weak-slice", "recall halved in 8% of 200,000 rows, `--by auto` over 6 columns")
def _(rng: np.random.Generator, planted: bool) -> Any:
    rows = 200_000
    data = binary(rng, rows, 0.02, 2.5)
    data |= {f"number {n}": rng.normal(size=rows) for n in range(2)}
    data |= {f"kind {n}": rng.integers(n, size=rows) for n in (2, 3, 5, 12)}
    weak = (
        (data["kind 3"] == 0) & (data["kind 5"] == 2)
        if rng.random() < 0.5
        else data["kind 12"] == 7
    )
    data["score"][weak & data["truth"] & (rng.random(rows) < 0.5 * planted)] /= 100
    return ff.evaluate(data, truth="truth", score="score", by="auto")


@world("drift", "ROC-AUC sliding from 0.92 to 0.76")
def _(rng: np.random.Generator, planted: bool) -> Any:
    truth, time = rng.random(6000) < 0.3, np.arange(6000)
    score = calibrated(rng.normal(truth * (2 - planted * time / 6000)), 0.3, 2)
    return ff.evaluate(truth=truth, score=score, time=time)


def payments(rng: np.random.Generator, rows: int = 40_000, rate: Any = 0.02) -> dict[str, Any]:
    """A year of payments, and a calibrated model that never changes. `rate` may vary by day."""
    day = np.sort(rng.integers(365, size=rows))
    truth = rng.random(rows) < np.broadcast_to(rate, 365)[day]
    return {"truth": truth, "score": calibrated(rng.normal(2.2 * truth), 0.02, 2.2), "time": day}


def log_report(log: dict[str, Any], **changed: Any) -> Any:
    return ff.evaluate(**log | changed, threshold=0.04, costs=ff.Costs(miss=200, flag=8))


DAYS = np.arange(365)


@world("drift", "scores divided by ten for the last two months")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = payments(rng)
    return log_report(log, score=log["score"] / (1 + 9 * planted * (log["time"] >= 304)))


@world("drift", "scores divided by ten for one month in mid-year")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = payments(rng)
    return log_report(log, score=log["score"] / (1 + 9 * planted * (log["time"] // 30 == 6)))


@world("drift", "three times the positives for the last two months")
def _(rng: np.random.Generator, planted: bool) -> Any:
    return log_report(payments(rng, rate=0.02 + 0.04 * planted * (DAYS >= 304)))


@world("drift", "the price of a miss up fivefold for the last four months")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = payments(rng)
    amount = rng.lognormal(5, 0.7, len(log["time"])) * (1 + 4 * planted * (log["time"] >= 243))
    return ff.evaluate(**log, threshold=0.04, costs=ff.Costs(miss=amount, flag=8))


@world("missing-labels", "the top 1% blocked and blank, against 30% blank at random")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = binary(rng, 5000, 0.05, 2)
    blank = log["score"] > np.quantile(log["score"], 0.99) if planted else rng.random(5000) < 0.3
    return ff.evaluate(truth=np.where(blank, np.nan, log["truth"]), score=log["score"])


@world("missing-labels", "flagged rows and a 2% audit, against the same weighted by 1 / chance")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = payments(rng)
    chance = np.where(log["score"] >= 0.04, 1, 0.02)
    truth = np.where(rng.random(len(chance)) < chance, log["truth"], np.nan)
    return log_report(log, truth=truth, time=None, weight=None if planted else 1 / chance)


@world("missing-labels", "a label for 90% of high scores and 60% of low, against blank by age")
def _(rng: np.random.Generator, planted: bool) -> Any:
    time = rng.integers(365, size=4000)
    score = 1 / (1 + np.exp(-rng.normal(time / 180 - 2, 1.5)))  # newer rows score higher
    seen = rng.random(4000) < np.where(score > 0.4, 0.9, 0.6) if planted else time < 280
    return ff.evaluate(
        truth=np.where(seen, rng.random(4000) < score, np.nan), score=score, time=time
    )


@world("missing-labels", "the top 2% blocked and saved as negatives")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = binary(rng, 10_000, 0.03, 2)
    blocked = planted & (log["score"] > np.quantile(log["score"], 0.98))
    return ff.evaluate(truth=log["truth"] & ~blocked, score=log["score"])


@world("missing-labels", "the top 4% saved as negatives, but for one in twenty let through")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = binary(rng, 20_000, 0.03, 2)
    blocked = (
        planted & (log["score"] > np.quantile(log["score"], 0.96)) & (rng.random(20_000) > 0.05)
    )
    return ff.evaluate(truth=log["truth"] & ~blocked, score=log["score"])


@world("missing-labels", "the top 5% saved as negatives, against top scores that are all outliers")
def _(rng: np.random.Generator, planted: bool) -> Any:
    truth = rng.random(10_000) < 0.03
    score = np.where(truth, rng.normal(2, 0.7, 10_000), rng.standard_t(3, 10_000))
    blocked = planted & (score > np.quantile(score, 0.95))
    return ff.evaluate(truth=truth & ~blocked, score=score)


@world("missing-labels", "all but the top 10% unchecked and saved as negatives")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = binary(rng, 20_000, 0.03, 1.5)
    unchecked = planted & (log["score"] < np.quantile(log["score"], 0.9))
    return ff.evaluate(truth=log["truth"] & ~unchecked, score=log["score"])


@world("late-labels", "positives reported 30 to 90 days late")
def _(rng: np.random.Generator, planted: bool) -> Any:
    log = payments(rng, 15_000)
    reported = log["time"] + planted * rng.integers(30, 91, 15_000) < 365
    return log_report(log, truth=log["truth"] & reported)


@world("late-labels", "delays that average 30 days, against scores that fall with the positives")
def _(rng: np.random.Generator, planted: bool) -> Any:
    time = rng.integers(365, size=40_000)
    score = 1 / (1 + np.exp(-rng.normal(-4.5 - (not planted) * (time >= 304), 1.5)))
    reported = time + planted * rng.exponential(30, 40_000) < 365
    return log_report(
        {"truth": (rng.random(40_000) < score) & reported, "score": score, "time": time}
    )


@world("unstable-folds", "ROC-AUC 0.64 in one fold, 0.92 in four")
def _(rng: np.random.Generator, planted: bool) -> Any:
    truth, fold = rng.random(2500) < 0.3, np.arange(2500) % 5
    score = calibrated(rng.normal(truth * np.where(planted & (fold == 0), 0.5, 2)), 0.3, 2)
    return ff.evaluate(truth=truth, score=score, fold=fold)


@world("unequal-thresholds", "one model's scores halved")
def _(rng: np.random.Generator, planted: bool) -> Any:
    truth = rng.random(2000) < 0.3
    old, new = calibrated(rng.normal(1.5 * truth, size=(2, 2000)), 0.3, 1.5)
    return ff.compare(truth=truth, score=[old, new / (1 + planted)])


@world("impossible-claim", "accuracy 0.03 off what precision and recall allow")
def _(rng: np.random.Generator, planted: bool) -> Any:
    caught, alarms, missed = rng.integers(60, 100, 3).tolist()
    claims = {
        "precision": caught / (caught + alarms),
        "recall": caught / (caught + missed),
        "accuracy": 1 - (alarms + missed) / 1000 + 0.03 * planted,
    }
    return ff.audit(
        **{name: f"{value:.3f}" for name, value in claims.items()},
        rows=1000,
        positives=caught + missed,
    )


@world(
    "base-rate", "recall and specificity near 95% with 0.1% to 0.5% positives, against 20% or more"
)
def _(rng: np.random.Generator, planted: bool) -> Any:
    prevalence = rng.uniform(0.001, 0.005) if planted else rng.uniform(0.2, 0.5)
    rates = rng.uniform(0.85, 0.99), rng.uniform(0.9, 0.98)
    # Half are tested on balanced rows, and restated for the share in production.
    restated = rng.random() < 0.5
    positives = 10_000 if restated else round(20_000 * prevalence)
    sizes = np.array([positives, 20_000 - positives])
    recall, specificity = rng.binomial(sizes, rates) / sizes
    return ff.audit(
        recall=f"{recall:.1%}",
        specificity=f"{specificity:.1%}",
        rows=20_000,
        positives=positives,
        prevalence=f"{prevalence:.2%}" if restated else None,
    )


@world("uneven-arms", "a holdout of 8%, planned as 10%")
def _(rng: np.random.Generator, planted: bool) -> Any:
    arm = np.where(rng.random(10_000) < 0.1 - 0.02 * planted, "holdout", "treated")
    return ff.impact(
        {"arm": arm, "left": rng.random(10_000) < 0.2},
        arm="arm",
        control="holdout",
        outcome="left",
        planned_share=0.1,
    )


SOUND: dict[str, Callable[[np.random.Generator], Any]] = {
    "binary, 500 rows": lambda rng: ff.evaluate(**binary(rng, 500, 0.5, 1.5)),
    "binary, 5,000 rows, with prices, ids, time and slices": lambda rng: ff.evaluate(
        **binary(rng, 5000, 0.5, 1.5),
        costs=ff.Costs(miss=1, false_alarm=1),
        id=np.arange(5000),
        time=np.arange(5000),
        by=rng.integers(6, size=5000),
    ),
    "five classes": lambda rng: ff.evaluate(**many_classes(rng, 1000, 5)),
    "regression": lambda rng: ff.evaluate(**regression(rng, 500)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codes", nargs="*", default=[*(code for code, *_ in WORLDS), "sound"])
    parser.add_argument("--runs", type=int, default=300)
    asked = parser.parse_args()
    seeds = range(asked.runs)
    print("| finding | planted fault | raised, planted (95% or more) | raised, clean |")
    print("|---|---|---:|---:|")
    for code, fault, make in (one for one in WORLDS if one[0] in asked.codes):
        hit, false = (
            np.mean(
                [
                    make(np.random.default_rng([seed, planted]), planted).checks[code] == "raised"
                    for seed in seeds
                ]
            )
            for planted in (True, False)
        )
        print(
            f"| `{code}` | {fault} | {hit:.1%}{' MISS' * int(hit < 0.95)} | "
            f"{false:.1%}{' MISS' * int(false > STRICT.get(code, 0.06))} |",
            flush=True,
        )
    if "sound" in asked.codes:
        print("\n| a sound, balanced, calibrated model | no warning (95% or more) |\n|---|---:|")
        for name, sound in SOUND.items():
            quiet = np.mean(
                [sound(np.random.default_rng(seed)).check("no-warnings")[0].met for seed in seeds]
            )
            print(f"| {name} | {quiet:.1%}{' MISS' * int(quiet < 0.95)} |", flush=True)


if __name__ == "__main__":
    main()

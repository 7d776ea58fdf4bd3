"""The cover and width of the intervals from a summary, against those from the same rows.

    python benchmarks/summaries.py [REGEX] [--samples 400] [--rows 1000] [--all]

A world's truth is its figure on 400,000 rows. Each sample is summarized as two shards, which are
merged. Width is the median, over samples, of the summary's interval over that from the rows.
Only the public API is used, so this runs on any release.
"""

import argparse
import re
from collections import defaultdict
from functools import partial

import numpy as np

import fourfold as ff

POPULATION = 400_000
SHIFT_PRICES = ff.Costs(over=1, under=3)
FLAG_PRICES = ff.Costs(miss=10, flag=1)


def binary(rng, rows, weighted=False):
    chance = 1 / (1 + np.exp(2.2 - 1.5 * rng.normal(size=rows)))
    roles = {"truth": rng.random(rows) < chance, "score": chance**0.9}
    return roles | ({"weight": rng.lognormal(0, 0.7, rows)} if weighted else {})


def classes(rng, rows, count, skew=0.0, hopeless=0.0):
    """A hopeless row gets nearly even scores, which makes the classes move together the most."""
    shares = np.exp(-skew * np.arange(count))
    truth = rng.choice(count, rows, p=shares / shares.sum())
    logits = (5 if hopeless else 1.5) * np.eye(count)[truth] + rng.normal(size=(rows, count))
    lost = rng.random(rows) < hopeless
    logits[lost] = 0.1 * rng.normal(size=(lost.sum(), count))
    odds = np.exp(logits) * shares
    return {"truth": truth, "score": odds / odds.sum(1, keepdims=True)}


def amounts(rng, rows, weighted=False):
    expected = rng.lognormal(4, 0.6, rows)
    roles = {"truth": expected * rng.lognormal(0, 0.3, rows), "prediction": expected}
    return roles | ({"weight": rng.lognormal(0, 0.7, rows)} if weighted else {})


def readings(rng, rows):
    """A narrow band far from zero, but for a few failed readings."""
    expected = np.where(rng.random(rows) < 0.01, 900, 1000 + 10 * rng.normal(size=rows))
    return {"truth": expected + 4 * rng.normal(size=rows), "prediction": expected}


def marks(rng, rows):
    return {"grade": rng.beta(5, 1.5, rows), "weight": rng.lognormal(0, 0.7, rows)}


def passes(rng, rows):
    return {"grade": rng.random(rows) < 0.9}


# How to draw rows, what is settled when summarizing, and what is asked of the report.
WORLDS = {
    "binary": (binary, {}, {"costs": FLAG_PRICES}),
    "binary, weighted": (partial(binary, weighted=True), {}, {}),
    "3 classes": (partial(classes, count=3), {}, {"costs": ff.Costs(matrix=1 - np.eye(3))}),
    "10 classes": (partial(classes, count=10), {}, {}),
    "6 uneven classes": (partial(classes, count=6, skew=0.5), {}, {}),
    "10 classes, some rows hopeless": (partial(classes, count=10, hopeless=0.2), {}, {}),
    "regression": (amounts, {"tolerance": "20%"}, {"costs": SHIFT_PRICES}),
    "regression, weighted": (partial(amounts, weighted=True), {}, {}),
    "regression, narrow": (readings, {}, {}),
    "marks, weighted": (marks, {}, {}),
    "pass and fail": (passes, {}, {}),
}


def intervals(report):
    """Those whose target is the same in every sample. A cost is for one row."""
    named = {name: (one, 1) for name, one in report.metrics.items()}
    if "cost" in named:
        named["cost"] = report.metrics["cost"], report.rows
    for row in report.per_class:
        for name in ("precision", "recall", "f1", "roc_auc", "average_precision"):
            if estimate := getattr(row, name):
                named[f"each class's {name}", row.label] = estimate, 1
    for one in report.regression.rivals if report.regression else ():
        named[f"gap to the {one.name}"] = one.difference, 1
    return named


def chosen_intervals(report, population):
    """Those whose target depends on the sample, each with that target."""
    decision, truth = report.decision, population.get("truth")
    if report.regression:
        error = population["prediction"] - truth
        size, weight = population[report.regression.bands_by], population.get("weight")
        for band in report.regression.by_size:
            edges = [float(one.replace(",", "")) for one in re.findall(r"[\d,.]+", band.band)]
            low = -np.inf if band.band.startswith("under") or not edges else edges[0]
            inside = (size >= low) & (size < (edges[-1] if "under" in band.band else np.inf))
            mean = partial(np.average, weights=None if weight is None else weight[inside])
            yield "mae by size", band.mae, mean(np.abs(error[inside]))
            yield "bias by size", band.bias, mean(error[inside])
        if decision and decision.rule != "constant":
            error = error + decision.shift * (decision.rule == "shifted")
            yield (
                "cost of the rule",
                decision.cost,
                np.maximum(error, -3 * error).mean() * report.rows,
            )
    elif decision and decision.threshold is not None:
        flagged = population["score"] >= decision.threshold
        yield (
            "cost of the rule",
            decision.cost,
            np.where(flagged, 1, 10 * truth).mean() * report.rows,
        )


def from_summary(roles, rows, settled, asked):
    halves = slice(rows // 3), slice(rows // 3, None)
    shards = ({name: values[half] for name, values in roles.items()} for half in halves)
    return sum(ff.summarize(**shard, **settled) for shard in shards).report(**asked)


def study(draw, settled, asked, samples, rows):
    """By figure: whether each interval covered, from summaries and from rows, and width ratios."""
    population = draw(np.random.default_rng(0), POPULATION)
    whole = intervals(ff.evaluate(**population, **settled, **asked))
    truths = {key: one.value / scale for key, (one, scale) in whole.items()}
    covered, ratios = (defaultdict(list), defaultdict(list)), defaultdict(list)
    for seed in range(1, samples + 1):
        roles = draw(np.random.default_rng(seed), rows)
        reports = (
            from_summary(roles, rows, settled, asked),
            ff.evaluate(**roles, **settled, **asked),
        )
        widths = defaultdict(list), defaultdict(list)
        for report, hits, width in zip(reports, covered, widths, strict=True):
            fixed = [
                (key if isinstance(key, str) else key[0], one, truths[key] * scale)
                for key, (one, scale) in intervals(report).items()
            ]
            for name, one, truth in [*fixed, *chosen_intervals(report, population)]:
                if not np.isnan(one.low + truth):
                    hits[name].append(one.low <= truth <= one.high)
                    width[name].append(one.high - one.low)
        for name in widths[0].keys() & widths[1].keys():
            ratios[name].append(np.mean(widths[0][name]) / np.mean(widths[1][name]))
    return {
        name: (np.mean(hits), np.mean(covered[1][name]), np.median(ratios[name]))
        for name, hits in covered[0].items()
        if name in ratios
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--samples", type=int, default=400)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--all", action="store_true", help="list every figure, not only outliers")
    given = parser.parse_args()
    print("| world | figure | cover, summary | cover, rows | width |\n|---|---|---|---|---|")
    for world, (draw, settled, asked) in WORLDS.items():
        if not re.search(given.pattern, world):
            continue
        figures = study(draw, settled, asked, given.samples, given.rows)
        lines = {f"mean of all {len(figures)}": np.mean(list(figures.values()), axis=0)}
        for name, (summary, rows, width) in figures.items():
            if given.all or abs(width - 1) > 0.05 or summary < rows - 0.02:
                lines[name] = summary, rows, width
        for name, (summary, rows, width) in lines.items():
            print(f"| {world} | {name} | {summary:.1%} | {rows:.1%} | {width:.2f} |", flush=True)


if __name__ == "__main__":
    main()

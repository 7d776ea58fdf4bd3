"""How often impact's 95% intervals hold the true effect, in worlds where it is known.

python benchmarks/impact.py [RUNS]
"""

import math
import sys

import numpy as np

import fourfold as ff

TARGET = 0.93


def arms(held, treated):
    return np.repeat([0, 1], [held, treated])


def rates(held, treated, before, after):
    def draw(generator):
        arm = arms(held, treated)
        return {"arm": arm, "outcome": generator.random(len(arm)) < np.where(arm, after, before)}

    return draw, before, after


def amounts(held, treated, sample, mean):
    """The treatment adds a tenth to each amount."""

    def draw(generator):
        arm = arms(held, treated)
        return {"arm": arm, "outcome": sample(generator, len(arm)) * (1 + arm / 10)}

    return draw, mean, 1.1 * mean


def clustered(count, yes_no, whole):
    """Clusters of uneven size, each with a level of its own."""

    def draw(generator):
        cluster = np.repeat(np.arange(count), generator.integers(5, 60, count))
        arm = cluster % 2 if whole else generator.integers(0, 2, len(cluster))
        level = generator.beta(2, 8, count)[cluster] * (1 - arm / 5)
        outcome = generator.random(len(arm)) < level if yes_no else generator.normal(level, 0.2)
        return {"arm": arm, "outcome": outcome, "cluster": cluster}

    return draw, 0.2, 0.16


def normal(generator, rows):
    return generator.normal(10, 3, rows)


def spend(generator, rows):
    return generator.lognormal(0, 1, rows)


def mostly_nothing(generator, rows):
    return spend(generator, rows) * (generator.random(rows) < 0.1)


WORLDS = {
    "26% to 19%, 1,000 and 3,000 rows": rates(1000, 3000, 0.26, 0.19),
    "1% to 0.5%, 500 and 4,500 rows": rates(500, 4500, 0.01, 0.005),
    "50% unchanged, 20 and 20 rows": rates(20, 20, 0.5, 0.5),
    "normal, 10 and 40 rows": amounts(10, 40, normal, 10),
    "lognormal, 100 and 900 rows": amounts(100, 900, spend, math.exp(0.5)),
    "90% zeros, 500 and 4,500 rows": amounts(500, 4500, mostly_nothing, math.exp(0.5) / 10),
    "yes/no, 16 whole clusters": clustered(16, True, True),
    "yes/no, 60 clusters, rows assigned": clustered(60, True, False),
    "numeric, 16 whole clusters": clustered(16, False, True),
}


def cover(world, runs):
    """Of the effect, and of the relative effect in the runs that give it an interval."""
    draw, before, after = world
    generator, absolute, relative = np.random.default_rng(0), [], []
    for _ in range(runs):
        [effect] = ff.impact(control=0, **draw(generator)).effects
        absolute.append(effect.low <= after - before <= effect.high)
        if not math.isnan(effect.relative.low):
            relative.append(effect.relative.low <= after / before - 1 <= effect.relative.high)
    return np.mean(absolute), np.mean(relative)


def main(runs=1000):
    print(f"{'world':38}{'effect':>8}{'relative':>10}   ({runs:,} runs each)")
    worst = 1.0
    for name, world in WORLDS.items():
        found = cover(world, runs)
        worst = min(worst, *found)
        print(f"{name:38}{found[0]:8.1%}{found[1]:10.1%}", flush=True)
    return worst < TARGET


if __name__ == "__main__":
    sys.exit(int(main(*map(int, sys.argv[1:]))))

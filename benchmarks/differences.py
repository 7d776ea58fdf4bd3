"""How often a comparison's 95% interval holds the true difference in each ranking metric.

python benchmarks/differences.py [--runs 1000]

Exits with 1 if any cover is under 92%. Equal models are in ties.py.
"""

import argparse
import sys

import numpy as np
from coverage_textbook import ranking_metrics

import fourfold as ff

LEAST_COVER, POPULATION = 0.92, 2_000_000
# By name: rows, the share of positives, each model's separation (None for a constant score),
# and the rows in a cluster.
WORLDS = {
    "30 positives": (1000, 0.03, (1.0, 1.6), 1),
    "200 positives": (2000, 0.1, (1.0, 1.3), 1),
    "2,000 positives": (8000, 0.25, (1.5, 1.6), 1),
    "a weak model and a strong one": (1000, 0.1, (0.3, 2.5), 1),
    "a useless model and a fair one": (1000, 0.1, (0.0, 1.0), 1),
    "a constant and noise": (1000, 0.1, (None, 0.0), 1),
    "two useless models": (1000, 0.1, (0.0, 0.0), 1),
    "100 clusters of 10 rows": (1000, 0.3, (1.0, 1.5), 10),
}


def draw(rng, rows, prevalence, gaps, size):
    """The models share half of their noise. In a cluster, rows share a class and half the rest."""
    cluster = np.arange(rows) // size
    truth = (rng.random(rows // size) < prevalence)[cluster]
    own = (rng.normal(size=(2, rows)) + rng.normal(size=(2, rows // size))[:, cluster]) / 2
    scores = np.outer([gap or 0 for gap in gaps], truth) + rng.normal(size=rows) / 2**0.5 + own
    scores[[gap is None for gap in gaps]] = 0.0
    return truth, scores, cluster if size > 1 else None


def covers(world, runs):
    rng = np.random.default_rng(2027)
    truth, scores, _ = draw(rng, POPULATION, *world[1:3], 1)
    old, new = (ranking_metrics(truth, score, np.ones((1, POPULATION))) for score in scores)
    held = {name: [] for name in old}
    for _ in range(runs):
        truth, scores, cluster = draw(rng, *world)
        for row in ff.compare(truth=truth, score=list(scores), cluster=cluster).differences:
            if row.metric in held:
                held[row.metric].append(row.low <= new[row.metric] - old[row.metric] <= row.high)
    return {name: np.mean(each) for name, each in held.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    found = {name: covers(world, runs) for name, world in WORLDS.items()}
    names = list(next(iter(found.values())))
    print(f"| world | {' | '.join(names)} |\n|{' --- |' * (len(names) + 1)}")
    for world, each in found.items():
        print(f"| {world} | {' | '.join(f'{100 * each[name]:.1f}' for name in names)} |")
    return int(min(min(each.values()) for each in found.values()) < LEAST_COVER)


if __name__ == "__main__":
    sys.exit(main())

"""How often two equally good models get a verdict other than "not proven". The target is 6%.

python benchmarks/ties.py [--runs 1000]
"""

import argparse
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from worlds import calibrated, many_classes

import fourfold as ff


def scored(
    rng: np.random.Generator, rows: int, positives: int, cluster: int = 1, **options: Any
) -> Any:
    """The models share half of their noise. In a cluster, rows share a class and half the rest."""
    prevalence, group = positives / rows, np.arange(rows) // cluster
    truth = (rng.random(rows // cluster) < prevalence)[group]
    own = (rng.normal(size=(2, rows)) + rng.normal(size=(2, rows // cluster))[:, group]) / 2
    scores = calibrated(2 * truth + rng.normal(size=rows) / 2**0.5 + own, prevalence, 2)
    clusters = group if cluster > 1 else None
    return ff.compare(
        truth=truth,
        score=list(scores),
        threshold=min(5 * prevalence, 0.5),
        cluster=clusters,
        **options,
    )


def regression(rng: np.random.Generator, noise: Callable[[tuple[int, int]], Any]) -> Any:
    truth = rng.normal(50, 3, 300)
    return ff.compare(truth=truth, prediction=list(truth + noise((2, 300))), tolerance=1)


def classes(rng: np.random.Generator) -> Any:
    truth = rng.choice(4, 500, p=[0.5, 0.3, 0.17, 0.03])
    return ff.compare(truth=truth, score=[many_classes(rng, 500, 4, truth)["score"] for _ in "ab"])


WORLDS: dict[str, Callable[[np.random.Generator], Any]] = {
    "20 positives": lambda rng: scored(rng, 1000, 20),
    "300 positives, balanced": lambda rng: scored(rng, 600, 300),
    "50 positives, flat prices": lambda rng: scored(rng, 2000, 50, costs=ff.Costs(miss=50, flag=1)),
    "200 positives, a price for each row, a cap": lambda rng: scored(
        rng, 4000, 200, costs=ff.Costs(miss=rng.lognormal(3, 1, 4000), flag=1), capacity="5%"
    ),
    "100 clusters of 10 rows": lambda rng: scored(rng, 1000, 300, cluster=10),
    "weights": lambda rng: scored(rng, 1000, 100, weight=rng.lognormal(0, 0.7, 1000)),
    "four classes, one rare": classes,
    "regression, normal errors": lambda rng: regression(rng, lambda size: rng.normal(size=size)),
    "regression, heavy tails": lambda rng: regression(rng, lambda size: rng.standard_t(3, size)),
    "100 graded items": lambda rng: ff.compare(
        grade=list(rng.random((2, 100)) < rng.beta(4, 1, 100))
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("worlds", nargs="*", type=int, help="by number, from 0; all if left out")
    asked = parser.parse_args()
    runs, chosen = asked.runs, [list(WORLDS)[number] for number in asked.worlds] or WORLDS
    print("| world | overall verdict | mean over metrics | worst metric |\n|---|---:|---:|---|")
    for name in chosen:
        overall, by_metric = 0, Counter[str]()
        for seed in range(runs):
            comparison = WORLDS[name](np.random.default_rng(seed))
            overall += comparison.verdict != "not proven"
            by_metric.update(
                {row.metric: int(row.verdict != "not proven") for row in comparison.differences}
            )
        [(worst, called)] = by_metric.most_common(1)
        mean = by_metric.total() / len(by_metric) / runs
        print(
            f"| {name} | {overall / runs:.1%} | {mean:.1%} | {called / runs:.1%} `{worst}` |",
            flush=True,
        )
    print(f"\nA rate of 5% is measured to within {2 * (0.05 * 0.95 / runs) ** 0.5:.1%}.")


if __name__ == "__main__":
    main()

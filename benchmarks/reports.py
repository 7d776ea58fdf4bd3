"""Time `evaluate` and `compare`, with every interval, against peers that give point values alone.

python benchmarks/reports.py [WORD ...] [--rows 1000 100000 10000000]
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import scripts
from timing import Call, Result, best_times, print_table
from worlds import binary, many_classes, regression

import fourfold as ff

Rng = np.random.Generator
SIZES = [1_000, 100_000, 10_000_000]
PRICES = ff.Costs(miss=15_000, flag=300)


@dataclass(frozen=True)
class Case:
    work: str
    make: Callable[[Rng, int], tuple[Call, Call]]
    """Our call and the peer's, on the same rows."""
    most: int = SIZES[-1]
    """Past this many rows the peer takes minutes, or the input does not fit."""


def scored(
    change: Callable[[dict[str, Any], Rng], dict[str, Any]] = lambda data, rng: data,
    prevalence: float = 0.02,
    **options: Any,
) -> Any:
    def make(rng: Rng, rows: int) -> tuple[Call, Call]:
        data = change(binary(rng, rows, prevalence, 2), rng)
        return lambda: ff.evaluate(
            **data, **{"costs": PRICES, **options}
        ), lambda: scripts.binary_metrics(**data)

    return make


def in_order(data: dict[str, Any], rng: Rng) -> dict[str, Any]:
    order = np.argsort(data["score"])
    return {role: values[order] for role, values in data.items()}


def with_key(role: str, most: int) -> Any:
    return lambda data, rng: {
        **data,
        role: rng.integers(min(most, len(data["truth"]) // 10), size=len(data["truth"])),
    }


def classes(count: int, scores: bool = True) -> Any:
    def make(rng: Rng, rows: int) -> tuple[Call, Call]:
        truth = rng.permutation(rows) % count
        if scores:
            data = many_classes(rng, rows, count, truth)
        else:
            data = {
                "truth": truth,
                "prediction": np.where(rng.random(rows) < 0.8, truth, rng.permutation(truth)),
            }
        return lambda: ff.evaluate(**data), lambda: scripts.class_metrics(**data)

    return make


def regressed(rng: Rng, rows: int) -> tuple[Call, Call]:
    data = regression(rng, rows)
    return lambda: ff.evaluate(**data), lambda: scripts.regression_metrics(**data)


def sliced(rng: Rng, rows: int) -> tuple[Call, Call]:
    data = binary(rng, rows, 0.3, 2) | {
        "store_id": rng.integers(min(10_000, rows // 100), size=rows)
    }
    return lambda: ff.evaluate(
        data, truth="truth", score="score", by="store_id"
    ), lambda: scripts.slice_metrics(pd.DataFrame(data), "store_id")


def priced_rows(rng: Rng, rows: int) -> tuple[Call, Call]:
    data, amount = binary(rng, rows, 0.02, 2), rng.lognormal(8, 1.2, rows)
    costs = ff.Costs(miss=amount, flag=300)
    return lambda: ff.evaluate(**data, costs=costs, capacity="2%"), lambda: scripts.binary_metrics(
        **data, miss=amount
    )


def compared(rng: Rng, rows: int) -> tuple[Call, Call]:
    data = binary(rng, rows, 0.02, 2)
    scores = [data["score"], data["score"] * rng.random(rows)]
    return lambda: ff.compare(truth=data["truth"], score=scores, costs=PRICES), lambda: [
        scripts.binary_metrics(data["truth"], score) for score in scores
    ]


CASES = [
    Case("binary, 2% positives", scored()),
    Case("binary, balanced", scored(prevalence=0.5)),
    Case(
        "binary, tied scores", scored(lambda data, rng: {**data, "score": data["score"].round(2)})
    ),
    Case("binary, sorted", scored(in_order)),
    Case(
        "binary, float32",
        scored(lambda data, rng: {**data, "score": data["score"].astype("float32")}),
    ),
    Case(
        "binary, text labels",
        scored(
            lambda data, rng: {**data, "truth": pd.Series(np.where(data["truth"], "yes", "no"))}
        ),
        1_000_000,
    ),
    Case(
        "binary, pandas columns",
        scored(lambda data, rng: {role: pd.Series(values) for role, values in data.items()}),
    ),
    Case(
        "binary, Polars columns",
        scored(lambda data, rng: {role: pl.Series(values) for role, values in data.items()}),
    ),
    Case(
        "binary, weights",
        scored(lambda data, rng: {**data, "weight": rng.random(len(data["truth"]))}),
    ),
    Case("binary, up to a million clusters", scored(with_key("cluster", 1_000_000))),
    Case("binary, in time", scored(with_key("time", 1000))),
    Case("binary, a price for each row, a cap", priced_rows),
    Case("binary, up to 10,000 slices", sliced, 1_000_000),
    Case("compare two models", compared),
    Case("regression", regressed),
    Case("10 classes, probabilities", classes(10), 1_000_000),
    Case("1,000 classes, labels", classes(1000, scores=False)),
    Case("1,000 classes, probabilities", classes(1000), 100_000),
]


def wide(words: list[str], sizes: list[int]) -> Iterator[Result]:
    for case in CASES:
        for rows in (
            dict.fromkeys(min(size, case.most) for size in sizes)
            if all(word in case.work for word in words)
            else ()
        ):
            ours, peer = case.make(np.random.default_rng(rows), rows)
            times = best_times({"ours": ours}, budget=2, most=5) | best_times(
                {"peer": peer}, budget=0.5, most=5
            )
            yield Result(
                case.work,
                rows,
                times["ours"],
                "scikit-learn, no intervals",
                times["peer"],
                2 if rows >= 100_000 else None,
            )


def named_targets() -> Iterator[Result]:
    import rapidstats

    rng = np.random.default_rng(0)
    for prevalence in (0.005, 0.5):
        data = binary(rng, 100_000, prevalence, 2)
        resample = rapidstats.Bootstrap(iterations=1000, seed=0)
        times = best_times(
            {
                "ours": lambda data=data: ff.evaluate(**data),
                "peer": lambda data=data, resample=resample: (
                    resample.roc_auc(*data.values()),
                    resample.average_precision(*data.values()),
                ),
            },
            budget=1,
        )
        yield Result(
            f"evaluate, {prevalence:.1%} positives",
            100_000,
            times["ours"],
            "rapidstats, 1,000 resamples",
            times["peer"],
            100,
        )
    for work, make in [("regression", regressed), ("10 classes, probabilities", classes(10))]:
        times = best_times(
            dict(zip(["ours", "peer"], make(rng, 1_000_000), strict=True)), budget=3, most=3
        )
        yield Result(work, 1_000_000, times["ours"], "scikit-learn, plus 1 s", times["peer"] + 1, 1)
    data = binary(rng, 1_000_000, 0.02, 2)
    times = best_times(
        {"plain": lambda: ff.evaluate(**data), "priced": priced_rows(rng, 1_000_000)[0]},
        budget=2,
        most=5,
    )
    added, allowed = times["priced"] - times["plain"], max(2 * times["plain"], 1)
    yield Result(
        "what a price for each row adds", 1_000_000, added, "two plain calls, or 1 s", allowed, 1
    )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the cases whose name has these words")
    parser.add_argument("--rows", nargs="*", type=int, default=SIZES)
    asked = parser.parse_args(arguments)
    ff.evaluate(truth=[0, 1], score=[0.1, 0.9])
    if not asked.words:
        print_table(named_targets(), ["polars", "scikit-learn", "rapidstats"])
    print_table(wide(asked.words, asked.rows), ["polars", "scikit-learn"])


if __name__ == "__main__":
    main()

"""Time `fourfold.metrics` against scikit-learn, and ROC-AUC and AP against the fastest peers.

    python benchmarks/functions.py                          # everything
    python benchmarks/functions.py roc_auc ties --rows 100k # work whose name has both words

Needs the `bench` extra. Input checks are included, and every answer is compared with the peer's.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import rapidstats.metrics
import scors
from sklearn import metrics as sklearn
from timing import Call, Result, best_times, print_table

from fourfold import metrics

SIZES = {"1k": 1_000, "100k": 100_000, "10M": 10_000_000}
COUNTS = (
    "confusion_matrix",
    "classification_report",
    "accuracy_score",
    "balanced_accuracy_score",
    "precision_score",
    "recall_score",
    "f1_score",
    "fbeta_score",
    "precision_recall_fscore_support",
    "matthews_corrcoef",
    "cohen_kappa_score",
)
RANKING = ("roc_auc_score", "average_precision_score")
SCORED = (*RANKING, "roc_curve", "precision_recall_curve", "brier_score_loss", "log_loss")
REGRESSION = tuple(name for name in metrics.__all__ if name.endswith(("_error", "r2_score")))
WORDS = np.array(["clean", "fraud"])

Pair = tuple[Any, Any]


@cache
def scored(rows: int, share: float = 0.5) -> Pair:
    rng = np.random.default_rng(0)
    truth = (rng.permutation(rows) < share * rows).astype(np.int64)
    return truth, 1 / (1 + np.exp(0.75 - rng.normal(1.5 * truth)))


@cache
def classified(rows: int, classes: int = 2) -> Pair:
    rng = np.random.default_rng(1)
    truth = rng.permutation(rows) % classes
    return truth, np.where(rng.random(rows) < 0.7, truth, rng.integers(0, classes, rows))


@cache
def measured(rows: int) -> Pair:
    rng = np.random.default_rng(2)
    truth = rng.lognormal(3, 0.5, rows)
    return truth, truth + rng.normal(0, 4, rows)


@cache
def weights(rows: int) -> Any:
    return np.random.default_rng(3).uniform(0.1, 2, rows)


def ten_probabilities(rows: int) -> Pair:
    return classified(rows, 10)[0], np.random.default_rng(4).dirichlet(np.ones(10), rows)


def held(holder: Callable[[Any], Any], make: Callable[[int], Pair]) -> Callable[[int], Pair]:
    return lambda rows: (holder(make(rows)[0]), holder(make(rows)[1]))


def in_score_order(truth: Any, score: Any) -> Pair:
    order = np.argsort(-score)
    return truth[order], score[order]


SHAPES: dict[str, Callable[[Any, Any], Pair]] = {
    "distinct": lambda truth, score: (truth, score),
    "ties": lambda truth, score: (truth, score.round(2)),
    "float32": lambda truth, score: (truth, score.astype(np.float32)),
    "logits": lambda truth, score: (truth, np.log(score / (1 - score))),
    "sorted": in_score_order,
}


@dataclass(frozen=True)
class Case:
    function: str
    about: str
    make: Callable[[int], Pair]
    target: float = 2
    options: dict[str, Any] = field(default_factory=dict)
    weighted: bool = False
    most: int = SIZES["10M"]
    """Fewer rows stand in for 10M where scikit-learn would take minutes."""

    @property
    def name(self) -> str:
        return f"{self.function}, {self.about}{', weighted' if self.weighted else ''}"


def every_function() -> Iterator[Case]:
    for weighted in (False, True):
        for name in COUNTS:
            options = {"beta": 2} if name == "fbeta_score" else {}
            yield Case(name, "0/1", classified, 10, options, weighted)
        for name in SCORED:
            yield Case(name, "0/1", scored, weighted=weighted)
        for name in REGRESSION:
            if not (weighted and name == "max_error"):
                yield Case(name, "float64", measured, weighted=weighted)


def other_inputs() -> Iterator[Case]:
    macro = {"average": "macro", "zero_division": 0}
    counts = {"accuracy_score": {}, "confusion_matrix": {}, "f1_score": macro}
    texts: dict[str, tuple[Callable[[Any], Any], int]] = {
        "unicode strings": (WORDS.take, 1_000_000),
        "object strings": (WORDS.astype(object).take, 100_000),
        "pandas strings": (lambda codes: pd.Series(WORDS[codes]), 100_000),
        "Polars strings": (lambda codes: pl.Series(WORDS).gather(codes), 1_000_000),
    }
    for name, options in counts.items():
        for classes in (10, 1000):
            yield Case(
                name, f"{classes} classes", partial(classified, classes=classes), 10, options
            )
        for about, (holder, most) in texts.items():
            yield Case(name, about, held(holder, classified), 2, options, most=most)
    for about, holder in (("pandas", pd.Series), ("Polars", pl.Series)):
        yield Case("confusion_matrix", about, held(holder, classified), 10)
        yield Case("roc_auc_score", about, held(holder, scored), most=1_000_000)
        yield Case("mean_absolute_error", about, held(holder, measured))
    for name in ("mean_absolute_error", "r2_score"):
        yield Case(name, "float32", held(np.float32, measured))
    for name, options in (("roc_auc_score", {"multi_class": "ovr"}), ("log_loss", {})):
        yield Case(name, "10 classes", ten_probabilities, 2, options, most=1_000_000)


def against_sklearn(case: Case, rows: int) -> Result:
    options = {**case.options, **({"sample_weight": weights(rows)} if case.weighted else {})}
    pair = case.make(rows)
    calls = {
        name: partial(getattr(module, case.function), *pair, **options)
        for name, module in (("fourfold", metrics), ("scikit-learn", sklearn))
    }
    times = checked_times(calls, rows)
    return Result(
        case.name, rows, times["fourfold"], "scikit-learn", times["scikit-learn"], case.target
    )


def fastest_peers(function: str, truth: Any, score: Any) -> dict[str, Call]:
    """Each peer is handed the rows in the form it likes best."""
    name, flags = function.removesuffix("_score"), truth.astype(np.uint8)
    frame = pl.DataFrame({"truth": truth.astype(np.uint32), "score": score})
    query = polars_ds.query_roc_auc("truth", "score")
    if name == "average_precision":
        frame = frame.cast({"score": pl.Float64})  # this query refuses float32
        query = polars_ds.query_binary_metrics("truth", "score").struct.field("avg_precision")
    return {
        "scors": partial(getattr(scors, name), flags, score),
        "rapidstats": partial(getattr(rapidstats.metrics, name), truth.astype(bool), score),
        "polars-ds": lambda: frame.select(query).item(),
    }


def against_peers(name: str, function: str, pair: Pair, rows: int) -> Iterator[Result]:
    calls: dict[str, Call] = {"fourfold": partial(getattr(metrics, function), *pair)}
    if rows == SIZES["1k"]:
        calls["scikit-learn"] = partial(getattr(sklearn, function), *pair)
    times = checked_times(calls | fastest_peers(function, *pair), rows)
    ours = times.pop("fourfold")
    if slow := times.pop("scikit-learn", None):
        yield Result(name, rows, ours, "scikit-learn", slow, 10)
    peer = min(times, key=times.__getitem__)
    yield Result(name, rows, ours, f"{peer} (fastest)", times[peer], None if slow else 3)
    if not slow:
        sort = best_times({"sort": partial(np.sort, pair[1])}, budget=budget(rows))["sort"]
        yield Result(name, rows, ours, "one np.sort", sort, 0.5)


def budget(rows: int) -> float:
    return 0.3 if rows > 1_000_000 else 0.06


def checked_times(calls: dict[str, Call], rows: int) -> dict[str, float]:
    answers: dict[str, Any] = {}

    def keeping(name: str) -> Call:
        return lambda: answers.__setitem__(name, calls[name]())

    times = best_times({name: keeping(name) for name in calls}, budget(rows))
    ours = answers.pop("fourfold")
    for name, theirs in answers.items():
        if not agree(ours, theirs):
            answer = f"{name} gives {str(theirs)[:60]!r}, fourfold {str(ours)[:60]!r}"
            print(f"In the next row the answers differ: {answer}", file=sys.stderr)
    return times


def agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, tuple):
        return all(map(agree, ours, theirs))
    if isinstance(ours, str):  # weighted supports are printed to their last, noisy digit
        return [line[:43] for line in ours.split("\n")] == [
            line[:43] for line in theirs.split("\n")
        ]
    return np.shape(ours) == np.shape(theirs) and bool(np.allclose(ours, theirs, rtol=1e-4))


def results(words: list[str], sizes: list[int]) -> Iterator[Result]:
    def wanted(name: str) -> bool:
        return all(word in name for word in words)

    done = set()
    for rows in sizes:
        for share in (0.005, 0.5):
            for shape, change in SHAPES.items():
                names = {each: f"{each}, {share:.1%} positive, {shape}" for each in RANKING}
                if chosen := {each: name for each, name in names.items() if wanted(name)}:
                    pair = change(*scored(rows, share))
                    for function, name in chosen.items():
                        yield from against_peers(name, function, pair, rows)
        for case in (*every_function(), *other_inputs()):
            if wanted(case.name) and (key := (case.name, min(rows, case.most))) not in done:
                done.add(key)
                yield against_sklearn(case, key[1])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="run only work whose name has all of these")
    parser.add_argument("--rows", nargs="+", choices=SIZES, default=list(SIZES))
    given = parser.parse_args()
    peers = ("scikit-learn", "scors", "rapidstats", "polars-ds")
    print_table(results(given.words, [SIZES[size] for size in given.rows]), peers)


if __name__ == "__main__":
    main()

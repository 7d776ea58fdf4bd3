"""CSV to HTML against Evidently's classification preset, and the size of the page.

    python -m venv evidently && evidently/bin/pip install evidently "pandas<3"
    python benchmarks/page.py evidently/bin/python

Each time is of a whole process, imports included.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from timing import Result, best_times, print_table

TIMES_AS_FAST = 5
MOST_BYTES = 400_000

EVIDENTLY = """
import sys
import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

roles = BinaryClassification(target="label", prediction_probas="score", pos_label=1)
data = Dataset.from_pandas(pd.read_csv(sys.argv[1]), DataDefinition(classification=[roles]))
Report([ClassificationPreset()]).run(data).save_html(sys.argv[2])
"""
PRICES = ("--miss-cost", "500", "--flag-cost", "20", "--currency", "USD")


def write_predictions(path: Path, rows: int) -> None:
    """About 2% positives, and scores that are true probabilities."""
    random = np.random.default_rng(0)
    score = 1 / (1 + np.exp(5 - 1.6 * random.normal(size=rows)))
    label = (random.random(rows) < score).astype(np.int8)
    pl.DataFrame({"label": label, "score": score}).write_csv(path)


def run(*command: str | Path) -> None:
    quiet = {**os.environ, "DO_NOT_TRACK": "1"}
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=quiet)


def fourfold(data: Path, page: Path, *options: str) -> Callable[[], None]:
    roles = ("--truth", "label", "--score", "score")
    return partial(
        run, sys.executable, "-m", "fourfold", "report", data, *roles, *options, "-o", page
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("evidently", help="the python of an environment that has Evidently")
    parser.add_argument("--rows", type=int, default=1_000_000, help="for the timing")
    parser.add_argument("--size-rows", type=int, default=10_000_000, help="for the page's size")
    parser.add_argument("--repeats", type=int, default=2, help="after a first run of each")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        data, ours, theirs = (Path(folder, name) for name in ("a.csv", "a.html", "b.html"))
        write_predictions(data, given.rows)
        works = {
            "CSV to HTML": fourfold(data, ours),
            "CSV to HTML, with prices and a decision": fourfold(data, ours, *PRICES),
        }
        peer = partial(run, given.evidently, "-c", EVIDENTLY, data, theirs)
        times = best_times({**works, "peer": peer}, budget=float("inf"), most=given.repeats)
        misses = print_table(
            (
                Result(work, given.rows, times[work], "Evidently", times["peer"], TIMES_AS_FAST)
                for work in works
            ),
            ["matplotlib"],
        )
        sizes = f"{ours.stat().st_size:,} bytes, and Evidently's {theirs.stat().st_size:,}"
        print(f"\nAt {given.rows:,} rows the page is {sizes}.")
        write_predictions(data, given.size_rows)
        fourfold(data, ours, *PRICES)()
        size = ours.stat().st_size
    print(f"At {given.size_rows:,} rows it is {size:,} bytes; the target is under {MOST_BYTES:,}.")
    return 1 if misses or size >= MOST_BYTES else 0


if __name__ == "__main__":
    sys.exit(main())

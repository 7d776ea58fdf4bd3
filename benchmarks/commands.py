"""Time whole processes, from a CSV file to the terminal, against pandas and scikit-learn scripts.

python benchmarks/commands.py [WORD ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from timing import Result, best_times, print_table
from worlds import binary, regression

FOURFOLD = [sys.executable, "-m", "fourfold"]
SCRIPT = [sys.executable, str(Path(__file__).with_name("scripts.py"))]
PRICED = "--truth truth --score score --miss-cost 15000 --flag-cost 300 --currency INR"
PREDICTED = "--truth truth --prediction prediction"
PAIRED = (
    "--truth truth --score score --score other --cluster customer --by segment "
    "--miss-cost amount --flag-cost 300 --capacity 2%"
)
# The script's job, the rows, our command's options, and how many times as fast it should be.
CASES = [
    ("binary", 1_000, PRICED, None),
    ("binary", 100_000, PRICED, 2),
    ("binary", 1_000_000, PRICED, 3),
    ("binary", 10_000_000, PRICED, 8),
    ("regression", 100_000, PREDICTED, 2),
    ("regression", 10_000_000, PREDICTED, 2),
    ("classes", 100_000, PREDICTED, 2),
    ("classes", 10_000_000, PREDICTED, 2),
    ("paired", 200_000, PAIRED, 10),
]
# A child starts with its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
print(os.wait4(child.pid, 0)[2].ru_maxrss)
"""


def table(job: str, rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(rows)
    if job == "regression":
        return pl.DataFrame(regression(rng, rows))
    if job == "classes":
        truth = rng.integers(10, size=rows)
        return pl.DataFrame(
            {
                "truth": truth,
                "prediction": np.where(rng.random(rows) < 0.8, truth, rng.permutation(truth)),
            }
        )
    data = binary(rng, rows, 0.005, 2.4)
    data |= {
        "truth": data["truth"].astype(int),
        "id": np.arange(rows),
        "amount": rng.lognormal(8, 1.2, rows).round(),
    }
    if job == "paired":
        data |= {
            "other": data["score"] * rng.random(rows),
            "customer": rng.integers(rows // 10, size=rows),
            "segment": rng.choice(list("abcdef"), rows),
        }
    return pl.DataFrame(data)


def run(command: list[str]) -> bytes:
    environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
    }
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout


def race(ours: list[str], peer: list[str]) -> tuple[float, float]:
    run(ours)
    times = best_times({"ours": lambda: run(ours), "peer": lambda: run(peer)}, budget=6, most=7)
    return times["ours"], times["peer"]


def results(folder: Path, words: list[str], memory: list[str]) -> Iterator[Result]:
    ours, peer = race([*FOURFOLD, "--help"], [sys.executable, "-c", "import sklearn.metrics"])
    yield Result("`fourfold --help`", 0, ours, "`import sklearn.metrics`", peer, 3)
    for job, rows, options, target in CASES:
        if all(word in (job, str(rows)) for word in words):
            table(job, rows).write_csv(path := folder / "data.csv")
            pair = (
                [
                    *FOURFOLD,
                    "compare" if job == "paired" else "report",
                    str(path),
                    *options.split(),
                ],
                [*SCRIPT, job, str(path)],
            )
            ours, peer = race(*pair)
            script = "1,000 paired resamples" if job == "paired" else "pandas + scikit-learn"
            yield Result(f"CSV to terminal, {job}", rows, ours, script, peer, target)
            if (job, rows) == ("binary", 10_000_000):
                peaks = [
                    int(run([sys.executable, "-c", _MEASURE, *command])) >> 10 for command in pair
                ]
                memory.append(
                    f"Peak memory at {rows:,} rows: {peaks[0]:,} MiB, against the "
                    f"script's {peaks[1]:,} MiB."
                )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only this job, or this number of rows")
    memory: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            results(Path(folder), parser.parse_args(arguments).words, memory),
            ["polars", "pandas", "scikit-learn"],
        )
    print(*memory)


if __name__ == "__main__":
    main()

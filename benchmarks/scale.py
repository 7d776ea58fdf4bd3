"""A whole binary report on more Parquet rows than are held in memory: time, memory and error.

    python benchmarks/scale.py                      10 and 100 million rows; needs about 4 GB
    python benchmarks/scale.py --rows 2000000       a quick look

Every run is a process of its own. Time is that of the work, after the imports, and the best of
the repeats; memory is the process's peak. The report is made to stream at every size. The
yardstick is a bare Polars streaming group-by on the same grid. Exits 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

SHARD = 5_000_000
REPORTS = ("report", "priced")


def write(folder: Path, rows: int) -> dict:
    """Scores of a fair model for 2% positives."""
    rng = np.random.default_rng(0)
    for start in range(0, rows, SHARD):
        truth = rng.random(min(SHARD, rows - start)) < 0.02
        score = 1 / (1 + np.exp(5.2 - 2.56 * truth - 1.6 * rng.normal(size=len(truth))))
        shard = pl.DataFrame({"truth": truth.astype(np.int8), "score": score})
        shard.write_parquet(folder / f"{start:012}.parquet")
    return {}


def exact(folder: Path, rows: int) -> dict:
    """From each class's sorted scores, with no code of fourfold's."""
    scan = pl.scan_parquet(folder / "*.parquet")
    negatives, positives = (
        np.sort(scan.filter(truth=side).select("score").collect()["score"].to_numpy())
        for side in (0, 1)
    )
    below, up_to = (np.searchsorted(negatives, positives, side) for side in ("left", "right"))
    caught = len(positives) - np.searchsorted(positives, positives)
    return {
        "roc_auc": float(np.mean((below + up_to) / 2) / len(negatives)),
        "average_precision": float(np.mean(caught / (caught + len(negatives) - below))),
    }


def bare(folder: Path, rows: int) -> dict:
    score = pl.col("score")
    cell = ((score / (1 - score)).log() * 1024).floor().cast(pl.Int64)
    grouped = pl.scan_parquet(folder / "*.parquet").group_by(cell).agg(pl.len(), pl.sum("truth"))
    return {"cells": len(grouped.collect(engine="streaming"))}


def report(folder: Path, rows: int, **options: object) -> dict:
    import fourfold as ff

    found = ff.evaluate(folder / "*.parquet", truth="truth", score="score", **options)
    found.to_text()
    names = ("roc_auc", "average_precision")
    return {name: (found.metrics[name].value, found.metrics[name].error_bound) for name in names}


def priced(folder: Path, rows: int) -> dict:
    import fourfold as ff

    return report(folder, rows, costs=ff.Costs(miss=500, flag=20))


def work(job: str, folder: Path, rows: int) -> None:
    """The child's side."""
    import resource

    if job in REPORTS:
        import fourfold.io.table
        import fourfold.report.evaluate

        fourfold.io.table.MOST_ROWS_IN_MEMORY = 0
    start = time.perf_counter()
    found = globals()[job](folder, rows)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    mebibytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({**found, "seconds": seconds, "MiB": mebibytes}))


def run(job: str, folder: str, rows: int, repeats: int = 1) -> dict:
    command = [sys.executable, __file__, "--job", job, "--folder", folder, "--rows", str(rows)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    return min(runs, key=lambda one: one["seconds"]) | {"MiB": max(one["MiB"] for one in runs)}


def measure(rows: int, repeats: int) -> list[str]:
    """Print one size's figures, and give the targets that it misses."""
    with tempfile.TemporaryDirectory() as folder:
        run("write", folder, rows)
        truth = run("exact", folder, rows)
        runs = {job: run(job, folder, rows, repeats) for job in ("bare", *REPORTS)}
    print(f"\n{rows:,} rows, {runs['bare']['cells']:,} cells")
    met = {}
    for job, found in runs.items():
        times, each = found["seconds"] / runs["bare"]["seconds"], found["seconds"] / rows * 1e9
        print(
            f"  {job:8}{found['seconds']:7.2f} s{each:7.1f} ns a row{times:6.2f} x bare"
            f"{found['MiB']:7.0f} MiB"
        )
        met[f"{job}: under 1 GiB"] = found["MiB"] < 1024
        met[f"{job}: within 3 x bare"] = times <= 3 or rows < 100_000_000
    for name, target in [("roc_auc", 1e-4), ("average_precision", 1e-3)]:
        value, bound = runs["report"][name]
        error = abs(value - truth[name])
        print(f"  {name:18} {value:.6f}, off by {error:.1e}, stated bound {bound:.1e}")
        met[f"{name}: within {target:g} and its bound"] = error <= min(target, bound)
    return [f"{rows:,} rows, {target}" for target, passed in met.items() if not passed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000_000, 100_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--job", help=argparse.SUPPRESS)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.job:
        work(given.job, given.folder, given.rows[0])
    elif missed := [miss for rows in given.rows for miss in measure(rows, given.repeats)]:
        sys.exit("\nMissed:\n  " + "\n  ".join(missed))


if __name__ == "__main__":
    main()

"""Golden outputs: every task and command, recorded from one commit and compared with another.

    python benchmarks/golden.py record FOLDER [PATTERN]
    python benchmarks/golden.py check FOLDER [PATTERN] [--tolerance 1e-9] [--pages]

A refactoring must leave every file byte for byte the same. Only the public interface is called, so
this runs on any commit. The files are not kept in the repository, as the last digit of a sum
depends on the processor. `--tolerance` lets the numbers of a JSON file differ by that share.
"""

import argparse
import contextlib
import difflib
import io
import json
import math
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

import fourfold as ff
from fourfold.cli import main

FLAT = ff.Costs(miss=900, flag=40, currency="INR")
BY_ROW = ff.Costs(miss="amount", flag=15, currency="USD")
PRICES = {"a": [0, 1, 4], "b": [2, 0, 1], "c": [9, 3, 0]}
MATRIX = ff.Costs(matrix={key: dict(zip(PRICES, row, strict=True)) for key, row in PRICES.items()})
UNITS = ff.Costs(over=1, under=3)
CLASSES = ["p_a", "p_b", "p_c"]
WITH_PAGES = r"(all|priced|by_row|audit_counts|impact_money|advise_binary|folds)$"


def simulated(rows, seed=0):
    random = np.random.default_rng(seed)
    day = np.sort(random.integers(0, 240, rows))
    region = random.choice(["north", "south", "east", "west"], rows, p=[0.4, 0.3, 0.2, 0.1])
    signal = random.normal(size=rows)
    chance = 1 / (1 + np.exp(3 - 1.8 * signal))
    truth = random.random(rows) < chance
    blurred = signal + random.normal(size=rows) * np.where(region == "west", 2.0, 0.3)
    score = 1 / (1 + np.exp(3 - 1.7 * blurred))
    logits = random.normal(size=(rows, 3)) * 1.5 + [0.6, 0, -0.6]
    shares = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    letters = np.array(["a", "b", "c"])
    level = 50 + 10 * signal + day / 20
    return pl.DataFrame(
        {
            "id": np.arange(rows) + 1000,
            "date": np.datetime64("2026-01-01") + day,
            "region": region,
            "age": random.integers(18, 80, rows),
            "customer": random.integers(0, max(rows // 8, 5), rows),
            "weight": random.uniform(0.5, 4, rows).round(2),
            "amount": random.lognormal(5, 1, rows).round(2),
            "fold": random.integers(0, 5, rows),
            "split": random.choice(["train", "test", "oot"], rows, p=[0.4, 0.4, 0.2]),
            "y": truth.astype(int),
            "blocked": pl.Series(np.where(score > 0.3, np.nan, truth), nan_to_null=True),
            "late": (truth & (random.random(rows) > (day - 170) / 60)).astype(int),
            "score": score,
            "decayed": np.where(day > 150, random.permutation(score), score),
            "inverted": 1 - score,
            "leak": truth + random.normal(size=rows) * 0.01,
            "gappy": pl.Series(np.where(random.random(rows) < 0.02, np.nan, score)),
            "old": (1 / (1 + np.exp(2 - blurred - random.normal(size=rows)))).round(3),
            "points": (600 + 40 * blurred).round(),
            "label": (score > 0.2).astype(int),
            "sure": np.maximum(score, 1 - score),
            "said": (score > 0.5).astype(int),
            "kind": letters[(logits + random.gumbel(size=(rows, 3))).argmax(1)],
            "guess": letters[logits.argmax(1)],
            "old_guess": letters[(logits + random.normal(size=(rows, 3))).argmax(1)],
            **dict(zip(CLASSES, shares.T, strict=True)),
            "sales": level + random.standard_t(4, rows) * 4,
            "forecast": level + random.normal(size=rows),
            "old_forecast": level + random.normal(1, 3, rows),
            "visits": random.poisson(np.exp(signal / 2 - 0.5)),
            "rate": np.exp(signal / 2 - 0.5),
            "passed": (random.random(rows) < 0.7).astype(int),
            "old_passed": (random.random(rows) < 0.66).astype(int),
            "mark": random.integers(1, 6, rows),
        }
    )


TASKS = {
    "binary": ({"truth": "y", "score": "score"}, FLAT),
    "labels": ({"truth": "y", "prediction": "label"}, FLAT),
    "multiclass": ({"truth": "kind", "score": CLASSES}, MATRIX),
    "classes": ({"truth": "kind", "prediction": "guess"}, MATRIX),
    "regression": ({"truth": "sales", "prediction": "forecast"}, UNITS),
    "graded": ({"grade": "passed"}, None),
    "marks": ({"grade": "mark"}, None),
}
ROLES = {
    "plain": {},
    "weights": {"weight": "weight"},
    "clusters": {"cluster": "customer"},
    "time": {"time": "date"},
    "slices": {"by": ["region", "age"]},
    "folds": {"fold": "fold"},
    "split": {"split": "split", "id": "id"},
}
EVERYTHING = {"weight": "weight", "cluster": "customer", "time": "date", "by": "region"}
PARTICULAR = {
    "by_row": {"costs": BY_ROW},
    "by_row_capped": {"costs": BY_ROW, "capacity": "3%", "cluster": "customer"},
    "gains": {"costs": ff.Costs(miss=100, flag=10, correct_pass=-2)},
    "dear_flags": {"costs": ff.Costs(miss=1, flag=50)},
    "capacity": {"capacity": 100},
    "daily": {"costs": FLAT, "capacity": "1/day", "time": "date"},
    "floors": {"costs": FLAT, "min_precision": 0.4, "min_recall": 0.2},
    "recall": {"min_recall": 0.8},
    "restated": {"prevalence": "1%", "costs": FLAT},
    "cuts": {"threshold": 0.2, "sweep": [0.1, 0.3], "top": [50], "level": 0.9, "seed": 3},
    "gate": {"require": ["recall>=0.6", "beats-baseline", "no-warnings", "ece<0.1"]},
    "points": {"score": "points", "costs": FLAT},
    "inverted": {"score": "inverted", "costs": FLAT},
    "leak": {"score": "leak"},
    "gaps": {"score": "gappy", "missing": "drop"},
    "blocked": {"truth": "blocked", "costs": FLAT, "time": "date", "by": "region"},
    "late": {"truth": "late", "time": "date", "costs": FLAT},
    "matures": {"truth": "late", "time": "date", "matures": "70d"},
    "drift": {"score": "decayed", "time": "date", "costs": FLAT},
    "both": {"prediction": "label", "threshold": 0.4, "costs": FLAT},
    "confidence": {"score": None, "prediction": "said", "confidence": "sure"},
}
COMPARISONS = {
    "binary": ({"truth": "y", "score": ["old", "score"]}, FLAT),
    "three": ({"truth": "y", "score": ["old", "score", "decayed"], "threshold": 0.2}, BY_ROW),
    "classes": ({"truth": "kind", "prediction": ["old_guess", "guess"]}, MATRIX),
    "multiclass": ({"truth": "kind", "score": {"one": CLASSES, "two": CLASSES}}, None),
    "regression": ({"truth": "sales", "prediction": ["old_forecast", "forecast"]}, UNITS),
    "graded": ({"grade": ["old_passed", "passed"]}, None),
}
COUNTS = {"caught": 40, "false_alarms": 160, "missed": 10, "correct_passes": 9790}
CLAIMS = {
    "accuracy": {"accuracy": "97%", "prevalence": "4%"},
    "counts": {**COUNTS, "costs": FLAT},
    "restated": {**COUNTS, "prevalence": "0.1%", "costs": FLAT},
    "rates": {"precision": "0.80", "recall": "0.60", "rows": 5000, "positives": 100},
    "impossible": {"precision": "0.9", "recall": "0.9", "f1": "0.5"},
    "auc": {"roc_auc": "0.99", "rows": 300, "positives": 12, "measured_on": "train"},
    "regression": {"mae": "3", "rmse": "12", "r2": "0.91", "rows": 200},
    "classes": {"macro_f1": "0.6", "accuracy": "0.9"},
    "graded": {"mean_grade": "0.8", "rows": 50},
}
PROBLEMS = {
    "binary": {"prevalence": "0.5%", "costs": FLAT},
    "balanced": {"prevalence": 0.4, "margin": "3%"},
    "classes": {"task": "multiclass"},
    "regression": {"costs": UNITS, "tolerance": "20%"},
}
MISTAKES = """
report rows.csv
report rows.csv --truth y --score scor
report rows.csv --truth kind --score score
report rows.csv --truth y --score gappy
report rows.csv --truth y --prediction label --threshold 0.2
report rows.csv --truth sales --prediction forecast --capacity 5
report rows.csv --truth y --score score --capacity 5/day
report rows.csv --truth y --score score --level 95
report rows.csv --truth y --score score --matures 60d
report rows.csv --truth y --score score --miss-cost 1,5
report rows.csv --truth y --grade passed
compare rows.csv --truth y --score score
audit --accuracy 97 --mae 3
advise
impact --base-rate 5%
"""


def cases():
    """By name, a function that gives one result."""
    rows, few = simulated(3000), simulated(60, seed=1)
    found = {}
    for task, (columns, costs) in TASKS.items():
        report = partial(ff.evaluate, rows, **columns)
        found |= {f"{task}_{name}": partial(report, **roles) for name, roles in ROLES.items()}
        found[f"{task}_priced"] = partial(report, costs=costs)
        found[f"{task}_all"] = partial(report, costs=costs, **EVERYTHING)
        found[f"{task}_few"] = partial(ff.evaluate, few, **columns, costs=costs)
        found[f"{task}_shared"] = partial(shared, report, costs=costs, by="region", time="date")
        found[f"{task}_duckdb"] = partial(in_duckdb, rows, **columns, costs=costs)
        found[f"{task}_sums"] = partial(summed, rows, columns)
        found[f"{task}_summary"] = partial(from_sums, rows, columns, costs=costs)
        found[f"{task}_weighted_summary"] = partial(from_sums, rows, columns | ROLES["weights"])
    binary, regression = TASKS["binary"][0], TASKS["regression"][0]
    for name, options in PARTICULAR.items():
        found[f"binary_{name}"] = partial(ff.evaluate, rows, **binary | options)
    searched = rows.select("y", "score", "region", "age", "amount")
    found["binary_auto"] = partial(ff.evaluate, searched, **binary, by="auto")
    found["binary_shared_prices"] = partial(shared, ff.evaluate, rows, **binary, costs=BY_ROW)
    found["regression_tolerance"] = partial(ff.evaluate, rows, **regression, tolerance="10%")
    found["regression_counts"] = partial(ff.evaluate, rows, truth="visits", prediction="rate")
    many = simulated(110_000)
    for task in ("binary", "multiclass", "regression"):
        found[f"{task}_grid"] = partial(in_duckdb, many, **TASKS[task][0])
    for task, (columns, costs) in COMPARISONS.items():
        compare = partial(ff.compare, rows, **columns)
        found[f"compare_{task}"] = compare
        found[f"compare_{task}_folds"] = partial(compare, fold="fold", costs=costs)
        found[f"compare_{task}_all"] = partial(compare, costs=costs, **EVERYTHING)
        found[f"compare_{task}_shared"] = partial(shared, compare, costs=costs, by="region")
    for name, claims in CLAIMS.items():
        found[f"audit_{name}"] = partial(ff.audit, **claims)
    for name, problem in PROBLEMS.items():
        found[f"advise_{name}"] = partial(ff.advise, **problem)
    test = partial(ff.impact, rows, arm="region", control="north")
    found["impact_money"] = partial(test, outcome="y", outcome_cost=500, treatment_cost=5)
    found["impact_numbers"] = partial(test, outcome="sales")
    found["impact_plan"] = partial(ff.impact, base_rate="5%", effect="-1%")
    for truth in ("y", "kind", "sales"):
        found[f"refit_{truth}"] = partial(refitted, rows.head(400), truth)
    return found


def shared(make, *data, **options):
    return make(*data, **options).without_rows()


def in_duckdb(rows, **options):
    connection = duckdb.connect(config={"threads": 1})
    return ff.evaluate(connection.from_arrow(rows.to_arrow()), **options)


def summed(rows, columns):
    return ff.summarize(rows.head(1200), **columns) + ff.summarize(rows.tail(-1200), **columns)


def from_sums(rows, columns, **options):
    return summed(rows, columns).report(**options)


def refitted(rows, truth):
    from sklearn.linear_model import LogisticRegression, Ridge

    model = Ridge() if truth == "sales" else LogisticRegression()
    inputs = rows.select("score", "p_a", "p_b").to_numpy()
    return ff.cross_validate(model, inputs, rows[truth].to_numpy(), cv=3)


def outputs(name, make, pages):
    try:
        result = make()
    except ff.InputError as error:
        return {f"{name}.error": str(error)}
    found = {f"{name}.json": json.dumps(result.to_dict(), indent=1)}
    if not isinstance(result, ff.Summary):
        found |= {f"{name}.txt": result.to_text(), f"{name}.md": result.to_markdown()}
        found[f"{name}.tables"] = " ".join(result.tables)
        if pages and re.search(WITH_PAGES, name):
            found[f"{name}.html"] = result.to_html()
    return found


def shell():
    """Each command's help, and the message for each of some mistakes."""
    commands = ("report", "compare", "audit", "advise", "impact", "summarize", "demo")
    lines = [*(f"{command} --help" for command in ("", *commands)), *MISTAKES.split("\n")[1:-1]]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        simulated(300).write_csv("rows.csv")
        for number, line in enumerate(lines):
            said = io.StringIO()
            with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
                try:
                    main(line.split())
                except SystemExit as stop:
                    print("exit", stop.code)
            yield f"shell_{number}.txt", f"{line}\n{said.getvalue()}"


def close(first, second, tolerance):
    if isinstance(first, dict) and isinstance(second, dict):
        pairs = [list(one.values()) for one in (first, second)]
        return list(first) == list(second) and close(*pairs, tolerance)
    if isinstance(first, list) and isinstance(second, list):
        same = (close(*pair, tolerance) for pair in zip(first, second, strict=False))
        return len(first) == len(second) and all(same)
    if isinstance(first, float | int) and isinstance(second, float | int):
        return math.isclose(first, second, rel_tol=tolerance, abs_tol=tolerance)
    return first == second


def differs(path, text, tolerance):
    """Says how, if it does."""
    recorded = path.read_text(encoding="utf-8") if path.exists() else ""
    parsed = tolerance and recorded and path.suffix == ".json"
    if recorded == text or (parsed and close(json.loads(recorded), json.loads(text), tolerance)):
        return False
    lines = list(difflib.unified_diff(recorded.splitlines(), text.splitlines(), n=0))[2:]
    print(f"{path.name} differs:", *(f"  {line[:150]}" for line in lines[:7]), sep="\n")
    return True


def run():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "check"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--tolerance", type=float, default=0.0)
    parser.add_argument("--pages", action="store_true", help="the HTML too, which is slow")
    given = parser.parse_args()
    files = dict(shell()) if re.search(given.pattern, "shell") else {}
    for name, make in cases().items():
        if re.search(given.pattern, name):
            files |= outputs(name, make, given.pages)
    if given.action == "record":
        given.folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (given.folder / name).write_text(text, encoding="utf-8")
        print(f"Recorded {len(files)} files.")
        return 0
    changed = sum(differs(given.folder / name, one, given.tolerance) for name, one in files.items())
    print(f"{changed} of {len(files)} files differ.")
    return int(changed > 0)


if __name__ == "__main__":
    sys.exit(run())

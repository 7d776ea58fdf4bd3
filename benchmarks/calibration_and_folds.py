"""Cover of calibration's intervals, and how often `miscalibrated` and `unstable-folds` are raised.

python benchmarks/calibration_and_folds.py [--runs 400] [cover] [miscalibrated] [folds]

Prints the figures behind docs/calibration.md and docs/cross-validation.md.
"""

import argparse
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from scipy.special import expit, logit, ndtr
from worlds import calibrated

from fourfold.analyses.calibration.compute import calibrate
from fourfold.analyses.folds.compute import across_folds
from fourfold.checks.run import all_rules
from fourfold.io.opening import open_table
from fourfold.prepare.pipeline import prepare
from fourfold.report.pipeline import contexts
from fourfold.spec.options import Options
from fourfold.spec.roles import Outputs, Roles


def study_of(score=None, prediction=None, **roles):
    models = (Outputs(None, score, prediction),)
    return contexts(prepare(open_table(None), Roles(models, **roles), Options()), Options())[0]


@dataclass(frozen=True)
class World:
    rows: int
    prevalence: float
    kind: str = "independent"
    slope: float = 1.0
    shift: float = 0.0

    def __str__(self):
        flaw = f", slope {self.slope:g}" * (self.slope != 1) + f", shift {self.shift:g}" * bool(
            self.shift
        )
        return f"{self.rows:,} rows, {self.rows * self.prevalence:,.0f} positive, {self.kind}{flaw}"

    def draw(self, rng, rows=None):
        """The true log-odds are shift + slope x the claimed ones."""
        rows = rows or self.rows
        luck, noise, roles = rng.random(rows), rng.normal(size=rows), {}
        if self.kind in ("clusters", "time"):  # half of a run's rows share one outcome
            run = np.arange(rows) // (
                5 if self.kind == "clusters" else min(self.rows // 200 + 2, 6)
            )
            luck = np.where(rng.random(rows) < 0.5, rng.random(rows)[run], luck)
            noise = (noise + rng.normal(size=rows)[run]) / 2**0.5
            roles = {"cluster": run} if self.kind == "clusters" else {"time": np.arange(rows)}
        # Negatives are sampled at a fifth of the rate, and weighted up again.
        thinned = 5 if self.kind == "negatives thinned" else 1
        truth = luck < self.prevalence
        prevalence = self.prevalence / (self.prevalence + thinned * (1 - self.prevalence))
        chance = calibrated(signal := noise + 1.5 * truth, prevalence, 1.5)
        if self.kind == "ties":  # the true chance of each whole step of the signal
            steps = np.floor(signal).clip(-3, 4)
            negative, positive = (ndtr(steps + 1 - mean) - ndtr(steps - mean) for mean in (0, 1.5))
            chance = expit(logit(prevalence) + np.log(positive / negative))
        score = expit((logit(chance) - self.shift) / self.slope)
        if self.kind == "weights":
            roles = {"weight": rng.lognormal(0, 0.7, rows)}
        elif thinned > 1:
            roles = {"weight": np.where(truth, 1.0, thinned)}
        return {"truth": truth, "score": score, **roles}


KINDS = ("independent", "ties", "weights", "negatives thinned", "clusters", "time")


def figures(world, data):
    """Each printed interval as (value, low, high), by name."""
    found, metrics = calibrate(study_of(**data))
    named = {name: metrics[f"calibration_{name}"] for name in ("slope", "intercept")}
    named |= {f"bucket {one.start}": one.observed for one in found.buckets}
    named = {name: (one.value, one.low, one.high) for name, one in named.items()}
    benefit = found.net_benefit
    for cut in (0.05, 0.2, 0.5):
        at = benefit.thresholds.index(cut)
        named[f"benefit {cut}"] = benefit.model[at], benefit.low[at], benefit.high[at]
    if world.slope == 1:
        curve = found.curve
        for part in (0.1, 0.5, 0.9, 0.99):
            at = np.searchsorted(np.cumsum(curve.rows), part * world.rows).clip(
                max=len(curve.rows) - 1
            )
            named[f"band {part}"] = None, curve.low[at], curve.high[at], curve.observed[at]
    return named


def cover(runs):
    names = ("slope", "intercept", "bucket", "benefit", "band")
    print(f"| world | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
    sizes = [(100, 0.1), (2000, 0.005), (1000, 0.05), (4000, 0.25)]
    worlds = [World(*size, kind) for kind in KINDS for size in sizes]
    for world in [*worlds, *(World(*size, slope=0.4, shift=-0.5) for size in sizes)]:
        many = world.draw(np.random.default_rng(0), 2_000_000)
        many = {role: many[role] for role in ("truth", "score", "weight") if role in many}
        truths, held = figures(world, many), {}
        for seed in range(1, runs + 1):
            for name, (_, low, high, *own) in figures(
                world, world.draw(np.random.default_rng(seed))
            ).items():
                if name in truths and not np.isnan(low):
                    target = own[0] if own else truths[name][0]
                    held.setdefault(name, []).append(low - 1e-9 <= target <= high + 1e-9)
        shares = [
            np.concatenate(
                [each for key, each in held.items() if key.startswith(name)] or [[np.nan]]
            ).mean()
            for name in names
        ]
        cells = (
            "-" if np.isnan(one) else f"{one:.1%}{' MISS' * int(one < 0.92)}" for one in shares
        )
        print(f"| {world} | {' | '.join(cells)} |", flush=True)


def raised(code, **report):
    return isinstance(all_rules()[code].check(SimpleNamespace(**report)), str)


def miscalibrated(runs):
    print("| world | `miscalibrated` raised |\n|---|---:|")
    sizes = [(100, 0.3), (1000, 0.3), (10_000, 0.005), (10_000, 0.3)]
    worlds = [World(*size, kind) for kind in KINDS for size in sizes[kind != "independent" :]]
    worlds += [World(100_000, 0.01), World(1_000_000, 0.001), World(100_000, 0.3, shift=0.1)]
    worlds += [World(rows, 0.3, slope=slope) for rows in (500, 2000) for slope in (0.5, 2)]
    worlds += [World(10_000, 0.005, shift=-1), World(5000, 0.3, slope=0.75)]
    worlds += [World(2000, 0.3, kind, slope=0.5) for kind in KINDS[2:]]
    for world in worlds:
        seeds = range(runs if world.rows <= 100_000 else runs // 4)
        found = (
            calibrate(study_of(**world.draw(np.random.default_rng(seed))))[0] for seed in seeds
        )
        share = np.mean(
            [raised("miscalibrated", calibration=one, rows=world.rows) for one in found]
        )
        print(f"| {world} | {share:.1%} |", flush=True)


def _ranked(rows, prevalence, headline, worst=0.5):
    def draw(rng, fold, planted):
        truth = rng.random(rows) < prevalence
        signal = rng.normal(truth * np.where(planted & (fold == 0), worst, 2))
        return {"truth": truth, "score": calibrated(signal, prevalence, 2)}

    return rows, headline, draw


def _missing(rows, errors):
    def draw(rng, fold, planted):
        prediction = rng.normal(50, 5, rows)
        misses = errors(rng) * np.where(planted & (fold == 0), 2, 1)
        return {"truth": prediction + misses, "prediction": prediction}

    return rows, "mae", draw


def _labelled(rng, fold, planted):
    truth = rng.integers(4, size=1000)
    right = rng.random(1000) < np.where(planted & (fold == 0), 0.6, 0.85)
    return {"truth": truth, "prediction": np.where(right, truth, (truth + 1) % 4)}


FOLDED = {
    "ROC-AUC 0.92, one fold 0.64": _ranked(1000, 0.3, "roc_auc"),
    "ROC-AUC 0.92, one fold 0.64, few rows": _ranked(250, 0.3, "roc_auc"),
    "PR-AUC 0.45, one fold 0.04": _ranked(10_000, 0.02, "average_precision"),
    "MAE, normal errors, one fold doubled": _missing(500, lambda rng: rng.normal(size=500)),
    "MAE, t(3) errors, one fold doubled": _missing(2000, lambda rng: rng.standard_t(3, 2000)),
    "accuracy 0.85, one fold 0.60": (1000, "accuracy", _labelled),
}


def folds(runs):
    print("| five folds | rows | `unstable-folds`, planted | clean |\n|---|---:|---:|---:|")
    for name, (rows, headline, draw) in FOLDED.items():
        fold, shares = np.arange(rows) % 5, []
        for planted in (True, False):
            data = (draw(np.random.default_rng(seed), fold, planted) for seed in range(runs))
            found = (across_folds(study_of(**each, fold=fold), headline) for each in data)
            shares.append(np.mean([raised("unstable-folds", folds=one) for one in found]))
        print(f"| {name} | {rows:,} | {shares[0]:.1%} | {shares[1]:.1%} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cover, miscalibrated, folds)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=400)
    asked = parser.parse_args()
    for part in asked.parts:
        parts[part](asked.runs)
        print()

"""How often each printed 95% interval holds the true value, beside the textbook intervals.

python benchmarks/coverage.py [--runs 1000] [--only TEXT] [--seed 2027]

Prints the tables of docs/intervals.md, and exits with 1 if a target is missed.
"""

import argparse
import sys
import zlib
from collections import defaultdict
from itertools import count, islice

import numpy as np
from coverage_tables import Cell, misses, tables
from coverage_textbook import bootstrap, formula_intervals, true_values
from coverage_worlds import WORLDS

from fourfold.analyses.calibration.lines import fit_scores, line_estimates
from fourfold.analyses.calibration.ranges import Bins
from fourfold.analyses.time.incidents import with_cautions, with_timeline
from fourfold.engine.units import Key
from fourfold.measures.context import Context
from fourfold.measures.result import Estimate
from fourfold.report.pipeline import about

# The bootstrap is by far the slowest part, so it gets the first runs only: about this many rows.
RESAMPLED_ROWS = 100_000


def printed(world, columns):
    """Every estimate in the report on these rows, by name."""
    sample = world.sample(columns)
    [context] = with_timeline([Context(sample, sample.models[0], world.options())])
    evaluator = context.evaluator
    if world.sliced:
        return dict(evaluator.measure(context, Key(lambda rows: rows["row"] * 0, 1))[0].metrics)
    report = evaluator.describe(context, about(context))
    found = dict(report.metrics)
    if sample.boolean_truth:  # the rest of the calibration would only cost time
        found |= line_estimates(Bins.of(context), fit_scores(context))
    found = with_cautions(context, found)
    for how, average in report.averages.items():
        found |= {f"{how}_{name}": each for name, each in vars(average).items()}
    if classes := report.per_class:
        for place, row in [("first", classes[0]), ("last", classes[-1])]:
            found |= {f"{place}_{name}": each for name, each in vars(row).items() if each}
    if detail := report.regression:
        found |= {f"{one.metric}_less_{one.name}'s": one.difference for one in detail.rivals}
    return found


def trials(world, resampled, seed):
    """Each run's intervals, without end. A world's draws do not depend on the other worlds."""
    entropy = [seed, zlib.crc32(world.name.encode()), world.rows]
    rng, resampler = np.random.default_rng(entropy).spawn(2)
    none = np.nan, np.nan
    for run in count():
        columns = world.draw(rng)
        boot = bootstrap(world, columns, resampler) if run < resampled else {}
        formula = formula_intervals(world, columns)
        # A bill is for the rows at hand, so it is judged by its cost for each unit of weight.
        scale = {"cost": columns["weight"].sum() if "weight" in columns else world.rows}
        yield {
            name: (
                one.low / scale.get(name, 1),
                one.high / scale.get(name, 1),
                *boot.get(name, none),
                *formula.get(name, none),
                bool(one.caution),
            )
            for name, one in printed(world, columns).items()
            if isinstance(one, Estimate) and not np.isnan(one.low)
        }


def judge(world, runs):
    """A cell for each metric."""
    truth, records = true_values(world), defaultdict(list)
    for run in runs:
        for name in filter(truth.__contains__, run):
            records[name].append(run[name])
    return [_cell(world, name, truth[name], np.array(each).T) for name, each in records.items()]


def simulate(world, runs, resampled, seed):
    return judge(world, islice(trials(world, resampled, seed), runs))


def _cell(world, name, truth, records):
    low, high, *others, cautioned = records
    rivals = []
    for start, end in (others[:2], others[2:]):
        ran = ~np.isnan(start)
        width = (end - start)[ran].sum()
        covered = ((start <= truth) & (truth <= end))[ran]
        rivals += [covered.mean(), (high - low)[ran].sum() / width] if width else [np.nan] * 2
    under, over = high < truth, low > truth
    shares = [each.mean() for each in (under, over, cautioned, (under | over) & (cautioned == 0))]
    return Cell(world, name, len(low), *shares, *rivals)


def resampled_runs(world):
    return np.clip(RESAMPLED_ROWS // world.rows, 20, 250)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", default="", help="run the worlds whose task or name holds this")
    given = parser.parse_args()
    cells = []
    for world in WORLDS:
        if given.only in f"{world.task} {world.name}":
            print(world.task, world.name, world.rows, file=sys.stderr)
            cells += simulate(world, given.runs, resampled_runs(world), given.seed)
    print(tables(cells))
    return int(bool(misses(cells)))


if __name__ == "__main__":
    sys.exit(main())

"""How good the recommended rule is, and how honest its price, in worlds whose truth is known.

    python benchmarks/decision.py [--runs 1000]

Exits with 1 if a target is missed. Figures in brackets are Monte Carlo standard errors.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
from coverage_worlds import FLAG, MISS, Binary, Multiclass
from scipy import stats
from scipy.special import expit, logit

from fourfold import Costs
from fourfold.analyses.decision.applying import Decision
from fourfold.analyses.decision.compute import decide
from fourfold.checks.rules.costly_threshold import check
from fourfold.engine.memory import ArraySource
from fourfold.measures.context import Context
from fourfold.measures.evaluator import family_of
from fourfold.measures.prevalence import restate
from fourfold.prepare.sample import Model, Sample
from fourfold.spec.options import check_options
from fourfold.tasks.registry import TASKS

# Each class's evidence is cut into this many equally likely points, to find true costs exactly.
POINTS = 400_000


@dataclass(frozen=True)
class World:
    name: str
    rows: int
    positives: int
    negative: object
    positive: object
    """The distributions of the evidence in each class."""
    score: Callable
    """From the evidence, and the true log-odds there, to the model's score."""
    miss: float
    flag: float = 1.0

    def scores(self, evidence):
        prior = logit(self.positives / self.rows)
        odds = prior + self.positive.logpdf(evidence) - self.negative.logpdf(evidence)
        return self.score(evidence, odds)

    def draw(self, generator):
        truth = generator.random(self.rows) < self.positives / self.rows
        evidence = self.negative.rvs(self.rows, random_state=generator)
        evidence[truth] = self.positive.rvs(truth.sum(), random_state=generator)
        return truth, self.scores(evidence)

    def true_cost(self):
        """The expected cost of any threshold, and the least that there is."""
        shares = (np.arange(POINTS) + 0.5) / POINTS
        low, high = (
            np.sort(self.scores(one.ppf(shares))) for one in (self.negative, self.positive)
        )

        def cost(threshold):
            alarms, caught = (1 - np.searchsorted(one, threshold) / POINTS for one in (low, high))
            flags = (self.rows - self.positives) * alarms + self.positives * caught
            return self.flag * flags + self.miss * self.positives * (1 - caught)

        return cost, cost(np.append(high, np.inf)).min()


def calibrated(evidence, odds):
    return expit(odds)


def overconfident(evidence, odds):
    return expit(2.5 * odds + 4)


def tied(evidence, odds):
    return np.round(expit(evidence - 1), 1)


def raw(evidence, odds):
    return evidence


def skewed(evidence, odds):
    return np.exp(evidence)


NORMAL, norm = stats.norm(), stats.norm
WORLDS = [
    World("calibrated", 100, 25, NORMAL, norm(1.5), calibrated, 5),
    World("calibrated, rare", 10_000, 45, NORMAL, norm(2.3), calibrated, 50),
    World("overconfident", 1000, 50, NORMAL, norm(1.8), overconfident, 15),
    World("tied", 1000, 50, NORMAL, norm(1.8), tied, 15),
    World("uncalibrated, skewed", 2500, 25, NORMAL, norm(2), skewed, 60),
    World("wide positives", 2000, 40, NORMAL, norm(2.5, 2), raw, 40),
    World("narrow positives", 1000, 50, NORMAL, norm(1.5, 0.5), raw, 15),
    World("heavy tails", 2000, 40, stats.t(3), stats.t(3, 3), raw, 30),
    World("hard edge", 2000, 500, stats.expon(), stats.expon(1), raw, 10),
    World("weak", 1000, 100, NORMAL, norm(0.6), calibrated, 8),
    World("wide positives", 5000, 200, NORMAL, norm(2, 2), raw, 20),
    World("nearly separated", 600, 200, NORMAL, norm(4.5), raw, 6),
    World("calibrated", 10_000, 500, NORMAL, norm(1.8), calibrated, 15),
    World("heavy tails", 10_000, 500, stats.t(3), stats.t(3, 3), raw, 20),
]


def decision_on(truth, scores, amounts=None, **options):
    """The decision alone, without the rest of a report."""
    columns = {"truth": truth, "score": scores}
    if amounts is not None:
        columns |= {"price_miss": amounts, "unit": np.arange(len(truth)) % 4096}
    why = None if 0 <= scores.min() <= scores.max() <= 1 else "they are not probabilities"
    model = Model("model", scores=("score",), not_probabilities=why)
    sample = Sample(ArraySource(columns, len(truth)), TASKS["binary"], len(truth), (model,))
    return decide(Context(sample, model, check_options(**options)))


def mean_ratio(top, bottom):
    """The ratio of two means, and its standard error."""
    ratio = top.mean() / bottom.mean()
    return ratio, (top - ratio * bottom).std() / bottom.mean() / np.sqrt(len(top))


def simulate(world, runs, generator):
    cost, least = world.true_cost()
    records = []
    for _ in range(runs):
        one = decision_on(*world.draw(generator), costs=Costs(miss=world.miss, flag=world.flag))
        ends = {"flag_nothing": np.inf, "flag_everyone": -np.inf}
        luckiest = np.inf if one.hindsight.threshold is None else one.hindsight.threshold
        real = cost(ends.get(one.rule, one.threshold))
        covered = one.cost.low <= real <= one.cost.high
        records.append((one.cost.value, real, covered, one.hindsight.cost, cost(luckiest)))
    reported, real, covered, hoped, real_hindsight = np.array(records).T
    return {
        "bias": mean_ratio(reported - real, real),
        "hindsight": mean_ratio(hoped - real_hindsight, real_hindsight),
        "cover": mean_ratio(covered, np.ones(runs)),
        "excess": mean_ratio(real - least, real_hindsight - least),
    }


def thresholds(runs, generator):
    """Yields each target that is missed."""
    print(f"{'world':21} positives  cost off by   hindsight's  cover         excess / hindsight's")
    small = []
    for world in WORLDS:
        measured = simulate(world, runs, generator)
        bias, cover, excess = measured["bias"], measured["cover"], measured["excess"]
        print(
            f"{world.name:21} {world.positives:9}  {bias[0]:+.1%} ({bias[1]:.1%})  "
            f"{measured['hindsight'][0]:+11.1%}  {cover[0]:.1%} ({cover[1]:.1%})  "
            f"{excess[0]:.2f} ({excess[1]:.2f})",
            flush=True,
        )
        small += [excess] * (world.positives <= 50)
        if abs(bias[0]) > 0.04 or cover[0] < 0.9 or excess[0] - 2 * excess[1] > 1:
            yield f"{world.name}, {world.positives} positives"
    mean, error = np.mean(small, axis=0) / [1, np.sqrt(len(small))]
    print(
        f"Excess cost over hindsight's, mean with 50 positives or fewer: {mean:.2f} ({error:.2f})"
    )
    if mean > 0.5:
        yield "the mean excess cost"


def amounts(runs, generator, score):
    """Heavy-tailed amounts and a cap: the recommended rule against the top scores, on new rows."""
    world, cap, flag, more = World("", 10_000, 100, NORMAL, norm(2), score, 0), 200, 50, 20
    big = World("", more * world.rows, more * world.positives, NORMAL, norm(2), score, 0)
    evidence = generator.normal(2 * (generator.random(big.rows) < 0.01))
    fresh, chance = big.scores(evidence), expit(logit(0.01) + 2 * evidence - 2)
    value = generator.lognormal(7, 1.5, big.rows)
    records = []
    for _ in range(runs):
        truth, scores = world.draw(generator)
        sizes = generator.lognormal(7, 1.5, world.rows)
        costs = Costs(miss=sizes, flag=flag)
        one = decision_on(truth, scores, sizes, costs=costs, capacity=cap)
        flags = Decision(**vars(one)).apply(score=fresh, miss=value), fresh >= np.sort(scores)[-cap]
        saved = [(chance * value - flag)[each].sum() / more for each in flags]
        real = (chance * value).sum() / more - saved[0]
        covered = one.cost.low <= real <= one.cost.high
        records.append((one.rule == "expected_saving", *saved, one.cost.value, real, covered))
    chosen, by_rule, by_score, reported, real, covered = np.array(records).T
    gain, bias = mean_ratio(by_rule, by_score), mean_ratio(reported - real, real)
    print(
        f"{score.__name__:14} expected saving chosen in {chosen.mean():.0%} of runs; saves "
        f"{gain[0]:.2f} ({gain[1]:.2f}) times as much as the top scores, and more in "
        f"{np.mean(by_rule > by_score):.0%}; cost off by {bias[0]:+.1%} ({bias[1]:.1%}), "
        f"cover {covered.mean():.0%}"
    )
    if chosen.mean() < 0.9 or gain[0] <= 1:
        yield f"expected saving with {score.__name__} scores"


def costly_threshold(runs, generator):
    """Calibrated scores, with the threshold at 0.5 and then at break-even."""
    for world in (WORLDS[2], WORLDS[-2]):
        world, rates = replace(world, score=calibrated), []
        costs = Costs(miss=world.miss, flag=world.flag)
        for threshold in (0.5, world.flag / world.miss):
            drawn = (world.draw(generator) for _ in range(runs))
            decisions = (decision_on(*one, costs=costs, threshold=threshold) for one in drawn)
            about = SimpleNamespace(currency=None)
            rates.append(
                np.mean(
                    [
                        bool(check(SimpleNamespace(decision=one, about=about, no_rule=None)))
                        for one in decisions
                    ]
                )
            )
        print(
            f"costly-threshold, {world.positives} positives: raised in {rates[0]:.1%} at 0.5 and "
            f"{rates[1]:.1%} at break-even"
        )
        if rates[0] < 0.95 or rates[1] > 0.06:
            yield f"costly-threshold with {world.positives} positives"


def limits(runs, generator):
    """The stated chance that a limit holds, against how often it does on a second sample."""
    world, costs = WORLDS[2], Costs(miss=15, flag=1)
    for name, least, prices in [
        ("recall", 0.8, None),
        ("precision", 0.3, None),
        ("recall", 0.6, costs),
    ]:
        records = []
        for _ in range(runs):
            truth, scores = world.draw(generator)
            one = decision_on(truth, scores, costs=prices, **{f"min_{name}": least})
            truth, scores = world.draw(generator)
            flags = Decision(**vars(one)).apply(scores)
            whole = truth if name == "recall" else flags
            records.append((one.floors[0].chance, np.sum(truth & flags) >= least * whole.sum()))
        stated, held = np.mean(records, axis=0)
        print(
            f"{name} of {least}{', priced' * bool(prices)}: said to hold in {stated:.0%}, held in "
            f"{held:.0%} ({np.sqrt(held * (1 - held) / runs):.0%})"
        )


def context_on(world, columns, **options):
    sample, options = world.sample(columns), replace(world.options(), **options)
    if options.prevalence:
        sample = restate(sample, options.prevalence)
    return Context(sample, sample.models[0], options)


def few_dear_mistakes(runs):
    """Small samples with a price for each row, or a matrix, often lack a rule's dear mistakes."""
    generator = np.random.default_rng(3)
    world = Binary(name="a price for each row", positives=45, rows=450, priced_by_row=True)
    fresh = world.columns(generator, lambda: generator.standard_normal(200_000))
    covered = []
    for _ in range(runs):
        one = decide(context_on(world, world.draw(generator)))
        flags = Decision(**vars(one)).apply(score=fresh["score"], miss=fresh["price_miss"])
        real = np.where(flags, FLAG, fresh["truth"] * fresh["price_miss"]).mean() * world.rows
        covered.append(one.cost.low <= real <= one.cost.high)
    yield from _cover(world, covered)
    prices = np.array([[0, 1, 2], [5, 0, 1], [20, 4, 0]])
    for rows in (60, 300):
        world = Multiclass(name="three classes", rows=rows, shares=(0.6, 0.3, 0.1))
        fresh, covered = world.population(), []
        cheapest = (np.column_stack([fresh[f"score{k}"] for k in range(3)]) @ prices).argmin(1)
        answers = {"predictions": fresh["prediction"], "cheapest_class": cheapest}
        for _ in range(runs):
            one = decide(context_on(world, world.draw(generator), costs=Costs(matrix=prices)))
            real = prices[fresh["truth"], answers.get(one.rule, one.constant)].mean() * rows
            covered.append(one.cost.low <= real <= one.cost.high)
        yield from _cover(world, covered)


def restated(runs, prevalence=0.05):
    """The cost metric of a balanced test set, restated for production's share of positives."""
    generator = np.random.default_rng(4)
    for positives in (20, 200):
        world = Binary(name="restated", positives=positives, rows=2 * positives, fixed=True)
        fresh, covered = world.population(), []
        truth = fresh["truth"]
        cost = np.where(fresh["score"] >= world.threshold, FLAG, truth * MISS)
        real = np.average(cost, weights=np.where(truth, prevalence, 1 - prevalence)) * world.rows
        for _ in range(runs):
            context = context_on(world, world.draw(generator), prevalence=prevalence)
            [one] = family_of(context, "cost").estimates(None)["cost"]
            covered.append(one.low <= real <= one.high)
        yield from _cover(world, covered)


def _cover(world, covered):
    cover, error = mean_ratio(np.array(covered), np.ones(len(covered)))
    print(f"{world.name}, {world.rows} rows: cover {cover:.1%} ({error:.1%})")
    if cover < 0.9:
        yield f"{world.name}, {world.rows} rows"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs, generator = parser.parse_args().runs, np.random.default_rng(0)
    missed = list(thresholds(runs, generator))
    for score in (calibrated, overconfident, raw):
        missed += amounts(runs // 4, generator, score)
    missed += costly_threshold(runs // 2, generator)
    limits(runs // 2, generator)
    missed += [*few_dear_mistakes(runs // 2), *restated(runs)]
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()

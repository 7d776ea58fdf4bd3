"""Simulated test sets whose true metrics are known, for the coverage study."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy import signal, special, stats

from fourfold.engine.dialects import UNITS
from fourfold.engine.memory import ArraySource
from fourfold.prepare.sample import Model, Sample, TrueClassRank
from fourfold.spec.costs import Costs
from fourfold.spec.options import Amount, Options
from fourfold.tasks.registry import TASKS

MISS, FLAG, TOLERANCE, OVER, UNDER = 100.0, 5.0, 2.0, 1.0, 3.0


def _normal_quantiles(size):
    return special.ndtri((np.arange(size) + 0.5) / size)


@dataclass(frozen=True, kw_only=True)
class World:
    """How the rows were sampled. Dependence never changes the distribution of a single row."""

    name: str
    rows: int
    weighted: bool = False
    clusters: int | None = None
    memory: float | None = None
    """The correlation, from one row to the next, of the part that rows share in time."""
    shared: float = 0.3
    """The share of each hidden variable's variance that rows have in common."""
    incident: bool = False
    """In the last sixth of the rows the scores are a tenth, or the predictions run high."""
    sliced: bool = False
    """Measured as a slice, which takes another route through the code."""

    @property
    def dependent(self):
        return bool(self.clusters or self.memory)

    def draw(self, rng):
        columns = {"row": np.arange(self.rows)}
        if self.clusters:
            sizes = rng.lognormal(0, 0.5, self.clusters)
            columns["block"] = rng.choice(self.clusters, self.rows, p=sizes / sizes.sum())
        elif self.memory:
            columns |= {"time": columns["row"] * 1.0, "block": columns["row"] * 24 // self.rows}
        key = columns["block"] if self.clusters else columns["row"]
        columns["unit"] = rng.integers(UNITS, size=key.max() + 1)[key]
        if self.weighted:
            columns["weight"] = rng.lognormal(0, 0.7, self.rows)
        return columns | self.columns(rng, lambda: self._noise(rng, key))

    def _noise(self, rng, key):
        own = rng.standard_normal(self.rows)
        if self.clusters:
            common = rng.standard_normal(self.clusters)[key]
        elif self.memory:
            shocks = rng.standard_normal(self.rows)
            shocks[1:] *= np.sqrt(1 - self.memory**2)
            common = signal.lfilter([1], [1, -self.memory], shocks)
        else:
            return own
        return np.sqrt(self.shared) * common + np.sqrt(1 - self.shared) * own

    def _late(self, rows):
        return self.incident & (np.arange(rows) >= rows * 5 / 6)

    def population(self):
        """Evenly spaced quantiles of each hidden variable, shuffled against each other."""
        rng = np.random.default_rng(0)
        grid = _normal_quantiles(250_000 if len(getattr(self, "shares", ())) > 10 else 1_000_000)
        return self.columns(rng, lambda: rng.permutation(grid))

    def sample(self, columns):
        source = ArraySource(dict(columns), self.rows)
        flags = {"clustered": bool(self.clusters), "timed": bool(self.memory)}
        return Sample(
            source,
            TASKS[self.task],
            self.rows,
            (self.model(columns),),
            **flags,
            **self.about(columns),
        )

    def about(self, columns):
        return {}


@dataclass(frozen=True, kw_only=True)
class Binary(World):
    task = "binary"
    positives: int
    gap: float = 1.5
    """How far the positives' mean lies above the negatives', in the negatives' spread."""
    spread: float = 1.0
    ties: bool = False
    fixed: bool = False
    """Each class's number of rows is fixed by design."""
    priced_by_row: bool = False
    cut: float | None = None
    negative_weight: float = 1.0

    @property
    def prevalence(self):
        negatives = (self.rows - self.positives) * self.negative_weight
        return self.positives / (self.positives + negatives)

    @property
    def threshold(self):
        return self.cut or float(self._chance(self.gap / 2 + 0.4))

    def _chance(self, evidence):
        return special.expit(self.gap * (evidence - self.gap / 2) + special.logit(self.prevalence))

    def _scores(self, truth, noise):
        evidence = np.where(truth, self.gap + self.spread * noise, noise)
        return self._chance(np.round(evidence) if self.ties else evidence)

    def columns(self, rng, noise):
        truth = noise() < NormalDist().inv_cdf(self.positives / self.rows)
        if self.fixed:
            truth = np.arange(self.rows) < self.positives
        found = {"truth": truth, "score": self._scores(truth, np.where(truth, noise(), noise()))}
        found["score"] = found["score"] / np.where(self._late(len(truth)), 10, 1)
        if self.negative_weight != 1:
            found["weight"] = np.where(truth, 1.0, self.negative_weight)
        if self.priced_by_row:
            found["price_miss"] = MISS * np.exp(noise() - 0.5)
        return found

    def population(self):
        size = 100_000
        grid = np.tile(_normal_quantiles(size), 2)
        truth = np.arange(2 * size) < size
        weight = np.where(truth, self.prevalence, 1 - self.prevalence)
        late = self.incident & (np.arange(2 * size) % 6 == 0)
        scores = self._scores(truth, grid) / np.where(late, 10, 1)
        return {"truth": truth, "score": scores, "weight": weight}

    def model(self, columns):
        return Model(
            "model", scores=("score",), low=columns["score"].min(), high=columns["score"].max()
        )

    def about(self, columns):
        return {"classes": (0, 1)}

    def options(self):
        costs = Costs(miss="price" if self.priced_by_row else MISS, flag=FLAG)
        return Options(threshold=self.threshold, costs=costs)


@dataclass(frozen=True, kw_only=True)
class Multiclass(World):
    """The last class is the rarest."""

    task = "multiclass"
    shares: tuple[float, ...]
    gap: float = 2.0
    fixed: bool = False

    @property
    def positives(self):
        return round(self.rows * self.shares[-1])

    def columns(self, rng, noise):
        places = special.ndtr(noise())
        if self.fixed:
            places = (np.arange(len(places)) + 0.5) / len(places)
        truth = np.searchsorted(np.cumsum(self.shares[:-1]), places)
        evidence = np.array([noise() + self.gap * (truth == k) for k in range(len(self.shares))])
        scores = special.softmax(self.gap * evidence + np.log(self.shares)[:, None] / 2, axis=0)
        chance = scores[truth, np.arange(len(truth))]
        return {
            "truth": truth,
            "prediction": scores.argmax(0),
            "chance": chance,
            "above": (scores > chance).sum(0) * 1.0,
            "level": np.ones(len(truth)),
            "squared_scores": (scores**2).sum(0),
            **{f"score{k}": each for k, each in enumerate(scores)},
        }

    def model(self, columns):
        scores = tuple(f"score{k}" for k in range(len(self.shares)))
        true_rank = TrueClassRank("chance", "above", "level", "squared_scores")
        return Model("model", "prediction", scores, true_rank=true_rank)

    def about(self, columns):
        return {"classes": tuple(range(len(self.shares)))}

    def options(self):
        return Options()


ERRORS = {
    "normal": lambda noise: noise,
    "Laplace": lambda noise: stats.laplace.ppf(special.ndtr(noise)),
    "t(3)": lambda noise: special.stdtrit(3, special.ndtr(noise)),
    "lognormal": lambda noise: np.exp(noise) - np.exp(0.5),
    "1% outliers": lambda noise: np.where(np.abs(noise) > 2.576, 5 * noise, noise),
}


@dataclass(frozen=True, kw_only=True)
class Regression(World):
    task = "regression"
    errors: str = "normal"

    def columns(self, rng, noise):
        truth = 30 + 3 * noise()
        return {
            "truth": truth,
            "prediction": truth + 0.2 + ERRORS[self.errors](noise()) + 5 * self._late(len(truth)),
            "previous": np.roll(truth, 1),
            "has_previous": np.arange(len(truth)) > 0,
        }

    def model(self, columns):
        return Model(
            "model", "prediction", low=columns["prediction"].min(), high=columns["prediction"].max()
        )

    def about(self, columns):
        return {"truth_range": (columns["truth"].min(), columns["truth"].max())}

    def options(self):
        return Options(tolerance=Amount(TOLERANCE), costs=Costs(over=OVER, under=UNDER))


GRADES = {
    "pass or fail": lambda noise: (noise > -1.3) * 1.0,
    "1 to 5, mostly 5": lambda noise: 1.0 + np.searchsorted([-1.9, -1.6, -1.3, -0.7], noise),
    "0 to 1": lambda noise: special.expit(1 + 1.5 * noise),
}


@dataclass(frozen=True, kw_only=True)
class Graded(World):
    task = "graded"
    scale: str

    def columns(self, rng, noise):
        return {"grade": GRADES[self.scale](noise())}

    def model(self, columns):
        grades = columns["grade"]
        return Model(
            "model",
            "grade",
            low=grades.min(),
            high=grades.max(),
            pass_fail=self.scale == "pass or fail",
        )

    def options(self):
        return Options()


def _binary(name, counts, per_positive=10, **traits):
    return [Binary(name=name, positives=n, rows=n * per_positive, **traits) for n in counts]


def _sized(kind, name, sizes, **traits):
    return [kind(name=name, rows=rows, **traits) for rows in sizes]


RARE = (0.6, 0.25, 0.13, 0.02)
WORLDS = [
    *_binary("plain", (10, 45, 200)),
    *_binary("plain, prices by row", (10, 45, 1000), 4, priced_by_row=True),
    *_binary("weak", (10, 200), gap=0.5),
    *_binary("strong", (10, 45, 200), gap=3.0),
    *_binary("strong, fixed classes", (10, 45), 2, gap=3.0, fixed=True, priced_by_row=True),
    *_binary("1% positive, threshold 0.5", (20,), 100, gap=2.2, cut=0.5),
    *_binary("wide positives", (10, 45, 200), gap=2.5, spread=2.0),
    *_binary("narrow positives, fixed classes", (10, 200), spread=0.5, fixed=True),
    *_binary("ties", (10, 200), ties=True),
    *_binary("random weights", (20, 200), weighted=True),
    *_binary("negatives weigh 10", (20, 200), 4, negative_weight=10, fixed=True, gap=2.0),
    *_binary("negatives weigh 50", (45,), 2, negative_weight=50, fixed=True, gap=2.0),
    *_binary("negatives weigh 0.1", (45,), negative_weight=0.1),
    *_binary("10 clusters", (200,), 5, clusters=10),
    *_binary("40 clusters", (45, 200), 5, clusters=40, priced_by_row=True),
    *_binary("6,000 clusters, hashed", (1000,), 12, clusters=6000, shared=0.7),
    *_binary("time, no memory", (200,), 5, memory=0.01),
    *_binary("time, memory 0.9", (200,), 5, memory=0.9),
    *_binary("time, memory 0.98", (200,), 5, memory=0.98),
    *_binary("time, memory 0.995", (200,), 5, memory=0.995),
    *_binary("time, an incident", (1000,), 5, memory=0.01, incident=True),
    *_binary("slice", (10, 200), gap=2.5, sliced=True),
    *_sized(Multiclass, "rare class", (500, 2250), shares=RARE),
    *_sized(
        Multiclass, "3 fixed classes, strong", (30, 150), shares=(1 / 3,) * 3, gap=3.0, fixed=True
    ),
    *_sized(Multiclass, "3 classes, weak", (45, 1000), shares=(0.5, 0.3, 0.2), gap=1.0),
    *_sized(Multiclass, "40 classes", (400,), shares=(1 / 40,) * 40, gap=3.0),
    *_sized(Multiclass, "rare class, random weights", (1000,), shares=RARE, weighted=True),
    *_sized(Multiclass, "rare class, 40 clusters", (1000,), shares=RARE, clusters=40),
    *_sized(Regression, "normal", (20, 100, 1000)),
    *_sized(Regression, "normal, random weights", (100,), weighted=True),
    *_sized(Regression, "normal, 20 clusters", (400,), clusters=20),
    *_sized(Regression, "normal, time, memory 0.9", (1000,), memory=0.9, shared=0.8),
    *_sized(Regression, "normal, time, memory 0.98", (1000,), memory=0.98, shared=0.8),
    *_sized(
        Regression,
        "normal, time, memory 0.9, an incident",
        (1000,),
        memory=0.9,
        shared=0.8,
        incident=True,
    ),
    *_sized(Regression, "Laplace", (100,), errors="Laplace"),
    *_sized(Regression, "t(3)", (30, 50, 100, 1000), errors="t(3)"),
    *_sized(Regression, "lognormal", (30, 100, 1000), errors="lognormal"),
    *_sized(Regression, "1% outliers", (300,), errors="1% outliers"),
    *(world for scale in GRADES for world in _sized(Graded, scale, (20, 200), scale=scale)),
    *_sized(Graded, "pass or fail, random weights", (40,), scale="pass or fail", weighted=True),
    *_sized(Graded, "pass or fail, 20 clusters", (200,), scale="pass or fail", clusters=20),
    *_sized(Graded, "1 to 5, 20 clusters", (200,), scale="1 to 5, mostly 5", clusters=20),
    *_sized(
        Graded,
        "0 to 1, 10,000 clusters, hashed",
        (30_000,),
        scale="0 to 1",
        clusters=10_000,
        shared=0.7,
    ),
]

"""The kinds of rule. Each applies itself as a row expression, describes itself and says what it
needs, and `rule_of` rebuilds it from a saved decision.

A new kind is one class here, its place in a table at the end, and its name in `RuleName`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar, cast

from fourfold.analyses.decision.result import DecisionResult, Probability, RuleName
from fourfold.engine.ranking import in_precision
from fourfold.engine.rows import Column, Expr, Rows, column
from fourfold.engine.source import Source
from fourfold.measures.pricing import Prices, if_flagged, if_passed, worth_of_flag
from fourfold.measures.result import Label
from fourfold.render import wording
from fourfold.spec.costs import OUTCOME_PRICES, Costs

if TYPE_CHECKING:
    from fourfold.prepare.sample import Model

_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

Scanned = TypeVar("Scanned", bound=Source)

Outputs = Sequence[str]
"""The columns that hold the model's output: one, or a score for each class."""


def outputs_of(model: "Model") -> Outputs:
    """What a rule reads on the rows that it came from: the scores, or else the predictions."""
    return model.scores or (str(model.prediction),)


@dataclass(frozen=True)
class RuleInputs:
    """What a rule asks of each row, beyond one output of the model."""

    prices: tuple[str, ...] = ()
    """By name. Each is read from the column `price_<name>`."""
    probabilities: bool = False
    """The scores must lie between 0 and 1."""
    class_scores: bool = False
    """It reads a score for every class, and answers with a class's place among them."""


class Rule(ABC):
    """What to do with each row, given the model's output."""

    name: ClassVar[RuleName]
    """As `decision.rule` has it."""
    title: ClassVar[str]
    """For a row of a table."""
    phrase: ClassVar[str]
    """For the middle of a sentence."""
    uses_model: ClassVar[bool] = True
    threshold: float | None = None
    """On the rule's own scale, if it has one."""

    @classmethod
    def of(cls, decision: DecisionResult) -> Self:
        """With the parameters that a decision of this kind records."""
        return cls()

    @property
    def needs(self) -> RuleInputs:
        return RuleInputs()

    def prepared(self, source: Scanned, outputs: Outputs) -> Scanned:
        """The rows, with any working columns that `expression` reads."""
        return source

    @abstractmethod
    def expression(self, outputs: Outputs) -> Expr:
        """Each row's answer: whether to flag it, or its class or number."""

    @property
    def summary(self) -> str:
        """The rule in a few words, such as `score ≥ 0.16`."""
        if self.uses_model and self.threshold is not None:
            return f"{self.phrase} ≥ {wording.threshold(self.threshold)}"
        return self.phrase

    @abstractmethod
    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        """The sentence that recommends it."""


class FlagRule(Rule):
    """A rule for two classes, which flags each row or passes it."""

    def flag_chance(self, outputs: Outputs) -> Expr:
        """Each row's chance of a flag: 0 or 1, unless the rule flags at random."""
        flagged = self.expression(outputs)
        return lambda rows: rows.number(flagged(rows))

    def row_cost(self, outputs: Outputs, costs: Costs) -> Expr:
        """What each row is expected to cost under the rule."""
        flagged, passed, chance_of = if_flagged(costs), if_passed(costs), self.flag_chance(outputs)

        def cost(rows: Rows) -> Column:
            share = chance_of(rows)
            return flagged(rows) * share + passed(rows) * (1 - share)

        return cost


@dataclass(frozen=True)
class ScoreThreshold(FlagRule):
    """Flag a row whose score is at least the threshold."""

    name = "score"
    title, phrase = "By score", "score"

    threshold: float = field()
    is_float32: bool = False
    """The scores are compared in that precision."""

    @classmethod
    def of(cls, decision: DecisionResult) -> Self:
        return cls(_threshold(decision), decision.single)

    def expression(self, outputs: Outputs) -> Expr:
        least = float(in_precision([self.threshold], self.is_float32)[0])
        return lambda rows: rows[outputs[0]] >= least

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return f"Flag scores of {wording.threshold(self.threshold)} and up: {_catch(decision)}."


@dataclass(frozen=True)
class ExpectedSaving(FlagRule):
    """Flag a row where that is expected to save at least the threshold, an amount of money."""

    name: ClassVar[RuleName] = "expected_saving"
    title, phrase = "By expected saving", "expected saving"

    threshold: float = field()
    probability: Probability
    flat_prices: Mapping[str, float]
    """By name. Every other price is read from the row."""

    @classmethod
    def of(cls, decision: DecisionResult) -> Self:
        return cls(_threshold(decision), decision.probability or Probability(), decision.prices)

    @property
    def needs(self) -> RuleInputs:
        by_row = tuple(name for name in OUTCOME_PRICES if name not in self.flat_prices)
        return RuleInputs(by_row, probabilities=self.probability.axis in ("as_given", "logit"))

    def saving(self, outputs: Outputs) -> Expr:
        """What flagging each row saves on average, given its chance of being positive."""
        flat = self.flat_prices

        def saving(rows: Rows) -> Column:
            each = (flat[one] if one in flat else rows[f"price_{one}"] for one in OUTCOME_PRICES)
            if_negative, if_positive = worth_of_flag(Prices(*each))
            positive = chance(self.probability, rows, rows[outputs[0]])
            return positive * if_positive + (1 - positive) * if_negative

        return saving

    def expression(self, outputs: Outputs) -> Expr:
        saving = self.saving(outputs)
        return lambda rows: saving(rows) >= self.threshold

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return (
            "Flag rows whose expected saving (chance times amount at stake, less the flag's "
            f"cost) is {self._enough(currency)}: {_catch(decision)}."
        )

    def _enough(self, currency: str | None) -> str:
        if not self.threshold:
            return "not negative"
        return f"{wording.threshold(self.threshold)}{f' {currency}' if currency else ''} or more"


@dataclass(frozen=True)
class LargestFirst(ExpectedSaving):
    """Expected saving with the base rate as every row's chance, so the prices alone decide."""

    name = "largest_first"
    title, phrase = "Flag the largest amounts", "flag the largest amounts"
    uses_model = False

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return (
            "Flag the largest amounts, as the model does no better (rows whose expected saving at "
            f"the base rate is {self._enough(currency)}): {_catch(decision)}."
        )


@dataclass(frozen=True)
class GivenLabels(FlagRule):
    """Flag a row that the model labels positive."""

    name = "predictions"
    title, phrase = "The model's predictions", "its own labels"

    def expression(self, outputs: Outputs) -> Expr:
        return column(outputs[0])

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return f"Follow the model's labels: {_catch(decision)}."


@dataclass(frozen=True)
class FlagNothing(FlagRule):
    """Pass every row."""

    name = "flag_nothing"
    title, phrase = "Flag nothing", "flag nothing"
    uses_model = False

    def expression(self, outputs: Outputs) -> Expr:
        return lambda rows: rows.number(rows[outputs[0]]) < -math.inf

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        if tie := _tie_beyond_capacity(decision):
            return tie
        if decision.cost.undefined or (decision.capacity and decision.capacity.binds):
            return "Flag nothing: no threshold that fits the capacity is of any use."
        return "Flag nothing: the model does not pay at these prices."


@dataclass(frozen=True)
class FlagEveryone(FlagRule):
    """Flag every row."""

    name = "flag_everyone"
    title, phrase = "Flag everyone", "flag everyone"
    uses_model = False

    def expression(self, outputs: Outputs) -> Expr:
        return lambda rows: rows.number(rows[outputs[0]]) >= -math.inf

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return f"Flag everyone: {_catch(decision)}."


@dataclass(frozen=True)
class FlagAtRandom(FlagRule):
    """Flag a share of the rows, whatever they hold."""

    name = "random"
    title, phrase = "Flag at random", "flag at random"
    uses_model = False

    share: float

    @classmethod
    def of(cls, decision: DecisionResult) -> Self:
        assert decision.counts is not None
        return cls(decision.counts.flagged / decision.counts.total)

    def expression(self, outputs: Outputs) -> Expr:
        """A Weyl sequence, which spreads the flags evenly over the rows."""
        return lambda rows: rows["row"] * _GOLDEN_RATIO % 1 < self.share

    def flag_chance(self, outputs: Outputs) -> Expr:
        return lambda rows: rows.number(rows["truth"]) * 0 + self.share

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return _tie_beyond_capacity(decision) or (
            f"Flag {wording.count(decision.reviews)} rows at random: the model does no better."
        )


@dataclass(frozen=True)
class GivenPredictions(Rule):
    """Answer with the model's own class or number."""

    name = "predictions"
    title, phrase = "The model's predictions", "its own predictions"

    def expression(self, outputs: Outputs) -> Expr:
        return column(outputs[0])

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return "Use the predictions as they are."


@dataclass(frozen=True)
class CheapestClass(Rule):
    """The Bayes rule: the class whose expected cost is least, and the first of any equals."""

    name = "cheapest_class"
    title, phrase = "Cheapest expected cost", "cheapest expected cost"

    matrix: tuple[tuple[float, ...], ...]
    """The price by true class, then predicted class."""

    @classmethod
    def of(cls, decision: DecisionResult) -> Self:
        return cls(decision.matrix)

    @property
    def needs(self) -> RuleInputs:
        return RuleInputs(class_scores=True)

    def prepared(self, source: Scanned, outputs: Outputs) -> Scanned:
        """One class at a time, since a single expression would double in size with each."""

        def expected(code: int) -> Expr:
            terms = [(score, row[code]) for score, row in zip(outputs, self.matrix, strict=True)]
            return lambda rows: sum(rows[score] * price for score, price in terms)

        def choice(code: int) -> Expr:
            return lambda rows: rows.where(rows["next"] < rows["least"], code, rows["choice"])

        def least(rows: Rows) -> Column:
            return rows.where(rows["next"] < rows["least"], rows["next"], rows["least"])

        chosen = source.assign(
            {"least": expected(0), "choice": lambda rows: rows.floor(rows[outputs[0]] * 0)}
        )
        for code in range(1, len(self.matrix)):
            chosen = chosen.assign({"next": expected(code)})
            chosen = chosen.assign({"choice": choice(code), "least": least})
        return cast(Scanned, chosen)

    def expression(self, outputs: Outputs) -> Expr:
        return column("choice")

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return "Choose the class with the cheapest expected cost."


@dataclass(frozen=True)
class Shifted(Rule):
    """Add the same amount to every predicted number."""

    name = "shifted"
    title, phrase = "Shifted predictions", "shifted predictions"

    shift: float

    @classmethod
    def of(cls, decision: DecisionResult) -> Self:
        return cls(decision.shift)

    def expression(self, outputs: Outputs) -> Expr:
        return lambda rows: rows[outputs[0]] + self.shift

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        size = f"{abs(self.shift):,.15g}"
        return f"{f'Add {size} to' if self.shift > 0 else f'Take {size} off'} every prediction."


@dataclass(frozen=True)
class Constant(Rule):
    """Give the same class or number for every row."""

    name = "constant"
    title, phrase = "Always", "always give the same answer"
    uses_model = False

    answer: Label | None

    @classmethod
    def of(cls, decision: DecisionResult) -> Self:
        return cls(decision.constant)

    @property
    def printed(self) -> str:
        return f"{self.answer:,.10g}" if isinstance(self.answer, float) else repr(self.answer)

    def expression(self, outputs: Outputs) -> Expr:
        """Both branches are the answer: the condition only gives it the length of a column."""
        output = column(outputs[0])
        return lambda rows: rows.where(output(rows) == output(rows), self.answer, self.answer)

    def advice(self, decision: DecisionResult, currency: str | None) -> str:
        return f"Always answer {self.printed}: the model costs no less."


FLAG_RULES: tuple[type[Rule], ...] = (
    ScoreThreshold,
    ExpectedSaving,
    GivenLabels,
    FlagNothing,
    FlagEveryone,
    FlagAtRandom,
    LargestFirst,
)
ANSWER_RULES: tuple[type[Rule], ...] = (GivenPredictions, CheapestClass, Shifted, Constant)


def rule_of(decision: DecisionResult) -> Rule:
    """The rule that a decision recommends."""
    kinds = FLAG_RULES if decision.counts else ANSWER_RULES
    return next(kind for kind in kinds if kind.name == decision.rule).of(decision)


def chance(probability: Probability, rows: Rows, scores: Column) -> Column:
    """Each row's probability of being positive, by the map from its score."""
    if probability.axis == "as_given":
        return scores
    odds = on_axis(probability, rows, scores) * probability.slope + probability.intercept
    return 1 / (1 + rows.exp(rows.clip(odds, -700, 700) * -1))


def on_axis(probability: Probability, rows: Rows, scores: Column) -> Column:
    """The scores on the scale where the map's log-odds are a straight line."""
    held = rows.clip(scores, probability.low, probability.high)
    if probability.axis == "linear":
        return held
    return rows.log(held if probability.axis == "log" else held / (1 - held))


def _threshold(decision: DecisionResult) -> float:
    return math.inf if decision.threshold is None else decision.threshold


def _catch(decision: DecisionResult) -> str:
    """Such as `401 reviews, 33 of 45 caught`."""
    counts = decision.counts
    assert counts is not None
    reviews = f"{wording.count(decision.reviews)} review{'s' * (decision.reviews != 1)}"
    return f"{reviews}, {wording.count(counts.caught)} of {wording.count(counts.positives)} caught"


def _tie_beyond_capacity(decision: DecisionResult) -> str | None:
    """The advice where more rows share the top score than may be reviewed."""
    capacity = decision.capacity
    if not (capacity and capacity.tied_at_top > 0):
        return None
    tied, room = map(wording.count, (capacity.tied_at_top, capacity.rows))
    return (
        f"No threshold fits the capacity: {tied} rows share the top score. Raise it to "
        f"{tied}, or review any {room} of them."
    )

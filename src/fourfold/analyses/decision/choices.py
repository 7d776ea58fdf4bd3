"""The decision where nothing is flagged: which class to choose, or how far to shift a forecast."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.analyses.decision.crossfit import CostSamples, better_of
from fourfold.analyses.decision.result import Alternative, DecisionResult
from fourfold.analyses.decision.rules import Constant, Rule
from fourfold.measures.context import Context
from fourfold.measures.cost import CostFamily
from fourfold.measures.evaluator import family_of

PricedRule = tuple[Rule, CostSamples]


def choose_answer(
    context: Context,
    candidates: Sequence[PricedRule],
    constant: Constant,
    baseline: CostSamples,
) -> DecisionResult:
    """The better of one or two rules, unless the constant, at its `baseline` cost, does as well.

    The first candidate is the likelier to be better.
    """
    (rule, samples), *others = candidates
    if others:
        [(other, its_samples)] = others
        keeps, samples = better_of(samples, its_samples, context.options.seed)
        rule = rule if keeps else other
    family = family_of(context, "cost")
    assert isinstance(family, CostFamily)
    tails = family.tails(None)
    if samples.total >= baseline.total:
        rule, samples, tails = constant, baseline, baseline.own(context, tails)
    cost = samples.estimate(context, tails, baseline.total)
    saving = baseline.excess_over(samples, context, tails, 0.0)
    return DecisionResult(
        rule=rule.name,
        threshold=None,
        counts=None,
        cost=cost,
        saving=replace(saving, value=baseline.total - cost.value),
        without_model=baseline.total,
        without_model_rule="constant",
        alternatives=tuple(Alternative(one.name, each.total) for one, each in candidates),
        constant=constant.answer,
    )

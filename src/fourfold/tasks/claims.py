"""What auditing a claim asks of its task, and which task some quoted figures belong to."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from fourfold.errors import InputError, option
from fourfold.measures.registry import METRICS, metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.section import spoken
from fourfold.measures.spec import Law, MetricSpec, Rescaled, Span
from fourfold.render.wording import listed
from fourfold.spec.options import Options
from fourfold.stats.proportions import WILSON, wilson
from fourfold.tasks.registry import TASKS, TaskName

if TYPE_CHECKING:  # the checks load this file for every report
    from fourfold.commands.audit.result import AuditResult, Claim, QuestionKey, Range
    from fourfold.render.blocks import Block

MOST_ROWS = 10**13

CELLS = ("caught", "false_alarms", "missed", "correct_passes")
COUNTS = ("rows", "positives", "negatives", "flagged", *CELLS)
OF_THE_SAMPLE = ("rows", "positives", "negatives", "prevalence")
"""The figures that describe the test, and say nothing of the model."""

NO_INTERVAL = "no interval: "
"""Starts the `method` of an estimate that has none. The reason follows."""

Figures = Mapping[str, "Claim"]

_LAW_SLACK = 1 + 1e-9


class Answer(NamedTuple):
    """What a claim says to one of the five questions or, if it leaves it open, what to ask."""

    open: bool
    text: str


class ClaimRules:
    """What follows from quoted figures in one task.

    Until the audit is complete, its `claims` hold each rescaled metric as a claim on its base.
    """

    task: ClassVar[TaskName]
    other_figures: ClassVar[tuple[str, ...]] = ("rows",)
    """What can be claimed that is no metric."""
    can_be_priced: ClassVar[bool] = False
    baseline_rule: ClassVar[str] = "doing nothing"
    """What the baseline of accuracy does, where the class balance is not known."""
    shows_skill: ClassVar[str] = "the class balance, and the four counts or a ROC-AUC"
    """The figures to ask for, to tell whether the model beats its baseline."""
    shows_fit: ClassVar[str] = "the four counts or a ROC-AUC"
    """The figures to ask for, to tell whether it is suspiciously near perfect."""

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        """Those that can be claimed, apart from rescalings."""
        return TASKS[self.task].evaluator.metrics

    @property
    def borrowed_metrics(self) -> Sequence[MetricSpec]:
        """Those that can be claimed too, but that by themselves suggest another task."""
        return ()

    def deduce(
        self, stated: "AuditResult", options: Options
    ) -> tuple["AuditResult", "AuditResult"]:
        """From an audit that holds only what was stated: all that follows, and what follows for
        the test as it was run. The two differ where the claim is restated for production."""
        contradiction = stated.contradiction or self.broken_law(stated)
        audit = replace(stated, contradiction=contradiction, metrics=self.estimates(stated))
        return audit, audit

    def laws(self, audit: "AuditResult") -> Iterable[Law]:
        """The inequalities that hold in this task, beside each claimed metric's own."""
        return ()

    def broken_law(self, audit: "AuditResult") -> str | None:
        """Why the claims cannot all be true, however each was rounded, if they break a law."""
        for law in (*_laws_of_metrics(audit), *self.laws(audit)):
            if law.smaller > law.larger * _LAW_SLACK:
                named = {name: audit.claims[name] for name in law.figures if name in audit.claims}
                return f"No data gives {all_quoted(named)}: {law.why}."
        return None

    def estimates(self, audit: "AuditResult") -> dict[str, Estimate]:
        """The metrics that were quoted or have one possible value, with intervals and baselines."""
        values = {name: span.low for name, span in audit.ranges.items() if span.fixed}
        values |= {name: claim.value for name, claim in audit.claims.items()}
        return {
            name: replace(
                self.estimate(METRICS[name], value, audit),
                baseline=self.baseline(METRICS[name], audit),
            )
            for name, value in values.items()
            if name in METRICS
        }

    def estimate(self, metric: MetricSpec, value: float, audit: "AuditResult") -> Estimate:
        """One metric with the interval that the size of the sample allows, or why it has none."""
        if metric.linear and metric.range == (0, 1):
            return wilson_estimate(value, audit.rows or 0, audit.about.level)
        return needs_rows(value)

    def baseline(self, metric: MetricSpec, audit: "AuditResult") -> float:
        """What doing nothing scores. NaN where the claims do not tell."""
        return math.nan

    def missing_metrics(self, audit: "AuditResult") -> str | None:
        """What to ask for, if the metrics that are known tell only one side."""
        return None

    def answers(self, audit: "AuditResult") -> Mapping["QuestionKey", Answer]:
        """Its own answers. `balance` and `threshold` are asked only of a task that answers them."""
        return {}

    def outcome(self, audit: "AuditResult") -> list["Block"]:
        """What the model does, where the claims leave only one possibility."""
        return []


@cache
def claim_rules(task: TaskName) -> ClaimRules:
    """The object in that task's `claims.py`."""
    return TASKS[task].part("claims", ClaimRules)


def claimable() -> tuple[str, ...]:
    """Every figure that can be claimed: the counts, then each task's metrics.

    Those that several tasks share follow the first task's own. Of figures that conflict the last
    is blamed, so that is the broad one, such as accuracy, and not recall or precision.
    """
    every = [claim_rules(task.name) for task in TASKS.values()]
    owners: dict[str, list[int]] = {}
    for place, rules in enumerate(every):
        for name in _names(rules.metrics):
            owners.setdefault(name, []).append(place)
    metrics = [name for name in METRICS if name in owners]
    metrics.sort(key=lambda name: (owners[name][0], len(owners[name]) > 1))
    return (*dict.fromkeys(name for rules in every for name in rules.other_figures), *metrics)


def task_of_claims(names: Iterable[str], given: TaskName | None) -> TaskName:
    """The task that these figures belong to: the given one, or else the first that has them all."""
    possible = [claim_rules(task.name) for task in TASKS.values()]
    own = {rules: {*rules.other_figures, *_names(rules.metrics)} for rules in possible}
    allowed = {rules: own[rules] | _names(rules.borrowed_metrics) for rules in possible}
    seen, deciding = set(), ""
    for name in names:
        seen.add(name)
        fitting = [rules for rules in possible if name in allowed[rules]]
        if not fitting:
            raise InputError(
                f"{option(deciding)} and {option(name)} belong to different kinds of model.",
                fix="audit each by itself.",
            )
        if len(fitting) < len(possible):
            possible, deciding = fitting, name
    task = next((rules for rules in possible if seen <= own[rules]), possible[0]).task
    if given and given not in [rules.task for rules in possible]:
        raise InputError(
            f"These are figures of a {task} task, not a {given} one.",
            fix=f"leave out {option('task')}.",
        )
    return given or task


def _laws_of_metrics(audit: "AuditResult") -> Iterator[Law]:
    """One that rests on a figure that was worked out, not quoted, concerns all the claims."""

    def span(name: str) -> Span:
        known = audit.claims.get(name) or audit.ranges.get(name)
        return Span(known.low, known.high) if known else Span(*METRICS[name].range)

    for name in filter(METRICS.__contains__, audit.claims):
        for law in METRICS[name].laws(span):
            quoted_in_full = audit.claims.keys() >= set(law.figures)
            yield law if quoted_in_full else law._replace(figures=tuple(audit.claims))


def _names(metrics: Sequence[MetricSpec]) -> set[str]:
    """Of these metrics, and of their rescalings."""
    names = {metric.name for metric in metrics}
    return names | {one.name for one in metrics_of(Rescaled) if one.base.name in names}


def span_of(known: "Mapping[str, Claim | Range]", name: str, most: float = math.inf) -> Span:
    """What some claims or ranges allow for a figure; from 0 to `most` if they do not hold it."""
    return Span(known[name].low, known[name].high) if name in known else Span(0.0, most)


def wilson_estimate(value: float, rows: float, level: float, method: str = WILSON) -> Estimate:
    """A proportion of so many rows, with Wilson's interval. `rows` is 0 where it is not known."""
    if not rows > 0:
        return Estimate(
            value, method=f"{NO_INTERVAL}the claim does not say how many rows it rests on"
        )
    low, high = map(float, wilson(value, rows, level))
    return Estimate(value, min(low, value), max(high, value), method=method)


def needs_rows(value: float) -> Estimate:
    """A metric whose sampling variance no quoted figure bounds."""
    return Estimate(value, method=f"{NO_INTERVAL}it needs the rows themselves")


def invariant(values: Sequence[float]) -> float:
    """What a formula gave on each of some unlike samples, if it was the same; else NaN."""
    first, *others = (round(float(value), 12) + 0.0 for value in values)
    return first if all(other == first for other in others) else math.nan


def quoted(name: str, claim: "Claim") -> str:
    """A claim in the middle of a sentence: `accuracy 97%`, `40 positives`."""
    return f"{claim.text} {spoken(name)}" if name in COUNTS else f"{spoken(name)} {claim.text}"


def all_quoted(figures: Figures) -> str:
    """`100 rows, recall 50% and accuracy 97%`."""
    return listed([quoted(name, claim) for name, claim in figures.items()])

"""What claims about two classes establish. `audit/` holds the working."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from fourfold.commands.audit.result import AuditResult, QuestionKey
from fourfold.measures.catalog.counts import balanced_accuracy
from fourfold.measures.pricing import Prices, flat_prices
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate, FourCounts
from fourfold.measures.spec import ClassAverage, Law, MacroRanking, MetricSpec
from fourfold.render import wording
from fourfold.render.blocks import Block, Paragraph
from fourfold.spec.options import Options
from fourfold.tasks.binary import section
from fourfold.tasks.binary.audit.contradictions import no_table, table_laws
from fourfold.tasks.binary.audit.estimates import (
    baseline_costs,
    baseline_score,
    claimed_estimate,
    table_estimates,
)
from fourfold.tasks.binary.audit.production import production_prevalence, restated
from fourfold.tasks.binary.audit.tables import PRICED_ROWS, allowed
from fourfold.tasks.binary.metrics import RARE
from fourfold.tasks.claims import CELLS, COUNTS, Answer
from fourfold.tasks.classification.claims import ClassificationRules


class BinaryRules(ClassificationRules):
    task = "binary"
    other_figures = (*COUNTS, "prevalence")
    can_be_priced = True

    @property
    def borrowed_metrics(self) -> Sequence[MetricSpec]:
        """Two classes have macro averages too, so those mean many classes only by themselves."""
        return [*metrics_of(ClassAverage), *metrics_of(MacroRanking)]

    def deduce(self, stated: AuditResult, options: Options) -> tuple[AuditResult, AuditResult]:
        costs, figures = options.costs, dict(stated.claims)
        prices = flat_prices(costs) if costs and costs.given else None
        if (production := production_prevalence(figures)) is not None:
            del figures["prevalence"]
        audit = tested = self._as_tested(replace(stated, claims=figures), options, prices)
        if production is not None and not tested.contradiction:
            audit = restated(tested, options, production, prices)
        return _priced(audit, prices) if prices and audit.ranges else audit, tested

    def _as_tested(
        self, audit: AuditResult, options: Options, prices: Prices | None
    ) -> AuditResult:
        """What the tables that fit the claims have in common, or why none does."""
        ranges = allowed(audit.claims, prices)
        contradiction = audit.contradiction or (
            no_table(audit.claims)
            if ranges is None
            else self.broken_law(replace(audit, ranges=ranges))
        )
        ranges = ranges if ranges and not contradiction else {}
        known = {name: claim.value for name, claim in audit.claims.items()}
        known |= {name: span.low for name, span in ranges.items() if span.fixed}
        rows, positives = (
            int(known[name]) if name in known else None for name in ("rows", "positives")
        )
        counted = positives / rows if rows and positives is not None else None
        one_table = ranges and known.keys() >= set(CELLS)
        audit = replace(
            audit,
            rows=rows,
            positives=positives,
            prevalence=known.get("prevalence") if counted is None else counted,
            contradiction=contradiction,
            counts=FourCounts(*(known[name] for name in CELLS)) if one_table else None,
            ranges=ranges,
        )
        of_table = table_estimates(audit.counts, options, prices) if audit.counts else {}
        return replace(audit, metrics=self.estimates(audit) | of_table)

    def laws(self, audit: AuditResult) -> Iterator[Law]:
        return table_laws(audit)

    def estimate(self, metric: MetricSpec, value: float, audit: AuditResult) -> Estimate:
        return claimed_estimate(metric, value, audit)

    def baseline(self, metric: MetricSpec, audit: AuditResult) -> float:
        if metric is balanced_accuracy and audit.prevalence is None:
            return math.nan  # it may have been quoted of many classes, where chance scores less
        return baseline_score(metric, audit.prevalence)

    def missing_metrics(self, audit: AuditResult) -> str | None:
        balanced = audit.prevalence is not None and RARE <= audit.prevalence <= 1 - RARE
        return None if balanced else super().missing_metrics(audit)

    def answers(self, audit: AuditResult) -> Mapping[QuestionKey, Answer]:
        threshold = _threshold(audit.threshold)
        if audit.prevalence is None:
            ask = "Ask how many of the test rows were positive, and how many are in real use."
            return {"balance": Answer(True, ask), "threshold": threshold}
        balance = f"{wording.percent(audit.prevalence)} of the rows are positive"
        if audit.test_prevalence is not None:
            balance += f" in production, and {wording.percent(audit.test_prevalence)} in the test"
        majority = "everyone" if audit.prevalence > 0.5 else "nothing"
        accuracy = wording.percent(max(audit.prevalence, 1 - audit.prevalence))
        return {
            "balance": Answer(False, f"{balance}."),
            "threshold": threshold,
            "baseline": Answer(False, f"Flagging {majority} is {accuracy} accurate."),
        }

    def outcome(self, audit: AuditResult) -> list[Block]:
        """The four counts. Restated ones may be fractions of a row, so they are told as shares."""
        if audit.counts is None:
            return []
        if audit.test_prevalence is None or audit.metrics["precision"].undefined:
            said = f"By these figures the model {section.outcome(audit.counts)}."
        else:
            recall, precision = (
                wording.percent(audit.metrics[name].value) for name in ("recall", "precision")
            )
            said = (
                f"In production the model would catch {recall} of the positives, and {precision} "
                "of its flags would be right."
            )
        return [Paragraph(said, "lead"), section.four_counts(audit.counts)]


RULES = BinaryRules()


def _priced(audit: AuditResult, prices: Prices) -> AuditResult:
    """With the rows that the cost is for, and the cheaper rule that needs no model."""
    audit = replace(audit, priced_rows=(rows := audit.rows or PRICED_ROWS))
    if audit.prevalence is None:
        return audit
    costs = baseline_costs(audit.prevalence, prices, rows)
    rule = min(costs, key=costs.__getitem__)
    return replace(audit, cost_without_model=costs[rule], rule_without_model=rule)


def _threshold(threshold: float | None) -> Answer:
    if threshold is None:
        return Answer(True, "Ask at what score a row is flagged, and how that was chosen.")
    return Answer(False, f"Scores of {wording.threshold(threshold)} and up are flagged.")

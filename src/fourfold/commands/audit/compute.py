"""Work out all that follows from some claims."""

from dataclasses import replace

from fourfold.commands.audit.claims import CELLS, Claims
from fourfold.commands.audit.contradictions import broken_law, no_table
from fourfold.commands.audit.figures import claimed_estimates, idle_costs, table_estimates
from fourfold.commands.audit.production import production_prevalence, restated
from fourfold.commands.audit.questions import questions
from fourfold.commands.audit.result import AuditResult
from fourfold.commands.audit.tables import PRICED_ROWS, Ranges, allowed
from fourfold.measures.pricing import Prices, flat_prices
from fourfold.measures.result import FourCounts
from fourfold.report.result import About


def work_out(claims: Claims, about: About) -> tuple[AuditResult, AuditResult]:
    """The audit, and that of the test as it was run. They differ where it is restated."""
    costs, figures = claims.options.costs, dict(claims.figures)
    prices = flat_prices(costs) if costs and costs.given else None
    if (production := production_prevalence(claims)) is not None:
        del figures["prevalence"]
    audit = tested = _as_tested(replace(claims, figures=figures), about, prices)
    if production is not None and not tested.contradiction:
        audit = restated(tested, claims, production, prices)
    audit = replace(audit, claims=claims.figures)
    if prices and audit.ranges:
        audit = _priced(audit, prices)
    return replace(audit, questions=questions(audit)), tested


def _priced(audit: AuditResult, prices: Prices) -> AuditResult:
    audit = replace(audit, priced_rows=(rows := audit.rows or PRICED_ROWS))
    if audit.prevalence is None:
        return audit
    costs = idle_costs(audit.prevalence, prices, rows)
    rule = min(costs, key=costs.__getitem__)
    return replace(audit, cost_without_model=costs[rule], rule_without_model=rule)


def _as_tested(claims: Claims, about: About, prices: Prices | None) -> AuditResult:
    figures, options = claims.figures, claims.options
    fitting = allowed(figures, prices) if claims.task == "binary" else {}
    contradiction = no_table(figures) if fitting is None else broken_law(claims, fitting)
    ranges = fitting if fitting and not contradiction else {}
    known = _known(claims, ranges)
    rows, positives = (
        int(known[name]) if name in known else None for name in ("rows", "positives")
    )
    prevalence = positives / rows if rows and positives is not None else known.get("prevalence")
    whole = ranges and known.keys() >= set(CELLS)
    counts = FourCounts(*(known[name] for name in CELLS)) if whole else None
    metrics = claimed_estimates(claims, ranges, prevalence)
    if counts:
        metrics |= table_estimates(counts, options, prices)
    return AuditResult(
        claims.task,
        about,
        figures,
        rows,
        positives,
        prevalence,
        options.threshold,
        claims.measured_on,
        contradiction,
        counts,
        metrics,
        ranges,
    )


def _known(claims: Claims, ranges: Ranges) -> dict[str, float]:
    """What was stated, or has only one possible value."""
    stated = {name: claim.value for name, claim in claims.figures.items()}
    return stated | {name: span.low for name, span in ranges.items() if span.fixed}

"""Work out all that follows from some claims."""

from dataclasses import replace

from fourfold.analysis.claims.contradictions import broken_law, no_table
from fourfold.analysis.claims.figures import claimed_estimates, idle_costs, table_estimates
from fourfold.analysis.claims.questions import questions
from fourfold.analysis.claims.tables import PRICED_ROWS, Ranges, allowed
from fourfold.analysis.pricing import flat_prices
from fourfold.inputs.claims import CELLS, Claims
from fourfold.results.audit import AuditResult
from fourfold.results.classification import FourCounts
from fourfold.results.report import About


def work_out(claims: Claims, about: About) -> AuditResult:
    figures, options = claims.figures, claims.options
    prices = flat_prices(options.costs) if options.costs and options.costs.given else None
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
    result = AuditResult(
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
    if prices and ranges:
        priced = rows or PRICED_ROWS
        idle = None if prevalence is None else min(idle_costs(prevalence, prices, priced).values())
        result = replace(result, priced_rows=priced, cost_without_model=idle)
    return replace(result, questions=questions(result))


def _known(claims: Claims, ranges: Ranges) -> dict[str, float]:
    """What was stated, or has only one possible value."""
    stated = {name: claim.value for name, claim in claims.figures.items()}
    return stated | {name: span.low for name, span in ranges.items() if span.fixed}

"""A claim on a rescaled metric, such as Gini, is read as one on its base, such as ROC-AUC."""

import math
from dataclasses import replace
from itertools import combinations

from fourfold.commands.audit.result import AuditResult, Claim
from fourfold.measures.evaluator import with_rescalings
from fourfold.measures.registry import METRICS, base_of
from fourfold.measures.result import Estimate
from fourfold.measures.section import spoken
from fourfold.measures.spec import Rescaled
from fourfold.tasks.claims import NO_INTERVAL, Figures, all_quoted, quoted


def on_base_scale(figures: Figures) -> dict[str, Claim]:
    """The claims by their base metric. Of two on one base, that with the finer rounding is kept.

    If they conflict the first is kept, so that the base is shown as it was quoted.
    """
    by_base: dict[str, Claim] = {}
    for name, as_quoted in figures.items():
        base, claim = _on_base(name, as_quoted)
        other = by_base.setdefault(base, claim)
        if _overlap(claim, other) and claim.high - claim.low < other.high - other.low:
            by_base[base] = claim
    return by_base


def conflict(figures: Figures) -> str | None:
    """Why two claims on one base metric cannot both be true, however each was rounded."""
    on_base = {name: _on_base(name, claim) for name, claim in figures.items()}
    for pair in combinations(figures, 2):
        (base, first), (other_base, second) = (on_base[name] for name in pair)
        if base == other_base and not _overlap(first, second):
            meanings = (
                f"{quoted(name, figures[name])} means {spoken(base)} {on_base[name][1].value:.6g}"
                for name in pair
                if name != base
            )
            both = all_quoted({name: figures[name] for name in pair})
            return f"No data gives {both}: {', and '.join(meanings)}."
    return None


def with_rescaled(audit: AuditResult) -> AuditResult:
    """With an estimate of each rescaled metric that was quoted, derived from that of its base."""
    metrics = {}
    for name, estimate in with_rescalings(audit.metrics).items():
        if name in audit.metrics:
            metrics[name] = estimate
        elif claim := audit.claims.get(name):
            metrics[name] = _as_quoted(estimate, claim, audit.contradiction)
    return replace(audit, metrics=metrics)


def _as_quoted(derived: Estimate, claim: Claim, contradiction: str | None) -> Estimate:
    """With the quoted value, unless the other figures give a finer one."""
    if math.isclose(derived.value, claim.value, abs_tol=1e-12):  # there and back, in floats
        low, high = min(derived.low, claim.value), max(derived.high, claim.value)
        return replace(derived, value=claim.value, low=low, high=high)
    if contradiction:
        why = f"{NO_INTERVAL}the figures conflict"
        return Estimate(claim.value, baseline=derived.baseline, method=why)
    return derived


def _on_base(name: str, claim: Claim) -> tuple[str, Claim]:
    """The name of the figure that a claim is about, and the claim on that figure's scale."""
    metric = METRICS.get(name)
    if not isinstance(metric, Rescaled):
        return name, claim
    base, offset = base_of(metric), float(metric(0.0))
    least, most = base.range
    value, low, high = (
        min(max((number - offset) / metric.slope, least), most)
        for number in (claim.value, claim.low, claim.high)
    )
    return base.name, Claim(f"{value:.6g} (from {quoted(name, claim)})", value, low, high)


def _overlap(first: Claim, second: Claim) -> bool:
    return first.low <= second.high and second.low <= first.high

"""Metrics and claims as they read in the middle of a sentence."""

from collections.abc import Sequence

from fourfold.formulas.catalog import METRICS
from fourfold.results.audit import Claim


def spoken(name: str) -> str:
    """`recall`, `Brier score`, `ROC-AUC`."""
    title = METRICS[name].title if name in METRICS else name.replace("_", " ")
    first = title.replace("-", " ").split()[0]
    ordinary = first.isalpha() and first.istitle() and first != "Brier"
    return title[0].lower() + title[1:] if ordinary else title


def quoted(name: str, claim: Claim) -> str:
    """`accuracy 97%`, `40 positives`."""
    counted = isinstance(claim.value, int)
    return f"{claim.text} {spoken(name)}" if counted else f"{spoken(name)} {claim.text}"


def listed(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def times(ratio: float) -> str:
    """`3,000 times`, `1.5 times`."""
    return f"{ratio:,.0f} times" if ratio >= 100 else f"{ratio:.3g} times"

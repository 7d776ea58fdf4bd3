"""A claim as it reads in the middle of a sentence."""

from fourfold.commands.audit.result import Claim
from fourfold.measures.section import spoken


def quoted(name: str, claim: Claim) -> str:
    """`accuracy 97%`, `40 positives`."""
    counted = isinstance(claim.value, int)
    return f"{claim.text} {spoken(name)}" if counted else f"{spoken(name)} {claim.text}"

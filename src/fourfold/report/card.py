"""A short model card, for a pull request or a wiki."""

from collections import Counter
from typing import Any

from fourfold.render.markdown import escaped, first_screen
from fourfold.render.safety import visible
from fourfold.report.document import document_of
from fourfold.report.page.provenance import made_with


def to_markdown(result: Any) -> str:
    """The first screen of a result as Markdown, and how it was made."""
    return "\n\n".join([*first_screen(document_of(result)), *_closing(result)]) + "\n"


def _closing(result: Any) -> list[str]:
    """The count of checks, and the command that made the result.

    The count is there since a card with no warning must not pass for one whose every check ran.
    """
    checks, about = getattr(result, "checks", {}), result.about
    states = Counter(checks.values())
    counted = [f"{states[one]} {one}" for one in ("raised", "passed", "not checked") if states[one]]
    skipped = ", ".join(code for code, status in checks.items() if status == "not checked")
    parts = (
        [f"**Checks:** {', '.join(counted)}{f' ({skipped})' * bool(skipped)}."] if checks else []
    )
    if not about.command:
        return [*parts, f"{escaped(made_with(about))}."]
    return [*parts, f"{escaped(made_with(about))}:", f"    {visible(about.command)}"]

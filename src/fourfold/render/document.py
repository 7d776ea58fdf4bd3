"""The blocks of any result."""

import re
from typing import Any

from fourfold.render.blocks import Document
from fourfold.results.saving import kind_of

# Control codes and the marks that reorder text could rewrite what a reader sees.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def document_of(result: object) -> Document:
    from fourfold.render.sections import advice, audit, comparison, impact, report

    layouts: dict[str, Any] = {
        "report": report,
        "comparison": comparison,
        "audit": audit,
        "advice": advice,
        "impact": impact,
    }
    document: Document = layouts[kind_of(result)].document(result)
    return document


def visible(text: str) -> str:
    """Users' text, with control codes spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)

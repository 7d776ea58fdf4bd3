"""Users' text, kept from rewriting or reordering what a reader sees."""

import re
from unicodedata import bidirectional

# Control codes and the marks that reorder text could rewrite what a reader sees.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_LEFT_TO_RIGHT_MARK = "\u200e"
# Each character stands as its class: R right to left, L left to right, 0 a digit or a combining
# mark, and - what may join the parts of a word. Other characters stand for themselves.
_CLASSES = {"R": "R", "AL": "R", "AN": "R", "L": "L", "EN": "0", "NSM": "0", "BN": "0"}
_JOINERS = dict.fromkeys("-_./'\"", "-")
_WORD = "R(?:-?[R0])*"


def visible(text: str) -> str:
    """Users' text, with control codes spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


_RUN = re.compile(rf"\AR[^L]*\Z|{_WORD}(?:(?: 0+| -)*\u060c? {_WORD})*")


def direction_runs(text: str) -> list[str]:
    """The text in parts, of which every second one is a right-to-left run to be isolated.

    A run ends at punctuation and before a last number, which may be the sentence's. A text that
    starts right to left and has no other letters is a name by itself, and so is one run.
    """
    if text.isascii():
        return [text]
    classes = "".join(_CLASSES.get(bidirectional(one)) or _JOINERS.get(one, one) for one in text)
    ends = [end for run in _RUN.finditer(classes) for end in run.span()]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def with_direction_marks(text: str) -> str:
    """Plain text, which has no markup, with U+200E at each end of each right-to-left run."""
    return _LEFT_TO_RIGHT_MARK.join(direction_runs(text))

"""Class labels: when two spellings are one class, and which class a column is named after."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw

from fourfold.engine.dialects import Frame, recoded
from fourfold.io.names import stated_class
from fourfold.measures.result import Label
from fourfold.prepare.profile import Profile
from fourfold.spec.notes import Note

_SIDES = dict.fromkeys(["1", "true", "yes", "y", "t"], True) | dict.fromkeys(
    ["0", "-1", "false", "no", "n", "f"], False
)
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\u200b\ufeff]")
_SCORE_WORDS = {"p", "pr", "pred", "predict", "prediction", "prob", "proba", "probability"}
_SCORE_WORDS |= {"class", "label", "logit", "logits", "logprob"}


def plain_label(value: Any) -> Label:
    """A label as a plain Python value; 1.0 is 1."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, bool | int | float) else str(value).strip()


def spelling(value: Any, keep_case: bool = False, keep_zeros: bool = False) -> str:
    """A label's canonical text, which is equal for labels of one class.

    Hugging Face calls an unnamed class 1 `LABEL_1`.
    """
    if type(value) is int:
        return str(value)
    text = re.sub(r"(?i)^label_(?=\d+$)", "", str(plain_label(value)))
    if text.endswith("0") and not (keep_zeros and text.endswith("00")):
        text = re.sub(r"^(-?\d+)\.0+$", r"\1", text)
    if keep_case:
        return text
    # Full-width letters, control codes, doubled spaces and a closing full stop are slips of typing.
    words = _CONTROL.sub(" ", unicodedata.normalize("NFKC", text)).split()
    return re.sub(r"(?<=\w\w)\.$", "", " ".join(words)).casefold()


def zeros_matter(labels: Iterable[Any]) -> bool:
    """Whether 250.0 and 250.00 are two codes: both occur, among others such as 401.9."""
    texts = {one for one in labels if isinstance(one, str) and re.fullmatch(r"\d+\.\d+", one)}
    whole = [number for number in map(float, texts) if number.is_integer()]
    return len(set(whole)) < len(whole) < len(texts)


def side(value: Any) -> bool | None:
    """Whether a label conventionally means positive; None if it has no such meaning."""
    return _SIDES.get(spelling(value))


def conventional(labels: Iterable[Any]) -> bool:
    """Whether these are one or both of a pair such as 0/1, -1/1, true/false or yes/no."""
    sides = [_SIDES.get(text) for text in {spelling(label) for label in labels}]
    return None not in sides and len(set(sides)) == len(sides)


def among(profile: Profile, key: str, labels: Sequence[Any]) -> nw.Expr:
    """Whether each row's label is one of these. Unlike `is_in`, it takes 1 for 1.0."""
    if not labels:
        return nw.col(key).is_null()
    if profile.contents[key].dtype == nw.Boolean and len(labels) == 1:
        return nw.col(key) if labels[0] else ~nw.col(key)
    return nw.any_horizontal((nw.col(key) == nw.lit(label) for label in labels), ignore_nulls=False)


@dataclass(frozen=True)
class Classes:
    """A label encoding: the classes in order, and the code of any spelling of each."""

    labels: tuple[Label, ...]
    codes: Mapping[str, int]
    """The code of each class, by its `spelling`."""
    keep_case: bool
    keep_zeros: bool
    merged: tuple[tuple[Label, Label], ...]
    """Spellings that were taken as one class, for a note."""

    @classmethod
    def of(cls, seen: Sequence[Any], declared: Sequence[Any] = ()) -> "Classes":
        """Declared classes in their order, then the others, sorted. The first spelling is shown."""
        # Among more than a few single characters, as in handwriting, `a` and `A` are two classes.
        letters = {text for label in seen if len(text := spelling(label, keep_case=True)) == 1}
        keep_case = _case_matters(declared) or (len(letters) > 20 and _case_matters(letters))
        keep_zeros = zeros_matter([*declared, *seen])
        shown: dict[str, Label] = {}
        merged = []
        for label in map(plain_label, [*declared, *seen]):
            first = shown.setdefault(spelling(label, keep_case, keep_zeros), label)
            if isinstance(label, str) and isinstance(first, str) and label != first:
                merged.append((label, first))
        known = len({spelling(label, keep_case, keep_zeros) for label in declared})
        order = list(shown)[:known] + sorted(list(shown)[known:], key=_natural)
        codes = {text: code for code, text in enumerate(order)}
        labels = tuple(shown[text] for text in order)
        return cls(labels, codes, keep_case, keep_zeros, tuple(dict.fromkeys(merged)))

    def followed_by(self, seen: Sequence[Any]) -> "Classes":
        """With any other labels among these, coded after the classes."""
        return Classes.of(seen, self.labels)

    def code(self, value: Any) -> int | None:
        """A label's place among the classes; None if it is none of them."""
        return self.codes.get(spelling(value, self.keep_case, self.keep_zeros))

    def answer_code(self, value: Any) -> int | None:
        """Like `code`, but a predicted 1 also stands for a true `yes`, and the like."""
        code = self.code(value)
        if code is None and conventional(self.labels):
            sides = [side(label) for label in self.labels]
            return sides.index(side(value)) if side(value) in sides else None
        return code

    def coded(self, frame: Frame, key: str, values: Sequence[Any]) -> nw.Expr:
        """The column's class codes, given its distinct values."""
        codes = [self.code(value) for value in values]
        if all(
            type(value) is int and value == code for value, code in zip(values, codes, strict=True)
        ):
            return nw.col(key).cast(nw.Int32)
        if isinstance(values[0], bool):
            known = dict(zip(values, codes, strict=True))
            otherwise = nw.when(~nw.col(key)).then(known.get(False, 0))
            return nw.when(nw.col(key)).then(known.get(True, 0)).otherwise(otherwise).cast(nw.Int32)
        return recoded(frame, nw.col(key), dict(zip(values, codes, strict=True)), nw.Int32)

    def named_by(self, column: str | None) -> int | None:
        """The class that a score column is named after, as in `Class1` or `.pred_good`."""
        if column is None:
            return None
        stated = stated_class(column)
        if (code := self.code(stated or column)) is not None or stated:
            return code
        spans = list(re.finditer(r"-?\d+|[^\W\d_]+", column))
        words = [span.group().casefold() for span in spans]
        for length in range(len(spans), 0, -1):  # the longest wins: `not_fraud` before `fraud`
            for start in range(len(spans) - length + 1):
                text = column[spans[start].start() : spans[start + length - 1].end()]
                tries = (
                    text,
                    text.replace("_", " "),
                    text.replace("_", "-"),
                    text.replace(".", " "),
                )
                code = next((one for one in map(self.code, tries) if one is not None), None)
                rest = {*words[:start], *words[start + length :]}
                if code is not None and not rest & {"not", "non", "no"}:
                    # In `model_2` or `score_1` the number is more likely a model's than a class's.
                    numbered = text.lstrip("-").isdigit() and not rest & _SCORE_WORDS
                    return None if numbered and len(self.labels) == 2 else code
        return None


def spelling_notes(classes: Classes) -> tuple[Note, ...]:
    """A note on the spellings that were merged, if any were.

    It is not shareable: a variant spelling is a cell's value, and may be one row's alone.
    """
    pairs = [f"{variant!r} as {label!r}" for variant, label in classes.merged[:3]]
    more = ", and so on" if len(classes.merged) > 3 else ""
    text = f"Spellings of one class were merged, reading {', '.join(pairs)}{more}."
    return (Note("spellings-merged", text),) if pairs else ()


def _case_matters(labels: Iterable[Any]) -> bool:
    """Whether two of the labels differ only in letter case, or in a slip of typing."""
    texts = {spelling(label, keep_case=True) for label in labels}
    return len(set(map(spelling, texts))) < len(texts)


def _natural(text: str) -> tuple[int, float, list[Any]]:
    """A key for natural sort order.

    Numbers by value, then text with its numbers by value: `class 2` before `class 10`.
    """
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return 0, float(text), [text]
    parts = re.split(r"([0-9]{1,18})", text)
    return 1, 0.0, [int(part) if place % 2 else part for place, part in enumerate(parts)]

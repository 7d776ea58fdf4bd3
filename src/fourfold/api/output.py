"""What every result can do: print itself, become JSON, and be saved."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Generic, TypeVar

from fourfold.api.writing import check_destination, write_whole
from fourfold.results.saving import to_document

Result = TypeVar("Result")

SUFFIXES = {".json": "json", ".md": "markdown", ".txt": "text"}


class Output(Generic[Result]):
    """A facade over a frozen result, whose fields read as this object's own."""

    def __init__(self, result: Result, inputs: Sequence[Path] = ()) -> None:
        self.result = result
        self.inputs = tuple(inputs)

    def __getattr__(self, name: str) -> Any:
        if name == "result":  # not set yet, while being unpickled
            raise AttributeError(name)
        return getattr(self.result, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *vars(self.result)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Output) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return self.to_text()

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON values: what is undefined is None."""
        return to_document(self.result)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"

    def to_text(self, width: int = 80, colour: bool = False) -> str:
        from fourfold.render.document import document_of
        from fourfold.render.text import to_text

        return to_text(document_of(self.result), width, colour)

    def to_markdown(self) -> str:
        """A short model card."""
        from fourfold.render.document import document_of
        from fourfold.render.markdown import to_markdown

        return to_markdown(document_of(self.result))

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the format that the extension names: whole or not at all, and never over an input."""
        target = check_destination(path, SUFFIXES, self.inputs)
        write_whole(target, getattr(self, f"to_{SUFFIXES[target.suffix.lower()]}")().encode())
        return target

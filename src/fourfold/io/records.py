"""JSON and JSON Lines."""

import glob
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from fourfold.engine.query import damaged
from fourfold.errors import InputError
from fourfold.io.content import BLOCK_BYTES, Content, source, start_of
from fourfold.io.frames import ScanStore, open_mapping, open_records
from fourfold.io.store import Store


def open_json(content: Content, name: str) -> Store:
    """Rows as objects, on a line each or in a list, or any layout that pandas writes."""
    if _is_flat_record(start_of(content, BLOCK_BYTES).partition(b"\n")[0]):
        # Polars is fast and streams, but refuses the NaN that Python writes and names no line.
        with suppress(InputError):
            # This scan, unlike the others, takes every path for a pattern.
            lines = glob.escape(str(content)) if isinstance(content, Path) else source(content)
            return ScanStore(pl.scan_ndjson(lines, infer_schema_length=None), name)
    documents = _documents(start_of(content).decode("utf-8-sig"), name)
    store = _table_in(documents[0] if len(documents) == 1 else documents)
    if store is None:
        raise InputError(
            f"The JSON in {name} is not a table.",
            fix='save a list of rows, such as [{"truth": 1, "score": 0.8}, ...].',
        )
    return store


def _is_single(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _is_flat_record(line: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        record = json.loads(line)
        return isinstance(record, dict) and all(map(_is_single, record.values()))
    return False


def _documents(text: str, name: str) -> list[Any]:
    """The JSON values in a text, one after another."""
    decoder, documents, at = json.JSONDecoder(), [], 0
    space = json.decoder.WHITESPACE  # type: ignore[attr-defined]
    try:
        while (at := space.match(text, at).end()) < len(text):
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise damaged(name, error) from error
    return documents


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """{"model": {"score": 1}} with the key "model.score" added."""
    flat = {}
    for key, value in record.items():
        flat[key] = value
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": each for inner, each in value.items()})
    return flat


def _table_in(document: Any) -> Store | None:
    if _is_list_of(document, dict):
        return open_records([_flat(record) for record in document])
    if not isinstance(document, dict):
        return None
    headers, rows = document.get("columns"), document.get("data")
    if isinstance(headers, list) and rows and _is_list_of(rows, list):
        if any(len(row) != len(headers) for row in rows):
            return None
        return open_records([dict(zip(map(str, headers), row, strict=True)) for row in rows])
    lists = [value for value in document.values() if value and _is_list_of(value, dict)]
    if len(lists) == 1:
        return _table_in(lists[0])
    if all(isinstance(column, dict) for column in document.values()):
        labels = dict.fromkeys(label for column in document.values() for label in column)
        return open_mapping(
            {key: [each.get(at) for at in labels] for key, each in document.items()}
        )
    if all(map(_is_single, document.values())):
        return open_records([document])
    return open_mapping(document)

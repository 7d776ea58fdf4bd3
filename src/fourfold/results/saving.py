"""Whole results as JSON documents, which every later version can open."""

from typing import Any

from fourfold.errors import InputError
from fourfold.results.advice import AdviceResult
from fourfold.results.audit import AuditResult
from fourfold.results.codec import decode, encode
from fourfold.results.comparison import ComparisonResult
from fourfold.results.impact import ImpactResult
from fourfold.results.report import ReportResult

FORMAT = 1

KINDS = {
    shape.kind: shape
    for shape in (ReportResult, ComparisonResult, AuditResult, AdviceResult, ImpactResult)
}


def kind_of(result: Any) -> str:
    return str(result.kind)


def to_document(result: object) -> dict[str, Any]:
    document = {"format": FORMAT, "kind": kind_of(result), **encode(result)}
    if document["kind"] == "comparison":  # so that each model's report can be saved by itself
        models = document["models"].items()
        document["models"] = {
            name: {"format": FORMAT, "kind": "report", **one} for name, one in models
        }
    return document


def is_document(saved: Any) -> bool:
    return (
        isinstance(saved, dict)
        and type(saved.get("format")) is int
        and saved["format"] >= 1
        and isinstance(saved.get("kind"), str)
    )


def from_document(saved: Any, name: str) -> Any:
    if not is_document(saved):
        raise InputError(
            f"{name} is not a result saved by fourfold.", fix="pass a file made with -o NAME.json."
        )
    if saved["format"] > FORMAT or saved["kind"] not in KINDS:
        raise InputError(
            f"{name} was saved by a later version of fourfold.", fix="upgrade fourfold."
        )
    shape = KINDS[saved["kind"]]
    try:
        result = decode(shape, saved)
    except (TypeError, ValueError) as error:
        raise damaged(name, str(error)) from None
    from fourfold.results.consistency import contradictions  # a plain report never needs it

    if found := next(contradictions(result), None):
        raise damaged(name, found)
    return result


def damaged(name: str, found: str) -> InputError:
    return InputError(f"{name} is damaged.", found=found, fix="save it again.")

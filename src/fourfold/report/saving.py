"""Whole results as JSON documents, which every later version can open."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from pkgutil import resolve_name
from typing import Any, TypeVar

from fourfold.analyses.calibration.result import NetBenefit, Recalibration, Reliability
from fourfold.analyses.decision.result import CostCurve
from fourfold.analyses.thresholds.result import Curves
from fourfold.errors import InputError, in_shell
from fourfold.measures.result import Estimate, FourCounts
from fourfold.report.codec import decode, encode
from fourfold.report.result import ReportResult
from fourfold.spec.commands import result_kinds
from fourfold.tasks.registry import TASKS
from fourfold.tasks.regression.result import Density, Histogram

FORMAT = 1

Result = TypeVar("Result")


def to_document(result: Any) -> dict[str, Any]:
    """A result's fields as strict JSON values, after its format and its kind."""
    return {"format": FORMAT, "kind": result.kind, **encode(result)}


def class_of(saved: Any, name: str) -> Any:
    """The class that opens a saved document. `name` is its file's, for messages."""
    if not (
        isinstance(saved, dict)
        and type(saved.get("format")) is int
        and saved["format"] >= 1
        and isinstance(saved.get("kind"), str)
    ):
        raise InputError(f"{name} is not a result saved by fourfold.", fix=how_to_save())
    if (kind := result_kinds().get(saved["kind"])) is None:
        raise _too_new(name)
    return resolve_name(kind.result)


def from_document(shape: type[Result], saved: Mapping[str, Any], name: str) -> Result:
    """The result that a document holds, if it has that shape and agrees with itself."""
    if saved["format"] > FORMAT:
        raise _too_new(name)
    try:
        result = decode(shape, saved)
    except (TypeError, ValueError) as error:
        raise damaged(name, str(error)) from None
    if contradiction := next(contradictions(result), None):
        raise damaged(name, contradiction)
    return result


def how_to_save() -> str:
    """The fix for a file that is no saved result."""
    how = "-o NAME.json" if in_shell() else 'save("NAME.json")'
    return f"pass a file made with {how}."


def _too_new(name: str) -> InputError:
    return InputError(f"{name} was saved by a later version of fourfold.", fix="upgrade fourfold.")


def damaged(name: str, found: str) -> InputError:
    """The error for a saved file that has been edited or cut short."""
    return InputError(f"{name} is damaged.", found=found, fix="save it again.")


def contradictions(part: object) -> Iterator[str]:
    """The ways in which a part of a result, or anything that it holds, disagrees with itself."""
    if isinstance(part, Mapping):
        inner = tuple(part.values())
    elif is_dataclass(part):
        if problem := _contradiction(part):
            yield problem
        inner = tuple(vars(part).values())
    else:
        inner = part if isinstance(part, tuple) and part and is_dataclass(part[0]) else ()
    for one in inner:
        yield from contradictions(one)


def _contradiction(part: object) -> str | None:
    match part:
        case Curves() | CostCurve() | Reliability() | NetBenefit() | Recalibration() | Density():
            lengths = {len(one) for one in vars(part).values() if isinstance(one, tuple) and one}
            if len(lengths) > 1:
                return f"the columns of its {type(part).__name__} differ in length"
        case Histogram() if len(part.edges) != len(part.counts) + 1:
            return "its histogram has the wrong number of edges"
        case FourCounts() if not all(-1e-6 <= count < math.inf for count in vars(part).values()):
            return "one of four counts is missing or below zero"
        case ReportResult():
            return _of_report(part)
    return None


def _of_report(report: ReportResult) -> str | None:
    for name in (report.headline, *TASKS[report.task].presenter.saved_metrics):
        if name not in report.metrics:
            return f"the metric {name!r} is missing"
    for name, estimate in report.metrics.items():
        if _is_broken(estimate):
            return f"the metric {name!r} has no value, or half an interval"
    sides = {len(report.confusion), *map(len, report.confusion)}
    if report.confusion and sides != {len(report.classes)}:
        return "its confusion matrix does not match its classes"
    return None if report.rows > 0 else "it has no rows"


def _is_broken(estimate: Estimate) -> bool:
    unexplained = math.isnan(estimate.value) and not estimate.undefined
    return unexplained or math.isnan(estimate.low) != math.isnan(estimate.high)

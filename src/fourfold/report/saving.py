"""Whole results as JSON documents, which every later version can open."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any

from fourfold.analyses.calibration.result import NetBenefit, Recalibration, Reliability
from fourfold.analyses.decision.result import CostCurve
from fourfold.analyses.thresholds.result import Curves
from fourfold.commands.advise.result import AdviceResult
from fourfold.commands.audit.result import AuditResult
from fourfold.commands.compare.result import ComparisonResult
from fourfold.commands.impact.result import ImpactResult
from fourfold.commands.summary.result import SummaryHeader
from fourfold.errors import InputError
from fourfold.measures.result import Estimate, FourCounts
from fourfold.report.codec import decode, encode
from fourfold.report.result import ReportResult
from fourfold.tasks.registry import TASKS
from fourfold.tasks.regression.result import Density, Histogram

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

    if found := next(contradictions(result), None):
        raise damaged(name, found)
    return result


def damaged(name: str, found: str) -> InputError:
    return InputError(f"{name} is damaged.", found=found, fix="save it again.")


def contradictions(part: object) -> Iterator[str]:
    """Those of this part of a result, and of all that it holds."""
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
        case SummaryHeader(task="binary") if len(part.classes) != 2 or part.classes[1] is None:
            return "it does not name two classes"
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

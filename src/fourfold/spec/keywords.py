"""The shared keywords with their types, written out for editors and type checkers.

The table of parameters decides what an entry point takes; a test holds these to it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from datetime import date, timedelta
from typing import SupportsIndex, TypedDict

from fourfold.spec.aliases import Column, Columns, Features, Fitted, Models, Number
from fourfold.spec.costs import Costs
from fourfold.spec.options import Missing
from fourfold.tasks.registry import TaskName


class FileKeywords(TypedDict, total=False):
    """How a file is read."""

    sheet: str | None
    encoding: str | None


class _Thresholds(TypedDict, total=False):
    threshold: Number | None
    sweep: Number | Iterable[Number] | None


class _Rows(_Thresholds, total=False):
    weight: Column | None
    id: Column | None
    task: TaskName | None
    positive: Hashable | None
    classes: str | Iterable[Hashable] | None
    tolerance: Number | None
    missing: Missing | None


class _OneModel(TypedDict, total=False):
    score: Columns | None
    prediction: Column | None
    grade: Column | None
    confidence: Column | None


class ReportKeywords(_Thresholds, total=False):
    """Those of `Summary.report`, which every other report takes too."""

    top: Number | Iterable[Number] | None
    costs: Costs | None
    capacity: Number | None
    min_precision: Number | None
    min_recall: Number | None
    prevalence: Number | None
    level: Number | None
    seed: SupportsIndex | None
    require: str | Sequence[str] | None
    title: str | None
    positive_name: str | None


class SummarizeKeywords(_Rows, _OneModel, FileKeywords, total=False):
    """Those of `summarize`."""

    truth: Column | None


class CrossValidateKeywords(_Rows, ReportKeywords, total=False):
    """Those of `cross_validate`, which `evaluate` and `compare` take too."""

    by: Columns | None
    cluster: Column | None
    time: Column | None


class _Table(CrossValidateKeywords, FileKeywords, total=False):
    truth: Column | None
    split: Column | None
    fold: Column | None
    matures: Number | timedelta | None
    as_of: Number | date | None


class EvaluateKeywords(_Table, _OneModel, total=False):
    """Those of `evaluate`."""

    model: Fitted | None
    X: Features | None


class CompareKeywords(_Table, total=False):
    """Those of `compare`."""

    score: Models | None
    prediction: Models | None
    grade: Models | None
    confidence: Models | None

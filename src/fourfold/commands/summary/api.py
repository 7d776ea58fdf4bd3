"""Summaries of shards or days, which can be saved, added up and reported on."""

import json
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import reduce
from os import PathLike
from pathlib import Path
from typing import Any

from fourfold.checks.gate import requirements_of
from fourfold.checks.run import examine
from fourfold.commands.summary.build import take
from fourfold.commands.summary.data import SummaryData, to_document
from fourfold.commands.summary.merging import merge
from fourfold.commands.summary.questions import cannot_answer, needs_rows
from fourfold.commands.summary.reporting import report_on
from fourfold.errors import option, plural
from fourfold.io.opening import open_table
from fourfold.io.writing import check_destination, write_whole
from fourfold.measures.context import Context
from fourfold.prepare.pipeline import prepare
from fourfold.report.report import Report
from fourfold.spec.options import check_options
from fourfold.spec.roles import Outputs, Roles
from fourfold.tasks.registry import TaskName

_ROLES = {field.name for kind in (Roles, Outputs) for field in fields(kind)} | {"sheet", "encoding"}


class Summary:
    """What `summarize` returns: sums on a grid, with no id. Add summaries with `+`."""

    def __init__(self, digest: SummaryData, inputs: Sequence[Path] = ()) -> None:
        self.digest = digest
        self.inputs = tuple(inputs)

    @property
    def task(self) -> TaskName:
        return self.digest.header.task

    @property
    def rows(self) -> int:
        return self.digest.header.rows

    @property
    def cannot_answer(self) -> tuple[str, ...]:
        """The parts of a report that need the rows themselves."""
        return cannot_answer(self.digest.header)

    def __repr__(self) -> str:
        shards = plural(len(self.digest.header.shards), "shard")
        return f"A {self.task} summary of {plural(self.rows, 'row')}, from {shards}."

    def __add__(self, other: "Summary") -> "Summary":
        return self.merge(other) if isinstance(other, Summary) else NotImplemented

    def __radd__(self, other: int) -> "Summary":
        """So that `sum`, which starts from 0, works."""
        return self if other == 0 else NotImplemented

    def merge(self, *others: "Summary") -> "Summary":
        """The summary of all their rows. Raises `InputError` for summaries that are not alike."""
        merged = reduce(merge, (other.digest for other in others), self.digest)
        return Summary(merged, [path for one in (self, *others) for path in one.inputs])

    def report(
        self,
        *,
        require: str | Sequence[str] = (),
        title: str | None = None,
        positive_name: str | None = None,
        **options: Any,
    ) -> Report:
        """The report on all the rows.

        Takes these options of `evaluate`: `threshold`, `sweep`, `top`, flat `costs`, `capacity`,
        `min_precision`, `min_recall`, `prevalence`, `level` and `seed`.
        """
        requirements = requirements_of(require, comparing=False)
        for name in sorted(_ROLES.intersection(options)):
            raise needs_rows(option(name))
        result = examine(report_on(self.digest, check_options(**options)))
        if "outlier-dominates" in result.not_checked:
            needs = {**result.not_checked, "outlier-dominates": "the rows themselves"}
            result = replace(result, not_checked=needs)
        report = Report(result, self.inputs).with_requirements(requirements)
        return report.with_words(title=title, positive_name=positive_name)

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON values."""
        return to_document(self.digest)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write JSON that `load` opens: whole or not at all, and never over an input."""
        target = check_destination(path, [".json"], self.inputs)
        text = json.dumps(self.to_dict(), allow_nan=False, separators=(",", ":"))
        write_whole(target, f"{text}\n".encode())
        return target


def summarize(
    data: Any = None,
    *,
    truth: Any = None,
    score: Any = None,
    prediction: Any = None,
    confidence: Any = None,
    grade: Any = None,
    weight: Any = None,
    id: Any = None,
    task: str | None = None,
    positive: Any = None,
    classes: Any = None,
    threshold: float | None = None,
    sweep: Any = None,
    tolerance: float | str | None = None,
    missing: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Summary:
    """Reduce one shard or day to a summary. The arguments are `evaluate`'s.

    Counts stay exact at `threshold`, at each of `sweep` and, for probabilities, at every
    hundredth. `id` only joins several inputs.
    """
    options = check_options(
        task=task,
        positive=positive,
        classes=classes,
        threshold=threshold,
        sweep=sweep,
        tolerance=tolerance,
        missing=missing,
    )
    table = open_table(data, sheet=sheet, encoding=encoding, on=id)
    sample = prepare(
        table, Roles((Outputs(None, score, prediction, grade, confidence),), truth, weight), options
    )
    return Summary(take(Context(sample, sample.models[0], options), table.paths), table.paths)

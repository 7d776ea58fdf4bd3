"""Summaries of shards or days, which can be saved, added up and reported on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from inspect import signature
from pathlib import Path
from typing import Any, Self, Unpack

from fourfold.checks.gate import requirements_of
from fourfold.checks.run import examine
from fourfold.commands.summary.build import build_summary
from fourfold.commands.summary.command import COMMAND
from fourfold.commands.summary.data import SummaryData, from_document, to_document
from fourfold.commands.summary.merging import merge
from fourfold.commands.summary.reporting import cannot_answer, needs_rows, report_on
from fourfold.errors import option, plural
from fourfold.io.opening import open_table
from fourfold.io.writing import check_destination, write_whole
from fourfold.measures.context import Context
from fourfold.prepare.pipeline import prepare
from fourfold.report.output import NO_FILE, Origin
from fourfold.report.report import Report, finished
from fourfold.report.saving import damaged
from fourfold.spec.aliases import Data, FilePath
from fourfold.spec.entry import entry_point, unexpected_keyword
from fourfold.spec.keywords import ReportKeywords, SummarizeKeywords
from fourfold.spec.options import OPTIONS, options_of
from fourfold.spec.parameters import FINISHING, READING, reading_of, taken_by
from fourfold.spec.roles import OUTPUTS, ROLES, outputs_of, roles_of
from fourfold.tasks.registry import TASKS, TaskName


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Sums on a grid, with no id, which `summarize` returns. Add summaries with `+` or `sum`.

    Examples
    --------
    >>> import fourfold as ff
    >>> monday = ff.summarize(truth=[0, 1, 1], score=[0.2, 0.9, 0.4])
    >>> tuesday = ff.summarize(truth=[0, 1], score=[0.6, 0.7])
    >>> monday + tuesday
    A binary summary of 5 rows, from 2 shards.
    """

    data: SummaryData
    origin: Origin = NO_FILE

    @classmethod
    def from_document(cls, saved: Mapping[str, Any], name: str, source: Path) -> Self:
        """The summary that a saved document holds. For `load`."""
        sums = from_document(saved, name)
        classes = sums.header.classes
        two = len(classes) == 2 and classes[1] is not None
        if TASKS[sums.header.task].reader.boolean_truth and not two:
            raise damaged(name, "it does not name two classes")
        return cls(sums, Origin((source,)))

    @property
    def task(self) -> TaskName:
        """The kind of prediction that was summarized.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.summarize(grade=[1, 0, 1]).task
        'graded'
        """
        return self.data.header.task

    @property
    def rows(self) -> int:
        """How many rows it stands for.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.summarize(grade=[1, 0, 1]).rows
        3
        """
        return self.data.header.rows

    @property
    def cannot_answer(self) -> tuple[str, ...]:
        """The parts of a report that need the rows themselves.

        Examples
        --------
        >>> import fourfold as ff
        >>> "slices" in ff.summarize(grade=[1, 0, 1]).cannot_answer
        True
        """
        return cannot_answer(self.data.header)

    def __repr__(self) -> str:
        shards = plural(len(self.data.header.shards), "shard")
        return f"A {self.task} summary of {plural(self.rows, 'row')}, from {shards}."

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Summary) and self.to_dict() == other.to_dict()

    def __add__(self, other: "Summary") -> "Summary":
        return self.merge(other) if isinstance(other, Summary) else NotImplemented

    def __radd__(self, other: int) -> "Summary":
        """So that `sum`, which starts from 0, works."""
        return self if other == 0 else NotImplemented

    def merge(self, *others: "Summary") -> "Summary":
        """The summary of all their rows.

        Parameters
        ----------
        *others
            Summaries of other rows. One that is not alike, or is here twice, is an `InputError`.

        Returns
        -------
        Summary
            A new one. The order makes no difference.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.summarize(grade=[1, 0, 1]).merge(ff.summarize(grade=[0, 1])).rows
        5
        """
        merged = reduce(merge, (other.data for other in others), self.data)
        inputs = tuple(path for one in (self, *others) for path in one.origin.inputs)
        return Summary(merged, Origin(inputs))

    @entry_point(
        taken_by("Summary.report"), usage="summary.report(threshold=0.3)", refuses_unknown=False
    )
    def report(self, **given: Unpack[ReportKeywords]) -> Report:
        """The report on all the rows. Its options are those of `evaluate` that need no row.

        Parameters
        ----------
        costs
            The price of each outcome, each as one number.
        capacity
            The most rows to flag: 500, or "2%".

        Returns
        -------
        Report
            Without the parts in `cannot_answer`.

        Examples
        --------
        >>> import fourfold as ff
        >>> summary = ff.summarize(truth=[0, 1, 1], score=[0.2, 0.9, 0.4])
        >>> summary.report(threshold=0.3).counts.caught
        2
        """
        requirements_of(given.get("require"), comparing=False)
        for name in sorted(given.keys() - {*OPTIONS, *FINISHING}):
            if name in (*OUTPUTS, *ROLES, *READING):
                raise needs_rows(option(name))
            raise unexpected_keyword("Summary.report()", name, signature(self.report).parameters)
        result = examine(report_on(self.data, options_of(given)))
        return finished(Report.of(result, self.origin), given)

    def to_dict(self) -> dict[str, Any]:
        """The summary as strict JSON values.

        Returns
        -------
        dict
            What it says of its rows, and its `tables` of sums.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.summarize(grade=[1, 0, 1]).to_dict()["kind"]
        'summary'
        """
        return to_document(self.data)

    def save(self, path: FilePath) -> Path:
        """Write JSON that `load` opens: whole or not at all, and never over an input.

        Parameters
        ----------
        path
            It must end in .json.

        Returns
        -------
        pathlib.Path
            The file written.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.load(ff.summarize(grade=[1, 0, 1]).save("monday.json"))
        A graded summary of 3 rows, from 1 shard.
        """
        target = check_destination(path, [".json"], self.origin.inputs)
        text = json.dumps(self.to_dict(), allow_nan=False, separators=(",", ":"))
        write_whole(target, f"{text}\n".encode())
        return target


@entry_point(
    COMMAND.parameters,
    usage="ff.summarize(truth=y_test, prediction=y_pred), with score= for probabilities; or, for "
    'columns, ff.summarize(data, truth="label", score="score")',
)
def summarize(data: "Data | None" = None, **given: Unpack[SummarizeKeywords]) -> Summary:
    """Reduce one shard or day to a summary. The roles and options are `evaluate`'s.

    Counts stay exact at `threshold`, at each of `sweep` and, for probabilities, at every
    hundredth.

    Parameters
    ----------
    data
        A path, a glob, any dataframe or a dict of columns. Leave it out if every role is values.
    id
        The column that joins several inputs. No id is kept.

    Returns
    -------
    Summary
        To `save`, to add to others, and to `report` on.

    Examples
    --------
    >>> import fourfold as ff
    >>> summary = ff.summarize(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> summary.report().metrics["roc_auc"].value
    0.75
    """
    options, table = options_of(given), open_table(data, **reading_of(given))
    sample = prepare(table, replace(roles_of(given, outputs_of(given)), id=None), options)
    sums = build_summary(Context(sample, sample.models[0], options), table.paths)
    return Summary(sums, Origin(table.paths))

"""A study whose rows are a summary's cells, so that the usual analyses can run on it."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from fourfold.commands.summary.data import UNLABELLED, SummaryData
from fourfold.commands.summary.result import SummaryHeader
from fourfold.commands.summary.source import Cellular, SummarySource
from fourfold.engine.plan import ScanPlan
from fourfold.engine.rows import Array
from fourfold.engine.tally import Tally, run_starts
from fourfold.measures.context import Context
from fourfold.prepare.sample import Model, Sample, TrueClassRank
from fourfold.report.pipeline import contexts
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.tasks.registry import TASKS

_STANDING = TrueClassRank("chance", "above", "level", "score_squares")


def study_of(summary: SummaryData, options: Options, tables: Sequence[Cellular] = ()) -> Context:
    """On the tables given, or else on those that the task's report is made from."""
    header = summary.header
    sample = Sample(
        ScanPlan(
            SummarySource.of(tables or _tables(summary), header.weighted, options.seed),
            sharing=False,
        ),
        TASKS[header.task],
        header.rows,
        (_model(header),),
        classes=header.classes,
        truth_name=header.truth,
        truth_range=header.truth_range,
        notes=tuple(Note("input", text) for text in header.notes),
        left_out=header.left_out,
        unlabelled=_unlabelled(summary.tables[UNLABELLED]) if header.unlabelled else None,
    )
    return contexts(sample, options)[0]


def cell_ends(table: Tally) -> tuple[Array, Array]:
    """The lowest and highest value in each entry's cell, whatever the class of the row."""
    place = [table[name] for name in ("cell", "side", "size_cell") if name in table.keys]
    starts = run_starts(len(table), *place)
    minus_low, high = (
        np.repeat(np.maximum.reduceat(table[name], starts), np.diff(starts, append=len(table)))
        for name in ("minus_low", "high")
    )
    return -minus_low + 0.0, high


def valued(table: Tally, name: str, others: Mapping[str, Array], dealt: bool = True) -> Cellular:
    """A table on a grid, with its values as the column `name`."""
    return Cellular(table, {name: cell_means(table), **others}, {name: cell_ends(table)}, dealt)


def cell_means(table: Tally) -> Array:
    """Held within the cell, so that a cell of one value gives exactly that value."""
    low, high = -table["minus_low"], table["high"]
    mean: Array = np.clip(np.nan_to_num(table["total"] / table["weight"]), low, high)
    return mean


def _model(header: SummaryHeader) -> Model:
    many = header.task == "multiclass" and header.scored
    count = len(header.classes) if many else int(header.scored)
    return Model(
        header.model,
        "prediction" if header.labelled else None,
        tuple(f"score{code}" for code in range(count)),
        "the scores are not probabilities" if count and not header.probabilities else None,
        header.single,
        *header.output_range,
        _STANDING if many else None,
        places=tuple(range(count)) if many else (),
        pass_fail=header.pass_fail,
        column=header.derivation.columns[1] if header.derivation else None,
        derivation=header.derivation,
        non_answers=header.non_answers,
        unanswered=header.unanswered,
    )


def _tables(summary: SummaryData) -> list[Cellular]:
    header, tables = summary.header, summary.tables
    if header.task == "graded":
        return [valued(tables["grades"], "prediction", {})]
    if header.task == "multiclass":
        labels = Cellular(tables["labels"], tables["labels"].keys)
        return [labels, *(_class_tables(summary) if header.scored else [])]
    if header.task == "regression":
        table = tables["errors"]
        truth = cell_means(table)
        error = table["error"] / table["weight"]
        return [Cellular(table, {"truth": truth, "prediction": truth + error})]
    table = tables["scores"]
    columns = {"truth": table["positive"]}
    columns |= {"prediction": table["flagged"]} if header.labelled else {}
    return [valued(table, "score0", columns) if header.scored else Cellular(table, columns)]


def _unlabelled(table: Tally) -> SummarySource:
    columns = {"truth": np.zeros(len(table), dtype=bool)}
    columns |= {"prediction": table["flagged"]} if "flagged" in table.keys else {}
    ends = {"score0": cell_ends(table)} if "cell" in table.keys else {}
    columns |= {name: low for name, (low, _) in ends.items()}
    return SummarySource.of([Cellular(table, columns, ends, dealt=False)], weighted=False, seed=0)


def _class_tables(summary: SummaryData) -> list[Cellular]:
    table = summary.tables["standing"]
    columns = {
        name: table[name].astype(float) if name in table.keys else table[name] / table["weight"]
        for name in astuple(_STANDING)
        if name in table.keys or name in table.sums
    }
    found = [Cellular(table, columns)]
    for code in range(len(summary.header.classes)):
        table = summary.tables[f"class{code}"]
        truth = np.where(table["positive"], code, -1)
        found.append(valued(table, f"score{code}", {"truth": truth}, dealt=False))
    return found

"""A study whose rows are a summary's cells, so that the usual analyses can run on it."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from fourfold.analysis.report import studies
from fourfold.analysis.study import Study
from fourfold.analysis.summaries.digest import UNLABELLED, Digest
from fourfold.inputs.options import Options
from fourfold.inputs.sample import Model, Sample, Standing
from fourfold.inputs.standin import Cellular, StandIn
from fourfold.results.summary import Outline
from fourfold.tally.rows import Array
from fourfold.tally.table import Tally, run_starts

_STANDING = Standing("chance", "above", "level", "score_squares")


def study_of(digest: Digest, options: Options, tables: Sequence[Cellular] = ()) -> Study:
    """On the tables given, or else on those that the task's report is made from."""
    outline = digest.outline
    sample = Sample(
        StandIn.of(tables or _tables(digest), outline.weighted, options.seed),
        outline.task,
        outline.rows,
        (_model(outline),),
        classes=outline.classes,
        truth_name=outline.truth,
        truth_range=outline.truth_range,
        notes=outline.notes,
        left_out=outline.left_out,
        unlabelled=_unlabelled(digest.tables[UNLABELLED]) if outline.unlabelled else None,
    )
    return studies(sample, options)[0]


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


def _model(outline: Outline) -> Model:
    many = outline.task == "multiclass" and outline.scored
    count = len(outline.classes) if many else int(outline.scored)
    return Model(
        outline.model,
        "prediction" if outline.labelled else None,
        tuple(f"score{code}" for code in range(count)),
        "the scores are not probabilities" if count and not outline.probabilities else None,
        outline.single,
        *outline.output_range,
        _STANDING if many else None,
        places=tuple(range(count)) if many else (),
        pass_fail=outline.pass_fail,
        column=outline.derivation.columns[1] if outline.derivation else None,
        derivation=outline.derivation,
        non_answers=outline.non_answers,
        unanswered=outline.unanswered,
    )


def _tables(digest: Digest) -> list[Cellular]:
    outline, tables = digest.outline, digest.tables
    if outline.task == "graded":
        return [valued(tables["grades"], "prediction", {})]
    if outline.task == "multiclass":
        labels = Cellular(tables["labels"], tables["labels"].keys)
        return [labels, *(_class_tables(digest) if outline.scored else [])]
    if outline.task == "regression":
        table = tables["errors"]
        truth = cell_means(table)
        error = table["error"] / table["weight"]
        return [Cellular(table, {"truth": truth, "prediction": truth + error})]
    table = tables["scores"]
    columns = {"truth": table["positive"]}
    columns |= {"prediction": table["flagged"]} if outline.labelled else {}
    return [valued(table, "score0", columns) if outline.scored else Cellular(table, columns)]


def _unlabelled(table: Tally) -> StandIn:
    columns = {"truth": np.zeros(len(table), dtype=bool)}
    columns |= {"prediction": table["flagged"]} if "flagged" in table.keys else {}
    ends = {"score0": cell_ends(table)} if "cell" in table.keys else {}
    columns |= {name: low for name, (low, _) in ends.items()}
    return StandIn.of([Cellular(table, columns, ends, dealt=False)], weighted=False, seed=0)


def _class_tables(digest: Digest) -> list[Cellular]:
    table = digest.tables["standing"]
    columns = {
        name: table[name].astype(float) if name in table.keys else table[name] / table["weight"]
        for name in astuple(_STANDING)
        if name in table.keys or name in table.sums
    }
    found = [Cellular(table, columns)]
    for code in range(len(digest.outline.classes)):
        table = digest.tables[f"class{code}"]
        truth = np.where(table["positive"], code, -1)
        found.append(valued(table, f"score{code}", {"truth": truth}, dealt=False))
    return found

"""Reduce a sample to a summary: its header, and the tables that its task asks for."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fourfold.commands.summary.data import SummaryData
from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.tally import Tally
from fourfold.measures.context import Context
from fourfold.tasks.summaries import UNLABELLED, summarizer_of

# Two shards with more cells than this are never alike by chance.
_TELLING_CELLS = 100


def build_summary(context: Context, paths: Sequence[Path]) -> SummaryData:
    """The summary of one shard, which was read from these files."""
    header = _header(context)
    summarizer = summarizer_of(header)
    tables = summarizer.build(context, header)
    # By the required keys alone, so that a version with other metrics still knows the shard.
    cells = [tables[name].by(*layout.keys) for name, layout in summarizer.layout(header).items()]
    unlabelled = int(tables[UNLABELLED].total("rows")) if UNLABELLED in tables else 0
    header = replace(header, shards=(_fingerprint(cells, paths),), unlabelled=unlabelled)
    return SummaryData(header, tables)


def _header(context: Context) -> SummaryHeader:
    sample, model, options = context.sample, context.model, context.options
    return SummaryHeader(
        sample.task.name,
        sample.rows,
        sample.left_out,
        sample.truth_name,
        model.name,
        sample.classes,
        labelled=model.prediction is not None,
        scored=bool(model.scores),
        probabilities=model.probabilities,
        single=model.is_float32,
        pass_fail=model.pass_fail,
        weighted=sample.source.weighted,
        output_range=(float(model.low), float(model.high)),
        truth_range=(float(sample.truth_range[0]), float(sample.truth_range[1])),
        threshold=options.threshold,
        sweep=options.sweep,
        tolerance=options.tolerance.size if options.tolerance else None,
        tolerance_is_share=bool(options.tolerance and options.tolerance.share),
        # Rows left out are counted afresh over all the shards.
        notes=tuple(note.text for note in sample.notes if note.code != "left-out"),
        derivation=model.derivation,
        non_answers=model.non_answers,
        unanswered=model.unanswered,
    )


def _fingerprint(tables: Sequence[Tally], paths: Sequence[Path]) -> str:
    """A hash of the cells; and of the files' names, if cells so few cannot tell shards apart."""
    telling = sum(map(len, tables)) > _TELLING_CELLS
    if not (telling or paths):
        return ""
    digest = hashlib.sha256(b"" if telling else repr([path.resolve() for path in paths]).encode())
    for table in tables:
        for values in (*table.keys.values(), table["rows"]):
            digest.update(values.astype("<i8").tobytes())
    return digest.hexdigest()[:16]

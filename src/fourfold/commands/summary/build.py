"""The scans that make a summary."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fourfold.analyses.labels.selection import Coverage
from fourfold.commands.summary.data import ERROR_SUMS, UNLABELLED, SummaryData, centre_of, grid_of
from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.grid import Grid, Scores
from fourfold.engine.rows import Expr, column
from fourfold.engine.source import Source
from fourfold.engine.tally import Tally, row_sums
from fourfold.errors import InputError
from fourfold.measures import losses
from fourfold.measures.context import Context
from fourfold.tasks.regression.errors import error_sums, miss_size

Tables = dict[str, Tally]

_HUNDREDTHS = tuple(step / 100 for step in range(1, 100))
# Tables with two quantities, or one of many classes, are this many levels coarser.
_TRUTH_BANDS, _ERROR_BANDS, _CHANCE_BANDS = 6, 5, 5
_CLASSES_AT_FULL_SIZE = 8
_DEEPEST_PLACE = 5
# Two shards with more cells than this are never alike by chance.
_TELLING_CELLS = 100


def take(context: Context, paths: Sequence[Path]) -> SummaryData:
    header = _outline(context)
    tables = _TAKERS[header.task](context, header)
    header = replace(header, shards=(_fingerprint(tables, paths),))
    if context.sample.unlabelled and header.task != "binary":
        _require_random_labels(context)
    elif context.sample.unlabelled:
        tables[UNLABELLED] = blank = _unlabelled(context, context.sample.unlabelled)
        header = replace(header, unlabelled=int(blank.total("rows")))
    return SummaryData(header, tables)


def _require_random_labels(context: Context) -> None:
    """A summary of many classes keeps nothing of the rows with no truth."""
    if (coverage := Coverage.of(context)) and (uneven := coverage.selection()):
        raise InputError(
            "The model's answers decided which rows have a label, so a summary would mislead.",
            found=f"a label is less common among the {uneven.sparse_rows:,} {uneven.sparse}",
            fix="label a random sample, or give each labelled row a --weight of 1 over its chance "
            "of a label.",
        )


def _outline(context: Context) -> SummaryHeader:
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
        single=model.single,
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


def _gridded(
    context: Context,
    scores: Scores,
    keys: Mapping[str, Expr],
    sums: Mapping[str, Expr] | None = None,
) -> Tally:
    """By `cell` first. `total` gives the mean of the values in it."""
    return context.source.reduce(
        {"cell": _cell(scores.grid, scores.values), **keys},
        {"total": scores.values, **(sums or {})},
        scores.ends,
    )


def _cell(grid: Grid, values: Expr) -> Expr:
    return lambda rows: grid.cell(rows, values(rows))


def _binary(context: Context, header: SummaryHeader) -> Tables:
    keys = {"positive": column("truth")}
    if context.model.prediction:
        keys["flagged"] = column(context.model.prediction)
    if not header.scored:
        return {"scores": context.source.reduce(keys)}
    kept = [*context.scores.exact_at, *(_HUNDREDTHS if header.probabilities else [0.0])]
    scores = replace(context.scores, grid=grid_of(header), exact_at=kept)
    sums = context.losses if header.probabilities else None
    return {"scores": _gridded(context, scores, {"side": scores.side, **keys}, sums)}


def _unlabelled(context: Context, source: Source) -> Tally:
    """Plain counts, on a grid that is the same for every shard, whatever its range of scores."""
    model, options = context.model, context.options
    keys = {"flagged": column(model.prediction)} if model.prediction else {}
    if model.scores:
        kept = [0.5 if options.threshold is None else options.threshold]
        scores = Scores(column(model.scores[0]), Grid(), model.single, kept)
        keys = {"cell": _cell(scores.grid, scores.values), "side": scores.side, **keys}
    tally = source.reduce(keys, None, scores.ends if model.scores else None)
    return replace(tally, sums=row_sums(tally["rows"]))


def _multiclass(context: Context, header: SummaryHeader) -> Tables:
    model, source = context.model, context.source
    labels = {"truth": column("truth"), "prediction": column(str(model.prediction))}
    tables = {"labels": source.reduce(labels)}
    if not (true_rank := model.true_rank):
        return tables
    keys: dict[str, Expr] = {
        "above": lambda rows: rows.floor(rows.clip(rows[true_rank.above], 0, _DEEPEST_PLACE)),
        "level": lambda rows: rows.floor(rows[true_rank.level]),
    }
    sums: dict[str, Expr] = {}
    if model.probabilities:
        keys["chance_band"] = _cell(Grid(True).coarser(_CHANCE_BANDS), column(true_rank.chance))
        keys["squares_band"] = lambda rows: rows.floor(rows[true_rank.squares] * 32)
        sums = {"chance": column(true_rank.chance), "score_squares": column(true_rank.squares)}
        sums["surprise"] = lambda rows: losses.log_loss(rows, rows[true_rank.chance])
    tables["standing"] = source.reduce(keys, sums)
    grid = grid_of(header).coarser(((len(model.scores) - 1) // _CLASSES_AT_FULL_SIZE).bit_length())
    for code, score in enumerate(model.scores):
        own = {"positive": lambda rows, code=code: rows["truth"] == code}
        tables[f"class{code}"] = _gridded(context, Scores(column(score), grid), own)
    return tables


def _regression(context: Context, header: SummaryHeader) -> Tables:
    truth, grid = column("truth"), grid_of(header)
    sums = error_sums(context, context.predicted, centre_of(header))
    keys = {"band": _cell(Grid().coarser(_ERROR_BANDS), sums["error"])}
    if beyond := sums.get("beyond"):
        keys["too_far"] = lambda rows: beyond(rows) > 0
    sums = {name: sums[name] for name in ERROR_SUMS}
    misses = Scores(miss_size(context.predicted))
    by_size = {"size_cell": _cell(misses.grid, misses.values)}
    return {
        "errors": _gridded(context, Scores(truth, grid.coarser(_TRUTH_BANDS)), keys, sums),
        "truths": _gridded(context, Scores(truth, grid), {}),
        "misses": context.source.reduce(by_size, {"total": misses.values}, misses.ends),
    }


def _graded(context: Context, header: SummaryHeader) -> Tables:
    return {"grades": _gridded(context, Scores(context.predicted, grid_of(header)), {})}


_TAKERS: Mapping[str, Callable[[Context, SummaryHeader], Tables]] = {
    "binary": _binary,
    "multiclass": _multiclass,
    "regression": _regression,
    "graded": _graded,
}


def _fingerprint(tables: Tables, paths: Sequence[Path]) -> str:
    """Of the cells, if they are enough to tell shards apart; else of them and the files' names."""
    telling = sum(map(len, tables.values())) > _TELLING_CELLS
    if not (telling or paths):
        return ""
    found = hashlib.sha256(b"" if telling else repr([path.resolve() for path in paths]).encode())
    for table in tables.values():
        for values in (*table.keys.values(), table["rows"]):
            found.update(values.astype("<i8").tobytes())
    return found.hexdigest()[:16]

"""The scans that make a summary."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fourfold.analysis.errors import error_sums, miss_size, predicted
from fourfold.analysis.labels.selection import Coverage
from fourfold.analysis.study import Study
from fourfold.analysis.summaries.digest import ERROR_SUMS, UNLABELLED, Digest, centre_of, grid_of
from fourfold.errors import InputError
from fourfold.results.summary import Outline
from fourfold.tally import losses
from fourfold.tally.grid import Grid, Scores
from fourfold.tally.rows import Expr, column
from fourfold.tally.source import Source
from fourfold.tally.table import Tally, row_sums

Tables = dict[str, Tally]

_HUNDREDTHS = tuple(step / 100 for step in range(1, 100))
# Tables with two quantities, or one of many classes, are this many levels coarser.
_TRUTH_BANDS, _ERROR_BANDS, _CHANCE_BANDS = 6, 5, 5
_CLASSES_AT_FULL_SIZE = 8
_DEEPEST_PLACE = 5
# Two shards with more cells than this are never alike by chance.
_TELLING_CELLS = 100


def take(study: Study, paths: Sequence[Path]) -> Digest:
    outline = _outline(study)
    tables = _TAKERS[outline.task](study, outline)
    outline = replace(outline, shards=(_fingerprint(tables, paths),))
    if study.sample.unlabelled and outline.task != "binary":
        _require_random_labels(study)
    elif study.sample.unlabelled:
        tables[UNLABELLED] = blank = _unlabelled(study, study.sample.unlabelled)
        outline = replace(outline, unlabelled=int(blank.total("rows")))
    return Digest(outline, tables)


def _require_random_labels(study: Study) -> None:
    """A summary of many classes keeps nothing of the rows with no truth."""
    if (coverage := Coverage.of(study)) and (uneven := coverage.selection()):
        raise InputError(
            "The model's answers decided which rows have a label, so a summary would mislead.",
            found=f"a label is less common among the {uneven.sparse_rows:,} {uneven.sparse}",
            fix="label a random sample, or give each labelled row a --weight of 1 over its chance "
            "of a label.",
        )


def _outline(study: Study) -> Outline:
    sample, model, options = study.sample, study.model, study.options
    return Outline(
        sample.task,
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
        notes=tuple(note for note in sample.notes if not note.startswith("Left out")),
        derivation=model.derivation,
        non_answers=model.non_answers,
        unanswered=model.unanswered,
    )


def _gridded(
    study: Study, scores: Scores, keys: Mapping[str, Expr], sums: Mapping[str, Expr] | None = None
) -> Tally:
    """By `cell` first. `total` gives the mean of the values in it."""
    return study.source.reduce(
        {"cell": _cell(scores.grid, scores.values), **keys},
        {"total": scores.values, **(sums or {})},
        scores.ends,
    )


def _cell(grid: Grid, values: Expr) -> Expr:
    return lambda rows: grid.cell(rows, values(rows))


def _binary(study: Study, outline: Outline) -> Tables:
    keys = {"positive": column("truth")}
    if study.model.prediction:
        keys["flagged"] = column(study.model.prediction)
    if not outline.scored:
        return {"scores": study.source.reduce(keys)}
    kept = [*study.scores.exact_at, *(_HUNDREDTHS if outline.probabilities else [0.0])]
    scores = replace(study.scores, grid=grid_of(outline), exact_at=kept)
    sums = study.losses if outline.probabilities else None
    return {"scores": _gridded(study, scores, {"side": scores.side, **keys}, sums)}


def _unlabelled(study: Study, source: Source) -> Tally:
    """Plain counts, on a grid that is the same for every shard, whatever its range of scores."""
    model, options = study.model, study.options
    keys = {"flagged": column(model.prediction)} if model.prediction else {}
    if model.scores:
        kept = [0.5 if options.threshold is None else options.threshold]
        scores = Scores(column(model.scores[0]), Grid(), model.single, kept)
        keys = {"cell": _cell(scores.grid, scores.values), "side": scores.side, **keys}
    tally = source.reduce(keys, None, scores.ends if model.scores else None)
    return replace(tally, sums=row_sums(tally["rows"]))


def _multiclass(study: Study, outline: Outline) -> Tables:
    model, source = study.model, study.source
    labels = {"truth": column("truth"), "prediction": column(str(model.prediction))}
    tables = {"labels": source.reduce(labels)}
    if not (standing := model.standing):
        return tables
    keys: dict[str, Expr] = {
        "above": lambda rows: rows.floor(rows.clip(rows[standing.above], 0, _DEEPEST_PLACE)),
        "level": lambda rows: rows.floor(rows[standing.level]),
    }
    sums: dict[str, Expr] = {}
    if model.probabilities:
        keys["chance_band"] = _cell(Grid(True).coarser(_CHANCE_BANDS), column(standing.chance))
        keys["squares_band"] = lambda rows: rows.floor(rows[standing.squares] * 32)
        sums = {"chance": column(standing.chance), "score_squares": column(standing.squares)}
        sums["surprise"] = lambda rows: losses.surprise(rows, rows[standing.chance])
    tables["standing"] = source.reduce(keys, sums)
    grid = grid_of(outline).coarser(((len(model.scores) - 1) // _CLASSES_AT_FULL_SIZE).bit_length())
    for code, score in enumerate(model.scores):
        own = {"positive": lambda rows, code=code: rows["truth"] == code}
        tables[f"class{code}"] = _gridded(study, Scores(column(score), grid), own)
    return tables


def _regression(study: Study, outline: Outline) -> Tables:
    truth, grid = column("truth"), grid_of(outline)
    sums = error_sums(study, predicted(study), centre_of(outline))
    keys = {"band": _cell(Grid().coarser(_ERROR_BANDS), sums["error"])}
    if beyond := sums.get("beyond"):
        keys["too_far"] = lambda rows: beyond(rows) > 0
    sums = {name: sums[name] for name in ERROR_SUMS}
    misses = Scores(miss_size(predicted(study)))
    by_size = {"size_cell": _cell(misses.grid, misses.values)}
    return {
        "errors": _gridded(study, Scores(truth, grid.coarser(_TRUTH_BANDS)), keys, sums),
        "truths": _gridded(study, Scores(truth, grid), {}),
        "misses": study.source.reduce(by_size, {"total": misses.values}, misses.ends),
    }


def _graded(study: Study, outline: Outline) -> Tables:
    return {"grades": _gridded(study, Scores(predicted(study), grid_of(outline)), {})}


_TAKERS: Mapping[str, Callable[[Study, Outline], Tables]] = {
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

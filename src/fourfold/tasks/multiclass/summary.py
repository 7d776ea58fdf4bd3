"""The summary of a model of many classes.

`labels` is the confusion matrix. With scores, `standing` holds the rank of each row's true class,
and `class0` onward hold each class's score against the rest. No table has a row's scores together.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.analyses.labels.selection import Coverage
from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.grid import Grid, Scores
from fourfold.engine.rows import ArrayRows, Expr, column
from fourfold.engine.tally import Tally
from fourfold.errors import InputError, option
from fourfold.measures.context import Context
from fourfold.measures.result import Label
from fourfold.prepare.labels import Classes
from fourfold.prepare.sample import Model, TrueClassRank
from fourfold.tasks.multiclass.scores import applicable_losses, is_class, loss_terms
from fourfold.tasks.summaries import (
    ENDS,
    CellValue,
    Layout,
    SavedTable,
    Summarizer,
    Tables,
    added_bands,
    added_sums,
    cell_key,
    paired_classes,
    saved_sums,
    tally_on_grid,
    value_on_grid,
)

_TRUE_RANK = TrueClassRank("chance", "above", "level", "score_squares")
# The true class's probability is kept this many levels coarser than a score.
_CHANCE_BANDS = 5
_SQUARES_BANDS = 32
_CLASSES_AT_FULL_SIZE = 8
# Ranks beyond this share one entry.
_DEEPEST_PLACE = 5
# These need no sum of their own, being exact at an entry's means: the Brier score is linear in
# `chance` and `score_squares`, and top-k accuracy follows from the keys.
_IMPLIED = ("squared", "top_2", "top_3", "top_5")
_LOG_LOSS = "surprise"


class MulticlassSummarizer(Summarizer):
    cannot_answer = ("the cheapest class for each row",)

    def build(self, context: Context, header: SummaryHeader) -> Tables:
        _require_random_labels(context)
        model, source = context.model, context.source
        labels = {"truth": column("truth"), "prediction": context.predicted}
        tables = {"labels": source.reduce(labels)}
        if not model.true_rank:
            return tables
        tables["standing"] = _tally_true_ranks(context, model.true_rank)
        levels = ((len(model.scores) - 1) // _CLASSES_AT_FULL_SIZE).bit_length()
        for code, name in enumerate(model.scores):
            scores = Scores(column(name), self.grid(header).coarser(levels))
            tables[f"class{code}"] = tally_on_grid(source, scores, {"positive": is_class(code)})
        return tables

    def layout(self, header: SummaryHeader) -> Mapping[str, Layout]:
        tables = {"labels": Layout(("truth", "prediction"))}
        if not header.scored:
            return tables
        tables["standing"] = Layout(
            ("above", "level", *("chance_band", "squares_band") * header.probabilities),
            ("chance", "score_squares", _LOG_LOSS) * header.probabilities,
        )
        scores = Layout(("cell", "positive"), ("total",), ENDS)
        return tables | {f"class{code}": scores for code in range(len(header.classes))}

    def model(self, header: SummaryHeader) -> Model:
        model, codes = super().model(header), tuple(range(len(header.classes)))
        if not header.scored:
            return model
        scores = tuple(f"score{code}" for code in codes)
        return replace(model, scores=scores, true_rank=_TRUE_RANK, places=codes)

    def saved_tables(self, header: SummaryHeader, tables: Tables) -> Sequence[SavedTable]:
        labels, model = tables["labels"], self.model(header)
        codes = [CellValue(column(name), values) for name, values in labels.keys.items()]
        saved = [SavedTable(labels, codes, splits=True)]
        if header.scored:
            saved.append(_saved_true_ranks(tables["standing"], model))
        # Split apart, the classes would seem independent of each other, so these do not split.
        for code, name in enumerate(model.scores):
            table = tables[f"class{code}"]
            positive = CellValue(is_class(code), table["positive"])
            saved.append(SavedTable(table, [value_on_grid(column(name), table), positive]))
        return saved

    def damage(self, header: SummaryHeader, tables: Tables) -> str | None:
        sizes = {"truth": len(header.classes), "prediction": len(_answers(header))}
        if all(np.isin(tables["labels"][key], range(size)).all() for key, size in sizes.items()):
            return None
        return "it counts a class that it does not name"

    def merged_classes(
        self, first: SummaryHeader, second: SummaryHeader
    ) -> tuple[Label | None, ...]:
        """A shard may lack a class, unless the class has a column of scores."""
        if first.scored:
            return paired_classes(first, second, "classes")
        own, other = first.classes, second.classes
        return Classes.of([*own, *other], own if set(other) <= set(own) else ()).labels

    def restated(self, header: SummaryHeader, tables: Tables, merged: SummaryHeader) -> Tables:
        """With the merged summary's class codes."""
        table, answers = tables["labels"], Classes.of(_answers(merged), _answers(merged))
        codes = np.array(list(map(answers.code, _answers(header))))
        keys = {name: codes[values] for name, values in table.keys.items()}
        return {"labels": replace(table, keys=keys)}


SUMMARIZER = MulticlassSummarizer()


def _answers(header: SummaryHeader) -> tuple[Label | None, ...]:
    """What each code of a prediction stands for."""
    return (*header.classes, *header.non_answers)


def _require_random_labels(context: Context) -> None:
    """A summary of many classes keeps nothing of the rows with no truth."""
    if (coverage := Coverage.of(context)) and (uneven := coverage.selection()):
        raise InputError(
            "The model's answers decided which rows have a label, so a summary would mislead.",
            found=f"a label is less common among the {uneven.sparse_rows:,} {uneven.sparse}",
            fix=f"label a random sample, or give each labelled row a {option('weight')} of 1 over "
            "its chance of a label.",
        )


def _tally_true_ranks(context: Context, rank: TrueClassRank) -> Tally:
    terms = loss_terms(applicable_losses(context.model), rank)
    keys: dict[str, Expr] = {
        "above": lambda rows: rows.floor(rows.clip(rows[rank.above], 0, _DEEPEST_PLACE)),
        "level": lambda rows: rows.floor(rows[rank.level]),
    }
    sums: dict[str, Expr] = {}
    if context.model.probabilities:
        keys["chance_band"] = cell_key(Grid(True).coarser(_CHANCE_BANDS), column(rank.chance))
        keys["squares_band"] = lambda rows: rows.floor(rows[rank.squares] * _SQUARES_BANDS)
        sums = {"chance": column(rank.chance), "score_squares": column(rank.squares)}
        sums[_LOG_LOSS] = terms.pop(_LOG_LOSS)
    others = {name: term for name, term in terms.items() if name not in _IMPLIED}
    return context.source.reduce(keys | added_bands(others), sums | added_sums(others))


def _saved_true_ranks(table: Tally, model: Model) -> SavedTable:
    terms = loss_terms(applicable_losses(model), _TRUE_RANK)
    means = {name: table[name].astype(float) for name in ("above", "level")}
    sums, values = saved_sums(table, terms), []
    if model.probabilities:
        means |= {name: table[name] / table["weight"] for name in ("chance", "score_squares")}
        sums.append((terms[_LOG_LOSS], table[_LOG_LOSS]))
        values = [CellValue(column(name), means[name]) for name in ("chance", "score_squares")]
    entries = ArrayRows(means.__getitem__)
    implied = (terms[name] for name in _IMPLIED if name in terms)
    sums += [(term, term(entries) * table["weight"]) for term in implied]
    return SavedTable(table, values, sums, splits=True)

"""The summary of a binary model: each class's rows by score and label, with their losses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.grid import Grid, Scores
from fourfold.engine.ranking import in_precision
from fourfold.engine.rows import NO_COLUMNS, Expr, column
from fourfold.engine.source import Source
from fourfold.engine.tally import ROW_SUMS, Tally, row_sums
from fourfold.errors import InputError, option
from fourfold.measures import losses
from fourfold.measures.context import Context
from fourfold.measures.result import Label
from fourfold.measures.spec import BinaryLoss
from fourfold.prepare.labels import side
from fourfold.spec.options import Options
from fourfold.stats.logistic import from_log_odds
from fourfold.tasks.binary.losses import binary_scoring_rules
from fourfold.tasks.summaries import (
    ENDS,
    UNLABELLED,
    CellValue,
    Layout,
    SavedTable,
    Summarizer,
    Tables,
    added_sums,
    cell_ends,
    cell_key,
    cell_means,
    paired_classes,
    saved_sums,
    tally_on_grid,
    value_on_grid,
)

_SCORE = column("score0")
# The sums of the Brier score and the log loss, which every summary of probabilities has.
_LOSSES = ("squared", "surprise")
_HUNDREDTHS = tuple(step / 100 for step in range(1, 100))
_BY_CHANCE = 1e-3


class BinarySummarizer(Summarizer):
    cannot_answer = ("prices that differ by row",)

    def build(self, context: Context, header: SummaryHeader) -> Tables:
        tables = {"scores": self._labelled(context, header)}
        if context.sample.unlabelled:
            tables[UNLABELLED] = _unlabelled(context, context.sample.unlabelled)
        return tables

    def _labelled(self, context: Context, header: SummaryHeader) -> Tally:
        keys = {"positive": column("truth"), **_flag_key(context)}
        if not header.scored:
            return context.source.reduce(keys)
        kept = [*context.scores.exact_at, *(_HUNDREDTHS if header.probabilities else [0.0])]
        scores = replace(context.scores, grid=self.grid(header), exact_at=kept)
        sums: dict[str, Expr] = {}
        if header.probabilities:
            others = dict(context.losses)
            sums = {name: others.pop(name) for name in _LOSSES} | added_sums(others)
        return tally_on_grid(context.source, scores, {"side": scores.side, **keys}, sums)

    def layout(self, header: SummaryHeader) -> Mapping[str, Layout]:
        cell, ends = (("cell", "side"), ENDS) if header.scored else ((), ())
        flagged = ("flagged",) * header.labelled
        sums = ("total",) * header.scored + _LOSSES * header.probabilities
        tables = {"scores": Layout((*cell, "positive", *flagged), sums, ends)}
        if header.unlabelled:
            tables[UNLABELLED] = Layout((*cell, *flagged), (), ends)
        return tables

    def saved_tables(self, header: SummaryHeader, tables: Tables) -> Sequence[SavedTable]:
        table, terms = tables["scores"], _loss_terms()
        values = [CellValue(column("truth"), table["positive"]), *_flags(table)]
        if header.scored:
            values.append(value_on_grid(_SCORE, table))
        sums = [(terms[name], table[name]) for name in _LOSSES if header.probabilities]
        return [SavedTable(table, values, [*sums, *saved_sums(table, terms)], splits=True)]

    def unlabelled(self, header: SummaryHeader, tables: Tables) -> SavedTable | None:
        if not header.unlabelled:
            return None
        table = tables[UNLABELLED]
        values = _flags(table)
        if header.scored:  # only counts are asked of these rows, so no mean was saved
            low, high = cell_ends(table)
            values.append(CellValue(_SCORE, low, (low, high)))
        return SavedTable(table, values)

    def refusal(self, header: SummaryHeader, tables: Tables, options: Options) -> InputError | None:
        """Counts are exact or not given: a threshold must not fall among the scores of one cell."""
        for threshold in _thresholds(options.threshold, options.sweep):
            low, high = cell_ends(tables["scores"])
            [cut] = in_precision([threshold], header.single)
            if (inside := (low < cut) & (cut <= high)).any():
                return InputError(
                    f"The summary cannot count the rows at threshold {threshold}.",
                    found=f"scores from {low[inside][0]} to {high[inside][0]} share one cell",
                    fix=f"use {low[inside][0]}, or summarize the rows again with "
                    f"{option('threshold', threshold)}.",
                )
        return None

    def comparable(
        self, header: SummaryHeader, tables: Tables, other: SummaryHeader, others: Tables
    ) -> tuple[SummaryHeader, Tables]:
        """The shard as plain scores, if the other's are plain and it could be a part of them."""
        beside_plain = other.scored and not other.probabilities
        if not (beside_plain and header.probabilities and not header.derivation):
            return header, tables
        table, signed = tables["scores"], other.output_range[0] < 0
        if not (_within_by_chance(table, others["scores"]) or (signed and _fit_as_logits(table))):
            return header, tables
        header, low = replace(header, probabilities=False), cell_ends(table)[0]
        kept = [*_thresholds(header.threshold, header.sweep), 0.0]
        scores = Scores(lambda rows: low, self.grid(header), header.single, kept)
        places = {"cell": scores.grid.cell(NO_COLUMNS, low), "side": scores.side(NO_COLUMNS)}
        keys, sums = {**table.keys, **places}, {name: table[name] for name in (*ROW_SUMS, "total")}
        return header, {**tables, "scores": Tally(keys, sums, table.maxima).by(*keys)}

    def merged_classes(
        self, first: SummaryHeader, second: SummaryHeader
    ) -> tuple[Label | None, ...]:
        return paired_classes(first, second, "positive", _on_one_side)


SUMMARIZER = BinarySummarizer()


def _flag_key(context: Context) -> dict[str, Expr]:
    return {"flagged": context.predicted} if context.model.prediction else {}


def _flags(table: Tally) -> list[CellValue]:
    return [CellValue(column("prediction"), table["flagged"])] if "flagged" in table.keys else []


def _loss_terms() -> dict[str, Expr]:
    def term(loss: BinaryLoss) -> Expr:
        return lambda rows: loss.of_row(rows, rows["truth"], _SCORE(rows))

    return {rule.sum: term(rule.two_classes) for rule in binary_scoring_rules() if rule.two_classes}


def _unlabelled(context: Context, source: Source) -> Tally:
    """Plain counts, on a grid that is the same for every shard, whatever its range of scores."""
    model, options, keys = context.model, context.options, _flag_key(context)
    if model.scores:
        kept = [0.5 if options.threshold is None else options.threshold]
        scores = Scores(column(model.scores[0]), Grid(), model.is_float32, kept)
        keys = {"cell": cell_key(scores.grid, scores.values), "side": scores.side, **keys}
    tally = source.reduce(keys, None, scores.ends if model.scores else None)
    return replace(tally, sums=row_sums(tally["rows"]))


def _thresholds(threshold: float | None, sweep: Sequence[float]) -> list[float]:
    return [*sweep, *([] if threshold is None else [threshold])]


def _on_one_side(own: Label, other: Label) -> bool:
    """As with 1 and "yes"."""
    return side(own) is not None and side(own) == side(other)


def _within_by_chance(table: Tally, other: Tally) -> bool:
    """Whether so many rows could all lie within 0 to 1, given the share of the other's that do."""
    means = cell_means(other)
    inside = other["rows"][(means >= 0) & (means <= 1)].sum()
    share = (inside + 1) / (other.total("rows") + 2)
    return bool(share ** table.total("rows") >= _BY_CHANCE)


def _fit_as_logits(table: Tally) -> bool:
    """Whether the scores have a lower log loss as log-odds than as probabilities."""
    as_odds = from_log_odds(cell_means(table))
    chances = losses.chance_of_truth(NO_COLUMNS, table["positive"], as_odds)
    as_logits = np.sum(losses.log_loss(NO_COLUMNS, chances) * table["weight"])
    return bool(as_logits < table.total("surprise"))

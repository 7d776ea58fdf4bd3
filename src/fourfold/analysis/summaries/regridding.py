"""A shard of logits that happens to lie within 0 to 1, and so passed for probabilities."""

from dataclasses import replace

import numpy as np

from fourfold.analysis.summaries.digest import Digest, grid_of
from fourfold.analysis.summaries.standing_in import cell_ends, cell_means
from fourfold.formulas.calibration import from_log_odds
from fourfold.inputs.array_rows import ArrayRows
from fourfold.tally import losses
from fourfold.tally.grid import Scores
from fourfold.tally.table import Tally

_BY_CHANCE = 1e-3


def on_one_scale(shard: Digest, other: Digest) -> Digest:
    """The shard as plain scores, if the other's are plain and it could be a part of them."""
    own, theirs = shard.outline, other.outline
    comparable = own.task == theirs.task == "binary" and theirs.scored and not own.derivation
    if not (comparable and own.probabilities and not theirs.probabilities):
        return shard
    table = shard.tables["scores"]
    signed = theirs.output_range[0] < 0
    if not (_within_by_chance(table, other.tables["scores"]) or (signed and _fit_as_logits(table))):
        return shard
    outline = replace(own, probabilities=False)
    low = cell_ends(table)[0]
    kept = [*([] if own.threshold is None else [own.threshold]), *own.sweep, 0.0]
    scores = Scores(lambda rows: low, grid_of(outline), own.single, kept)
    rows = ArrayRows(table.__getitem__)
    keys = {**table.keys, "cell": scores.grid.cell(rows, low), "side": scores.side(rows)}
    sums = {name: one for name, one in table.sums.items() if name not in ("squared", "surprise")}
    return Digest(outline, {**shard.tables, "scores": Tally(keys, sums, table.most).by(*keys)})


def _within_by_chance(table: Tally, other: Tally) -> bool:
    """Whether so many rows could all lie within 0 to 1, given the share of the other's that do."""
    means = cell_means(other)
    inside = other["rows"][(means >= 0) & (means <= 1)].sum()
    share = (inside + 1) / (other.total("rows") + 2)
    return bool(share ** table.total("rows") >= _BY_CHANCE)


def _fit_as_logits(table: Tally) -> bool:
    """Whether the scores have a lower log loss as log-odds than as probabilities."""
    rows = ArrayRows(table.__getitem__)
    chances = losses.chance_of_truth(rows, table["positive"], from_log_odds(cell_means(table)))
    as_logits = np.sum(losses.surprise(rows, chances) * table["weight"])
    return bool(as_logits < table.total("surprise"))

"""Restate a rebalanced test set for production's share of positives."""

from dataclasses import replace

from fourfold.engine.rows import Column, Rows, column
from fourfold.engine.units import Key, totals
from fourfold.errors import InputError, option
from fourfold.prepare.sample import Sample
from fourfold.spec.notes import Note


def restate(sample: Sample, prevalence: float) -> Sample:
    """Reweigh the two classes, keeping the total, so that every figure follows."""
    source = sample.source
    negatives, positives = totals(source, truth=Key(column("truth"), 2))["weight"].tolist()
    if not (negatives and positives):
        raise InputError(
            f"{option('prevalence')} needs both classes in the data.", fix="leave it out."
        )
    total = negatives + positives

    def factor(rows: Rows) -> Column:
        return rows.where(
            rows["truth"], total * prevalence / positives, total * (1 - prevalence) / negatives
        )

    def weight(rows: Rows) -> Column:
        return factor(rows) * rows["weight"] if source.weighted else factor(rows)

    note = (
        f"Restated for {100 * prevalence:.4g}% positives; "
        f"the data holds {100 * positives / total:.3g}%. "
        "Counts are what as many rows would give in production."
    )
    restated = source.assign({"weight": weight})
    return replace(sample, source=restated).noting(Note("restated", note))

"""What a shared report says of itself. Of the full report's notes it keeps the shareable ones."""

from collections.abc import Iterator

from fourfold.errors import plural
from fourfold.render.wording import money, percent
from fourfold.report.result import ReportResult
from fourfold.sharing.binary import price_unit
from fourfold.sharing.cuts import row_prices
from fourfold.sharing.limits import FEWEST_PRICED, FEWEST_ROWS


def notes_on(shared: ReportResult, full: ReportResult) -> Iterator[str]:
    about = full.about
    text = (
        "Shared without rows: tables and charts are thinned, so that none shows fewer than "
        f"{FEWEST_ROWS} rows{f' or {FEWEST_PRICED} prices' * bool(row_prices(full))}."
    )
    kept = [note.text for note in about.coded_notes if note.shareable]
    if others := len(about.notes) - len(kept):
        text += f" The full report also has {plural(others, 'note')} on the data."
    yield text
    yield from kept
    if about.left_out:
        yield f"Left out {plural(about.left_out, 'row')} that could not be measured."
    if about.prevalence is not None:
        yield f"Restated for {percent(about.prevalence)} positives, as in production."
    if about.derivation:
        first, second = about.derivation.columns
        kind = {"confidence": "a label and its confidence", "logits": "two logits"}
        yield f"The score comes from {kind[about.derivation.method]}: {first!r} and {second!r}."
    if hidden := list(_hidden(shared, full)):
        yield f"Not shown: {'; '.join(hidden)}."
    yield from _on_money(shared, full)


def _hidden(shared: ReportResult, full: ReportResult) -> Iterator[str]:
    for column in dict.fromkeys(one.column for one in full.slices):
        shown = sum(one.rows for one in shared.slices if one.column == column)
        if shown < full.rows:
            yield f"{'some' if shown else 'all'} slices of {column!r}"
    if len(shared.periods) < len(full.periods):
        yield "some periods" if shared.periods else "the periods"
    if full.folds and not shared.folds:
        yield "the folds"
    if full.decision and not shared.decision:
        yield "the recommended rule and every cost"


def _on_money(shared: ReportResult, full: ReportResult) -> Iterator[str]:
    exact, shown = full.decision, shared.decision
    if not (exact and shown and exact.row_prices):
        return
    if (exact.cost.value, exact.saving.value) != (shown.cost.value, shown.saving.value):
        unit = money(price_unit(full), full.about.currency)
        yield f"The rule's cost and saving are rounded to {unit}, to hide single prices."

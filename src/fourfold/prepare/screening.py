"""Which rows are evaluated: the split, the rows left out, and those that are refused."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.engine.query import collect
from fourfold.errors import InputError, first_few, plural
from fourfold.io.table import Columns
from fourfold.prepare.profile import Profile, profile_columns, require_finite
from fourfold.prepare.result import SplitChecks
from fourfold.prepare.splits import check_hygiene, mark_training
from fourfold.spec.notes import Note

# Whether it is the positives that pay each price of one class.
_PAID_ON = {
    "price_miss": True,
    "price_caught": True,
    "price_false_alarm": False,
    "price_correct_pass": False,
}
_MOSTLY = 0.8


@dataclass(frozen=True, eq=False)
class Screened:
    found: Profile
    """The usable rows. With a split, its frame has a `training` column."""
    notes: tuple[Note, ...]
    left_out: int
    hygiene: SplitChecks
    unlabelled: Frame | None = None
    """The rows that have no truth, if there are any."""


def screen(read: Columns, requested: Sequence[str], drop: bool) -> Screened:
    frame, notes = read.frame, list[Note]()
    keys = [key for key in requested if key != "id"]
    needed = [key for key in keys if not key.startswith(("truth", "by", "split", *_PAID_ON))]
    if split := "split" in keys:
        frame, note = mark_training(profile_columns(frame, ["split"], read.names))
        notes.append(note)
    hygiene = check_hygiene(frame, {key: read.names[key] for key in requested}, split)
    if split:  # a file often holds no predictions for its training rows
        frame = frame.filter(~(nw.col("training") & _lacks(needed)))
    everything = profile_columns(frame, keys, read.names)
    if not everything.rows:
        raise InputError("The data has no rows.", fix="check the file or the query.")
    found = _complete_rows(everything, needed, drop, notes)
    if "weight" in keys:
        found = _weighed_rows(found, notes)
    for key in needed:
        if key.startswith(("price", "time")):
            require_finite(found, key)
    blank = "truth" in keys and everything.contents["truth"].missing
    unlabelled = frame.filter(nw.col("truth").is_null()) if blank else None
    return Screened(found, tuple(notes), everything.rows - found.rows, hygiene, unlabelled)


def screen_prices(screened: Screened, positive: nw.Expr, drop: bool) -> Screened:
    """A price that only one class pays may be empty in the other, and in training rows."""
    found, notes = screened.found, list(screened.notes)
    for key in filter(found.contents.__contains__, _PAID_ON):
        require_finite(found, key)
        if not found.contents[key].missing:
            continue
        unpaid, price = positive != _PAID_ON[key], nw.col(key).cast(nw.Float64)
        empty = price.is_null().cast(nw.Float64).mean()
        share = collect(found.frame.filter(unpaid).select(empty)).item() or 0.0
        mean = collect(found.frame.select(price.mean())).item() or 0.0
        # A few gaps get a filler that says nothing of the truth; many mark a realised loss.
        filler = 0.0 if share >= _MOSTLY else mean
        unpaid = unpaid | nw.col("training") if "split" in found.contents else unpaid
        filled = nw.when(unpaid & price.is_null()).then(filler).otherwise(price)
        found = profile_columns(
            found.frame.with_columns(filled.alias(key)), found.contents, found.names
        )
        found = _complete_rows(found, [key], drop, notes)
    left_out = screened.left_out + screened.found.rows - found.rows
    return replace(screened, found=found, notes=tuple(notes), left_out=left_out)


def _lacks(keys: Sequence[str]) -> nw.Expr:
    return nw.any_horizontal(nw.col(keys).is_null(), ignore_nulls=False)


def _complete_rows(found: Profile, needed: Sequence[str], drop: bool, notes: list[Note]) -> Profile:
    """Leave out the rows with no truth, and refuse or leave out those that lack anything else."""
    if "truth" in found.contents and (unknown := found.contents["truth"].missing):
        notes.append(_left_out(unknown, "with no truth"))
        found = found.filter(~nw.col("truth").is_null())
        _require_rows(found, f"Column {found.names['truth']!r} is empty.")
    gaps = [key for key in needed if found.contents[key].missing]
    if gaps and not drop:
        role = gaps[0].split("_")[0].rstrip("0123456789")
        fix = "fill them in, or leave them out with --missing drop."
        if role == "prediction":
            fix += " Leaving them out flatters a model that failed to answer: for labels, fill in "
            fix += "words such as 'no answer', and they count as wrong."
        raise found.refuse(gaps[0], nw.col(gaps[0]).is_null(), f"has no {role}", fix)
    if gaps:
        before, lacking = found.rows, first_few(found.names[key] for key in gaps)
        found = found.filter(~_lacks(gaps))
        _require_rows(found, f"No row has a value in {lacking}.")
        notes.append(_left_out(before - found.rows, f"with no value in {lacking}"))
    return found


def _weighed_rows(found: Profile, notes: list[Note]) -> Profile:
    require_finite(found, "weight")
    if found.contents["weight"].low < 0:
        fix = "weights are sampling weights, so make each zero or more."
        raise found.refuse("weight", nw.col("weight") < 0, "has a negative weight", fix)
    if found.contents["weight"].low > 0:
        return found
    kept = found.filter(nw.col("weight") > 0)
    _require_rows(kept, f"Every weight in {found.names['weight']!r} is zero.")
    notes.append(_left_out(found.rows - kept.rows, "of weight zero"))
    return kept


def _left_out(rows: int, which: str) -> Note:
    return Note("left-out", f"Left out {plural(rows, 'row')} {which}.")


def _require_rows(found: Profile, problem: str) -> None:
    if not found.rows:
        raise InputError(
            problem, found="no rows are left to evaluate", fix="check the column's name."
        )

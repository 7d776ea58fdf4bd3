"""Which rows are evaluated: the split, the rows left out, and those that are refused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.errors import InputError, first_few, option, plural
from fourfold.io.table import Columns
from fourfold.prepare.columns import PlannedColumn
from fourfold.prepare.profile import Profile, profile_columns, require_finite
from fourfold.prepare.result import SplitChecks
from fourfold.prepare.splits import check_splits, mark_training
from fourfold.spec.notes import Note


@dataclass(frozen=True, eq=False)
class Screened:
    """The usable rows, and an account of the others."""

    profile: Profile
    """With a split, its frame has a `training` column."""
    notes: tuple[Note, ...]
    left_out: int
    split_checks: SplitChecks
    unlabelled: Frame | None = None
    """The rows that have no truth, if there are any."""


def screen(read: Columns, columns: Mapping[str, PlannedColumn], drop: bool) -> Screened:
    """Hold each column to its role. With `drop`, a row that lacks a needed value is left out."""
    frame, notes = read.frame, list[Note]()
    requests = {key: column.request for key, column in columns.items() if column.role.profiled}
    needed = {key: column for key, column in columns.items() if column.role.needed}
    if split := "split" in columns:
        frame, note = mark_training(
            profile_columns(frame, {"split": requests["split"]}, read.names)
        )
        notes.append(note)
    split_checks = check_splits(frame, {key: read.names[key] for key in columns}, split)
    if split:  # a file often holds no predictions for its training rows
        frame = frame.filter(~(nw.col("training") & _lacks(list(needed))))
    everything = profile_columns(frame, requests, read.names)
    if not everything.rows:
        raise InputError("The data has no rows.", fix="check the file or the query.")
    profile = complete_rows(_labelled_rows(everything, notes), needed, drop, notes)
    if "weight" in columns:
        profile = _weighted_rows(profile, notes)
    for key, column in columns.items():
        if column.role.finite:
            require_finite(profile, key)
    blank = "truth" in columns and everything.contents["truth"].missing
    unlabelled = frame.filter(nw.col("truth").is_null()) if blank else None
    return Screened(profile, tuple(notes), everything.rows - profile.rows, split_checks, unlabelled)


def _lacks(keys: Sequence[str]) -> nw.Expr:
    return nw.any_horizontal(nw.col(keys).is_null(), ignore_nulls=False)


def _labelled_rows(profile: Profile, notes: list[Note]) -> Profile:
    """Leave out the rows with no truth."""
    if "truth" in profile.contents and (unknown := profile.contents["truth"].missing):
        notes.append(_left_out(unknown, "with no truth"))
        profile = profile.filter(~nw.col("truth").is_null())
        _require_rows(profile, f"Column {profile.names['truth']!r} is empty.")
    return profile


def complete_rows(
    profile: Profile, needed: Mapping[str, PlannedColumn], drop: bool, notes: list[Note]
) -> Profile:
    """Refuse the rows that lack a value in these columns, or leave them out and add a note."""
    gaps = [key for key in needed if profile.contents[key].missing]
    if gaps and not drop:
        role = needed[gaps[0]].role.name
        fix = f"fill them in, or leave them out with {option('missing', 'drop')}."
        if role == "prediction":
            fix += " Leaving them out flatters a model that failed to answer: for labels, fill in "
            fix += "words such as 'no answer', and they count as wrong."
        raise profile.refuse(gaps[0], nw.col(gaps[0]).is_null(), f"has no {role}", fix)
    if gaps:
        before, lacking = profile.rows, first_few(profile.names[key] for key in gaps)
        profile = profile.filter(~_lacks(gaps))
        _require_rows(profile, f"No row has a value in {lacking}.")
        notes.append(_left_out(before - profile.rows, f"with no value in {lacking}"))
    return profile


def _weighted_rows(profile: Profile, notes: list[Note]) -> Profile:
    """Refuse negative weights, and leave out the rows of weight zero."""
    require_finite(profile, "weight")
    if profile.contents["weight"].low < 0:
        fix = "weights are sampling weights, so make each zero or more."
        raise profile.refuse("weight", nw.col("weight") < 0, "has a negative weight", fix)
    if profile.contents["weight"].low > 0:
        return profile
    kept = profile.filter(nw.col("weight") > 0)
    _require_rows(kept, f"Every weight in {profile.names['weight']!r} is zero.")
    notes.append(_left_out(profile.rows - kept.rows, "of weight zero"))
    return kept


def _left_out(rows: int, which: str) -> Note:
    return Note("left-out", f"Left out {plural(rows, 'row')} {which}.")


def _require_rows(profile: Profile, problem: str) -> None:
    if not profile.rows:
        raise InputError(
            problem, found="no rows are left to evaluate", fix="check the column's name."
        )

"""The rows of a controlled test, checked: who was in which arm, and what happened to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.engine.query import collect
from fourfold.engine.source import Source
from fourfold.errors import InputError, add, first_few, option
from fourfold.io.opening import scannable
from fourfold.io.table import InputTable
from fourfold.measures.result import Label
from fourfold.prepare.columns import PlannedColumn
from fourfold.prepare.labels import Classes, among, conventional, side
from fourfold.prepare.profile import Profile, quantity
from fourfold.prepare.reading import read_with_codes
from fourfold.prepare.screening import screen
from fourfold.prepare.sourcing import source_of
from fourfold.spec.options import Options

MOST_ARMS = 100


@dataclass(frozen=True, eq=False)
class Experiment:
    """The checked rows of a controlled experiment.

    The source's columns are `arm` (a code), `outcome` (a number) and, with clusters, `unit`.
    """

    source: Source
    arms: Classes
    """The arms' labels, the control first."""
    outcome_name: str
    event: Label | None
    """What a 1 stands for; None where the outcome is numeric."""
    clusters: tuple[int, ...] = ()
    """How many clusters have rows in each arm."""
    whole_clusters: bool = False
    """Each cluster lies in one arm, so it was clusters that were assigned."""
    notes: tuple[str, ...] = ()


def read_experiment(
    table: InputTable, roles: dict[str, Any], control: Any, options: Options
) -> Experiment:
    """Read and check an experiment.

    `roles` holds `arm`, `outcome` and `cluster`, each a column's name, the values, or None.
    """
    if lacking := [option(role) for role in ("arm", "outcome") if roles[role] is None]:
        raise InputError(
            "Say which column holds each row's arm and which holds its outcome.",
            found=f"columns {first_few(table.columns, 40)}" if table.columns else None,
            fix=f"{add(' and '.join(lacking))}.",
        )
    columns = {
        role: PlannedColumn.of(role, value) for role, value in roles.items() if value is not None
    }
    read = scannable(read_with_codes(table, columns, "arm"))
    screened = screen(read, columns, options.missing == "drop")
    profile = screened.profile
    arms, codes = _arms(profile, control)
    outcome, event = _outcome(profile, options.positive)
    frame = profile.frame.with_columns(arm=codes, outcome=outcome)
    clusters = (
        _clusters(frame, arms.labels, read.names["cluster"])
        if "cluster" in columns
        else ((), False)
    )
    source, _ = source_of(
        frame, profile.rows, columns=["arm", "outcome"], in_memory=read.in_memory, seed=options.seed
    )
    merged = (f"Arm {label!r} was read as {first!r}." for label, first in arms.merged)
    notes = (*read.notes, *(note.text for note in screened.notes), *merged)
    return Experiment(source, arms, read.names["outcome"], event, *clusters, notes)


def _arms(profile: Profile, control: Any) -> tuple[Classes, nw.Expr]:
    """The arms, the control first, and the expression for their codes."""
    name, labels = profile.names["arm"], profile.labels("arm", MOST_ARMS)
    if labels is None or len(Classes.of(labels).labels) < 2:
        raise InputError(
            f"Column {name!r} must hold from 2 to {MOST_ARMS} arms.",
            found=f"only {first_few(labels)}" if labels else f"more than {MOST_ARMS} values",
            fix="name the column that says which group each row was assigned to.",
        )
    seen = Classes.of(sorted(labels, key=str))
    code = None if control is None else seen.answer_code(control)
    if code is None:
        raise InputError(
            f"Say which arm in column {name!r} is the control."
            if control is None
            else f"The control {control!r} does not occur in column {name!r}.",
            found=f"arms {first_few(seen.labels, 10)}",
            fix=f"pass the one that went untreated as {option('control')}.",
        )
    arms = Classes.of(sorted(labels, key=str), [seen.labels[code]])
    return arms, arms.coded(profile.frame, "arm", labels)


def _outcome(profile: Profile, positive: Any) -> tuple[nw.Expr, Label | None]:
    """The outcome as a number, and the label that a 1 stands for if it is an event."""
    column, name = profile.contents["outcome"], profile.names["outcome"]
    zero_one = column.probabilities and not column.fractional
    if column.numeric and not zero_one and positive is None:
        return quantity(profile, "outcome"), None
    labels = profile.labels("outcome", MOST_ARMS)
    classes = Classes.of(labels or ())
    if positive is None and labels and conventional(classes.labels):
        events = [label for label in labels if side(label)]
        event = next((label for label in classes.labels if side(label)), "yes")
    elif labels and positive is not None and (code := classes.answer_code(positive)) is not None:
        events = [label for label in labels if classes.code(label) == code]
        event = classes.labels[code]
    else:
        raise InputError(
            f"Column {name!r} is neither numbers nor yes and no."
            if positive is None
            else f"The outcome {positive!r} is not among a few labels in column {name!r}.",
            found=f"labels {first_few(classes.labels)}" if labels else "too many different values",
            fix=f"correct any stray text, or name the outcome to count with {option('positive')}.",
        )
    if column.dtype.is_float():  # an engine will not look for a float among integers
        events = list(map(float, events))
    happened = among(profile, "outcome", events)
    return happened.cast(nw.Float64), event


def _clusters(frame: Frame, arms: Sequence[Label], name: str) -> tuple[tuple[int, ...], bool]:
    """How many clusters have rows in each arm, and whether each lies in one arm only."""
    distinct = nw.col("cluster").n_unique()
    by_arm = dict(collect(frame.group_by("arm").agg(distinct)).rows())
    counts = tuple(int(by_arm[code]) for code in range(len(arms)))
    if min(counts) < 2:
        raise InputError(
            f"Arm {arms[counts.index(1)]!r} holds a single {name!r}, so the effect cannot be told "
            "from whatever else is special about it.",
            fix="assign several clusters to each arm.",
        )
    return counts, sum(counts) == collect(frame.select(distinct)).item()

"""Grades: numbers, or passes and fails, one for each item."""

from collections.abc import Sequence

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.errors import InputError, first_few, in_shell, option
from fourfold.io.names import words
from fourfold.io.table import SLICING, Kind, Request
from fourfold.prepare.columns import MOST_SEARCHED_COLUMNS, ColumnPlan
from fourfold.prepare.labels import among, side, spelling
from fourfold.prepare.profile import Profile, quantity
from fourfold.prepare.reader import Reader
from fourfold.prepare.sample import Model, TaskColumns
from fourfold.spec.options import Options

_GRADES = dict.fromkeys(["pass", "passed", "correct", "right", "ok", "success"], True) | (
    dict.fromkeys(["fail", "failed", "incorrect", "wrong", "failure"], False)
)

_VARIANTS = {"filter", "scorer", "metric", "judge", "grader", "model"}
_REPLICATES = {"sample", "epoch", "seed", "run", "trial", "repeat", "rep", "repetition", "attempt"}
_REPLICATES |= {"replicate", "rollout", "iteration", "generation", "completion", "turn", "step"}
_NUMBERING = {"id", "idx", "index", "no", "num", "number", "n", "i", "k"}
_ITEMS = {"doc", "item", "question", "task", "example", "instance", "problem", "prompt", "sample"}
_SUBJECTS = {"subject", "task", "subtask", "category", "subcategory", "topic", "domain", "subset"}
_SUBJECTS |= {"dataset", "benchmark", "suite"}
_MOST_VARIANTS = 50
_CROSSED = 0.9


class GradedReader(Reader):
    """Reads one grade for each model as Float64; a pass is 1 and a fail 0."""

    def columns(
        self, profile: Profile, plan: ColumnPlan, options: Options, names: Sequence[str]
    ) -> TaskColumns:
        check_one_row_for_each_item(profile, plan)
        columns, models = {}, []
        for name, key in zip(names, plan.with_role("grade"), strict=True):
            column = profile.contents[key]
            if column.dtype == nw.String or options.positive is not None:
                columns[key] = among(profile, key, _passes(profile, key, options)).cast(nw.Float64)
                models.append(Model(name, key, pass_fail=True))
            else:
                columns[key] = quantity(profile, key)
                if column.probabilities and not column.fractional:
                    models.append(Model(name, key, pass_fail=True))
                else:
                    models.append(Model(name, key, low=column.low, high=column.high))
        return TaskColumns(columns, tuple(models))


READER = GradedReader()


def _passes(profile: Profile, key: str, options: Options) -> list[object]:
    """The grades that count as a pass."""
    labels = profile.labels(key, 100) or []
    if options.positive is not None:
        passes = [label for label in labels if spelling(label) == spelling(options.positive)]
        if passes or len(labels) == 1:
            return passes
    else:
        sides = [_GRADES.get(spelling(label), side(label)) for label in labels]
        if sides and None not in sides:
            return [label for label, passed in zip(labels, sides, strict=True) if passed]
    raise InputError(
        f"Column {profile.names[key]!r} holds grades that are neither numbers nor pass and fail.",
        found=first_few(labels) or "more than 100 different texts",
        fix=f"name the grade that counts as a pass with {option('positive')}.",
    )


def check_one_row_for_each_item(profile: Profile, plan: ColumnPlan) -> None:
    """Refuse graded rows where each item occurs once under every value of another column.

    Their mean would mix different measurements. Repeated samples of one item are not that,
    and nor are ids that start again in each subject.
    """
    given = plan.columns.get("id")
    if given and not _repeats(profile):
        return
    grouping = plan.with_role(*SLICING, "cluster")
    apart = [profile.names[key] for key in plan.columns if key not in grouping]
    others = [name for name in plan.other_columns(apart) if _may_explain(name, bool(given))]
    ids = (
        [given.request.value]
        if given
        else [name for name in plan.other_columns([]) if _is_id(name)]
    )
    candidates = {
        f"other{number}": Request(name, Kind.LABEL, "searched")
        for number, name in enumerate(others[:MOST_SEARCHED_COLUMNS])
    }
    sliced = [profile.names[key] for key in plan.with_role("by")]
    for item in ids[:3] if others else ():
        rows = plan.second_look.profile({**candidates, "id": Request(item, Kind.KEY, "id")})
        if rows is None:
            continue
        subjects = [key for key in candidates if _is_subject(rows.names[key], sliced)]
        for key in (key for key in candidates if key not in subjects):
            within = [] if _is_called(rows.names[key], _VARIANTS) else subjects
            if levels := _crossed_levels(rows, key, ["id", *within]):
                raise InputError(
                    f"Each {rows.names['id']!r} has a row for every value of column "
                    f"{rows.names[key]!r}, and their grades must not be averaged.",
                    found=first_few(levels),
                    fix="keep the rows of one value. To compare two, "
                    + (
                        "save each to its own file and use fourfold compare."
                        if in_shell()
                        else "pass ff.compare a table for each."
                    ),
                )


def _repeats(profile: Profile) -> bool:
    """Whether any id occurs twice."""
    return bool(collect(profile.frame.select(nw.col("id").n_unique())).item() < profile.rows)


def _may_explain(name: str, identified: bool) -> bool:
    """Whether a column may be why items repeat.

    Without the user's word on what an item is, only a name such as `filter` is suspect.
    """
    parts = set(words(name))
    if identified:
        return not (parts & _REPLICATES or parts <= _NUMBERING)
    return _is_called(name, _VARIANTS)


def _is_called(name: str, kinds: set[str]) -> bool:
    parts = set(words(name))
    return bool(parts & kinds) and parts <= kinds | {"name", "id", "type"}


def _is_subject(name: str, sliced: list[str]) -> bool:
    return _is_called(name, _SUBJECTS) or (name in sliced and not _is_called(name, _VARIANTS))


def _is_id(name: str) -> bool:
    parts = set(words(name))
    return bool(parts) and parts <= _ITEMS | {"id", "idx", "qid"}


def _crossed_levels(profile: Profile, key: str, item: list[str]) -> list[object]:
    """The column's values, if nearly every item has each of them, equally often."""
    levels = profile.values(key, _MOST_VARIANTS) or {}
    if len(levels) < 2:
        return []
    pairs = profile.frame.drop_nulls(["id", key]).group_by(*item, key).agg(nw.len().alias("rows"))
    ids = pairs.group_by(item).agg(nw.len().alias("levels"), nw.min("rows"), most=nw.max("rows"))
    crossed = (nw.col("levels") > len(levels) / 2) & (nw.col("rows") == nw.col("most"))
    count, share = collect(ids.select(nw.len(), crossed.cast(nw.Float64).mean())).row(0)
    return list(levels) if count > 1 and share >= _CROSSED else []

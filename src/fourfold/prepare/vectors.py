"""Scores of every class in one nested column, unpacked into one column for each class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import narwhals as nw

from fourfold.engine.dialects import Frame, with_elements, with_entries, with_keys_and_values
from fourfold.engine.query import collect
from fourfold.engine.rows import Array
from fourfold.errors import InputError, first_few, option
from fourfold.io.table import Columns, InputTable, Kind, Request
from fourfold.prepare.columns import are_names, has_column, model_key
from fourfold.prepare.labels import Classes
from fourfold.prepare.profile import MOST_CLASSES

# How Spark MLlib stores a vector. A dense one has no size and no indices.
_MLLIB_FIELDS = {"type", "size", "indices", "values"}
_SCORE_FIELDS = ("prob", "probability", "proba", "score", "confidence", "p", "value")

KeyAt = Callable[[int], str]
"""The key for the score at each place."""


def unpacked(read: Columns, key: str, key_at: KeyAt) -> tuple[Columns, dict[str, str | None]]:
    """The columns with one for each class in place of `key`; and their keys, each with its class.

    The class is None where only its place is known.
    """
    frame = read.frame.rename({key: "_packed"})
    frame, labels = _unpack(frame, read.names[key], key_at)
    scores = dict(zip(_keys(key_at, len(labels)), labels, strict=True))
    schema = frame.collect_schema()
    numbers = [nw.col(one).cast(_float_type(schema[one])) for one in scores]
    frame = frame.with_columns(numbers).with_columns(
        nw.when(~nw.col(one).is_nan()).then(nw.col(one)).alias(one) for one in scores
    )
    frame = frame.select(*(name for name in read.frame.collect_schema() if name != key), *scores)
    if read.in_memory:
        frame = frame.collect().lazy()
    names = {name: title for name, title in read.names.items() if name != key}
    return replace(read, frame=frame, names=names | dict.fromkeys(scores, read.names[key])), scores


def score_matrix(
    table: InputTable, scores: Any, classes: Classes, places: Sequence[int]
) -> Array | None:
    """New rows' nested scores as a matrix, each class in its place. None if they are not nested."""
    if isinstance(scores, str):
        if not has_column(table.columns, scores):
            return None
    elif (
        are_names(scores) or isinstance(scores, Mapping) or len(getattr(scores, "shape", [0])) != 1
    ):
        return None
    read = table.read({"scores": Request(scores, Kind.NUMBER, "score")})
    if not read.frame.collect_schema()["scores"].is_nested():
        return None
    read, labels = unpacked(read, "scores", partial(model_key, "score", 0))
    if len(labels) != len(places):
        raise InputError(
            f"The rule needs one score for each of {len(places):,} classes.",
            found=f"{len(labels):,} in each row",
            fix="pass scores laid out as they were for the report.",
        )
    matrix: Array = collect(read.frame.select(*labels)).to_numpy()
    codes = [classes.named_by(label) for label in labels.values()]
    if set(codes) != set(range(len(places))):
        return matrix
    return matrix[:, [codes.index(places.index(place)) for place in range(len(places))]]


def _float_type(dtype: nw.dtypes.DType) -> nw.dtypes.DType:
    return dtype if dtype.is_float() else nw.Float64()


def _keys(key_at: KeyAt, width: int) -> list[str]:
    return list(map(key_at, range(width)))


def _unpack(frame: Frame, name: str, key_at: KeyAt) -> tuple[Frame, Sequence[str | None]]:
    """The frame with a column for each score in `_packed`, and each one's class if it is named."""
    dtype, packed = frame.collect_schema()["_packed"], nw.col("_packed")
    if isinstance(dtype, nw.Map) and dtype.value.is_numeric():
        return _labelled(with_keys_and_values(frame, "_packed", None), name, key_at)
    if isinstance(dtype, nw.Struct):
        fields = dtype.to_schema()
        if {"type", "values"} <= fields.keys() <= _MLLIB_FIELDS:
            return _mllib_vector(frame, name, key_at, dtype)
        if all(one.is_numeric() for one in fields.values()) and "label" not in fields:
            columns = zip(_keys(key_at, len(fields)), map(packed.struct.field, fields), strict=True)
            return frame.with_columns(**dict(columns)), list(fields)
    if isinstance(dtype, nw.List | nw.Array):
        if isinstance(dtype, nw.Array):
            frame = frame.with_columns(packed.cast(nw.List(dtype.inner)))
        if dtype.inner.is_numeric():
            return _positional(frame.with_columns(_values=packed), name, key_at)
        if pair := _label_and_score(dtype.inner):
            return _labelled(with_keys_and_values(frame, "_packed", pair), name, key_at)
    if _label_and_score(dtype):
        raise _only_some_classes(name, "one label and its score in each row")
    raise InputError(
        f"Column {name!r} cannot be used as score.",
        found=f"values of type {str(dtype)[:60]}",
        fix="give a number in each row, or one for each class: as a list, a map from class to "
        "number, or a list of label and score.",
    )


def _label_and_score(dtype: object) -> tuple[str, str] | None:
    """The names of the two fields, if this is a struct of a label and its score."""
    if not isinstance(dtype, nw.Struct) or len(fields := dtype.to_schema()) != 2:
        return None
    numbers = {name.lower(): name for name, one in fields.items() if one.is_numeric()}
    score = next((numbers[name] for name in _SCORE_FIELDS if name in numbers), None)
    return None if score is None else (next(name for name in fields if name != score), score)


def _positional(frame: Frame, name: str, key_at: KeyAt) -> tuple[Frame, Sequence[None]]:
    """Unpack the list `_values`, whose classes are known only by their places."""
    width = _width(frame, nw.col("_values").list.len(), name)
    return with_elements(frame, _keys(key_at, width)), [None] * width


def _mllib_vector(
    frame: Frame, name: str, key_at: KeyAt, dtype: nw.Struct
) -> tuple[Frame, Sequence[None]]:
    """Unpack a Spark MLlib vector, dense or sparse."""
    field = nw.col("_packed").struct.field
    frame = frame.with_columns(_values=field("values"))
    # JSON leaves out the fields that only a sparse vector has.
    if not isinstance(dtype.to_schema().get("indices"), nw.List):
        return _positional(frame, name, key_at)
    width = _width(frame, nw.coalesce(field("size"), nw.col("_values").list.len()), name)
    keys = _keys(key_at, width)
    frame = frame.with_columns(_keys=field("indices").cast(nw.List(nw.String)))
    frame = with_entries(frame, {f"_sparse_{key}": str(place) for place, key in enumerate(keys)})
    dense = nw.col("_keys").is_null()
    scores = {
        key: nw.when(dense).then(nw.col(key)).otherwise(nw.col(f"_sparse_{key}").fill_null(0.0))
        for key in keys
    }
    return with_elements(frame, keys).with_columns(**scores), [None] * width


def _labelled(frame: Frame, name: str, key_at: KeyAt) -> tuple[Frame, Sequence[str]]:
    """Unpack the lists `_keys` and `_values`, whose order may differ from row to row."""
    listed = frame.select("_keys").explode("_keys").drop_nulls()
    counts = collect(listed.group_by("_keys").agg(nw.len()).head(MOST_CLASSES + 1)).sort("_keys")
    _check_width(len(counts), name)
    labels: list[str] = counts["_keys"].to_list()
    if counts["len"].n_unique() > 1 or _width(frame, nw.col("_keys").list.len(), name) != len(
        counts
    ):
        raise _only_some_classes(name, f"rows that list only some of {first_few(labels, 8)}")
    classes = Classes.of(labels)
    labels.sort(key=lambda label: classes.code(label) or 0)
    keys = dict(zip(_keys(key_at, len(labels)), labels, strict=True))
    return with_entries(frame, keys), labels


def _width(frame: Frame, length: nw.Expr, name: str) -> int:
    """The number of scores, which every row that is not empty must have."""
    lengths = frame.select(length=length).filter(nw.col("length") > 0)
    extremes = collect(lengths.select(least=nw.min("length"), most=nw.max("length")))
    least, most = extremes.row(0)
    if least != most:
        raise InputError(
            f"The rows of column {name!r} differ in length.",
            found=f"from {least:,} to {most:,} values",
            fix="give one score for each class in every row.",
        )
    _check_width(most or 0, name)
    return int(most)


def _check_width(width: int, name: str) -> None:
    if not 0 < width <= MOST_CLASSES:
        raise InputError(
            f"Column {name!r} must hold the scores of 1 to {MOST_CLASSES:,} classes.",
            found="more" if width else "none",
            fix="check the column's name.",
        )


def _only_some_classes(name: str, given: str) -> InputError:
    return InputError(
        f"Column {name!r} does not give every class a score in every row.",
        found=given,
        fix="save the scores of all classes (top_k=None in a Hugging Face pipeline), or pass the "
        f"top label as {option('prediction')} and its score as {option('confidence')}.",
    )

"""DuckDB relations and Spark DataFrames, whose rows stay in their engine."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw

from fourfold.errors import InputError, first_few
from fourfold.inputs.reading.labels import BOOLEANS, MOST_LABELS_SURVEYED, absent_labels
from fourfold.inputs.reading.numbers import MISSING_WORDS, PLAIN_NUMBER, WHOLE_NUMBER
from fourfold.inputs.reading.store import ROW, Field, Store, wrong_type
from fourfold.inputs.table import Kind

_ISO_DATE = (
    r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?)?$"
)


class EngineStore(Store):
    """A relation that is only ever queried."""

    def __init__(self, frame: nw.LazyFrame[Any]) -> None:
        self._frame = frame
        self.columns = tuple(frame.columns)

    @property
    def rows(self) -> None:
        return None

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        # Selected natively and quoted, since both engines read a dot in a name as a path.
        native = self._frame.to_native()
        mark = '"' if self._frame.implementation.is_duckdb() else "`"

        def quoted(name: str) -> str:
            return mark + name.replace(mark, mark * 2) + mark

        chosen = [f"{quoted(self.columns[f.position])} AS {quoted(k)}" for k, f in fields.items()]
        frame = native.project(", ".join(chosen)) if mark == '"' else native.selectExpr(*chosen)
        return nw.from_native(frame).lazy()  # type: ignore[no-any-return]


def is_engine(frame: nw.DataFrame[Any] | nw.LazyFrame[Any]) -> bool:
    """Whether these rows live in DuckDB or Spark."""
    return bool(frame.implementation.is_duckdb() or frame.implementation.is_spark_like())


def numbered(frame: nw.LazyFrame[Any], name: str = ROW) -> nw.LazyFrame[Any]:
    """With each row's number, which costs nothing until it is selected."""
    native = frame.to_native()
    if frame.implementation.is_duckdb():
        native = native.project(f'*, row_number() over () AS "{name}"')
    elif is_engine(frame):
        native = native.selectExpr("*", f"monotonically_increasing_id() + 1 AS `{name}`")
    else:
        native = native.with_row_index(name, offset=1)
    return nw.from_native(native).lazy()  # type: ignore[no-any-return]


def first_values(frame: nw.LazyFrame[Any], key: str, most: int = 6) -> list[Any]:
    """A few values of one column, brought out of any engine."""
    return list(frame.select(key).head(most).collect()[key].to_list())


def typed_in_engine(
    frame: nw.LazyFrame[Any], key: str, field: Field
) -> tuple[nw.Expr, tuple[str, ...]]:
    """The expression that gives a column its kind, and notes on what was inferred."""
    dtype, column = frame.collect_schema()[key], nw.col(key)
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        text = column.cast(nw.String).str.strip_chars()
        return _from_text(frame, nw.when(text != "").then(text), field)
    if dtype.is_float():
        return nw.when(~column.is_nan()).then(column), ()
    if dtype.is_decimal():
        return (column if field.kind is Kind.KEY else column.cast(nw.Float64)), ()
    if dtype == nw.Boolean and field.kind is not Kind.TIME:
        return (column.cast(nw.Int32) if field.kind is Kind.NUMBER else column), ()
    is_date = dtype in (nw.Date, nw.Datetime)
    if dtype.is_integer() or (is_date and field.kind in (Kind.TIME, Kind.KEY)):
        return column, ()
    if dtype.is_nested() or field.kind in (Kind.NUMBER, Kind.TIME):
        raise wrong_type(field, dtype)
    return column.cast(nw.String), ()


def _from_text(
    frame: nw.LazyFrame[Any], text: nw.Expr, field: Field
) -> tuple[nw.Expr, tuple[str, ...]]:
    if field.kind is Kind.KEY:
        return text, ()
    given = nw.when(~text.str.to_lowercase().is_in(sorted(MISSING_WORDS))).then(text)
    cells = frame.select(cell=given)

    def unlike(pattern: str) -> list[str]:
        return first_values(cells.filter(~nw.col("cell").str.contains(pattern)), "cell")

    if field.kind is not Kind.NUMBER and not unlike(WHOLE_NUMBER):
        return given.cast(nw.Int64), ()
    if not (others := unlike(PLAIN_NUMBER)):
        return given.cast(nw.Float64), ()
    if field.kind is Kind.LABEL:
        return _labels(frame, text, field)
    if field.kind is Kind.TIME and not (others := unlike(_ISO_DATE)):
        return given.cast(nw.Datetime), ()
    wanted = "date" if field.kind is Kind.TIME else "number"
    raise InputError(
        f"Column {field.title} has text that is not a plain {wanted}.",
        found=first_few(others),
        fix=f"cast the column to a {wanted} type in your query.",
    )


def _labels(
    frame: nw.LazyFrame[Any], text: nw.Expr, field: Field
) -> tuple[nw.Expr, tuple[str, ...]]:
    distinct = frame.select(cell=text).drop_nulls().unique()
    labels = set(first_values(distinct, "cell", MOST_LABELS_SURVEYED))
    absent, notes = absent_labels(labels, field)
    if absent:
        text = nw.when(~text.is_in(sorted(absent))).then(text)
    if {label.lower() for label in labels - absent} <= BOOLEANS:
        return text.str.to_lowercase() == "true", notes
    return text, notes

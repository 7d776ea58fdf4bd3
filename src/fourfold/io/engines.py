"""DuckDB relations and Spark DataFrames, whose rows stay in their engine."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.engine.dialects import quoted, recoded
from fourfold.engine.query import engine_errors
from fourfold.errors import InputError, first_few
from fourfold.io.csv.dates import dates_from_numbers, parse_times
from fourfold.io.csv.labels import BOOLEANS, MOST_DISTINCT_LABELS, are_codes, missing_labels
from fourfold.io.csv.numbers import CELL, MISSING_WORDS, PLAIN_NUMBER, WHOLE_NUMBER
from fourfold.io.store import Field, Store, wrong_type
from fourfold.io.table import SLICING, Kind
from fourfold.io.values import NO_MULTILABEL

_DAY = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"
_ISO_DATE = rf"^{_DAY}([T ]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?)?$"
_ZONE = r" ?(Z|UTC|[-+]\d\d(:?\d\d)?)$"
# Dates in any other spelling are read on the driver, and looked up in the engine.
_MOST_NON_ISO_DATES = 5_000
_DIGITS = "%Y%m%d%H%M%S"


class EngineStore(Store):
    """A relation that is only ever queried."""

    def __init__(self, frame: nw.LazyFrame[Any]) -> None:
        self._frame = frame
        with engine_errors():  # Spark Connect first looks at a query here
            self.columns = tuple(frame.columns)

    @property
    def rows(self) -> None:
        return None

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        frame, native = self._frame, self._frame.to_native()
        chosen = [
            f"{quoted(frame, self.columns[field.position])} AS {quoted(frame, key)}"
            for key, field in fields.items()
        ]
        if frame.implementation.is_duckdb():
            native = native.project(", ".join(chosen))
        else:
            native = _without_user_types(native.selectExpr(*chosen), frame.implementation)
        return nw.from_native(native).lazy()  # type: ignore[no-any-return]


def _without_user_types(spark_frame: Any, implementation: nw.Implementation) -> Any:
    """MLlib's vectors as the structs that they are stored as."""
    from pyspark.sql import types

    remote = implementation.is_pyspark_connect()
    functions = import_module(
        "pyspark.sql.connect.functions" if remote else "pyspark.sql.functions"
    )
    names = [
        one.name for one in spark_frame.schema if isinstance(one.dataType, types.UserDefinedType)
    ]
    structs = {name: functions.unwrap_udt(spark_frame[name]) for name in names}
    return spark_frame.withColumns(structs) if structs else spark_frame


def is_skipped(field: Field, dtype: pl.DataType | nw.dtypes.DType) -> bool:
    """Whether a search of every column passes over this one, which then counts as empty."""
    return field.role == "searched" and (dtype.is_nested() or dtype in (pl.Binary, nw.Binary))


def is_engine(frame: nw.DataFrame[Any] | nw.LazyFrame[Any]) -> bool:
    """Whether these rows live in DuckDB or Spark."""
    return bool(frame.implementation.is_duckdb() or frame.implementation.is_spark_like())


def unusable(field: Field, dtype: pl.DataType | nw.dtypes.DType) -> InputError:
    """The error for a column's type, which names the likely cause if it is lists of labels."""
    error = wrong_type(field, dtype)
    if field.role in ("truth", "prediction") and dtype.is_nested():
        return InputError(error.problem, found=error.found, fix=f"{error.fix} {NO_MULTILABEL}")
    return error


def first_values(frame: nw.LazyFrame[Any], key: str, most: int = 6) -> list[Any]:
    """A few values of one column, brought out of any engine."""
    return list(frame.select(key).head(most).collect(backend="polars")[key].to_list())


def typed_in_engine(
    frame: nw.LazyFrame[Any], key: str, field: Field
) -> tuple[nw.Expr, tuple[str, ...]]:
    """The expression that gives a column its kind, and notes on what was inferred."""
    values, notes = _typed(frame, key, field)
    if field.kind is Kind.TIME:
        cells = frame.select(cell=values)
        if cells.collect_schema()["cell"].is_numeric():
            return _digits_of_dates(cells, values, field) or (values, notes)
    return values, notes


def _typed(frame: nw.LazyFrame[Any], key: str, field: Field) -> tuple[nw.Expr, tuple[str, ...]]:
    dtype, column = frame.collect_schema()[key], nw.col(key)
    if is_skipped(field, dtype):
        return nw.lit(None, nw.Float64), ()
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        text = column.cast(nw.String).str.strip_chars()
        return _from_text(frame, nw.when(text != "").then(text), field)
    if dtype.is_float():
        return nw.when(~column.is_nan()).then(column), ()
    if dtype.is_decimal() or dtype in (nw.Int128, nw.UInt128):
        return column.cast(nw.String if field.kind is Kind.KEY else nw.Float64), ()
    if dtype == nw.Boolean and field.kind is not Kind.TIME:
        return (column.cast(nw.Int32) if field.kind is Kind.NUMBER else column), ()
    if dtype == nw.Datetime and field.kind is Kind.TIME:
        return column, _zone_notes(frame, getattr(dtype, "time_zone", None), field)
    is_date = dtype in (nw.Date, nw.Datetime)
    if dtype.is_integer() or (is_date and field.kind in (Kind.TIME, Kind.KEY)):
        return column, ()
    if dtype.is_nested() and field.role == "score":
        return column, ()
    if dtype.is_nested() or field.kind in (Kind.NUMBER, Kind.TIME):
        raise unusable(field, dtype)
    text = column.cast(nw.String)
    return (
        text.str.replace_all(r"( 00:00:00)?([-+]\d\d(:\d\d)?)?$", "")
        if dtype == nw.Datetime
        else text
    ), ()


def _zone_notes(frame: nw.LazyFrame[Any], zone: str | None, field: Field) -> tuple[str, ...]:
    """A note that names the session's time zone, since neither engine keeps a column's own."""
    if zone and frame.implementation.is_spark_like():  # Narwhals remembers the first that it saw
        zone = frame.to_native().sparkSession.conf.get("spark.sql.session.timeZone")
    if zone is None or zone.removeprefix("Etc/") in ("UTC", "GMT", "Z", "+00:00"):
        return ()
    return (f"Column {field.title} was read in the session's time zone, {zone}.",)


def _from_text(
    frame: nw.LazyFrame[Any], text: nw.Expr, field: Field
) -> tuple[nw.Expr, tuple[str, ...]]:
    if field.kind is Kind.KEY:
        return text, ()
    non_missing = nw.when(~text.str.to_lowercase().is_in(sorted(MISSING_WORDS))).then(text)
    cells = frame.select(cell=non_missing)

    def unlike(pattern: str) -> list[str]:
        return first_values(cells.filter(~nw.col("cell").str.contains(pattern)), "cell")

    others = unlike(PLAIN_NUMBER)
    if not others and not (field.role in SLICING and are_codes(_distinct(cells))):
        whole = field.kind is not Kind.NUMBER and not unlike(WHOLE_NUMBER)
        return non_missing.cast(nw.Int64 if whole else nw.Float64), ()
    if field.kind is Kind.LABEL:
        return _labels(frame, text, field)
    if field.kind is Kind.TIME and (dates := _dates(cells, non_missing, field)):
        return dates
    wanted = "date" if field.kind is Kind.TIME else "number"
    raise InputError(
        f"Column {field.title} has text that is not a plain {wanted}.",
        found=first_few(others),
        fix=f"cast the column to a {wanted} type in your query.",
    )


def _distinct(cells: nw.LazyFrame[Any], most: int = MOST_DISTINCT_LABELS) -> pl.Series:
    dtype = pl.Float64 if cells.collect_schema()["cell"].is_numeric() else pl.String
    return pl.Series("cell", first_values(cells.drop_nulls().unique(), "cell", most), dtype)


def _dates(
    cells: nw.LazyFrame[Any], text: nw.Expr, field: Field
) -> tuple[nw.Expr, tuple[str, ...]] | None:
    """Times on the clock that they were written by, as in a file. None if they are not dates."""

    def local(time: nw.Expr) -> nw.Expr:
        bare = time.str.replace_all(_ZONE, "")
        timed = (
            nw.when(bare.str.contains(":.*:"))
            .then(bare)
            .otherwise(nw.concat_str(bare, nw.lit(":00")))
        )
        return nw.when(time.str.contains(":")).then(timed).otherwise(time)

    cell = nw.col("cell")
    if not first_values(cells.filter(~local(cell).str.contains(_ISO_DATE)), "cell"):
        zones = _distinct(cells.select(cell.str.replace_all(r"^.{10}([T ][\d:.]+)? ?", "")), 100)
        hours = zones.str.extract(r"^([-+]\d\d)").cast(pl.Int64).fill_null(0).to_list()
        if max(hours, default=0) - min(hours, default=0) <= 1:  # one zone, with its summer time
            return local(text).cast(nw.Datetime), ()
    with suppress(InputError):  # whose row numbers would be those of the distinct values
        return _looked_up(cells, text, lambda written: parse_times(written, field, ".", CELL))
    return None


def _digits_of_dates(
    cells: nw.LazyFrame[Any], numbers: nw.Expr, field: Field
) -> tuple[nw.Expr, tuple[str, ...]] | None:
    """Numbers such as 20240325 as dates. A first value of another size spares the scan."""
    if not any(1e6 < first < 1e8 for first in first_values(cells.drop_nulls(), "cell", 1)):
        return None
    return _looked_up(
        cells, numbers.cast(nw.Float64), lambda written: dates_from_numbers(written, "cell", field)
    )


def _looked_up(
    cells: nw.LazyFrame[Any],
    values: nw.Expr,
    parse: Callable[[pl.LazyFrame], tuple[pl.Expr, tuple[str, ...]]],
) -> tuple[nw.Expr, tuple[str, ...]] | None:
    """The distinct values read as a file's are. None if they are too many, or are not dates."""
    written = _distinct(cells, _MOST_NON_ISO_DATES + 1).sort().to_frame()
    if len(written) > _MOST_NON_ISO_DATES:
        return None
    reading, notes = parse(written.lazy())
    times = written.select(reading).to_series()
    if not times.dtype.is_temporal():
        return None
    digits = times.cast(pl.Datetime).dt.strftime(_DIGITS).cast(pl.Int64)
    stamps = recoded(cells, values, dict(zip(written["cell"], digits, strict=True)), nw.Int64)
    return stamps.cast(nw.String).str.to_datetime(_DIGITS), notes


def _labels(
    frame: nw.LazyFrame[Any], text: nw.Expr, field: Field
) -> tuple[nw.Expr, tuple[str, ...]]:
    labels = set(_distinct(frame.select(cell=text)))
    missing, notes = missing_labels(labels, field)
    if missing:
        text = nw.when(~text.is_in(sorted(missing))).then(text)
    if {label.lower() for label in labels - missing} <= BOOLEANS:
        return text.str.to_lowercase() == "true", notes
    return text, notes

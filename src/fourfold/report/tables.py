"""A result's tables as dataframes."""

from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from importlib import import_module
from typing import Any

from fourfold.errors import InputError
from fourfold.measures.result import Estimate
from fourfold.render.wording import label
from fourfold.report.result import About, ReportResult

Columns = dict[str, list[Any]]

_LIBRARIES = ("polars", "pandas")
_ENDS = {"value": "", "low": "_low", "high": "_high"}


def table_names(result: object) -> tuple[str, ...]:
    """The tables that a result holds. One within another part is named like `decision.curve`."""
    return tuple(name for name, _ in _sources(result))


def table(result: object, name: str, library: str) -> Any:
    """One of those tables, as a Polars or a pandas dataframe."""
    sources = dict(_sources(result))
    if name not in sources:
        raise InputError(
            f"There is no table called {name!r}.", fix=f"choose one of {', '.join(sources)}."
        )
    if library not in _LIBRARIES:
        raise InputError(f"Tables cannot be made with {library!r}.", fix="choose polars or pandas.")
    columns = _confusion(result) if name == "confusion" else _columns(sources[name])
    try:
        frames = import_module(library)
    except ModuleNotFoundError:
        raise InputError(f"{library} is not installed.", fix=f"pip install {library}.") from None
    return frames.DataFrame({key: _one_type(values) for key, values in columns.items()})


def _sources(result: object, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each table with its name. They are found by shape, so that a new one needs no listing."""
    for name, part in vars(result).items():
        if isinstance(part, Mapping | tuple):
            first = next(iter(part.values() if isinstance(part, Mapping) else part), None)
            if is_dataclass(first) or (part and name in ("checks", "confusion")):
                yield path + name, part
        elif is_dataclass(part) and not isinstance(part, About | Estimate):
            if name == "counts" or _series(part):
                yield path + name, part
            yield from _sources(part, f"{path}{name}.")


def _series(part: object) -> Columns:
    """The fields that are lists of numbers, side by side, as a curve's are."""
    series = {
        name: list(values)
        for name, values in vars(part).items()
        if isinstance(values, tuple) and values and isinstance(values[0], int | float)
    }
    return series if len(series) > 1 and len(set(map(len, series.values()))) == 1 else {}


def _columns(source: Any) -> Columns:
    if isinstance(source, Mapping):
        rows = [
            {"name": name, **({"status": one} if isinstance(one, str) else _row(one))}
            for name, one in source.items()
        ]
    elif isinstance(source, tuple):
        rows = [_row(one) for one in source]
    elif series := _series(source):
        return series
    else:
        rows = [_row(source)]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def _row(record: object) -> dict[str, Any]:
    """One flat row. An estimate inside it becomes three columns, such as recall and recall_low."""
    fields = vars(record)
    if isinstance(record, ReportResult):
        fields = {name: fields[name] for name in ("rows", "threshold", "counts", "metrics")}
    row: dict[str, Any] = {}
    for name, value in fields.items():
        if name == "metrics":
            for metric, estimate in value.items():
                row |= _flat(metric, estimate)
        elif name == "counts":
            row |= vars(value) if value else {}
        else:
            row |= _flat(name, value)
    return row


def _flat(name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, Estimate):
        return {name + suffix: getattr(value, end) for end, suffix in _ENDS.items()}
    inner = value if isinstance(value, Mapping) else vars(value) if is_dataclass(value) else None
    if inner is None:
        return {name: value}
    return {k: v for key, one in inner.items() for k, v in _flat(f"{name}_{key}", one).items()}


def _confusion(report: Any) -> Columns:
    """A row for each true class. The prefix keeps a class called "truth" from clashing."""
    predicted = zip(report.classes, zip(*report.confusion, strict=True), strict=True)
    return {
        "truth": list(report.classes),
        **{f"predicted {label(name)}": list(cells) for name, cells in predicted},
    }


def _one_type(values: list[Any]) -> list[Any]:
    """Whole and fractional counts share a column, as do the values of different slice columns."""
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) < 2:
        return values
    numbers = all(issubclass(kind, int | float) and kind is not bool for kind in kinds)
    return [None if value is None else float(value) if numbers else str(value) for value in values]

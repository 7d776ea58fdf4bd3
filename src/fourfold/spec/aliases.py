"""The types of what a caller passes. They are structural, so no dataframe library is imported."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, SupportsFloat, TypeAlias


class Values(Protocol):
    """A list, an array, a series or any other collection with one item for each row."""

    def __len__(self) -> int: ...


class Frame(Protocol):
    """A table of pandas, Polars, Arrow, DuckDB or Spark."""

    @property
    def columns(self) -> Any: ...


class Matrix(Protocol):
    """An array, or a sparse matrix, which has no length."""

    @property
    def shape(self) -> Any: ...


class Fitted(Protocol):
    """A fitted scikit-learn-style model."""

    def predict(self, *arguments: Any, **options: Any) -> Any: ...


class Estimator(Protocol):
    """A scikit-learn-style model that is still to be fitted."""

    def fit(self, *arguments: Any, **options: Any) -> Any: ...


class Splitter(Protocol):
    """A scikit-learn-style cross-validator."""

    def split(self, *arguments: Any, **options: Any) -> Any: ...


FilePath: TypeAlias = str | PathLike[str]
Data: TypeAlias = FilePath | Frame | Values
"""A path, a glob, a dataframe, a dict of columns, a list of records, or a list of inputs."""
Column: TypeAlias = str | int | Values
"""A column's name, or the values themselves."""
Columns: TypeAlias = Column | Sequence[Column] | Mapping[Any, Column] | Frame
"""One column, or several: in a list, by name, or side by side in a frame or a 2-D array."""
Models: TypeAlias = Column | Sequence[Columns] | Mapping[str, Columns]
"""The output of each model of a comparison, in a list or by the model's name."""
Features: TypeAlias = Matrix | Values
"""A model's inputs, with a row for each prediction."""
Number: TypeAlias = SupportsFloat | str
"""A number, or text such as "1,500.50", "2%" or "500/day" where that makes sense."""
Price: TypeAlias = SupportsFloat | Column | None
"""One price for every row, a column's name, or a price for each row."""

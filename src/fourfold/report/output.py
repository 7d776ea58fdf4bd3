"""What every result can do: show itself, become JSON, charts and dataframes, and be saved."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, cast, overload

from fourfold.errors import InputError
from fourfold.io.writing import check_destination, write_together
from fourfold.records import recast
from fourfold.report.document import chart_named, charts_of, document_of
from fourfold.report.result import About
from fourfold.report.saving import damaged, from_document, to_document
from fourfold.spec.aliases import FilePath
from fourfold.spec.options import Options
from fourfold.version import __version__

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    from matplotlib.axes import Axes

Method = TypeVar("Method", bound=Callable[..., Any])

SUFFIXES = {".html": "html", ".json": "json", ".md": "markdown", ".txt": "text"}
_OF_DAMAGE = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError),
    *(StopIteration, TypeError, ValueError),
)


@dataclass(frozen=True)
class Origin:
    """Where a result came from. It is no part of the JSON, nor of equality."""

    inputs: tuple[Path, ...] = ()
    """The files that were read, which saving never overwrites."""
    loaded_from: str | None = None
    """For a result that was opened from JSON, the file's name as messages give it."""


NO_FILE = Origin()


def blames_the_file(method: Method) -> Method:
    """Make a method's failure on a loaded result bad input, as the file may have been edited."""

    @wraps(method)
    def guarded(self: "Output", *arguments: Any, **options: Any) -> Any:
        try:
            return method(self, *arguments, **options)
        except _OF_DAMAGE as error:
            name = self.origin.loaded_from
            if name is None or isinstance(error, InputError):
                raise
            raise damaged(name, f"its parts do not fit ({error!r:.80})") from error

    return cast(Method, guarded)


@dataclass(frozen=True, eq=False, repr=False)
class Output:
    """The methods of every result. A result inherits these, and its fields from a plain record."""

    _record: ClassVar[type[Any]]
    """That record's class, whose fields are the keys of the JSON."""

    origin: Origin = field(default=NO_FILE, kw_only=True, repr=False)

    @classmethod
    def of(cls, record: Any, origin: Origin = NO_FILE) -> Self:
        """The result that holds a computed record. For fourfold's own commands."""
        return recast(record, cls, origin=origin)

    @classmethod
    def from_document(cls, saved: Mapping[str, Any], name: str, source: Path) -> Self:
        """The result that a saved document holds. For `load`."""
        opened = cls.of(from_document(cls._record, saved, name), Origin((source,), name))
        blames_the_file(document_of)(opened)  # most damage shows at once
        return opened

    def _plain(self) -> Any:
        """The inverse of `of`: the record alone, with nothing that the JSON lacks."""
        return recast(self, self._record)

    def __eq__(self, other: object) -> bool:
        """Results are equal if their JSON is, so one undefined value equals another."""
        return isinstance(other, Output) and self.to_dict() == other.to_dict()

    def __str__(self) -> str:
        return self.to_text()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For IPython, which shows the report where Python would show the repr."""
        printer.text(self.to_text())

    def _repr_html_(self) -> str:
        """For Jupyter."""
        from fourfold.report.page.html import framed

        return framed(self.to_html())

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON values.

        Returns
        -------
        dict
            `format`, `kind` and every field. What is undefined is None.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0]).to_dict()["counts"]
        {'caught': 1, 'false_alarms': 0, 'missed': 1, 'correct_passes': 1}
        """
        return to_document(self._plain())

    def to_json(self) -> str:
        """The result as strict JSON, which `load` opens in this and every later version.

        Returns
        -------
        str
            The text of `to_dict`.

        Examples
        --------
        >>> import json
        >>> import fourfold as ff
        >>> json.loads(ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0]).to_json())["kind"]
        'report'
        """
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"

    @blames_the_file
    def to_text(self, width: int = 80, colour: bool = False) -> str:
        """The result as the terminal shows it. `print` gives the same.

        Parameters
        ----------
        width
            The longest line, in characters.
        colour
            Whether to use a terminal's colour codes.

        Returns
        -------
        str
            Lines of text.

        Examples
        --------
        >>> import fourfold as ff
        >>> text = ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0]).to_text(width=70)
        >>> max(map(len, text.splitlines())) <= 70
        True
        """
        from fourfold.render.text import to_text

        return to_text(document_of(self), width, colour)

    @blames_the_file
    def to_markdown(self) -> str:
        """A short model card, for a pull request or a wiki.

        Returns
        -------
        str
            The first screen as Markdown, and how the result was made.

        Examples
        --------
        >>> import fourfold as ff
        >>> report = ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0], title="Churn")
        >>> print(report.to_markdown())
        # Churn
        ...
        """
        from fourfold.report.card import to_markdown

        return to_markdown(self)

    @blames_the_file
    def to_html(self) -> str:
        """One page, with every chart, that needs no other file and makes no request.

        Returns
        -------
        str
            A whole HTML document.

        Examples
        --------
        >>> import fourfold as ff
        >>> "<svg" in ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0]).to_html()
        True
        """
        from fourfold.report.page.html import to_html

        return to_html(self)

    @property
    def charts(self) -> tuple[str, ...]:
        """The names that `plot` takes for this result.

        Examples
        --------
        >>> import fourfold as ff
        >>> "roc" in ff.evaluate(truth=[0, 1, 1], score=[0.2, 0.9, 0.4]).charts
        True
        """
        return tuple(charts_of(self))

    @blames_the_file
    def plot(self, name: str, ax: "Axes | None" = None) -> "Axes":
        """Draw one chart with Matplotlib.

        Parameters
        ----------
        name
            One of `charts`.
        ax
            The axes to draw on. A new figure's if left out.

        Returns
        -------
        matplotlib.axes.Axes
            Those drawn on.

        Examples
        --------
        >>> import fourfold as ff
        >>> axes = ff.evaluate(truth=[0, 1, 1], score=[0.2, 0.9, 0.4]).plot("roc")
        >>> axes.figure.savefig("roc.png")
        """
        from fourfold.render.charts.notebook import plot

        return plot(chart_named(self, name), ax)

    @property
    def tables(self) -> tuple[str, ...]:
        """The names that `table` takes for this result.

        Examples
        --------
        >>> import fourfold as ff
        >>> "sweep" in ff.evaluate(truth=[0, 1, 1], score=[0.2, 0.9, 0.4]).tables
        True
        """
        from fourfold.report.tables import table_names

        return table_names(self._plain())

    @overload
    def table(self, name: str = ..., library: Literal["polars"] = ...) -> "pl.DataFrame": ...
    @overload
    def table(self, name: str = ..., *, library: Literal["pandas"]) -> "pd.DataFrame": ...
    @overload
    def table(self, name: str, library: Literal["pandas"]) -> "pd.DataFrame": ...
    @blames_the_file
    def table(self, name: str = "metrics", library: Literal["polars", "pandas"] = "polars") -> Any:
        """One table as a dataframe, with its numbers unrounded.

        Parameters
        ----------
        name
            One of `tables`.
        library
            "polars" or "pandas".

        Returns
        -------
        DataFrame
            Of that library. An estimate within a row is three columns, such as `recall`,
            `recall_low` and `recall_high`.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0]).table("metrics").columns[:5]
        ['name', 'value', 'low', 'high', 'baseline']
        """
        from fourfold.report.tables import table

        return table(self._plain(), name, library)

    def log_to_mlflow(self, prefix: str = "") -> str:
        """Log the metrics, intervals, checks and page to the active MLflow run, or to a new one.

        Parameters
        ----------
        prefix
            A short word, such as "test_", that keeps several results in one run apart.

        Returns
        -------
        str
            The run's id.

        Examples
        --------
        >>> import mlflow
        >>> import fourfold as ff
        >>> run = ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0]).log_to_mlflow("test_")
        >>> mlflow.get_run(run).data.metrics["test_recall"]
        0.5
        """
        from fourfold.report.tracking import log_to_mlflow

        return log_to_mlflow(self, {".html": self.to_html(), ".json": self.to_json()}, prefix)

    def save(self, path: FilePath) -> Path:
        """Write the result to a file: whole or not at all, and never over an input.

        Parameters
        ----------
        path
            Its extension names the format: .html, .json, .md or .txt.

        Returns
        -------
        pathlib.Path
            The file written.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0]).save("report.md").name
        'report.md'
        """
        [target] = save_together(self, [path], self.origin.inputs)
        return target


def save_together(output: Output, paths: Sequence[FilePath], inputs: Sequence[Path]) -> list[Path]:
    """Write every file or none, each in the format that its extension names."""
    targets = [check_destination(path, SUFFIXES, inputs) for path in paths]
    texts = {one: getattr(output, f"to_{SUFFIXES[one.suffix.lower()]}")() for one in targets}
    write_together({one: text.encode() for one, text in texts.items()})
    return targets


def about_run(options: Options, title: str | None) -> About:
    """What a result that rests on no predictions says of how it was made."""
    currency = options.costs.currency if options.costs else None
    return About(__version__, options.level, options.seed, currency=currency, title=title)

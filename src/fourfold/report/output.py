"""What every result can do: show itself, become JSON, charts and dataframes, and be saved."""

import json
from collections.abc import Callable, Sequence
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, cast

from fourfold import __version__
from fourfold.errors import InputError
from fourfold.io.writing import check_destination, write_together
from fourfold.report.result import About
from fourfold.report.saving import damaged, to_document
from fourfold.spec.options import Options

if TYPE_CHECKING:
    from matplotlib.axes import Axes


Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])

SUFFIXES = {".html": "html", ".json": "json", ".md": "markdown", ".txt": "text"}
_OF_DAMAGE = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError),
    *(StopIteration, TypeError, ValueError),
)


def blames_the_file(method: Method) -> Method:
    """A saved result may have been edited in any way, so a failure to use it is bad input."""

    @wraps(method)
    def guarded(self: "Output[Any]", *arguments: Any, **options: Any) -> Any:
        try:
            return method(self, *arguments, **options)
        except _OF_DAMAGE as error:
            if self.loaded_from is None or isinstance(error, InputError):
                raise
            raise damaged(self.loaded_from, f"its parts do not fit ({error!r:.80})") from error

    return cast(Method, guarded)


class Output(Generic[Result]):
    """A facade over a frozen result, whose fields read as this object's own."""

    def __init__(
        self, result: Result, inputs: Sequence[Path] = (), loaded_from: str | None = None
    ) -> None:
        self.result = result
        self.inputs = tuple(inputs)
        self.loaded_from = loaded_from

    def __getattr__(self, name: str) -> Any:
        if name == "result":  # not set yet, while being unpickled
            raise AttributeError(name)
        return getattr(self.result, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *vars(self.result)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Output) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return self.to_text()

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON values: what is undefined is None."""
        return to_document(self.result)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"

    @blames_the_file
    def to_text(self, width: int = 80, colour: bool = False) -> str:
        from fourfold.render.text import to_text
        from fourfold.report.document import document_of

        return to_text(document_of(self.result), width, colour)

    @blames_the_file
    def to_markdown(self) -> str:
        """A short model card."""
        from fourfold.report.card import to_markdown

        return to_markdown(self.result)

    @blames_the_file
    def to_html(self) -> str:
        """One page that needs no other file and makes no request."""
        from fourfold.report.page.html import to_html

        return to_html(self.result)

    def _repr_html_(self) -> str:
        from fourfold.report.page.html import framed

        return framed(self.to_html())

    @property
    def charts(self) -> tuple[str, ...]:
        """The names that `plot` takes for this result."""
        from fourfold.report.document import charts_of

        return tuple(charts_of(self.result))

    @blames_the_file
    def plot(self, name: str, ax: "Axes | None" = None) -> "Axes":
        """Draw one of `charts` on these axes, or on a new figure, and return the axes."""
        from fourfold.render.charts.notebook import plot
        from fourfold.report.document import chart_named

        return plot(chart_named(self.result, name), ax)

    @property
    def tables(self) -> tuple[str, ...]:
        """The names that `table` takes for this result."""
        from fourfold.report.tables import table_names

        return table_names(self.result)

    @blames_the_file
    def table(self, name: str = "metrics", library: Literal["polars", "pandas"] = "polars") -> Any:
        """One of `tables` as a dataframe, with its numbers unrounded."""
        from fourfold.report.tables import table

        return table(self.result, name, library)

    def log_to_mlflow(self, prefix: str = "") -> str:
        """Log the metrics, intervals, checks and page to the active run, or to a new one.

        `prefix`, such as "test_", keeps results in one run apart. Returns the run's id.
        """
        from fourfold.report.tracking import log_to_mlflow

        return log_to_mlflow(
            self.result, {".html": self.to_html(), ".json": self.to_json()}, prefix
        )

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the format that the extension names: whole or not at all, never over an input."""
        [target] = save_together(self, [path], self.inputs)
        return target


def save_together(
    output: Output[Any], paths: Sequence[str | PathLike[str]], inputs: Sequence[Path]
) -> list[Path]:
    """Write every file or none, each in the format that its extension names."""
    targets = [check_destination(path, SUFFIXES, inputs) for path in paths]
    texts = {one: getattr(output, f"to_{SUFFIXES[one.suffix.lower()]}")() for one in targets}
    write_together({one: text.encode() for one, text in texts.items()})
    return targets


def about_run(options: Options, title: str | None) -> About:
    currency = options.costs.currency if options.costs else None
    return About(__version__, options.level, options.seed, currency=currency, title=title)

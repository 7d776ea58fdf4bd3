"""What surrounds a command: a progress bar for long work, and output that may lose its reader."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from threading import Event, Thread
from typing import Any, TextIO

from fourfold.engine.progress import WATCHED, Progress
from fourfold.errors import InputError

# Shorter work shows no bar, and does not pay for loading one.
QUIET_SECONDS = 1.5


class _Output:
    """Standard output, which clears the bar first and outlives a reader such as `head`."""

    def __init__(self, stream: TextIO | None, clear: Callable[[], None]) -> None:
        self._stream, self._clear = stream, clear
        self._error: OSError | None = None  # kept, since Click tries a write and ignores the error

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def write(self, text: str) -> int:
        self._clear()
        if self._stream is None:
            raise InputError("Cannot write to standard output: it is closed.")
        error = self._error = self._error or try_to_write(self._stream, text)
        # With no reader left, carry on, so that the exit code still tells of the requirements.
        if error and not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write to standard output: {error.strerror}.")
        return len(text)


def try_to_write(stream: TextIO, text: str) -> OSError | None:
    """Write and flush, and return any error. A sign that the encoding lacks is escaped."""
    encoding = getattr(stream, "encoding", None) or "utf-8"  # a legacy code page has no rupee sign
    try:
        stream.write(str.encode(text, encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        return error
    return None


@contextmanager
def watched() -> Iterator[None]:
    """The bar goes to standard error, and only if that is a terminal."""
    progress, done = Progress(), Event()
    shown = sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    bar = Thread(target=_show, args=(progress, done), daemon=True)

    def clear() -> None:
        done.set()
        if bar.is_alive():
            bar.join()

    token = WATCHED.set(progress if shown else None)
    if shown:
        bar.start()
    try:
        with redirect_stdout(_Output(sys.stdout, clear)):
            yield
    finally:
        clear()
        WATCHED.reset(token)


def _show(progress: Progress, done: Event) -> None:
    if done.wait(QUIET_SECONDS):
        return
    from rich import console
    from rich import progress as bars

    with bars.Progress(
        "{task.description}",
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Working", total=None)
        while not done.wait(0.1):
            if progress.rows:
                words = f"Pass {progress.scans}, {progress.rows:,} rows"
                # A finished bar would stop its clock, and more passes may follow.
                total = max(progress.total, progress.rows) + 1 if progress.total else None
                bar.update(task, description=words, completed=progress.rows, total=total)
            bar.refresh()

"""Long work at the command line: the bar, Ctrl-C, a closed pipe and a file that breaks midway."""

import os
import signal
import subprocess
import sys
from contextvars import copy_context

import numpy as np
import polars as pl
import pytest
from engine.agreement import assert_same

import fourfold as ff
from fourfold.engine.progress import WATCHED, Progress

pty = pytest.importorskip("pty", reason="needs a POSIX terminal")

ROLES = ["--truth", "truth", "--score", "score"]
# Streams a small file, and goes on scanning it until a line arrives on standard input.
LINGERING = """
import select, sys
from fourfold.report import pipeline as report
from fourfold.cli import main, watching
from fourfold.io import table

table.MOST_ROWS_IN_MEMORY, watching.QUIET_SECONDS, about = 10, 0, report.about

def linger(context):
    while not select.select([sys.stdin], [], [], 0)[0]:
        context.source.reduce({})
    return about(context)

report.about = linger
main()
"""


@pytest.fixture
def file(tmp_path):
    score = np.random.default_rng(0).random(50_000)
    frame = pl.DataFrame({"truth": score + np.roll(score, 1) > 1, "score": score})
    frame.write_parquet(tmp_path / "rows.parquet", row_group_size=5_000)
    return tmp_path / "rows.parquet"


@pytest.fixture
def at_work(file):
    """A report in progress, once its terminal shows a bar; and a way to read the rest of that."""
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", LINGERING, "report", file, *ROLES, "-o", "out.json"]
    with subprocess.Popen(
        command,
        cwd=file.parent,
        env={**os.environ, "TERM": "xterm"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=terminal,
        # A test runner in the background would hand on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        os.close(terminal)

        def read(until=None):
            shown = b""
            try:
                while not (until and until in shown) and (more := os.read(screen, 4096)):
                    shown += more
            except OSError:  # how Linux says that the other end has closed
                pass
            return shown

        assert b"Pass " in read(until=b"%")
        yield process, read
        process.kill()
    os.close(screen)


def test_the_bar_is_cleared_and_stays_out_of_the_report(at_work):
    process, read = at_work
    process.stdin.write(b"\n")
    process.stdin.flush()
    assert read().endswith(b"\x1b[2K")
    report = process.stdout.read()
    assert process.wait() == 0
    assert b"50,000 rows" in report
    assert b"\x1b" not in report


def test_ctrl_c_leaves_no_output_and_no_traceback(at_work, file):
    process, read = at_work
    process.send_signal(signal.SIGINT)
    shown = read()
    assert process.wait() == 130
    assert b"Traceback" not in shown
    assert b"\x1b[?25h" in shown, "the cursor is shown again"
    assert process.stdout.read() == b""
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(("rule", "code"), [("roc_auc>=0.5", 0), ("roc_auc>=0.999", 1)])
def test_a_closed_pipe_leaves_the_exit_code_to_the_requirements(file, rule, code):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "fourfold", "report", file, *ROLES, "--require", rule]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_file_that_breaks_in_the_middle_of_a_scan_is_bad_input(file, monkeypatch):
    monkeypatch.setattr("fourfold.io.table.MOST_ROWS_IN_MEMORY", 10)
    whole = file.read_bytes()
    middle = len(whole) // 2
    file.write_bytes(whole[:middle] + bytes(60_000) + whole[middle + 60_000 :])
    with pytest.raises(ff.InputError, match="Cannot read"):
        ff.evaluate(file, truth="truth", score="score")


def test_counting_rows_for_the_bar_changes_no_figure(predictions, monkeypatch):
    monkeypatch.setattr("fourfold.io.table.MOST_ROWS_IN_MEMORY", 10)
    given = {"truth": "amount", "prediction": "guess", "id": "id", "split": "part", "by": "region"}
    progress, watching = Progress(), copy_context()
    watching.run(WATCHED.set, progress)
    found = watching.run(ff.evaluate, predictions.lazy(), **given)
    assert_same(found, ff.evaluate(predictions.lazy(), **given))
    assert progress.total == len(predictions)

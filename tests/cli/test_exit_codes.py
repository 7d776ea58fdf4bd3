"""Exit 1 means an unmet requirement and nothing else, and a failed run loses no file."""

import errno
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from reference import EXAMPLES

import fourfold as ff
from fourfold.cli import main

CHURN = ["report", str(EXAMPLES / "churn.csv"), "--truth", "churned", "--score", "score"]
ADVISE = ["advise", "--prevalence", "1%"]
SAVED = Path(__file__).parents[1] / "report/saved/format-1"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, capsys.readouterr().err

    return run


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize(
    ("ending", "code"),
    [
        ("advise --prevalence 1% >/dev/full", 2),
        ("--version >&-", 2),
        ("--help >/dev/full 2>/dev/full", 2),
        ("nonsense 2>&-", 2),
        ("--version 2>&-", 0),
        ("--version 2>/dev/full", 0),
    ],
)
def test_a_stream_that_cannot_be_written(ending, code):
    line = f'"$0" -m fourfold {ending}'
    done = subprocess.run(["sh", "-c", line, sys.executable], capture_output=True, check=False)
    assert (done.returncode, b"Traceback" in done.stderr) == (code, False)


@pytest.mark.parametrize("name", ["~no_such_user/a.md", "b" * 300 + ".md", "a\0.md", "loop.md"])
def test_a_name_that_cannot_be_written(run, name):
    Path("loop.md").symlink_to("loop.md")
    code, error = run(*ADVISE, "-o", name)
    assert (code, error.startswith("Error: Cannot write")) == (2, True)


@pytest.mark.parametrize("name", ["~no_such_user/a.json", "b" * 300 + ".json"])
def test_a_saved_name_that_cannot_be_read(name):
    with pytest.raises(ff.InputError, match="Cannot read"):
        ff.load(name)


def test_only_an_ordinary_writable_file_is_replaced(run):
    kept = Path("kept.md")
    kept.write_text("signed off")
    kept.chmod(0o444)
    Path("link.md").symlink_to(kept)
    os.mkfifo("pipe.md")
    for name, why in [("kept", "read-only"), ("link", "read-only"), ("pipe", "not an ordinary")]:
        code, error = run(*ADVISE, "-o", f"{name}.md")
        assert (code, why in error) == (2, True)
    assert kept.read_text() == "signed off"
    kept.chmod(0o600)
    assert run(*ADVISE, "-o", "link.md")[0] == 0
    assert (kept.read_text(encoding="utf-8")[0], kept.stat().st_mode & 0o777) == ("#", 0o600)


def test_a_disk_that_fills_on_the_second_file_leaves_the_first_as_it_was(run, monkeypatch):
    def sync(_, calls=iter([False, True])):  # noqa: B008
        if next(calls):
            raise OSError(errno.ENOSPC, "No space left on device")

    Path("first.md").write_text("old")
    monkeypatch.setattr(os, "fsync", sync)
    code, error = run(*ADVISE, "-o", "first.md", "-o", "second.json")
    assert (code, "No space" in error) == (2, True)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"first.md": "old"}


@pytest.mark.parametrize(
    ("failure", "traced"), [(KeyError, True), (BaseException, True), (MemoryError, False)]
)
def test_a_crash_has_a_code_of_its_own(run, monkeypatch, failure, traced):
    def crash(*_, **__):
        raise failure

    monkeypatch.setattr(ff, "evaluate", crash)
    code, error = run(*CHURN)
    assert (code, "Traceback" in error) == (3, traced)


@pytest.mark.parametrize(
    "edit",
    [
        lambda saved: saved.update(task="ranking"),
        lambda saved: saved.update(balance=None),
        lambda saved: saved["metrics"].pop("recall"),
        lambda saved: saved["metrics"]["recall"].update(low=None),
        lambda saved: saved["curves"]["caught"].pop(),
        lambda saved: saved["checks"].update(drift="fine"),
        lambda saved: saved["decision"].update(rule="guess"),
    ],
)
def test_an_edited_report_is_bad_input_not_a_failed_gate(run, edit):
    saved = json.loads((SAVED / "binary.json").read_text(encoding="utf-8"))
    edit(saved)
    Path("edited.json").write_text(json.dumps(saved))
    code, error = run("report", "edited.json", "--require", "recall>=0")
    assert (code, "is damaged" in error) == (2, True)


@pytest.mark.parametrize("kind", ["binary", "regression", "comparison", "impact"])
def test_no_edit_of_a_saved_result_crashes(run, kind):
    text, chance = (SAVED / f"{kind}.json").read_text(encoding="utf-8"), random.Random(0)
    for _ in range(12):
        holder = saved = json.loads(text)
        key = chance.choice([name for name in saved if name != "format"])
        while isinstance(inner := holder[key], dict | list) and inner and chance.random() < 0.7:
            holder = inner
            key = chance.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
        holder[key] = chance.choice([None, [], {}, "x", 0, -1, 10**400])
        Path("edited.json").write_text(json.dumps(saved))
        code, error = run("report", "edited.json", "--no-rows")
        assert (code in (0, 2), "Traceback" in error) == (True, False)


@pytest.mark.parametrize("price", ["12,5", "15k", "abc", "1,23,456,789", "0,500", "1.500,50", ""])
def test_a_price_that_is_no_number_is_refused(run, price):
    code, error = run(*CHURN, "--miss-cost", price)
    assert (code, repr(price) in error) == (2, True)


@pytest.mark.parametrize("price", ["1234567.5", "1,234,567.5", "12,34,567.5", "1.2345675e6"])
def test_a_price_may_be_grouped(run, price):
    assert run(*CHURN, "--miss-cost", price, "-o", "out.json")[0] == 0
    assert ff.load("out.json").decision.prices["miss"] == 1_234_567.5

"""What the command line loads, and what it leaves as it was."""

import gc
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fourfold.cli import main

PRICED = [
    "advise",
    "--miss-cost",
    "900",
    "--flag-cost",
    "5",
    "--prevalence",
    "1%",
    "--currency",
    "INR",
]


def loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "fourfold", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("arguments", [["--help"], ["report", "--help"], ["impact", "--help"]])
def test_help_loads_no_array_library(arguments):
    loaded = loaded_by(*arguments)
    assert "click" in loaded
    assert not loaded & {"numpy", "polars", "narwhals"}


def test_cattrs_is_loaded_only_for_json():
    assert "cattrs" not in loaded_by(*PRICED)
    assert "cattrs" in loaded_by(*PRICED, "--format", "json")


def test_main_escapes_a_sign_without_changing_the_stream_or_the_process(monkeypatch):
    def state():
        return sys.stdout, sys.stdout.errors, sys.stderr, gc.get_threshold(), dict(os.environ)

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    before = state()
    with pytest.raises(SystemExit) as stop:
        main(PRICED)
    assert (stop.value.code, state()) == (0, before)
    assert rb"\u20b9" in sys.stdout.buffer.getvalue()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_main_leaves_a_failing_stream_pointing_where_it_did(monkeypatch):
    with Path("/dev/full").open("wb", buffering=0) as full:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(full, write_through=True))
        with pytest.raises(SystemExit) as stop:
            main(["--version"])
        assert stop.value.code == 2
        assert os.path.samestat(os.fstat(full.fileno()), Path("/dev/full").stat())

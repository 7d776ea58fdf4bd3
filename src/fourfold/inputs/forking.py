"""Polars' threads do not survive a fork, and a query in the child waits for them for ever."""

import multiprocessing
import os
import threading
import time

import polars as pl

from fourfold.errors import InputError

_IMPORTED_BY = os.getpid()
_WAIT_SECONDS = 0.25
_MOST_IDLE_WAITS = 8


def require_live_threads() -> None:
    """In a child process, refuse if a trivial query neither ends nor has anything ahead of it."""
    if os.getpid() == _IMPORTED_BY and multiprocessing.parent_process() is None:
        return
    probe, idle = threading.Thread(target=_trivial_queries, daemon=True), 0
    probe.start()
    while idle < _MOST_IDLE_WAITS:
        before = time.process_time()
        probe.join(_WAIT_SECONDS)
        if not probe.is_alive():
            return
        idle = idle + 1 if time.process_time() - before < _WAIT_SECONDS / 50 else 0
    raise InputError(
        "This process was forked from one that had used Polars, whose threads a fork loses.",
        fix='start the workers with multiprocessing.get_context("spawn") or with joblib, '
        "or use threads.",
    )


def _trivial_queries() -> None:
    query = pl.LazyFrame({"key": [0, 1, 0]}).group_by("key").len()
    query.collect(engine="in-memory")
    query.collect(engine="streaming")

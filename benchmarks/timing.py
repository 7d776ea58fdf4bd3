"""Time fourfold against its peers, and print the ratios beside their targets."""

import gc
import os
import platform
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from time import perf_counter

Call = Callable[[], object]

_SLOW = 3.0


def best_times(calls: Mapping[str, Call], budget: float = 0.1, most: int = 200) -> dict[str, float]:
    """Each call's best time in seconds.

    Each is warmed up and run again at once, while its memory is still mapped; one that takes
    seconds in its warm-up is run only once. Then the calls take turns, so that a busy moment hits
    all alike, until each has used `budget` seconds.
    """
    gc.disable()
    try:
        best, spent = {}, {}
        for name, call in calls.items():
            first = _seconds(call)
            spent[name] = _seconds(call) if first < max(budget, _SLOW) else first
            best[name] = min(first, spent[name])
        for _ in range(most):
            for name in [name for name, used in spent.items() if used < budget]:
                taken = _seconds(calls[name])
                best[name], spent[name] = min(best[name], taken), spent[name] + taken
    finally:
        gc.enable()
    return best


def _seconds(call: Call) -> float:
    start = perf_counter()
    call()
    return perf_counter() - start


def duration(seconds: float) -> str:
    if seconds < 0.9995e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


@dataclass(frozen=True)
class Result:
    work: str
    rows: int
    ours: float
    peer: str
    theirs: float
    target: float | None
    """How many times as fast as the peer fourfold should be; None where it is only shown."""

    @property
    def missed(self) -> bool:
        return self.target is not None and self.theirs < self.target * self.ours

    def line(self) -> str:
        goal = "" if self.target is None else f"{self.target:g}x"
        cells = [self.work, f"{self.rows:,}", duration(self.ours), self.peer, duration(self.theirs)]
        cells += [f"{self.theirs / self.ours:.2f}x", f"{goal} **missed**" if self.missed else goal]
        return f"| {' | '.join(cells)} |"


def print_table(results: Iterable[Result], packages: Iterable[str] = ()) -> list[Result]:
    """Print a Markdown table, each row as it is measured. Returns the misses."""
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", *packages))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()},")
    print(f"{versions}\n")
    print("| work | rows | fourfold | peer | its time | times as fast | target |")
    print("|---|--:|--:|---|--:|--:|---|")
    judged = []
    for result in results:
        print(result.line(), flush=True)
        judged += [result] if result.target is not None else []
    misses = [result for result in judged if result.missed]
    print(f"\n{len(judged) - len(misses)} of {len(judged)} targets met.")
    return misses

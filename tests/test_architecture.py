"""Rules of the design that import-linter cannot state."""

import ast
import subprocess
import sys
import tomllib
from collections import defaultdict

import pytest
from reference import EXAMPLES, ROOT

from fourfold.tasks.registry import TASKS

SOURCE = ROOT / "src/fourfold"
# The stand-in has scikit-learn's vocabulary, in which "binary" is a way to average.
FILES = [path for path in SOURCE.rglob("*.py") if path.relative_to(SOURCE).parts[0] != "metrics"]


def branches_on_a_task(code):
    """The lines that compare with a task's name, match on one, or look something up by one."""

    def names_a_task(*nodes):
        inside = (one for node in nodes if node for one in ast.walk(node))
        return any(isinstance(one, ast.Constant) and one.value in TASKS for one in inside)

    return [
        node.lineno
        for node in ast.walk(ast.parse(code))
        if (isinstance(node, ast.Compare | ast.pattern) and names_a_task(node))
        or (isinstance(node, ast.Dict) and names_a_task(*node.keys))
        or (isinstance(node, ast.Subscript) and getattr(node.slice, "value", None) in list(TASKS))
    ]


@pytest.mark.parametrize(
    "code",
    ['task == "binary"', 'task in ("graded", x)', '{"regression": f}[task]', 'TASKS["binary"]'],
)
def test_a_branch_on_a_task_is_seen(code):
    assert branches_on_a_task(code) == [1]


def test_nothing_outside_tasks_branches_on_a_tasks_name():
    outside = (path for path in FILES if path.relative_to(SOURCE).parts[0] != "tasks")
    lines = {path: branches_on_a_task(path.read_text(encoding="utf-8")) for path in outside}
    assert not {path: each for path, each in lines.items() if each}


def test_no_name_is_given_to_two_classes():
    homes = defaultdict(list)
    for path in FILES:
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(path)
    assert not [name for name, paths in homes.items() if paths[1:]]


# The libraries are loaded first, as some change global state themselves when they are imported.
STATE = """
import csv, decimal, gc, locale, logging, os, random, signal, sys, threading, warnings
import cattrs, matplotlib.figure, narwhals, numpy as np, polars as pl, rich.console, scipy.special

def state():
    return {
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "warnings": list(warnings.filters),
        "NumPy": (np.geterr(), np.get_printoptions(), np.random.get_state()[1].tobytes()),
        "random": random.getstate(),
        "Polars": pl.Config.state(),
        "Matplotlib": repr(dict.copy(matplotlib.rcParams)),
        "csv": (csv.field_size_limit(), csv.list_dialects()),
        "decimal": repr(decimal.getcontext()),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "locale": locale.setlocale(locale.LC_ALL),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "signals": signal.getsignal(signal.SIGINT),
        "interpreter": (sys.getrecursionlimit(), list(sys.path), sys.excepthook, sys.stdout),
        "threads": threading.active_count(),
    }

before = state()
import fourfold as ff

columns = {"truth": "fraud", "score": "score"}
report = ff.evaluate(sys.argv[1], **columns, costs=ff.Costs(miss=900, flag=5, currency="INR"))
report.to_text(), report.to_json(), report.to_html(), report.without_rows().table()
ff.summarize(sys.argv[1], **columns).report()
ff.audit(accuracy="97%", prevalence="4%").to_markdown()
ff.metrics.roc_auc_score([0, 1], [0.2, 0.4])
sys.exit(", ".join(name for name, now in state().items() if now != before[name]) or None)
"""


def test_importing_and_calling_change_no_global_state():
    command = [sys.executable, "-c", STATE, EXAMPLES / "fraud.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_import_linter_keeps_every_task_from_the_others():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    contracts = settings["tool"]["importlinter"]["contracts"]
    apart = [set(one["modules"]) for one in contracts if one["type"] == "independence"]
    assert {f"fourfold.tasks.{name}" for name in TASKS} in apart

"""What a user's editor and type checker see."""

import ast
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import fourfold as ff

PRELUDE = """
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import fourfold as ff

class Model:
    def fit(self, X: Any, y: Any) -> "Model": return self
    def predict(self, X: Any) -> Any: return X

X, y, frame = np.zeros((4, 2)), [0, 1, 0, 1], pl.DataFrame()
costs = ff.Costs(miss="amount", flag=np.float32(3), currency="INR")
report = ff.evaluate(frame.lazy(), truth="y", score=X, by=["a", "b"], costs=costs, capacity="2%")
comparison = ff.compare(Path("a.csv"), truth=frame["y"], score={"old": "a", "new": ["b", "c"]})
summary = ff.summarize([frame, frame], truth="y", prediction="p", sweep=[0.1, 0.3])
"""
TYPES = {
    "report": "Report",
    "report.metrics": "Mapping[str, Estimate]",
    "report.metrics['recall'].low": "float",
    "report.counts": "FourCounts | None",
    "report.decision": "Decision | None",
    "report.calibration": "Calibrator | None",
    "report.findings": "tuple[Finding, ...]",
    "report.slices[0]": "Slice",
    "report.without_rows().require('recall>0.5')": "Report",
    "report.table('sweep')": "DataFrame",
    "comparison.models['old']": "Report",
    "comparison.with_words(title='May').winner": "str | None",
    "(summary + summary).report(threshold=0.3)": "Report",
    "ff.evaluate(truth=y, model=Model(), X=X).rows": "int",
    "ff.cross_validate(Model(), X, y, time=y)": "Report",
    "ff.cross_validate([Model(), Model()], X, y)": "Comparison",
    "ff.cross_validate({'a': Model(), 'b': Model()}, X, y, cv=3)": "Comparison",
    "ff.audit(accuracy='97%', rows=1000).contradiction": "str | None",
    "ff.advise(prevalence=0.02).break_even": "float | None",
    "ff.impact(frame, arm='g', outcome='y', control=0).effects": "tuple[Effect, ...]",
    "ff.load('a.json', ff.Audit)": "Audit",
    "ff.load('a.json')": "Report | Comparison | Audit | Advice | Impact | Summary",
    "ff.metrics.log_loss(y, X)": "float",
}
MISTAKES = {
    "report.metricz": "attr-defined",
    "ff.evalute": "attr-defined",
    "ff.compare(truht='y')": "call-arg",
    "ff.evaluate(y, y)": "call-arg",
    "ff.evaluate(task='binry')": "arg-type",
    "ff.evaluate(costs={'miss': 5})": "arg-type",
    "ff.summarize(by='region')": "call-arg",
    "summary.report(weight='w')": "call-arg",
    "ff.cross_validate(Model(), X, y, fold='f')": "call-overload",
    "ff.audit(accuracy=[0.9])": "arg-type",
    "ff.Costs(mis=5)": "call-arg",
    "report.rows = 5": "misc",
}


def test_strict_mypy_knows_the_results_and_catches_mistakes(tmp_path):
    pytest.importorskip("mypy", reason="mypy is not installed; it comes with the dev extra")
    lines = [*PRELUDE.splitlines(), *(f"reveal_type({one})" for one in TYPES), *MISTAKES]
    (tmp_path / "script.py").write_text("\n".join(lines))
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = True\nfollow_imports = silent\n"
        f"mypy_path = {Path(ff.__file__).parents[1]}\n"
        # These are slow to read, and no type above comes from them.
        "[mypy-pyspark.*,mlflow.*,sklearn.*,scipy.*,matplotlib.*,duckdb.*]\nfollow_imports = skip\n"
    )
    command = [sys.executable, "-m", "mypy", "script.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    revealed = {
        lines[int(line) - 1].removeprefix("reveal_type(")[:-1]: re.sub(r"(\w+\.)+(?=\w)", "", name)
        for line, name in re.findall(r':(\d+): note: Revealed type is "(.*)"', said)
    }
    errors = re.findall(r"script.py:(\d+): error: .*\[([\w-]+)\]$", said, re.M)
    assert revealed == TYPES, said
    assert {lines[int(line) - 1]: code for line, code in errors} == MISTAKES, said


def test_a_type_checker_sees_the_names_that_are_exported():
    package = files("fourfold")
    assert package.joinpath("py.typed").is_file()
    imported = {
        name.asname: node.module
        for node in ast.walk(ast.parse(package.joinpath("__init__.py").read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom)
        for name in node.names
        if name.asname not in (None, "metrics", "__version__")
    }
    assert imported == {name: getattr(ff, name).__module__ for name in ff.__all__}

"""The declaration of `fourfold demo`, and its simulated payments."""

from collections.abc import Sequence
from typing import Any

from fourfold.spec.commands import Command
from fourfold.spec.costs import Costs

_ROWS = 20_000
_PREVALENCE = 0.005
_SEPARATION = 2.4


def _run(files: Sequence[str], arguments: dict[str, Any]) -> Any:
    import numpy as np

    from fourfold.report.evaluate import evaluate

    generator = np.random.default_rng(0)
    fraud = generator.random(_ROWS) < _PREVALENCE
    evidence = _SEPARATION * (generator.normal(_SEPARATION * fraud) - _SEPARATION / 2)
    score = 1 / (1 + np.exp(-evidence) * (1 - _PREVALENCE) / _PREVALENCE)
    return evaluate(
        {"fraud": fraud.astype(int), "score": score},
        truth="fraud",
        score="score",
        costs=Costs(miss=15_000, flag=300, currency="INR"),
        title="Simulated payments",
        positive_name="fraud",
    )


COMMAND = Command("demo", "Report on a simulated fraud model. Needs no file.", run=_run)

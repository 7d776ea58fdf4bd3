"""fourfold demo"""

from typing import Any

import click

from fourfold.cli.delivering import deliver
from fourfold.cli.options import shared

_ROWS = 20_000
_PREVALENCE = 0.005
_SEPARATION = 2.4


@click.command("demo", params=[*shared("form output")])
def command(**given: Any) -> None:
    """Report on a simulated fraud model. Needs no file."""
    import numpy as np

    from fourfold import Costs, evaluate

    generator = np.random.default_rng(0)
    fraud = generator.random(_ROWS) < _PREVALENCE
    evidence = _SEPARATION * (generator.normal(_SEPARATION * fraud) - _SEPARATION / 2)
    score = 1 / (1 + np.exp(-evidence) * (1 - _PREVALENCE) / _PREVALENCE)
    report = evaluate(
        {"fraud": fraud.astype(int), "score": score},
        truth="fraud",
        score="score",
        costs=Costs(miss=15_000, flag=300, currency="INR"),
        title="Simulated payments",
        positive_name="fraud",
    )
    deliver(report, given)

"""Log a result to MLflow."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any

from fourfold.errors import InputError, missing_extra

_ENDS = {"value": "", "low": "_low", "high": "_high", "baseline": "_baseline"}
_LONGEST_NAME = 80


def log_to_mlflow(result: Any, files: Mapping[str, str], prefix: str) -> str:
    """Log a result's numbers, its checks and `files` (text by suffix). Returns the run's id."""
    try:
        import mlflow
    except ModuleNotFoundError:
        raise missing_extra("mlflow", "mlflow") from None
    if len(prefix) > _LONGEST_NAME or not re.fullmatch(r"(\w[\w. -]*/)*(\w[\w. -]*)?", prefix):
        raise InputError(
            f"MLflow cannot take the prefix {prefix!r}.", fix="use a short word, such as 'test_'."
        )
    numbers = {
        prefix + name: float(value) for name, value in _numbers(result) if math.isfinite(value)
    }
    tags = {
        f"{prefix}check/{code}": status for code, status in getattr(result, "checks", {}).items()
    }
    tags |= {f"{prefix}verdict": result.verdict} if hasattr(result, "verdict") else {}
    active = mlflow.active_run()
    with nullcontext(active) if active else mlflow.start_run() as run:
        mlflow.log_metrics(numbers)
        mlflow.set_tags({"fourfold_version": result.about.version, **tags})
        for suffix, text in files.items():
            mlflow.log_text(text, f"{prefix}fourfold{suffix}")
        return str(run.info.run_id)


def _numbers(result: Any) -> Iterator[tuple[str, float]]:
    for name in ("rows", "threshold"):
        if (value := getattr(result, name, None)) is not None:
            yield name, value
    if counts := getattr(result, "counts", None):
        yield from vars(counts).items()
    for name, estimate in getattr(result, "metrics", {}).items():
        yield from _ends(name, estimate)
    if decision := getattr(result, "decision", None):
        yield from _ends("decision/cost", decision.cost)
        yield from _ends("decision/saving", decision.saving)
        if decision.threshold is not None:
            yield "decision/threshold", decision.threshold
    models = _names(list(getattr(result, "models", ())))
    for model, folder in models.items():
        yield from ((f"{folder}/{name}", value) for name, value in _numbers(result.models[model]))
    for row in getattr(result, "differences", ()):
        yield from _ends(f"{models[row.model]}/difference/{row.metric}", row)
    effects = getattr(result, "effects", ())
    for effect, folder in zip(effects, _names([one.arm for one in effects]).values(), strict=True):
        yield from _ends(f"{folder}/effect", effect)


def _ends(name: str, estimate: object) -> Iterator[tuple[str, float]]:
    return ((name + suffix, getattr(estimate, end, math.nan)) for end, suffix in _ENDS.items())


def _names(labels: list[Any]) -> dict[Any, str]:
    """A name for each label, in the few signs that MLflow allows. Any alike are numbered."""
    names = [re.sub(r"[^\w -]|^$", "_", str(one))[:_LONGEST_NAME] for one in labels]
    if len(set(names)) < len(names):
        names = [f"{name}_{place}" for place, name in enumerate(names, 1)]
    return dict(zip(labels, names, strict=True))

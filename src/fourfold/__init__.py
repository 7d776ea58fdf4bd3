"""fourfold tells the truth about a model's predictions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.version import __version__ as __version__

if TYPE_CHECKING:
    from fourfold.api.advise import advise
    from fourfold.api.audit import audit
    from fourfold.api.compare import Comparison, compare
    from fourfold.api.cross_validate import cross_validate
    from fourfold.api.evaluate import evaluate
    from fourfold.api.impact import impact
    from fourfold.api.loading import load
    from fourfold.api.report import Report
    from fourfold.api.summary import Summary, summarize
    from fourfold.inputs.costs import Costs

__all__ = [
    "Comparison",
    "Costs",
    "InputError",
    "Report",
    "Summary",
    "advise",
    "audit",
    "compare",
    "cross_validate",
    "evaluate",
    "impact",
    "load",
    "summarize",
]

# Names load on first use, so that `fourfold --help` and `fourfold.metrics` start at once.
_HOMES = {
    "Comparison": "api.compare",
    "Costs": "inputs.costs",
    "Report": "api.report",
    "Summary": "api.summary",
    "load": "api.loading",
    "summarize": "api.summary",
}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("fourfold.metrics")
    if name not in __all__:
        raise AttributeError(f"module 'fourfold' has no attribute {name!r}")
    return getattr(import_module(f"fourfold.{_HOMES.get(name, f'api.{name}')}"), name)


def __dir__() -> list[str]:
    return __all__

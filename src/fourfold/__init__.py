"""fourfold tells the truth about a model's predictions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.version import __version__ as __version__

if TYPE_CHECKING:
    from fourfold.commands.advise.api import advise
    from fourfold.commands.audit.api import audit
    from fourfold.commands.compare.api import Comparison, compare
    from fourfold.commands.crossval.api import cross_validate
    from fourfold.commands.impact.api import impact
    from fourfold.commands.loading import load
    from fourfold.commands.summary.api import Summary, summarize
    from fourfold.report.evaluate import evaluate
    from fourfold.report.report import Report
    from fourfold.spec.costs import Costs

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
    "Comparison": "commands.compare.api",
    "Costs": "spec.costs",
    "Report": "report.report",
    "Summary": "commands.summary.api",
    "advise": "commands.advise.api",
    "audit": "commands.audit.api",
    "compare": "commands.compare.api",
    "cross_validate": "commands.crossval.api",
    "evaluate": "report.evaluate",
    "impact": "commands.impact.api",
    "load": "commands.loading",
    "summarize": "commands.summary.api",
}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("fourfold.metrics")
    if name not in __all__:
        raise AttributeError(f"module 'fourfold' has no attribute {name!r}")
    return getattr(import_module(f"fourfold.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

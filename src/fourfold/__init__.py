"""fourfold tells the truth about a model's predictions.

`evaluate` reports on one model, `compare` on several, and `cross_validate` across folds. `audit`
tests a quoted figure, `advise` chooses a metric, `impact` measures a controlled test, `summarize`
reduces a shard to sums, and `load` opens any saved result.

Examples
--------
>>> import fourfold as ff
>>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
>>> report.metrics["roc_auc"].value
0.75
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fourfold.errors import InputError as InputError
from fourfold.version import __version__ as __version__

if TYPE_CHECKING:
    from fourfold import metrics as metrics
    from fourfold.analyses.calibration.calibrator import Calibrator as Calibrator
    from fourfold.analyses.decision.applying import Decision as Decision
    from fourfold.analyses.decision.result import Alternative as Alternative
    from fourfold.analyses.folds.result import Fold as Fold
    from fourfold.analyses.folds.result import Folds as Folds
    from fourfold.analyses.slices.result import Gap as Gap
    from fourfold.analyses.slices.result import Slice as Slice
    from fourfold.analyses.thresholds.result import Curves as Curves
    from fourfold.analyses.thresholds.result import SweepRow as SweepRow
    from fourfold.analyses.thresholds.result import TopRow as TopRow
    from fourfold.analyses.time.result import Drift as Drift
    from fourfold.checks.result import Finding as Finding
    from fourfold.checks.result import Requirement as Requirement
    from fourfold.commands.advise.api import Advice as Advice
    from fourfold.commands.advise.api import advise as advise
    from fourfold.commands.audit.api import Audit as Audit
    from fourfold.commands.audit.api import audit as audit
    from fourfold.commands.compare.api import Comparison as Comparison
    from fourfold.commands.compare.api import compare as compare
    from fourfold.commands.compare.result import Difference as Difference
    from fourfold.commands.crossval.api import cross_validate as cross_validate
    from fourfold.commands.impact.api import Impact as Impact
    from fourfold.commands.impact.api import impact as impact
    from fourfold.commands.impact.result import Effect as Effect
    from fourfold.commands.loading import load as load
    from fourfold.commands.summary.api import Summary as Summary
    from fourfold.commands.summary.api import summarize as summarize
    from fourfold.measures.result import Estimate as Estimate
    from fourfold.measures.result import FourCounts as FourCounts
    from fourfold.report.evaluate import evaluate as evaluate
    from fourfold.report.report import Report as Report
    from fourfold.report.result import About as About
    from fourfold.spec.costs import Costs as Costs
    from fourfold.tasks.classification.result import Balance as Balance
    from fourfold.tasks.classification.result import ClassRow as ClassRow
    from fourfold.tasks.classification.result import Mixup as Mixup
    from fourfold.tasks.regression.result import WorstRow as WorstRow
else:
    # Names load on first use, so that `fourfold --help` and `fourfold.metrics` start at once.
    # A type checker must not see this `__getattr__`, or it would accept any name.
    _EXPORTS = {
        "analyses.calibration.calibrator": "Calibrator",
        "analyses.decision.applying": "Decision",
        "analyses.decision.result": "Alternative",
        "analyses.folds.result": "Fold Folds",
        "analyses.slices.result": "Gap Slice",
        "analyses.thresholds.result": "Curves SweepRow TopRow",
        "analyses.time.result": "Drift",
        "checks.result": "Finding Requirement",
        "commands.advise.api": "Advice advise",
        "commands.audit.api": "Audit audit",
        "commands.compare.api": "Comparison compare",
        "commands.compare.result": "Difference",
        "commands.crossval.api": "cross_validate",
        "commands.impact.api": "Impact impact",
        "commands.impact.result": "Effect",
        "commands.loading": "load",
        "commands.summary.api": "Summary summarize",
        "measures.result": "Estimate FourCounts",
        "report.evaluate": "evaluate",
        "report.report": "Report",
        "report.result": "About",
        "spec.costs": "Costs",
        "tasks.classification.result": "Balance ClassRow Mixup",
        "tasks.regression.result": "WorstRow",
    }
    _HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
    __all__ = sorted(["InputError", *_HOMES])

    def __getattr__(name):
        if name == "metrics":
            return import_module("fourfold.metrics")
        if name not in _HOMES:
            raise AttributeError(f"module 'fourfold' has no attribute {name!r}")
        return getattr(import_module(f"fourfold.{_HOMES[name]}"), name)

    def __dir__():
        return __all__

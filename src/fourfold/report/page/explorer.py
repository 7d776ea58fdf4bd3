"""What the slider shows at each step. Only the cost is worked out in the browser."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.analyses.decision.rules import rule_of
from fourfold.analyses.thresholds.charts import first_step
from fourfold.measures.pricing import Prices
from fourfold.render import wording
from fourfold.render.safety import visible
from fourfold.report.result import ReportResult
from fourfold.spec.grouping import GROUPED

_PRICES = {
    "miss": "A miss",
    "false_alarm": "A false alarm",
    "flag": "Any flag",
    "caught": "A catch",
    "correct_pass": "A correct pass",
}


@dataclass(frozen=True)
class Price:
    """One field of the form in which the reader types prices."""

    name: str
    label: str
    value: str | None
    """None where it differs by row."""


@dataclass(frozen=True)
class Explorer:
    """The threshold slider: its range, its first figures, and the `data` that its script reads."""

    start: int
    last: int
    shown: Mapping[str, str]
    """At the first step, for a reader without the script."""
    prices: Sequence[Price]
    currency: str | None
    data: Mapping[str, Any]
    holds_rule: bool
    """False where the recommended rule ranks the rows by something other than the score."""
    priced: bool
    """Whether the report has a cost at each step, before the reader types any price."""


def explorer_of(report: ReportResult) -> Explorer | None:
    curves, balance, decision = report.curves, report.balance, report.decision
    if not curves or not balance or not curves.thresholds:
        return None
    start, currency = first_step(report), report.about.currency
    texts, flat = _texts(report), decision.prices if decision else {}
    by_row = decision.row_prices if decision else {}
    shown = {name: steps[start] for name, steps in texts.items()}
    priced = bool(curves.cost and decision)
    shown["cost"] = wording.money(curves.cost[start], currency) if priced else "-"
    shown["nothing"] = (
        wording.money(decision.flag_nothing, currency) if priced and decision else "-"
    )
    code, locale = wording.currency_locale(currency)
    data = {
        "texts": texts,
        "caught": curves.caught,
        "false_alarms": curves.false_alarms,
        "positives": balance.positives,
        "negatives": balance.negatives,
        "by_row": _by_row(report) if by_row else None,
        "locale": str(locale or "en_US").replace("_", "-"),
        "code": code if locale else None,
        "unit": currency and visible(currency),
        # The command line's own pattern. Python's \d is any script's digit, as is \p{Nd}.
        "grouping": GROUPED.pattern.replace(r"\d", r"\p{Nd}"),
    }
    prices = [
        Price(
            name,
            text,
            None if name in by_row else wording.threshold(flat[name]) if flat.get(name) else "",
        )
        for name, text in _PRICES.items()
    ]
    holds_rule = not decision or not rule_of(decision).needs.prices
    last = len(curves.thresholds) - 1
    return Explorer(start, last, shown, prices, currency, data, holds_rule, priced)


def _texts(report: ReportResult) -> dict[str, list[str]]:
    curves, balance = report.curves, report.balance
    assert curves is not None
    assert balance is not None

    def rest(whole: float, parts: Sequence[float]) -> list[str]:
        """The whole less each part. Rounding in sums of weights must not show as part of a row."""
        return [
            wording.count(0 if math.isclose(whole, part, rel_tol=1e-12) else whole - part)
            for part in parts
        ]

    return {
        "threshold": [wording.threshold(value) for value in curves.thresholds],
        "caught": [wording.count(value) for value in curves.caught],
        "false_alarms": [wording.count(value) for value in curves.false_alarms],
        "missed": rest(balance.positives, curves.caught),
        "correct_passes": rest(balance.negatives, curves.false_alarms),
        "precision": [wording.percent(value) for value in curves.precision],
        "recall": [wording.percent(value) for value in curves.recall],
    }


def _by_row(report: ReportResult) -> list[float]:
    """What the prices that differ by row add: at each step, then flagging nothing and everyone."""
    curves, balance, decision = report.curves, report.balance, report.decision
    assert curves is not None
    assert balance is not None
    assert decision is not None
    caught = np.array([*curves.caught, 0, balance.positives])
    alarms = np.array([*curves.false_alarms, 0, balance.negatives])
    counts = (caught, alarms, balance.positives - caught, balance.negatives - alarms)
    flat = np.dot(Prices(**decision.prices).per_outcome.cells, counts)
    whole = np.array([*curves.cost, decision.flag_nothing, decision.flag_everyone])
    return [float(f"{value:.14g}") for value in whole - flat]

"""Estimates as text, and the table that sets each beside its interval and its baseline."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from fourfold.measures.registry import METRICS
from fourfold.measures.result import Estimate
from fourfold.render import wording
from fourfold.render.blocks import Block, Paragraph, Table, noted, span

SIGN_OF_BIAS = "Bias is prediction minus truth: above zero, the model predicts too high."


def title(name: str) -> str:
    return METRICS[name].title if name in METRICS else name


def figure(name: str, value: float, currency: str | None = None) -> str:
    """A value of the named metric."""
    spec = METRICS.get(name)
    form = spec.format or spec.unit if spec else "number"
    if form == "money":
        return wording.money(value, currency)
    if form == "percent":
        return wording.percent(value)
    return wording.share(value) if form == "share" else wording.number(value)


def interval(name: str, estimate: Estimate, currency: str | None = None) -> str:
    if math.isnan(estimate.low):
        return ""
    low, high = (figure(name, end, currency) for end in (estimate.low, estimate.high))
    return span(low, high + (" ?" if estimate.caution else ""))


def with_interval(name: str, estimate: Estimate, currency: str | None = None) -> str:
    """`0.667 (0.437 to 0.837)`."""
    return noted(figure(name, estimate.value, currency), interval(name, estimate, currency))


def compact(name: str, estimate: Estimate, currency: str | None = None) -> str:
    """`0.667 (.437-.837)`, so that three estimates fit across 80 columns."""
    if name not in METRICS or METRICS[name].unit != "share" or not estimate.low >= 0:
        return with_interval(name, estimate, currency)

    def short(value: float) -> str:
        """Only what is exactly 0 or 1 reads so."""
        return f"{value:.0f}" if value in (0, 1) else f"{min(max(value, 0.001), 0.999):.3f}"

    low, high = (short(end).replace("0.", ".") for end in (estimate.low, estimate.high))
    return noted(short(estimate.value), f"{low}-{high}")


def level_heading(level: float) -> str:
    return f"{wording.percent(level)} interval"


def metric_table(
    metrics: Mapping[str, Estimate],
    names: Iterable[str],
    level: float,
    currency: str | None = None,
    headline: str = "",
) -> Table:
    rows = [
        (
            title(name) + (" (headline)" if name == headline else ""),
            figure(name, estimate.value, currency),
            interval(name, estimate, currency),
            "-" if math.isnan(estimate.baseline) else figure(name, estimate.baseline, currency),
        )
        for name in dict.fromkeys(names)
        if (estimate := metrics.get(name))
    ]
    return Table(("", "model", level_heading(level), "doing nothing"), rows)


def footnotes(metrics: Mapping[str, Estimate], names: Iterable[str]) -> list[Block]:
    """Why values are undefined, which to doubt, and which way bias runs, each told once."""
    reasons: dict[str, list[str]] = defaultdict(list)
    shown = {name: metrics[name] for name in names if name in metrics}
    for name, estimate in shown.items():
        if estimate.undefined:
            reasons[f"Undefined, as {estimate.undefined}"].append(title(name))
        if estimate.caution:
            reasons[f"? The interval is {estimate.caution}"].append(title(name))
        if estimate.error_bound is not None:
            reasons["Ranked on a grid, so exact to within"].append(
                f"{estimate.error_bound:.1g} for {title(name)}"
            )
    said = [f"{reason}: {', '.join(titles)}." for reason, titles in reasons.items()]
    if "bias" in shown:
        said.append(SIGN_OF_BIAS)
    return [Paragraph(text, "aside") for text in said]


_SURNAMES = ("Brier", "Gini")


def spoken(name: str) -> str:
    """`recall`, `Brier score`, `ROC-AUC`."""
    title = METRICS[name].title if name in METRICS else name.replace("_", " ")
    first = title.replace("-", " ").split()[0]
    ordinary = first.isalpha() and first.istitle() and first not in _SURNAMES
    return title[0].lower() + title[1:] if ordinary else title

"""Results so near perfect that the truth has probably leaked into the inputs."""

from fourfold.analyses.leakage.perfection import fit_metric, near_perfect
from fourfold.checks.check import Check, Needs, Outcome
from fourfold.errors import first_few
from fourfold.measures.registry import METRICS
from fourfold.render.wording import share
from fourfold.report.result import ReportResult


def check(report: ReportResult) -> Outcome:
    name = fit_metric(report)
    estimate = report.metrics[name]
    if estimate.undefined:
        return Needs("a truth that varies")
    if not near_perfect(report):
        return None
    message = (
        f"{METRICS[name].title} {share(estimate.value)} is near perfect, which more often "
        "means a leak than a great model"
    )
    if leaks := [
        giveaway.column for giveaway in (report.hygiene and report.hygiene.giveaways) or ()
    ]:
        each = "column {} alone gives" if len(leaks) == 1 else "columns {} each give"
        return f"{message}: {each.format(first_few(leaks))} the truth away."
    return f"{message}."


RULE = Check(
    "too-good-to-be-true",
    "warning",
    check,
    fix="Remove any input that is only known after the outcome, and test on untouched rows.",
    ask_for="the list of inputs, with when each becomes known",
)

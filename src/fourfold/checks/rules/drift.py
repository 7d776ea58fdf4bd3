"""A model that has got worse over time, or rows that have changed."""

from fourfold.analyses.time.result import Drift
from fourfold.checks.check import ALL_TASKS, Check, Needs, Outcome, Remark, explained_by
from fourfold.measures.registry import METRICS
from fourfold.render.wording import money, number, percent
from fourfold.report.result import ReportResult

_TITLES = {
    "prevalence": "the share of positives",
    "cost": "the cost of a row",
    "recall": "recall",
    "flag_rate": "the flag rate",
}
_MOST_TOLD = 3
# A ranking that loses this share of its lead over chance has decayed, however well calibrated.
_DECAYED = 0.25


def check(report: ReportResult) -> Outcome:
    if report.drift is None:
        return Needs(
            "more rows in both early and late periods"
            if report.periods
            else "a column of times (--time)"
        )
    if not report.drifts:
        return None
    fewer = any(one.metric == "prevalence" and one.after < one.before for one in report.drifts)
    if fewer and report.labels and report.labels.fade:
        return explained_by("late-labels")
    if report.regression and any(rest.day for rest in report.regression.without_worst):
        return Needs("the freak day to be dealt with, since it would explain this too")
    told = sorted(report.drifts, key=lambda one: one.metric not in _TITLES)[:_MOST_TOLD]
    (title, before, after), *others = (_words(one, report.about.currency) for one in told)
    message = (
        f"{title[0].upper()}{title[1:]} went from {before} in {told[0].early} to {after} in "
        f"{told[0].late}"
    )
    message += "".join(f"; {title} from {before} to {after}" for title, before, after in others)
    decayed = any(
        one.metric == "roc_auc" and one.before - one.after >= _DECAYED * (one.before - 0.5)
        for one in report.drifts
    )
    if report.drift.calibration_holds and not decayed:
        return Remark(
            f"{message}. The rows changed, but a score means what it did.",
            fix="Plan reviews and costs on the latest period. The model needs no change.",
        )
    return f"{message}."


def _words(drift: Drift, currency: str | None) -> tuple[str, str, str]:
    def figure(value: float) -> str:
        if drift.metric == "cost":
            return money(value, currency)
        return percent(value) if drift.metric in ("prevalence", "flag_rate") else number(value)

    title = _TITLES.get(drift.metric) or METRICS[drift.metric].title
    return title, figure(drift.before), figure(drift.after)


RULE = Check(
    "drift",
    "warning",
    check,
    fix="Find what changed, in the scores or in the world, and plan on the latest figures rather "
    "than the average. Retrain only if the model is the cause.",
    ask_for="the metrics by period",
    tasks=ALL_TASKS,
)

"""Labels that are missing because of the score, as where flagged rows were blocked."""

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.commands.compare.result import ComparisonResult
from fourfold.render.wording import count, percent, threshold
from fourfold.report.result import ReportResult


def check(result: ReportResult | ComparisonResult) -> Outcome:
    compared = isinstance(result, ComparisonResult)
    report = next(iter(result.models.values())) if isinstance(result, ComparisonResult) else result
    if (labels := report.labels) is None:
        return Needs("the rows themselves")
    if not (evidence := labels.selection or labels.censoring):
        return None
    whose = f" under {evidence.model}" if compared or evidence.model != report.about.model else ""
    if uneven := labels.selection:
        message = (
            f"Of the {uneven.sparse_rows:,} {uneven.sparse}{whose}, "
            f"{percent(uneven.sparse_share) if uneven.sparse_share else 'none'} have a label, "
            f"against {percent(uneven.dense_share)} of {uneven.dense}, so the labelled rows do not "
            "stand for the rest."
        )
        one_class = report.balance and not (report.balance.positives and report.balance.negatives)
        return message + " If a blank means the other class, fill it in." * bool(one_class)
    stop = labels.censoring
    assert stop is not None
    gone, saved = ("positives", "negatives") if stop.positive else ("negatives", "positives")
    where = f"{threshold(stop.cut)} or more" if stop.above else f"under {threshold(stop.cut)}"
    cause = "blocked" if stop.above or not stop.positive else "never checked"
    return (
        f"The {gone} stop dead: the {stop.rows:,} rows that score {where}{whose} hold "
        f"{stop.seen or 'none'}, where {count(round(stop.expected))} or more were to be expected. "
        f"Rows that were {cause} have probably been saved as {saved}. If their labels are "
        "right, as for outliers, report without them."
    )


RULE = Check(
    "missing-labels",
    "critical",
    check,
    fix="Label a random sample of the rows at every score, letting some through if they are "
    "blocked, and give each labelled row a --weight of 1 over its chance of a label.",
    ask_for="how each row came to have its label",
    tasks=("binary", "multiclass"),
    kinds=("report", "comparison"),
    spares=("late-labels", "duplicate-rows", "scored-on-training-rows", "constant-score"),
)

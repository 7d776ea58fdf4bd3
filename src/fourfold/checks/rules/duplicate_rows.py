"""Ids that occur more than once."""

from fourfold.checks.check import ALL_TASKS, Check, Needs, Outcome
from fourfold.errors import first_few, plural
from fourfold.report.result import ReportResult


def check(report: ReportResult) -> Outcome:
    repeats = report.hygiene and report.hygiene.repeated_ids
    if not repeats:
        return Needs("a column of ids (--id)")
    if not repeats.count:
        return None
    examples = f" (such as {first_few(repeats.examples)})" if repeats.examples else ""
    return (
        f"Column {repeats.column!r} repeats {plural(repeats.count, 'id')}{examples} over "
        f"{repeats.rows:,} rows, so those cases count more than once."
    )


RULE = Check(
    "duplicate-rows",
    "warning",
    check,
    fix="Remove the copies, or pass the column as --cluster if one id rightly has several rows.",
    ask_for="the count of distinct ids beside the count of rows",
    tasks=ALL_TASKS,
)

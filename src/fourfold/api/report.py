"""The report on one model."""

from fourfold.api.judged import Judged
from fourfold.results.report import ReportResult


class Report(Judged[ReportResult]):
    """What `evaluate` returns. Its fields are those of the JSON, such as `metrics` and `counts`."""

"""What the checks found, and how each requirement fared."""

from typing import Literal

from fourfold.records import record

Severity = Literal["note", "warning", "critical"]
Status = Literal["raised", "passed", "not checked"]


@record
class Finding:
    """A trap that one check found, and what to do about it.

    Attributes
    ----------
    code, severity
        The check's name; and `note`, `warning` or `critical`.
    message
        One sentence, with the user's own numbers.
    fix
        What to do.
    ask_for
        The artefact that would settle the matter.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> "few-positives" in [finding.code for finding in report.findings]
    True
    """

    code: str
    severity: Severity
    message: str
    fix: str
    ask_for: str


@record
class Requirement:
    """One condition of a release gate, and how it fared.

    Attributes
    ----------
    requirement
        As it was written.
    met
        Whether it holds at the cautious end of the interval.
    reason
        The figures that decided it.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> report.check("recall>=0.4")[0].met
    False
    """

    requirement: str
    met: bool
    reason: str

"""The classification report, laid out as scikit-learn does, since scripts parse it."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from fourfold.errors import InputError
from fourfold.measures.catalog import counts
from fourfold.metrics.per_class import Chosen, check_zero_division
from fourfold.metrics.undefined import warn
from fourfold.metrics.validation import targets
from fourfold.metrics.validation.arrays import check_number

_METRICS = (counts.precision, counts.recall, counts.f1)
_HEADINGS = ("precision", "recall", "f1-score", "support")

Line = tuple[str, Sequence[Any]]


def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    target_names: Sequence[str] | None = None,
    sample_weight: ArrayLike | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: str | float = "warn",
) -> Any:
    """Each class's precision, recall, F1 and support, and their averages.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    labels
        The classes to report on, in order. All of them, sorted, if left out.
    target_names
        A name to show for each class.
    sample_weight
        A weight for each row.
    digits
        How many decimals the text has.
    output_dict
        Whether to give a dict, unrounded, in place of text.
    zero_division
        The value to use where there is none: 0, 1 or NaN. "warn" gives NaN and a warning.

    Returns
    -------
    str or dict
        Laid out as scikit-learn's.

    Examples
    --------
    >>> from fourfold.metrics import classification_report
    >>> classification_report([0, 1, 1, 1, 1], [0, 1, 1, 0, 0], output_dict=True)["accuracy"]
    0.6
    """
    check_zero_division(zero_division)
    check_number("digits", digits, 0, 100)
    rows = targets.paired(y_true, y_pred, sample_weight)
    wanted = rows.labels if labels is None else targets.declared(labels, rows.labels)
    names = _names(wanted, target_names, declared=labels is not None)
    chosen = Chosen.of(rows, wanted)
    columns = [chosen.measure(metric, None, zero_division).tolist() for metric in _METRICS]
    classes = list(zip(names, zip(*columns, chosen.support.tolist(), strict=True), strict=False))
    total = chosen.support.sum().item()

    def averaged(how: str) -> list[Any]:
        return [*(chosen.measure(each, how, zero_division, quiet=True) for each in _METRICS), total]

    averages: list[Line] = [(f"{how} avg", averaged(how)) for how in ("micro", "macro", "weighted")]
    if set(wanted) >= set(rows.labels):
        averages[0] = ("accuracy", [None, None, averages[0][1][0], total])
    if not output_dict:
        return _text(classes, averages, int(digits))
    return {
        name: line[2] if line[0] is None else dict(zip(_HEADINGS, map(float, line), strict=True))
        for name, line in (*classes, *averages)
    }


def _names(labels: Sequence[Any], names: Sequence[str] | None, declared: bool) -> list[str]:
    if names is not None and len(names) != len(labels):
        problem = f"There are {len(labels):,} classes but {len(names):,} target_names."
        if not declared:
            raise InputError(problem, fix="pass labels too, in the order of the names.")
        warn(problem, UserWarning)
    return [str(name) for name in (labels if names is None else names)]


def _text(classes: Sequence[Line], averages: Sequence[Line], digits: int) -> str:
    width = max(digits, *(len(name) for name, _ in (*classes, *averages)))

    def row(name: str, cells: Sequence[Any]) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def block(lines: Sequence[Line]) -> str:
        return "".join(
            row(name, [*("" if value is None else f"{value:.{digits}f}" for value in values), rows])
            for name, (*values, rows) in lines
        )

    return "\n".join([row("", _HEADINGS), block(classes), block(averages)])

"""New rows for a rule to be applied to: no truth, only the columns that the rule reads."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.query import collect
from fourfold.engine.rows import Array
from fourfold.errors import InputError, first_few
from fourfold.io.opening import open_table
from fourfold.io.table import InputTable, Kind, Request
from fourfold.prepare.columns import OUTPUT_ROLES
from fourfold.prepare.confidence import positive_probability
from fourfold.prepare.labels import Classes, side, spelling
from fourfold.prepare.profile import profile_columns, require_finite
from fourfold.prepare.result import Derivation


def is_table(data: Any) -> bool:
    """Whether this holds named columns, as against being the values of one."""
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    named = hasattr(type(data), "columns") or nw.dependencies.is_pandas_dataframe(data)
    return isinstance(data, str | os.PathLike | Mapping) or named


def read_fresh(table: InputTable, requests: Mapping[str, Request]) -> dict[str, Array]:
    """The requested columns of new rows, as arrays.

    Every row gets an answer, so none may lack a value.
    """
    read = table.read(requests)
    profile = profile_columns(read.frame, requests, read.names)
    for key, request in requests.items():
        if profile.contents[key].missing:
            fix = "fill them in, or leave those rows out."
            raise profile.refuse(key, nw.col(key).is_null(), f"has no {request.role}", fix)
        if request.kind is Kind.NUMBER and request.role not in OUTPUT_ROLES:  # a price
            require_finite(profile, key)
    frame = collect(read.frame.select(*requests, "row"))
    return {series.name: series.to_numpy() for series in frame.iter_columns()}


def positive_labels(given: Array, labels: Sequence[Any]) -> Array:
    """Whether each label is the positive one. `labels` are the negative one and the positive."""
    seen, places = np.unique(given, return_inverse=True)
    known = [_meaning(label) for label in labels]
    if strays := [label for label in seen.tolist() if _meaning(label) not in known]:
        raise InputError(
            "These predicted labels are not among the report's classes.",
            found=first_few(strays),
            fix=f"pass {first_few(labels)}.",
        )
    flagged: Array = np.array([_meaning(label) == known[1] for label in seen.tolist()])[places]
    return flagged


def _meaning(label: Any) -> bool | str:
    """A key that is equal for two spellings of one class, and for 1, true and yes."""
    usual = side(label)
    return spelling(label) if usual is None else usual


def from_confidence(
    derivation: Derivation, labels: Sequence[Any], data: Any, prediction: Any, confidence: Any
) -> Array:
    """The positive class's probability, from each row's predicted label and its confidence."""
    if not is_table(data) and (data is not None or prediction is None or confidence is None):
        raise InputError(
            "The report read a predicted label and its confidence, so new rows need both.",
            fix=f"pass a table with the columns {first_few(derivation.columns)}, or pass "
            "prediction= and confidence=.",
        )
    label, probability = derivation.columns
    requests = {
        "label": Request(label if prediction is None else prediction, Kind.LABEL, "prediction"),
        "sure": Request(
            probability if confidence is None else confidence, Kind.NUMBER, "confidence"
        ),
    }
    read = read_fresh(open_table(data), requests)
    if not 0 <= read["sure"].min() <= read["sure"].max() <= 1:
        raise InputError("A confidence lies outside 0 to 1.", fix="pass it as the report had it.")
    rows = pl.DataFrame({"sure": read["sure"], "flagged": positive_labels(read["label"], labels)})
    is_float32 = read["sure"].dtype == np.float32
    score = positive_probability(nw.col("sure"), nw.col("flagged"), is_float32)
    scores: Array = nw.from_native(rows).select(score=score)["score"].to_numpy()
    return scores.astype(np.float32) if is_float32 else scores


def from_logits(derivation: Derivation, places: Sequence[int], data: Any, scores: Any) -> Array:
    """The log-odds, from both columns: by their names, or in the order that the report had."""
    columns: list[Any]
    if scores is None and len(set(derivation.columns)) == 2:
        table, columns = open_table(data), list(derivation.columns)
    elif is_table(scores) and set(derivation.columns) == set(open_table(scores).columns):
        table, columns = open_table(scores), list(derivation.columns)
    elif np.shape(scores)[1:] == (2,):
        table, columns = open_table(None), [np.asarray(scores)[:, place] for place in places]
    elif np.shape(scores) == (2,) and isinstance(scores[0], str):
        table, columns = open_table(data), [scores[place] for place in places]
    else:
        raise InputError(
            "The report read two columns of logits, so new rows need both.",
            fix="pass score= as an array of two columns, or as their two names, in the same order.",
        )
    requests = {f"score{i}": Request(one, Kind.NUMBER, "score") for i, one in enumerate(columns)}
    read = read_fresh(table, requests)
    log_odds: Array = read["score1"].astype(float) - read["score0"].astype(float)
    return log_odds


def class_columns(
    data: Any, scores: Any, classes: Classes, places: Sequence[int]
) -> tuple[InputTable, list[Any]]:
    """The score of each class: columns named after the classes, or where the report found it."""
    if scores is None or is_table(scores):
        table = open_table(data if scores is None else scores)
        named = [
            [name for name in table.columns if classes.named_by(name) == code]
            for code in range(len(classes.labels))
        ]
        if all(len(names) == 1 for names in named):
            return table, [names[0] for names in named]
    elif np.ndim(scores) == 2 and np.shape(scores)[1] == len(classes.labels):
        return open_table(None), list(np.transpose(scores)[list(places)])
    elif np.shape(scores) == (len(classes.labels),) and isinstance(scores[0], str):
        return open_table(data), [scores[place] for place in places]
    raise InputError(
        "The rule needs one score for each class.",
        fix="pass columns named after the classes, or score= as an array or a list of column "
        "names in the order "
        f"{first_few((classes.labels[code] for code in np.argsort(places)), 12)}.",
    )

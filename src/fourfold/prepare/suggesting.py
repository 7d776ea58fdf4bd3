"""The command or call to suggest for missing roles: guessed from the names, then tried out."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.errors import InputError, add, in_shell, option
from fourfold.io.names import OUTPUT_WORDS, is_output, is_prediction, stated_class, words
from fourfold.io.table import InputTable, Kind, Request
from fourfold.prepare.columns import are_names
from fourfold.prepare.labels import Classes
from fourfold.prepare.pipeline import prepare
from fourfold.prepare.profile import Profile, profile_columns
from fourfold.prepare.sample import Sample
from fourfold.spec.options import Options
from fourfold.spec.roles import Outputs, Roles

# The surest first. Tools also call their predicted label `label` or `class`.
_TRUTH_WORDS = (
    {"truth", "true", "actual", "actuals", "observed", "gold"},
    {"target", "outcome", "y"},
    {"label", "labels", "class"},
)
_FILLERS = {"model", "raw", "of", "for", "value", "ground", "y", "label", "labels", "class"}
_NUMBERING = {"id", "index", "row", "unnamed", "0", "inst"}


def suggest(table: InputTable, roles: Roles) -> str:
    """A fix for the error. It holds a command, or a call, only if that runs."""
    try:
        truth, label = _truth(table, roles) if len(roles.models) == 1 else (None, None)
        guesses = list(_outputs(table, roles.models[0], truth, label)) if truth else []
    except InputError:
        return _no_guess()
    for outputs in guesses:
        # Where the user must name the positive class, the command has to run with either.
        for positives in filter(None, ([None], _two_labels(table, str(truth)))):
            try:
                sample, *_ = (
                    prepare(table, Roles((outputs,), truth), Options(positive=positive))
                    for positive in positives
                )
            except InputError:
                continue
            if _is_plausible(sample, outputs):
                return _worded(table, str(truth), outputs, sample, len(positives) > 1)
            break
    return _no_guess()


def _no_guess() -> str:
    return (
        f"name the column of what really happened with {option('truth')}, and the model's output "
        f"with {option('score')} or {option('prediction')}."
    )


def _truth(table: InputTable, roles: Roles) -> tuple[str | None, str | None]:
    """The truth, and a column called `label` or the like that holds the model's labels."""
    given = roles.models[0]
    named = [*(given.score if are_names(given.score) else [given.score]), given.prediction]
    taken = [name for name in named if isinstance(name, str)]
    plain = [name for name in table.columns if name not in taken and not is_output(name)]
    label = next((name for name in plain if _is_models_label(table, name, roles)), None)
    if roles.truth is not None:
        return roles.truth if isinstance(roles.truth, str) else None, label
    plain = [name for name in plain if name != label and not set(words(name)) <= _NUMBERING]
    guesses = [
        [name for name in plain if any(_is_named_after(one, name) for one in table.columns)],
        *([name for name in plain if _is_called(name, each)] for each in _TRUTH_WORDS),
    ]
    best = next(filter(None, guesses), [])
    if not best:  # the only column left, or one named like the file, may well be an id
        stem = Path(table.name or "").stem.casefold()
        left = plain if len(plain) == 1 else [name for name in plain if name.casefold() == stem]
        best = [name for name in left if _two_labels(table, name)]
    return best[0] if len(best) == 1 else None, label


def _is_named_after(output: str, truth: str) -> bool:
    """Whether an output is named after the truth, like KNIME's `P (y=yes)` or SAS's `I_BAD`."""
    named = output in (f"Prediction ({truth})", f"I_{truth}", f"P_{truth}", f"P_{truth}1")
    return named or output.startswith(f"P ({truth}=")


def _is_called(name: str, wanted: set[str]) -> bool:
    parts = set(words(name))
    return bool(parts & wanted) and parts <= wanted | _FILLERS and _rank(parts) == wanted


def _rank(parts: set[str]) -> set[str]:
    """The surest group of truth words among these: `y_true` belongs with `true`."""
    return next(each for each in _TRUTH_WORDS if parts & each)


def _is_models_label(table: InputTable, name: str, roles: Roles) -> bool:
    """Whether a column called `label` or `class` holds the model's labels, and not the truth.

    Hugging Face and PyCaret 2 write `label` beside a score that is its confidence or source.
    """
    scores = [one for one in table.columns if words(one) in (["score"], ["confidence"])]
    if words(name) not in (["label"], ["class"]) or name == roles.truth or not scores:
        return False
    if any(map(is_prediction, table.columns)):
        return False
    wanted = {
        "label": Request(name, Kind.LABEL, "by"),
        "score": Request(scores[0], Kind.NUMBER, "score"),
    }
    ends = nw.min("score").alias("low"), nw.max("score").alias("high")
    ranges = collect(table.read(wanted).frame.drop_nulls(list(wanted)).group_by("label").agg(*ends))
    lows, highs = ranges["low"].to_list(), ranges["high"].to_list()
    return len(lows) != 2 or min(lows) >= 0.5 or min(highs) <= max(lows)


def _outputs(table: InputTable, given: Outputs, truth: str, label: str | None) -> Iterator[Outputs]:
    """The guesses at the model's columns, the fullest first."""
    if given.score is not None or given.prediction is not None:
        score, prediction = given.score, given.prediction or label
        values = [*(score if isinstance(score, list) else [score]), prediction, given.confidence]
        if all(isinstance(value, str | None) for value in values):
            yield Outputs(None, score, prediction, None, given.confidence)
        return
    classes = Classes.of(_profile_of(table, truth).labels("cells") or ())
    known = OUTPUT_WORDS | _FILLERS | {*words(truth), "i", "em", "classification"}
    others = [name for name in table.columns if name != truth and is_output(name)]
    each = [name for name in others if stated_class(name) or classes.named_by(name) is not None]
    # `credit_score` is an input, and `score_a` one of several models.
    single = [name for name in others if name not in each and set(words(name)) <= known]
    predictions = [label] if label else [name for name in single if is_prediction(name)]
    scores = [name for name in single if name not in predictions and "raw" not in words(name)]
    if len(predictions) == 2 and not scores and "prediction" in predictions:  # Weka
        predictions.remove("prediction")
        scores = ["prediction"]
    prediction = predictions[0] if len(predictions) == 1 else None
    if len(each) >= len(classes.labels) > 1:
        yield Outputs(None, each, prediction)
    for score in [one[0] for one in (each, scores) if len(one) == 1]:
        yield Outputs(None, [score], prediction)
        if prediction and score not in each:
            yield Outputs(None, None, prediction, None, score)
    if prediction:
        yield Outputs(None, None, prediction)


def _profile_of(table: InputTable, name: str) -> Profile:
    requests = {"cells": Request(name, Kind.LABEL, "truth")}
    read = table.read(requests)
    return profile_columns(read.frame, requests, read.names)


def _two_labels(table: InputTable, truth: str) -> Sequence[object]:
    labels = _profile_of(table, truth).labels("cells", 2) or []
    return labels if len(labels) == 2 else []


def _is_plausible(sample: Sample, outputs: Outputs) -> bool:
    """Whether a guess that runs also makes sense.

    It does not with the other class's score, or with predictions that are mostly no class.
    """
    [model] = sample.models
    if sample.boolean_truth and isinstance(outputs.score, list) and len(outputs.score) == 1:
        classes = Classes.of(labels := [one for one in sample.classes if one is not None], labels)
        wrong = classes.named_by(outputs.score[0]) == classes.code(sample.classes[0]) is not None
        return not wrong and (model.probabilities or not outputs.prediction)
    return len(model.non_answers) <= max(len(sample.classes), 1)


def _worded(table: InputTable, truth: str, outputs: Outputs, sample: Sample, asks: bool) -> str:
    """The fix for a guess that ran. `asks` if the user must still name the positive class."""
    [model] = sample.models
    scores = [outputs.score] if isinstance(outputs.score, str) else list(outputs.score or ())
    prediction, confidence = outputs.prediction, outputs.confidence
    if scores and (not model.scores or (model.derivation and len(scores) == 1 and prediction)):
        scores, confidence = [], scores[0]
    elif not model.prediction and not scores:
        scores, prediction = [prediction], None
    score = scores[0] if len(scores) == 1 else scores
    roles = {"truth": truth, "prediction": prediction, "confidence": confidence, "score": score}
    given = (option(role, value) for role, value in roles.items() if value)
    options = (" " if in_shell() else ", ").join(given)
    if asks:
        return f"{add(options)}, and name the positive class with {option('positive')}."
    if not table.paths and not in_shell():
        return f"try ff.evaluate(data, {options})"
    # A workbook may need its sheet, which is not known here.
    if len(table.paths) != 1 or table.paths[0].suffix.lower() in (".xlsx", ".xls", ".xlsm", ".ods"):
        return add(options)
    path = str(table.paths[0])
    if in_shell():
        return f"try fourfold report {shlex.quote(path)} {options}"
    return f"try ff.evaluate({path!r}, {options})"

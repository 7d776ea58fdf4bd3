"""An error gives flags in the shell, and keywords in Python."""

import re

import numpy as np
import pytest

import fourfold as ff
from fourfold.errors import speaking_to_a_shell

Y = [0, 1, 1, 0, 1, 0] * 5
P = [0.1, 0.9, 0.7, 0.4, 0.6, 0.2] * 5
ROW = np.arange(30)
THREE = ["a", "b", "c"] * 10
DATA = {
    "y": Y,
    "p": P,
    "gap": [None, *P[1:]],
    "endless": [np.inf, *P[1:]],
    "word": ["ok" if one else "bad" for one in Y],
    "three": THREE,
    "guess": THREE,
    "late": ["pending", *THREE[1:]],
    "stray": [999, *Y[1:]],
    "tags": ["['a', 'b']", "['a']", "['b']"] * 10,
    "from_1": ROW % 3 + 1,
    "from_0": ROW % 3,
    "two": np.add(Y, 1),
    "p_0": P,
    "p_1": P,
    "P (y=0)": P,
    "amount": ROW / 7,
    "week": ROW,
    "month": [202511, 202602] * 15,
    "day": ["2026-01-01", "2026-01-02"] * 15,
}
SCORED = {"truth": "y", "score": "p"}

# The roles and options, then a part of the message in the shell, and the same part in Python.
CASES = [
    ({"truth": "y", "score": "gap"}, "with --missing drop.", "with missing='drop'."),
    ({**SCORED, "weight": "endless"}, "and add --missing drop.", "and pass missing='drop'."),
    ({**SCORED, "confidence": "p"}, "goes with --prediction,", "goes with prediction=,"),
    ({**SCORED, "grade": "y"}, "give either --grade,", "give either grade=,"),
    ({**SCORED, "task": "graded"}, "and no --task.", "and no task=."),
    ({"grade": "three"}, "pass with --positive.", "pass with positive=."),
    (
        {"truth": "word", "score": "p"},
        "add --positive 'bad' or --positive 'ok':",
        "pass positive='bad' or positive='ok':",
    ),
    ({"truth": "word", "score": "p", "positive": "x"}, "as --positive.", "as positive=."),
    ({"truth": "three", "score": "p"}, "one --score for each,", "score= a column for each,"),
    ({"truth": "amount", "score": "p"}, "with --task regression;", "with task='regression';"),
    (
        {"truth": "word", "prediction": "three", "task": "binary"},
        "or add --task multiclass if",
        "or pass task='multiclass' if",
    ),
    (
        {"truth": "two", "score": "p_1"},
        "pass --score 'p_1' --positive 2,",
        "pass score='p_1', positive=2,",
    ),
    ({"truth": "y", "score": "P (y=0)"}, "add --positive '0'.", "pass positive='0'."),
    ({"truth": "y", "prediction": "y"}, "rows with --id.", "rows with id=."),
    ({"truth": "late", "prediction": "guess"}, "others in --classes.", "others in classes=."),
    ({"truth": "stray", "prediction": "y"}, "add --task multiclass.", "pass task='multiclass'."),
    ({"truth": "tags", "prediction": "y"}, "add --task multiclass.", "pass task='multiclass'."),
    (
        {"truth": "from_1", "prediction": "from_0"},
        "with --classes, or add --task regression.",
        "with classes=, or pass task='regression'.",
    ),
    (
        {"truth": "three", "score": ["p", "amount", "week"]},
        "order, with --classes.",
        "order, with classes=model.classes_.",
    ),
    (
        {"truth": "three", "score": ["p", "amount", "week", "y"], "classes": ["a", "b", "c"]},
        "order of --classes.",
        "order of classes=.",
    ),
    (
        {"truth": "three", "prediction": "guess", "classes": ["a", "b"]},
        "not among --classes.",
        "not among classes=.",
    ),
    (
        {"truth": "three", "prediction": "guess", "score": "p"},
        "as --confidence. Otherwise give one --score for each class",
        "as confidence=. Otherwise give score= a column for each class",
    ),
    (
        {**SCORED, "prediction": "amount", "task": "regression"},
        "give only --prediction.",
        "give only prediction=.",
    ),
    ({**SCORED, "as_of": 3}, "add --matures 60d,", "pass matures='60d',"),
    ({**SCORED, "matures": 3}, "column with --time.", "column with time=."),
    ({**SCORED, "time": "month", "matures": 3}, "give --matures a", "give matures= a"),
    ({**SCORED, "time": "day", "matures": 3}, "so --matures cannot", "so matures= cannot"),
    ({**SCORED, "time": "week", "matures": 99}, "with --as-of.", "with as_of=."),
    (
        {**SCORED, "time": "day", "matures": "1d", "as_of": "2026-01-01"},
        "after --as-of 2026-01-01.",
        "after as_of='2026-01-01'.",
    ),
]


def check_both_wordings(call, flags, keywords):
    with pytest.raises(ff.InputError) as in_shell, speaking_to_a_shell():
        call()
    with pytest.raises(ff.InputError) as in_python:
        call()
    assert flags in str(in_shell.value)
    assert keywords in str(in_python.value)
    assert not re.search(r"(?<![(\w])[a-z_]+=", str(in_shell.value))
    assert not re.search(r"--[a-z]", str(in_python.value))


@pytest.mark.parametrize(("arguments", "flags", "keywords"), CASES)
def test_an_evaluation_is_refused_in_the_callers_terms(arguments, flags, keywords):
    check_both_wordings(lambda: ff.evaluate(DATA, **arguments), flags, keywords)


@pytest.mark.parametrize(
    ("columns", "flags", "keywords"),
    [
        ({"a": Y, "b": P}, "happened with --truth,", "happened with truth=,"),
        (
            {"label": Y, "prob": P},
            "add --truth label --score prob",
            "try ff.evaluate(data, truth='label', score='prob')",
        ),
        (
            {"label": DATA["word"], "prob": P},
            "add --truth label --score prob, and name the positive class with --positive.",
            "pass truth='label', score='prob', and name the positive class with positive=.",
        ),
        (None, "add --truth, and --score or", "pass truth=, and score= or"),
    ],
)
def test_missing_roles_are_asked_for_in_the_callers_terms(columns, flags, keywords):
    check_both_wordings(lambda: ff.evaluate(columns), flags, keywords)


def test_too_many_columns_to_search():
    wide = DATA | {f"x{number}": Y for number in range(201)}
    check_both_wordings(
        lambda: ff.evaluate(wide, **SCORED, by="auto"), "--by auto searches", "by='auto' searches"
    )


def test_graded_variants_are_sent_to_compare():
    log = {"doc_id": [1, 1, 2, 2], "filter": ["a", "b"] * 2, "right": [1, 0, 1, 1]}
    check_both_wordings(lambda: ff.evaluate(log, grade="right"), "fourfold compare", "ff.compare")


def test_a_comparison_of_one_model():
    check_both_wordings(lambda: ff.compare(DATA, **SCORED), "repeat --score,", "pass score=,")


@pytest.mark.parametrize(
    ("arguments", "flags", "keywords"),
    [
        ({"arm": "word"}, "add --outcome.", "pass outcome=."),
        ({"arm": "word", "outcome": "y"}, "as --control.", "as control=."),
        ({"arm": "word", "outcome": "three", "control": "ok"}, "--positive.", "positive=."),
    ],
)
def test_an_experiment_is_refused_in_the_callers_terms(arguments, flags, keywords):
    check_both_wordings(lambda: ff.impact(DATA, **arguments), flags, keywords)

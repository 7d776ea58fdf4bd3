"""A call that does not fit says how to write it, and the roles reach every entry point."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TimeSeriesSplit

import fourfold as ff

TRUTH, GUESS = [0, 1, 1, 0], [0, 1, 0, 0]
X, Y = make_classification(400, n_features=5, random_state=0)
DAYS = [date(2026, 1, 1) + timedelta(days=row // 2) for row in range(400)]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("evaluate", "ff.evaluate(truth=y_test, prediction=y_pred)"),
        ("compare", "ff.compare(truth=y_test, prediction={"),
        ("summarize", "ff.summarize(truth=y_test, prediction=y_pred)"),
        ("impact", "ff.impact(arm="),
        ("audit", "ff.audit(accuracy="),
        ("advise", "ff.advise(prevalence="),
    ],
)
def test_scikit_learns_way_of_calling_is_shown_the_right_call(name, shown):
    with pytest.raises(ff.InputError) as refused:
        getattr(ff, name)(TRUTH, GUESS)
    assert shown in refused.value.fix
    assert isinstance(refused.value, TypeError)


@pytest.mark.parametrize(
    "call",
    [
        lambda **given: ff.evaluate(truth=TRUTH, prediction=GUESS, **given),
        lambda **given: ff.compare(truth=TRUTH, prediction=[GUESS, TRUTH], **given),
        lambda **given: ff.summarize(truth=TRUTH, prediction=GUESS, **given),
        lambda **given: ff.summarize(truth=TRUTH, prediction=GUESS).report(**given),
        lambda **given: ff.cross_validate(LogisticRegression(), X, Y, **given),
    ],
)
def test_a_mistyped_keyword_is_never_ignored(call):
    with pytest.raises(TypeError, match=r"(?s)'treshold'.*write threshold="):
        call(treshold=0.3)


@pytest.mark.parametrize(("first", "second"), [("score", "prediction"), ("prediction", "score")])
def test_the_first_model_named_is_the_one_to_beat(first, second):
    outputs = {"score": {"score": [0.1, 0.9, 0.4, 0.2]}, "prediction": {"prediction": GUESS}}
    comparison = ff.compare(truth=TRUTH, **{role: outputs[role] for role in (first, second)})
    assert list(comparison.models) == [first, second]


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(("cv", "rows"), [(4, 400), (TimeSeriesSplit(3), 300)])
def test_cross_validation_takes_time_and_says_when_it_looks_ahead(cv, rows, named):
    inputs = pl.DataFrame(X).with_columns(week=np.arange(400) // 10 / 40) if named else X
    report = ff.cross_validate(
        LogisticRegression(), inputs, Y, cv=cv, time="week" if named else DAYS
    )
    assert sum(period.rows for period in report.periods) == report.rows == rows
    assert any("later than those" in note for note in report.about.notes) == (cv == 4)


def test_time_in_cross_validation_is_evaluates_on_the_held_out_rows():
    splitter, model = TimeSeriesSplit(3), LogisticRegression()
    scores = [
        model.fit(X[old], Y[old]).predict_proba(X[new])[:, 1] for old, new in splitter.split(X)
    ]
    asked = {"costs": ff.Costs(miss=9, flag=1), "capacity": "1/day"}
    direct = ff.evaluate(truth=Y[100:], score=np.concatenate(scores), time=DAYS[100:], **asked)
    report = ff.cross_validate(model, X, Y, cv=splitter, time=DAYS, **asked)
    assert report.to_dict()["periods"] == direct.to_dict()["periods"]
    assert report.decision.capacity.periods == direct.decision.capacity.periods


@pytest.mark.parametrize("name", ["truth", "score", "split", "fold", "matures", "as_of", "sheet"])
def test_cross_validation_says_why_it_lacks_a_keyword_of_evaluate(name):
    with pytest.raises(ff.InputError, match=f"takes no {name}=, as"):
        ff.cross_validate(LogisticRegression(), X, Y, **{name: "5"})


@pytest.mark.parametrize(
    ("entry", "keyword", "fix"),
    [
        (ff.evaluate, "y_true", "write truth=, or leave it out."),
        (ff.evaluate, "sample_weight", "write weight=, or leave it out."),
        (ff.evaluate, "miss_cost", "write costs=ff.Costs(miss=...), or leave it out."),
        (ff.evaluate, "currency", "write costs=ff.Costs(currency=...), or leave it out."),
        (ff.evaluate, "scoring", "leave it out."),
        (ff.summarize, "costs", "leave it out."),
    ],
)
def test_only_a_likely_keyword_is_suggested(entry, keyword, fix):
    with pytest.raises(ff.InputError) as refused:
        entry(**{keyword: 1})
    assert refused.value.fix == fix


def test_a_summary_is_no_data_and_equals_its_like():
    summary = ff.summarize(truth=TRUTH, prediction=GUESS)
    assert summary == ff.summarize(truth=TRUTH, prediction=GUESS)
    assert summary != ff.summarize(truth=TRUTH, prediction=TRUTH)
    with pytest.raises(ff.InputError, match=r"report\(\)"):
        ff.evaluate(summary)

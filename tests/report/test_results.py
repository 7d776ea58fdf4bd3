"""Every result is a frozen dataclass, with a short repr, that prints as its report."""

import copy
import json
import pickle
from dataclasses import FrozenInstanceError, fields, replace
from functools import cache
from math import inf, isnan, nan

import pytest
from simulated import scored

import fourfold as ff
from fourfold.report.codec import decode, encode

TRUTH, SCORE = scored(300)
COSTS = ff.Costs(miss=9, flag=1)
MAKERS = {
    ff.Report: lambda: ff.evaluate(truth=TRUTH, score=SCORE, costs=COSTS),
    ff.Comparison: lambda: ff.compare(truth=TRUTH, score=[SCORE, SCORE**2], costs=COSTS),
    ff.Audit: lambda: ff.audit(accuracy="96%", rows=1000, positives=40),
    ff.Advice: lambda: ff.advise(prevalence="2%", costs=COSTS),
    ff.Impact: lambda: ff.impact(arm=TRUTH, outcome=SCORE, control=0),
}
each_kind = pytest.mark.parametrize("kind", MAKERS, ids=lambda kind: kind.__name__)


@cache
def made(kind):
    return MAKERS[kind]()


@each_kind
def test_its_fields_are_the_keys_of_its_json_and_are_frozen(kind):
    result = made(kind)
    assert type(result) is kind
    assert not hasattr(kind, "__getattr__")
    assert {one.name for one in fields(result)} - {"origin"} == result.to_dict().keys() - {
        "format",
        "kind",
    }
    with pytest.raises(FrozenInstanceError):
        result.about = None


@each_kind
def test_it_is_equal_to_its_copies_only(kind, tmp_path):
    result = made(kind)
    loaded = ff.load(result.save(tmp_path / "saved.json"), kind)
    assert result == loaded == copy.deepcopy(result) == pickle.loads(pickle.dumps(result))
    assert result != replace(result, about=replace(result.about, title="Another"))


@each_kind
def test_its_repr_is_short_and_printing_gives_the_report(kind):
    class Printer:
        def text(self, text):
            self.shown = text

    result, ipython = made(kind), Printer()
    assert repr(result).startswith(f"{kind.__name__}(")
    assert len(repr(result)) < 300
    result._repr_pretty_(ipython, False)
    assert str(result) == f"{result}" == ipython.shown == result.to_text()


def test_the_parts_have_short_reprs_and_keep_their_methods():
    report = pickle.loads(pickle.dumps(made(ff.Comparison))).models["model 1"].with_words(title="A")
    assert (type(report.decision), type(report.calibration)) == (ff.Decision, ff.Calibrator)
    assert report.decision.apply(SCORE).sum() == report.decision.counts.flagged
    assert max(len(repr(part)) for part in vars(report).values() if hasattr(part, "apply")) < 300
    assert repr(ff.Costs(miss=SCORE, flag=2)) == "Costs(miss=<300 items>, flag=2)"


def test_a_file_of_another_kind_than_was_expected_is_refused(tmp_path):
    path = made(ff.Audit).save(tmp_path / "audit.json")
    with pytest.raises(ff.InputError, match="holds no Report"):
        ff.load(path, ff.Report)
    with pytest.raises(ff.InputError, match="pass a class"):
        ff.load(path, "report")


def test_a_copy_still_never_overwrites_the_input(tmp_path):
    path = made(ff.Comparison).save(tmp_path / "saved.json")
    with pytest.raises(ff.InputError, match="is an input"):
        ff.load(path).with_words(title="A").models["model 1"].without_rows().save(path)


def test_numbers_that_json_lacks_are_spelled_out():
    assert encode((1, 0.5, nan, inf, -inf)) == [1, 0.5, None, "Infinity", "-Infinity"]
    assert encode((1e308, 1e308)) == [1e308, 1e308]
    read = decode(ff.Estimate, {"value": None, "low": "-Infinity", "high": 3})
    assert (isnan(read.value), read.low, json.dumps(read.high)) == (True, -inf, "3")


@pytest.mark.parametrize(
    "change",
    [
        {"rows": "300"},
        {"rows": 300.5},
        {"rows": None},
        {"headline": 3},
        {"threshold": "0.5"},
        {"threshold": 10**400},
        {"task": "ranking"},
        {"classes": "ab"},
        {"classes": [None]},
        {"classes": [["a"]]},
        {"findings": {}},
        {"checks": []},
        {"checks": {"drift": "fine"}},
        {"counts": [1, 2, 3, 4]},
        {"counts": {"caught": 1}},
        {"about": {"version": "1", "level": 0.9, "seed": 0, "shared": "no"}},
        {"about": {"version": "1", "level": 0.9, "seed": 0, "output_range": [0]}},
    ],
    ids=lambda change: f"{change!s:.40}",
)
def test_a_value_of_the_wrong_type_is_damage_and_is_never_converted(change, tmp_path):
    path = tmp_path / "edited.json"
    path.write_text(json.dumps(made(ff.Report).to_dict() | change))
    with pytest.raises(ff.InputError, match="is damaged"):
        ff.load(path)

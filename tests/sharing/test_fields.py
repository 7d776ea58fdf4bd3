"""A field that nobody has thought about is not shared."""

from dataclasses import fields, is_dataclass
from typing import get_args, get_type_hints

from simulated import scored

import fourfold as ff
from fourfold.commands.compare.result import ComparisonResult
from fourfold.sharing.fields import ALLOWED, LEFT_OUT


def shared_classes(shape):
    if is_dataclass(shape):
        yield shape
        left_out = LEFT_OUT.get(shape.__name__, "").split()
        inner = [hint for name, hint in get_type_hints(shape).items() if name not in left_out]
    else:
        inner = get_args(shape)
    for one in inner:
        yield from shared_classes(one)


def test_every_field_is_either_allowed_or_left_out():
    """If this fails, decide in sharing/fields.py whether the new field can give a row away."""
    declared = {
        shape.__name__: sorted(field.name for field in fields(shape))
        for shape in shared_classes(ComparisonResult)
    }
    decided = {
        name: sorted(f"{allowed} {LEFT_OUT.get(name, '')}".split())
        for name, allowed in ALLOWED.items()
    }
    assert declared == decided


def test_a_field_that_is_not_listed_is_left_out(monkeypatch):
    truth, score = scored(200)
    report = ff.evaluate(truth=truth, score=score, title="Board paper")
    assert report.without_rows().about.title == "Board paper"
    monkeypatch.setitem(ALLOWED, "About", ALLOWED["About"].replace("title", ""))
    assert report.without_rows().about.title is None

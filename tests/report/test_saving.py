import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from simulated import class_scores, scored

import fourfold as ff
from fourfold.render import wording

TRUTH, SCORE = scored(300)
EXTRAS = {"by": np.arange(300) % 3, "time": np.arange(300), "id": np.arange(300) // 2}
RESULTS = {
    "binary": lambda: ff.evaluate(
        truth=TRUTH, score=SCORE, costs=ff.Costs(miss=9, flag=1), **EXTRAS
    ),
    "infinite": lambda: ff.evaluate(truth=[1, 0, 1], score=[np.inf, -np.inf, 0]),
    "multiclass": lambda: ff.evaluate(
        **dict(zip(["truth", "score"], class_scores(300), strict=True)), **EXTRAS
    ),
    "regression": lambda: ff.evaluate(truth=SCORE, prediction=SCORE**2, tolerance="20%", **EXTRAS),
    "graded": lambda: ff.evaluate(grade=TRUTH, require="mean_grade>0.1", **EXTRAS),
    "comparison": lambda: ff.compare(truth=TRUTH, score=[SCORE, SCORE[::-1]], **EXTRAS),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_repeatable_and_survives_saving(name, tmp_path):
    result = RESULTS[name]()
    loaded = ff.load(result.save(tmp_path / "saved.json"))
    assert loaded.to_dict() == result.to_dict() == RESULTS[name]().to_dict()
    assert (type(loaded), str(loaded)) == (type(result), str(result))
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "later version"),
        ({"kind": None}, "not a result"),
        ({"metrics": 3}, "damaged"),
    ],
)
def test_what_cannot_be_opened_says_why(change, message, tmp_path):
    path = tmp_path / "saved.json"
    path.write_text(json.dumps(RESULTS["infinite"]().to_dict() | change))
    with pytest.raises(ff.InputError, match=message):
        ff.load(path)


@pytest.mark.parametrize(
    ("currency", "expected"),
    [
        ("INR", "₹68,70,000"),
        ("usd", "$6,870,000"),
        ("BRL", "R$\xa06.870.000"),
        ("CHF", "CHF\xa06'870'000"),
        ("hours", "6,870,000 hours"),
        (None, "6,870,000"),
    ],
)
def test_money_is_written_as_its_users_write_it(currency, expected):
    assert wording.money(6_870_000, currency) == expected


def test_nearly_perfect_never_reads_as_perfect():
    assert [wording.share(value) for value in (0.99996, 1.0, 0.00004)] == [
        "0.999960",
        "1",
        "0.000040",
    ]
    assert [wording.percent(value) for value in (0.9955, 0.1, 1.0)] == ["99.55%", "10%", "100%"]


def holds(now, saved):
    """Whether all that was saved is still there. Keys may have been added."""
    if isinstance(saved, dict):
        return all(key in now and holds(now[key], value) for key, value in saved.items())
    if isinstance(saved, list):
        return len(now) == len(saved) and all(map(holds, now, saved))
    return now == saved


@pytest.mark.parametrize(
    "path",
    sorted(Path(__file__).parent.glob("saved/*/*.json")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_files_of_every_released_format_open_whole(path):
    """These files stand for users' own: never write them again."""
    opened = ff.load(path)
    if path.stem == "summary":
        assert opened.report().rows == 90
        return
    assert holds(opened.to_dict(), json.loads(path.read_text(encoding="utf-8")))
    assert "<h1" in opened.to_html()
    assert str(opened).strip()

"""audit, advise and impact on the command line."""

import json

import pytest

import fourfold as ff
from fourfold.cli import group, main
from fourfold.tasks.claims import claimable

CASES = {
    "audit --accuracy 96.1% --rows 1,000 --positives 40 --miss-cost 500": lambda: ff.audit(
        accuracy="96.1%", rows=1000, positives=40, costs=ff.Costs(miss=500)
    ),
    "audit --caught 13 --flagged 20 --positives 26 --rows 100": lambda: ff.audit(
        caught=13, flagged=20, positives=26, rows=100
    ),
    "advise --prevalence 2% --miss-cost 10,000 --false-alarm-cost 1": lambda: ff.advise(
        prevalence=0.02, costs=ff.Costs(miss=10_000, false_alarm=1)
    ),
    "advise --ruinous": lambda: ff.advise(ruinous=True),
    "impact --base-rate 10% --effect -2%": lambda: ff.impact(base_rate=0.1, effect=-0.02),
    "impact test.csv --arm g --control 0 --outcome y --outcome-cost 9": lambda: ff.impact(
        "test.csv", arm="g", control=0, outcome="y", outcome_cost=9
    ),
}


@pytest.mark.parametrize("line", CASES)
def test_the_command_matches_python_and_saves_every_format(line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test.csv").write_text("g,y\n" + "0,1\n0,0\n1,0\n1,0\n1,1\n" * 20)
    saves = [word for suffix in ("json", "md", "txt", "html") for word in ("-o", f"out.{suffix}")]
    with pytest.raises(SystemExit) as stop:
        main([*line.split(), "--format", "json", *saves])
    wanted = CASES[line]()
    assert (stop.value.code, json.loads(capsys.readouterr().out)) == (0, wanted.to_dict())
    text = (tmp_path / "out.txt").read_text(encoding="utf-8")
    assert ff.load("out.json").to_text() == text == wanted.to_text()
    assert max(map(len, text.splitlines())) <= 80


def test_every_figure_has_an_option():
    options = group.commands["audit"].params
    assert {option.name for option in options} >= set(claimable())

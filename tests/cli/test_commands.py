import json
import subprocess
import sys

import polars as pl
import pytest
from reference import EXAMPLES
from simulated import class_scores

import fourfold as ff
from fourfold.cli import main

FRAUD = ["report", str(EXAMPLES / "fraud.csv"), "--truth", "fraud", "--score", "score"]
PRICES = ["--miss-cost", "15,000", "--flag-cost", "300", "--currency", "INR"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return run


def test_the_main_job_is_plain_fits_80_columns_and_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "fourfold", *FRAUD, *PRICES]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    lines = done.stdout.splitlines()
    assert "\x1b" not in done.stdout
    assert max(map(len, lines)) <= 80
    first_screen = "\n".join(lines[:34])
    for words in ("catches 5 of 45", "PR-AUC (headline)", "Saves", "Accuracy 99.6% says little"):
        assert words in first_screen
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "polars" in loaded
    assert not loaded & {
        "scipy.stats",
        "scipy.optimize",
        "pandas",
        "sklearn",
        "matplotlib",
        "pyarrow",
    }


def test_json_is_the_python_report(run):
    code, out, _ = run(*FRAUD, *PRICES, "--format", "json", "--sweep", "0.1,0.3", "--top", 200)
    costs = ff.Costs(miss=15000, flag=300, currency="INR")
    expected = ff.evaluate(
        FRAUD[1], truth="fraud", score="score", costs=costs, sweep=[0.1, 0.3], top=200
    )
    found = json.loads(out, parse_constant=pytest.fail)
    assert code == 0
    assert found == expected.with_words(command=found["about"]["command"]).to_dict()


def test_exit_codes(run):
    assert run(*FRAUD, "--require", "roc_auc>=0.8")[0] == 0
    code, out, _ = run(*FRAUD, "--require", "roc_auc>=0.95")
    assert code == 1
    assert "cautious end" in " ".join(out.split())
    assert run(*FRAUD, "--no-such-option")[0] == 2
    code, out, error = run(*FRAUD[:-1], "scroe")
    assert (code, out) == (2, "")
    assert "'score'" in error


def test_a_saved_report_is_rendered_again(run, tmp_path):
    _, first, _ = run(*FRAUD, *PRICES, "-o", tmp_path / "r.json", "-o", tmp_path / "r.md")
    assert run("report", tmp_path / "r.json")[1] == first
    assert ff.load(tmp_path / "r.json").to_markdown() == (tmp_path / "r.md").read_text(
        encoding="utf-8"
    )


def test_no_input_is_overwritten_and_no_file_is_written_when_one_name_is_bad(run, tmp_path):
    data = tmp_path / "data.json"
    pl.read_csv(FRAUD[1]).write_json(data)
    before = data.read_bytes()
    (tmp_path / "link.json").symlink_to(data)
    for target in ("data.json", "link.json", "no/folder.json", "page.docx"):
        assert (
            run("report", data, *FRAUD[2:], "-o", tmp_path / "fine.md", "-o", tmp_path / target)[0]
            == 2
        )
    assert data.read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} == {"data.json", "link.json"}


def test_no_rows_leaves_out_every_id(run):
    delivery = [
        "report",
        EXAMPLES / "delivery.csv",
        "--truth",
        "minutes_festival",
        "--prediction",
        "predicted",
        "--id",
        "delivery",
    ]
    assert "delivery 209" in run(*delivery)[1]
    found = json.loads(run(*delivery, "--no-rows", "--format", "json")[1])
    assert found["worst_rows"] == []
    assert "209" not in found["findings"][0]["message"]


def test_users_text_stays_text_in_the_terminal():
    labels = ["[red]x[/red]", "\x1b[2Jy", "हिन्दी"] * 3
    text = ff.evaluate(truth=labels, prediction=labels).to_text()
    assert "\x1b" not in text
    assert all(shown in text for shown in ("[red]x[/red]", "\\x1b[2Jy", "हिन्दी"))


def test_compare_models_of_many_classes(run, tmp_path):
    (truth, weak), (_, strong) = class_scores(classes=3, strength=1), class_scores(classes=3)
    columns = {
        f"{name}_{code}": scores[:, code]
        for name, scores in [("a", weak), ("b", strong)]
        for code in range(3)
    }
    pl.DataFrame({"y": truth, **columns}).write_parquet(tmp_path / "both.parquet")
    models = ["--model", "old=a_0,a_1,a_2", "--model", "new=b_2,b_1,b_0"]
    code, out, _ = run(
        "compare",
        tmp_path / "both.parquet",
        "--truth",
        "y",
        *models,
        "--require",
        "better:macro_f1",
        "--format",
        "json",
    )
    assert (code, json.loads(out)["winner"]) == (0, "new")


def test_a_saved_report_keeps_its_requirements(run, tmp_path):
    code, first, _ = run(*FRAUD, "--require", "roc_auc>=0.95", "-o", tmp_path / "r.json")
    assert (code, "NOT MET" in first) == (1, True)
    assert run("report", tmp_path / "r.json")[:2] == (0, first)
    assert run("report", tmp_path / "r.json", "--require", "roc_auc>=0.96")[0] == 1

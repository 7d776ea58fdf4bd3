"""The manual's examples run, its links lead somewhere, and its references are complete."""

import inspect
import re
import shlex
import shutil

import pytest
from reference import EXAMPLES, ROOT

import fourfold as ff
from fourfold.cli import group, main
from fourfold.measures.registry import METRICS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def manual(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def commands(block):
    """Each `fourfold ...` line, with the exit code that a trailing comment states."""
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith("fourfold "):
            stated = re.search(r"# exits (\d)", line)
            yield shlex.split(line, comments=True)[1:], int(stated[1]) if stated else 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    """A ```console block is output that the example before it must have printed."""
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names, printed = {"__name__": "example"}, ""
    for language, block in re.findall(
        r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M
    ):
        if language == "python":
            for package in {"mlflow", "pyspark"} & set(re.findall(r"mlflow|pyspark", block)):
                pytest.importorskip(package)
            exec(compile(block, page.name, "exec"), names)
        for arguments, expected in commands(block) if language == "sh" else ():
            with pytest.raises(SystemExit) as stop:
                main(arguments)
            assert stop.value.code == expected, arguments
        if language == "console":
            for part in block.split("\n...\n"):
                assert " ".join(part.split()) in printed
        else:
            printed = " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_references_are_complete():
    assert [name for name in METRICS if f"`{name}`" not in manual("metrics.md")] == []
    arguments = inspect.signature(ff.evaluate).parameters
    assert [name for name in arguments if f"`{name}`" not in manual("python.md")] == []
    assert [name for name in ff.__all__ if f"`{name}" not in manual("python.md")] == []
    keys = ff.evaluate(truth=[0, 1], score=[0.2, 0.7]).to_dict()
    assert [key for key in keys if f"`{key}`" not in manual("json.md")] == []
    options = [
        one.opts[-1] for name in ("report", "compare") for one in group.commands[name].params[1:]
    ]
    assert [
        word for word in [*group.commands, *options] if word not in manual("command-line.md")
    ] == []

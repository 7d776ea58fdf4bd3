"""Every entry point's signature, types, docstring and options agree with the table."""

import inspect
import re
import subprocess
import sys
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any, get_args, get_type_hints

import pytest

import fourfold as ff
from fourfold.cli import group
from fourfold.io.table import Kind
from fourfold.spec.commands import commands, result_kinds
from fourfold.spec.costs import COSTS
from fourfold.spec.options import OPTIONS, Options, check_options
from fourfold.spec.parameters import PARAMETERS, taken_by
from fourfold.spec.roles import OUTPUTS, ROLES
from fourfold.tasks.claims import claimable
from fourfold.tasks.registry import TASKS

COMMANDS = {command.name: command for command in commands()}
ENTRY_POINTS = {
    **{
        command.function: (getattr(ff, command.function), command.parameters)
        for command in COMMANDS.values()
        if command.function
    },
    "Summary.report": (ff.Summary.report, taken_by("Summary.report")),
}
# What a function takes that has no counterpart in the shell.
OWN = {"self", "data", "estimator", "y", "cv", "repeats", "groups", "n_jobs"}


def keywords(name):
    own = {"X"} if name == "cross_validate" else set()
    return own | {key for key, one in ENTRY_POINTS[name][1].items() if one.only_in != "shell"}


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_the_signature_is_the_tables(name):
    parameters = inspect.signature(ENTRY_POINTS[name][0]).parameters
    assert parameters.keys() - OWN == keywords(name)
    for key, one in parameters.items():
        assert one.kind is not one.VAR_KEYWORD
        assert key == "self" or one.annotation not in (one.empty, Any)


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_what_a_type_checker_reads_is_the_tables(name):
    function = inspect.unwrap(ENTRY_POINTS[name][0])
    *written, rest = inspect.signature(function).parameters.values()
    # The audit's figures follow the metrics, so they have one type and no list.
    packed = claimable() if name == "audit" else get_type_hints(get_args(rest.annotation)[0])
    assert {*(one.name for one in written), *packed} - OWN == keywords(name)


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_the_docstring_lists_each_parameter_once(name):
    function = ENTRY_POINTS[name][0]
    section = function.__doc__.split("Parameters\n----------\n")[1].split("\n\n")[0]
    listed = ", ".join(re.findall(r"^(\S.*)\n    \S", section, re.M)).split(", ")
    assert sorted(listed) == sorted(inspect.signature(function).parameters.keys() - {"self"})


@pytest.mark.parametrize("name", group.commands)
def test_the_options_are_the_keywords_with_dashes(name):
    declared = COMMANDS[name].parameters
    options = {one.name: one for one in group.commands[name].params if one.name != "files"}
    assert options.keys() == {key for key, one in declared.items() if one.only_in != "python"}
    assert all(f"--{key.replace('_', '-')}" in one.opts for key, one in options.items())


def test_the_table_names_only_what_exists():
    for name, one in PARAMETERS.items():
        assert one.name == name
        assert set() < set(one.commands) <= {*COMMANDS, *ENTRY_POINTS}
        assert set(one.tasks) <= TASKS.keys()
        assert set(re.findall(r"`([a-z_]+)`", one.help)) <= PARAMETERS.keys()
    assert list(OPTIONS) == [field.name for field in fields(Options)]
    assert list(COSTS) == [field.name for field in fields(ff.Costs)]
    assert {Kind(role.column) for role in (ROLES | OUTPUTS).values()} == set(Kind)


@pytest.mark.parametrize("name", result_kinds())
def test_every_part_of_a_kind_of_result_is_there(name):
    kind = result_kinds()[name]
    opened = resolve_name(kind.result)
    assert getattr(ff, opened.__name__) is opened
    assert getattr(opened, "kind", "summary") == name
    assert all(callable(resolve_name(part)) for part in (kind.document, kind.charts) if part)


@pytest.mark.parametrize("name", [name for name, one in OPTIONS.items() if one.tasks])
@pytest.mark.parametrize("task", TASKS)
def test_an_option_is_refused_by_the_tasks_that_would_ignore_it(name, task):
    options = check_options(**{name: "0.5" if name == "prevalence" else "1"})
    if task in OPTIONS[name].tasks:
        options.check_task(task)
        return
    with pytest.raises(ff.InputError, match=f"{name}= applies to") as refused:
        options.check_task(task)
    assert "--" not in str(refused.value)


def test_a_new_figure_is_a_keyword_and_a_flag_with_no_second_list():
    script = """
import inspect
from fourfold.tasks import claims
figures = (*claims.claimable(), "new_metric")
claims.claimable = lambda: figures
import fourfold, fourfold.cli
assert "new_metric" in inspect.signature(fourfold.audit).parameters
assert ["--new-metric"] in [one.opts for one in fourfold.cli.group.commands["audit"].params]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("typed", ["1500.50", "1,500.50", " 1,500.5 "])
def test_grouped_digits_are_one_number_wherever_an_amount_is(typed):
    options = check_options(tolerance=typed, threshold=typed, sweep=[typed])
    assert (options.tolerance.size, options.threshold, *options.sweep) == (1500.5,) * 3
    assert COSTS["miss"].parse("miss_cost", typed) == 1500.5
    assert ff.audit(mae=typed).claims["mae"].value == 1500.5
    test = {"arm": [0, 0, 1, 1], "outcome": [0, 1, 1, 0], "control": 0}
    assert ff.impact(**test, outcome_value=typed).outcome_value == 1500.5


@pytest.mark.parametrize("typed", ["0,5", "12,5", "0,500", "1.500,50", "1,23,456,789"])
@pytest.mark.parametrize("name", ["tolerance", "threshold", "capacity"])
def test_a_comma_that_groups_nothing_is_refused(name, typed):
    with pytest.raises(ff.InputError, match="needs a number"):
        check_options(**{name: typed})


@pytest.mark.parametrize("name", [name for name, one in OPTIONS.items() if one.parse])
def test_a_bad_value_is_named_in_pythons_terms(name):
    if name == "classes":  # any value can be a label
        assert check_options(classes="a, b").classes == ("a", "b")
        return
    with pytest.raises(ff.InputError, match=name) as refused:
        check_options(**{name: "soon"})
    assert "--" not in str(refused.value)


@pytest.mark.parametrize("typed", ["100,200,500", ["100,200,500"], ["100", "200, 500"]])
def test_commas_part_the_sizes_of_review_queues(typed):
    assert check_options(top=typed).top == (100, 200, 500)


@pytest.mark.parametrize("typed", ["1,500", ["1,000"], "10,000"])
def test_a_size_that_looks_grouped_is_refused(typed):
    with pytest.raises(ff.InputError, match="one number or several"):
        check_options(top=typed)

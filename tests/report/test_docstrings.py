"""`help` alone teaches each public name: its parameters, what it returns, and an example."""

import doctest
import inspect
import re

import pytest

import fourfold as ff
from fourfold import metrics


def public():
    """Each function, class, method and property."""
    yield "fourfold", ff
    for package in (ff, metrics):
        for name in package.__all__:
            one = getattr(package, name)
            yield name, one
            for holder in one.__mro__ if isinstance(one, type) else ():
                if holder.__module__.startswith("fourfold.") and ".result" not in holder.__module__:
                    for key, member in vars(holder).items():
                        routine = inspect.isfunction(member) or isinstance(member, property)
                        if routine and not key.startswith("_"):
                            yield f"{holder.__name__}.{key}", member


PUBLIC = dict(public())


@pytest.mark.parametrize("name", [name for name, one in PUBLIC.items() if inspect.isfunction(one)])
def test_a_function_lists_its_parameters_and_what_it_returns(name):
    text = inspect.getdoc(PUBLIC[name])
    section = text.partition("Parameters\n----------\n")[2].split("\n\n")[0]
    listed = re.findall(r"\w+", " ".join(re.findall(r"^\S.*", section, re.M)))
    assert set(listed) == inspect.signature(PUBLIC[name]).parameters.keys() - {"self"}
    assert "\nReturns\n-------\n" in text


@pytest.mark.filterwarnings("ignore:::mlflow")
@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    text = inspect.cleandoc(PUBLIC[name].__doc__)
    monkeypatch.chdir(tmp_path)
    if "import mlflow" in text:
        monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")
        for package in ("sqlalchemy", "mlflow"):
            pytest.importorskip(package, reason="the mlflow extra is not installed")
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert outcome.attempted
    assert not outcome.failed

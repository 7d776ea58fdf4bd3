"""Make a function of the Python interface follow the table of parameters."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import wraps
from textwrap import fill
from typing import Any, ParamSpec, TypeVar, Unpack, get_args, get_origin

from fourfold.errors import CallError, nearest
from fourfold.spec.costs import COSTS
from fourfold.spec.parameter import Parameter

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_RETURNS = "\n\nReturns\n"
# What scikit-learn calls the same thing.
_ELSEWHERE = {
    "y_true": "truth",
    "y_pred": "prediction",
    "y_score": "score",
    "y_proba": "score",
    "sample_weight": "weight",
    "pos_label": "positive",
}


def entry_point(
    parameters: Mapping[str, Parameter], *, usage: str, refuses_unknown: bool = True
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Spell out a function's `**keywords` in its signature and its docstring, and check each call.

    Type checkers read the keywords from `Unpack`; this gives `help` and `inspect` the same.
    `usage` is the right call, for one with too many positional arguments. Turn `refuses_unknown`
    off for a function that has better reasons of its own to give.
    """
    keywords = {name: one for name, one in parameters.items() if one.only_in != "shell"}

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        signature, title = _spelled_out(function, keywords), f"{function.__qualname__}()"
        places = sum(one.kind is not one.KEYWORD_ONLY for one in signature.parameters.values())

        @wraps(function)
        def checked(*arguments: Arguments.args, **given: Arguments.kwargs) -> Returned:
            if len(arguments) > places:
                raise CallError(f"{title} needs these arguments by name.", fix=f"write {usage}.")
            unknown = [name for name in given if name not in signature.parameters]
            if unknown and refuses_unknown:
                raise unexpected_keyword(title, unknown[0], signature.parameters)
            return function(*arguments, **given)

        vars(checked)["__signature__"] = signature
        checked.__doc__ = function.__doc__ and _documented(function.__doc__, keywords)
        return checked

    return decorate


def unexpected_keyword(title: str, name: str, known: Mapping[str, object]) -> CallError:
    """The error for a keyword that a function lacks, with the one most likely meant."""
    meant = [f"{one}=" for one in nearest(_ELSEWHERE.get(name, name), known, likeness=0.7)]
    if "costs" in known:  # the shell has a flag for each price
        prices = (field for field, one in COSTS.items() if name in (field, one.name))
        meant = [f"costs=ff.Costs({field}=...)" for field in prices] or meant
    return CallError(
        f"{title} got an unexpected keyword argument {name!r}.",
        fix=f"write {meant[0]}, or leave it out." if meant else "leave it out.",
    )


def _spelled_out(
    function: Callable[..., Any], keywords: Mapping[str, Parameter]
) -> inspect.Signature:
    """The signature, with a parameter for each keyword in place of the final `**`."""
    signature = inspect.signature(function)
    *written, rest = signature.parameters.values()
    hints = {}
    if get_origin(rest.annotation) is Unpack:
        hints = get_args(rest.annotation)[0].__annotations__
    for name in keywords:
        if name not in signature.parameters:
            hint = hints.get(name, rest.annotation)
            hint = getattr(hint, "__forward_arg__", hint)
            written.append(
                inspect.Parameter(name, rest.KEYWORD_ONLY, default=None, annotation=hint)
            )
    return signature.replace(parameters=written)


def _documented(docstring: str, keywords: Mapping[str, Parameter]) -> str:
    """The docstring, with each keyword that it does not list added to its parameters."""
    head, returns, tail = inspect.cleandoc(docstring).partition(_RETURNS)
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"^([\w, ]+)\n    ", head, re.MULTILINE))))
    added = [
        f"\n{name}\n{_indented(one.python_help or one.help)}"
        for name, one in keywords.items()
        if name not in listed
    ]
    return "".join([head, *added, returns, tail])


def _indented(text: str) -> str:
    return fill(text, 96, initial_indent="    ", subsequent_indent="    ")

"""Row expressions as trees, so that they can be recognised by what they compute."""

import operator
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from fourfold.engine.rows import NO_COLUMNS, Column, Expr, Rows, column

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or")
_OTHER_OPERATORS = ("eq", "ne", "lt", "le", "gt", "ge", "neg", "invert")


class Term:
    """A column that records what is done to it. It is itself an expression."""

    __array_ufunc__ = None  # so that a NumPy number on the left defers to the reflected operator

    def __init__(self, name: Hashable, apply: Callable[..., Column], *operands: object) -> None:
        """`apply` takes the rows, and then the values of the operands. A column has no operand."""
        self._apply, self._operands = apply, operands
        self._inner = [one for one in operands if isinstance(one, Term)]
        self.signature: Hashable = (name, *map(_signature_of_operand, operands))
        """Equal for two terms just when they do the same arithmetic on the same columns."""

    def __call__(self, rows: Rows) -> Column:
        return self._applied(rows, lambda operand: operand(rows))

    def __bool__(self) -> bool:
        raise TypeError("A row expression cannot branch on a column: use rows.where.")

    @cached_property
    def parts(self) -> frozenset[Hashable]:
        """The signatures of the term and of every term within it."""
        return frozenset([self.signature]).union(*(one.parts for one in self._inner))

    def follows_from(self, known: Callable[[Hashable], bool]) -> bool:
        """Whether every column that it reads lies within a part whose signature is known."""
        return known(self.signature) or (
            bool(self._operands) and all(one.follows_from(known) for one in self._inner)
        )

    def evaluate(self, known: Callable[[Hashable], Column]) -> Column:
        """From the values of those parts; `known` gives None for any other."""
        if (values := known(self.signature)) is not None:
            return values
        return self._applied(NO_COLUMNS, lambda operand: operand.evaluate(known))

    def _applied(self, rows: Rows, value: Callable[["Term"], Column]) -> Column:
        operands = (value(one) if isinstance(one, Term) else one for one in self._operands)
        return self._apply(rows, *operands)


def term_of(expr: Expr, assigned: Mapping[str, Term] | None = None) -> Term:
    """The expression's tree, with these terms in place of the columns of those names."""
    value = expr(cast(Rows, _TermRows(assigned or {})))
    return value if isinstance(value, Term) else Term("constant", lambda rows, same: same, value)


def signature_of(expr: Expr) -> Hashable:
    return term_of(expr).signature


def _signature_of_operand(operand: object) -> Hashable:
    if isinstance(operand, Term):
        return operand.signature
    constant = np.asarray(operand)
    # NumPy rounds a Python number to the column's type, but not a number of its own.
    weak = not isinstance(operand, np.generic | np.ndarray)
    return weak, constant.dtype.str, constant.shape, constant.tobytes()


def _operator(name: str, order: int = 1) -> Callable[..., Term]:
    function = getattr(operator, f"__{name}__")
    return lambda *operands: Term(name, lambda rows, *values: function(*values), *operands[::order])


for _name in (*_ARITHMETIC, *_OTHER_OPERATORS):
    setattr(Term, f"__{_name}__", _operator(_name))
for _name in _ARITHMETIC:
    setattr(Term, f"__r{_name}__", _operator(_name, order=-1))


@dataclass(frozen=True, eq=False)
class _TermRows:
    """`Rows` whose columns are terms."""

    assigned: Mapping[str, Term]

    def __getitem__(self, name: str) -> Term:
        return self.assigned[name] if name in self.assigned else Term(name, column(name))

    def __getattr__(self, function: str) -> Callable[..., Term]:
        return lambda *operands: Term(
            function, lambda rows, *values: getattr(rows, function)(*values), *operands
        )

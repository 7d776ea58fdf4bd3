"""Fit a model on one fold, giving the groups to any splitter inside it, as in a nested search."""

from collections.abc import Iterator
from dataclasses import dataclass
from inspect import signature
from typing import Any

from fourfold.commands.crossval.splits import Split
from fourfold.engine.rows import Array
from fourfold.report.estimators import settings_of


@dataclass(frozen=True, eq=False)
class FoldData:
    """All the rows, and those of them that one fold trains and tests on."""

    X: Any
    truth: Array
    groups: Array | None
    split: Split

    def inputs(self, model: Any, rows: Array) -> Any:
        """These rows of X, as the model takes them.

        A precomputed kernel or distance has a column for each training row.
        """
        chosen = take(self.X, rows)
        return take(chosen, self.split.training, axis=1) if _pairwise(model) else chosen

    def fit(self, model: Any) -> None:
        """Fit a clone, whose splitters this may replace."""
        rows = self.split.training
        if self.groups is None:
            model.fit(self.inputs(model, rows), self.truth[rows])
        else:
            _fit_with_groups(model, self.inputs(model, rows), self.truth[rows], self.groups[rows])


def take(values: Any, rows: Array, axis: int = 0) -> Any:
    """Those rows of an array, a list, a sparse matrix, a series or a dataframe."""
    from sklearn.utils import _safe_indexing

    return _safe_indexing(values, rows, axis=axis)


def _pairwise(estimator: Any) -> bool:
    try:
        return bool(estimator.__sklearn_tags__().input_tags.pairwise)
    except AttributeError:
        return False


@dataclass(frozen=True, eq=False)
class _WithGroups:
    """A splitter that knows its groups, since many estimators pass none to theirs."""

    splitter: Any
    groups: Array

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        yield from self.splitter.split(X, y, self.groups if groups is None else groups)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return int(self.splitter.get_n_splits(X, y, self.groups if groups is None else groups))

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import get_routing_for_object

        return get_routing_for_object(self.splitter)


def _fit_with_groups(model: Any, X: Any, truth: Array, groups: Array) -> None:
    from sklearn import config_context
    from sklearn.utils.metadata_routing import get_routing_for_object

    settings = settings_of(model)
    splitters = {
        key: value.splitter if isinstance(value, _WithGroups) else value
        for key, value in settings.items()
        if _uses_groups(value)
    }
    if splitters:
        model.set_params(**{key: _WithGroups(value, groups) for key, value in splitters.items()})
    # Inside another resampling a splitter sees only some rows, whose groups must be routed to it.
    resamplers = [key for key in settings if key.rpartition("__")[2] == "cv"]
    routed = splitters and len(resamplers) > 1
    if routed and get_routing_for_object(model).consumes("fit", ["groups"]):
        with config_context(enable_metadata_routing=True):
            model.fit(X, truth, groups=groups)
    elif not splitters and "groups" in signature(model.fit).parameters:
        model.fit(X, truth, groups=groups)
    else:
        model.fit(X, truth)


def _uses_groups(value: Any) -> bool:
    """Whether it is a splitter, other than one of scikit-learn's that ignore groups."""
    from sklearn.utils.metadata_routing import get_routing_for_object

    if not (hasattr(value, "split") and hasattr(value, "get_n_splits")):
        return False
    if not type(value).__module__.startswith("sklearn."):
        return True
    return bool(get_routing_for_object(value).consumes("split", ["groups"]))

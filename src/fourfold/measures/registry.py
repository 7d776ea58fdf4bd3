"""Every metric by name: whatever the files of `catalog` define."""

from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules

from fourfold.measures import catalog
from fourfold.measures.spec import MetricSpec, Rescaled, Spec

# A report lists each family's metrics in this order. Other files follow, by name.
_FIRST = ("counts", "ranking", "means", "quantiles", "calibration")


def by_name(specs: Iterable[MetricSpec]) -> dict[str, MetricSpec]:
    """Refuses two metrics, or two sums in a family, of one name: one would stand for both."""
    metrics: dict[str, MetricSpec] = {}
    sums: dict[tuple[type, str], object] = {}
    for spec in specs:
        if metrics.setdefault(spec.name, spec) is not spec:
            raise ValueError(f"Two metrics are named {spec.name!r}.")
        for name, definition in spec.saved_sums.items():
            if sums.setdefault((type(spec), name), definition) is not definition:
                raise ValueError(f"Two sums are named {name!r}.")
    return metrics


METRICS = by_name(
    spec
    for file in dict.fromkeys([*_FIRST, *(one.name for one in iter_modules(catalog.__path__))])
    for spec in vars(import_module(f"{catalog.__name__}.{file}")).values()
    if isinstance(spec, MetricSpec)
)


def metrics_of(family: type[Spec]) -> list[Spec]:
    return [spec for spec in METRICS.values() if isinstance(spec, family)]


def base_of(spec: MetricSpec) -> MetricSpec:
    """The metric that this one rescales, or else itself."""
    return spec.base if isinstance(spec, Rescaled) else spec

"""Every metric by name: whatever the files of `catalog` define."""

from importlib import import_module
from pkgutil import iter_modules

from fourfold.measures import catalog
from fourfold.measures.spec import MetricSpec, Rescaled, Spec

# A report lists each family's metrics in this order. Other files follow, by name.
_FIRST = ("counts", "ranking", "means", "quantiles", "calibration")

METRICS: dict[str, MetricSpec] = {
    spec.name: spec
    for file in dict.fromkeys([*_FIRST, *(one.name for one in iter_modules(catalog.__path__))])
    for spec in vars(import_module(f"{catalog.__name__}.{file}")).values()
    if isinstance(spec, MetricSpec)
}


def metrics_of(family: type[Spec]) -> list[Spec]:
    return [spec for spec in METRICS.values() if isinstance(spec, family)]


def base_of(spec: MetricSpec) -> MetricSpec:
    """The metric that this one rescales, or else itself."""
    return spec.base if isinstance(spec, Rescaled) else spec

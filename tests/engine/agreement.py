"""How two results are compared, figure by figure."""

import math

import pytest


def differences(found, expected, path=""):
    if isinstance(found, dict) and isinstance(expected, dict) and found.keys() == expected.keys():
        for key in found:
            yield from differences(found[key], expected[key], f"{path}/{key}")
    elif isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        for place, pair in enumerate(zip(found, expected, strict=True)):
            yield from differences(*pair, f"{path}/{place}")
    elif isinstance(found, float | int) and isinstance(expected, float | int):
        if not math.isclose(found, expected, rel_tol=1e-7, abs_tol=1e-9):
            yield f"{path}: {found} for {expected}"
    elif found != expected:
        yield f"{path}: {found!r:.200} for {expected!r:.200}"


def assert_same(found, expected, *only):
    """Two results, or just the named parts of them."""
    parts = [one.to_dict() for one in (found, expected)]
    parts = [{name: one[name] for name in only or one} for one in parts]
    unlike = list(differences(*parts))
    assert not unlike, "\n".join(unlike[:8])


def assert_close_on_grid(found, expected, interval=0.1):
    """Values are exact or within their bounds; ends are within this share of the interval."""
    assert found.keys() == expected.keys()
    for name, exact in expected.items():
        near = name.startswith(("ece", "calibration_", "macro_roc", "macro_average"))
        slack = found[name].error_bound or (1e-3 if near else 0)
        close = pytest.approx(exact.value, abs=slack + 1e-9, rel=1e-9, nan_ok=True)
        assert found[name].value == close, name
        baseline = pytest.approx(exact.baseline, rel=5e-3, abs=1e-9, nan_ok=True)
        assert found[name].baseline == baseline, name
        room = 0 if math.isnan(exact.low) else interval * (exact.high - exact.low) + 1e-9
        ends = pytest.approx((exact.low, exact.high), abs=room, nan_ok=True)
        assert (found[name].low, found[name].high) == ends, name

"""Where tests find the shipped examples and the outside reference data."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def reference_path(name):
    """A file of the outside reference data; skips the test where that is absent."""
    folder = os.environ.get("FOURFOLD_REFERENCE_DATA")
    if not folder:
        pytest.skip("FOURFOLD_REFERENCE_DATA does not name the folder of outside reference data")
    return Path(folder) / name


def reference_entries(kind):
    """(file, entry) for each reference value whose key starts with `kind:` or equals `kind`."""
    datasets = json.loads(reference_path("reference.json").read_text())
    found = [
        (reference_path(entries["_file"]["path"]), entry)
        for entries in datasets.values()
        if "_file" in entries
        for key, entry in entries.items()
        if key.split(":")[0] == kind
    ]
    assert found, f"no reference values of kind {kind}"
    return found


def reference_weights(rows):
    """The weights that the weighted reference values were computed with."""
    return [0.25 * (1 + row % 7) for row in range(rows)]


def edge_case(name):
    cases = json.loads(reference_path("edge-cases.json").read_text())["cases"]
    return next(case for case in cases if case["id"] == name)

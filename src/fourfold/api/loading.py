"""Open a saved result."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from fourfold.api.output import Output
from fourfold.errors import InputError
from fourfold.results.saving import from_document, kind_of


def load(path: str | PathLike[str]) -> Any:
    """Open a report, a comparison or any other result that was saved as JSON."""
    from fourfold.api.compare import Comparison
    from fourfold.api.report import Report

    name, source = repr(str(path)), Path(path).expanduser()
    try:
        saved = json.loads(source.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{name} is not JSON.", fix="pass a file made with -o NAME.json."
        ) from None
    result = from_document(saved, name)
    facades: dict[str, Any] = {"report": Report, "comparison": Comparison}
    return facades.get(kind_of(result), Output)(result, [source])

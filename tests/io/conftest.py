import pytest

from fourfold.io import table
from fourfold.io.opening import open_table
from fourfold.io.table import Kind, Request


class Reader:
    """Reads columns named by keyword, such as `score="number"`, as plain lists."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, content, name="data.csv"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def columns(self, data, *, sheet=None, encoding=None, on=None, role="truth", **kinds):
        wanted = {name: Request(name, Kind(kind), role) for name, kind in kinds.items()}
        self.last = open_table(data, sheet=sheet, encoding=encoding, on=on).read(wanted)
        rows = self.last.frame.collect().sort("row")
        return {name: rows[name].to_list() for name in kinds}

    def text(self, content, **options):
        return self.columns(self.save(content), **options)

    def values(self, values, kind, role="truth"):
        self.last = open_table(None).read({"x": Request(values, Kind(kind), role)})
        return self.last.frame.collect().to_native()["x"]


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


@pytest.fixture(params=["in memory", "streamed"])
def any_size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(table, "MOST_ROWS_IN_MEMORY", 0)
    return request.param

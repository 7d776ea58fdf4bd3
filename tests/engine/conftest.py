"""One table of predictions, and the same rows inside each engine."""

import os
import shutil
import socket
import sys
import warnings
from datetime import datetime, timedelta

import duckdb
import numpy as np
import polars as pl
import pytest

from fourfold.engine import query as engine
from fourfold.io import table

ROWS = 4_000
SPARKS = ("spark", "connect")


@pytest.fixture(scope="session")
def predictions():
    rng = np.random.default_rng(8)
    normal = lambda: rng.normal(size=ROWS)  # noqa: E731
    truth = rng.random(ROWS) < 0.12
    margin = 1.6 * truth - 2.4 + normal()
    score = 1 / (1 + np.exp(-margin))
    score[:6] = [0.0, 1.0, 0.5, 0.3, 0.7999999999999999, 0.8]
    kind = rng.integers(3, size=ROWS)
    odds = np.exp(1.5 * np.eye(3)[kind] + rng.normal(size=(ROWS, 3)))
    amount = rng.lognormal(4, 1, ROWS)
    start = datetime(2024, 1, 1)
    return pl.DataFrame(
        {
            "id": [f"r{row:05}" for row in range(ROWS)],
            "truth": truth.astype(np.int8),
            "answer": np.where(truth, "yes", "no"),
            "score": score,
            "rival": 1 / (1 + np.exp(-margin - normal())),
            "single": score.round(2).astype(np.float32),
            "margin": margin,
            "label": score > 0.25,
            "weight": rng.uniform(0.2, 3, ROWS),
            "amount": amount,
            "guess": amount * rng.lognormal(0, 0.3, ROWS),
            "kind": np.array(["cat", "dog", "fox"])[kind],
            **dict(zip(["cat", "dog", "fox"], (odds / odds.sum(1, keepdims=True)).T, strict=True)),
            "region": rng.choice(["north", "south", None], ROWS).tolist(),
            "age": pl.Series(rng.integers(18, 80, ROWS)).scatter([7, 9], None),
            "customer": rng.integers(-50, 400, ROWS),
            "day": [start + timedelta(days=int(day)) for day in rng.integers(200, size=ROWS)],
            "part": rng.choice(["train", "test"], ROWS),
            "fold": rng.integers(4, size=ROWS),
            "moment": [start + timedelta(hours=int(hour)) for hour in rng.permutation(ROWS)],
            "gappy": pl.Series(score).scatter([11], None).scatter([ROWS - 1], float("nan")),
        }
    )


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A real cluster: a driver and two executors in processes of their own, all on loopback."""
    sql = pytest.importorskip("pyspark.sql", reason="needs pyspark, from the spark extra")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    folder = tmp_path_factory.mktemp("spark")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    settings = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(folder),
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        # The queries are short, so compiling them well takes longer than running them.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in ("SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME"):
            patch.setenv(name, "127.0.0.1")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        builder = sql.SparkSession.builder.master("local-cluster[2,1,1024]")
        session = builder.config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    yield session
    session.stop()


@pytest.fixture(scope="session")
def connect_client(spark):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        remote = pytest.importorskip("pyspark.sql.connect.session", exc_type=ImportError)
        port = spark.conf.get("spark.connect.grpc.binding.port")
        session = remote.SparkSession(f"sc://127.0.0.1:{port}")
    yield session
    session.client.close()


@pytest.fixture
def connect(connect_client, monkeypatch):
    """The same cluster through Spark Connect, without what serverless platforms forbid."""
    monkeypatch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
    for name in ("cache", "persist", "checkpoint", "localCheckpoint"):
        monkeypatch.setattr(type(connect_client.range(1)), name, None)
    return connect_client


def pytest_generate_tests(metafunc):
    """A test that does not choose its engines runs on each, and on Spark through Connect."""
    chosen = [mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")]
    if "inside" in metafunc.fixturenames and not any("inside" in names for names in chosen):
        metafunc.parametrize("inside", ["polars", "duckdb", "connect"], indirect=True)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs all the tests that need the cluster."""
    for item in items:
        engine = getattr(item, "callspec", None) and item.callspec.params.get("inside")
        if engine in SPARKS or "spark" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group("spark"))


@pytest.fixture
def inside(request, tmp_path_factory, monkeypatch):
    """Puts a frame's rows in an engine, as a scan of two Parquet files."""

    def put(frame, grid=False):
        folder = tmp_path_factory.mktemp("rows")
        # Spark scans the larger file first.
        cut = 2 * len(frame) // 3
        frame[:cut].write_parquet(folder / "a.parquet")
        frame[cut:].write_parquet(folder / "b.parquet")
        if grid:
            monkeypatch.setattr(table, "MOST_ROWS_IN_MEMORY", 10)
        if request.param in SPARKS:
            return request.getfixturevalue(request.param).read.parquet(str(folder))
        if request.param == "duckdb":
            return duckdb.connect().read_parquet(str(folder / "*.parquet"))
        if not grid:  # streamed though it would fit, as the test rows of a larger split are
            monkeypatch.setattr("fourfold.io.opening.OpenedTable._fits_memory", _in_memory)
        return pl.scan_parquet(folder / "*.parquet")

    put.engine = request.param
    return put


def _in_memory(opened):
    return all(part.in_memory for part in opened.parts)


@pytest.fixture
def scans(monkeypatch):
    """The number of rows that each query brings out of its engine."""
    sizes = []
    collect = engine.nw.LazyFrame.collect

    def counted(frame, *arguments, **options):
        found = collect(frame, *arguments, **options)
        sizes.append(len(found))
        return found

    monkeypatch.setattr(engine.nw.LazyFrame, "collect", counted)
    return sizes

"""Logging to a real MLflow store on disk."""

import sys
from pathlib import Path

import pytest

import fourfold as ff


@pytest.fixture
def mlflow(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("DO_NOT_TRACK", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")
    monkeypatch.chdir(tmp_path)
    pytest.importorskip("sqlalchemy", reason="the mlflow extra is not installed")
    return pytest.importorskip("mlflow", reason="the mlflow extra is not installed")


@pytest.mark.filterwarnings("ignore:::mlflow")
def test_metrics_intervals_and_the_page_are_logged(mlflow, made, html):
    report, comparison = made("regression"), made("comparison")
    run = mlflow.get_run(report.log_to_mlflow())
    mae = report.metrics["mae"]
    logged = [run.data.metrics[f"mae{end}"] for end in ("", "_low", "_high", "_baseline")]
    assert logged == [mae.value, mae.low, mae.high, mae.baseline]
    assert "max_error_low" not in run.data.metrics
    assert run.data.tags["check/outlier-dominates"] == report.checks["outlier-dominates"]
    assert (run.info.status, mlflow.active_run()) == ("FINISHED", None)
    folder = Path(mlflow.artifacts.download_artifacts(run_id=run.info.run_id))
    assert (folder / "fourfold.html").read_text(encoding="utf-8") == html("regression")
    assert ff.load(folder / "fourfold.json") == report

    with mlflow.start_run() as own:
        assert comparison.log_to_mlflow(prefix="test/") == own.info.run_id
        assert mlflow.active_run() is own
    [cost] = (one for one in comparison.differences if one.metric == "cost")
    numbers = mlflow.get_run(own.info.run_id).data.metrics
    assert numbers["test/_x_1_/difference/cost_low"] == cost.low
    assert numbers["test/_x_1_/decision/saving"] == comparison.models["$x_1$"].decision.saving.value
    with pytest.raises(ff.InputError, match="prefix"):
        report.log_to_mlflow(prefix="../")


def test_without_mlflow_the_error_names_the_extra(made, monkeypatch):
    monkeypatch.setitem(sys.modules, "mlflow", None)
    with pytest.raises(ff.InputError, match=r"\[mlflow\]"):
        made("audit").log_to_mlflow()

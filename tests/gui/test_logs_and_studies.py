import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QFileDialog

from seablocks.gui.scope.data.opening import open_recordings
from seablocks.gui.scope.panels.log_dialog import LogDialog, recordings_asking
from seablocks.runner import load

TABLE = pd.DataFrame({"time": [0.0, 1, 2], "mode": ["idle", "dive", "dive"], "Depth [m]": [0.0, 4, 9]})


@pytest.mark.parametrize("name", ["log.csv", "log.parquet"])
def test_a_table_with_a_text_column_opens(user, tmp_path, name):
    TABLE.to_csv(tmp_path / name, index=False) if name.endswith("csv") else TABLE.to_parquet(tmp_path / name)
    user.open_saved(tmp_path / name)
    assert np.array(user.drawn("Depth")).tolist() == [[0, 1, 2], [0, 4, 9]]
    assert user.session.current.signals["Depth"].unit == "m"


def test_a_log_that_starts_late_fills_the_plot(user, tmp_path):
    TABLE.assign(time=TABLE["time"] + 5000).to_csv(tmp_path / "log.csv", index=False)
    user.open_saved(tmp_path / "log.csv")
    assert user.view.span == (5000, 5002)


def test_an_unclear_time_is_asked_for(qtbot, tmp_path, monkeypatch):
    TABLE.rename(columns={"time": "stamp"}).iloc[:, ::-1].to_parquet(tmp_path / "log.parquet")

    def answer(dialog):
        dialog.column.setCurrentText("stamp")
        dialog.unit.setCurrentText("ms")
        return 1

    monkeypatch.setattr(LogDialog, "exec", answer)
    (run,) = recordings_asking(None, tmp_path / "log.parquet")
    assert list(run.signals) == ["Depth"] and run.line("Depth").time.tolist() == [0, 0.001, 0.002]


@pytest.mark.parametrize(("name", "signal"), [("ardusub.BIN", "ATT.Roll"), ("px4.ulg", "vehicle_attitude.q[0]")])
def test_a_vehicles_log_opens_with_its_topics_on_one_clock(name, signal):
    if not (file := Path(os.environ.get("SEABLOCKS_DATA", ""), "vehicle_logs", name)).is_file():
        pytest.skip("SEABLOCKS_DATA does not name a folder with vehicle_logs")
    (run,) = open_recordings(file)
    starts = {trace.time[0] for trace in run.result().values()}
    assert len(run.line(signal)) > 10 and min(starts) == 0 and len(starts) > 3


def test_a_log_of_other_names_is_listed_and_can_be_dragged_onto_any_plot(user, ramp, tmp_path, monkeypatch):
    TABLE.to_csv(tmp_path / "sea trial.csv", index=False)
    window = user.open(ramp)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "sea trial.csv"), ""))
    window.commands.actions["compare"].trigger()
    assert "under sea_trial" in window.statusBar().currentMessage()
    user.drop(["sea_trial.Depth"], window.stack.plots[0])
    with user.awaiting_new_run():
        window.commands.actions["restart"].trigger()
    assert user.drawn("sea_trial.Depth")[1].tolist() == [0, 4, 9]
    assert window.stack.contents() == [["y"], ["held"]]


def test_a_study_has_a_band_for_each_point_of_its_grid_and_a_click_repeats_a_run(user, write, tmp_path):
    text = """
        time: {step: 1, stop: 4}
        parameters: {level: 0, spread: 1}
        blocks: {n: {type: Noise, mean: level, std: spread, period: 1}}
        report: {last: n}
    """
    vary = {"level": [0, 100], "spread": {"uniform": [1, 2]}}
    study = load(write("d.yaml", text)).batch(20, vary, seed=5, record=["n"], folder=tmp_path / "study", workers=1)
    window = user.open_saved(tmp_path / "study")
    assert [run.name.partition(":")[0] for run in user.session.kept] == ["level = 0", "level = 100"]
    assert user.drawn("n", 1)[1] == pytest.approx(100, abs=2) and user.drawn("n")[1] == pytest.approx(0, abs=2)

    panel, row = window.study, study.table["last"].idxmax()
    dot = panel.plot.mapFromScene(panel.box.mapViewToScene(QPointF(100, study.table["last"][row])))
    with user.awaiting_new_run():
        user.click(panel.plot.viewport(), dot)
    assert user.session.current.report["last"] == study.table["last"][row]
    assert panel.table.currentIndex().row() == row and len(user.session.compared) == 2


def test_a_study_with_no_trajectories_opens_as_its_table(user, ramp, tmp_path):
    load(ramp).batch(vary={"slope": [1, 3, 2]}, folder=tmp_path / "study", workers=1)
    table = user.open_saved(tmp_path / "study").study.table
    table.sortByColumn(2, table.horizontalHeader().sortIndicatorOrder().DescendingOrder)
    with user.awaiting_new_run():
        user.click(table.viewport(), table.visualRect(table.model().index(0, 0)).center())
    assert user.drawn("y")[1][-1] == pytest.approx(30)

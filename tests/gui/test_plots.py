from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QFileDialog, QMessageBox

from seablocks.runner import Result, Trace, load, load_result
from seablocks.runner.results import Provenance

Key = Qt.Key


def saved(path, **signals):
    Result(signals, {}, Provenance()).save(path)
    return path


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def is_blue(picture):
    return picture[..., 2] - picture[..., 0] > 60


def test_signals_are_found_by_component_and_dragged_onto_plots(user):
    window = user.open("depth_hold")
    assert window.stack.contents() == [["target", "rov.position[2]"], ["rov.position"], ["pid"]]
    items = window.signals.items
    assert [items[f"rov.position[{n}]"].text(0) for n in range(3)] == ["north", "east", "down"]
    assert items["rov.position"].text(1).strip() == "m"

    user.press(Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    user.qtbot.keyClicks(window.signals.search, "veloc heave")
    assert [name for name, item in items.items() if not item.isHidden()] == ["rov", "rov.velocity", "rov.velocity[2]"]
    user.press(Key.Key_Return)
    user.drop(["rov.attitude", "force"], window.stack.new_plot_target)
    user.drop(["target"], window.stack.plots[2])
    assert window.stack.contents()[2:] == [["pid", "target"], ["rov.velocity[2]"], ["rov.attitude", "force"]]

    legend = window.stack.plots[0].legend
    user.click(legend, legend.swatch(0).center().toPoint())
    assert window.stack.contents()[0] == ["rov.position[2]"]
    user.click(legend, legend.closer.center().toPoint())
    assert window.stack.contents()[0] == ["rov.position"]


def test_held_signals_are_stairs_and_nan_is_a_gap_with_a_dot_for_a_lone_sample(user, tmp_path):
    time = np.arange(7.0)
    steps = Trace(np.array([2.0, 4]), np.array([5.0, 7]), held=True, before=1.0)
    user.open_saved(saved(tmp_path / "a.npz", steps=steps, gaps=Trace(time, np.array([0, 1, np.nan, 1, np.nan, 1, 0]))))
    assert np.transpose(user.drawn("steps")).tolist() == [[0, 1], [2, 1], [2, 5], [4, 5], [4, 7], [6, 7], [6, 7]]
    inked = is_blue(pixels(user.canvas(1))).any(axis=0)
    assert [inked[user.point_at(t, 1).x()] for t in (0.5, 1.5, 2.5, 3, 3.5, 5.5)] == [1, 0, 0, 1, 0, 1]


def test_a_spike_is_painted_at_every_zoom_and_the_plots_share_their_time(user, tmp_path):
    time, values = np.arange(1_000_000) / 1000, np.zeros(1_000_000)
    values[612_345] = 1
    user.open_saved(saved(tmp_path / "a.npz", spike=Trace(time, values), other=Trace(time, time)))
    canvas = user.canvas()
    for _ in range(7):
        upper_half = is_blue(pixels(canvas))[: canvas.height() // 3]
        assert upper_half[:, user.point_at(612.345).x() - 2 :][:, :5].any()
        assert user.canvas(1).box.viewRange()[0] == pytest.approx(canvas.box.viewRange()[0])
        user.scroll(canvas.viewport(), user.point_at(612.345), 5)
    assert np.ptp(user.view.span) < 0.1
    user.press(Key.Key_F)
    assert user.view.span == (0, 999.999)


def test_a_line_is_still_painted_far_from_where_the_plot_began(user, ramp):
    user.open(ramp)
    for span in ((0, 1), (8, 9)):
        user.view.set_span(*span)
        user.settle()
        assert is_blue(pixels(user.canvas())).any(axis=0).mean() > 0.8


def test_close_values_get_labels_that_differ_and_room_for_them(user, tmp_path):
    time = np.arange(2.0)
    user.open_saved(saved(tmp_path / "a.npz", close=Trace(time, 20_000 + time / 1000), other=Trace(time, time)))
    user.export("image", tmp_path / "plots.svg")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "plots.svg").getroot().itertext()}
    assert {"20000", "20000.001"} <= texts
    assert user.point_at(0.5, 0).x() == user.point_at(0.5, 1).x()


def test_cursors_statistics_and_the_legend(user, ramp):
    window = user.open(ramp)
    user.move(user.canvas().viewport(), user.point_at(2.7))
    assert window.stack.plots[0].legend.entries[0].value == pytest.approx(5.4, abs=0.05)
    assert window.stack.plots[1].legend.entries[0].value == pytest.approx(5)
    user.press(Key.Key_C)
    user.drag(user.canvas().viewport(), user.point_at(20 / 3), user.point_at(9))
    user.view.set_span(2, 4)
    user.until(lambda: window.measurements.cells[1][4] == "4")
    headings, row = window.measurements.cells[:2]
    measured = dict(zip(headings[1:], map(float, row[1:]), strict=True))
    deviation = 4 / 12**0.5
    expected = {"A": 20 / 3, "B": 18, "B - A": 34 / 3, "Min": 4, "Max": 8, "Mean": 6, "Std": deviation}
    assert measured == pytest.approx(expected | {"RMS": np.hypot(6, deviation)}, abs=0.06)


def test_the_spectrum_finds_a_tone(user, tmp_path):
    time = np.arange(4000) / 200
    window = user.open_saved(saved(tmp_path / "a.npz", tone=Trace(time, 9 + 3 * np.sin(2 * np.pi * 12.5 * time))))
    user.press(Key.Key_3)
    user.until(lambda: "Peak: 3 at 12.5 Hz, in tone" in window.spectrum.note.text())
    assert is_blue(pixels(window.spectrum.plot)).any()


def test_overlay_difference_and_report_of_runs(user, ramp, tmp_path, monkeypatch):
    load(ramp).run({"slope": 5, "time.stop": 4}).save(tmp_path / "short.parquet")
    window = user.open(ramp)
    user.press(Key.Key_K)
    for slope in ("3", "7"):
        with user.awaiting_new_run():
            user.type_into(window.parameters.rows["slope"].field, slope)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "short.parquet"), ""))
    window.commands.actions["compare"].trigger()
    user.press(Key.Key_4)
    assert [user.drawn("y", look)[1][-1] for look in ("present", "previous", 0, 1)] == pytest.approx([70, 30, 20, 20])
    assert window.report.cells == [["", "Run 3", "Run 2", "Run 1", "short.parquet"], ["last", "70", "30", "20", "20"]]

    user.press(Key.Key_D)
    assert np.transpose(user.drawn("y", "difference"))[-1] == pytest.approx([10, 40])
    runs = window.runs.list
    user.click(runs.viewport(), runs.visualItemRect(runs.item(2)).center())
    assert np.transpose(user.drawn("y", "difference"))[-1] == pytest.approx([4, 8])
    user.click(window.runs.remove)
    user.press(Key.Key_D)
    runs.item(0).setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    assert [look for _, (look, _) in user.canvas().curves.by_key] == [0, "present"]


def test_a_study_opens_as_its_envelope(user, ramp, tmp_path):
    load(ramp).batch(vary={"slope": list(range(21))}, record=["y"], folder=tmp_path / "study", workers=1)
    window = user.open_saved(tmp_path / "study")
    assert [user.drawn("y", edge=edge)[1][-1] for edge in range(3)] == pytest.approx([100, 10, 190])
    picture, middle = pixels(user.canvas()), user.point_at(7)
    assert picture[middle.y(), middle.x(), 0] < 230 < picture[middle.y(), user.point_at(2.3).x(), 0]
    assert not window.commands.actions["run"].isVisible()


def test_exports(user, ramp, tmp_path):
    window = user.open(ramp)
    user.export("export plotted", tmp_path / "plotted.csv")
    assert list(result := load_result(tmp_path / "plotted.csv")) == ["y", "held"]
    assert result["y"].values[-1] == pytest.approx(20)
    user.export("image", tmp_path / "plots.png")
    assert QImage(str(tmp_path / "plots.png")).size() == window.stack.sheet.size()
    user.export("image", tmp_path / "plots.svg")
    assert {"held", "4 s"} <= {text.strip() for text in ElementTree.parse(tmp_path / "plots.svg").getroot().itertext()}
    user.export("export", tmp_path / "missing" / "<b>.csv")
    box = window.findChild(QMessageBox)
    assert "there is no folder" in box.text() and box.textFormat() == Qt.TextFormat.PlainText


def test_the_theme_changes_every_panel(user):
    window = user.open("depth_hold")
    panels = window.stack, window.signals, window.vehicle, window.track, window.diagram, window.parameters
    assert all(np.median(pixels(panel)) > 200 for panel in panels)
    user.press(Key.Key_T)
    assert all(np.median(pixels(panel)) < 60 for panel in panels)
    assert QColor(*pixels(user.canvas())[2, 2].tolist()).lightness() < 60


def test_names_and_units_from_a_file_stay_text(user, tmp_path):
    odd = Trace(np.arange(3.0), np.eye(3)[:, :2], unit="<i>m", components=("<b>x", "a&b"))
    window = user.open_saved(saved(tmp_path / "a.npz", **{"<img src=x>": odd}))
    window.toggle_side()
    user.drop(["<img src=x>"], window.track)
    assert window.track.map.getAxis("bottom").label.toPlainText().strip() == "<img src=x> <b>x [<i>m]"
    user.drag(window.track.map.viewport(), QPoint(150, 150), QPoint(190, 150))
    assert not window.track.map.fits

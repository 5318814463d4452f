from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu, QMessageBox

from seablocks.gui.scope.plots.limits import LimitsDialog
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
    user.until(lambda: float(window.measurements.cells[1][5]) > 17.9)
    headings, row = window.measurements.cells[:2]
    measured = dict(zip(headings[1:], map(float, row[1:]), strict=True))
    deviation, mean = 34 / 3 / 12**0.5, 37 / 3
    expected = {"A": 20 / 3, "B": 18, "B - A": 34 / 3, "Min": 20 / 3, "Max": 18, "Mean": mean, "Std": deviation}
    assert measured == pytest.approx(expected | {"RMS": np.hypot(mean, deviation)}, abs=0.06)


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
    user.press(Key.Key_2)
    highest = {"y": "70", "in Run 2": "30", "in Run 1": "20", "in short.parquet": "20"}
    user.until(lambda: {row[0].strip(): row[2] for row in window.measurements.cells[1:5]} == highest)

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


@pytest.mark.parametrize("size", [1e-30, 1e20, 1e290])
def test_a_line_of_any_size_is_painted(user, tmp_path, size):
    time = np.linspace(0, 10, 200)
    user.open_saved(saved(tmp_path / "a.npz", x=Trace(time, size * np.exp(time - 10))))
    assert is_blue(pixels(user.canvas())).any(axis=0).mean() > 0.85


def test_a_diverged_line_is_painted_when_its_start_is_looked_at(user, tmp_path):
    time = np.linspace(0, 10, 200)
    user.open_saved(saved(tmp_path / "a.npz", x=Trace(time, np.where(time < 5, time, 1e250))))
    user.canvas().set_limits(-1, 6)
    user.settle()
    assert 0.4 < is_blue(pixels(user.canvas())).any(axis=0).mean() < 0.55


@pytest.mark.parametrize("hertz", [1.1, 3, 4.7])
def test_a_steady_sine_shows_no_beats(user, tmp_path, hertz):
    time = np.arange(20_001) / 100
    user.open_saved(saved(tmp_path / "a.npz", x=Trace(time, np.sin(2 * np.pi * hertz * time))))
    inked = is_blue(pixels(user.canvas())).sum(axis=0)[user.point_at(2).x() : user.point_at(198).x()]
    assert inked.min() > 0.97 * inked.max() > 100


def test_rounding_beside_a_large_element_is_not_magnified(user, tmp_path):
    time = np.linspace(0, 10, 50)
    path = np.column_stack([1e-17 * np.sin(time), 1e-17 * time, time])
    window = user.open_saved(saved(tmp_path / "a.npz", p=Trace(time, path)))
    window.signals.tracked.emit(["p"])
    plot = window.stack.add(["p[0]"])
    user.settle()
    assert np.ptp(window.track.map.box.viewRange(), axis=1).min() > 1 < np.ptp(plot.canvas.limits)


def test_box_zoom_and_typed_limits(user, ramp):
    window = user.open(ramp)
    start, end = user.point_at(2), user.point_at(4) + QPoint(0, 40)
    user.drag(user.canvas().viewport(), start, end, Qt.KeyboardModifier.ShiftModifier)
    assert user.view.span == pytest.approx((2, 4), abs=0.05)
    assert user.canvas().limits[1] == pytest.approx(10, abs=0.3) and user.canvas().limits[0] > 0
    user.canvas().customContextMenuRequested.emit(QPoint(99, 9))
    menu = window.stack.findChild(QMenu)
    menu.actions()[0].trigger()
    menu.close()
    dialog = window.stack.findChild(LimitsDialog)
    user.type_into(dialog.fields[3], "1,5")
    assert dialog.isVisible() and "as a number" in dialog.trouble.text()
    user.type_into(dialog.fields[3], "1e2")
    user.settle()
    assert user.canvas().limits[1] == 100 and user.view.span == pytest.approx((2, 4), abs=0.05)


def test_a_derived_signal_follows_every_run(user, ramp, monkeypatch):
    window = user.open(ramp)
    for formula in ("lag = y - held", "size = norm(noise) + 0 * noise[0]", "yy + 1"):
        monkeypatch.setattr(QInputDialog, "getText", lambda *_, formula=formula: (formula, True))
        window.commands.actions["derive"].trigger()
    assert "'yy' is not defined" in window.findChild(QMessageBox).text()
    with user.awaiting_new_run():
        user.session.tune("slope", 4.0, 0)
    run = user.session.current
    assert [each.line("lag").values.max() for each in (run, user.session.previous)] == pytest.approx([1.96, 0.98])
    assert run.line("size").values == pytest.approx(np.hypot(*run.result()["noise"].values.T))


def test_a_figure_for_a_report_has_the_zoom_and_names_its_runs(user, ramp, tmp_path):
    window = user.open(ramp)
    with user.awaiting_new_run():
        user.type_into(window.parameters.rows["slope"].field, "3")
    user.view.set_span(2, 4)
    user.export("figure", tmp_path / "figure.svg")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "figure.svg").getroot().itertext()}
    assert {"y (Run 2: slope = 3)", "y (Run 1: slope = 2)", "Time [s]", "2.25"} <= texts


def test_a_matrix_shows_its_elements(user):
    values = np.arange(12.0).reshape(2, 2, 3)
    window = user.open_recording(Result({"m": Trace(np.arange(2.0), values)}, {}, Provenance()))
    assert user.drawn("m[1][2]")[1].tolist() == [5, 11] and "m[1][0]" in window.signals.items
    assert user.session.current.expand("m[:, 1]") == ["m[0][1]", "m[1][1]"]


def test_the_slow_part_of_a_chirp_stays_a_line(user, tmp_path):
    time = np.arange(20_001) / 100
    user.open_saved(saved(tmp_path / "a.npz", x=Trace(time, np.sin(0.05 * time**2))))
    is_inked, peak = is_blue(pixels(user.canvas())), user.point_at((4.5 * np.pi / 0.05) ** 0.5).x()
    assert 0 < is_inked[:, peak].sum() < 9 < 100 < is_inked[:, user.point_at(190).x()].sum()

import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QStyle, QStyleOptionSlider

from seablocks.runner import load, load_result

Key = Qt.Key


def assert_same(shown, expected):
    assert list(shown) == list(expected)
    for name, trace in expected.items():
        assert shown[name].time.tobytes() == trace.time.tobytes(), name
        assert shown[name].values.tobytes() == trace.values.tobytes(), name
        np.testing.assert_equal(shown[name].before, trace.before)
    np.testing.assert_equal(shown.report, expected.report)


def test_the_survey_gives_the_same_bits_with_the_scope_open(user):
    window = user.open("rov_survey", paused=True, speed=100)
    user.press(Key.Key_Period)
    user.press(Key.Key_Space)
    user.until(lambda: user.session.current.end > 1)
    user.session.set_speed(math.inf)
    user.until(lambda: user.session.is_over)
    assert_same(user.session.current.result(), load("rov_survey").run(record="all"))
    assert not window.notices.mistake.isVisible()
    assert window.vehicle.isVisible() and window.track.isVisible()


def test_step_pause_and_restart(user, ramp):
    window = user.open(ramp, paused=True, speed=0.1)
    for _ in range(3):
        user.press(Key.Key_Period)
    user.until(lambda: user.session.current.end == pytest.approx(0.03))
    user.until(lambda: window.transport.clock.text() == "Paused at 0.03 s of 10 s")
    user.click(window.transport.widgetForAction(window.commands.actions["run"]))
    user.until(lambda: user.session.current.end > 0.04 and user.session.is_running)
    user.press(Key.Key_Space)
    user.until(lambda: not user.session.is_running)
    paused = user.session.current
    user.press(Key.Key_R)
    user.until(lambda: user.session.current is not paused)
    assert user.session.current.end == 0 and user.session.previous is paused and paused.end < 10
    user.press(Key.Key_BracketRight)
    assert window.transport.speed.currentData() == 0.2


def test_changes_made_while_running_can_be_repeated_from_the_file_and_the_script(user, ramp, tmp_path):
    window = user.open(ramp, paused=True, seed=4)
    for _ in range(5):
        user.press(Key.Key_Period)
    user.type_into(window.parameters.rows["slope"].field, "3 * 2")
    user.until(lambda: user.session.tuned)
    user.press(Key.Key_Space)
    user.until(lambda: user.session.is_over)
    assert user.session.current.report["last"] == pytest.approx(2 * 0.05 + 6 * 9.95)

    user.export("export", tmp_path / "tuned.npz")
    saved = load_result(tmp_path / "tuned.npz")
    assert saved.provenance.changes == [(0.05, "slope", "3 * 2")]
    assert_same(saved, load(ramp).run(seed=4, changes=saved.provenance.changes, record="all"))
    window.commands.actions["script"].trigger()
    exec(QApplication.clipboard().text(), variables := {})
    assert_same(saved, variables["result"])


def test_dragging_a_slider_after_the_end_runs_again_and_keeps_the_run_from_before_the_drag(user, ramp):
    window = user.open(ramp)
    first, slider = user.session.current, window.parameters.rows["slope"].slider
    slider.initStyleOption(option := QStyleOptionSlider())
    handle = slider.style().subControlRect(
        QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, slider
    )
    user.drag(slider, handle.center(), QPoint(slider.width() + 5, handle.center().y()))
    user.until(lambda: user.session.current.report.get("last") == pytest.approx(50))
    assert user.session.previous is first
    assert window.runs.list.item(0).text() == "Run 1: slope = 2"
    with user.awaiting_new_run():
        user.click(window.parameters.reset)
    assert user.session.current.report["last"] == pytest.approx(20)
    assert window.parameters.rows["slope"].field.text() == "2"


def test_a_structural_value_runs_again_up_to_the_same_time_and_a_wrong_one_is_refused(user, ramp):
    window = user.open(ramp, paused=True)
    for _ in range(7):
        user.press(Key.Key_Period)
    field = window.parameters.rows["every"].field
    user.type_into(field, "0.02")
    user.until(lambda: user.session.previous and user.session.current.end == pytest.approx(0.07))
    assert user.session.current.line("held").time == pytest.approx([0, 0.02, 0.04, 0.06])
    good = user.session.current
    user.type_into(field, "0.015")
    user.until(window.notices.mistake.isVisible)
    assert "ramp.yaml:6" in window.notices.mistake.text()
    assert user.session.current is good and field.text() == "0.02"


def test_a_choice_swaps_a_part_and_its_picture(user, write):
    write("two.yaml", "outputs: {out: a}\nblocks: {a: {type: Constant, value: 2}}")
    write("three.yaml", "outputs: {out: b}\nblocks: {b: {type: Constant, value: 3}}")
    text = """
        time: {step: 1, stop: 2}
        parameters: {part: two}
        blocks: {source: {type: $part.yaml}}
        report: {value: source}
        scope: {choices: {part: [two, three]}}
    """
    window = user.open(write("swap.yaml", text))
    with user.awaiting_new_run():
        user.qtbot.keyClick(window.parameters.rows["part"].menu, Key.Key_Down)
    assert user.session.current.report == {"value": 3}
    assert "three.yaml" in [label.text for label in window.diagram.picture.labels]
    assert user.session.current.provenance.overrides == {"part": "three"}


def test_a_run_with_no_end_scrolls_stays_within_its_memory_and_says_so(user, ramp):
    ramp.write_text(ramp.read_text().replace("stop: 10", "stop: .inf"))
    window = user.open(ramp, megabytes=1)
    run, sizes = user.session.current, []
    user.session.changed.connect(
        lambda: sizes.append(sum(t.time.nbytes + t.values.nbytes for t in run.result().values()))
    )
    user.until(lambda: run.end > 5000 and sizes)
    assert max(sizes) <= 1e6
    assert "were dropped: a run keeps 1 MB" in window.notices.dropped.text()
    time, values = user.drawn("y")
    assert user.view.span[1] == run.end and time[-1] == pytest.approx(run.end - 0.01)
    np.testing.assert_allclose(values, 2 * time, rtol=1e-6)

    user.drag(user.canvas().viewport(), QPoint(200, 40), QPoint(500, 40))
    panned, end = user.view.span, run.end
    user.until(lambda: run.end > end)
    assert user.view.span == panned
    user.press(Key.Key_End)
    user.until(lambda: run.end > end + 1000)
    assert user.view.span[1] == run.end


def test_a_run_that_fails_shows_why_and_what_it_recorded(user, write):
    text = """
        time: {step: 0.1, stop: 1000}
        blocks:
          x: {type: Integrator, initial: 1}
          growth: {type: Gain, gain: 10}
        connections: [x -> growth, growth -> x]
    """
    window = user.open(write("unstable.yaml", text))
    user.until(window.notices.mistake.isVisible)
    assert "unstable.yaml:3: x: its state became" in window.notices.mistake.text()
    user.until(lambda: window.transport.clock.text().startswith("Failed at 66."))  # exp(10 t) passes 1e290
    assert user.canvas().limits[1] > 1e280


def test_no_slider_moves_under_the_mouse_and_a_refused_value_is_not_left_standing(user, ramp):
    window = user.open(ramp)
    row = window.parameters.rows["every"]
    place = row.slider.mapTo(window, QPoint())
    row.slider.setSliderDown(True)
    with user.awaiting_new_run():
        row.slider.setValue(200)
    row.slider.setValue(0)
    user.until(window.notices.mistake.isVisible)
    assert window.runs.isVisible() and row.slider.mapTo(window, QPoint()) == place
    row.slider.setSliderDown(False)
    assert "The plots show every = 0.2." in window.notices.mistake.text()
    assert (row.field.text(), row.slider.value()) == ("0.2", 200)

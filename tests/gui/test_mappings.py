"""Tuning the entries of parameters that are mappings."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QMessageBox

from seablocks.runner import load

DRIVE = """
    parameters: {motor: {R: 1, L: 1}}
    outputs: {R: R}
    blocks: {R: {type: Constant, value: motor.R}}
"""
TOP = """
    time: {step: 1, stop: 1}
    parameters:
      motor: {R: 2, L: 0.5, tau: motor.L / motor.R, gears: {ratios: [3, 4], tilt: 180 * deg}}  # as measured
      bought: {from: bought.yaml}
    blocks:
      seen: {type: Constant, value: [motor.tau, "motor.gears.ratios[1]", bought.R]}
      drive: {type: drive.yaml, motor: motor}
    report: {seen: seen, drive: drive}
"""


@pytest.fixture
def top(write):
    write("drive.yaml", DRIVE)
    write("bought.yaml", "R: 7\n")
    return lambda scope="": write("top.yaml", f"{TOP}    {scope}\n")


def tune(user, name, text):
    with user.awaiting_new_run():
        user.type_into(user.window.parameters.rows[name].field, text)


def test_tuned_entries_are_saved_in_their_place_and_one_from_a_file_stays_tuned(user, top):
    names = ["motor.R", "motor.gears.ratios[1]", "drive.motor.R", "bought.R"]
    sliders = {name: [0, 10] for name in names}
    user.open(file := top(f"scope: {{sliders: {sliders}}}"))
    for name, text in zip(names, "5689", strict=True):
        tune(user, name, text)
    with user.awaiting_new_run():
        user.press(Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert "but bought.R = 9" in user.window.findChild(QMessageBox).text()
    assert user.session.tuned == {"bought.R": 9}
    report = load(file).run().report
    assert (report["seen"].tolist(), report["drive"]) == ([0.1, 6, 7], 8)
    assert "{R: 5, L: 0.5, tau: motor.L / motor.R, gears:" in file.read_text()


def test_the_inspector_gives_an_entry_a_slider(user, top):
    window = user.open(top("scope: {sliders: {}}"))
    window.set_editing(True)
    user.click(button := window.inspector.rows["motor"].slider)
    offered = {each.text(): each for each in button.findChild(QMenu).actions()}
    gears = ["motor.gears.ratios[0] = 3", "motor.gears.ratios[1] = 4", "motor.gears.tilt = 3.14159"]
    assert list(offered) == ["motor.R = 2", "motor.L = 0.5", *gears]
    button.findChild(QMenu).close()
    with user.awaiting_new_run():
        offered["motor.L = 0.5"].trigger()
    assert window.inspector.rows["    slider L"].edit.text() == "[0, 1]"
    with user.awaiting_new_run():
        window.parameters.rows["motor.L"].slider.setValue(800)
    assert user.session.current.report["seen"][0] == 0.4


def test_each_number_in_a_mapping_has_a_slider_and_every_other_entry_a_field(user, top):
    window = user.open(top(), settings={"motor.L": 3})
    assert list(user.session.layout.sliders) == ["motor.R", "motor.L", "motor.gears.tilt"]
    tune(user, "motor.R", "4")
    tune(user, "motor.gears.ratios", "[1, 5]")
    assert user.session.current.report["seen"].tolist() == [0.75, 5, 7]
    assert window.parameters.rows["motor.tau"].field.text() == "motor.L / motor.R"
    tune(user, "motor.tau", "2 * motor.R")
    assert user.session.current.report["seen"][0] == 8

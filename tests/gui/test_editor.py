import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QInputDialog, QMenu

from seablocks.gui import filing
from seablocks.gui.application import Desk
from seablocks.runner import load
from seablocks.runner.drawing import Socket

Key, CTRL, LEFT = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.MouseButton.LeftButton


class Hand:
    """Works the editor of a user's window."""

    def __init__(self, user):
        self.user, self.window = user, user.window
        self.canvas, self.workspace = user.window.diagram, user.window.workspace
        if not self.canvas.is_editing:
            user.press(Key.Key_D, CTRL)

    @property
    def text(self):
        return self.workspace.draft.text(self.workspace.level.file)

    def settle(self):
        session = self.user.session
        self.user.until(lambda: self.workspace.is_read and (session.is_over or session.file_mistake))

    def on_screen(self, x, y):
        return self.canvas.placement().map(QPointF(x, y)).toPoint()

    def block(self, name):
        box = next(box for box in self.canvas.picture.boxes if box.name == name)
        return self.on_screen(box.x + box.width / 2, box.y + 10)

    def port(self, name, is_input):
        return self.on_screen(*self.canvas.picture.sockets[Socket(*name.split("."), is_input)])

    def wire(self, source, target):
        self.user.drag(self.canvas, self.port(source, False), self.port(target, True))

    def type(self, text):
        for letter in text:
            self.user.qtbot.keyClicks(self.window.focusWidget(), letter)
        self.user.press(Key.Key_Return)

    def fill(self, **texts):
        for name, text in texts.items():
            self.user.type_into(self.window.inspector.rows[name.replace("__", " ")].edit, text)
            self.user.settle()

    def select(self, *names):
        self.user.click(self.canvas, QPoint(3, 3))
        for name in names:
            self.user.click(self.canvas, self.block(name), Qt.KeyboardModifier.ShiftModifier)


@pytest.fixture
def hand(user, ramp):
    user.open(ramp)
    return Hand(user)


def answering(monkeypatch, answer):
    asked = []
    monkeypatch.setattr(filing, "ask", lambda _, text, *answers: asked.append(text) or answer)
    return asked


def test_the_tutorials_dive_is_built_tuned_and_saved(user, write, repository, tmp_path):
    user.open_new(tmp_path / "untitled.yaml")
    hand = Hand(user)
    hand.fill(stop="60", new__parameter="depth: 5")
    hand.fill(new__parameter="kp = 400", new__entry="final_depth: rov.position[2]")
    for kind, fields in {
        "step": {"name": "target", "at": "1", "after": "depth"},
        "pid": {"kp": "kp", "ki": "kp / 10", "lower": "-500", "upper": "500", "period": "0.1"},
        "gain": {"gain": "[0, 0, 1, 0, 0, 0]", "name": "down"},
        "rov": {"preset": "rrc_rov_ii"},
    }.items():
        hand.type(kind)
        hand.fill(**fields)
    assert {box.name for box in hand.canvas.picture.boxes if box.kind == "faulty"} == {"pid", "down"}
    user.press(Key.Key_L, CTRL)
    for ends in ("target.out pid.setpoint", "pid.out down.in", "down.out rov.force", "rov.position pid.measurement"):
        hand.wire(*ends.split())
    hand.fill(element="2")
    hand.settle()
    with user.awaiting_new_run():
        user.type_into(user.window.parameters.rows["kp"].field, "600")
    user.export("save", tmp_path / "dive.yaml")

    tutorial = (repository / "docs/tutorial.md").read_text(encoding="utf-8")
    typed = load(write("typed.yaml", re.search(r'title="dive.yaml"\n(.*?)```', tutorial, re.DOTALL)[1])).run(
        {"kp": 600}
    )
    built = load(tmp_path / "dive.yaml").run()
    assert built.report == typed.report and all(np.array_equal(built[n].values, typed[n].values) for n in typed)
    assert "scope" not in (tmp_path / "dive.yaml").read_text() and not hand.workspace.has_unsaved_work


def test_a_block_from_the_palette_is_wired_by_a_branch_and_all_is_undone(user, hand, ramp):
    before = hand.text
    user.type_into(user.window.blocks.search, "abs")
    assert hand.workspace.names == ["abs"] and "not connected" in user.window.inspector.mistakes.text()
    route = next(route for link, route in hand.canvas.picture.routes.items() if link.source == "y")
    user.drag(hand.canvas, hand.on_screen(route[0][0] + 14, route[0][1]), hand.block("abs"))
    hand.settle()
    assert user.session.current.result()["abs"].values[-1] == pytest.approx(20)
    assert ramp.read_text() == before and user.window.isWindowModified()
    for _ in range(2):
        user.press(Key.Key_Z, CTRL)
    assert hand.text == before and not user.window.isWindowModified()
    user.press(Key.Key_Y, CTRL)
    assert "abs" in hand.workspace.level.elements


def test_only_ports_that_fit_are_lit_and_another_offers_the_elements(user, write):
    text = """
        time: {step: 1, stop: 1}
        blocks:
          v: {type: Constant, value: [1, 2]}
          two: {type: Gain, gain: [[1, 1]]}
          one: {type: Gain, gain: [[1], [2]]}
        connections: [v -> two, "v[0] -> one"]
        report: {one: one}
    """
    user.open(write("d.yaml", text))
    hand = Hand(user)
    for name in ("two", "one"):
        user.drag(hand.canvas, hand.port(f"{name}.in", True), QPoint(5, 5))
    assert hand.workspace.level.links == []
    user.qtbot.mousePress(hand.canvas, LEFT, pos=hand.port("v.out", False))
    user.move(hand.canvas, hand.port("one.in", True), LEFT)
    assert hand.canvas.gesture.lit == [Socket("two", "in", True)]
    user.qtbot.mouseRelease(hand.canvas, LEFT, pos=hand.port("one.in", True))
    menu = hand.canvas.findChild(QMenu)
    next(action for action in menu.actions() if action.text().startswith("[1]")).trigger()
    menu.close()
    assert "v[1] -> one" in hand.text


def test_moving_stores_positions_and_runs_nothing(user, hand):
    run, places = user.session.current, dict(hand.canvas.picture.positions)
    user.drag(
        hand.canvas, hand.block("held"), hand.block("held") + QPoint(0, round(80 * hand.canvas.placement().m11()))
    )
    assert hand.workspace.level.positions == places | {"held": (places["held"][0], places["held"][1] + 80)}
    assert hand.workspace.is_read and user.session.current is run


def test_copy_paste_delete_and_group_then_edit_inside(user, hand, ramp, monkeypatch):
    user.drag(hand.canvas, QPoint(2, 2), QPoint(hand.canvas.width() - 2, hand.canvas.height() - 2))
    assert len(hand.workspace.names) == 4
    hand.select("rate", "y")
    user.press(Key.Key_C, CTRL)
    user.press(Key.Key_V, CTRL)
    assert hand.workspace.names == ["rate2", "y2"] and "rate2 -> y2" in hand.text
    user.press(Key.Key_Delete)
    assert hand.text == ramp.read_text() and len(user.window.stack.plots) == 2

    hand.select("rate", "y")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("part", True))
    user.press(Key.Key_G, CTRL)
    user.press(Key.Key_Return)
    hand.select("y")
    hand.fill(initial="1")
    hand.settle()
    assert user.session.current.report["last"] == pytest.approx(21) and not ramp.with_name("part.yaml").exists()

    user.click(user.window.inspector.rows["initial"].slider)
    user.until(lambda: "part.y.initial" in user.window.parameters.rows)
    assert list(user.session.layout.sliders) == ["slope", "every", "part.y.initial"]
    with user.awaiting_new_run():
        user.type_into(user.window.parameters.rows["part.y.initial"].field, "5")
    user.press(Key.Key_S, CTRL)
    assert load(ramp).run().report["last"] == pytest.approx(25)


def test_a_mapping_is_edited_by_lines_and_a_slip_in_one_changes_nothing(user, write):
    text = """
        time: {step: 1, stop: 2}
        blocks:
          ode:
            type: ODE
            equations:
              x': 1  # steady
              y': 2  # twice that
        report: {y: ode.y}
    """
    user.open(file := write("d.yaml", text))
    hand = Hand(user)
    hand.select("ode")
    field = user.window.inspector.rows["equations"].edit
    for typed, expected in (("x': 1\ny': [3", "y': 2"), ("x': 1\ny': 3", "y': 3")):
        field.setFocus()
        field.setPlainText(typed)
        user.press(Key.Key_Return, CTRL)
        assert (field.text(), hand.text) == (typed, file.read_text().replace("y': 2", expected))


def test_a_wrong_diagram_opens_and_runs_once_it_is_mended(user, ramp):
    ramp.write_text(ramp.read_text().replace("type: Integrator", "type: Integrater"))
    user.open_wrong(ramp)
    hand = Hand(user)
    assert [box.name for box in hand.canvas.picture.boxes if box.kind == "faulty"] == ["y"]
    user.press(Key.Key_Space)
    hand.select("y")
    assert "Did you mean 'Integrator'?" in user.window.inspector.mistakes.text()
    hand.fill(type="Integrator")
    user.until(lambda: user.session.is_over)
    assert user.session.current.report["last"] == pytest.approx(20) and not user.window.notices.mistake.isVisible()


def test_an_edit_in_a_text_editor_is_merged_or_else_left_alone(user, hand, ramp, monkeypatch):
    hand.fill(slope="3")
    ramp.write_text(ramp.read_text().replace("stop: 10", "stop: 5"))
    user.until(lambda: user.session.current.report.get("last") == pytest.approx(15))
    ramp.write_text(theirs := ramp.read_text().replace("slope: 2", "slope: 4"))
    user.until(lambda: "changed by another program" in user.window.notices.mistake.text())
    asked = answering(monkeypatch, "Take its version")
    user.press(Key.Key_S, CTRL)
    assert len(asked) == 1 and ramp.read_text() == theirs == hand.text


@pytest.mark.parametrize(("answer", "stays", "slope"), [("", True, 2), ("Discard", False, 2), ("Save", False, 7)])
def test_closing_with_a_tuned_value_asks(user, ramp, monkeypatch, answer, stays, slope):
    window, asked = user.open(ramp), answering(monkeypatch, answer)
    with user.awaiting_new_run():
        user.type_into(window.parameters.rows["slope"].field, "7")
    window.close()
    assert asked == ["Not yet saved: the tuned slope."]
    assert (window.isVisible(), load(ramp).parameters["slope"]) == (stays, slope)


def test_the_first_page_opens_an_example_which_is_saved_as_a_recent_file(user, tmp_path):
    desk = Desk(user.open_welcome())
    listing = user.window.welcome.list
    (item,) = listing.findItems("subsystem", Qt.MatchFlag.MatchRecursive)
    user.qtbot.mouseClick(listing.viewport(), LEFT, pos=listing.visualItemRect(item).center())
    user.adopt(desk.window)
    user.until(lambda: user.session.diagram)
    user.export("save", tmp_path / "mine.yaml")
    assert load(tmp_path / "mine.yaml").run().report == load("subsystem").run().report
    assert filing.recent_files() == [(tmp_path / "mine.yaml").resolve()]


def test_a_state_machine_shows_its_present_state_by_name(user):
    window = user.open("supervisor")
    plot = window.stack.add(["supervisor.state"])
    user.view.cursors = [10, 20]
    user.settle()
    assert plot.legend.entries[0].state == "fill"
    assert plot.canvas.getAxis("left").tickStrings([0, 2], 1, 1) == ["fill", "soak"]
    box = next(box for box in window.diagram.picture.boxes if box.name == "supervisor")
    user.click(window.diagram, window.diagram.placement().map(QPointF(box.x + 9, box.y + 9)).toPoint())
    for moment, state in ((10, "fill"), (599, "done")):
        user.view.cursors = [moment, moment]
        user.settle()
        image, boxes = window.diagram.grab().toImage(), window.diagram.picture.boxes
        corners = {box.name: window.diagram.placement().map(QPointF(box.x + 5, box.y + 5)).toPoint() for box in boxes}
        assert [name for name, corner in corners.items() if image.pixelColor(corner).red() < 225] == [state]


def test_a_block_is_given_copies_in_the_inspector(user, write):
    user.open(write("one.yaml", "time: {step: 0.1, stop: 1}\nblocks:\n  c: {type: Constant, value: 1}\n"))
    hand = Hand(user)
    hand.select("c")
    hand.fill(copies="12")
    hand.settle()
    hand.fill(value="[[index, 1], [2, 3]]")
    hand.settle()
    assert "copies: 12" in hand.text
    assert "shared" in user.window.inspector.rows
    assert hand.workspace.level.elements["c"].outputs["out"].shape == (12, 2, 2)
    assert not user.session.file_mistake


def test_the_platoon_runs_in_the_scope(user):
    user.open("platoon")
    assert user.session.current.line("cars.gap[19]").values[-1] == pytest.approx(35, abs=0.01)

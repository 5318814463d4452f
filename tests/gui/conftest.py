import math
import os
import warnings
from contextlib import contextmanager

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest
from PySide6.QtCore import QPoint, QPointF, QSettings, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog
from shiboken6 import isValid

from seablocks.gui.scope.data.opening import open_recordings
from seablocks.gui.scope.data.recording import Recording
from seablocks.gui.theme import LIGHT
from seablocks.gui.window import Window
from seablocks.runner.document.editing import Draft
from seablocks.runner.locating import locate

PATIENCE = 60_000
NO_BUTTON, LEFT, NO_KEY = Qt.MouseButton.NoButton, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    """Works a window with the mouse and the keyboard."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.monkeypatch = qtbot, monkeypatch
        self.windows = []

    def _window(self):
        return self.adopt(Window(LIGHT))

    def adopt(self, window):
        self.window = window
        self.session, self.view = self.window.session, self.window.view
        self.windows.append(window)
        self.window.resize(1366, 768)
        self.window.show()
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        return self.window

    def open(self, file, paused=False, speed=math.inf, **options):
        self._window().open_diagram(Draft(locate(file)), speed=speed, paused=paused, **options)
        self.until(lambda: self.session.values or self.session.current.signals)
        if not paused and math.isinf(speed) and math.isfinite(self.session.stop):
            self.until(lambda: self.session.is_over)
        return self.window

    def open_saved(self, path):
        self._window().open_recordings(open_recordings(path))
        self.settle()
        return self.window

    def open_recording(self, result):
        self._window().open_recordings([Recording("run", result)])
        self.settle()
        return self.window

    def open_new(self, file):
        self._window().open_diagram(Draft(file, is_new=True), speed=math.inf)
        self.settle()

    def open_wrong(self, file):
        self._window().open_diagram(Draft(file), speed=math.inf)
        self.until(self.window.notices.mistake.isVisible)

    def open_welcome(self):
        self._window().open_welcome()
        self.settle()
        return self.window

    def settle(self):
        for _ in range(2):
            QApplication.processEvents()
            self.view.touch()
            self.window.frame()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)
        self.settle()

    @contextmanager
    def awaiting_new_run(self):
        last = self.session.current
        yield
        self.until(lambda: self.session.current is not last and self.session.is_over)

    def press(self, key, modifier=NO_KEY):
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, modifier)
        self.settle()

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def click(self, widget, point=None, modifier=NO_KEY):
        self.qtbot.mouseClick(widget, LEFT, modifier, point or widget.rect().center())
        self.settle()

    def move(self, widget, point, buttons=NO_BUTTON, modifier=NO_KEY):
        self.qtbot.wait(15)  # pyqtgraph ignores a move that follows another within 10 ms.
        place, kind = QPointF(point), QMouseEvent.Type.MouseMove
        QApplication.sendEvent(
            widget, QMouseEvent(kind, place, widget.mapToGlobal(place), NO_BUTTON, buttons, modifier)
        )
        self.settle()

    def drag(self, widget, start, end, modifier=NO_KEY):
        self.move(widget, start)
        self.qtbot.mousePress(widget, LEFT, modifier, start)
        for point in ((start + end) / 2, end):
            self.move(widget, point, LEFT, modifier)
        self.qtbot.mouseRelease(widget, LEFT, modifier, end)
        self.settle()

    def scroll(self, widget, point, notches):
        place, phase = QPointF(point), Qt.ScrollPhase.NoScrollPhase
        turn = QPoint(0, 120 * notches)
        event = QWheelEvent(place, widget.mapToGlobal(place), QPoint(), turn, NO_BUTTON, NO_KEY, phase, False)
        QApplication.sendEvent(widget, event)
        self.settle()

    def drop(self, signals, target):
        tree = self.window.signals
        data = tree.tree.mimeData([tree.items[name] for name in signals])
        with warnings.catch_warnings(action="ignore"):  # Only the newest Qt takes a QPointF here, and prefers it.
            drag = target.rect().center(), Qt.DropAction.CopyAction, data, LEFT, NO_KEY
            events = QDragEnterEvent(*drag), QDropEvent(*drag)
        for event in events:
            QApplication.sendEvent(target, event)
        self.settle()

    def export(self, command, path):
        self.monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        self.monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        self.window.commands.actions[command].trigger()

    def canvas(self, plot=0):
        return self.window.stack.plots[plot].canvas

    def point_at(self, time, plot=0):
        canvas = self.canvas(plot)
        return canvas.mapFromScene(canvas.box.mapViewToScene(QPointF(time, canvas.box.viewRect().center().y())))

    def drawn(self, name, look="present", plot=0, edge=0):
        key = look if look == "difference" else (look, edge)
        return self.canvas(plot).curves.by_key[name, key].getData()


@pytest.fixture
def user(qtbot, monkeypatch, tmp_path_factory):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    yield (user := User(qtbot, monkeypatch))
    for window in filter(isValid, user.windows):
        window.close_without_asking()
        window.deleteLater()


@pytest.fixture
def ramp(write):
    """y = slope t, and a noisy copy of it."""
    return write(
        "ramp.yaml",
        """
        time: {step: 0.01, stop: 10}  # ten seconds
        parameters: {slope: 2, every: 0.5}
        blocks:
          rate: {type: Constant, value: slope}
          y: {type: Integrator}
          held: {type: ZeroOrderHold, period: every}
          noise: {type: Noise, std: 1, size: 2, period: 0.1}
        connections: [rate -> y, y -> held]
        report: {last: y}
        scope:
          plots: [[y], [held]]
        """,
    )

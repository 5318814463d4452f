"""Starting Qt, with a display or without."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from importlib.resources import files

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

from .window import Window

_SECONDS_A_THREAD_SWITCH = 0.0005
_LARGEST_WINDOW = 1760, 1020


def start_qt(offscreen: bool, advice: str) -> QApplication:
    """If Qt cannot open the display it would abort, so then print its reasons and the advice, and exit."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    said: list[str] = []

    def hear(kind: QtMsgType, _context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print("The display could not be opened.", *said, advice, sep="\n", file=sys.stderr, flush=True)
            os._exit(2)
        said.append(f"  {message}")

    qInstallMessageHandler(hear)
    application = QApplication(["seablocks", *["-platform", "offscreen"] * offscreen])
    # Off screen, Qt warns of each thing that it cannot do with windows.
    qInstallMessageHandler((lambda *_: None) if offscreen else None)
    application.setStyle("Fusion")
    if not QFontDatabase.families():  # As on a bare server, and off screen on Windows.
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            QFontDatabase.addApplicationFont(str(files("matplotlib") / "mpl-data" / "fonts" / "ttf" / name))
        application.setFont(QFont("DejaVu Sans", 9))
    # A frame calls NumPy hundreds of times, and would wait after each call for a simulation that is busy in Python.
    sys.setswitchinterval(_SECONDS_A_THREAD_SWITCH)
    return application


class Desk:
    """Holds the one window, which gives way to a new one when something else is opened."""

    def __init__(self, window: Window) -> None:
        self.window = window
        window.replaced.connect(self._replace)

    def interrupt(self) -> None:
        if self.window.attempt(self.window.filing.may_leave):
            QApplication.exit(130)

    def _replace(self, fill: Callable[[Window], object]) -> None:
        old = self.window
        self.window = Window(old.view.theme)
        self.window.replaced.connect(self._replace)
        self.window.restoreGeometry(old.saveGeometry())
        self.window.show()
        fill(self.window)
        old.close_without_asking()
        old.deleteLater()
        gc.disable()  # The old window has switched it on, and the new one collects for itself.


def show_until_closed(window: Window, size: tuple[int, int] | None) -> int:
    """Gives the exit status."""
    desk = Desk(window)
    room = window.screen().availableSize()
    window.resize(*size or map(min, (room.width(), room.height()), _LARGEST_WINDOW))
    window.showMaximized() if size is None and room.width() < _LARGEST_WINDOW[0] else window.show()
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, desk.interrupt))
    status = QApplication.exec()
    desk.window.close_without_asking()
    return status


def run_to_end(window: Window, size: tuple[int, int]) -> None:
    """Leave the window drawn as it is when the run has ended."""
    session = window.session
    window.resize(*size)
    window.show()
    while session.is_live and not (
        session.is_over or session.run_mistake or (session.file_mistake and not session.diagram)
    ):
        session.poll(wait=0.05)
    for _ in range(4):  # Sizes settle, and then what is drawn for them.
        window.view.touch()
        window.frame()
        QApplication.processEvents()

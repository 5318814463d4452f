"""The toolbar: run, pause, step, speed and the time."""

import math
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QComboBox, QProgressBar, QSizePolicy, QToolBar, QWidget

from ..widgets import label, polygon
from .view import View

SPEEDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, math.inf)


def _bar(left: float) -> list[tuple[float, float]]:
    return [(left, 2), (left + 3, 2), (left + 3, 14), (left, 14)]


_ICONS = {
    "run": [[(3, 1.5), (14, 8), (3, 14.5)]],
    "pause": [_bar(3), _bar(10)],
    "step": [[(2, 2), (10, 8), (2, 14)], _bar(11)],
    "restart": [_bar(2), [(14, 2), (6, 8), (14, 14)]],
}


def icon(name: str, colour: str) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        for corners in _ICONS[name]:
            painter.drawPolygon(polygon(*4 * np.transpose(corners)))
    return QIcon(pixmap)


class Transport(QToolBar):
    def __init__(self, view: View, actions: Mapping[str, QAction]) -> None:
        super().__init__("Toolbar", movable=False)
        self._view, self._actions, session = view, actions, view.session
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(14, 14))
        self.toggleViewAction().setVisible(False)
        self.speed, self.clock = QComboBox(), label()
        self.speed.setToolTip("Simulated seconds for each real one ([ and ])")
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.activated.connect(lambda index: session.choose_speed(self.speed.itemData(index)))
        self.clock.setContentsMargins(12, 0, 6, 0)
        self.clock.setFixedWidth(self.fontMetrics().horizontalAdvance("Finished at 00000.000 s of 00000 s"))
        self.progress, spacer = QProgressBar(maximum=1000, textVisible=False), QWidget()
        self.progress.setFixedWidth(140)
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addActions([actions[name] for name in ("run", "step", "restart")])
        self.widgetForAction(actions["run"]).setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 46)
        self._live = [self.addSeparator(), self.addWidget(self.speed), self.addSeparator()]
        self._progress = self.addWidget(self.progress)
        self.addWidget(self.clock)
        self.addWidget(spacer)
        self.addActions([actions[name] for name in ("fit", "cursors", "keep", "difference")])
        self.addSeparator()
        self.addActions([actions[name] for name in ("edit", "save", "dark")])
        session.state_changed.connect(self._show_state)
        view.theme_changed.connect(self._show_state)

    def change_speed(self, steps: int) -> None:
        index = min(max(self.speed.currentIndex() + steps, 0), self.speed.count() - 1)
        self._view.session.choose_speed(self.speed.itemData(index))

    def refresh(self) -> None:
        session = self._view.session
        run, has_end = session.current, 0 < session.stop < math.inf
        decimals = min(max(-math.floor(math.log10(run.provenance.step or 1)), 0), 9)
        if not session.is_live:
            text = f"{run.end:.9g} s recorded"
        elif session.is_compiling or not run.name:
            text = "Compiling…" * session.is_compiling
        elif session.is_over:
            text = f"{'Failed' if run.status == 'failed' else 'Finished'} at {run.end:.9g} s"
        else:
            text = "Paused at " * (not session.is_running) + f"{run.end:.{decimals}f} s"
            text += f" of {session.stop:.9g} s" * has_end
        self.clock.setText(text)
        self.progress.setValue(round(1000 * run.end / session.stop) if has_end else 0)

    def _show_state(self) -> None:
        session, theme = self._view.session, self._view.theme
        self._actions["run"].setText("Pause" if session.is_running else "Run")
        self._actions["run"].setIcon(icon("pause" if session.is_running else "run", theme.accent))
        for name in ("step", "restart"):
            self._actions[name].setIcon(icon(name, theme.inks.text))
        for action in self._live:
            action.setVisible(session.is_live)
        self._progress.setVisible(session.is_live and math.isfinite(session.stop))
        speeds = sorted({*SPEEDS, session.speed})
        if speeds != [self.speed.itemData(index) for index in range(self.speed.count())]:
            self.speed.clear()
            for speed in speeds:
                self.speed.addItem(
                    "Unlimited" if math.isinf(speed) else f"{speed:g}\N{MULTIPLICATION SIGN} real time", float(speed)
                )
        self.speed.setCurrentIndex(speeds.index(session.speed))

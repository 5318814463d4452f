"""The scope's window: where each panel is, and the frames that redraw them."""

import gc
import time

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSizePolicy, QSplitter, QTabWidget, QWidget

from ..runner.scope_layout import ScopeLayout
from .commands import Commands
from .scope.panels.diagram import DiagramView
from .scope.panels.parameters import Parameters
from .scope.panels.runs import Runs
from .scope.panels.signal_tree import SignalTree
from .scope.panels.spectrum import Spectrum
from .scope.panels.tables import Measurements, Report
from .scope.panels.track import Track
from .scope.panels.vehicle import VehicleView
from .scope.plots.stack import PlotStack
from .scope.session import Session
from .scope.transport import Transport, icon
from .scope.view import View
from .theme import Theme
from .widgets import column, label

_MILLISECONDS_A_FRAME = 16
_MOST_MISTAKES = 5
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


def _split(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Each part with its share of the room."""
    splitter = QSplitter(orientation, handleWidth=1)
    for index, (part, share) in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(index, share)
    splitter.setSizes([100 * share for _, share in parts])
    return splitter


class Window(QMainWindow):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.session = Session()
        self.view = view = View(self.session, theme)
        self.stack, self.signals, self.runs = PlotStack(view), SignalTree(view), Runs(view)
        self.parameters, self.track, self.vehicle = Parameters(self.session), Track(view), VehicleView(view)
        self.diagram = DiagramView(view, lambda: self.stack.names)
        self.measurements, self.report = Measurements(view, lambda: self.stack.names), Report(view)
        self.spectrum = Spectrum(view, lambda: self.stack.active.names if self.stack.active else [])
        self.mistake, self.dropped, self.status = label("", "mistake"), label("", "warning"), label("", "note")
        self.tabs = QTabWidget()
        self._arrange()
        self.commands = Commands(self)
        self.transport = Transport(view, self.commands.actions)
        self.addToolBar(self.transport)
        self._connect()
        self._colour()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.frame)
        self._timer.start(_MILLISECONDS_A_FRAME)
        # Python may otherwise collect on the simulation's thread, where freeing one of Qt's objects can crash.
        self._collector = GarbageCollector()
        self.stack.setFocus()

    def _arrange(self) -> None:
        self._tabbed: dict[str, DiagramView | Measurements | Spectrum | Report] = {
            "Diagram": self.diagram,
            "Measurements": self.measurements,
            "Spectrum": self.spectrum,
            "Report": self.report,
        }
        for title, panel in self._tabbed.items():
            self.tabs.addTab(panel, title)
        self.tabs.setCornerWidget(self.diagram.corner)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.tabs.setMinimumHeight(self.tabs.tabBar().sizeHint().height())
        self.mistake.setWordWrap(True)
        self.mistake.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.mistake.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.mistake.hide()
        self._left = _split(_DOWN, (self.signals, 5), (self.parameters, 4))
        self._left.setStretchFactor(1, 0)
        self._side = _split(_DOWN, (self.vehicle, 1), (self.track, 1))
        self._side.hide()
        self._middle = _split(_DOWN, (self.stack, 66), (self.tabs, 34))
        self._middle.setCollapsible(1, False)
        whole = _split(_ACROSS, (column(self._left, self.runs), 17), (self._middle, 59), (self._side, 24))
        whole.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCentralWidget(column(self.mistake, whole))
        self.status.setContentsMargins(6, 0, 0, 0)
        self.status.setMinimumWidth(1)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.dropped)
        self.statusBar().setSizeGripEnabled(False)

    def _connect(self) -> None:
        self.signals.plotted.connect(self.stack.add)
        self.signals.added.connect(self.stack.add_to_active)
        self.signals.tracked.connect(self.track.add)
        self.signals.tracked.connect(self._side.show)
        self.diagram.probed.connect(self.stack.probe)
        self.diagram.enlarged.connect(self._enlarge_diagram)
        self.stack.remarked.connect(self.remark)
        self.track.remarked.connect(self.remark)
        self.session.loaded.connect(self._apply_layout)
        self.parameters.filled.connect(self._fit_parameters)
        self.view.theme_changed.connect(self._colour)
        self.tabs.tabBarClicked.connect(self.show_tab)
        self.tabs.currentChanged.connect(
            lambda: self.diagram.corner.setVisible(self.tabs.currentWidget() is self.diagram)
        )
        for splitter in (self._side, self._middle):
            splitter.splitterMoved.connect(self.view.touch)

    def remark(self, text: str) -> None:
        self.statusBar().showMessage(text, 8000)

    def show_tab(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        if self.tabs.height() < 2 * self.tabs.minimumHeight():
            self._share_height(False)
        self.view.touch()

    def _share_height(self, favours_tabs: bool) -> None:
        self._middle.setSizes([2200, 7800] if favours_tabs else [6600, 3400])

    def _enlarge_diagram(self, enlarged: bool) -> None:
        self._share_height(enlarged)
        self._side.setVisible(not enlarged and bool(self.session.layout.vehicle or self.track.pairs))

    def toggle_tab(self, index: int) -> None:
        """Asking for the tab that is open folds the tabs away."""
        if self.tabs.currentIndex() == index and self.tabs.height() >= 2 * self.tabs.minimumHeight():
            self._middle.setSizes([self._middle.height(), 1])
        else:
            self.show_tab(index)

    def toggle_side(self) -> None:
        self._side.setVisible(self._side.isHidden())

    def frame(self) -> None:
        self.session.poll()
        if not self.view.is_stale:
            return
        self.view.is_stale = False
        for panel in (self.stack, self.transport, self.vehicle, self.track, *self._tabbed.values()):
            if panel.isVisible():
                panel.refresh()
        self.commands.refresh()
        self._show_notices()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.session.close()
        self._collector.timer.stop()
        gc.enable()

    def _show_notices(self) -> None:
        session, run = self.session, self.session.current
        lines = "\n".join(filter(None, (session.file_mistake, session.run_mistake))).splitlines()
        more = [f"… and {len(lines) - _MOST_MISTAKES} more lines"] * (len(lines) > _MOST_MISTAKES)
        self.mistake.setText("\n".join([line[:400] for line in lines[:_MOST_MISTAKES]] + more))
        self.mistake.setVisible(bool(lines))
        dropped = f"Samples before {run.start:.6g} s were dropped: a run keeps {run.most_bytes / 1e6:g} MB of them  "
        self.dropped.setText(dropped if run.start else "")

    def _apply_layout(self, before: ScopeLayout) -> None:
        """What the user has arranged stays through a reload, unless the file now asks for something else."""
        session, layout = self.session, self.session.layout
        section = session.diagram.scope if session.diagram else {}
        if layout.plots != before.plots and ("plots" in section or self.stack.is_as_set):
            self.stack.set_contents(layout.plots)
        if layout.track != before.track and ("track" in section or self.track.pairs == before.track):
            self.track.set_pairs(layout.track)
        if (layout.vehicle, layout.track) != (before.vehicle, before.track):
            self._side.setVisible(bool(layout.vehicle or self.track.pairs))
        self.vehicle.setVisible(layout.vehicle is not None)
        self.tabs.setTabVisible(self.tabs.indexOf(self.diagram), session.is_live)
        about = session.current.provenance
        self.setWindowTitle(
            f"{about.title or about.diagram or session.current.name} - seablocks".replace("[*]", "[*][*]")
        )
        if session.diagram:
            self.status.setText(f"Read {session.diagram.file.name} at {time.strftime('%X')}. Save it to run it again.")
        else:
            self.status.setText(session.current.name)

    def _fit_parameters(self) -> None:
        height = min(self.parameters.whole_height, self._left.height() // 2)
        self._left.setSizes([self._left.height() - height, height])

    def _colour(self) -> None:
        theme = self.view.theme
        QApplication.setPalette(theme.palette())
        self.setStyleSheet(theme.style_sheet())
        self.setWindowIcon(icon("run", theme.accent))

"""The window: where each panel is, and the frames that redraw them."""

import gc
import time
from collections.abc import Callable, Mapping
from typing import Any

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSizePolicy, QSplitter, QStackedWidget, QTabWidget, QWidget

from ..runner import DiagramError, UsageError
from ..runner.document.editing import Draft
from ..runner.scope_layout import ScopeLayout
from .commands import Commands
from .editor.actions import Actions
from .editor.canvas import DiagramCanvas
from .editor.inspector import Inspector
from .editor.palette import Palette
from .editor.workspace import Workspace
from .filing import Filing
from .notices import Notices
from .scope.data.recording import Recording
from .scope.panels.parameters import Parameters
from .scope.panels.runs import Runs
from .scope.panels.signal_tree import SignalTree
from .scope.panels.spectrum import Spectrum
from .scope.panels.study import StudyPanel
from .scope.panels.tables import Measurements, Report
from .scope.panels.track import Track
from .scope.panels.vehicle import VehicleView
from .scope.plots.stack import PlotStack
from .scope.session import Session
from .scope.transport import Transport, icon
from .scope.view import View
from .theme import Theme
from .welcome import Welcome
from .widgets import column, label, tell

_MILLISECONDS_A_FRAME = 16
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
    """It shows one diagram, result, log or study. Opening another makes another window."""

    replaced = Signal(object)
    """With a function that opens something in the window that is to take this one's place."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.session = Session()
        self.view = view = View(self.session, theme)
        self.stack, self.signals, self.runs = PlotStack(view), SignalTree(view), Runs(view)
        self.parameters, self.track, self.vehicle = Parameters(self.session), Track(view), VehicleView(view)
        self.workspace = workspace = Workspace(self.session)
        self.diagram = DiagramCanvas(view, workspace, lambda: self.stack.names)
        self.blocks, self.inspector, self.study = Palette(workspace), Inspector(workspace), StudyPanel(view)
        self.editing, self.filing = Actions(self.diagram, self.inspector), Filing(self, workspace, self._arranged)
        self.welcome: Welcome | None = None
        self._offered_for: tuple = ()
        self._asks_on_closing = True
        self.measurements, self.report = Measurements(view, lambda: self.stack.names), Report(view)
        self.spectrum = Spectrum(view, lambda: self.stack.active.names if self.stack.active else [])
        self.notices, self.status = Notices(self, workspace), label("", "note")
        self.tabs = QTabWidget()
        self._arrange()
        self.commands = Commands(self)
        self.transport = Transport(view, self.commands.actions)
        self.stack.menu_actions = [self.commands.actions[name] for name in ("fit", "cursors", "derive", "figure")]
        self.addToolBar(self.transport)
        self._connect()
        self._colour()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.frame)
        self._timer.start(_MILLISECONDS_A_FRAME)
        # Python may otherwise collect on the simulation's thread, where freeing one of Qt's objects can crash.
        self._collector = GarbageCollector()
        self.stack.setFocus()

    def open_diagram(self, draft: Draft, settings: Mapping[str, Any] | None = None, **options: Any) -> None:
        """`options` are those of `Session.simulate`."""
        self.session.simulate(**options)
        self.workspace.open(draft, settings or {})
        self.tabs.setTabVisible(self.tabs.indexOf(self.diagram), True)
        self.tabs.setCurrentWidget(self.diagram)
        if draft.is_new or self.workspace.problems:
            self.set_editing(True)

    def open_recordings(self, recordings: list[Recording]) -> None:
        """A result, a log, or the points of a study's grid."""
        self.session.show(recordings[0])
        for each in recordings if recordings[0].study else ():
            self.session.keep(each)
        if recordings[0].study:
            self.study.show_study(recordings[0].study)
            self.tabs.setTabVisible(self.tabs.indexOf(self.study), True)
            self.tabs.setCurrentWidget(self.study)
            self._middle.setSizes([5000, 5000] if recordings[0].signals else [2200, 7800])

    def open_welcome(self) -> None:
        self.welcome = Welcome()
        self.welcome.new.clicked.connect(self.commands.actions["new"].trigger)
        self.welcome.open.clicked.connect(self.commands.actions["open"].trigger)
        self.welcome.chosen.connect(lambda file: self.attempt(lambda: self.commands.opening.open_path(file)))
        self._pages.setCurrentIndex(self._pages.addWidget(self.welcome))
        self.transport.hide()
        self.setWindowTitle("seablocks")

    def attempt(self, do: Callable[[], object]) -> Any:
        """Gives None, and tells the user why, if it is refused."""
        try:
            return do()
        except (DiagramError, UsageError) as error:
            return tell(self, str(error))
        finally:
            self.view.touch()

    def _arrange(self) -> None:
        self._tabbed: dict[str, DiagramCanvas | Measurements | Spectrum | Report | StudyPanel] = {
            "Diagram": self.diagram,
            "Measurements": self.measurements,
            "Spectrum": self.spectrum,
            "Report": self.report,
            "Study": self.study,
        }
        for title, panel in self._tabbed.items():
            self.tabs.addTab(panel, title)
        for panel in (self.diagram, self.study):
            self.tabs.setTabVisible(self.tabs.indexOf(panel), False)
        self.tabs.setCornerWidget(self.diagram.corner)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.tabs.setMinimumHeight(self.tabs.tabBar().sizeHint().height())
        self.lists = QTabWidget()
        self.lists.addTab(self.signals, "Signals")
        self.lists.addTab(self.blocks, "Blocks")
        self.lists.tabBar().setDrawBase(False)
        self.lists.tabBar().hide()
        self.lists.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.lists.setMinimumSize(150, 90)
        # What comes and goes takes its room from the lists and the plots, so that no slider or block moves.
        self._left = _split(_DOWN, (column(self.lists, self.runs), 5), (self.parameters, 4))
        self._left.setStretchFactor(1, 0)
        self._side = _split(_DOWN, (self.vehicle, 1), (self.track, 1))
        self._side.hide()
        plots = column(self.notices.mistake, self.stack)
        plots.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        plots.setMinimumHeight(60)
        self.stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.inspector.hide()
        self.inspector.setMinimumWidth(290)
        self._middle = _split(_DOWN, (plots, 66), (self.tabs, 34))
        self._middle.setCollapsible(1, False)
        whole = _split(_ACROSS, (self._left, 17), (self._middle, 59), (self._side, 24), (self.inspector, 18))
        whole.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._pages = QStackedWidget()
        self._pages.addWidget(whole)
        self.setCentralWidget(self._pages)
        self.status.setContentsMargins(6, 0, 0, 0)
        self.status.setMinimumWidth(1)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.notices.dropped)
        self.statusBar().setSizeGripEnabled(False)

    def _connect(self) -> None:
        self.signals.plotted.connect(self.stack.add)
        self.signals.added.connect(self.stack.add_to_active)
        self.signals.tracked.connect(self.track.add)
        self.signals.tracked.connect(self._side.show)
        self.diagram.probed.connect(self.stack.probe)
        self.diagram.editing_wanted.connect(lambda: self.set_editing(True))
        self.diagram.inspected.connect(self.inspector.take_keyboard)
        self.diagram.menu_wanted.connect(lambda point: self.editing.show_menu(point, self.commands.actions.__getitem__))
        self.blocks.chosen.connect(self.diagram.add)
        self.inspector.entered.connect(self.diagram.setFocus)
        self.workspace.remarked.connect(self.remark)
        self.session.remarked.connect(self.remark)
        for signal in (self.workspace.changed, self.workspace.selected, self.session.values_changed):
            signal.connect(self.view.touch)
        self.workspace.changed.connect(self._offer_blocks)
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
        self._middle.setSizes([3400, 6600] if favours_tabs else [6600, 3400])

    def set_editing(self, is_editing: bool) -> None:
        """The diagram takes most of the window, with the blocks to its left and the inspector to its right."""
        self._share_height(is_editing)
        self._side.setVisible(not is_editing and bool(self.session.layout.vehicle or self.track.pairs))
        self.inspector.setVisible(is_editing)
        self.lists.tabBar().setVisible(is_editing)
        self.lists.setCurrentWidget(self.blocks if is_editing else self.signals)
        self.tabs.setCurrentWidget(self.diagram)
        self.diagram.set_editing(is_editing)
        (self.diagram if is_editing else self.stack).setFocus()
        self.view.touch()

    def _offer_blocks(self) -> None:
        level = self.workspace.level
        if self._offered_for != (offered_for := (level.file, list(level.own_types), list(self.workspace.draft.texts))):
            self._offered_for = offered_for
            self.blocks.fill()

    def _arranged(self) -> ScopeLayout:
        plots = self.session.layout.plots if self.stack.is_as_set else self.stack.contents()
        return self.session.arranged(plots, self.track.pairs)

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
        self.notices.refresh(self.diagram.is_editing)

    def close_without_asking(self) -> None:
        self._asks_on_closing = False
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._asks_on_closing and not self.attempt(self.filing.may_leave):
            return event.ignore()
        self._asks_on_closing = False
        self._timer.stop()
        self.workspace.close()
        self.session.close()
        self._collector.timer.stop()
        gc.enable()

    def _apply_layout(self, before: ScopeLayout) -> None:
        """What the user has arranged stays through a reload, unless the file now asks for something else."""
        session, layout = self.session, self.session.layout
        section = session.diagram.scope if session.diagram else {}
        keeps_bands = self.study.is_filled and bool(self.stack.plots)
        if keeps_bands or (layout.plots != before.plots and layout.plots == self.stack.contents()):
            self.stack.take_as_set()
        elif layout.plots != before.plots and ("plots" in section or self.stack.is_as_set):
            self.stack.set_contents(layout.plots)
        if layout.track != before.track and ("track" in section or self.track.pairs == before.track):
            self.track.set_pairs(layout.track)
        if (layout.vehicle, layout.track) != (before.vehicle, before.track) and not self.diagram.is_editing:
            self._side.setVisible(bool(layout.vehicle or self.track.pairs))
        self.vehicle.setVisible(layout.vehicle is not None)
        if session.diagram:
            self.status.setText(f"Read {session.diagram.file.name} at {time.strftime('%X')}")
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

"""Plots one above another, over one time axis."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from ....runner.scope_layout import MOST_PLOTS
from ...widgets import column, label, stack_in
from ..dragging import DropTarget
from ..view import View
from .canvas import Canvas
from .legend import Legend
from .limits import LimitsDialog

MOST_LINES = 32
_LOWEST_CANVAS = 56


class Plot(DropTarget):
    def __init__(self, view: View) -> None:
        self.legend, self.canvas = Legend(view), Canvas(view)
        super().__init__(view, self.legend, self.canvas)
        self.names: list[str] = []
        self.canvas.setMinimumHeight(_LOWEST_CANVAS)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


class PlotStack(QWidget):
    remarked = Signal(str)

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.plots: list[Plot] = []
        self.active: Plot | None = None
        self.menu_actions: list[QAction] = []
        self._probe: Plot | None = None
        self._as_set: list[list[str]] = []
        self.sheet = column()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setWidget(self.sheet)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.verticalScrollBar().valueChanged.connect(view.touch)
        hint = label("Drop a signal here for a new plot", "note")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        hint.setMargin(3)
        self.new_plot_target = DropTarget(view, hint)
        self.new_plot_target.dropped.connect(lambda names, source: self._drop(None, names, source))
        stack_in(self, self._scroll, self.new_plot_target, stretched=0)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setObjectName("paper")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for plot in self.plots for name in plot.names))

    @property
    def is_as_set(self) -> bool:
        """Whether the user has left the plots as the layout had them."""
        return self._as_set == [plot.names for plot in self.plots]

    def contents(self) -> list[list[str]]:
        """What a layout can hold, which is neither derived signals nor those of other runs."""
        run = self._view.session.current
        plots = [[name for name in run.collapse(plot.names) if not run.is_added(name)] for plot in self.plots]
        return list(filter(None, plots))

    def take_as_set(self) -> None:
        self._as_set = [plot.names for plot in self.plots]

    def set_contents(self, plots: Sequence[Sequence[str]]) -> None:
        for plot in list(self.plots):
            self.remove(plot)
        for names in plots:
            self.add(names)
        self.take_as_set()
        self._activate(next(iter(self.plots), None))
        QTimer.singleShot(0, self, lambda: self._scroll.verticalScrollBar().setValue(0))

    def add(self, signals: Sequence[str], plot: Plot | None = None) -> Plot | None:
        """Put signals on a plot, by default a new one."""
        names = self._lines(signals)
        if not names:
            return None
        if plot is None and len(self.plots) == MOST_PLOTS:
            self.remarked.emit(f"There can be {MOST_PLOTS} plots. Close one, or drop the signal onto one.")
            return None
        plot = plot or self._new_plot()
        names = list(dict.fromkeys([*plot.names, *names]))
        if len(names) > MOST_LINES:
            self.remarked.emit(f"A plot shows {MOST_LINES} lines, so {len(names) - MOST_LINES} were left out.")
        plot.names, plot.canvas.fits_values = names[:MOST_LINES], True
        self._activate(plot)
        return plot

    def add_to_active(self, signals: Sequence[str]) -> None:
        self.add(signals, self.active)

    def probe(self, signal: str, beside: bool) -> None:
        """Wires are shown in one plot of their own, so that looking around does not pile plots up."""
        if self._probe and not beside:
            self._probe.names = []
        self._probe = self.add([signal], self._probe)

    def remove(self, plot: Plot | None, names: Sequence[str] | None = None) -> None:
        """Some of a plot's lines or, when none is left, the plot."""
        if plot is None:
            return
        plot.names = [name for name in plot.names if names is not None and name not in names]
        if not plot.names:
            self.plots.remove(plot)
            plot.hide()
            plot.deleteLater()
            self._probe = None if plot is self._probe else self._probe
        self._activate(self.active if self.active in self.plots else next(reversed(self.plots), None))

    def limits(self) -> list[tuple[list[str], tuple[float, float]]]:
        """Each plot's lines, and the values at its bottom and its top."""
        return [(plot.names, plot.canvas.limits) for plot in self.plots]

    def fit_values(self) -> None:
        for plot in self.plots:
            plot.canvas.fits_values = True

    def fit(self) -> None:
        self.fit_values()
        self._view.fit()

    def refresh(self) -> None:
        for plot in self.plots:
            plot.legend.show_lines(plot.names)
            plot.canvas.show_lines(plot.names)
        width = max((plot.canvas.axis_width for plot in self.plots), default=0)
        for axis in (plot.canvas.getAxis("left") for plot in self.plots):
            if axis.fixedWidth != width:
                axis.setWidth(width)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress and isinstance(watched, QWidget):
            self._activate(next((plot for plot in self.plots if plot.isAncestorOf(watched)), self.active))
        return False

    def _lines(self, signals: Sequence[str]) -> list[str]:
        return [name for signal in signals for name in self._view.session.current.expand(signal)]

    def _new_plot(self) -> Plot:
        plot = Plot(self._view)
        plot.dropped.connect(lambda names, source: self._drop(plot, names, source))
        plot.legend.removed.connect(lambda name: self.remove(plot, [name]))
        plot.legend.closed.connect(lambda: self.remove(plot))
        plot.canvas.customContextMenuRequested.connect(lambda point: self._show_menu(plot, point))
        for part in (plot.legend, plot.canvas.viewport()):
            part.installEventFilter(self)
        self.plots.append(plot)
        layout = self.sheet.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.addWidget(plot, 1)
        QTimer.singleShot(0, plot, lambda: self._scroll.ensureWidgetVisible(plot, 0, 0))
        return plot

    def _show_menu(self, plot: Plot, point: QPoint) -> None:
        menu = QMenu(self)
        menu.addAction("Type the limits…", lambda: self._ask_limits(plot))
        menu.addAction("Fit the values", lambda: (setattr(plot.canvas, "fits_values", True), self._view.touch()))
        menu.addActions(self.menu_actions)
        menu.addSeparator()
        lines = menu.addMenu("Remove a line")
        for name in plot.names:
            lines.addAction(name.replace("&", "&&"), lambda name=name: self.remove(plot, [name]))
        menu.addAction("Close this plot", lambda: self.remove(plot))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(plot.canvas.mapToGlobal(point))

    def _ask_limits(self, plot: Plot) -> None:
        dialog = LimitsDialog(self, self._view.span, plot.canvas.limits)

        def apply() -> None:
            if any(field.isModified() for field in dialog.fields[:2]):
                self._view.set_span(*dialog.limits[:2])
            if any(field.isModified() for field in dialog.fields[2:]):
                plot.canvas.set_limits(*dialog.limits[2:])

        dialog.accepted.connect(apply)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _drop(self, plot: Plot | None, names: list[str], source: QObject | None) -> None:
        origin = next((each for each in self.plots if each.legend is source), None)
        if (origin is None or origin is not plot) and self.add(names, plot) and origin:
            # The legend is still inside its drag, so it must outlive this call.
            QTimer.singleShot(0, origin, lambda: self.remove(origin, names))

    def _activate(self, active: Plot | None) -> None:
        self.active = active
        for plot in self.plots:
            plot.legend.is_active = plot is active and len(self.plots) > 1
            plot.canvas.is_top = plot is self.plots[0]
            plot.canvas.show_time_axis(plot is self.plots[-1])
        self._scroll.setVisible(bool(self.plots))
        self._view.touch()

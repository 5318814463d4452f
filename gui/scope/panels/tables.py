"""The measurements of the plotted lines, and the reports of the runs."""

from collections.abc import Callable, Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from ...widgets import label, number_text, stack_in
from ..data.line import Line
from ..data.measures import Statistics, statistics
from ..view import View
from .throttle import Throttle


class Table(QWidget):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.note, self.table = label("", "note"), QTableWidget()
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.note.setContentsMargins(8, 4, 8, 4)
        self.note.setMinimumWidth(1)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setWordWrap(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.addAction("Copy the table").triggered.connect(self._copy)
        self.cells: list[Sequence[str]] = []
        stack_in(self, self.note, self.table)

    def fill(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        table, before, self.cells = self.table, self.cells, [headings, *rows]
        if before == self.cells:
            return
        table.setColumnCount(len(headings))
        table.setRowCount(len(rows))
        for number, texts in enumerate(rows):
            for place, text in enumerate(texts):
                if (item := table.item(number, place)) is None:
                    table.setItem(number, place, item := QTableWidgetItem())
                    side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                item.setText(text)
        if [texts[0] for texts in before] != [texts[0] for texts in self.cells] or before[0] != headings:
            table.setHorizontalHeaderLabels(headings)
            table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
            table.resizeColumnToContents(0)

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n".join(map("\t".join, self.cells)))


class Measurements(Table):
    def __init__(self, view: View, plotted: Callable[[], list[str]]) -> None:
        super().__init__(view)
        self._plotted, self._throttle = plotted, Throttle()
        self._statistics: dict[Line, Statistics] = {}

    def refresh(self) -> None:
        view, run = self._view, self._view.session.current
        lines, span = dict(self._lines()), (min(view.cursors), max(view.cursors)) if view.cursors else view.span

        def measure() -> None:
            self._statistics = {line: statistics(line.between(*span)[1]) for line in lines}

        if not self._throttle.do(measure, (span, *((line, len(line)) for line in lines))):
            view.touch()
        rows = []
        for line, (name, end) in lines.items():
            at = [float(line.at(time)) if time <= end else float("nan") for time in view.cursors]
            numbers = [*at, *([at[1] - at[0]] if at else []), *self._statistics.get(line, Statistics())]
            rows.append([name, *(number_text(each, 5 if 0.01 <= abs(each) < 1e5 else 3) for each in numbers)])
        self.fill(["", *(["A", "B", "B - A"] if view.cursors else []), "Min", "Max", "Mean", "RMS", "Std"], rows)
        note = "Press C for two cursors."
        if view.cursors:
            first, second = view.cursors
            note = f"A = {first:.6g} s    B = {second:.6g} s    B - A = {second - first:.6g} s"
            note += f" ({1 / abs(second - first):.4g} Hz)" if first != second else ""
        start, end = max(span[0], run.start), min(span[1], run.end)
        self.note.setText(f"{note}    Statistics from {start:.6g} s to {max(start, end):.6g} s")

    def _lines(self) -> Iterator[tuple[Line, tuple[str, float]]]:
        """Each plotted line, followed by the same of each compared run, with its row's name and its run's end."""
        view, session = self._view, self._view.session
        for name in self._plotted():
            if (line := view.line(name)) is not None:
                title = "Δ " * view.shows_difference + line.label + (f" [{line.unit}]" if line.unit else "")
                yield line, (title, session.current.end)
            for run in session.compared if not view.shows_difference else ():
                if (other := run.line(name)) is not None:
                    title = f"{other.label} in {run.name}" if line is None else f"    in {run.name.partition(':')[0]}"
                    yield other, (title, run.end)


class Report(Table):
    def refresh(self) -> None:
        session = self._view.session
        runs = [session.current, *session.compared]
        names = list(dict.fromkeys(name for run in runs for name in run.report))
        rows = [[name, *(number_text(run.report.get(name, float("nan")), 7) for run in runs)] for name in names]
        self.fill(["", *(run.name for run in runs)], rows)
        self.note.setText("The signals listed under `report` appear here when the run ends.")
        self.note.setVisible(not session.current.report)

"""A study's runs as a table and a scatter plot. A click on a run repeats it."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPointF, Qt
from PySide6.QtWidgets import QComboBox, QSplitter, QTableView, QWidget

from ....runner import Study
from ...widgets import column, label, number_text, row, stack_in
from ..data.opening import varied_columns
from ..plots.plain import colour_plot, plain_plot
from ..view import View

MOST_DOTS = 20_000
_REACH = 8
_Index = QModelIndex | QPersistentModelIndex


class _Rows(QAbstractTableModel):
    """Cells are written only as they come into view, so a million rows cost nothing."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self.rows = study, study.table.index.to_numpy()
        self.columns = {str(name): values.to_numpy() for name, values in study.table.items()}
        self.order = np.arange(len(self.rows))

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.rows)

    def columnCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return list(self.columns)[section] if is_heading else None

    def data(self, index: _Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        value = list(self.columns.values())[index.column()][self.order[index.row()]]
        text = number_text(value, 6) if isinstance(value, float) else str(value)
        return text if role == Qt.ItemDataRole.DisplayRole else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        if column >= 0:
            values = self._study.table.iloc[:, column].reset_index(drop=True)
            self.order = values.sort_values(
                ascending=order == Qt.SortOrder.AscendingOrder, kind="stable"
            ).index.to_numpy()
        self.endResetModel()


class StudyPanel(QWidget):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view, self._study, self._rows = view, None, None
        self._dotted, self.points = np.empty(0, int), np.empty((0, 2))
        self.table, self.plot, self.note = QTableView(), pg.PlotWidget(), label("", "note")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table.clicked.connect(self._clicked_row)
        self.across, self.up = QComboBox(), QComboBox()
        self.box = plain_plot(self.plot).getViewBox()
        self._dots, self._ring = pg.ScatterPlotItem(size=6, pen=None), pg.ScatterPlotItem(size=14, brush=None)
        for item in (self._dots, self._ring):
            self.plot.addItem(item)
        assert self.plot.sceneObj is not None
        self.plot.sceneObj.sigMouseClicked.connect(lambda event: self._clicked_dot(event.scenePos()))
        self.note.setMinimumWidth(1)
        halves = QSplitter(handleWidth=1)
        halves.addWidget(self.table)
        halves.addWidget(column(row(self.up, label("against"), self.across, None, margins=(8, 2, 8, 2)), self.plot))
        halves.setSizes([1000, 1000])
        stack_in(self, row(self.note), halves)
        for menu in (self.across, self.up):
            menu.activated.connect(self._scatter)
        view.theme_changed.connect(self._scatter)

    @property
    def is_filled(self) -> bool:
        return self._study is not None

    def show_study(self, study: Study) -> None:
        self._study, self._rows = study, _Rows(study)
        self.table.setModel(self._rows)
        self.table.setSortingEnabled(True)
        self.table.resizeColumnsToContents()
        names, varied = list(self._rows.columns), varied_columns(study)
        for menu, chosen in ((self.across, [*varied, "run"]), (self.up, [*study.percentiles().index, "status"])):
            menu.addItems(names)
            menu.setCurrentText(chosen[0])
        dots = f" The plot shows {MOST_DOTS:,} of them." * (len(study.table) > MOST_DOTS)
        self.note.setText(
            f"{len(study.table):,} runs, {len(study.failures):,} failed.{dots} Click one to run it again."
        )
        self._scatter()

    def refresh(self) -> None:
        """Nothing here follows the time."""

    def _scatter(self) -> None:
        if self._rows is None:
            return
        theme, axes = self._view.theme, []
        for menu, side in ((self.across, "bottom"), (self.up, "left")):
            values, ticks = self._rows.columns[menu.currentText()], None
            if values.dtype.kind not in "iuf":
                names, values = np.unique(values.astype(str), return_inverse=True)
                ticks = [list(enumerate(names.tolist()))]
            self.plot.getAxis(side).setTicks(ticks)
            axes.append(values)
        self.points = np.column_stack(axes).astype(float)
        known = np.flatnonzero((np.abs(self.points) < 1e100).all(axis=1))
        # The extremes are the runs that one wants to click.
        ends = [known[pick(self.points[known], axis=0)] for pick in (np.argmin, np.argmax) if len(known)]
        self._dotted = np.unique(np.concatenate([known[:: -(-len(known) // MOST_DOTS) or 1], *ends]))
        self._dots.setData(pos=self.points[self._dotted], brush=pg.mkBrush(theme.accent + "90"))
        self._ring.clear()
        colour_plot(self.plot, theme)
        self.box.autoRange(padding=0.05)

    def _clicked_row(self, index: QModelIndex) -> None:
        assert self._rows
        self._repeat(self._rows.order[index.row()])

    def _clicked_dot(self, place: QPointF) -> None:
        if self._rows is None or not len(self._dotted):
            return
        offsets = (self.points[self._dotted] - self.box.mapSceneToView(place).toTuple()) / self.box.viewPixelSize()
        if (distances := np.hypot(*offsets.T)).min() <= _REACH:
            number = int(self._dotted[distances.argmin()])
            self.table.selectRow(int(np.flatnonzero(self._rows.order == number)[0]))
            self._repeat(number)

    def _repeat(self, number: int) -> None:
        assert self._study and self._rows
        point = self.points[[number]]
        self._ring.setData(
            pos=point[(np.abs(point) < 1e100).all(axis=1)], pen=pg.mkPen(self._view.theme.alarm, width=2)
        )
        self._view.session.repeat(self._study, int(self._rows.rows[number]))

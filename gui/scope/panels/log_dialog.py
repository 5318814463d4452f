"""Asking for a log's time column and unit, where the log leaves them unclear."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from ....runner.results.log_result import TIME_UNITS, LogTime, UnclearTimeError
from ...widgets import label
from ..data.opening import open_recordings
from ..data.recording import Recording


class LogDialog(QDialog):
    def __init__(self, parent: QWidget | None, trouble: UnclearTimeError, tried: LogTime) -> None:
        super().__init__(parent)
        self.setWindowTitle("The log's time")
        self.column, self.unit, message = QComboBox(), QComboBox(), label(str(trouble)[:600])
        message.setWordWrap(True)
        self.column.addItems(trouble.columns)
        likely = next((name for name in trouble.columns if "time" in name.lower()), trouble.columns[0])
        self.column.setCurrentText(tried.column or likely)
        self.unit.addItem("as the column says", None)
        for unit in TIME_UNITS:
            self.unit.addItem(unit, unit)
        self.unit.setCurrentIndex(max(self.unit.findData(tried.unit), 0))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(message)
        form.addRow("Time column", self.column)
        form.addRow("Unit", self.unit)
        form.addRow(buttons)


def recordings_asking(parent: QWidget | None, path: Path, time: LogTime | None = None) -> list[Recording]:
    """There are none if the user gives up."""
    time = time or LogTime()
    while True:
        try:
            return open_recordings(path, time)
        except UnclearTimeError as trouble:
            dialog = LogDialog(parent, trouble, time)
        is_answered = dialog.exec()
        time = LogTime(dialog.column.currentText(), dialog.unit.currentData())
        dialog.deleteLater()
        if not is_answered:
            return []

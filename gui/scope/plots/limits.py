"""Typing the limits of a plot."""

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from ...widgets import label

Span = tuple[float, float]


class LimitsDialog(QDialog):
    def __init__(self, parent: QWidget, times: Span, values: Span) -> None:
        super().__init__(parent)
        self.setWindowTitle("Limits")
        self.limits = [*times, *values]
        self.fields = [QLineEdit(f"{each:.9g}") for each in self.limits]
        self.trouble, form = label("", "warning"), QFormLayout(self)
        for title, field in zip(("From [s]", "To [s]", "Lowest value", "Highest value"), self.fields, strict=True):
            form.addRow(title, field)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(self.trouble)
        form.addRow(buttons)

    def accept(self) -> None:
        notation = QLocale.c()
        notation.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator)
        read = [notation.toDouble(field.text()) for field in self.fields]
        start, end, low, high = self.limits = [number for number, _ in read]
        if not all(is_number and abs(number) < 1e300 for number, is_number in read):
            self.trouble.setText("Write each as a number, such as 0.5 or 1e-3.")
        elif not (start < end and low < high):
            self.trouble.setText("Each range must run from less to more.")
        else:
            super().accept()

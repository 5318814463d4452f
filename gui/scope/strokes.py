"""Lines that look smooth and are quick to draw."""

import math
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from ..theme import Theme
from ..widgets import pen
from .view import Look

_DASHES = (Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine, Qt.PenStyle.DashDotDotLine)
_SPREAD = 0.36


class Stroke(NamedTuple):
    colour: QColor
    is_bold: bool = True
    dashes: Qt.PenStyle = Qt.PenStyle.SolidLine
    is_smooth: bool = True

    def draw(self, painter: QPainter, path: QPainterPath) -> None:
        """Qt is many times faster with a pen of one pixel, so a bold line is a few of those side by side."""
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.is_smooth)
        painter.setPen(pen(self.colour, 1, self.dashes))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        is_dense_screen = painter.device().devicePixelRatioF() > 1.4
        passes, base = 1 + 2 * self.is_bold + is_dense_screen * self.is_smooth, painter.transform()
        for number in range(passes):
            angle, spread = 2 * math.pi * (number + 0.125) / passes, _SPREAD if self.is_bold else _SPREAD / 2
            painter.setTransform(base * QTransform.fromTranslate(spread * math.cos(angle), spread * math.sin(angle)))
            painter.drawPath(path)
        painter.restore()


def stroke_for(look: Look, colour: QColor, theme: Theme) -> Stroke:
    if isinstance(look, int):
        return Stroke(colour, False, _DASHES[look % len(_DASHES)])
    return Stroke(theme.faded(colour, {"present": 1.0, "previous": 0.36, "edge": 0.5}[look]), look != "edge")

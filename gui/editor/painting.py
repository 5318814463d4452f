"""A picture's shapes, painted with Qt."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from ...runner.drawing import CORNER_RADIUS, DOT_RADIUS, Box, Inks, Label, Picture, Wire

_SIDES = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "center": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}
_SMALLEST_READABLE = 3.5


def rectangle(box: Box) -> QRectF:
    return QRectF(*box[:4])


def paint_line(painter: QPainter, points: Sequence[tuple[float, float]], colour: QColor | str, width: float) -> None:
    painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline([QPointF(*point) for point in points])


def paint_wire(painter: QPainter, wire: Wire, colour: str, extra_width: float = 0) -> None:
    for stroke in wire.strokes:
        paint_line(painter, stroke, colour, wire.thickness + extra_width)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    for dot in wire.dots:
        painter.drawEllipse(QPointF(*dot), DOT_RADIUS, DOT_RADIUS)
    for head in wire.arrowheads:
        painter.drawPolygon([QPointF(*corner) for corner in head])


def paint_frame(painter: QPainter, area: QRectF, colour: str, width: float, alpha: int = 0) -> None:
    """An outline, with a tint inside it."""
    tint = QColor(colour)
    tint.setAlpha(alpha)
    painter.setPen(QPen(QColor(colour), width))
    painter.setBrush(tint)
    painter.drawRoundedRect(area, CORNER_RADIUS, CORNER_RADIUS)


@lru_cache(maxsize=32)
def _font(family: str, size: int, is_bold: bool) -> QFont:
    font = QFont(family)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setPixelSize(size)
    font.setBold(is_bold)
    return font


def _paint_labels(painter: QPainter, labels: Iterable[Label], inks: Inks) -> None:
    family, scale = painter.font().family(), painter.transform().m11()
    for each in labels:
        if each.size * scale >= _SMALLEST_READABLE:
            painter.setFont(_font(family, each.size, each.style == "title"))
            painter.setPen(QColor(inks.of_label(each.style)))
            flags = _SIDES[each.align] | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
            painter.drawText(QRectF(each.x - 0.5, each.y - 0.5, 1, 1), flags, each.text)


def paint_boxes(painter: QPainter, picture: Picture, names: Collection[str], inks: Inks) -> None:
    for box in (each for each in picture.boxes if each.name in names):
        fill, edge = inks.boxes[box.kind]
        painter.setPen(QPen(QColor(edge), 1))
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(rectangle(box), CORNER_RADIUS, CORNER_RADIUS)
    painter.setPen(QPen(QColor(inks.text), 0.8))
    painter.drawLines([QLineF(bar.left, bar.y, bar.right, bar.y) for bar in picture.bars if bar.owner in names])
    _paint_labels(painter, (each for each in picture.labels if each.owner in names), inks)

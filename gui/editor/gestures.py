"""What a drag on the canvas does: it moves blocks, draws a wire or selects an area."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QMenu

from ...runner.document.editing import Level, Link
from ...runner.drawing import GRID, Socket, elbow
from .painting import paint_boxes, paint_frame, paint_line, rectangle

if TYPE_CHECKING:
    from .canvas import DiagramCanvas

MOST_OFFERED = 24


def snapped(point: QPointF) -> tuple[float, float]:
    return GRID * round(point.x() / GRID), GRID * round(point.y() / GRID)


def subscripts(level: Level, link: Link) -> dict[str, str]:
    """The elements of a link's source, each with its name."""
    port = level.elements[link.source].outputs[link.output].port
    names = port.components if len(port.components) == port.size else [""] * min(port.size or 0, MOST_OFFERED)
    return {f"[{number}]": name for number, name in enumerate(names[:MOST_OFFERED])}


def fits(level: Level, link: Link) -> bool:
    """Whether the widths agree, as far as they are known. A scalar fits anywhere."""
    width = level.elements[link.source].outputs[link.output].port.size
    wanted = level.elements[link.target].inputs[link.input].size
    return bool(link.subscript) or None in (width, wanted) or width in (1, wanted)


class Gesture(ABC):
    """Its points are the picture's."""

    lifted: Collection[str] = ()

    def __init__(self, canvas: "DiagramCanvas", start: QPointF) -> None:
        self.canvas, self.workspace, self.start, self.point = canvas, canvas.workspace, start, start

    @abstractmethod
    def paint(self, painter: QPainter) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...


class Moving(Gesture):
    def __init__(self, canvas: "DiagramCanvas", start: QPointF) -> None:
        super().__init__(canvas, start)
        self.lifted = set(self.workspace.names)
        self._links = [link for wire in canvas.picture.wires if self.lifted & wire.owners for link in wire.links]

    def paint(self, painter: QPainter) -> None:
        picture, theme, (dx, dy) = self.canvas.picture, self.canvas.theme, snapped(self.point - self.start)
        for link in self._links:
            route, shifts = picture.routes[link], [name in self.lifted for name in (link.source, link.target)]
            moved = [(x + dx, y + dy) for x, y in route]
            start, end = (moved if shifts[0] else route)[0], (moved if shifts[1] else route)[-1]
            paint_line(
                painter, moved if all(shifts) else elbow(start, end) if any(shifts) else route, theme.inks.wire, 1
            )
        painter.translate(dx, dy)
        paint_boxes(painter, picture, self.lifted, theme.inks)

    def finish(self) -> None:
        self.canvas.shift_selection(*snapped(self.point - self.start))


class Banding(Gesture):
    def paint(self, painter: QPainter) -> None:
        paint_frame(painter, QRectF(self.start, self.point).normalized(), self.canvas.theme.accent, 0, 30)

    def finish(self) -> None:
        area = QRectF(self.start, self.point).normalized()
        inside = [box.name for box in self.canvas.picture.boxes if area.intersects(rectangle(box))]
        self.workspace.select(list(dict.fromkeys([*self.workspace.names, *inside])))


class Wiring(Gesture):
    """From a port, or from a wire as a branch. `replaced` is a wire whose end has been picked up."""

    def __init__(
        self, canvas: "DiagramCanvas", start: QPointF, origin: Socket, subscript: str = "", replaced: Link | None = None
    ) -> None:
        super().__init__(canvas, start)
        self._origin, self._subscript, self._replaced = origin, subscript, replaced
        level = self.workspace.level
        driven = {Socket(link.target, link.input, True) for link in level.links if link != replaced}
        others = [each for each in canvas.picture.sockets if each.is_input != origin.is_input and each not in driven]
        self.lit = [each for each in others if each.owner != origin.owner and fits(level, self._link(each))]

    def _link(self, other: Socket) -> Link:
        source, target = (other, self._origin) if self._origin.is_input else (self._origin, other)
        return Link(*source[:2], *target[:2], self._subscript)

    def _end(self) -> Socket | None:
        """The port under the mouse or, over a block, the nearest of its ports that fit."""
        picture = self.canvas.picture
        if found := self.canvas.socket_at(self.point, not self._origin.is_input):
            return found
        over = [box.name for box in picture.boxes if rectangle(box).contains(self.point)]
        ports = [each for each in self.lit if each.owner in over]
        return min(ports, key=lambda each: abs(picture.sockets[each][1] - self.point.y()), default=None)

    def paint(self, painter: QPainter) -> None:
        sockets, theme, end = self.canvas.picture.sockets, self.canvas.theme, self._end()
        ends = sockets[self._origin], sockets[end] if end else (self.point.x(), self.point.y())
        paint_line(painter, elbow(*ends[:: -1 if self._origin.is_input else 1]), theme.accent, 1.5)
        painter.setBrush(QColor(theme.accent))
        for socket in {*self.lit, *filter(None, [end])}:
            radius = 6 if socket == end else 4
            painter.drawEllipse(QPointF(*sockets[socket]), radius, radius)

    def finish(self) -> None:
        end, gone = self._end(), [self._replaced] if self._replaced else []
        if end is None:
            self.workspace.edit(lambda edits: edits.delete(links=gone))
        elif fits(self.workspace.level, link := self._link(end)):
            self._connect(link, gone)
        else:
            self._offer_parts(link, gone)

    def _connect(self, link: Link, gone: list[Link]) -> None:
        self.workspace.select(link=link)
        self.workspace.edit(lambda edits: edits.connect(link, gone))

    def _offer_parts(self, link: Link, gone: list[Link]) -> None:
        level, menu = self.workspace.level, QMenu(self.canvas)
        wanted = level.elements[link.target].inputs[link.input].size or 1
        menu.addAction(f"{link.target}.{link.input} has a width of {wanted}. Wire to it:").setEnabled(False)
        for subscript, name in subscripts(level, link).items():
            chosen = link._replace(subscript=subscript)
            menu.addAction(f"{subscript} {name}".replace("&", "&&"), lambda each=chosen: self._connect(each, gone))
        menu.addAction("the whole signal", lambda: self._connect(link, gone))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.canvas.mapToGlobal(self.canvas.placement().map(self.point).toPoint()))

"""A node's size, and its box, labels and ports at a given position."""

from itertools import zip_longest
from math import ceil
from unicodedata import east_asian_width

from .graph import Node
from .shapes import GRID, Bar, Box, Label, Picture, Point, Socket

ROW = 2 * GRID
TITLE_SIZE, FACE_SIZE, SMALL_SIZE, TINY_SIZE = 13, 12, 11, 9
_LONGEST_TEXT = 36


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def text_width(text: str, size: float) -> float:
    """Enough for the common sans-serif fonts, since the one that will be used is not known."""
    return size * sum(
        1.0 if letter in "mwMW…→" or east_asian_width(letter) in "WF" else 0.38 if letter in "iljtfr.,()[]' " else 0.66
        for letter in shortened(text)
    )


def on_grid(length: float, step: int = GRID) -> int:
    return step * ceil(length / step)


def width_of(node: Node) -> int:
    if node.kind is None:
        return 0
    rows = zip_longest(node.inputs.values(), node.outputs.values(), fillvalue="")
    widths = [10 + sum(text_width(port, SMALL_SIZE) for port in row) for row in rows]
    widths += [text_width(line, FACE_SIZE) for line in node.face.lines]
    return on_grid(
        max(text_width(node.title, 1.12 * TITLE_SIZE), text_width(node.type, SMALL_SIZE), *widths, 30) + 12, ROW
    )


def add_box(picture: Picture, node: Node, position: Point) -> None:
    assert node.kind
    (left, y), width, name, face = position, width_of(node), node.name, node.face
    middle, top = left + width / 2, y + (4 if node.lists_its_ports else -4)
    height = (node.rows - 1) * ROW - 8
    picture.positions[name] = position
    picture.boxes.append(Box(left, top, width, height, node.kind, name))
    picture.labels.append(Label(middle, top + 12, shortened(node.title), TITLE_SIZE, name, style="title"))
    picture.labels.append(Label(middle, top + 27, shortened(node.type), SMALL_SIZE, name))
    for number, line in enumerate(face.lines):
        picture.labels.append(Label(middle, top + 44 + ROW * number, shortened(line), FACE_SIZE, name, style="face"))
    if face.mistake:  # Above the box, whose ports then stay in place as mistakes come and go.
        picture.labels.append(Label(middle, top - 9, face.mistake, SMALL_SIZE, name, style="mistake"))
    if face.is_fraction:
        half = max(text_width(line, FACE_SIZE) for line in face.lines) / 2 + 2
        picture.bars.append(Bar(middle - half, middle + half, top + 52, name))
    for ports, is_input, x in ((node.inputs, True, left), (node.outputs, False, left + width)):
        for number, (port, text) in enumerate(ports.items()):
            height = y + (node.first_pin + number) * ROW
            picture.sockets[Socket(name, port, is_input)] = x, height
            is_sign = len(text) == 1 and not text.isalnum()
            size, style = (TITLE_SIZE, "title") if is_sign else (SMALL_SIZE, "note")
            label = Label(
                x + (6 if is_input else -6), height, shortened(text), size, name, "left" if is_input else "right", style
            )
            picture.labels += [label] * bool(text)

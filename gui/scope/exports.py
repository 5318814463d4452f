"""What leaves the scope: data, images, and a script that repeats a run."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from ...runner import Diagram, Result
from ...runner.results import Provenance, writing
from .data.recording import Recording

IMAGE_SUFFIXES = (".png", ".svg", ".jpg", ".jpeg")


def save_data(run: Recording, path: Path, names: Sequence[str] | None = None) -> None:
    whole = run.result()
    signals = dict(whole) if names is None else {name: whole[name] for name in names}
    aliases = {alias: name for alias, name in whole.aliases.items() if name in signals}
    Result(signals, whole.report, whole.provenance, aliases, whole.end_time, whole.status).save(path)


def save_image(widget: QWidget, path: Path) -> None:
    with writing(path, IMAGE_SUFFIXES) as temporary:
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator()
            drawing.setFileName(str(temporary))
            drawing.setSize(widget.size())
            drawing.setViewBox(widget.rect())
            drawing.setResolution(widget.logicalDpiX())
            with QPainter(drawing) as painter:
                widget.render(painter, QPoint())
        elif not widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32).save(str(temporary)):
            raise OSError("Qt could not save the image")


def script(diagram: Diagram, about: Provenance) -> str:
    """Python that gives the same numbers as a run, with the changes that were made during it."""
    arguments = [repr(about.overrides)] * bool(about.overrides) + [f"seed={about.seed}"]
    arguments += [f"changes={about.changes!r}"] * bool(about.changes)
    call = f"result = load({diagram.name!r}).run({', '.join(arguments)})\n"
    return (
        "from math import inf, nan\n" * ("inf" in call or "nan" in call)
        + f"from seablocks.runner import load\n\n{call}"
    )

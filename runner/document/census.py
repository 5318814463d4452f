"""How many blocks a diagram has at least, counted without making them."""

import os
from contextlib import suppress
from pathlib import Path

from ..errors import DiagramError
from ..files import YAML_SUFFIXES
from .documents import Document, Files


def least_blocks(document: Document, files: Files, depth: int) -> int:
    """Subsystems are followed to some depth, where a file is named outright. Any other counts as one block."""
    counts: dict[tuple[Path, str], int] = {}

    def inside(folder: Path, name: str, depth: int) -> int:
        if (folder, name) not in counts:
            counts[folder, name] = 0  # it may contain itself
            if depth and "$" not in name and os.path.isfile(folder / name):
                with suppress(DiagramError):
                    counts[folder, name] = count(files.document((folder / name).resolve()), depth - 1)
        return counts[folder, name]

    def count(document: Document, depth: int) -> int:
        blocks = document.section("blocks").values()
        types = [each.get("type") for each in blocks if isinstance(each, dict)]
        names = [each for each in types if isinstance(each, str) and each.lower().endswith(YAML_SUFFIXES)]
        return len(blocks) + sum(inside(document.file.parent, name, depth) for name in names)

    return count(document, depth)

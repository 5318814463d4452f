"""Mistakes in a file, and where they are."""

from pathlib import Path

import numpy as np


class LogError(ValueError):
    """A log or table that cannot be read. The message has the cause and the likely fix."""

    def __init__(self, path: Path, line: int | None, message: str) -> None:
        super().__init__(path, line, message)
        self.path, self.line, self.message = path, line, message

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


class CellError(Exception):
    """What is wrong with a cell. Its table puts the line, the cell and the column's name in front."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row

    @classmethod
    def at(cls, is_bad: np.ndarray, message: str) -> None:
        """Raise for the first bad row, if there is one."""
        if is_bad.any():
            raise cls(int(is_bad.argmax()), message)

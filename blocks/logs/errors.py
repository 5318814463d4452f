"""Mistakes in a file, and where they are."""

from pathlib import Path


class LogError(ValueError):
    """A log or table that cannot be read. The message has the cause and the likely fix."""

    def __init__(self, path: Path, line: int | None, message: str) -> None:
        super().__init__(path, line, message)
        self.path, self.line, self.message = path, line, message

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


class CellError(Exception):
    """A bad cell, known by its row. The reader of each format turns the row into a place in its file."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row

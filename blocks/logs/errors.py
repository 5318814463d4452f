"""Mistakes in a file, and where they are."""

from pathlib import Path


class LogError(ValueError):
    """A log or table that cannot be read. The message names the file, the line, the cause and the likely fix."""


def error_at(path: Path, line: int | None, message: str) -> LogError:
    return LogError(f"{path}:{line}: {message}" if line else f"{path}: {message}")


class CellError(Exception):
    """A bad cell, known by its row. The reader of each format turns the row into a place in its file."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row

"""A study's table of cases."""

import re
from pathlib import Path

from .errors import CellError, error_at

_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d([\d.,'\u2019]|\s\d{3})*([eE][-+]?\d+)?")


def read_table(path: Path) -> dict[str, list[float | str]]:
    """Each column's cells by its name: floats where they are numbers, else text. No cell may be empty."""
    from .arrow import pc
    from .numbers import NumberReader
    from .sheet import Sheet

    sheet = Sheet(Path(path))
    numbers = NumberReader(sheet, None, "Write it without the separator, or with one more decimal.")
    table: dict[str, list[float | str]] = {}
    with sheet.locating_errors():
        for position, (name, cells) in enumerate(zip(sheet.header.names, sheet.columns(), strict=True), start=1):
            texts: list[str] = cells.to_pylist()
            if not name and not any(texts):
                continue
            if not name or name in table:
                cause = f"repeats the name {name!r}" if name else "has no name"
                raise error_at(sheet.path, sheet.header.line, f"column {position} {cause}. Name it anew or delete it.")
            if "" in texts:
                raise CellError(texts.index(""), f"column {name!r} is empty in this row. Every case needs a value.")
            is_number = [_NUMBER.fullmatch(text) is not None for text in texts]
            values = numbers.floats(pc.if_else(is_number, cells, ""), name).tolist()
            table[name] = [v if number else text for v, text, number in zip(values, texts, is_number, strict=True)]
    return table

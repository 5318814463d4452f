"""Finding a stray quote, which would swallow the rows after it without a word, up to the next quote or the end."""

import csv
import io
import re

import numpy as np

from .layout import Row, split_rows


def stray_quote_line(text: str, delimiter: str, header: Row) -> int | None:
    codes = np.frombuffer(text[header.end :].encode() + b"\n", np.uint8)
    quotes, line_ends = (np.flatnonzero(codes == ord(mark)) for mark in '"\n')
    if not (quotes.searchsorted(line_ends) % 2).any():
        return None
    start, width = header.end, len(header.cells)
    for row in split_rows(text, delimiter, start):
        source, start = text[start : row.end].strip(), row.end
        is_open = source.count('"') % 2 and re.search(f'(?m)(^|{re.escape(delimiter)}) *"[^"]*\\Z', source)
        if is_open or _swallows_a_row(source, delimiter, width):
            return row.line
    return None


def _swallows_a_row(source: str, delimiter: str, width: int) -> bool:
    """Whether a cell runs over several lines, of which one has the cells and the numbers of a row."""
    if len(source) > csv.field_size_limit():
        return "\n" in source
    rows = csv.reader(io.StringIO(source), delimiter=delimiter, skipinitialspace=True)
    inner = [line.split(delimiter) for row in rows for cell in row for line in cell.split("\n")[1:]]
    return any(len(row) >= width and any(re.match(r" *-?\d", cell) for cell in row) for row in inner)

"""Numbers as they are written in different places: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5."""

import re
from typing import Literal

import numpy as np
import pyarrow as pa

from .arrow import Cells, first_match, first_true, first_uncastable, pc, to_floats
from .errors import CellError
from .sheet import Sheet

DecimalMark = Literal[".", ","]
_OTHER = {".": ",", ",": "."}
_SPACES = " '\u00a0\u202f\u2019"  # These separate thousands under either decimal mark.
_SIGN = "^[-+\u2212]?"
_GROUPED = rf"{_SIGN}[1-9]\d{{0,2}}([,{_SPACES}]\d{{3}})+(\.\d*)?$"
_MISSING = ["", "na", "n/a", "#n/a", "<na>", "null", "none", "-"]
_CELLS_SAMPLED = 1000


def _doubtful(mark: str) -> str:
    """Such as 1,234, where the mark may equally separate thousands."""
    return rf"{_SIGN}[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def _proves(cells: Cells, mark: str) -> bool:
    """Whether some cell can only be read with this decimal mark."""
    fraction = rf"{_SIGN}[\d{_OTHER[mark]}{_SPACES}]*[{mark}]\d+([eE][-+]?\d+)?$"
    fits = pc.match_substring_regex(cells, f"{fraction}|{_SIGN}\\d{{1,3}}([{_OTHER[mark]}]\\d{{3}}){{2,}}$")
    return first_true(pc.and_not(fits, pc.match_substring_regex(cells, _doubtful(mark)))) is not None


def _looks_grouped(sheet: Sheet) -> bool:
    """What writes 1.010 would write 998.000, so beside 998 that point separates thousands."""
    columns = [" ".join(["", *cells, ""]) for cells in zip(*(row.cells for row in sheet.sample), strict=False)]
    return sheet.delimiter != "," and any(
        re.search(r" -?[1-9]\d\d ", cells) and re.search(r" -?[1-9]\.\d\d0 ", cells) for cells in columns
    )


class NumberReader:
    """Reads the columns of one sheet. Each column's own cells decide its decimal mark, and failing that the sheet's."""

    def __init__(self, sheet: Sheet, decimal: DecimalMark | None, doubt_fix: str) -> None:
        self._decimal = decimal
        self._doubt_fix = doubt_fix
        sample = pa.chunked_array([[cell for row in sheet.sample for cell in row.cells]], pa.string())
        self._trusted = {mark for mark in ".," if _proves(sample, mark)}
        # Spreadsheets use semicolons where the comma is the decimal mark, and there 1.234 is a whole number.
        if not self._trusted and sheet.delimiter != ";" and not _looks_grouped(sheet):
            self._trusted = {"."}

    @property
    def likeliest_mark(self) -> str | None:
        """The mark to try first: a column that can be read with it alone has no other reading."""
        return self._decimal or min(self._trusted, default=None)

    def floats(self, cells: Cells, name: str) -> np.ndarray:
        """The column's numbers, with NaN for the missing ones."""
        return to_floats(cells) if pa.types.is_floating(cells.type) else self.parse(cells, name)[1]

    def parse(self, cells: Cells, name: str) -> tuple[Cells, np.ndarray]:
        """The column as text in the plain form 1234.5, which has every digit, and as floats."""
        mark = self._mark(cells, name)
        plain = _with_decimal_point(cells, mark)
        if first_true(empty := pc.equal(plain, "")) is not None:
            plain = pc.if_else(empty, None, plain)
        try:
            return plain, to_floats(plain)
        except pa.ArrowInvalid:
            plain = _tidied(plain)
        try:
            return plain, to_floats(plain)
        except pa.ArrowInvalid:
            row = first_uncastable(plain, pa.float64())
        cell = cells[row].as_py()
        if _OTHER[mark] in cell and re.fullmatch(r"[-+\d.,]+", cell):
            cause = f"is not a number with {mark!r} as its decimal mark. Use one decimal mark in the whole column."
        else:
            cause = "is not a number. Correct it, empty the cell if there is no value, or delete the row."
        raise CellError(row, f"{cell[:60]!r} in column {name!r} {cause}")

    def _mark(self, cells: Cells, name: str) -> str:
        if self._decimal:
            return self._decimal
        for part in (cells[:_CELLS_SAMPLED], cells):
            for mark in ".,":
                if _has(part, mark) and _proves(part, mark):
                    return mark
        for mark in ",.":
            if _has(cells, mark) and (row := first_match(cells, _doubtful(mark))) is not None:
                if _proves(cells, _OTHER[mark]):
                    return _OTHER[mark]
                if mark in self._trusted:
                    return mark
                cell = cells[row].as_py()
                raise CellError(
                    row,
                    f"{cell!r} in column {name!r} is ambiguous: {mark!r} may be a decimal mark "
                    f"({cell.replace(',', '.')}) or separate thousands ({cell.replace(mark, '')}). {self._doubt_fix}",
                )
        return "," if _proves(cells[:_CELLS_SAMPLED], ",") else "."


def _has(cells: Cells, mark: str) -> bool:
    # Searching the raw bytes is many times faster than asking cell by cell. A slice shares its parent's
    # bytes, so this may say yes in vain, which only costs time.
    return any((data := chunk.buffers()[2]) and mark.encode() in data.to_pybytes() for chunk in cells.chunks)


def _with_decimal_point(cells: Cells, mark: str) -> Cells:
    if mark == ".":
        return cells
    if not _has(cells, "."):
        return pc.replace_substring(cells, ",", ".")
    # The marks are swapped, so that a stray point cannot pass for a decimal mark.
    for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
        cells = pc.replace_substring(cells, old, new)
    return cells


def _tidied(cells: Cells) -> Cells:
    """Deal with all that is rare: thousands separators, typographic minus signs and words for values."""
    cells = pc.utf8_lower(cells)
    ungrouped = pc.replace_substring_regex(cells, f"[,{_SPACES}]", "")
    cells = pc.if_else(pc.match_substring_regex(cells, _GROUPED), ungrouped, cells)
    cells = pc.replace_substring(cells, "\u2212", "-")
    for word, number in (("true", "1"), ("false", "0")):
        cells = pc.if_else(pc.equal(cells, word), number, cells)
    return pc.if_else(pc.is_in(cells, pa.array(_MISSING)), None, cells)

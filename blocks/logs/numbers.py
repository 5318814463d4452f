"""Numbers as they are written in different places: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5."""

import re
from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa

from .arrow import Cells, cast, contains, matches, pc
from .errors import CellError
from .layout import MISSING

_OTHER = {".": ",", ",": "."}
_SPACES = " '\u00a0\u202f\u2019"  # These separate thousands under either decimal mark.
_SIGN = "^[-+\u2212]?"
_GROUPED = rf"{_SIGN}[1-9]\d{{0,2}}([,{_SPACES}]\d{{3}})+(\.\d*)?$"
_CELLS_SAMPLED = 1000


def _doubtful(mark: str) -> str:
    """Such as 1,234, where the mark may equally separate thousands."""
    return rf"{_SIGN}[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def _proves(cells: Cells, mark: str) -> bool:
    """Whether some cell can only be read with this decimal mark."""
    fraction = rf"{_SIGN}[\d{_OTHER[mark]}{_SPACES}]*[{mark}]\d+([eE][-+]?\d+)?$"
    fits = matches(cells, rf"{fraction}|{_SIGN}\d{{1,3}}([{_OTHER[mark]}]\d{{3}}){{2,}}$")
    return bool(fits.any() and (fits & ~matches(cells, _doubtful(mark))).any())


def trusted_marks(rows: Sequence[Sequence[str]], delimiter: str) -> set[str]:
    """The decimal marks that a file's first rows vouch for."""
    cells = pa.chunked_array([[cell for row in rows for cell in row]], pa.string())
    if proven := {mark for mark in ".," if _proves(cells, mark)}:
        return proven
    # What writes 1.010 would write 998.000, so beside 998 that point separates thousands.
    columns = [f" {' '.join(column)} " for column in zip(*rows, strict=False)]
    is_grouped = any(re.search(r" -?[1-9]\d\d ", each) and re.search(r" -?[1-9]\.\d\d0 ", each) for each in columns)
    # Spreadsheets use semicolons where the comma is the decimal mark, and there 1.234 is a whole number.
    return set() if delimiter == ";" or (is_grouped and delimiter != ",") else {"."}


def decimal_mark(cells: Cells, trusted: set[str]) -> str:
    """A column's own cells decide it, and failing that the rest of the file."""
    marks = [mark for mark in ".," if contains(cells, mark)]
    for part in (cells[:_CELLS_SAMPLED], cells) if marks else ():
        for mark in ".,":
            if _proves(part, mark):
                return mark
    fix = 'Write one more decimal or no separator, or give a Replay `decimal: ","` or `decimal: "."`.'
    for mark in sorted({*marks} - trusted):
        cause = f"is ambiguous: {mark!r} may be a decimal mark or separate thousands"
        CellError.at(matches(cells, _doubtful(mark)), f"{cause}. {fix}")
    return "," if "," in marks and matches(cells, _doubtful(",")).any() else "."


def plain_numbers(cells: Cells, mark: str) -> tuple[Cells, Cells]:
    """A column of text in the plain form 1234.5, which has every digit, and as floats. Missing values are null."""
    if mark == ",":  # The marks are swapped, so that a stray point cannot pass for a decimal mark.
        for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
            cells = pc.replace_substring(cells, old, new)
    with suppress(pa.ArrowInvalid):
        return cells, cells.cast(pa.float64())
    cells = pc.replace_substring(pc.utf8_lower(cells), "\u2212", "-")
    if (is_grouped := matches(cells, _GROUPED)).any():
        cells = pc.if_else(is_grouped, pc.replace_substring_regex(cells, f"[,{_SPACES}]", ""), cells)
    cause = f"is not a number with {mark!r} as its decimal mark. Use one decimal mark in the whole column."
    CellError.at(matches(cells, r"^[-+\d.]*\d,\d[\d.,]*$"), cause)
    for word, number in (("true", "1"), ("false", "0")):
        cells = pc.if_else(pc.equal(cells, word), number, cells)
    cells = pc.if_else(matches(cells, MISSING), None, cells)
    fix = "Correct it, empty the cell if there is no value, or delete the row."
    return cells, cast(cells, pa.float64(), f"is not a number. {fix}")

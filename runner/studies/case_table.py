"""A study's table of cases."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...blocks.logs.errors import CellError, LogError
from ...blocks.logs.files import reporting
from ...blocks.logs.formats import Hints
from ...blocks.logs.header import loosest, unit_of, without_unit
from ...blocks.logs.layout import Row

if TYPE_CHECKING:
    from ...blocks.logs.arrow import Cells
    from ...blocks.logs.sheet import Sheet

_NUMBER = re.compile("[-+\u2212]?[.,]?[0-9]([0-9.,'\u2019]|[ \u00a0\u202f][0-9]{3})*([eE][-+]?[0-9]+)?")
_FALSE_EXPRESSIONS = {
    rf"\( *{_NUMBER.pattern} *\)": "may be a spreadsheet's negative number. Write a minus sign, or [ ] for a vector.",
    r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/](\d\d|\d{4})": (
        "looks like a date, as a spreadsheet makes of some numbers. Write the number, or put spaces in an expression."
    ),
}
"""What a spreadsheet writes, and an expression would read as another number."""
_REMARKS = re.compile("(?i)(remark|note|comment|description|label)s?|case|id|name")
_FLAGS = {"true": True, "false": False}
_JOINT = r"(\^-?\d|\d|[²³])?([\s/*.·()\]]+|$)"
_SI = "kg|rad|sec|Hz|Pa|Nm|Ns|[msNWJVAKFHT]|ohm|Ω"
_OTHER = r"deg|°C?|%|[kcmu]?[gmsN]|[kM]Pa|ft|in|kn|kts?|lbs?|bar|rpm|min|h"
_SI_UNIT, _UNIT = (re.compile(rf"[\[(]?([-1][\])]?|(1/)?(({names}){_JOINT})*)") for names in (_SI, f"{_SI}|{_OTHER}"))


class Table(NamedTuple):
    columns: dict[str, list[float | bool | str]]
    header_line: int | None
    line_of: Callable[[int], int | None]
    """A row's line in the file."""


def read_table(path: Path, known: Collection[str] = ()) -> Table:
    """Each column's cells by its name, which takes the spelling of a `known` one. No cell may be empty."""
    from ...blocks.logs.sheet import Sheet

    with reporting(path := Path(path)):
        sheet = Sheet(path, Hints(tuple(known)), partial(_has_units, path, known))
    sheet.totals = r"(?i)^(grand )?totals?:?$"  # Sum is a type of block
    table = Table({}, sheet.header.line, sheet.line_of)
    by_spelling: dict[str, list[str]] = {}
    for each in dict.fromkeys(known):
        by_spelling.setdefault(loosest(each), []).append(each)
    for index, heading in enumerate(sheet.header.names):
        name = _known_spelling(without_unit(heading), by_spelling)
        if name not in known and _REMARKS.fullmatch(name):
            continue
        if not heading and any(sheet.header.names):
            cells = [str(cell) for cell in sheet.cells(index).to_pylist() if cell not in (None, "")]
            if not cells or (index == 0 and all(cell.removesuffix(".0").isdigit() for cell in cells)):
                continue  # pandas and R put row numbers there
        if not name or name in table.columns:
            cause = f"repeats the name {name!r}" if name else "has no name"
            raise LogError(path, table.header_line, f"column {index + 1} {cause}. Name it anew or delete it.")
        if not _SI_UNIT.fullmatch(unit_of(heading)):
            fix = "Convert the values and drop the unit, or write each as an expression such as 10 * deg."
            raise LogError(path, table.header_line, f"{heading!r} is not in SI units and radians. {fix}")
        table.columns[name] = sheet.convert(index, None, partial(_values, sheet))
    if not table.columns:
        raise LogError(path, table.header_line, "no column holds a parameter. Name each as `--set` would.")
    return table


def _values(sheet: "Sheet", cells: "Cells") -> list[Any]:
    from ...blocks.logs.arrow import matches, pc

    values: list[Any] = cells.to_pylist()
    CellError.at(np.array([value in (None, "") for value in values]), "needs a value, as every case does.")
    if not isinstance(values[0], str):
        return values
    for pattern, cause in _FALSE_EXPRESSIONS.items():
        CellError.at(matches(cells, f"^({pattern})$"), cause)
    plain = pc.if_else(matches(cells, f"^({_NUMBER.pattern})$"), cells, None)
    numbers: list[Any] = sheet.parse(plain)[1].to_pylist()
    return [_FLAGS.get(text.lower(), text) if n is None else n for text, n in zip(values, numbers, strict=True)]


def _known_spelling(name: str, by_spelling: dict[str, list[str]]) -> str:
    stem, bracket, index = name.partition("[")
    matches = by_spelling.get(loosest(stem), [])
    return matches[0] + bracket + index if len(matches) == 1 else name


def _has_units(path: Path, known: Collection[str], _header: Row, row: Row, below: Sequence[Row]) -> bool:
    """A case may be all text too, but not names of units above columns of numbers."""
    worded = {index: cell for index, cell in enumerate(row.cells) if cell not in ("", "1")}
    if not worded or not all(
        _UNIT.fullmatch(cell) or re.fullmatch(r"\[[^,]*[^\W\d][^,]*\]", cell) for cell in worded.values()
    ):
        return False
    if not all(
        _NUMBER.fullmatch("".join(each.cells[index : index + 1]))
        for each in below
        for index in worded
        if worded[index] != "-"
    ):
        return False
    if all(
        cell[0] not in "[-" and all(word in known for word in re.findall(r"[^\W\d]+|%", cell))
        for cell in worded.values()
    ):
        raise LogError(path, row.line, "this row may be units or a case. Put units in [ ], or move the case down.")
    return True

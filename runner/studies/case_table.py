"""A study's table of cases."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...blocks.logs.errors import CellError, LogError
from ...blocks.logs.header import spellings, unit_of, without_unit
from ...blocks.logs.layout import Row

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
    from ...blocks.logs.arrow import first_match, pc
    from ...blocks.logs.numbers import NumberReader
    from ...blocks.logs.sheet import Sheet

    sheet = Sheet(Path(path), list(known), partial(_has_units, Path(path), known))
    numbers = NumberReader(sheet, None, "Write it without the separator, or with one more decimal.")
    table = Table({}, sheet.header.line, sheet.line_of)
    by_spelling: dict[str, list[str]] = {}
    for each in dict.fromkeys(known):
        by_spelling.setdefault(spellings(each)[-1], []).append(each)
    with sheet.locating_errors():
        for position, (heading, cells) in enumerate(zip(sheet.header.names, sheet.columns(), strict=True), start=1):
            texts: list[str] = cells.to_pylist()
            if not heading and (not any(texts) or (position == 1 and all(map(str.isdigit, texts)))):
                continue  # pandas and R put row numbers there
            name = _known_spelling(without_unit(heading), by_spelling)
            if name not in known and _REMARKS.fullmatch(name):
                continue
            if not name or name in table.columns:
                cause = f"repeats the name {name!r}" if name else "has no name"
                raise LogError(sheet.path, table.header_line, f"column {position} {cause}. Name it anew or delete it.")
            if not _SI_UNIT.fullmatch(unit_of(heading)):
                fix = "Convert the values and drop the unit, or write each as an expression such as 10 * deg."
                raise LogError(sheet.path, table.header_line, f"{heading!r} is not in SI units and radians. {fix}")
            if "" in texts:
                raise CellError(texts.index(""), f"column {name!r} is empty in this row. Every case needs a value.")
            for pattern, cause in _FALSE_EXPRESSIONS.items():
                if (row := first_match(cells, f"^({pattern})$")) is not None:
                    raise CellError(row, f"{texts[row]!r} in column {name!r} {cause}")
            is_number = pc.match_substring_regex(cells, f"^({_NUMBER.pattern})$")
            values = numbers.floats(pc.if_else(is_number, cells, ""), name).tolist()
            table.columns[name] = [
                value if number else _FLAGS.get(text.lower(), text)
                for value, text, number in zip(values, texts, is_number.to_numpy().tolist(), strict=True)
            ]
    if not table.columns:
        raise LogError(sheet.path, table.header_line, "no column holds a parameter. Name each as `--set` would.")
    return table


def _known_spelling(name: str, by_spelling: dict[str, list[str]]) -> str:
    stem, bracket, index = name.partition("[")
    matches = by_spelling.get(spellings(stem)[-1], [])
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

"""Tables and text for a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import Any

import numpy as np

MOST_ROWS = 30
_MOST_COLUMNS = 16


class Text(str):
    """Text that a notebook displays as it would be printed, with no quotes or escapes."""

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(str(self))


def _cell(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = np.array2string(value, threshold=12, separator=", ", formatter={"float_kind": "{:.6g}".format})
    return escape(f"{value:.6g}" if isinstance(value, float) else str(value))


def html_table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[Any]], count: int) -> str:
    """The first few of `count` rows."""

    def line(tag: str, cells: Sequence[Any]) -> str:
        shown = [*cells[:_MOST_COLUMNS], *["…"] * (len(cells) > _MOST_COLUMNS)]
        return "<tr>" + "".join(f"<{tag}>{_cell(each)}</{tag}>" for each in shown) + "</tr>"

    body = "".join(line("td", cells) for cells in islice(rows, MOST_ROWS))
    more = f"<p>… and {count - MOST_ROWS:,} more</p>" * (count > MOST_ROWS)
    table = f"<table><thead>{line('th', headings)}</thead><tbody>{body}</tbody></table>" * bool(count)
    # The classes keep a $ in a name from being read as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(caption)}</b></p>{table}{more}</div>'

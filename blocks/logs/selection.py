"""Which part of a file to read: one topic, and in it one sensor among several that are interleaved."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ...common.suggest import nearest
from .errors import LogError

if TYPE_CHECKING:
    from .table import Rows, Table

Where: TypeAlias = tuple[tuple[str, Any], ...]
_MOST_LISTED = 20


def chosen_topic(path: Path, topic: str | None, topics: Collection[str]) -> str:
    if topic is None and len(topics) == 1:
        return next(iter(topics))
    if (topic or "") in topics:
        return topic or ""
    if not any(topics):
        raise LogError(path, None, "this file has no topics. Leave `topic` out." if topics else "it holds no data.")
    similar = nearest(topic, topics) if topic else None
    cause = f"there is no topic {topic!r}." if topic else "this file holds several tables. Name one with `topic`."
    hint = f" Did you mean {similar!r}?" if similar else ""
    raise LogError(path, None, f"{cause}{hint} The topics are {', '.join(filter(None, topics))}.")


def rows_where(table: "Table", where: Where, time: int, indices: Sequence[int]) -> "Rows":
    """The rows that meet `where`, and in which one of the columns with these indices has a sample."""
    path, keep = table.header.path, table.sampled_rows(indices)
    if not len(table.cells(time)):
        raise LogError(path, None, "there are no rows. Is the file complete?")
    for index in indices:
        if len(table.cells(index)) != len(table.cells(time)):
            lengths = (f"{table.header.names[each]!r} has {len(table.cells(each))} rows" for each in (index, time))
            raise LogError(path, None, f"{', but '.join(lengths)}. Name its own time column with `time`.")
    for name, value in where:
        index = table.header.require(name)[0]
        if not (matching := _equals(table, index, value) & (True if keep is None else keep)).any():
            known = table.cells(index).filter(np.ones_like(matching) if keep is None else keep).unique()
            listing = ", ".join(map(repr, known[:_MOST_LISTED].to_pylist()))
            raise LogError(path, None, f"no row has {name} = {value!r}. Its values are {listing}.")
        keep = matching
    rows = None if keep is None else np.flatnonzero(keep)
    # Whoever reads the column that tells the sensors apart means to have them all.
    if len(found := instances(table, [each for each in table.instance_columns if each not in indices], rows)) > 1:
        choices = (", ".join(f"{name!r}: {value!r}" for name, value in (dict(where) | each).items()) for each in found)
        listing = " or ".join(f"`where: {{{each}}}`" for each in list(choices)[:_MOST_LISTED])
        raise LogError(path, None, f"the rows are those of {len(found)} instances, interleaved. Give {listing}.")
    return rows


def instances(table: "Table", indices: Sequence[int], rows: "Rows") -> list[dict[str, Any]]:
    """The combinations of values in those of some columns that vary."""
    columns = {table.header.names[each]: table.cells(each) for each in indices}
    columns = {name: cells if rows is None else cells.take(rows) for name, cells in columns.items()}
    varying = {name: cells.to_pylist() for name, cells in columns.items() if len(cells.unique()) > 1}
    combinations = dict.fromkeys(zip(*varying.values(), strict=True))
    return [dict(zip(varying, each, strict=True)) for each in combinations if None not in each] or [{}]


def _equals(table: "Table", index: int, value: Any) -> np.ndarray:
    if isinstance(value, str):
        return table.cells(index).cast("string").to_numpy() == value
    return table.floats(index) == value

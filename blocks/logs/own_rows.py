"""Which rows of a saved result's table are one signal's own samples. In the others it is only held."""

import base64
import json
import zlib
from collections.abc import Collection

import numpy as np

KEY = "seablocks"
"""Where a file keeps the description of a result."""


def packed_rows(own: np.ndarray, time: np.ndarray) -> str | None:
    """A bit for each row, compressed, so that a steady rate takes almost no room. None stands for every row."""
    if len(own) == len(time):
        return None
    is_own = np.zeros(len(time), bool)
    is_own[np.searchsorted(time, own)] = True
    return base64.b64encode(zlib.compress(np.packbits(is_own).tobytes())).decode()


def unpacked_rows(packed: str | None, count: int) -> np.ndarray:
    """For each row, whether it is the signal's own."""
    if packed is None:
        return np.ones(count, bool)
    bits = zlib.decompressobj().decompress(base64.b64decode(packed), count // 8 + 1)
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=count).astype(bool)


def sampled_rows(description: bytes, columns: Collection[str], count: int) -> np.ndarray | None:
    """The rows in which any of some columns has a sample. None, if the table is no longer the one described."""
    parsed = json.loads(description)
    stored = [signal["stored"] for signal in parsed["signals"].values()]
    clocks = {column: each["clock"] for each in stored for column in each["columns"]}
    if parsed.get("rows", count) != count or not columns or not clocks.keys() >= set(columns):
        return None
    return np.any(
        [unpacked_rows(parsed["clocks"][clock], count) for clock in {clocks[each] for each in columns}], axis=0
    )

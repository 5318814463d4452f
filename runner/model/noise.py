"""Noise as a pure function of the seed, the run, the block's path and the sample's number (timing rule 7).

Each stream is SplitMix64, started from a hash of those. It needs no state, so it runs in SIMD lanes like any other
arithmetic.
"""

from dataclasses import dataclass
from functools import reduce
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from ...blocks import Random
from ..ir.elementary import small_cos, small_sin
from ..ir.nodes import PER_RUN, Cells, Node, Value
from ..ir.tracing import Traced, traced

SEED = Cells("seed", flags=0)
RUN = Cells("run", flags=PER_RUN)


def text_number(text: str) -> int:
    """A hash that a float holds exactly."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 12


class Draw(NamedTuple):
    """The label of a random number."""

    mean: float
    name: str
    index: int  # pyright: ignore[reportIncompatibleMethodOverride]


def _mixed(key: Value, counter: Value) -> Node:
    return Node("mix", (key, Node("weyl", (counter,))))


def _fraction(bits: list[Node], start: int, count: int) -> Any:
    """Some of each word's bits as a number that lies strictly between 0 and 1."""
    return traced([Node("bits", (word, float(start), float(count))) for word in bits]) - (1 - 0.5 ** (count + 1))


@dataclass
class TracedRandom(Random):
    path: str
    sample: Value
    copy: tuple[Value, ...] = ()

    def _words(self, name: str, count: int) -> list[Node]:
        key = _mixed(_mixed(_mixed(0.0, SEED.load()), RUN.load()), float(text_number(f"{self.path}/{name}")))
        key = reduce(_mixed, self.copy, key)
        return [_mixed(_mixed(key, float(index)), self.sample) for index in range(count)]

    def uniform(self, name: str, size: int | None = None) -> Any:
        return _sized(_fraction(self._words(f"uniform/{name}", size or 1), 0, 52), size, 0.5, name)

    def normal(self, name: str, size: int | None = None) -> Any:
        # Box-Muller. Forty bits of radius reach 7.5 sigma; the angle is drawn small, then doubled twice.
        words = self._words(f"normal/{name}", ((size or 1) + 1) // 2)
        radius = np.sqrt(-2 * np.log(_fraction(words, 0, 40)))
        angle = (_fraction(words, 40, 24) - 0.5) * (np.pi / 2)
        cos, sin = small_cos(angle), small_sin(angle)
        for _ in range(2):
            cos, sin = (cos - sin) * (cos + sin), (sin + sin) * cos
        return _sized(np.stack([radius * cos, radius * sin], axis=1).ravel(), size, 0.0, name)


def _sized(draws: Any, size: int | None, mean: float, name: str) -> Traced:
    draws = traced([Node("label", (item,), Draw(mean, name, index)) for index, item in enumerate(draws.items)])
    return draws[0] if size is None else draws[:size]


@dataclass
class PlainRandom(Random):
    """The same contract for plain-Python blocks, on NumPy's generator."""

    generator: np.random.Generator
    """It is put into a state of its own for each draw, which is many times quicker than making a new one."""
    sample: str
    """Names the seed, the run, the block and the sample's number."""

    def _started(self, name: str) -> np.random.Generator:
        digest = blake2b(f"{self.sample}/{name}".encode(), digest_size=32).digest()
        state = {"state": int.from_bytes(digest[:16]), "inc": int.from_bytes(digest[16:]) | 1}
        self.generator.bit_generator.state = {"bit_generator": "PCG64", "state": state, "has_uint32": 0, "uinteger": 0}
        return self.generator

    def uniform(self, name: str, size: int | None = None) -> Any:
        return self._started(f"uniform/{name}").random(size)

    def normal(self, name: str, size: int | None = None) -> Any:
        return self._started(f"normal/{name}").standard_normal(size)

"""Blocks that run as ordinary Python, called back from the kernel."""

import ctypes
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from math import isfinite, prod
from typing import Any

import numpy as np

from ...blocks import Block
from ...blocks.ports import signature
from ..codegen.llvm.native import PythonCallback
from ..codegen.program import Program
from ..errors import DiagramError, Problem
from ..model.calls import call_method, split_outputs
from ..model.noise import PlainRandom
from ..model.reading.failures import describe_failure


class PythonBlocks:
    """The plain-Python blocks of one run, with their states."""

    def __init__(self) -> None:
        self.failure: Problem | None = None
        self.error: Exception | None = None
        self._states: dict[str, Any] = {}
        self._resets: dict[str, float] = {}
        self._last_asked: dict[str, tuple] = {}

    @cached_property
    def address(self) -> int | None:
        self._callback = PythonCallback(self._called)
        return ctypes.cast(self._callback, ctypes.c_void_p).value

    @cached_property
    def _generator(self) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(0))

    def attach(self, program: Program, memory: Mapping[Hashable, np.ndarray], blocks: Mapping[str, Block]) -> None:
        self.program, self.memory, self.blocks = program, memory, blocks
        self._calls = [self._caller(*call) for call in program.calls]

    def start(self) -> None:
        self._last_asked, self.failure = {}, None
        for path, facts in self.program.python.items():
            try:
                self._reset(path, 0)
            except Exception as error:
                raise DiagramError([Problem(facts.place, f"{path}: {describe_failure(error)[0]}")]) from error

    def _reset(self, path: str, resets: float) -> None:
        self._states[path] = call_method(
            self.blocks[path], "initial_state", self._supplier(path, np.array([0.0, -1.0])), {}
        )
        self._resets[path] = resets

    def _supplier(self, path: str, numbers: np.ndarray) -> Callable[[str], Any]:
        """`numbers` starts with the tick and the sample's number."""

        def supply(name: str) -> Any:
            if name == "x":
                return self._states[path]
            if name == "random":
                seed, run = self.memory["seed"].item(0), self.memory["run"].item(0)
                return PlainRandom(self._generator, f"{seed}/{run}/{path}/{numbers.item(1)}")
            if name == "t":
                return numbers.item(0) * self.program.time.step
            sampling = self.blocks[path].sampling()  # under a trigger, its own period is not that of its ticks
            return (sampling and sampling.period) or self.program.python[path].period

        return supply

    def _caller(self, path: str, method: str) -> Callable[[], None]:
        facts, block = self.program.python[path], self.blocks[path]
        arguments = self.memory["arguments", path, method][:, 0]
        supply, asks = self._supplier(path, arguments), signature(type(block), method)
        places, start = {}, 4
        for port, shape in facts.inputs.items():
            if port in asks.arguments or asks.takes_all_inputs:
                places[asks.arguments.get(port, port)] = (
                    np.arange(start, start + prod(shape)).reshape(shape) if shape else start
                )
            start += prod(shape)
        outputs = {port: self.memory["held", path, port][:, 0] for port in facts.outputs}

        function, supplied = getattr(block, method), tuple(asks.supplied)

        def call() -> Any:
            given = {}
            for name in supplied:
                given[name] = supply(name)
            for name, place in places.items():
                given[name] = arguments[place]  # a copy, as the place is an array
            return function(**given)

        def update() -> None:
            state = call()
            if isinstance(state, float) and isfinite(state):
                pass  # the usual case, spared NumPy's slower test
            elif isinstance(state, float | np.ndarray) and np.asarray(state).dtype.kind == "f":
                if (np.isinf(state) if block.holds_nan else ~np.isfinite(state)).any():
                    raise ValueError("its state became NaN or infinite")
            elif state is None and "x" in asks.supplied and self._states[path] is not None:
                raise ValueError("its update method must return the new state")
            self._states[path] = state

        def output() -> None:
            # A tick is computed again after a peek at it, and a device must not be asked twice.
            asked, last = (block, arguments.tobytes()), self._last_asked.get(path)
            if last and last[1] == asked[1] and last[0] is block:
                return
            result = call()
            values = [result] if isinstance(result, float) and len(outputs) == 1 else split_outputs(result, outputs)
            for (port, cells), value in zip(outputs.items(), values, strict=True):
                if not isinstance(value, float) and np.size(value) not in (1, len(cells)):
                    raise ValueError(
                        f"its output '{port}' has width {np.size(value)}, where {len(cells)} was expected; "
                        f"declare it with `-> Annotated[Signal, Port({np.size(value)})]`"
                    )
                cells[...] = value if isinstance(value, float) else np.ravel(value)
            self._last_asked[path] = asked

        method_call = update if method == "update" else output

        def unless_paused() -> None:
            if arguments.item(2):
                if (resets := arguments.item(3)) != self._resets[path]:
                    self._reset(path, resets)
                method_call()

        return unless_paused

    def _called(self, number: int, _memory: int) -> int:
        try:
            self._calls[number]()
        except Exception as error:
            path, seconds = self.program.calls[number][0], self.memory["tick"][0, 0] * self.program.time.step
            cause, fix = describe_failure(error)
            self.failure = Problem(self.program.python[path].place, f"{path}: at t = {seconds:.9g} s, {cause}", fix)
            self.error = error
            return 1
        except BaseException:  # Ctrl-C cannot be raised through native code
            return 1
        return 0

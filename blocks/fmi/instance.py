"""One instance of an FMU, from its initialization until nothing refers to it."""

import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from .contents import Contents, Group

_WARNING = 1


def _release(fmu: Any, is_sound: list[bool], _folder: object) -> None:
    if is_sound[0]:
        with suppress(Exception):
            fmu.terminate()
    # Its library stays loaded, since some crash when they are unloaded.
    (fmu.fmi3FreeInstance if hasattr(fmu, "fmi3FreeInstance") else fmu.fmi2FreeInstance)(fmu.component)


class FmuInstance:
    def __init__(self, contents: Contents, start: Mapping[str, Any]) -> None:
        import fmpy

        self._contents, self._steps, self._is_sound = contents, 0, [False]
        messages = self._messages = deque(maxlen=3)

        def log(*arguments: Any) -> None:
            *_, status, _category, message = arguments
            if status >= _WARNING and message:
                messages.append(message.decode(errors="replace"))

        folder = contents.folder()
        with self._blamed():
            self._fmu: Any = fmpy.instantiate_fmu(folder.name, contents.description, "CoSimulation", logger=log)
            weakref.finalize(self, _release, self._fmu, self._is_sound, folder)
            for name, value in start.items():
                self._set(contents.settable[name], value)
            if not contents.is_fmi3:
                self._fmu.setupExperiment(startTime=0.0)
            self._fmu.enterInitializationMode()
            self._fmu.exitInitializationMode()
        self._is_sound[0] = True

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # FMPy raises plain ones
            self._is_sound[0] = False
            said = f". It says: {' '.join(self._messages)}" if self._messages else ""
            raise ValueError(f"{self._contents.file.name}: {str(error).rstrip('.')}{said}") from None

    def _set(self, group: Group, value: Any) -> None:
        numbers = np.broadcast_to(np.ravel(value), group.size)
        if not group.kind.startswith(("Real", "Float")):
            low, high = _range_of(group.kind)
            numbers = np.sign(abs(numbers)) if group.kind == "Boolean" else numbers
            if not np.all((numbers == np.rint(numbers)) & (low <= numbers) & (numbers < high)):
                raise ValueError(f"{group.name} is of the type {group.kind}, which cannot hold {value}")
            numbers = np.array([int(each) for each in numbers], dtype=object)
        getattr(self._fmu, f"set{group.kind}")(group.references, numbers.tolist())

    def outputs(self) -> dict[str, Any]:
        values = {}
        with self._blamed():
            for port, group in self._contents.outputs.items():
                size = [group.size] * self._contents.is_fmi3
                values[port] = np.array(getattr(self._fmu, f"get{group.kind}")(group.references, *size), dtype=float)
        return values

    def step(self, inputs: Mapping[str, Any], seconds: float) -> None:
        """It keeps its own time, which stands still while its subsystem is disabled."""
        self._messages.clear()
        with self._blamed():
            for port, value in inputs.items():
                self._set(self._contents.inputs[port], value)
            outcome = self._fmu.doStep(self._steps * seconds, seconds)
            if self._contents.is_fmi3 and outcome[1]:
                raise ValueError("it has asked to end the simulation")
        self._steps += 1


def _range_of(kind: str) -> tuple[int, int]:
    """The least value of a type of integer, and the first that is too large."""
    limits = np.iinfo({"Boolean": "int8", "Integer": "int32"}.get(kind, kind.lower()))
    return limits.min, limits.max + 1

"""What a plain-Python class does: its code, and the functions and values that this code refers to.

It is read from the objects in memory, so it is the same for a class in a file, a script or a notebook.
"""

import ctypes
import dis
import hashlib
import inspect
import os
import re
import sys
from collections.abc import Iterable
from enum import Enum
from functools import cached_property, partial
from operator import itemgetter
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from .own_modules import OwnModules, codes_in, is_users

_SCALARS = (bool, int, float, complex, str, bytes, range, slice, re.Pattern, np.generic, Enum, type(None))
_BOOKKEEPING = (
    "__pydantic",
    "_abc_",
    "__doc__",
    "__module__",
    "__firstlineno__",
    "__annotat",
    "__signature__",
    "__slotnames__",
)


class Behaviour:
    """A hash of some objects and all that they lead to. Code that is installed counts only by its name."""

    def __init__(self, *values: Any, code: OwnModules | None = None) -> None:
        self.imports: set[str] = set()
        """The modules that the user's code among them lives in, or uses."""
        self._code, self._hash = code or OwnModules(None), hashlib.sha256()
        self._seen: dict[Any, tuple[int, Any]] = {}
        waiting = list(values)
        while waiting:
            waiting += self._parts(waiting.pop())

    def digest(self) -> str:
        return self._hash.hexdigest()

    def _note(self, *facts: Any) -> None:
        self._hash.update(repr(facts).encode())

    def _is_own(self, name: Any) -> bool:
        module = self._code.modules.get(name) or sys.modules.get(name)
        if is_own := name == "__main__" or is_users(module) or (module is None and name is not None):
            self.imports.add(str(name))
        return is_own

    def _parts(self, value: Any) -> list[Any]:
        """Note what a value is in itself, and give what it is made of."""
        if isinstance(value, _SCALARS):
            self._note(value)
            return []
        if isinstance(value, PurePath):  # its folder may move
            self._note("path", value.name)
            return []
        if isinstance(value, np.ndarray):
            self._note(value.shape, value.dtype.str)
            self._hash.update(b"" if value.dtype.hasobject else np.ascontiguousarray(value).tobytes())
            return list(value.flat) if value.dtype.hasobject else []
        if type(value) is tuple:
            self._note("tuple", len(value))
            return list(value)
        if id(value) in self._seen:
            self._note("again", self._seen[id(value)][0])
            return []
        self._seen[id(value)] = len(self._seen), value
        parts = self._contents(value)
        self._note(type(value).__name__, len(parts))
        return parts

    def _contents(self, value: Any) -> list[Any]:
        if isinstance(value, CodeType):
            facts = value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, value.co_argcount
            return [*facts, *value.co_consts]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, set | frozenset):
            return sorted(Behaviour(each, code=self._code).digest() for each in value)
        if isinstance(value, dict):
            return [type(value), *value.items()]
        if isinstance(value, list | tuple):
            return [type(value), *value]
        if isinstance(value, BaseModel):
            return [type(value), *(getattr(value, name, None) for name in type(value).model_fields)]
        return self._object(value)

    def _object(self, value: Any) -> list[Any]:
        if callable(value) and hasattr(type(value), "__get__") and hasattr(value, "__wrapped__"):
            return [inspect.unwrap(value)]  # a cached, static or compiled function
        if isinstance(value, ctypes.CDLL):  # its handle differs in each process
            library = Path(value._name or "")
            return [library.read_bytes() if os.path.isfile(library) else library]
        if isinstance(value, classmethod):
            return [value.__func__]
        try:  # what a pickle would hold: the state of an interpolator, a table or a trained model
            recipe = value.__reduce_ex__(4)
        except Exception:  # a device, a lock or a library
            is_own = self._is_own(type(value).__module__)
            return [type(value), getattr(value, "__name__", None), getattr(value, "__dict__", None) if is_own else None]
        return [recipe] if isinstance(recipe, str) else [*recipe[:3], *(list(each or ()) for each in recipe[3:5])]

    def _module(self, module: ModuleType) -> list[Any]:
        if not is_users(module):
            return [module.__name__]
        self.imports.add(module.__name__)
        return sorted((member for member in vars(module).items() if member[0][:2] != "__"), key=itemgetter(0))

    def _imported(self, name: str) -> Any:
        """What an import inside a function brings: the text, which is known whether or not it has run yet."""
        sources = self._code.needed([name, *(each for each in self._code.sources if each.startswith(name + "."))])
        return [sources[each].text for each in sorted(sources)]

    def _class(self, kind: type) -> list[Any]:
        if not self._is_own(kind.__module__):
            return [kind.__module__, kind.__qualname__]
        members = [(name, each) for name, each in vars(kind).items() if not name.startswith(_BOOKKEEPING)]
        return [*kind.__bases__, *sorted(members, key=itemgetter(0))]

    def _function(self, function: FunctionType) -> list[Any]:
        names = function.__globals__
        enclosed = [_held(cell) for cell in function.__closure__ or ()]
        if not self._is_own(names.get("__name__")):
            return [function.__module__, function.__qualname__, getattr(function, "__wrapped__", None)]
        steps = [step for code in codes_in(function.__code__) for step in dis.get_instructions(code)]

        def named(*operations: str) -> list[str]:
            return sorted({step.argval for step in steps if step.opname in operations})

        # What the code itself assigns is its state, not its definition.
        read = [name for name in named("LOAD_GLOBAL", "LOAD_NAME") if name not in named("STORE_GLOBAL")]
        used = [names[name] for name in read if name in names and not name.startswith("__")]
        imported = [self._imported(name) for name in named("IMPORT_NAME")]
        self.imports.update(named("IMPORT_NAME"))
        return [function.__code__, function.__defaults__, function.__kwdefaults__, *enclosed, *used, *imported]


def _held(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def imported_code(kinds: Iterable[type]) -> OwnModules:
    """The modules behind some classes that the user's script has defined or imported."""
    code = OwnModules(None)
    code.share(sorted(Behaviour(*kinds).imports))
    return code

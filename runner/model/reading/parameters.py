"""The parameters of a diagram, or of one use of a subsystem: their defaults, what replaces those, and their bounds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ....blocks.formula import parse
from ....blocks.formula_terms import FormulaError
from ....common.suggest import suggestion
from ...document.declarations import BOUNDS, is_declaration, misspelt_keys
from ...document.documents import Document, Files
from ...errors import DiagramError, Place, Problem, gathering, mistake
from .failures import STRAY_COMMA
from .scopes import Binding, NotANumber, Scope
from .variables import Overrides, concrete, split_index, with_element

NAMING_RULE = "Use letters, digits and _, and start with a letter."

Elements = dict[tuple[str, tuple[int, ...]], Binding]


class ParameterReader:
    """Makes the scope of the file that is used at `path`, on the line `place`."""

    def __init__(
        self, document: Document, path: str, place: Place, files: Files, overrides: Overrides, problems: list[Problem]
    ) -> None:
        self.document, self.path, self.place = document, path, place
        self.overrides, self.problems = overrides, problems
        self.scope = Scope(files)
        self._written = {
            name: Binding(raw, self.scope, document.place("parameters", name))
            for name, raw in document.section("parameters").items()
        }

    def read(
        self, given: Mapping[str, Binding], elements: Elements, outer: Scope, spellings: Sequence[str] = ()
    ) -> Scope:
        """`given` and `elements` replace defaults. The names in an override are those of `outer`.

        `spellings` are further paths under which overrides reach it, as one of some copies.
        """
        for name in [*given, *(key[0] for key in elements)]:
            if (root := name.partition(".")[0]) not in self._written:
                place = given[name].place if name in given else self.place
                cause = f"{self.path or 'the diagram'} has no parameter '{root}'"
                self.problems.append(Problem(place, cause, suggestion(root, self._written)))
        for name, written in self._written.items():
            if not name.isidentifier():
                fix = STRAY_COMMA if written.raw is None else NAMING_RULE
                self.problems.append(Problem(written.place, f"'{name}' cannot be a parameter's name", fix))
            self.scope.bindings[name] = self._value(name, written, given.get(name))
        entries = {name: each for name, each in given.items() if "." in name and name.split(".")[0] in self._written}
        for name, binding in (each for path in (self.path, *spellings) for each in self._entry_overrides(path, outer)):
            whole, index = split_index(name)
            if index:
                elements = elements | {(whole, index): binding}
            else:
                entries[name] = binding
        for name, binding in sorted(entries.items(), key=lambda pair: pair[0].count(".")):
            with gathering(self.problems):
                self._set(name, binding)
        self._set_elements(elements)
        self._compute()
        if broken := list(self._broken_bounds(given)):
            raise DiagramError(broken)  # the blocks inside would only say the same, less clearly
        return self.scope

    def _value(self, name: str, written: Binding, given: Binding | None) -> Binding:
        if is_declared := is_declaration(written.raw):
            self.problems += misspelt_keys(name, written.raw, written.place)
        if given:  # a bare name hands on a parameter of the outer file, be it a number or text
            return given.followed(bare_names=True) if self.path else given
        if is_declared and "default" not in written.raw:
            if misspelt := misspelt_keys(name, written.raw, written.place):
                raise DiagramError(misspelt)
            if self.path:
                raise mistake(self.place, f"{self.path}: {self.document.file.name} needs the parameter '{name}'")
            raise mistake(written.place, f"the parameter {name} has no default", "Give it one, or set it.")
        return written.item("default") if is_declared else written

    def _entry_overrides(self, path: str, outer: Scope) -> Iterator[tuple[str, Binding]]:
        """Those such as `motor.R`. A block may be called motor too, and then has the names that the mapping lacks."""
        prefix = path + "." if path else ""
        for name in [each.removeprefix(prefix) for each in self.overrides.values if each.startswith(prefix)]:
            root, dot, rest = split_index(name)[0].partition(".")
            if not dot or root not in self._written:
                continue
            block = self.document.section("blocks").get(root)
            if (block is not None or prefix + root == "time") and self.scope.find(f"{root}.{rest}") is None:
                continue
            if isinstance(block, dict) and rest in block and not _uses(block[rest], root):
                cause = f"'{prefix}{name}' could be an entry of the parameter {root}, or belong to the block {root}"
                raise mistake(self.document.place("blocks", root), cause, "Rename one of the two.")
            yield name, Binding(self.overrides.claim(prefix + name), outer, self.place, is_override=True)

    def _set(self, name: str, binding: Binding) -> None:
        """Replace a parameter, or an entry of one."""
        root, *keys = name.split(".")
        if keys:
            self.scope.entry(name)  # it must be there
            whole = self.scope.bindings[root]
            change = whole.with_changes if whole.scope is self.scope else whole.handed_on_with
            self.scope.bindings[root] = change({tuple(keys): binding})
        if not keys or not self.path:  # a result's parameters then show the entry that was set
            self.scope.bindings[name] = binding
        self.scope.forget()

    def _set_elements(self, elements: Elements) -> None:
        depths = {name: self._dependencies(name) for name in {name for name, _ in elements}}
        # A value is computed from those with fewer dependencies, so they must be changed first.
        for (name, index), binding in sorted(elements.items(), key=lambda pair: depths[pair[0][0]]):
            try:
                self._set(name, binding._replace(raw=with_element(self.scope.number(name), index, binding.number())))
            except (KeyError, IndexError, ValueError, DiagramError):
                self.problems.append(Problem(binding.place, f"there is no element {name}{list(index)} to set"))

    def _dependencies(self, name: str) -> tuple[int, int]:
        """How many values one is computed from: among these parameters, and where it is written, as in a file."""
        with suppress(KeyError, DiagramError):  # that is reported when it is set
            entry = self.scope.entry(name)
            self.scope.forget()
            entry.scope.forget()
            entry.number()
            return len(self.scope.known), len(entry.scope.known)
        return 0, 0

    def _compute(self) -> None:
        for name in self.scope.bindings:
            with gathering(self.problems):
                self.scope.is_number(name)

    def _broken_bounds(self, given: Mapping[str, Binding]) -> Iterator[Problem]:
        """On a value that varies, each test becomes an assumption of the trace, so every row of a study is checked."""
        for name, written in self._written.items():
            for key in (key for key in BOUNDS if is_declaration(written.raw) and key in written.raw):
                words, test = BOUNDS[key]
                subject, place = f"{self.path}: {name}".removeprefix(": "), given.get(name, written).place
                try:
                    value, bound = self.scope.number(name), written.item(key).number()
                    is_met = np.all(test(value, bound))
                except NotANumber as error:
                    yield error.problems[0]._replace(cause=f"{subject}: {error.cause}")
                except ValueError:
                    yield Problem(place, f"{subject} must have the size of its {key}")
                else:
                    if not is_met:
                        bound, value = (_text(concrete(each, self.overrides.values)) for each in (bound, value))
                        unit = f" {written.raw['unit']}" if written.raw.get("unit") else ""
                        yield Problem(place, f"{subject} must be {words} {bound}{unit}, not {value}")


def find_entry(scopes: Mapping[str, Scope], name: str) -> Any:
    """The number that a name such as `drive.motor.R` stands for, if it is an entry of a parameter, or else None."""
    keys = name.split(".")
    for depth in range(len(keys) - 1):
        scope, rest = scopes.get(".".join(keys[:depth])), ".".join(keys[depth:])
        if scope and scope.find(rest) and scope.is_number(rest):
            return scope.number(rest)
    return None


def _text(numbers: float | np.ndarray) -> str:
    return np.array2string(np.asarray(numbers), separator=", ", threshold=20, formatter={"all": "{:.12g}".format})


def _uses(raw: object, parameter: str) -> bool:
    with suppress(FormulaError):
        return any(name.partition(".")[0] == parameter for name in parse(str(raw).replace("$", ""))[1])
    return False

"""Parameters, and what the values in a file mean where they stand."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ....blocks import Formula
from ....blocks.formula import MOST_CHARACTERS, parse
from ....blocks.formula_terms import CONSTANTS, MOST_NUMBERS, FormulaError
from ....common.budget import spend, spend_on_numbers
from ....common.suggest import suggestion
from ...document.documents import Files
from ...document.yaml_tree import Map, Seq, place_of
from ...errors import DiagramError, Place, Problem, mistake
from ...ir.tracing import Traced, Untraceable, elements
from .file_values import check_reference, is_reference, read_values
from .kinds import Kind
from .variables import for_each_copy, must_not_vary

MOST_CHAINED = 100
"""The longest chain of parameters that are defined by one another."""
_OVERFLOW = 2
_TOO_MANY_NUMBERS = f"a value may hold at most {MOST_NUMBERS:,} numbers"


class NotANumber(DiagramError):
    """A value is not a number, which is only a mistake where one is needed."""


class NoSuchEntry(NotANumber):
    """A dotted name leads nowhere. It may well be the name of a file."""


def _refuse_result(fault: str, flag: int) -> None:
    """For `np.errstate`, which names the fault, and gives a flag with a bit for each kind."""
    raise OverflowError if flag & _OVERFLOW else ArithmeticError(fault)


class Binding(NamedTuple):
    """A value as written, and the scope that gives its names their meaning."""

    raw: Any
    scope: "Scope"
    place: Place
    is_override: bool = False
    changes: "Mapping[tuple[str, ...], Binding]" = MappingProxyType({})
    """What takes the place of some entries of a mapping, by the keys that lead to each."""

    def item(self, key: Any) -> "Binding":
        spend(0.5)
        if (item := self.changes.get((key,))) is None:
            item = Binding(self.raw[key], self.scope, place_of(self.raw, key, self.place), self.is_override)
        inner = {keys[1:]: each for keys, each in self.changes.items() if keys[0] == key and keys[1:]}
        return item.with_changes(inner)

    def entries(self) -> "dict[str, Binding]":
        with self._reading_table():
            return {key: self.item(key) for key in [*self.raw, *(keys[0] for keys in self.changes)]}

    def entry(self, key: str, name: str) -> "Binding":
        """One entry of the mapping called `name`."""
        mapping = self.resolved()
        if not isinstance(mapping.raw, Mapping):
            raise NoSuchEntry([Problem(self.place, f"{name} is not a mapping, so it has no entry '{key}'")])
        with self._reading_table():
            if key in mapping.raw:
                return mapping.item(key)
        raise NoSuchEntry([Problem(self.place, f"{name} has no entry '{key}'", suggestion(key, mapping.raw))])

    def with_changes(self, changes: "Mapping[tuple[str, ...], Binding]") -> "Binding":
        return self._replace(changes={**self.changes, **changes}) if changes else self

    def handed_on_with(self, changes: "Mapping[tuple[str, ...], Binding]") -> "Binding":
        """A copy of a mapping with some changes, which its other entries follow. The original stays as it is."""
        scope = Scope(self.scope.files)
        spend(len(self.scope.bindings) / 4)
        for name, each in self.scope.bindings.items():
            if "." not in name:  # such an entry is among its mapping's changes too
                own = each._replace(scope=scope) if each.scope is self.scope else each
                inner = {way + keys: new for way in _ways_to(self.raw, each.raw) for keys, new in changes.items()}
                scope.bindings[name] = own.with_changes(inner)
        return self._replace(scope=scope).with_changes(changes)

    def followed(self, bare_names: bool = False) -> "Binding":
        """The binding that `$name` stands for, and a bare name too if those count."""
        binding = self
        for _ in range(MOST_CHAINED):
            text = binding.raw
            if not isinstance(text, str) or not (bare_names or text.startswith("$")):
                break
            target = binding.scope.find(text.removeprefix("$"))
            if target is None or target is binding:
                break
            binding = target.handed_on_with(binding.changes) if binding.changes else target
        return binding

    def resolved(self) -> "Binding":
        """The binding that a name stands for or, if that is taken from a file, what the file holds."""
        binding = self.followed(bare_names=True)
        return binding._from_file().resolved() if is_reference(binding.raw) else binding

    @contextmanager
    def _reading_table(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:  # a LogError, whose package is too slow to import for every diagram
            raise mistake(self.place, str(error)) from None

    def _from_file(self) -> "Binding":
        check_reference(self.raw, self.place)
        written = self._replace(changes={}).entries()
        path, take = written["from"].path(), written.get("take")
        sheet, layout = (written[key].text() if key in written else None for key in ("sheet", "layout"))
        with self._reading_table():
            raw = read_values(self.scope.files, path, sheet, layout, self.place)
        keys = () if take is None or isinstance(take.raw, list) else _keys(take.text(), raw)
        changes = {keys + inner: each for inner, each in self.changes.items()}
        # The expressions in a YAML file see its own entries, and none of the diagram's parameters.
        content = Binding(raw, Scope(self.scope.files), Place(path, 1) if type(raw) in (Map, Seq) else self.place)
        content = content.with_changes(changes)
        if type(raw) is Map:
            content.scope.bindings = content.entries()
        if take is None:
            return content
        if not isinstance(take.raw, list):
            return self._taken(content, keys, path)
        names = [take.item(index).text() for index in range(len(take.raw))]
        columns = self._stack([self._taken(content, _keys(name, raw), path).number() for name in names])
        return Binding(columns.T, self.scope, self.place)

    def _taken(self, content: "Binding", keys: tuple[str, ...], path: Path) -> "Binding":
        try:
            for key in keys:
                content = content.entry(key, path.name)
        except NoSuchEntry as error:
            raise mistake(self.place, error.cause, error.fix) from None
        return content

    def text(self) -> str:
        """The value as text, with each `$name` filled in."""
        binding = self.followed()
        text = binding._written()
        if "$" not in text:
            return text
        template, bindings = Template(text), binding.scope.bindings
        values = {name: bindings[name].followed()._written() for name in template.get_identifiers() if name in bindings}
        spend_on_numbers(text.count("$") * max(map(len, values.values()), default=0))
        return template.safe_substitute(values)

    def _written(self) -> str:
        if not isinstance(self.raw, str):
            must_not_vary(self.raw)
        text = str(self.raw)
        spend_on_numbers(len(text) * (1 if isinstance(self.raw, str) else 5))
        return text

    def path(self) -> Path:
        binding = self.followed()
        name = os.path.expanduser(self.text().replace("\\", "/"))  # so that a diagram from Windows runs anywhere
        try:
            return binding.scope.files.find(name, binding.place.file.parent, binding.is_override)
        except (OSError, ValueError) as error:
            raise mistake(self.place, f"this cannot be the name of a file: {error}") from None

    def number(self) -> Any:
        """The value as a float or an array, traced if it depends on a parameter that may vary."""
        raw = self.raw
        if isinstance(raw, int | float):
            try:
                return float(raw)
            except OverflowError:
                raise mistake(self.place, "the number is too large") from None
        if isinstance(raw, Traced | np.ndarray):
            if raw.size > MOST_NUMBERS and not self.is_override:  # from a file
                raise mistake(self.place, _TOO_MANY_NUMBERS)
            return raw
        if isinstance(raw, list):
            return self._stack([self.item(index).number() for index in range(len(raw))])
        if is_reference(raw):
            content = self._from_file()
            return (content._replace(place=self.place) if isinstance(content.raw, Mapping) else content).number()
        if isinstance(raw, Mapping):
            raise self._not_a_number(
                f"a mapping is not a number. Name one entry: {', '.join(map(str, list(raw)[:12]))}"
            )
        if not isinstance(raw, str):
            raise self._not_a_number("a value is missing")
        try:
            formula = self.formula()
            formula.check_names(self.scope.bindings)
        except FormulaError as error:
            raise self._not_a_number(f"in '{raw[:80]}', {error}") from None
        try:
            with np.errstate(all="call", under="ignore", call=_refuse_result):
                each = for_each_copy(formula) if "[" in raw else None
                value = formula() if each is None else each
            # With plain numbers, an overflow or a division by zero is refused.
            if type(value) is Traced and not raw.isidentifier() and not np.all(np.isfinite(value)):
                must_not_vary(value)
            return value
        except Untraceable:
            must_not_vary(formula)
            raise
        except (ArithmeticError, ValueError) as error:
            cause = "it overflows" if isinstance(error, OverflowError) else error
            raise DiagramError([Problem(self.place, f"'{raw[:80]}' cannot be computed: {cause}")]) from None

    def formula(self, numbers_only: bool = False) -> Formula:
        if isinstance(self.raw, Traced | np.ndarray):  # an override
            return Formula("_", {"_": self.raw})
        text = _formula_text(self.raw).replace("$", "")
        spend_on_numbers(len(text))
        if isinstance(self.raw, list) and len(text) > MOST_CHARACTERS:  # a long list is a value, not an expression
            return Formula("_", {"_": self.number()})
        names = [name for name in parse(text)[1] if name.partition(".")[0] in self.scope.bindings]
        for name in (name for name in names if "." in name):
            try:
                self.scope.entry(name)
            except NoSuchEntry as error:
                raise FormulaError(f"{error.cause}. {error.fix}".strip()) from None
        names = [name for name in names if not numbers_only or name in CONSTANTS or self.scope.is_number(name)]
        return Formula(text, {name: self.scope.number(name) for name in names})

    def _stack(self, parts: list[Any]) -> Any:
        if len(set(map(np.shape, parts))) > 1:
            raise self._not_a_number("the rows of a matrix must have the same length")
        if parts and (np.size(parts[0]) * len(parts) > MOST_NUMBERS or np.ndim(parts[0]) > 8):
            raise mistake(self.place, _TOO_MANY_NUMBERS)
        spend_on_numbers(sum(getattr(part, "size", 1) for part in parts))
        return Traced(*elements(parts)) if any(type(part) is Traced for part in parts) else np.array(parts)

    def _not_a_number(self, cause: str) -> NotANumber:
        return NotANumber([Problem(self.place, cause)])

    def read_as(self, kind: Kind) -> Any:
        """The value made ready for a field: expressions computed, `$names` filled in and paths made whole."""
        binding = self.followed(bare_names=not kind.text and not kind.formula and not kind.path)
        if is_reference(binding.raw) and not (kind.text or kind.path):
            content = binding.resolved()
            binding = binding if kind.number and not (kind.values or kind.items) else content
        raw = binding.raw
        if isinstance(self.raw, bool) and kind.number and not kind.flag:
            raise self._not_a_number(f"{str(raw).lower()} is not a number")
        if raw is None or (isinstance(raw, bool) and (kind.flag or not (kind.formula or kind.number))):
            return raw
        if isinstance(raw, Mapping) and (kind.fields is not None or kind.values):
            return {key: item.read_as(kind.of_entry(key)) for key, item in binding.entries().items()}
        if isinstance(raw, list) and kind.items:
            return [binding.item(index).read_as(kind.items) for index in range(len(raw))]
        if kind.formula:
            return binding._read_formula()
        if kind.number and not (isinstance(raw, int) and kind.whole):
            try:
                return self.number()
            except NotANumber:
                if not (kind.text or kind.path):
                    raise
        if isinstance(raw, float) and (kind.path or kind.text) and not kind.number:  # 1.10 would become "1.1"
            raise DiagramError(
                [Problem(binding.place, f"{raw} is a number, where text is needed", "Put it in quotes.")]
            )
        if isinstance(raw, str | int) and (kind.path or kind.text) and not kind.number:
            return binding.path() if kind.path and not _is_bare_name(binding, kind) else binding.text()
        if isinstance(raw, str | np.ndarray) and kind.items and kind.items.number:
            return np.asarray(binding.number(), dtype=float).tolist()
        return binding.text() if isinstance(raw, str) else binding._as_written()

    def _as_written(self) -> Any:
        return {key: item._as_written() for key, item in self.entries().items()} if self.changes else self.raw

    def _read_formula(self) -> Formula:
        try:
            # A parameter that holds text is left out, and is reported as not defined if the formula does use it.
            return self.formula(numbers_only=True)
        except FormulaError as error:
            raise self._not_a_number(f"in '{str(self.raw)[:80]}', {error}") from None


def _keys(name: str, content: Any) -> tuple[str, ...]:
    """Those that lead to an entry of a file. A column's own name may have dots."""
    return tuple(name.split(".")) if isinstance(content, dict) and name not in content else (name,)


def _ways_to(mapping: Any, raw: Any) -> Iterator[tuple[str, ...]]:
    """The keys that lead to a mapping within a value."""
    if raw is mapping and isinstance(raw, dict):
        yield ()
    elif isinstance(raw, dict):
        spend(len(raw) / 10)
        yield from ((key, *way) for key, each in raw.items() for way in _ways_to(mapping, each))


def _is_bare_name(binding: Binding, kind: Kind) -> bool:
    """For a field that takes a name or a file, such as `weights`: a name has no suffix."""
    return kind.text and not Path(binding.text()).suffix


def _formula_text(raw: Any) -> str:
    return f"[{', '.join(map(_formula_text, raw))}]" if isinstance(raw, list) else str(raw)


@dataclass
class Scope:
    """The parameters of one diagram, or of one use of a subsystem."""

    files: Files = field(default_factory=Files)
    bindings: dict[str, Binding] = field(default_factory=dict)
    known: dict[str, Any] = field(default_factory=dict)
    _computing: list[str] = field(default_factory=list)
    _entries: dict[str, Binding] = field(default_factory=dict)
    _finding: set[str] = field(default_factory=set)

    def forget(self) -> None:
        """After a binding has changed."""
        self.known, self._entries = {}, {}

    def entry(self, name: str) -> Binding:
        """A parameter, or an entry of one such as `motor.R`."""
        if name in self.bindings or "." not in name:
            return self.bindings[name]
        if name not in self._entries:
            outer, _, key = name.rpartition(".")
            if name in self._finding:  # as in `log: log.csv`
                raise NoSuchEntry([Problem(self.entry(outer).place, f"{outer} is not a mapping")])
            self._finding.add(name)
            try:
                self._entries[name] = self.entry(outer).entry(key, outer)
            finally:
                self._finding.remove(name)
        return self._entries[name]

    def find(self, name: str) -> Binding | None:
        """The same for text that need not be a name."""
        if name.partition(".")[0] in self.bindings and all(map(str.isidentifier, name.split("."))):
            with suppress(NoSuchEntry):
                return self.entry(name)
        return None

    def number(self, name: str) -> Any:
        if name not in self.known:
            binding = self.entry(name)
            if name in self._computing:
                circle = " -> ".join([*self._computing[self._computing.index(name) :], name])
                kind = NotANumber if binding.raw == name else DiagramError
                raise kind([Problem(binding.place, f"parameters are defined by one another in a circle: {circle}")])
            if len(self._computing) > MOST_CHAINED:
                raise DiagramError([Problem(binding.place, f"over {MOST_CHAINED} parameters are defined in a chain")])
            self._computing.append(name)
            try:
                self.known[name] = binding.number()
            except NotANumber as error:
                self.known[name] = error
            finally:
                self._computing.pop()
        if isinstance(self.known[name], NotANumber):
            raise self.known[name].with_traceback(None)
        return self.known[name]

    def is_number(self, name: str) -> bool:
        try:
            self.number(name)
        except NotANumber:
            return False
        return True

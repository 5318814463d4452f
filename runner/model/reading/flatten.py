"""A diagram and its subsystems, as one list of wired blocks."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any, Literal

import numpy as np

from ....blocks import Block
from ....blocks.equivalents import type_suggestion
from ....blocks.general.conditional import Gate
from ....blocks.registry import find_type, type_names
from ....common.budget import allow_for_block, spend
from ....common.suggest import suggestion
from ...document.census import least_blocks
from ...document.documents import COPIES_KEY, SHARED_KEY, START_KEY, TIME_KEYS, Document, Files
from ...errors import DiagramError, Place, Problem, gathering, mistake
from ...files import YAML_SUFFIXES
from ...ir.tracing import Traced
from ...ir.tracing import elements as elements_of
from .copies import EACH, FEWEST_LOOPED, Copies, read_count, read_shared, with_index
from .gates import install_gates
from .instances import MOST_WIDTH, Instance, Tap, make_instance
from .kinds import field_kinds
from .parameters import NAMING_RULE, Elements, ParameterReader
from .scopes import Binding, Scope
from .variables import Index, Overrides
from .wiring import Part, Terminal

MOST_BLOCKS = 200_000
MOST_NESTED = 50
_BLOCKS_BEFORE_CENSUS = 1000
_NAMING_SECTIONS = ("parameters", "inputs", "outputs", "blocks", "connections")


class _TooLarge(Exception):
    """Ends reading at once, where other mistakes are collected."""


@dataclass
class Flattener:
    files: Files
    overrides: Overrides
    copying: Literal["each", "loop", "first"] = "each"
    """Whether to read each of some copies, or many as one that has a variable index, or only the first."""
    problems: list[Problem] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    scopes: dict[str, Scope] = field(default_factory=dict)
    """The parameters of the diagram, under "", and of each use of a subsystem, under its path."""
    _parts: list[Part] = field(default_factory=list)
    _open: list[Document] = field(default_factory=list)
    _copies: list[Copies] = field(default_factory=list)
    _counts: list[int] = field(default_factory=list)
    """Of the copies that are being read, outermost first."""
    _found: dict[tuple, Document] = field(default_factory=dict)

    def flatten(self, document: Document) -> Part:
        try:
            top = self._subsystem(document, Part("", document.place()), {}, {})
        except _TooLarge as error:
            raise DiagramError(error.args) from None
        except RecursionError:
            raise mistake(document.place("parameters"), "parameters are defined in too long a chain") from None
        stacks = {stack.instance: (each, stack) for each in self._copies for stack in each.stacks if stack.instance}
        for copies in reversed(self._copies):  # from the outside in
            with gathering(self.problems):
                self._add_parts(copies.deal(stacks))
        for part in self._parts:
            self._attach(part)
        return top

    def _add_parts(self, parts: list[Part]) -> None:
        self._parts += parts
        self.instances += [each.instance for each in parts if each.instance]

    def overridden(self, owner: str, scope: Scope, place: Place) -> tuple[dict[str, Binding], Elements]:
        """The overrides of one owner: of whole values, and of single elements."""
        taken = {key: Binding(raw, scope, place, is_override=True) for key, raw in self.overrides.take(owner).items()}
        whole = {name: binding for (name, index), binding in taken.items() if not index}
        return whole, {key: binding for key, binding in taken.items() if key[1]}

    def _subsystem(self, document: Document, part: Part, given: Mapping[str, Binding], elements: Elements) -> Part:
        self.problems += document.problems
        spend(len(document.problems) + 2 * sum(len(document.section(name)) for name in _NAMING_SECTIONS))
        scope = self.scopes[part.path] = self.scopes[part.label] = self._scope(document, part, given, elements)
        prefix = part.path + "." if part.path else ""
        for index, name in enumerate(document.section("inputs")):
            if self._is_free(name, part, document.place("inputs", index)):
                part.inputs[name] = Terminal(prefix + name)
                part.children[name] = Part(prefix + name, part.place, "input", outputs={name: part.inputs[name]})
        self._open.append(document)
        first = len(self.instances)
        for name, raw in document.section("blocks").items():
            place = document.place("blocks", name)
            if self._is_free(name, part, place):
                part.children[name] = self._part(
                    self._named(part, "." * bool(prefix) + name, place), Binding(raw, scope, place)
                )
        self._open.pop()
        for index, wire in enumerate(document.section("connections")):
            part.connect(wire, document.place("connections", index), self.problems)
        outputs = {}
        for name, text in document.section("outputs").items():
            outputs[name] = Terminal(prefix + name)
            with gathering(self.problems):
                outputs[name] = part.signal(text, document.place("outputs", name))
                outputs[name].name = prefix + name
        part.outputs = outputs
        self._add_parts(install_gates(part, self.instances[first:], self.problems))
        return part

    def _named(self, outer: Part, suffix: str, place: Place) -> Part:
        """A part inside another, or with a suffix such as `[3]` one copy of it."""
        is_copy = suffix.startswith("[")
        spellings = [each + suffix for each in ([outer.path] * is_copy + [*outer.spellings])]
        used = [each for each in spellings if any(name.startswith(each) for name in self.overrides.values)]
        path, kept = (outer.path, outer.spellings) if is_copy else (outer.path + suffix, ())
        return Part(path, place, label=outer.label + suffix, spellings=(*kept, *used))

    def _is_free(self, name: Any, parent: Part, place: Place) -> bool:
        if not isinstance(name, str) or not name.isidentifier():
            self.problems.append(Problem(place, f"'{name}' cannot be the name of a block or an input", NAMING_RULE))
        elif name in parent.children:
            self.problems.append(Problem(place, f"'{name}' is already the name of an input", "Rename one of them."))
        else:
            return True
        return False

    def _scope(self, document: Document, part: Part, given: Mapping[str, Binding], elements: Elements) -> Scope:
        place = part.place if part.path else document.place("parameters")
        reader = ParameterReader(document, part.path, place, self.files, self.overrides, self.problems)
        if part.path:
            return reader.read(given, elements, self.scopes[part.path.rpartition(".")[0]], part.spellings)
        return reader.read(*self.overridden("", reader.scope, place), reader.scope)

    def _has_too_many_blocks(self) -> bool:
        """Subsystems in subsystems multiply, so a diagram that turns out to be large is counted ahead."""
        if len(self._parts) == _BLOCKS_BEFORE_CENSUS and not any(".type" in name for name in self.overrides.values):
            return least_blocks(self._open[0], self.files, MOST_NESTED) > MOST_BLOCKS
        return len(self._parts) >= MOST_BLOCKS

    def _part(self, part: Part, spec: Binding, is_copy: bool = False) -> Part:
        if self._has_too_many_blocks():
            raise _TooLarge(Problem(part.place, f"the diagram has more than the limit of {MOST_BLOCKS:,} blocks"))
        self._parts.append(part)
        allow_for_block()
        spend(len(part.path) / 100, part)
        given, elements = self._overridden_part(part, spec.scope)
        if part.path == "time":  # a clock may well have this name
            given = {key: binding for key, binding in given.items() if key not in TIME_KEYS}
        try:
            if not isinstance(spec.raw, dict) or spec.raw.get("type") is None:
                fix = "Write it as `name: {type: Gain, gain: 2}`, with a space after each colon."
                raise mistake(part.place, f"{part.path} has no type", fix)
            given = {key: spec.item(key) for key in spec.raw} | given
            kind = given.pop("type")
            part.type_name = kind.text()
            is_file = part.type_name.lower().endswith(YAML_SUFFIXES)
            found = self._subsystem_file(part, kind) if is_file else self._block_type(part, kind)
            own = found.section("parameters") if isinstance(found, Document) else found.model_fields
            if COPIES_KEY in given and COPIES_KEY not in own and not is_copy:
                self._copy(part, found, spec, given)
                return part
            for key in (COPIES_KEY, SHARED_KEY) if is_copy else ():
                given.pop(key, None)
            if isinstance(found, Document):
                return self._subsystem(found, part, given, elements)
            self._block(part, found, spec.scope, given, elements)
        except DiagramError as error:
            self.problems += error.problems
            part.broken = True
        return part

    def _overridden_part(self, part: Part, scope: Scope, suffix: str = "") -> tuple[dict[str, Binding], Elements]:
        """Those of one copy win over those of all."""
        given, elements = {}, {}
        for owner in (part.path, *part.spellings):
            whole, single = self.overridden(owner + suffix, scope, part.place)
            given, elements = (
                given | whole,
                {key: each for key, each in elements.items() if key[0] not in whole} | single,
            )
        return given, elements

    def _copy(self, whole: Part, kind: Document | type[Block], spec: Binding, given: Mapping[str, Binding]) -> None:
        if isinstance(kind, type) and issubclass(kind, Gate):
            raise mistake(whole.place, f"{whole.path}: a gate cannot have copies", "Copy the subsystem that holds it.")
        count = read_count(whole.path, given[COPIES_KEY], self.overrides, prod(self._counts))
        parts, problems = len(self._parts), len(self.problems)
        index = self._loop_index(whole, count)
        copies = [self._one_copy(whole, spec, index or 0, count)]
        wanted = 1 if index or self.copying == "first" else count
        if parts + (len(self._parts) - parts) * wanted > MOST_BLOCKS:
            cause = f"{whole.path}: with its copies, the diagram has more than the limit of {MOST_BLOCKS:,} blocks"
            raise _TooLarge(Problem(whole.place, cause))
        of_first = dict(self.scopes)
        while len(copies) < wanted and len(self.problems) == problems:  # the others would only say the same again
            copies.append(self._one_copy(whole, spec, len(copies), count))
        self.scopes |= of_first
        whole.copies, whole.first_copy, whole.children = count, copies[0], copies[0].children
        with gathering(self.problems):
            if len(self.problems) == problems:
                self._copies.append(Copies(whole, copies, read_shared(copies[0], given.get(SHARED_KEY))))
                return self._add_parts(self._copies[-1].stacks)
        whole.broken, whole.inputs, whole.outputs = True, {}, {}
        for terminal in (each for copy in copies for each in copy.inputs.values()):
            terminal.place = whole.place  # so that it is not reported as unconnected too

    def _loop_index(self, whole: Part, count: int) -> Index | None:
        """A diagram has one loop, which serves all copies that are as many as the first to use it."""
        singled_out = tuple(each + "[" for each in (whole.path, *whole.spellings))
        is_overridden = any(name.startswith(singled_out) for name in self.overrides.values)
        if self.copying != "loop" or count < FEWEST_LOOPED or EACH in whole.label or is_overridden:
            return None
        index = self.overrides.index or Index.of(np.arange(float(count)), EACH, [])
        self.overrides.index = index
        return index if index.count == count else None

    def _one_copy(self, whole: Part, spec: Binding, which: int | Index, count: int) -> Part:
        suffix, number = (EACH, Traced(which.loads(), ())) if isinstance(which, Index) else (f"[{which}]", which)
        part, first = self._named(whole, suffix, whole.place), len(self.instances)
        self._counts.append(count)
        self._part(part, spec._replace(scope=with_index(spec.scope, number, whole.place)), is_copy=True)
        self._counts.pop()
        for instance in self.instances[first:]:
            instance.copy = (*elements_of(number)[0], *instance.copy)
        return part

    def _subsystem_file(self, part: Part, kind: Binding) -> Document:
        naming = kind.followed()
        key = part.type_name, naming.place.file, naming.is_override
        if key not in self._found:
            file = kind.path()
            if file not in self.files.texts and not os.path.isfile(file):
                beside = [each.name for each in file.parent.glob("*.y*ml")] if os.path.isdir(file.parent) else []
                raise mistake(kind.place, f"{part.path}: there is no file {file}", suggestion(file.name, beside))
            self._found[key] = self.files.document(file)
        document = self._found[key]
        if any(document is each for each in self._open):
            raise mistake(kind.place, f"{part.path}: {document.file.name} contains itself")
        if len(self._open) > MOST_NESTED:
            raise _TooLarge(Problem(kind.place, f"subsystems are nested more than {MOST_NESTED} deep"))
        return document

    def _block_type(self, part: Part, kind: Binding) -> type[Block]:
        own = {name: each for document in self._open for name, each in document.own_types.items()}
        if found := own.get(part.type_name) or find_type(part.type_name):
            return found
        fix = type_suggestion(part.type_name, [*own, *type_names()])
        if part.type_name in kind.scope.bindings:
            fix = f"To use the parameter, write ${part.type_name}."
        elif part.type_name.startswith("$"):
            fix = f"There is no such parameter. {suggestion(part.type_name[1:], kind.scope.bindings)}"
        raise mistake(kind.place, f"{part.path}: there is no block type '{part.type_name}'", fix)

    def _block(
        self, part: Part, kind: type[Block], scope: Scope, given: Mapping[str, Binding], elements: Elements
    ) -> None:
        parameters = {name: binding for name, binding in given.items() if name != START_KEY}
        parameters |= self._with_entries(part, kind, scope, parameters)
        if getattr(kind, "runs_its_file", False) and "file" in parameters:
            self._check_is_listed(part, parameters["file"])
        instance = make_instance(kind, part.label, part.place, parameters, elements, self.overrides, self.files)
        if START_KEY in given:
            instance.start = given[START_KEY].number()
        with instance.blamed():
            instance.inputs, instance.outputs = instance.block.input_ports(), instance.block.output_ports()
        ports = [*instance.inputs.values(), *instance.outputs.values()]
        if any(port.size and port.size > MOST_WIDTH for port in ports):
            raise DiagramError([instance.problem(f"it has a port that is wider than the limit of {MOST_WIDTH:,}")])
        # Wide ports foretell heavy equations, so thousands of vehicles are refused before all of them are read.
        spend(sum(1 + 5 * (port.size or 0) for port in ports))
        for name, port in instance.inputs.items():
            part.inputs[name] = Terminal(f"{part.path}.{name}", required=not port.optional)
        for name, port in instance.outputs.items():
            part.outputs[name] = Terminal(f"{part.path}.{name}", Tap(instance, name), required=not port.optional)
        part.instance = instance
        self.instances.append(instance)

    def _check_is_listed(self, part: Part, file: Binding) -> None:
        if not any(file.path() in document.native_code for document in self._open):
            fix = (
                f"If you trust it, list it under `python`, as in `python: [{file.text()}]`. Its name must end in .fmu."
            )
            raise mistake(file.place, f"{part.path}: {file.path().name} is native code, which can do anything", fix)

    def _with_entries(
        self, part: Part, kind: type[Block], scope: Scope, given: Mapping[str, Binding]
    ) -> dict[str, Binding]:
        """The mappings of which single entries are overridden, as by `tank.initial.level`."""
        changed = {}
        for name in (name for name, accepted in field_kinds(kind).items() if accepted.values):
            entries, elements = self._overridden_part(part, scope, f".{name}")
            if not entries and not elements:
                continue
            default = Binding(kind.model_fields[name].get_default(call_default_factory=True), scope, part.place)
            whole = given.get(name, default)
            if elements or not isinstance(whole.resolved().raw, Mapping):
                cause = f"{part.path}.{name}: only a whole entry of a mapping can be set"
                raise mistake(part.place, cause, "Give the whole list, or use a parameter in it.")
            changed[name] = whole.with_changes({(key,): each for key, each in entries.items()})
        return changed

    def _attach(self, part: Part) -> None:
        """Give a block the source of each input."""
        for name, terminal in part.inputs.items():
            if terminal.place is None and terminal.required:
                fix = f"Add a wire: `- SOURCE -> {terminal.name.removeprefix(part.path.rpartition('.')[0] + '.')}`."
                self.problems.append(Problem(part.place, f"the input {terminal.name} is not connected", fix))
            try:
                tap = terminal.source()
            except DiagramError as error:
                self.problems += error.problems
                tap = None
            if part.instance and tap and terminal.place:
                part.instance.sources[name], part.instance.wire_places[name] = tap, terminal.place
            elif part.instance and (terminal.required or terminal.place):
                part.instance.faulty = True


def walk(part: Part, into_copies: bool = True) -> Iterator[Part]:
    """The blocks and subsystems inside a part, at any depth. Of copies, only the first is entered."""
    for child in part.children.values():
        if child.type_name != "input":
            yield child
            yield from walk(child, into_copies) if into_copies or not child.copies else ()


def overruling_state(name: str, overrides: Collection[str]) -> str | None:
    """The override of a whole state, if there is one, that leaves one such as `tank.initial` with no effect."""
    block, found, _ = name.rpartition(".initial")
    return state if found and (state := f"{block}.{START_KEY}") != name and state in overrides else None

"""As much of a diagram as can be read, whatever mistakes it has."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...blocks import Block, Port
from ...blocks.ports import declared_inputs, declared_outputs
from ...blocks.registry import find_type
from ...common.budget import Budget, OverBudget, limited
from ...common.suggest import suggestion
from ..document.documents import Document, Files
from ..document.edits import read_positions
from ..document.level import OUTPUT_PREFIX, Element, Level, Link, Outlet
from ..document.references import wire_ends
from ..errors import DiagramError, Place, Problem, UsageError
from ..model.model import usual_name
from ..model.reading.copies import common_path
from ..model.reading.flatten import Flattener, walk
from ..model.reading.scopes import Binding, Scope
from ..model.reading.variables import Overrides, plain_override
from ..model.reading.wiring import Part, Terminal
from ..outline import Outline

_END = re.compile(r"\s*(\w+)\.?([\w.]*)\s*(.*?)\s*", re.DOTALL)


class Sketch:
    """The blocks and wires of every level. Nothing is traced, so widths and rates come from an `Outline`."""

    def __init__(self, file: Path, files: Files, parameters: Mapping[str, Any] | None = None) -> None:
        self.file, self.files = file, files
        overrides = Overrides({name: plain_override(value) for name, value in (parameters or {}).items()})
        reader = Flattener(files, overrides, "first")
        self._top, self._documents = Part("", Place(file)), {"": Document(file, {}, [])}
        try:
            with limited(Budget()), np.errstate(all="ignore"):
                self._documents[""] = files.document(file)
                self._top = reader.flatten(self._documents[""])
        except DiagramError as error:
            reader.problems += error.problems
        except OverBudget as error:
            reader.problems.append(Problem(Place(file), f"the diagram is too large for the limit of {error}"))
        self.problems = reader.problems
        self._parts = {"": self._top} | {part.path: part for part in walk(self._top)}
        for path in reader.scopes.keys() & self._parts.keys() - {""}:
            with suppress(DiagramError):
                self._documents[path] = files.document(_file_of(self._parts[path]))

    def has_level(self, path: str) -> bool:
        return path in self._documents

    def has_owner(self, name: str) -> bool:
        """Whether the block of a name such as `pid.kp`, or the diagram's parameter of that name, is there."""
        owner, _, key = common_path(name).rpartition(".")
        return owner in self._parts if owner else key in self._documents[""].section("parameters")

    def file_at(self, path: str) -> Path:
        return self._documents[path].file

    def level(self, path: str = "", outline: Outline | None = None, problems: Collection[Problem] = ()) -> Level:
        """`outline` is that of this diagram or of an earlier draft, and `problems` are those that checking found."""
        if path not in self._parts:
            raise UsageError(f"There is no block or subsystem '{path}'. {suggestion(path, self._parts)}")
        if path not in self._documents:
            raise UsageError(f"{path} is of type {self._parts[path].type_name}, not a subsystem, so it has no inside.")
        part, document = self._parts[path].first_copy or self._parts[path], self._documents[path]
        level = Level(path, document.file, positions=read_positions(document.section("scope")), tree=document.tree)
        level.own_types = {
            name: kind for each in _outward(path) for name, kind in self._documents[each].own_types.items()
        }
        level.elements = {name: self._element(name, child, level) for name, child in part.children.items()}
        level.uses = list(dict.fromkeys(self._uses(document.file)))
        level.outer_levels = lambda: [(self.level(outer), name) for outer, name in self._blocks_of(document.file)]
        _add_links(level, part, document)
        if outline:
            with suppress(UsageError):
                _describe_signals(level, outline.find(path))
        self._mark(level, part, document, sorted({*self.problems, *problems}, key=str))
        return level

    def _uses(self, file: Path) -> Iterator[tuple[Path, str]]:
        for path, document in self._documents.items():
            for outer in _outward(path)[:-1] if document.file == file else ():
                yield self._documents[outer].file, path.removeprefix(outer).lstrip(".")

    def _blocks_of(self, file: Path) -> list[tuple[str, str]]:
        """The level and the name of each block that has a file as its type, once for each place that it is written."""
        paths = [path.rpartition(".") for path, each in self._documents.items() if path and each.file == file]
        return list({(self.file_at(outer), name): (outer, name) for outer, _, name in paths}.values())

    def _element(self, name: str, part: Part, level: Level) -> Element:
        if name in level.tree.get("inputs", ()):
            return Element(name, "input", "input", outputs={name: Outlet(part.path)})
        written = level.tree.get("blocks", {}).get(name)
        values = dict(written) if isinstance(written, dict) else {}
        element = Element(name, "block", part.type_name, values, line=part.place.line)
        element.copies, one = part.copies, part.first_copy or part
        if instance := one.instance:
            element.block, element.kind = instance.block, type(instance.block)
            inputs, outputs = instance.inputs, instance.outputs
        elif part.path in self._documents:
            element.role, element.defaults = "subsystem", self._documents[part.path].section("parameters")
            inputs, outputs = dict.fromkeys(one.inputs, Port()), dict.fromkeys(one.outputs, Port())
        else:
            element.kind = level.own_types.get(part.type_name) or find_type(part.type_name)
            inputs, outputs = _likely_ports(element.kind, values) if element.kind else ({}, {})
        element.inputs = dict(inputs)
        element.outputs = {port: Outlet(usual_name(part.path, outputs, port), each) for port, each in outputs.items()}
        return element

    def _mark(self, level: Level, part: Part, document: Document, problems: list[Problem]) -> None:
        """Each mistake goes to the blocks on its line, to the targets of the wires there, or to the subsystem in it."""
        owners: dict[int, list[str]] = {document.place(key).line or 0: [] for key in document.tree}
        for element in level.elements.values():
            owners.setdefault(element.line or 0, []).append(element.name)
        for link in level.links:
            if link.written_at:
                owners.setdefault(document.place("connections", link.written_at[0]).line or 0, []).append(link.target)
        lines = sorted(owners.keys() - {0})
        inside = {name: {each.place.file for each in walk(child)} for name, child in part.children.items()}
        marked = {problem for element in level.elements.values() for problem in element.mistakes}
        for problem in (each for each in problems if each not in marked):
            before = bisect_right(lines, problem.place.line or 0)
            names = [name for name, files in inside.items() if problem.place.file in files]
            names += owners[lines[before - 1]] if before and problem.place.file == level.file else []
            for name in dict.fromkeys(names):
                level.elements[name].mistakes.append(problem)


def _outward(path: str) -> list[str]:
    """The top level, each subsystem on the way to a path, and the path itself."""
    names = path.split(".") if path else []
    return [".".join(names[:count]) for count in range(len(names) + 1)]


def _file_of(subsystem: Part) -> Path:
    files = (child.place.file for child in subsystem.children.values() if child.type_name != "input")
    return next(files, None) or Binding(subsystem.type_name, Scope(), subsystem.place).path()


def _likely_ports(kind: type[Block], values: Mapping[str, Any]) -> tuple[Mapping[str, Port], Mapping[str, Port]]:
    """Of a block whose parameters are missing or wrong, so that it can be wired all the same."""
    blanks = {name: "" for name, field in kind.model_fields.items() if field.is_required()}
    found = []
    for method, declared in (("input_ports", declared_inputs), ("output_ports", declared_outputs)):
        ports = declared(kind)
        for given in (blanks, blanks | {key: value for key, value in values.items() if key in kind.model_fields}):
            with suppress(Exception):
                made = getattr(kind.model_construct(None, **given), method)()
                ports = {str(name): Port(optional=port.optional) for name, port in made.items()}
        found.append(ports)
    return found[0], found[1]


def _add_links(level: Level, part: Part, document: Document) -> None:
    """Wires are joined as in a run, but one at a time, and between stand-ins that have ports even when broken."""
    board = Part(part.path, part.place)
    for name, child in part.children.items():
        element = level.elements[name]
        inputs = {
            port: Terminal(f"{child.path}.{port}", required=not each.optional) for port, each in element.inputs.items()
        }
        outputs = {port: Terminal(f"{child.path}.{port}") for port in element.outputs}
        board.children[name] = replace(child, inputs=inputs, outputs=outputs, broken=False)
    for index, wire in enumerate(document.section("connections")):
        source, targets = wire_ends(wire) or ("", [])
        for number, target in enumerate(targets):
            board.links, found = [], []
            board.connect(f"{source}->{target}", document.place("connections", index), found)
            if (start := _END.fullmatch(source)) and (end := _END.fullmatch(target)):
                joined = [] if found else board.links
                for each in joined or [(start[1], start[2], end[1], end[2])]:
                    _add_link(level, Link(*each, start[3], (index, number), not joined))
                level.elements[end[1]].mistakes += [each for each in found if not _is_broken(part, start[1], end[1])]
    for name, text in document.section("outputs").items():
        key, place = OUTPUT_PREFIX + name, document.place("outputs", name)
        level.elements[key] = Element(key, "output", "output", inputs={"": Port()}, line=place.line)
        if start := isinstance(text, str) and _END.fullmatch(text):
            ports = list(level.elements[start[1]].outputs) if start[1] in level.elements else []
            output = start[2] or (ports[0] if len(ports) == 1 else "")
            _add_link(level, Link(start[1], output, key, "", start[3], None, part.outputs[name].driver is None))


def _is_broken(level: Part, *names: str) -> bool:
    return any(name in level.children and level.children[name].broken for name in names)


def _add_link(level: Level, link: Link) -> None:
    """A wire from inside a subsystem, or with an end that is not there, gets a port to be drawn from."""
    outer, _, inner = link.source.partition(".")
    link = link._replace(source=outer, output=f"{inner}.{link.output}" if inner else link.output)
    source, target = (level.elements.setdefault(name, Element(name, "missing")) for name in (outer, link.target))
    if not link.output and len(source.outputs) == 1:
        link = link._replace(output=next(iter(source.outputs)))
    if not link.input and len(target.inputs) == 1:
        link = link._replace(input=next(iter(target.inputs)))
    source.outputs.setdefault(link.output, Outlet(level.path_of(f"{outer}.{link.output}".rstrip("."))))
    target.inputs.setdefault(link.input, Port(optional=True))
    level.links.append(link)


def _describe_signals(level: Level, outline: Outline) -> None:
    for name, element in level.elements.items():
        if (part := outline.parts.get(name)) is None or part.type != element.type:
            continue
        element.rate = part.rate
        for port in element.outputs:
            inner, _, last = port.rpartition(".")
            with suppress(UsageError, KeyError):
                known = part.find(inner).outputs[last]
                described = Port(known.width, known.unit, known.components)
                element.outputs[port] = Outlet(known.signal, described, known.shape, known.rate * known.held)

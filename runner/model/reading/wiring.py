"""Wires: from the names in a file to the output that drives each input."""

import re
from dataclasses import dataclass, field
from typing import Any

from ....common.budget import spend
from ....common.suggest import suggestion
from ...errors import AlreadyReported, DiagramError, Place, Problem, gathering, mistake
from .instances import Instance, Tap

_REFERENCE = re.compile(r"([^\W\d]\w*(?:\.\w+)*)\s*((?:\[[^\[\]]*\])*)")
_INSIDE_A_COPY = re.compile(r"([\w.]+)(\[\d+\])(\.[\w.]+)")
_INDEX = re.compile(r"([-+]?\d{1,9})?")


@dataclass(eq=False)
class Terminal:
    """A port of a block or of a subsystem. A block's output has a `tap`, and any other gets a `driver`."""

    name: str
    tap: Tap | None = None
    required: bool = True
    driver: "Terminal | None" = None
    indices: tuple = ()
    place: Place | None = None
    """Where the wire to it stands, which is set even if that wire's source is at fault."""

    def source(self) -> Tap | None:
        """The block output at the far end, through any subsystem ports."""
        terminal, indices, passed = self, (), {}
        while terminal.tap is None:
            if terminal.driver is None:
                return None
            if terminal in passed and terminal.place:
                circle = " -> ".join(each.name for each in reversed([*list(passed)[passed[terminal] :], terminal]))
                raise mistake(terminal.place, f"a loop of wires has no block in it: {circle}")
            passed[terminal] = len(passed)
            terminal, indices = terminal.driver, terminal.indices + indices
        spend(len(passed) / 4 + len(indices))
        return terminal.tap._replace(indices=indices) if indices else terminal.tap


@dataclass(eq=False)
class Part:
    """Something with a name and ports: a block, a subsystem, or a subsystem's input as seen from inside."""

    path: str
    place: Place
    type_name: str = ""
    inputs: dict[str, Terminal] = field(default_factory=dict)
    outputs: dict[str, Terminal] = field(default_factory=dict)
    children: dict[str, "Part"] = field(default_factory=dict)
    instance: Instance | None = None
    broken: bool = False
    links: list[tuple[str, str, str, str]] = field(default_factory=list)
    """The wires directly inside a subsystem: the names of the source, its port, the target and its port."""
    label: str = ""
    """The path with the number of each copy on the way, as in `cars[3].pid`."""
    spellings: tuple[str, ...] = ()
    """The paths with some of those numbers under which there are overrides, the most general first."""
    copies: int | None = None
    first_copy: "Part | None" = None
    """If it stands for copies. It shows that one's children as its own."""
    hidden: "list[Part]" = field(default_factory=list)
    """All the copies, and the blocks around them."""

    def find(self, text: Any, place: Place) -> "tuple[Part, str | None, tuple]":
        """The part, the port if one is named, and the indices in a reference such as `nav.dvl.beams[:2]`."""
        spend(len(str(text)) / 10)
        match = _REFERENCE.fullmatch(text.strip()) if isinstance(text, str) else None
        if match is None and (inner := _INSIDE_A_COPY.fullmatch(str(text).strip())):
            raise mistake(place, f"'{text}' is not a signal's name", f"Write {inner[1]}{inner[3]}{inner[2]}.")
        if match is None:
            raise mistake(place, f"'{text}' is not a signal's name", "Write block, block.port or block.port[index].")
        indices = tuple(_index(each, place) for each in re.findall(r"\[(.*?)\]", match[2]))
        part, (*outer, last) = self, match[1].split(".")
        for name in outer:
            part = part._child(name, place)
        is_port = outer and (last in part.outputs or last in part.inputs or (part.first_copy or part).instance)
        if is_port and not part.broken:
            return part, last, indices
        return part._child(last, place), None, indices

    def _child(self, name: str, place: Place) -> "Part":
        if self.broken and (self.copies or name not in self.children):
            raise AlreadyReported
        if self.copies and name in self.children:
            cause = f"{self.path}.{name} is inside copies, of which only the outputs can be seen"
            raise mistake(place, cause, f"List it under `outputs` in {self.type_name}.")
        if name in self.children:
            return self.children[name]
        inside = f" in {self.path}" if self.path else ""
        raise mistake(place, f"there is no block '{name}'{inside}", suggestion(name, [*self.children, *self.outputs]))

    def port(self, direction: str, name: str | None, place: Place) -> str:
        """The input or output that a wire means, if it names none."""
        if self.broken:
            raise AlreadyReported
        ports = self.inputs if direction == "input" else self.outputs
        if name in ports:
            return name
        if name is not None:
            raise mistake(place, f"{self.path} has no {direction} '{name}'", suggestion(name, ports))
        candidates = list(ports) if len(ports) == 1 else [key for key, each in ports.items() if each.required]
        if len(candidates) == 1:
            return candidates[0]
        if not ports:
            raise mistake(place, f"{self.path} has no {direction}", "A wire runs from source to target.")
        choices = ", ".join(f"{self.path}.{key}" for key in list(ports)[:12])
        raise mistake(place, f"{self.path} has several {direction}s", f"Name one of: {choices}.")

    def signal(self, text: Any, place: Place) -> Terminal:
        """A terminal that is driven by the signal that some text names."""
        part, port, indices = self.find(text, place)
        return Terminal(str(text), driver=part.outputs[part.port("output", port, place)], indices=indices, place=place)

    def connect(self, wire: Any, place: Place, problems: list[Problem]) -> None:
        sides = wire.split("->") if isinstance(wire, str) else []
        if len(sides) != 2:
            fix = "Write each wire on a line of its own, as `- source -> target, target`."
            problems.append(Problem(place, f"'{wire}' is not a wire", fix))
            return
        for target in sides[1].split(","):
            spend(2)
            with gathering(problems):
                self._join(sides[0], target, place)

    def _join(self, source_text: str, target_text: str, place: Place) -> None:
        try:
            source, output, indices = self.find(source_text, place)
            target, port, target_indices = self.find(target_text, place)
            if target_indices:
                raise mistake(place, f"'{target_text.strip()}' drives part of an input", "Join the parts with a Mux.")
            if target.path.rpartition(".")[0] != self.path:
                raise mistake(place, f"'{target_text.strip()}' is inside a subsystem", "Wire to one of its inputs.")
            if target.broken and output is None:
                raise AlreadyReported  # its ports would have said which outputs are meant
            are_bare = output is None and port is None and not indices
            pairs = [(name, name) for name in target.inputs if are_bare and name in source.outputs]
            pairs = pairs or [(source.port("output", output, place), target.port("input", port, place))]
        except (DiagramError, AlreadyReported):
            self._excuse(target_text, place)
            raise
        for output, port in pairs:
            terminal, driver = target.inputs[port], source.outputs[output]
            if terminal.driver and terminal.place:
                cause = f"{terminal.name} has two drivers: {driver.name} here, and {terminal.driver.name}"
                raise mistake(place, f"{cause} on line {terminal.place.line}", "Remove one, or add them with a Sum.")
            terminal.driver, terminal.indices, terminal.place = driver, indices, place
            names = [part.path.removeprefix(self.path).lstrip(".") for part in (source, target)]
            self.links.append((names[0], output, names[1], port))

    def _excuse(self, target_text: str, place: Place) -> None:
        """Keep the inputs that a faulty wire may have meant from being reported as unconnected too."""
        name, _, port = target_text.strip().partition("[")[0].partition(".")
        inputs = self.children[name].inputs if name in self.children else {}
        for terminal in [inputs[port]] if port in inputs else inputs.values():
            terminal.place = terminal.place or place


def _index(text: str, place: Place) -> int | tuple[int | None, ...]:
    matches = [_INDEX.fullmatch(part.strip()) for part in text.split(":")]
    numbers = tuple(int(match[1]) if match[1] else None for match in matches if match)
    if len(numbers) != len(matches) or len(numbers) > 3 or numbers == (None,) or numbers[2:] == (0,):
        raise mistake(place, f"[{text}] is not an index or a slice", "Write it as in Python: [2], [-1] or [0:3].")
    return numbers if len(numbers) > 1 else int(text)

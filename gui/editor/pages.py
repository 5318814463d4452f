"""What the inspector shows for a block, for a wire, and for the diagram as a whole."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...runner import Problem, UsageError, parse_value
from ...runner.document.editing import (
    COPIES_KEY,
    COPY_KEYS,
    SOLVER_NAMES,
    Edits,
    Element,
    Link,
    check_name,
    describe,
    free_name,
    is_declaration,
    parameter_keys,
)
from .fields import Field
from .gestures import subscripts
from .palette import summary_of
from .sliders import Sliders
from .values import typed_value, value_text
from .workspace import Workspace

_described = cache(describe)


class Page(NamedTuple):
    title: str
    about: str
    mistakes: Sequence[Problem]
    rows: list[Field | str]
    """Text is a heading."""
    footer: str = ""


def _declared(parameter: Any) -> str:
    """What a parameter says of itself: its description, unit and bounds."""
    facts = parameter if is_declaration(parameter) else {}
    others = ", ".join(f"{key} {value}" for key, value in facts.items() if key not in ("default", "description"))
    return f"{facts.get('description', '')} {f'({others})' * bool(others)}".strip()


class Pages:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._sliders = workspace, Sliders(workspace)

    def present(self) -> Page:
        workspace = self._workspace
        if workspace.machine:
            return self._block(workspace.level.elements[workspace.machine])
        if workspace.element:
            return self._block(workspace.element)
        if workspace.names:
            return Page(f"{len(workspace.names)} blocks", "Ctrl+G groups them into a subsystem.", [], [])
        return self._wire(workspace.link) if workspace.link else self._diagram()

    def _entry(self, keys: tuple, name: str = "", is_text: bool = False, **looks: Any) -> Field:
        """A field for one value in the level's file."""
        workspace, value = self._workspace, self._workspace.level.tree
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None

        def change(edits: Edits, text: str) -> None:
            if looks.get("is_tall"):
                parse_value(text)  # A slip in one line of a mapping must not turn all of it into text.
            edits.set(keys, typed_value(text, is_text))

        def commit(text: str) -> None:
            names = {"parameters": keys[1:2], "blocks": keys[1:]}.get(keys[0], keys)
            workspace.release([workspace.level.path_of(".".join(names))])
            workspace.edit(partial(change, text=text))

        text = value if is_text and isinstance(value, str) else value_text(value, looks.get("is_tall", False))
        return Field(name or keys[-1], text, commit, **looks)

    def _block(self, element: Element) -> Page:
        if element.role == "missing":
            return Page(element.name, "A wire names this block. Delete it to remove such wires.", element.mistakes, [])
        rows: list[Field | str] = [Field("name", element.name.rpartition(".")[2], partial(self._rename, element.name))]
        if element.role in ("input", "output"):
            return Page(f"An {element.role} of the subsystem", "", element.mistakes, rows)
        rows.append(self._entry(("blocks", element.name, "type"), is_text=True))
        fields = list(self._parameters(element))
        known = {"type", *(field.name for field in fields)}
        offered = [key for key in COPY_KEYS if key not in known and (key == COPIES_KEY or element.copies)]
        fields += [self._entry(("blocks", element.name, key), note=COPY_KEYS[key].replace("`", "")) for key in offered]
        known.update(offered)
        fields += [self._entry(("blocks", element.name, key)) for key in element.values if key not in known]
        rows += ["Parameters", *fields] if fields else []
        about = "A subsystem. Double-click it to go inside." if element.role == "subsystem" else ""
        if element.kind:
            ports = _described(element.type, element.kind).facts
            footer = f"Inputs: {ports['Inputs']}\nOutputs: {ports['Outputs']}".replace("`", "")
            return Page(element.type, summary_of(element.kind), element.mistakes, rows, footer)
        return Page(element.type, about, element.mistakes, rows)

    def _parameters(self, element: Element) -> Iterator[Field]:
        keys, path = ("blocks", element.name), self._workspace.level.path_of(element.name)
        for name, written in element.defaults.items():
            is_required = is_declaration(written) and "default" not in written
            usual = (
                "required" if is_required else value_text(written["default"] if is_declaration(written) else written)
            )
            is_wanting = is_required and name not in element.values
            field = self._entry((*keys, name), usual=usual, note=_declared(written), is_wanting=is_wanting)
            yield from self._sliders.fields(field, f"{path}.{name}")
        if element.kind is None:
            return
        presets = element.kind.presets
        preset = presets.get(str(element.values.get("preset")), {})
        listed = _described(element.type, element.kind).parameters
        for name, takes, usual, meaning in sorted(
            listed, key=lambda each: (each.name != "preset", each.default != "required")
        ):
            if "." in name:
                continue
            choices = list(presets) if name == "preset" else re.findall(r'`"?(.*?)"?`', takes)
            field = self._entry(
                (*keys, name),
                is_text=takes in ("text", "file") or (bool(choices) and not any(map(str.isdigit, choices))),
                usual=value_text(np.asarray(preset[name]).tolist()) if name in preset else usual,
                note=meaning.replace("`", ""),
                choices=choices or ["true", "false"] * (takes == "true or false"),
                is_tall=takes == "mapping",
                is_wanting=usual == "required" and name not in element.values and name not in preset,
            )
            yield from self._sliders.fields(field, f"{path}.{name}", getattr(element.block, name, None))

    def _rename(self, old: str, new: str) -> None:
        workspace = self._workspace

        def rename(edits: Edits) -> None:
            name = edits.rename(old, new)
            workspace.names = [name if each == old else each for each in workspace.names]
            if old in workspace.held:
                workspace.held[name] = workspace.held[old]

        workspace.edit(rename)

    def _wire(self, link: Link) -> Page:
        workspace = self._workspace
        outlet = workspace.level.elements[link.source].outputs[link.output]

        def pick(text: str) -> None:
            inside = text.removeprefix("[").rpartition("]")[0] if "]" in text else text
            changed = link._replace(subscript=f"[{inside}]" if inside not in ("", "all") else "")
            workspace.edit(lambda edits: edits.connect(changed, [link]))

        choices = [
            "all",
            *(f"{subscript} {name}".strip() for subscript, name in subscripts(workspace.level, link).items()),
        ]
        note = "The part of the signal that it carries: an index such as 2, or a slice such as 0:3."
        width = f"{outlet.port.size} wide" if outlet.port.size else ""
        about = ", ".join(filter(None, (width, outlet.port.unit, outlet.rate)))
        ends = f"{link.source}.{link.output}".rstrip("."), f"{link.target}.{link.input}".rstrip(".")
        mistakes = workspace.level.elements[link.target].mistakes * link.is_faulty
        return Page(" → ".join(ends), about, mistakes, [Field("element", link.subscript, pick, "all", note, choices)])

    def _diagram(self) -> Page:
        workspace, level = self._workspace, self._workspace.level
        rows: list[Field | str] = [self._entry(("title",), is_text=True)]
        if not level.path:
            rows += [
                self._entry(("time", "step"), note="Seconds between ticks."),
                self._entry(("time", "stop"), note="In seconds, or .inf for a run with no end."),
                self._entry(("time", "solver"), choices=SOLVER_NAMES),
                self._entry(("seed",), usual="0"),
            ]
        rows.append("Parameters")
        for name, written in level.tree.get("parameters", {}).items():
            is_mapping = isinstance(written, dict) and not is_declaration(written)
            field = self._entry(parameter_keys(name, written), name, note=_declared(written), is_tall=is_mapping)
            rows += self._sliders.fields(field, level.path_of(name))
        rows.append(Field("new parameter", "", partial(self._add, "parameters", typed_value), "name: value"))
        if not level.path:
            rows += ["Report", *(self._entry(("report", name), is_text=True) for name in level.tree.get("report", ()))]
            note = "A report has these signals' values at the end."
            rows.append(Field("new entry", "", partial(self._add, "report", str), "name: signal", note))
            recorded = ", ".join(map(str, level.tree.get("record", ())))
            note = "The signals that a run from the command line keeps."
            rows.append(Field("record", recorded, self._record, "everything", note))
        return Page(
            level.file.name, "", workspace.problems if level.elements or not workspace.draft.is_new else [], rows
        )

    def _add(self, section: str, read: Callable[[str], Any], text: str) -> None:
        name, value = (each.strip() for each in [*re.split(r"[:=]", text, maxsplit=1), ""][:2])

        def add(edits: Edits) -> None:
            check_name(name, edits.level.tree.get(section, ()))
            if not value:
                raise UsageError(f"Give {name} a value, as in `{name}: 5`.")
            edits.set((section, name), read(value))

        self._workspace.edit(add)

    def _record(self, text: str) -> None:
        names = [each.strip() for each in re.split(r",(?![^\[]*\])", text) if each.strip()]
        self._workspace.edit(lambda edits: edits.set(("record",), names or None))

    def report(self, signal: str) -> None:
        """Have a signal's last value in the diagram's report."""

        def add(edits: Edits) -> None:
            with edits.draft.editing(f"report {signal}") as open_file:
                text = open_file(edits.draft.file)
                text.set(
                    ("report", free_name("_".join(re.findall(r"\w+", signal)), text.get("report", default={}))), signal
                )

        self._workspace.edit(add)

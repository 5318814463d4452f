"""What can be done to one level of a diagram. Each edit is one step of a draft."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from ...blocks import Port
from ..errors import UsageError
from .declarations import is_declaration
from .draft import Draft
from .level import OUTPUT_PREFIX, Level, Link, Outlet, Position
from .references import add_links, moving, remove_links, rewrite_references, rewrite_wires, wire_ends
from .spelling import Lines, Section
from .splicing import Keys, YamlText

POSITIONS = ("scope", "positions")
Opener = Callable[[Path], YamlText]


def free_name(wish: str, taken: Collection[str]) -> str:
    stem = wish.rstrip("0123456789")
    return wish if wish not in taken else next(name for n in count(2) if (name := f"{stem}{n}") not in taken)


def name_for(type_name: str) -> str:
    """`low_pass` for LowPass, and `servo` for parts/servo.yaml."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", Path(type_name).stem).lower()
    return re.sub(r"^(?=\d|$)", "block", re.sub(r"\W", "_", words))


def parameter_keys(name: str, written: Any) -> Keys:
    """Where a parameter's value stands, which is under `default` if it states its unit or bounds."""
    return ("parameters", name, "default") if is_declaration(written) else ("parameters", name)


def check_name(name: str, taken: Collection[str]) -> None:
    if not name.isidentifier():
        raise UsageError(f"'{name}' cannot be a name. Use letters, digits and _, and start with a letter.")
    if name in taken:
        raise UsageError(f"The name '{name}' is taken.")


def store_positions(text: YamlText, positions: Mapping[str, Position]) -> None:
    text.update(POSITIONS, {name: [round(x), round(y)] for name, (x, y) in positions.items()})


def move_blocks(open_file: Opener, level: Level, paths: Mapping[str, str | None]) -> None:
    """Have all that names some blocks, in their own file or further out, follow them to their new paths."""
    rewrite_references(open_file(level.file), moving(paths))
    for file, prefix in level.uses:
        ports = [f"{prefix}.{name}" for name in (*level.tree.get("outputs", ()), *level.tree.get("inputs", ()))]
        outer = {f"{prefix}.{old}": new and f"{prefix}.{new}" for old, new in paths.items()}
        rewrite_references(open_file(file), moving(outer, ports))


def excerpt(text: YamlText, level: Level, names: Collection[str], into: YamlText) -> list[Link]:
    """Copy blocks, the wires between them and the parameters that they use. Gives the links that it copied."""
    parameters, used = text.get("parameters", default={}), {}
    pending = [text.get("blocks", name) for name in names]
    for value in pending:
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
        for word in re.findall(r"[^\W\d]\w*", value) if isinstance(value, str) else ():
            if word in parameters and word not in used:
                used[word] = text.excerpt("parameters", word)
                pending.append(parameters[word])
    into.update(("parameters",), Section({name: used[name] for name in parameters if name in used}))
    into.update(("blocks",), {name: text.excerpt("blocks", name) for name in names})
    inside = [link for link in level.links if link.source in names and link.target in names]
    split = {link.written_at[0] for link in set(level.links) - set(inside) if link.written_at}
    whole = dict.fromkeys(link.written_at[0] for link in inside if link.written_at and link.written_at[0] not in split)
    into.append(("connections",), Lines(text.excerpt("connections", index) for index in whole))
    add_links(into, [link for link in inside if link.written_at and link.written_at[0] in split], level.elements)
    return inside


@dataclass
class Edits:
    """`level` must be the draft as it now stands."""

    draft: Draft
    level: Level

    def add(self, type_name: str, values: Mapping[str, Any] | None = None, at: Position | None = None) -> str:
        """A block, or for the types "input" and "output" a port of the subsystem. Gives its name."""
        elements = self.level.elements
        with self.draft.editing(f"add {type_name}") as open_file:
            text = open_file(self.level.file)
            if type_name in ("input", "output"):
                self._name_ports_outside(open_file, type_name, lambda _: True)
            if type_name == "output":
                name = OUTPUT_PREFIX + (port := free_name("y", text.get("outputs", default={})))
                text.set(("outputs", port), None)
            elif type_name == "input":
                text.append(("inputs",), [name := free_name("u", elements)])
            else:
                name = free_name(name_for(type_name), elements)
                text.set(("blocks", name), {"type": type_name, **(values or {})})
            if at and self.level.positions:
                store_positions(text, {name: at})
        return name

    def delete(self, names: Collection[str] = (), links: Collection[Link] = ()) -> None:
        level = self.level
        with self.draft.editing(f"delete {', '.join(names) or 'a wire'}") as open_file:
            text = open_file(level.file)
            remove_links(text, links, level.links, level.elements)
            ports = [
                name.removeprefix(OUTPUT_PREFIX) for name in names if level.elements[name].role in ("input", "output")
            ]
            for file, prefix in level.uses if ports else ():
                self._follow_ports(open_file(file), prefix, dict.fromkeys(ports))
            text.remove(("outputs",), [name.removeprefix(OUTPUT_PREFIX) for name in names if "." in name])
            text.remove(("inputs",), [n for n, name in enumerate(text.get("inputs", default=[])) if name in names])
            text.remove(("blocks",), names)
            text.remove(POSITIONS, names)
            move_blocks(open_file, level, {name: None for name in names if "." not in name})

    def rename(self, old: str, new: str) -> str:
        """Gives the element's new name."""
        level, role = self.level, self.level.elements[old].role
        key = OUTPUT_PREFIX + new if role == "output" else new
        if key == old:
            return old
        check_name(new, [name.removeprefix(OUTPUT_PREFIX) for name in level.elements if ("." in name) == ("." in key)])
        with self.draft.editing(f"rename {old}") as open_file:
            text, port = open_file(level.file), old.removeprefix(OUTPUT_PREFIX)
            if role == "input":
                text.set(("inputs", text.get("inputs").index(old)), new)
            else:
                text.rename(("outputs" if role == "output" else "blocks",), {port: new})
            text.rename(POSITIONS, {old: key})
            if role != "output":
                move_blocks(open_file, level, {old: new})
            if role in ("input", "output"):
                self._name_ports_outside(open_file, role, lambda link: link.output == link.input == port)
            for file, prefix in level.uses if role in ("input", "output") else ():
                self._follow_ports(open_file(file), prefix, {port: new})
        return key

    def set(self, keys: Keys, value: Any) -> None:
        """Any entry of the file, such as ("blocks", "pid", "kp") or ("time", "stop"). None takes it out."""
        with self.draft.editing(f"set {'.'.join(map(str, keys[-2:]))}") as open_file:
            text = open_file(self.level.file)
            if value is None:
                text.remove(keys[:-1], keys[-1:])
            else:
                text.set(keys, value)

    def connect(self, link: Link, replacing: Collection[Link] = ()) -> None:
        """It also takes the place of any wire that drove its input."""
        level = self.level
        gone = {*replacing, *level.driver_of(link.target, link.input)}
        if [each[:5] for each in gone] != [link[:5]]:
            with self.draft.editing(f"wire {link.source} to {link.target}") as open_file:
                remove_links(open_file(level.file), gone, level.links, level.elements)
                add_links(open_file(level.file), [link], level.elements)

    def move(self, positions: Mapping[str, Position]) -> None:
        with self.draft.editing("move") as open_file:
            store_positions(open_file(self.level.file), positions)

    def tidy(self) -> None:
        """Forget the positions, so that the level is laid out anew."""
        with self.draft.editing("tidy") as open_file:
            text = open_file(self.level.file)
            if list(text.get("scope", default={})) == ["positions"]:
                text.remove((), ["scope"])
            else:
                text.remove(("scope",), ["positions"])

    def copy(self, names: Collection[str], positions: Mapping[str, Position]) -> str:
        """Some blocks as a small diagram, for the clipboard."""
        text, copy = self.draft.read(self.level.file), YamlText("", self.level.file)
        blocks = [name for name in text.get("blocks", default={}) if name in names]
        excerpt(text, self.level, blocks, copy)
        store_positions(copy, {name: positions[name] for name in blocks if name in positions})
        return copy.text

    def paste(self, copied: str, at: Position) -> dict[str, Position]:
        """The blocks of any diagram's text, under free names, with their top left at a point. Gives where each is."""
        source = YamlText(copied, Path("the clipboard"))
        blocks, parameters = source.get("blocks", default={}), source.get("parameters", default={})
        if not blocks:
            raise UsageError("The clipboard holds no blocks.")
        names, taken = {}, {*self.level.elements, *blocks}
        for name in blocks:
            names[name] = free_name(name, taken) if name in self.level.elements else name
            taken.add(names[name])
        rewrite_wires(source, moving(names))
        stored = read_positions(source.get("scope"))
        places = {new: stored.get(old, (0, 80 * number)) for number, (old, new) in enumerate(names.items())}
        left, top = (min(each) for each in zip(*places.values(), strict=True))
        places = {name: (x - left + at[0], y - top + at[1]) for name, (x, y) in places.items()}
        with self.draft.editing("paste") as open_file:
            text = open_file(self.level.file)
            fresh = [name for name in parameters if name not in text.get("parameters", default={})]
            text.update(("parameters",), {name: source.excerpt("parameters", name) for name in fresh})
            text.update(("blocks",), {new: source.excerpt("blocks", old) for old, new in names.items()})
            wires = [index for index, wire in enumerate(source.get("connections", default=[])) if wire_ends(wire)]
            text.append(("connections",), [source.excerpt("connections", index) for index in wires])
            if self.level.positions:
                store_positions(text, places)
        return places

    def _name_ports_outside(self, open_file: Opener, side: str, is_at_stake: Callable[[Link], bool]) -> None:
        """A wire that leaves out its ports, as in `sensors -> estimate`, would join others once the ports change."""
        outer = list(self.level.outer_levels())
        for file, level in {level.file: level for level, _ in outer}.items():
            names, text = {name for each, name in outer if each.file == file}, open_file(file)
            wires, bare = text.get("connections", default=[]), []
            for link in filter(is_at_stake, level.links):
                if (link.target if side == "input" else link.source) in names and link.written_at:
                    source, targets = wire_ends(wires[link.written_at[0]]) or ("", [])
                    bare += [link] * ("." not in (targets[link.written_at[1]] if side == "input" else source))
            # With a second port, none of these blocks' ports is left out.
            widened = {
                name: replace(each, inputs=each.inputs | {"": Port()}, outputs=each.outputs | {"": Outlet("")})
                for name, each in level.elements.items()
                if name in names
            }
            remove_links(text, bare, level.links, level.elements | widened)
            add_links(text, bare, level.elements | widened)

    def _follow_ports(self, outer: YamlText, prefix: str, ports: Mapping[str, str | None]) -> None:
        paths = {f"{prefix}.{old}": new and f"{prefix}.{new}" for old, new in ports.items()}
        follow = moving(paths)
        rewrite_references(outer, lambda text: follow(text) if text.partition("[")[0].strip() in paths else text)


def read_positions(scope: Any) -> dict[str, Position]:
    """Those of a `scope` section. They change no result, so one that is no pair of numbers is passed over."""
    stored = scope.get("positions") if isinstance(scope, dict) else None
    return {
        name: (float(pair[0]), float(pair[1]))
        for name, pair in (stored.items() if isinstance(stored, dict) else ())
        if isinstance(pair, list) and len(pair) == 2 and all(type(n) in (int, float) and abs(n) < 1e5 for n in pair)
    }

"""Diagram files: their sections, and the block types that they bring in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...blocks import Block
from ...common.suggest import suggestion
from ..errors import Place, Problem, mistake
from .own_blocks import block_types
from .yaml_tree import parse, place_of, read_text

FORMAT = 1
TIME_KEYS = ("step", "stop", "solver", "record_every")
SOLVER_NAMES = ("euler", "heun", "rk4")
START_KEY = "initial_state"

SECTIONS: Mapping[str, tuple[Any, str]] = {
    "format": (int, "a whole number"),
    "title": (str | int | float, "text"),
    "description": (str, "text"),
    "time": (dict, "a mapping such as {step: 0.01, stop: 10}"),
    "seed": (int, "a whole number"),
    "python": (list, "a list of files, such as [winch.py]"),
    "parameters": (dict, "a mapping of names to values"),
    "inputs": (list, "a list of names"),
    "outputs": (dict, "a mapping of names to signals"),
    "blocks": (dict, "a mapping of names to blocks"),
    "connections": (list, "a list of wires, each on a line that starts with '- '"),
    "record": (list, "a list of signals"),
    "report": (dict, "a mapping of names to signals"),
    "scope": (dict, "a mapping"),
}


def unknown_keys(mapping: Collection[str], known: Collection[str], outer: Place, what: str) -> list[Problem]:
    return [
        Problem(place_of(mapping, key, outer), f"{what} has no key '{key}'", suggestion(key, known))
        for key in mapping
        if key not in known
    ]


def read_sections(text: str, file: Path, sections: Mapping[str, tuple[Any, str]], problems: list[Problem]) -> Any:
    """A file's top-level mapping, less the entries that are empty or that add to `problems`."""
    tree, top = parse(text, file, problems), Place(file, 1)
    if not isinstance(tree, dict):
        cause = "the file is empty" if tree is None else "the file is not a YAML mapping"
        raise mistake(top, cause, f"It may have these keys: {', '.join(sections)}.")
    version = tree.get("format", FORMAT)
    if version not in (FORMAT, None):
        cause = f"the file is in format {version}, and this version of seablocks reads format {FORMAT}"
        raise mistake(place_of(tree, "format", top), cause, "Upgrade seablocks.")
    if "diagram" in tree and "blocks" in sections and "blocks" not in tree:
        raise mistake(
            place_of(tree, "diagram", top), "this is a study, not a diagram", "Run it with `seablocks batch`."
        )
    problems += unknown_keys(tree, sections, top, "the file")
    for key, value in list(tree.items()):
        if key not in sections or value is None:
            del tree[key]
        elif not isinstance(value, sections[key][0]):
            problems.append(Problem(place_of(tree, key, top), f"'{key}' must be {sections[key][1]}"))
            del tree[key]
    return tree


@dataclass
class Document:
    """One YAML file: a diagram or a subsystem."""

    file: Path
    tree: dict[str, Any]
    problems: list[Problem]
    own_types: dict[str, type[Block]] = field(default_factory=dict)

    def place(self, *keys: Any) -> Place:
        """Where an entry stands, or the nearest one around it."""
        place, value = Place(self.file, 1), self.tree
        for key in keys:
            if isinstance(value, dict) and key not in value:
                break
            place, value = place_of(value, key, place), value[key]
        return place

    def section(self, name: str) -> Any:
        return self.tree.get(name, SECTIONS[name][0]())


class Files:
    """The files of one diagram, each read once, so that editing them does not change a diagram that is loaded."""

    def __init__(self) -> None:
        self.texts: dict[Path, str] = {}
        self.data: set[Path] = set()
        """Logs and weights, which the blocks read themselves."""
        self._documents: dict[Path, Document] = {}
        self.own_types: dict[Path, dict[str, type[Block]]] = {}

    def text(self, file: Path) -> str:
        if file not in self.texts:
            self.texts[file] = read_text(file)
        return self.texts[file]

    def document(self, file: Path) -> Document:
        if file not in self._documents:
            problems: list[Problem] = []
            document = Document(file, read_sections(self.text(file), file, SECTIONS, problems), problems)
            for index, name in enumerate(document.section("python")):
                script = (file.parent / str(name)).resolve()
                if not script.is_file():
                    raise mistake(document.place("python", index), f"there is no file {script}")
                if script not in self.own_types:
                    self.own_types[script], imported = block_types(script, self.text(script))
                    self.texts |= {each: read_text(each) for each in imported}
                document.own_types |= self.own_types[script]
            self._documents[file] = document
        return self._documents[file]

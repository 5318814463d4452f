"""Diagram files: their sections, and the block types that they bring in."""

import copy
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...blocks import Block
from ...common.file_cache import file_stamp
from ...common.suggest import suggestion
from ..errors import Place, Problem, mistake
from .data_files import MOST_KEPT_BYTES, DataFile
from .own_blocks import block_types
from .own_modules import OwnModules
from .yaml_tree import parse, place_of, read_text

FORMAT = 1
TIME_KEYS = ("step", "stop", "solver", "tolerance", "record_every")
SOLVER_NAMES = ("auto", "euler", "heun", "rk4")
START_KEY = "initial_state"
"""Any block with a state takes this key: all the numbers of its state at t = 0, as a trim gives them."""
COPIES_KEY, SHARED_KEY, INDEX_NAME = "copies", "shared", "index"
MOST_COPIES = 10_000
COPY_KEYS: Mapping[str, str] = {
    COPIES_KEY: f"Makes this many, up to {MOST_COPIES:,}. The other values may then use `{INDEX_NAME}`, from 0.",
    SHARED_KEY: "The inputs that go whole to every copy. Any other is a scalar, or has one entry for each copy.",
}
"""Any block or subsystem takes these keys, unless it has a parameter that is called `copies`."""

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
    native_code: set[Path] = field(default_factory=set)
    """The FMUs that it lists under `python`, which its blocks may therefore run."""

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
        self.data: dict[Path, DataFile] = {}
        self.code: dict[type[Block], OwnModules] = {}
        """For each own type of block, the modules that it is made of."""
        self.named: set[Path] = set()
        """The data files asked for since this was last cleared."""
        self._documents: dict[Path, Document] = {}
        self._own_types: dict[Path, dict[str, type[Block]]] = {}
        self._stamps: dict[Path, Any] = {}
        self._found: dict[tuple[str, Path, bool], Path] = {}
        self._room = MOST_KEPT_BYTES

    def copy(self) -> "Files":
        """The same files, to which others can be added."""
        files = Files()
        vars(files).update({name: copy.copy(value) for name, value in vars(self).items()})
        return files

    def is_stale(self, fixed: "Files") -> bool:
        """Whether any file that is not among the `fixed` ones has changed, or its name now leads elsewhere."""
        return (
            any(self.data[file].has_changed() for file in self.data.keys() - fixed.data.keys())
            or any(file_stamp(file) != self._stamps[file] for file in self._stamps.keys() - fixed._stamps.keys())
            or any(_look_for(*key) != self._found[key] for key in self._found.keys() - fixed._found.keys())
        )

    def find(self, name: str, folder: Path, is_override: bool = False) -> Path:
        """The whole path for a name in a folder. An override is first looked for in the working folder."""
        key = name, folder, is_override
        if key not in self._found:
            self._found[key] = _look_for(*key)
        return self._found[key]

    def data_file(self, path: Path) -> DataFile:
        """Count a file or a folder as part of the diagram. Read it at the path that `unchanged` gives."""
        if path not in self.data:
            self.data[path] = DataFile(path, self._room)
            self._room -= self.data[path].kept_bytes
        self.named.add(path)
        return self.data[path]

    def text(self, file: Path) -> str:
        if file not in self.texts:
            self._stamps[file] = file_stamp(file)
            self.texts[file] = read_text(file)
        return self.texts[file]

    def add_code(self, kinds: Iterable[type[Block]], code: OwnModules) -> None:
        self.code |= dict.fromkeys(kinds, code)
        for source in code.sources.values():
            self._stamps.setdefault(source.file, file_stamp(source.file))
            self.texts.setdefault(source.file, source.text)

    def document(self, file: Path) -> Document:
        if file not in self._documents:
            problems: list[Problem] = []
            document = Document(file, read_sections(self.text(file), file, SECTIONS, problems), problems)
            for index, name in enumerate(document.section("python")):
                script = self.find(str(name), file.parent)
                if script not in self._own_types and not os.path.isfile(script):
                    raise mistake(document.place("python", index), f"there is no file {script}")
                if script.suffix.lower() == ".fmu":
                    document.native_code.add(script)
                    self._own_types[script] = {}
                elif script not in self._own_types:
                    self._own_types[script], code = block_types(script, self.text(script))
                    self.add_code(self._own_types[script].values(), code)
                document.own_types |= self._own_types[script]
            self._documents[file] = document
        return self._documents[file]


def _look_for(name: str, folder: Path, is_override: bool) -> Path:
    path = Path(name) if is_override and os.path.exists(name) else folder / name
    return path if "\0" in name else path.resolve()

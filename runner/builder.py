"""A diagram that is put together in Python."""

import copy
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..blocks import Block, PythonBlock
from ..blocks.registry import find_type
from .diagram import Diagram
from .document.behaviour import imported_code
from .document.documents import SECTIONS, Files
from .document.yaml_text import to_yaml
from .document.yaml_tree import parse
from .errors import UsageError
from .files import YAML_SUFFIXES, writing
from .model.reading.moving import with_paths

UNSAVED = "<built>.yaml"
"""The file that messages name. Their line numbers are those of `Builder.text()`."""


@dataclass(frozen=True, slots=True)
class Handle:
    """The name of a block or a signal: `rov.position[2]` spells "rov.position[2]"."""

    _text: str

    def __str__(self) -> str:
        return self._text

    def __getattr__(self, port: str) -> "Handle":
        if port.startswith("_"):
            raise AttributeError(port)
        return Handle(f"{self._text}.{port}")

    def __getitem__(self, index: int | slice) -> "Handle":
        ends = (index.start, index.stop, index.step) if isinstance(index, slice) else (index,)
        return Handle(f"{self._text}[{':'.join('' if end is None else str(end) for end in ends).removesuffix(':')}]")

    __iter__ = None  # or Python would index it for ever


class Builder:
    """Each method adds to `tree`, which holds what a YAML file would. Relative paths start at `folder`."""

    def __init__(
        self, title: str | None = None, *, step: Any = None, stop: Any = None, folder: str | Path = ".", **sections: Any
    ) -> None:
        """`sections` are the other keys of a file, such as `parameters`, `seed`, `inputs` or more of `time`."""
        self.folder = Path(folder).expanduser().resolve()
        self.tree: dict[str, Any] = copy.deepcopy(sections) | ({} if title is None else {"title": title})
        if times := {key: value for key, value in (("step", step), ("stop", stop)) if value is not None}:
            self.tree["time"] = times | self.tree.get("time", {})

    @classmethod
    def from_dict(cls, tree: Mapping[str, Any], folder: str | Path = ".") -> Self:
        """From a mapping with the keys of a file. A block's `type` may be a class."""
        builder = cls(folder=folder)
        builder.tree = copy.deepcopy(dict(tree))
        return builder

    def add(self, name: str, kind: str | Path | type[Block] | None = None, /, **parameters: Any) -> Handle:
        """Add a block. Its kind, or `type`, is a type's name, a block class or a subsystem's file.

        With `copies=50`, the other values may be expressions of `index`, such as `start="-5 * index"`.
        """
        blocks = self.tree.setdefault("blocks", {})
        if name in blocks:
            raise UsageError(f"There is already a block '{name}'.")
        blocks[name] = {"type": kind, **copy.deepcopy(parameters)}
        return Handle(name)

    def connect(self, source: Handle | str, target: Handle | str, *targets: Handle | str) -> None:
        self.tree.setdefault("connections", []).append(f"{source} -> {', '.join(map(str, (target, *targets)))}")

    def record(self, *signals: Handle | str) -> None:
        self.tree.setdefault("record", []).extend(map(str, signals))

    def report(self, **signals: Handle | str) -> None:
        self.tree.setdefault("report", {}).update({name: str(signal) for name, signal in signals.items()})

    def _named_types(self) -> tuple[dict[str, Any], dict[str, type[Block]]]:
        """The tree in a file's order with every class replaced by its name, and the classes that are the user's."""
        tree, own = _in_order(self.tree), {}
        if isinstance(tree.get("blocks"), Mapping):
            tree["blocks"] = blocks = dict(tree["blocks"])
            for name, block in blocks.items():
                kind = block.get("type") if isinstance(block, Mapping) else None
                if isinstance(kind, type) and issubclass(kind, Block):
                    blocks[name] = {**block, "type": kind.__name__}
                    if find_type(kind.__name__) is not kind and own.setdefault(kind.__name__, kind) is not kind:
                        raise UsageError(f"Two different block classes are called {kind.__name__}.")
        return tree, own

    def text(self) -> str:
        """The diagram as YAML."""
        return to_yaml(self._named_types()[0])

    def build(self, parameters: Mapping[str, Any] | None = None) -> Diagram:
        """Check it, as `load` does a file. Nothing is written to disk."""
        file, files = self.folder / UNSAVED, Files()
        files.texts[file] = self.text()
        own = self._named_types()[1]
        files.document(file).own_types |= own
        if python := [kind for kind in own.values() if issubclass(kind, PythonBlock)]:
            files.add_code(python, imported_code(python))
        return Diagram(file, files, parameters)

    def save(self, path: str | Path) -> None:
        """Write a YAML file that loads as the same diagram, with its paths leading from where it now is."""
        tree, own = self._named_types()
        if own:
            tree["python"] = list(dict.fromkeys([*tree.get("python", ()), *map(_source_file, own.values())]))
        file, files = self.folder / UNSAVED, Files()
        files.texts[file] = to_yaml(_in_order(tree))
        folder = Path(path).expanduser().resolve().parent
        moved = with_paths(parse(files.texts[file], file, []), file, files)
        with writing(path, YAML_SUFFIXES) as temporary:
            temporary.write_text(to_yaml(moved, lambda target: _path_from(folder, target)), encoding="utf-8")


def _in_order(tree: dict[str, Any]) -> dict[str, Any]:
    return {key: tree[key] for key in SECTIONS if key in tree} | tree


def _path_from(folder: Path, target: Path) -> str:
    on_same_drive = folder.anchor == target.anchor
    return Path(os.path.relpath(target, folder) if on_same_drive else target).as_posix()


def _source_file(kind: type[Block]) -> Path:
    module = sys.modules.get(kind.__module__)
    file = getattr(module, "__file__", None)
    # Loading runs the file, so it must not be the script that is building the diagram.
    if not file or kind.__module__ == "__main__" or getattr(module, kind.__name__, None) is not kind:
        raise UsageError(f"To save this diagram, move {kind.__name__} to the top level of a .py file of its own.")
    return Path(file).resolve()

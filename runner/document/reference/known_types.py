"""The block types that a look-up can see."""

from collections.abc import Iterable
from pathlib import Path

from ....blocks import Block
from ....blocks.registry import find_type, type_names
from ..own_blocks import block_types
from ..yaml_tree import read_text


def own_types(files: Iterable[Path]) -> dict[str, type[Block]]:
    return {name: kind for file in files for name, kind in block_types(file.resolve(), read_text(file))[0].items()}


def all_types(files: Iterable[Path] = ()) -> dict[str, type[Block]]:
    """The built-in and installed types, then those in some Python files."""
    return {name: kind for name in type_names() if (kind := find_type(name))} | own_types(files)

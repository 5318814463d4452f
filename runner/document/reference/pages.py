"""The block reference as Markdown, and as text for a terminal."""

import inspect
from collections.abc import Iterator, Mapping
from importlib import import_module
from itertools import groupby
from shutil import get_terminal_size
from textwrap import fill, shorten

from ....blocks import Block
from ....blocks.registry import LIBRARY
from .catalog import Entry, describe

_INTRODUCTION = """\
# Blocks

<!-- Generated from the classes: seablocks blocks --markdown > docs/blocks.md -->

Every built-in type. `seablocks blocks` lists them in a terminal, and `seablocks blocks TYPE` shows one. Any number may
be an expression over the diagram's parameters. Units are SI and angles are radians. After a port come its width and
unit, where those are fixed. Where a number or a list is taken, a list gives each component its own value.
Any type also takes `copies` and `shared`, which make [many of it](subsystems.md#copies).

For completion and checking in an editor, run `seablocks schema -o seablocks.json` and start each diagram with the line
`# yaml-language-server: $schema=seablocks.json`. Both commands take `--python FILE` to include
[your own blocks](own-blocks.md).
"""


def _topic(module: str) -> str:
    """The first sentence of a module's docstring."""
    return " ".join((inspect.getdoc(import_module(module)) or module).split()).partition(". ")[0].rstrip(".")


def _folder(name: str) -> str:
    return LIBRARY[name].rpartition(".")[0]


def _table(*rows: tuple[str, ...]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def _section(entry: Entry) -> Iterator[str]:
    yield f"### {entry.name}"
    yield entry.text
    yield "\n".join(f"- {label}: {text}" for label, text in entry.facts.items())
    if entry.parameters:
        rows = [
            (f"`{name}`", takes, f"`{default}`" if default not in ("", "required") else default, meaning)
            for name, takes, default, meaning in entry.parameters
        ]
        yield _table(("Parameter", "Takes", "Default", "Meaning"), *rows)


def markdown() -> str:
    """The page of the built-in types."""
    index = [
        (_topic(module), ", ".join(f"[{name}](#{name.lower()})" for name in names))
        for module, names in groupby(LIBRARY, LIBRARY.__getitem__)
    ]
    parts = [_INTRODUCTION.rstrip(), _table(("For", "Types"), *index)]
    for folder, names in groupby(LIBRARY, _folder):
        parts.append(f"## {_topic(folder)}")
        parts += [
            part for name in names for part in _section(describe(name, getattr(import_module(LIBRARY[name]), name)))
        ]
    return "\n\n".join(parts)


def listing(types: Mapping[str, type[Block]]) -> str:
    """A line for each type, under its folder."""
    column, lines = max(map(len, types)), []
    room = max(get_terminal_size((120, 0)).columns - column - 4, 20)
    for folder, names in groupby(types, lambda name: _folder(name) if name in LIBRARY else ""):
        lines.append(f"\n{_topic(folder) if folder else 'Added types'}:")
        for name in names:
            summary = (types[name].__doc__ or "").partition("\n\n")[0].replace("`", "")
            lines.append(f"  {name:<{column}}  {shorten(summary, room, placeholder=' ...')}".rstrip())
    return "\n".join(lines).lstrip()


def details(entry: Entry) -> str:
    width = min(get_terminal_size((120, 0)).columns, 120)
    text = "\n".join(line for line in entry.text.splitlines() if not line.startswith("```"))
    lines = [
        entry.name,
        "",
        *([text, ""] if text else []),
        *(f"{label}: {fact}" for label, fact in entry.facts.items()),
    ]
    lines.append("Parameters:" if entry.parameters else "Parameters: none")
    for name, takes, default, meaning in entry.parameters:
        usual = default if default == "required" else f"default {default}" if default else "optional"
        lines.append(f"  {name} ({takes}; {usual})" if takes else f"  {name} ({usual})")
        lines += [fill(meaning, width, initial_indent=" " * 6, subsequent_indent=" " * 6)] if meaning else []
    return "\n".join(lines).replace("`", "")

"""The places in a file that name a block: wires, outputs, `record`, `report` and the `scope` section."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from .level import OUTPUT_PREFIX, Element, Link
from .splicing import Keys, YamlText

Rewrite = Callable[[str], str | None]
"""Gives a reference's new text, or None if it is to go."""


def wire_ends(wire: Any) -> tuple[str, list[str]] | None:
    """The source and the targets, with the spaces around them."""
    sides = wire.split("->") if isinstance(wire, str) else []
    return (sides[0], sides[1].split(",")) if len(sides) == 2 else None


def _wire(source: str, targets: Iterable[str]) -> str:
    return f"{source}->{','.join(targets)}".strip()


def moving(paths: Mapping[str, str | None], ports: Collection[str] = ()) -> Rewrite:
    """For references to, or into, blocks that get new paths. One to any of the `ports` is not to a block."""

    def rewrite(text: str) -> str | None:
        found = re.match(r"\s*([\w.]+)", text)
        if found is None or found[1] in ports:
            return text
        names = found[1].split(".")
        for count in range(len(names), 0, -1):
            if (path := ".".join(names[:count])) in paths:
                return None if (new := paths[path]) is None else text.replace(path, new, 1)
        return text

    return rewrite


def rewrite_wires(text: YamlText, rewrite: Rewrite) -> None:
    changes: dict[int, str | None] = {}
    for index, wire in enumerate(text.get("connections", default=[])):
        if ends := wire_ends(wire):
            source, targets = rewrite(ends[0]), [new for each in ends[1] if (new := rewrite(each)) is not None]
            changes[index] = _wire(source, targets) if source is not None and targets else None
    _change(text, ("connections",), changes)


def rewrite_references(text: YamlText, rewrite: Rewrite) -> None:
    rewrite_wires(text, rewrite)
    # An output stays when its source goes, since other files may be wired to it.
    text.update(("outputs",), _rewritten(text.get("outputs"), rewrite))
    for keys in (("record",), ("report",)):
        _change(text, keys, _rewritten(text.get(*keys), rewrite))
    vehicle = _rewritten(text.get("scope", "vehicle"), rewrite)
    if vehicle.get("position", "") is None:
        text.remove(("scope",), ["vehicle"])
    else:
        _change(text, ("scope", "vehicle"), vehicle)
    for key, is_kept in (("plots", any), ("track", all)):
        groups = text.get("scope", key, default=[])
        changes = _rewritten(groups, rewrite)
        for index, group in enumerate(groups):
            if (inside := _rewritten(group, rewrite)) and not is_kept(inside.values()):
                changes[index] = None
            else:
                _change(text, ("scope", key, index), inside)
        _change(text, ("scope", key), changes)
    sliders = {name: rewrite(name) for name in text.get("scope", "sliders", default={}) if "." in str(name)}
    text.remove(("scope", "sliders"), [name for name, new in sliders.items() if new is None])
    text.rename(("scope", "sliders"), {name: new for name, new in sliders.items() if new and new != name})


def _rewritten(collection: Any, rewrite: Rewrite) -> dict[Any, str | None]:
    items = collection.items() if isinstance(collection, dict) else ()
    items = enumerate(collection) if isinstance(collection, list) else items
    return {key: rewrite(item) for key, item in items if isinstance(item, str)}


def _change(text: YamlText, keys: Keys, changes: Mapping[Any, str | None]) -> None:
    text.update(keys, {key: new for key, new in changes.items() if new is not None})
    text.remove(keys, [key for key, new in changes.items() if new is None])


def source_text(link: Link, elements: Mapping[str, Element]) -> str:
    """With the port left out wherever there is only one."""
    source = elements[link.source]
    is_bare = not link.output or (len(source.outputs) == 1 and "." not in link.output)
    return (link.source if is_bare else f"{link.source}.{link.output}") + link.subscript


def _target_text(link: Link, elements: Mapping[str, Element]) -> str:
    inputs = elements[link.target].inputs
    is_plain = [name for name, port in inputs.items() if not port.optional] == [link.input] == ["in"]
    is_bare = not link.input or len(inputs) == 1 or (is_plain and not inputs.keys() & elements[link.source].outputs)
    return link.target if is_bare else f"{link.target}.{link.input}"


def add_links(text: YamlText, links: Iterable[Link], elements: Mapping[str, Element]) -> None:
    """A branch is added to the wire that already starts at its source."""
    wires = dict(enumerate(text.get("connections", default=[])))
    starts = {ends[0].strip(): index for index, wire in reversed(wires.items()) if (ends := wire_ends(wire))}
    count = len(wires)
    for link in links:
        source = source_text(link, elements)
        if link.target.startswith(OUTPUT_PREFIX):
            text.set(("outputs", link.target.removeprefix(OUTPUT_PREFIX)), source)
        elif source in starts:
            wires[starts[source]] += f", {_target_text(link, elements)}"
        else:
            starts[source] = len(wires)
            wires[len(wires)] = f"{source} -> {_target_text(link, elements)}"
    text.update(("connections",), {index: wire for index, wire in wires.items() if index < count})
    text.append(("connections",), list(wires.values())[count:])


def remove_links(
    text: YamlText, gone: Collection[Link], links: Iterable[Link], elements: Mapping[str, Element]
) -> None:
    """Where one wire made several of the `links`, by their ports' names, those that stay are written out."""
    places = {link.written_at for link in gone if link.written_at}
    changes: dict[int, str | None] = {}
    for index in {index for index, _ in places}:
        source, targets = wire_ends(text.get("connections", index)) or ("", [])
        kept = [target for number, target in enumerate(targets) if (index, number) not in places]
        changes[index] = _wire(source, [" " + kept[0].lstrip(), *kept[1:]]) if kept else None
    _change(text, ("connections",), changes)
    text.update(("outputs",), {link.target.removeprefix(OUTPUT_PREFIX): None for link in gone if not link.written_at})
    add_links(text, [link for link in links if link.written_at in places and link not in gone], elements)

"""Moving some blocks into a subsystem file of their own."""

from collections.abc import Collection

from ...blocks import Port
from ...blocks.general.conditional import Gate
from ..errors import UsageError
from .draft import Draft
from .edits import POSITIONS, check_name, excerpt, free_name, move_blocks, store_positions
from .level import OUTPUT_PREFIX, Element, Level, Link, Outlet
from .references import add_links, remove_links


def group(draft: Draft, level: Level, names: Collection[str], name: str) -> None:
    """The subsystem is called `name`, and its file lies beside the level's own, so that paths in it still hold."""
    names = [
        each.name for each in level.elements.values() if each.name in names and each.role in ("block", "subsystem")
    ]
    file = level.file.with_name(f"{name}.yaml") if name.isidentifier() else level.file
    if not names:
        raise UsageError("Select the blocks to group.")
    check_name(name, level.elements.keys() - set(names))
    if draft.text(file) is not None:
        raise UsageError(f"{file} already exists. Choose another name.")
    for each in names:
        if (kind := level.elements[each].kind) and issubclass(kind, Gate):
            raise UsageError(f"{each} governs this subsystem, and would then govern only the new one. Leave it out.")
    entering = [link for link in level.links if link.source not in names and link.target in names]
    leaving = [link for link in level.links if link.source in names and link.target not in names]
    inputs = _port_names([(link.source, link.output, link.subscript) for link in entering], names)
    outputs = _port_names([(link.source, link.output, "") for link in leaving], [*names, *inputs.values()])
    whole = Element(name, "subsystem", inputs=dict.fromkeys(inputs.values(), Port()))
    whole.outputs = dict.fromkeys(outputs.values(), Outlet(""))
    ports = {port: Element(port, "input", outputs={port: Outlet("")}) for port in inputs.values()}

    with draft.editing(f"group {name}") as open_file:
        text, inner = open_file(level.file), open_file(file)
        inner.append(("inputs",), list(inputs.values()))
        exits = [Link(source, output, OUTPUT_PREFIX + port, "") for (source, output, _), port in outputs.items()]
        add_links(inner, exits, level.elements)
        inside = excerpt(text, level, names, inner)
        feeds = [
            Link(inputs[link.source, link.output, link.subscript], "", link.target, link.input) for link in entering
        ]
        add_links(inner, feeds, level.elements | ports)

        remove_links(text, {*inside, *entering, *leaving}, level.links, level.elements)
        move_blocks(open_file, level, {each: f"{name}.{each}" for each in names})
        if name in names:
            text.rename(("blocks",), {name: (spare := free_name(name, level.elements))})
            names = [spare if each == name else each for each in names]
        text.set(("blocks", name), {"type": file.name, **{key: key for key in inner.get("parameters", default={})}})
        text.remove(("blocks",), names)
        outer = [Link(source, output, name, port, subscript) for (source, output, subscript), port in inputs.items()]
        outer += [link._replace(source=name, output=outputs[link.source, link.output, ""]) for link in leaving]
        add_links(text, outer, level.elements | {name: whole})
        if places := [level.positions[each] for each in inner.get("blocks") if each in level.positions]:
            store_positions(text, {name: min(places)})
            text.remove(POSITIONS, names)


def _port_names(signals: list[tuple[str, str, str]], taken: Collection[str]) -> dict[tuple[str, str, str], str]:
    """Each after its source's port or, where that is only `out`, after its block."""
    ports: dict[tuple[str, str, str], str] = {}
    for source, output, subscript in dict.fromkeys(signals):
        port = output.rpartition(".")[2]
        wish = port if port not in ("out", "") else "out" if source in taken else source
        ports[source, output, subscript] = free_name(wish, [*taken, *ports.values()])
    return ports

"""What the user has arranged or tuned in the scope, written into the diagram's text."""

import re
from collections.abc import Callable, Mapping
from math import isinf
from pathlib import Path
from typing import Any

from ...common.arrays import plain
from ..diagram import Diagram
from ..document.edits import Opener, free_name, parameter_keys
from ..document.spelling import Lines
from ..document.splicing import Keys, YamlText
from ..model.reading.variables import split_index
from .defaults import slider_around
from .layout import ScopeLayout, Slider


def write_layout(text: YamlText, layout: ScopeLayout, before: ScopeLayout) -> None:
    """Whatever differs from the layout that the file gave."""
    if layout.plots != before.plots:
        spelt = text.get("scope", "plots", default=[])
        is_paired = len(spelt) == len(before.plots)
        as_before = dict(zip(map(tuple, before.plots), spelt, strict=True)) if is_paired else {}
        text.set(("scope", "plots"), Lines(as_before.get(tuple(plot), plot) for plot in layout.plots))
    if layout.track != before.track:
        text.set(("scope", "track"), Lines(map(list, layout.track)))
    if layout.speed != before.speed:
        text.set(("scope", "speed"), "unlimited" if isinf(layout.speed) else layout.speed)


def write_slider(text: YamlText, shown: Mapping[str, Slider], name: str, value: float | None) -> None:
    """Give a parameter a slider around its value or, with None, take it away. The others that are `shown` stay."""
    if text.get("scope", "sliders") is None:
        text.set(("scope", "sliders"), {each: list(reach[:2]) for each, reach in shown.items()})
    if value is None:
        text.remove(("scope", "sliders"), [name])
    else:
        text.set(("scope", "sliders", name), list(slider_around(value)[:2]))


def write_tuned(open_file: Opener, file_at: Callable[[str], Path], diagram: Diagram, tuned: Mapping[str, Any]) -> None:
    """Have the files give what `tuned` overrides. `file_at` gives the file of the subsystem at a path."""

    def value_of(name: str, overrides: dict[str, Any]) -> Any:
        return plain(diagram.planner.plan(overrides).parameter(name, overrides))

    top = open_file(file_at(""))
    for name, value in tuned.items():
        whole, index = split_index(name)
        *owners, key = whole.split(".")
        keys = ("blocks", owners[0], key) if owners else parameter_keys(key, top.get("parameters", key))
        if index and len(owners) < 2 and _holds(top.get(*keys), index):
            _set_alone(top, (*keys, *index), value)
            continue
        value = value_of(whole, diagram.overrides(tuned)) if index or len(owners) > 1 else value
        usual = value_of(whole, diagram.overrides(None)) if len(owners) > 1 else None
        while len(owners) > 1:
            block = owners.pop()
            key = _parameter_for(open_file(file_at(".".join(owners))), block, key, usual)
        _set_alone(top, ("blocks", owners[0], key) if owners else keys, value)


def _set_alone(text: YamlText, keys: Keys, value: Any) -> None:
    """What shares an anchor with a tuned value was not tuned."""
    text.detach(keys)
    text.set(keys, value)


def _holds(written: Any, index: tuple[int, ...]) -> bool:
    return not index or (isinstance(written, list) and index[0] < len(written) and _holds(written[index[0]], index[1:]))


def _parameter_for(subsystem: YamlText, block: str, key: str, usual: Any) -> str:
    """A parameter of a subsystem that sets one value in it and nothing else, so that its other uses do not change."""
    written, parameters = subsystem.get("blocks", block, key), subsystem.get("parameters", default={})
    values = [value for each in subsystem.get("blocks").values() for value in each.values()]
    words = re.findall(r"\w+", " ".join(map(str, [*values, *parameters.values()])))
    if isinstance(written, str) and written in parameters and words.count(written) == 1:
        return written
    name = free_name(f"{block}_{key}", {*parameters, *words})
    subsystem.set(("parameters", name), usual if written is None else subsystem.excerpt("blocks", block, key))
    _set_alone(subsystem, ("blocks", block, key), name)
    return name

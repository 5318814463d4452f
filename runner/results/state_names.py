"""The names of a state machine's states, from the diagram's text that a result carries."""

import posixpath
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import Any

from ..document.yaml_tree import parse
from ..errors import DiagramError
from .provenance import Provenance

_MOST_STEPS = 200


@lru_cache(maxsize=64)
def _tree(text: str) -> Any:
    return parse(text, Path(), [])


def state_names(about: Provenance, signal: str) -> tuple[str, ...]:
    """By their numbers, if the signal is a state machine's `state`, here or as a subsystem hands it on."""
    is_redefined = any("states" in name.split(".") or name.endswith(".type") for name in about.overrides)
    if is_redefined or not any("StateMachine" in text for text in about.sources.values()):
        return ()
    file, names, parameters = about.diagram, signal.split("."), about.parameters
    with suppress(DiagramError, LookupError, TypeError, AttributeError, ValueError):
        for _ in range(_MOST_STEPS):
            block, names = _tree(about.sources[file])["blocks"][names[0]], names[1:]
            kind = Template(block["type"]).safe_substitute(parameters)
            if kind == "StateMachine":
                is_state = names == ["state"] or not (names or block.get("outputs"))
                return tuple(block["states"]) if is_state and isinstance(block["states"], dict) else ()
            file = posixpath.normpath(posixpath.join(posixpath.dirname(file), kind))
            inner = _tree(about.sources[file])
            given = {key: parameters.get(str(value).removeprefix("$"), value) for key, value in block.items()}
            parameters, outputs = (inner.get("parameters") or {}) | given, inner.get("outputs") or {}
            port = names[0] if names else "out"
            if len(names) < 2 and port in outputs:
                names = outputs[port].split(".")
    return ()

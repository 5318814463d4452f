"""Ports, and how a block's method signatures declare them."""

import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, TypeAlias, get_args, get_origin, get_type_hints

from .streams import Stream

Signal: TypeAlias = Any
"""A float or a NumPy vector. While a diagram compiles it is a stand-in that takes the same NumPy calls."""

METHODS = ("output", "derivative", "update", "stop", "state_events", "between_ticks")
"""The methods whose arguments may be input ports."""

SUPPLIED = frozenset({"x", "t", "dt", "random"})
"""Arguments that the simulator fills itself. Any other argument is an input port."""

MEASURED = ("measurement", "beams")
"""The usual names of what a controller and an estimator measure, which set their rates (timing rule 3)."""

MOST_CLASSES_KEPT = 128
"""By a cache of facts about classes. Each load makes a user's classes anew, and one that is kept keeps its module."""


def main_port(inputs: Collection[str]) -> str | None:
    return next((name for name in (*MEASURED, *inputs) if name in inputs), None)


@dataclass(frozen=True)
class Port:
    """What is known of a port beside its name. Attach it with `Annotated[Signal, Port(...)]`."""

    size: int | None = None
    unit: str = ""
    components: tuple[str, ...] = ()
    optional: bool = False


@dataclass(frozen=True)
class Signature:
    """What one method of a block asks for."""

    supplied: frozenset[str]
    arguments: Mapping[str, str]
    """The argument that receives each input port."""
    ports: Mapping[str, Port]
    streams: frozenset[str]
    """The ports that it takes as a `Stream`. "**" stands for all that `**inputs` receives."""
    takes_all_inputs: bool
    returns: Any

    def takes_stream(self, port: str) -> bool:
        return port in self.streams or ("**" in self.streams and port not in self.ports)


def _unpack(annotation: Any) -> tuple[set[Any], Port]:
    """The types that an annotation allows, and the port that it describes."""
    types, port = {annotation} if isinstance(annotation, type) else set(), Port()
    for part in get_args(annotation):
        if isinstance(part, Port):
            port = part
        else:
            inner_types, inner_port = _unpack(part)
            types |= inner_types
            port = inner_port if inner_port != Port() else port
    return types, port


@lru_cache(8 * MOST_CLASSES_KEPT)
def has_method(block_type: type, method: str) -> bool:
    """Remembered, since pydantic is slow to say that a class lacks something."""
    return hasattr(block_type, method)


@lru_cache(8 * MOST_CLASSES_KEPT)
def signature(block_type: type, method: str) -> Signature:
    """Read a method's arguments. A method that the class lacks asks for nothing."""
    function = getattr(block_type, method, None)
    parameters = list(inspect.signature(function).parameters.values())[1:] if function else []
    hints = get_type_hints(function, include_extras=True) if function else {}
    arguments, ports, streams = {}, {}, set()
    for parameter in parameters:
        if parameter.name in SUPPLIED:
            continue
        name = "in" if parameter.name == "u" else parameter.name
        types, port = _unpack(hints.get(parameter.name))
        if parameter.kind is parameter.VAR_KEYWORD:
            # A port that it receives must not take the place of an argument of the same name.
            arguments |= {each.name: f"{each.name}.in" for each in parameters if each.name in SUPPLIED}
            streams |= {"**"} if Stream in types else set()
            continue
        arguments[name] = parameter.name
        ports[name] = replace(port, optional=parameter.default is not parameter.empty)
        if Stream in types:
            streams.add(name)
    return Signature(
        supplied=SUPPLIED.intersection(parameter.name for parameter in parameters),
        arguments=arguments,
        ports=ports,
        streams=frozenset(streams),
        takes_all_inputs=any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters),
        returns=hints.get("return"),
    )


@lru_cache(MOST_CLASSES_KEPT)
def declared_inputs(block_type: type) -> Mapping[str, Port]:
    """The input ports that a class's methods name, in order of first mention."""
    ports: dict[str, Port] = {}
    for method in METHODS:
        for name, port in signature(block_type, method).ports.items():
            known = ports.get(name, port)
            described = known if replace(known, optional=False) != Port() else port
            ports[name] = replace(described, optional=known.optional and port.optional)
    return ports


@lru_cache(MOST_CLASSES_KEPT)
def declared_outputs(block_type: type) -> Mapping[str, Port]:
    """One port for each field of the named tuple that `output` returns, else the one port `out`."""
    if not hasattr(block_type, "output"):
        return {}
    returns = signature(block_type, "output").returns
    if get_origin(returns) is not Annotated and hasattr(returns, "_fields"):
        hints = get_type_hints(returns, include_extras=True)
        return {name: _unpack(hints.get(name))[1] for name in returns._fields}
    return {"out": _unpack(returns)[1]}

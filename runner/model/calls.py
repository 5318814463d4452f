"""Calling a block's methods by the names of their arguments, on stand-ins or on numbers."""

from collections.abc import Callable, Mapping
from typing import Any

from ...blocks import Block
from ...blocks.ports import signature


def call_method(block: Block, method: str, supply: Callable[[str], Any], inputs: Mapping[str, Any]) -> Any:
    """Call one of a block's methods with the arguments that it names."""
    return getattr(block, method)(**method_arguments(block, method, supply, inputs))


def method_arguments(
    block: Block, method: str, supply: Callable[[str], Any], inputs: Mapping[str, Any]
) -> dict[str, Any]:
    asks = signature(type(block), method)
    arguments = {name: supply(name) for name in asks.supplied}
    for port, value in inputs.items():
        if port in asks.arguments or asks.takes_all_inputs:
            arguments[asks.arguments.get(port, port)] = value
    return arguments


def split_outputs(result: Any, ports: Any) -> list[Any]:
    """What `output` returned, as a value for each port."""
    if result is None:
        raise ValueError("its output method returns nothing")
    if isinstance(result, Mapping):
        return [result[port] for port in ports]
    if hasattr(result, "_fields") and list(ports) == ["out"] and result._fields != ("out",):
        raise ValueError(f"to give it several outputs, annotate output() with `-> {type(result).__name__}`")
    if len(ports) == 1 and not hasattr(result, "_fields"):
        return [result]
    if not isinstance(result, tuple) or len(result) != len(ports):
        raise ValueError(f"its output method must return {', '.join(ports)}")
    return list(result)

"""A block type's documentation, ports and parameters, read from its class."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import pairwise
from textwrap import dedent
from typing import Any, NamedTuple, get_args

import numpy as np
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from ....blocks import Block, Port
from ....blocks.ports import METHODS, declared_inputs, declared_outputs, signature
from ..declarations import BOUNDS, is_declaration
from ..documents import Document
from ..yaml_text import one_line

_BY_PARAMETERS = "as its parameters say"
_WORDS = {"integer": "whole number", "boolean": "true or false", "string": "text", "object": "mapping"}


class Parameter(NamedTuple):
    name: str
    takes: str
    default: str
    """Empty if there is no value to show, and "required" if one must be given."""
    meaning: str


class Entry(NamedTuple):
    name: str
    text: str
    facts: dict[str, str]
    """Its inputs, outputs and presets."""
    parameters: list[Parameter]


class _Tolerant(GenerateJsonSchema):
    """Leaves out what JSON cannot hold: defaults, which may be infinite or arrays, and types from other libraries."""

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {}


def checked_schema(model: type[BaseModel], ref_template: str = "{model}") -> dict[str, Any]:
    """The JSON Schema of the parameters as they are checked, once expressions have been computed."""
    return model.model_json_schema(ref_template=ref_template, schema_generator=_Tolerant)


@cache
def _docstrings(owner: type) -> Mapping[str, str]:
    """The text under each field in one class's body. Python itself discards it."""
    try:
        body: Any = ast.parse(dedent(inspect.getsource(owner))).body[0]
    except (OSError, TypeError, SyntaxError):
        return {}
    found = {}
    for pair in pairwise(body.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str() as text)):
                found[name] = " ".join(text.split())
    return found


def meaning(model: type[BaseModel], name: str) -> str:
    owners = [each for each in model.__mro__ if name in inspect.get_annotations(each)]
    texts = [model.model_fields[name].description, *(_docstrings(each).get(name) for each in owners)]
    return next(filter(None, texts), "")


def _written(value: Any) -> str:
    """A value as it would stand in a diagram."""
    if isinstance(value, list | tuple) or np.ndim(value):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and not value.isidentifier():
        return f'"{value}"'
    return f"{value:.6g}" if isinstance(value, float) else str(getattr(value, "text", value))


def default_text(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True, validated_data={})
    return "" if value is None or isinstance(value, dict | BaseModel) or np.size(value) == 0 else _written(value)


def _takes(schema: Mapping[str, Any]) -> list[str]:
    kind = schema.get("type")
    if "anyOf" in schema:
        return list(dict.fromkeys(words for each in schema["anyOf"] for words in _takes(each)))
    if "enum" in schema or "const" in schema:
        return [f"`{_written(choice)}`" for choice in schema.get("enum") or [schema["const"]]]
    if kind == "array":
        return ["matrix" if schema.get("items", {}).get("type") == "array" else "list"]
    if isinstance(kind, list):
        return ["formula"]
    if kind is None:
        return ["mapping" if "$ref" in schema else "anything"]
    return [] if kind == "null" else ["file" if schema.get("format") == "path" else _WORDS.get(kind, "number")]


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from models_in(part)


def _parameters(model: type[BaseModel], prefix: str = "", outer: tuple[type, ...] = ()) -> Iterator[Parameter]:
    """Its own before those that it inherits, each followed by the keys of any mapping that it takes."""
    schema = checked_schema(model)
    properties = schema.get("properties") or schema.get("$defs", {}).get(model.__name__, {}).get("properties", {})
    names = [name for owner in model.__mro__ for name in inspect.get_annotations(owner) if name in model.model_fields]
    for name in dict.fromkeys(names):
        field = model.model_fields[name]
        yield Parameter(prefix + name, ", ".join(_takes(properties[name])), default_text(field), meaning(model, name))
        for inner in models_in(field.annotation):
            if inner not in (model, *outer):
                yield from _parameters(inner, f"{prefix}{name}.", (model, *outer))


def _port(name: str, port: Port) -> str:
    details = ", ".join(str(each) for each in (port.size, port.unit, port.optional and "optional") if each)
    return f"`{name}` ({details})" if details else f"`{name}`"


def _ports(kind: type[Block], method: str, declared: Mapping[str, Port], are_open: bool) -> str:
    ports = {} if are_open and method == "output_ports" else dict(declared)
    # Ports that depend on parameters are shown as at the defaults, where the block can tell from those alone.
    blanks = {name: "" for name, field in kind.model_fields.items() if field.is_required()}
    with suppress(Exception):
        usual = getattr(kind.model_construct(None, **blanks), method)()
        ports = {name: Port(optional=port.optional) if blanks else port for name, port in usual.items()} | ports
    listed = ", ".join(map(_port, ports, ports.values()))
    if are_open:
        return f"{listed}, or {_BY_PARAMETERS}" if listed else _BY_PARAMETERS
    return listed or "none"


def describe(name: str, kind: type[Block]) -> Entry:
    returns = signature(kind, "output").returns
    names_outputs = getattr(returns, "__origin__", returns) in (dict, Mapping)
    names_inputs = any(signature(kind, method).takes_all_inputs for method in METHODS)
    facts = {
        "Inputs": _ports(kind, "input_ports", declared_inputs(kind), names_inputs),
        "Outputs": _ports(kind, "output_ports", declared_outputs(kind), names_outputs),
    }
    if kind.presets:
        facts["Presets"] = ", ".join(f"`{preset}`" for preset in kind.presets)
    return Entry(name, inspect.cleandoc(kind.__doc__ or ""), facts, list(_parameters(kind)))


def _declared(name: str, raw: Any) -> Parameter:
    if not is_declaration(raw):
        return Parameter(name, "", one_line(raw), "")
    facts = [raw.get("unit"), *(f"{words} {one_line(raw[key])}" for key, (words, _) in BOUNDS.items() if key in raw)]
    default = one_line(raw["default"]) if "default" in raw else "required"
    meaning = " ".join(str(raw.get("description") or "").split())
    return Parameter(name, ", ".join(str(each) for each in facts if each), default, meaning)


def describe_subsystem(document: Document) -> Entry:
    text = "\n\n".join(str(document.tree[key]).strip() for key in ("title", "description") if key in document.tree)
    facts = {key.title(): ", ".join(map(str, document.section(key))) or "none" for key in ("inputs", "outputs")}
    return Entry(document.file.name, text, facts, [_declared(*each) for each in document.section("parameters").items()])

"""The JSON Schema of a diagram or a subsystem, with which editors complete and check what is typed."""

from collections.abc import Mapping
from typing import Any, get_args

from pydantic import BaseModel

from ....blocks import Block
from ..declarations import BOUNDS
from ..documents import COPIES_KEY, COPY_KEYS, SECTIONS, SHARED_KEY, SOLVER_NAMES, START_KEY, TIME_KEYS
from ..parameter_files import LAYOUTS, REFERENCE_KEYS
from .catalog import checked_schema, default_text, meaning, models_in

Schema = dict[str, Any]

_JSON_TYPES = {int: "integer", float: "number", str: "string", list: "array", dict: "object"}
_EXPRESSION = {"type": "string"}
_FROM_FILE = {"$ref": "#/definitions/from-file"}
_PARAMETER = {"type": "string", "pattern": r"\$"}
_SUBSYSTEM = {"type": "string", "pattern": r"\.[yY][aA]?[mM][lL]$"}


def _as_written(schema: Schema) -> Schema:
    """What a file may hold for a value: text too, which is an expression or stands for a parameter."""
    schema = {key: value for key, value in schema.items() if key != "title"}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _as_written(schema[key])
    for key in ("anyOf", "oneOf", "prefixItems"):
        if key in schema:
            schema["anyOf" if key == "oneOf" else key] = list(map(_as_written, schema.pop(key)))
    if schema.get("type") == "string":
        return {"anyOf": [schema, _PARAMETER if "enum" in schema or "const" in schema else {"type": "number"}]}
    return schema if "anyOf" in schema or schema.get("type") == "null" else {"anyOf": [schema, _EXPRESSION, _FROM_FILE]}


def _keys(model: type[BaseModel], checked: Schema) -> Schema:
    """The schema of a block's parameters, or of a mapping among them."""
    properties = {}
    for name, each in checked.get("properties", {}).items():
        default = default_text(model.model_fields[name])
        usual = f" Default: {default}." if default not in ("", "required") else ""
        properties[name] = _as_written(each) | {"description": (meaning(model, name) + usual).strip()}
    return checked | {"properties": properties}


def _nested(model: type[BaseModel], found: dict[str, type[BaseModel]]) -> dict[str, type[BaseModel]]:
    for inner in (each for field in model.model_fields.values() for each in models_in(field.annotation)):
        if inner.__name__ not in found:
            found[inner.__name__] = inner
            _nested(inner, found)
    return found


def _definitions(name: str, kind: type[Block]) -> Schema:
    """Those of one type and of the mappings that it takes."""
    checked, nested = checked_schema(kind, f"#/definitions/{name}.{{model}}"), _nested(kind, {})
    inner = checked.pop("$defs", {})
    own = _keys(kind, checked)
    own["properties"] |= {"type": {}, START_KEY: {"description": "All the numbers of its state at t = 0."}}
    own["properties"] = dict.fromkeys(COPY_KEYS, True) | own["properties"]
    if kind.presets:
        own["properties"]["preset"]["anyOf"] = [{"enum": [*kind.presets, None]}, _PARAMETER]
        own |= {"if": {"required": ["preset"]}, "else": {"required": own.pop("required", [])}}
    return {name: own} | {
        f"{name}.{key}": _keys(nested[key], each) if key in nested else each for key, each in inner.items()
    }


def _from_file() -> Schema:
    properties: Schema = {key: {"description": words} for key, words in REFERENCE_KEYS.items()}
    properties["layout"] |= {"anyOf": [{"enum": list(LAYOUTS)}, _PARAMETER]}
    return {"type": "object", "required": ["from"], "properties": properties, "additionalProperties": False}


def _parameter() -> Schema:
    """Any value will do, so this only lets an editor offer the keys."""
    keys = {
        "default": "The value unless another is given. Left out, one must be.",
        "unit": "For the reader. Nothing is converted.",
        "description": "What the parameter means.",
        **{key: f"The value must be {words} this." for key, (words, _) in BOUNDS.items()},
        **REFERENCE_KEYS,
    }
    return {"properties": {key: {"description": words} for key, words in keys.items()}}


def _copy_keys() -> Schema:
    """A parameter may have one of these names, so a value is only offered and never refused."""
    usual = {COPIES_KEY: [10], SHARED_KEY: [["in"]]}
    return {key: {"description": words, "examples": usual[key]} for key, words in COPY_KEYS.items()}


def _sections() -> Schema:
    sections = {
        name: {"type": [*(_JSON_TYPES[each] for each in get_args(kind) or [kind]), "null"], "description": words}
        for name, (kind, words) in SECTIONS.items()
    }
    time: Schema = {key: _as_written({"type": "number", "minimum": 0}) for key in TIME_KEYS}
    time["solver"] = {"anyOf": [{"enum": list(SOLVER_NAMES)}, _EXPRESSION]}
    sections["time"] |= {"properties": time, "additionalProperties": False}
    sections["parameters"] |= {"additionalProperties": _parameter()}
    sections["connections"] |= {"items": {"type": "string", "pattern": "->"}}
    for name in ("python", "inputs", "record"):
        sections[name] |= {"items": {"type": "string"}}
    for name in ("outputs", "report"):
        sections[name] |= {"additionalProperties": {"type": "string"}}
    return sections


def diagram_schema(types: Mapping[str, type[Block]]) -> Schema:
    known = {"anyOf": [{"enum": list(types)}, _PARAMETER, _SUBSYSTEM]}
    block = {
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"anyOf": [{"enum": list(types)}, {"type": "string"}]}} | _copy_keys(),
        "allOf": [
            {
                "if": {"required": ["type"], "properties": {"type": {"const": name}}},
                "then": {"$ref": f"#/definitions/{name}"},
            }
            for name in types
        ],
    }
    sections = _sections()
    sections["blocks"] |= {"additionalProperties": block}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A seablocks diagram or subsystem",
        "type": "object",
        "properties": sections,
        "additionalProperties": False,
        # Any name may be a type in a file that has Python of its own or, as a subsystem, may inherit some.
        "if": {"anyOf": [{"required": [key]} for key in ("python", "inputs", "outputs")]},
        "else": {"properties": {"blocks": {"additionalProperties": {"properties": {"type": known}}}}},
        "definitions": {key: each for name, kind in types.items() for key, each in _definitions(name, kind).items()}
        | {"from-file": _from_file()},
    }

"""Python values as YAML that reads back the same under the 1.2 scalar rules, laid out as a person would."""

import json
import re
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePath
from typing import Any

import yaml

from ...common.arrays import plain
from ..errors import UsageError
from .yaml_tree import scalar

_TAG = "tag:yaml.org,2002:"


def _node(value: Any, depth: int, path_text: Callable[[Any], str]) -> yaml.Node:
    value = plain(value)
    if isinstance(value, complex):
        value = f"{value.real!r}{value.imag:+}j" if value.imag else value.real
    if isinstance(value, str | PurePath):
        text = value if isinstance(value, str) else path_text(value)
        return yaml.ScalarNode(_TAG + "str", text, style=None if scalar(text) is text else '"')
    if value is None or isinstance(value, int | float):
        return yaml.representer.SafeRepresenter().represent_data(value)
    # The file and its sections take a line for each entry, and anything deeper goes on one line.
    if isinstance(value, Mapping):
        pairs = [(_node(str(key), 0, path_text), _node(item, depth + 1, path_text)) for key, item in value.items()]
        return yaml.MappingNode(_TAG + "map", pairs, flow_style=depth > 1)
    if isinstance(value, list | tuple | range):
        return yaml.SequenceNode(
            _TAG + "seq", [_node(item, depth + 1, path_text) for item in value], flow_style=depth > 1
        )
    raise UsageError(f"A diagram holds numbers, text, paths, lists and mappings, and {value!r:.80} is none of these.")


def to_yaml(tree: Mapping[str, Any], path_text: Callable[[Any], str] = str) -> str:
    return yaml.serialize(_node(tree, 0, path_text), Dumper=yaml.SafeDumper, width=sys.maxsize, allow_unicode=True)


def one_line(value: Any, single_quotes: bool = False) -> str:
    """A value as it would be typed after a key, in a list or for `--set`."""
    value, line = plain(value), partial(one_line, single_quotes=single_quotes)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(line, value))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{line(key)}: {line(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("inf", ".inf").replace("nan", ".nan")
    if isinstance(value, str) and scalar(value) == value and re.fullmatch(r"[\w./\\][\w./\\-]*", value):
        return value
    if isinstance(value, str) and single_quotes and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    return json.dumps(value, ensure_ascii=False)

"""What each of a block's fields accepts, which decides how the value in a file is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from ....blocks import Formula, Numbers
from ....blocks.ports import MOST_CLASSES_KEPT


@dataclass
class Kind:
    """What a field's annotation accepts, as far as reading a value for it goes."""

    number: bool = False
    whole: bool = False
    flag: bool = False
    text: bool = False
    path: bool = False
    formula: bool = False
    items: "Kind | None" = None
    values: "Kind | None" = None
    fields: "Mapping[str, Kind] | None" = None

    def of_entry(self, key: str) -> "Kind":
        return (self.fields or {}).get(key) or self.values or Kind()

    def holds_paths(self) -> bool:
        inner = [self.items, self.values, *(self.fields or {}).values()]
        return self.path or any(each.holds_paths() for each in inner if each)

    def including(self, annotation: Any) -> "Kind":
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated and any(isinstance(argument, Numbers) for argument in arguments):
            self.number = True
        elif origin in (Annotated, Union, UnionType):
            for argument in arguments[:1] if origin is Annotated else arguments:
                self.including(argument)
        elif origin is Literal:
            for argument in arguments:
                self.including(type(argument))
        elif origin in (list, tuple, set, frozenset, Sequence):
            self.items = self.items or Kind()
            for argument in arguments:
                self.items.including(argument)
        elif origin in (dict, Mapping):
            self.values = (self.values or Kind()).including(arguments[1])
        elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
            self.fields = field_kinds(annotation)
        elif annotation is Any:
            self.number = self.text = self.whole = self.flag = True
        elif annotation is not NoneType:
            self.number |= annotation in (int, float)
            self.whole |= annotation is int
            self.flag |= annotation is bool
            self.text |= annotation is str
            self.path |= annotation is Path
            self.formula |= annotation is Formula
        return self


@lru_cache(MOST_CLASSES_KEPT)
def field_kinds(model: type[BaseModel]) -> Mapping[str, Kind]:
    return {name: Kind().including(info.rebuild_annotation()) for name, info in model.model_fields.items()}

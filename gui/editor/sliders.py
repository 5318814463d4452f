"""What the inspector adds to a numeric field: its computed value, and the button and ranges of its sliders."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from textwrap import shorten
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from ...runner import UsageError
from ...runner.document.editing import Edits
from ...runner.scope_layout import write_slider
from ...runner.scope_layout.entries import entry_values
from ..widgets import number_text
from .fields import Field
from .gestures import MOST_OFFERED
from .values import typed_value, value_text
from .workspace import Workspace


def _numbers(name: str, value: Any) -> Iterator[tuple[str, float]]:
    """Each number of a value, under the name that its slider would have."""
    if isinstance(value, np.ndarray | list):
        for index, each in enumerate(value):
            yield from _numbers(f"{name}[{index}]", each)
    elif isinstance(value, float | int) and not isinstance(value, bool):
        yield name, float(value)


class Sliders:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._session = workspace, workspace.session

    def fields(self, field: Field, name: str, value: Any = None) -> Iterator[Field]:
        """A parameter's field, with a slider's button if it holds numbers, and then its sliders' ranges."""
        diagram = self._session.diagram
        if value is None and diagram:
            with suppress(UsageError):
                value = diagram.planner.plan(diagram.overrides(None)).parameter(name, diagram.overrides(None))
        parts = entry_values(diagram, name) if value is None and diagram else {name: value}
        numbers = dict(islice((pair for part in parts.items() for pair in _numbers(*part)), 2 * MOST_OFFERED))
        if not numbers or isinstance(value, list):  # A block's list, such as of indices, shapes the diagram.
            yield field
            return
        if isinstance(value, float | int | np.ndarray) and re.search(r"[a-df-zA-DF-Z*/]", field.text):
            field = field._replace(note=f"= {shorten(number_text(value, 6), 60, placeholder='…')}   {field.note}")
        shown = {each: reach for each, reach in self._session.layout.sliders.items() if each.partition("[")[0] in parts}
        yield field._replace(slide=partial(self._choose, name, numbers), has_slider=bool(shown))
        for each, reach in shown.items():
            title = f"    slider {each.removeprefix(name).lstrip('.')}".rstrip()
            text = value_text([*reach[:2], *filter(None, reach[2:])])
            yield Field(title, text, partial(self._set_range, each), "[lowest, highest]")

    def _choose(self, name: str, numbers: Mapping[str, float], button: QWidget) -> None:
        if name in numbers:
            return self._toggle(name, numbers[name])
        menu = QMenu(button)
        for each, value in numbers.items():
            action = menu.addAction(f"{each} = {value:g}", partial(self._toggle, each, value))
            action.setCheckable(True)
            action.setChecked(each in self._session.layout.sliders)
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _toggle(self, name: str, value: float) -> None:
        if name in self._session.layout.sliders:
            self._write(name, None)
        elif np.isfinite(value):
            self._write(name, value)
        else:
            self._workspace.remarked.emit(f"Give {name} a finite value first.")

    def _set_range(self, name: str, text: str) -> None:
        self._write(name, 1.0 if text else None, typed_value(text))

    def _write(self, name: str, value: float | None, reach: Any = None) -> None:
        def change(edits: Edits) -> None:
            with edits.draft.editing(f"slider {name}") as open_file:
                text = open_file(edits.draft.file)
                write_slider(text, self._session.layout.sliders, name, value)
                if reach:
                    text.set(("scope", "sliders", name), reach)

        self._workspace.edit(change)

"""What made a result."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any


@cache
def installed_version() -> str:
    from importlib.metadata import version

    return version("seablocks")


class _InstalledUnlessGiven:
    """A field that looks the version up when it is read: importing importlib.metadata outlasts a short run."""

    def __get__(self, instance: object, owner: type | None = None) -> str:
        return "" if instance is None else vars(instance)["version"] or installed_version()

    def __set__(self, instance: object, value: str) -> None:
        vars(instance)["version"] = value


@dataclass
class Provenance:
    """All that is needed to repeat a run."""

    diagram: str = ""  # The file's name.
    title: str = ""
    sources: dict[str, str] = field(default_factory=dict)  # The text of the diagram, subsystems and own blocks.
    parameters: dict[str, Any] = field(default_factory=dict)
    overrides: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    run: int = 0
    step: float = 0.0
    changes: list[tuple[float, str, Any]] = field(default_factory=list)  # Time, name and value set while running.
    version: _InstalledUnlessGiven = _InstalledUnlessGiven()

"""The signals and times that a user names to a design tool."""

from collections.abc import Sequence
from typing import NamedTuple

from ...common.arrays import element_names
from ..errors import UsageError
from ..ir.nodes import Node
from ..model.clocks import to_ticks
from ..model.model import Model
from ..model.reading.instances import Instance, Tap

Names = str | Sequence[str]


class Signals(NamedTuple):
    """Some named signals, number by number."""

    names: list[str]
    wires: list[Node]
    taps: list[Tap]


def upstream(instances: Sequence[Instance]) -> list[Instance]:
    """Some blocks and all that feed them, the nearest first."""
    found, seen = list(instances), set(instances)
    for instance in found:
        fresh = [each for each in dict.fromkeys(tap.instance for tap in instance.sources.values()) if each not in seen]
        found += fresh
        seen.update(fresh)
    return found


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def find_signals(model: Model, texts: Names) -> Signals:
    found = Signals([], [], [])
    for text in listed(texts):
        ((name, tap),) = model.find(text).items()
        value = model.widths.signal(tap)
        found.names.extend(element_names(name, value.shape))
        found.wires.extend(value.items)
        found.taps.extend([tap] * value.size)
    return found


def tick_at(model: Model, time: float) -> int:
    try:
        return to_ticks(time, model.time.step, "the time")
    except (ValueError, TypeError, OverflowError) as error:
        cause = str(error) if isinstance(time, int | float) and time > 0 else "the time must be zero or more seconds"
        raise UsageError(f"{cause[0].upper()}{cause[1:]}.") from None

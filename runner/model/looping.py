"""Whether copies that were traced once, as a loop, mean the same as they do one by one."""

from collections.abc import Iterable

from ..errors import Problem
from .memory import MOST_REMEMBERED
from .order import Stage, blocks_of
from .reading.copies import EACH, Deal, Gather, NoLoop
from .reading.instances import Instance
from .widths import Widths


def is_looped(instance: Instance) -> bool:
    return EACH in instance.path


def check_loop(widths: Widths, order: Iterable[Stage], solver: str) -> None:
    """Raises `NoLoop` unless each copy can take its step by itself."""
    equations = widths.equations
    if any(is_looped(instance) and each.python_shapes is not None for instance, each in equations.items()):
        raise NoLoop
    for circle in (circle for stage in order for circle in stage.circles):
        if circle.unknowns and (solver == "auto" or any(map(is_looped, blocks_of(circle)))):
            raise NoLoop
    stepped = [instance for instance, each in equations.items() if each.slopes is not None or each.histories]
    # A solver keeps one list of events, and `auto` one of everything.
    listed = stepped if solver == "auto" else [each for each in stepped if equations[each].events]
    if len(set(map(is_looped, listed))) > 1:
        raise NoLoop
    for instance in _felt_between_ticks(stepped, widths):
        if isinstance(instance.block, Gather) or (solver == "auto" and _deals_entries(instance, widths)):
            raise NoLoop


def _deals_entries(instance: Instance, widths: Widths) -> bool:
    """Each copy's solver would compute the entries of all the others too."""
    return isinstance(instance.block, Deal) and any(widths.signal(tap).size > 1 for tap in instance.sources.values())


def _felt_between_ticks(stepped: list[Instance], widths: Widths) -> list[Instance]:
    found, seen = list(stepped), set(stepped)
    for instance in found:
        taps = instance.sources.values()
        fresh = {tap.instance: None for tap in taps if tap.instance not in seen and widths.rates.moves(tap)}
        found += fresh
        seen.update(fresh)
    return found


def memory_problems(widths: Widths, count: int) -> list[Problem]:
    looped = {instance: each for instance, each in widths.equations.items() if is_looped(instance)}
    numbers = sum(size for ring, size in widths.counters.rings.items() if EACH in str(ring))
    if (numbers + sum(len(each.state) for each in looped.values())) * count <= MOST_REMEMBERED:
        return []
    cause = f"the {count:,} copies would remember more than the limit of {MOST_REMEMBERED:,} numbers in all"
    return [Problem(next(iter(looped)).place, cause, "Use fewer, or shorten their delays and windows.")]

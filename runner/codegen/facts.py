"""What a run must know of its blocks once their graphs are gone. Copies in a loop are listed one by one."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from ..errors import Place
from ..model.model import Model
from ..model.reading.copies import numbered
from ..model.system import System
from ..solvers.handover import Advance
from .cell_names import paths_of

_UNSOLVED = "the algebraic loop has no solution, or none near its last one,"


class BlockFacts(NamedTuple):
    """What a run must know of a block, to say why it ended and to hand out its state."""

    place: Place
    is_continuous: bool
    holds_nan: bool
    stop_failure: str | None
    state_mark: tuple[float, ...] = ()


class PythonFacts(NamedTuple):
    place: Place
    period: float | None
    inputs: Mapping[str, tuple[int, ...]]
    outputs: Mapping[str, tuple[int, ...]]


class Suspect(NamedTuple):
    path: str
    place: Place


def block_facts(system: System) -> dict[str, BlockFacts]:
    """Of the blocks that have a state or can stop the run, and of the algebraic loops."""
    found = {}
    for instance, each in system.model.widths.equations.items():
        if each.state or each.stop != 0.0:
            block, is_continuous = instance.block, each.slopes is not None
            facts = BlockFacts(instance.place, is_continuous, block.holds_nan, block.stop_failure(), block.state_mark)
            found |= dict.fromkeys(paths_of(instance.path, system.model), facts)
    return found | {loop.name: BlockFacts(loop.blocks[0].place, False, False, _UNSOLVED) for loop in system.loops}


def stoppers_of(system: System) -> list[str]:
    blocks = [instance.path for instance, each in system.model.widths.equations.items() if each.stop != 0.0]
    return [path for each in blocks for path in paths_of(each, system.model)] + [loop.name for loop in system.loops]


def python_facts(model: Model) -> dict[str, PythonFacts]:
    found = {}
    for instance, each in model.widths.equations.items():
        if each.python_shapes is not None:
            period = model.rates.seconds(model.rates.blocks[instance])
            outputs = {port: value.shape for port, value in each.outputs.items()}
            found[instance.path] = PythonFacts(instance.place, period, each.python_shapes, outputs)
    return found


def suspects_of(advance: Advance, cells: Mapping[Hashable, slice]) -> dict[str, list[Suspect]]:
    """Where each copy has a solver of its own, those of one solver after another."""
    if not advance.suspects:
        return {}
    failures = cells["solver", "failure"]
    solvers = range(failures.stop - failures.start)
    return {
        kind: [Suspect(numbered(each.path, copy), each.place) for copy in solvers for each in own]
        for kind, own in advance.suspects._asdict().items()
    }

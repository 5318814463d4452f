"""A whole diagram at one instant, as CasADi expressions of one long state vector."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import casadi as ca
import numpy as np
from scipy.sparse.csgraph import connected_components

from ...common.arrays import element_names
from ..errors import DiagramError, Place, UsageError, mistake
from ..ir.nodes import Node, Variable
from ..model.clocks import to_ticks
from ..model.memory import STAGE, TICK
from ..model.model import Model
from ..model.reading.instances import Instance, Tap
from .frozen import FrozenBlock, Past, Untreatable
from .symbolic import Translator, check_size, column, dependence, has_slope

Names = str | Sequence[str]


class State(NamedTuple):
    """One number that the diagram remembers: part of a block's state, or a signal's past."""

    node: Node
    name: str
    owner: FrozenBlock
    past: Past | None = None

    @property
    def seconds(self) -> float:
        """The time between its jumps. Any will do where they are uneven, since they are zero when it is steady."""
        rates = self.owner.rates
        return rates.seconds(self.owner.rate) or rates.step


class Signals(NamedTuple):
    """Some named signals, number by number."""

    names: list[str]
    wires: list[Node]
    taps: list[Tap]


class Motion(NamedTuple):
    """How the state changes."""

    flow: Any
    """Its derivative."""
    jump: Any
    """Its value after a sample."""
    translate: Translator


def reached(links: Any, seeds: Any) -> np.ndarray:
    """Which variables the seeds lead to, where entry (i, j) leads from j to i."""
    found = np.zeros(links.shape[0], dtype=bool)
    found[seeds] = True
    while ((wider := found | (links @ found != 0)) != found).any():
        found = wider
    return found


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


class Dynamics:
    """The `free` overrides stay symbols. A block that cannot be treated puts out NaN, and is listed in `opaque`."""

    def __init__(self, model: Model, overrides: Mapping[str, Any], time: float, free: Sequence[str] = ()) -> None:
        self.model, self.overrides, self.tick = model, overrides, tick_at(model, time)
        self.blocks: dict[Instance, FrozenBlock] = {}
        self.opaque: dict[Instance, str] = {}
        self.states: list[State] = []
        for instance in model.instances:
            try:
                self._add(FrozenBlock(instance, model))
            except Untreatable as reason:
                self.opaque[instance] = str(reason)
        self.x = ca.SX.sym("x", len(self.states))
        self._free = {name: ca.SX.sym(name, np.size(overrides[name])) for name in free}
        self.free = column(self._free.values())

    def _add(self, block: FrozenBlock) -> None:
        equations = block.equations
        outputs = [item for value in equations.outputs.values() for item in value.items]
        check_size([*outputs, *(equations.updated or ()), *(equations.slopes or ())])
        self.blocks[block.instance] = block
        self.states += [State(*pair, block) for pair in zip(equations.state, block.state_names(), strict=True)]
        self.states += [State(past.symbol, f"{block.instance.path}.past", block, past) for past in block.pasts]

    def _leaf(self, node: Node) -> Any:
        if node is TICK or node is STAGE:
            return float(self.tick) if node is TICK else 0.0
        cells, index = node.data
        if not isinstance(cells, Variable):  # the only other memory is a log's count of earlier rows
            return float(int(cells.key[1].samples(self.tick - 1)))
        if cells.name in self._free:
            return self._free[cells.name][index]
        return float(np.ravel(self.overrides[cells.name])[index])

    def translator(self, x: Any = None, wires: Mapping[Node, Any] | None = None, limits: bool = True) -> Translator:
        symbols = ca.vertsplit(self.x if x is None else x) if self.states else []
        known = {state.node: symbol for state, symbol in zip(self.states, symbols, strict=True)}
        return Translator({**known, **(wires or {})}, self._leaf, limits)

    def output(self, instance: Instance, port: str, translate: Translator) -> list[Any]:
        if instance in self.opaque:  # for all that is known, it depends on every state
            return [ca.sum1(self.x) + np.nan] * self.model.widths.wires[instance, port].size
        return translate(self.blocks[instance].equations.outputs[port].items)

    def joined(self, limits: bool = True) -> Motion:
        """The motion, with every wire replaced by what drives it."""
        translate = self.translator(limits=limits)
        for output in self.model.order:
            wires = self.model.widths.wires[output].items
            translate.known.update(zip(wires, self.output(*output, translate), strict=True))
        return self.motion(translate)

    def motion(self, translate: Translator) -> Motion:
        flow, jump = [], []
        for block in self.blocks.values():
            equations = block.equations
            flow += translate(equations.slopes or [0.0] * len(equations.state)) + [0.0] * len(block.pasts)
            jump += translate([*(equations.updated or equations.state), *(past.source for past in block.pasts)])
        return Motion(column(flow), column(jump), translate)

    def constrained(self, x: Any, limits: bool = True) -> Any:
        """A state as the blocks correct it after a step: within its limits, and each quaternion of unit length."""
        values = []
        for block in self.blocks.values():
            values += [*(block.equations.constrained or block.equations.state), *(past.symbol for past in block.pasts)]
        return column(self.translator(x, limits=limits)(values))

    def rate(self, motion: Motion, limits: bool = True) -> Any:
        """How fast each state changes on average, in flow and jumps together, as far as its limits let it."""
        step = self.model.time.step
        rate = motion.flow + (motion.jump - self.x) / ca.DM([state.seconds for state in self.states])
        ahead = self.x + step * rate
        return rate + (self.constrained(ahead, limits) - ahead) / step

    def function(self, *values: Any) -> Any:
        """Some expressions as a function of the state, at the present values of the free parameters."""
        function = ca.Function("values", [self.x, self.free], list(values))
        return lambda x: function(x, self.present)

    @property
    def present(self) -> np.ndarray:
        return np.hstack([[], *(np.ravel(self.overrides[name]) for name in self._free)])

    def start(self, motion: Motion, given: Mapping[str, np.ndarray] | None = None) -> np.ndarray:
        """The initial state, or else each block's `given` one."""
        values = []
        for instance, block in self.blocks.items():
            own = (given or {}).get(instance.path) if block.has_own_state else None
            values += block.initial if own is None else own.tolist()
            values += [past.initial for past in block.pasts]
        return self.function(column(motion.translate(values)))(0).full().ravel()

    def settled(self, motion: Motion, x: np.ndarray) -> np.ndarray:
        """A state in which whatever only remembers recent samples remembers the present ones.

        Before its first sample a PID has no last measurement, and so no derivative action.
        """
        uses = dependence(motion.jump, self.x)
        groups = connected_components(uses, connection="strong")[1]
        forgets = (np.bincount(groups)[groups] == 1) & (uses.diagonal() == 0)
        next_sample = self.function(motion.jump + motion.flow * ca.DM([state.seconds for state in self.states]))
        for _ in range(forgets.sum()):
            x, before = np.where(forgets, next_sample(x).full().ravel(), x), x
            if np.array_equal(x, before, equal_nan=True):
                break
        return x

    def bystanders(self, rate: Any, x: np.ndarray) -> np.ndarray:
        """The states that never settle and are no part of the dynamics: those of sampled sources and running scores."""
        is_sampled = np.array([state.owner.is_discrete for state in self.states], dtype=bool)
        is_source = np.array([not state.owner.inputs for state in self.states], dtype=bool)
        is_count = is_sampled & (self.function(rate)(x).full().ravel() != 0)
        if rows := np.flatnonzero(is_count).tolist():  # a count moves, and nothing steers it
            is_count[rows] = ~has_slope(rate[rows], ca.vertcat(self.x, self.free)).any(axis=1)
        owners = np.array([id(state.owner) for state in self.states])
        uses, same_block = dependence(rate, self.x), owners == owners[:, None]
        # A score is a block that counts, or waits with NaN for something to happen, and that drives no other's state.
        drives = same_block @ (uses & ~same_block).any(axis=0)
        is_score = same_block @ (is_count | (is_sampled & np.isnan(x))) & ~drives
        return (is_sampled & is_source) | is_score | reached(uses & same_block, is_count)

    def refusal(self, cause: str, fix: str = "") -> DiagramError:
        return mistake(Place(self.model.document.file), cause, fix)

    def opaque_behind(self, instances: Sequence[Instance]) -> Instance | None:
        """A block that cannot be treated, among these or upstream of them."""
        return next((each for each in upstream(instances) if each in self.opaque), None)

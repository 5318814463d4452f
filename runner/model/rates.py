"""When each block runs: timing rules 1, 3 and 5."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...blocks import Playback, Surroundings, Track
from ...blocks.block import AnyBlock
from ..errors import DiagramError, Problem
from .clocks import CONSTANT, CONTINUOUS, EVERY_TICK, Listed, Rate, first_ticks_from, merged, periodic, to_ticks
from .graphs import groups_in_order, is_circle
from .reading.gates import trigger_of
from .reading.instances import Instance, Tap
from .reading.variables import differs_by_row
from .recordings import first_moments, fusing


@dataclass
class Rates:
    step: float
    problems: list[Problem]
    solver: str
    blocks: dict[Instance, Rate] = field(default_factory=dict)
    tracks: dict[Instance, Mapping[str, Track]] = field(default_factory=dict)
    _logs: dict[tuple[Instance, str], Rate] = field(default_factory=dict)
    _first_moments: set[object] = field(default_factory=set)
    with_edges: set[Instance] = field(default_factory=set)
    """The blocks whose samples come at ticks, but whose outputs continuous states feel to jump in between."""

    def moves(self, tap: Tap) -> bool:
        """Whether a signal may change between ticks."""
        return tap.instance in self.with_edges or self.of(tap).continuous

    def of(self, tap: Tap) -> Rate:
        return self._logs.get(tap[:2]) or self.blocks.get(tap.instance, CONSTANT)

    def infer(self, instances: list[Instance]) -> None:
        followed, self._first_moments = {}, first_moments(instances)
        for instance in instances:
            try:
                with instance.blamed():
                    followed[instance] = self._start(instance)
            except DiagramError as error:
                self._give_up(instance, error)
        self._settle({instance: taps for instance, taps in followed.items() if instance not in self.blocks})
        if self.solver == "auto" and any(each.block.has("between_ticks") for each in instances):
            self._follow_edges(instances)

    def _follow_edges(self, instances: list[Instance]) -> None:
        readers: dict[Instance, list[Instance]] = {each: [] for each in instances}
        for instance in instances:
            for tap in instance.sources.values():
                readers[tap.instance].append(instance)
        pending = list(instances)
        while pending:
            if (instance := pending.pop()) not in self.with_edges and self._has_edges(instance):
                self.with_edges.add(instance)
                pending += readers[instance]

    def _has_edges(self, instance: Instance) -> bool:
        block, sampling = instance.block, instance.block.sampling()
        if sampling is None:
            return any(map(self.moves, instance.sources.values()))
        if not block.has("between_ticks") or sampling.period or sampling.offset or trigger_of(instance):
            return False
        main = instance.sources.get(block.main_input() or "")
        return not sampling.follows_input or (main is not None and self.moves(main))

    def _give_up(self, instance: Instance, error: DiagramError) -> None:
        self.problems += error.problems
        self.blocks[instance], instance.faulty = EVERY_TICK, True

    def _start(self, instance: Instance) -> list[Tap]:
        """Set a rate that depends on no other, or else give the signals that it depends on."""
        block = instance.block
        sampling = block.sampling()
        if isinstance(block, Playback):
            self._start_playback(instance, block)
        elif sampling is None and block.is_continuous():
            self.blocks[instance] = CONTINUOUS
        elif sampling is None:
            return list(instance.sources.values())
        elif trigger := trigger_of(instance):
            return [Tap(trigger, "out")]
        elif sampling.period is not None:
            period = self._ticks(instance, "period", sampling.period, least=1)
            self.blocks[instance] = periodic(period, self._ticks(instance, "offset", sampling.offset))
        elif sampling.follows_input and (tap := instance.sources.get(block.main_input() or "")):
            return [tap]
        else:
            self.blocks[instance] = periodic(1, self._ticks(instance, "offset", sampling.offset))
        return []

    def _ticks(self, instance: Instance, name: str, seconds: float, least: int = 0) -> int:
        seconds = float(seconds)
        try:
            return to_ticks(seconds, self.step, f"its {name}", least)
        except ValueError as error:
            raise DiagramError([instance.problem(str(error), key=name)]) from None

    def _start_playback(self, instance: Instance, block: Playback) -> None:
        block = instance.block = block.on_shared_clock(self._first_moments)
        tracks = self.tracks[instance] = block.tracks()
        for port, track in tracks.items():
            if len(track.times) == 0:
                raise ValueError(f"the recording of '{port}' has no rows")
            ticks = first_ticks_from(track.times, self.step)
            listed = Listed(ticks[np.diff(ticks, prepend=-1) > 0].tobytes())
            self._logs[instance, port] = CONTINUOUS if block.is_continuous() else Rate(frozenset({listed}))
        self.blocks[instance] = merged(self._logs[instance, port] for port in tracks)

    def _settle(self, followed: Mapping[Instance, list[Tap]]) -> None:
        graph = {each: [tap.instance for tap in taps if tap.instance in followed] for each, taps in followed.items()}
        for group in groups_in_order(graph):
            if not is_circle(group, graph):
                try:
                    with group[0].blamed():
                        self.blocks[group[0]] = self._inherited(group[0], merged(map(self.of, followed[group[0]])))
                except DiagramError as error:
                    self._give_up(group[0], error)
            else:
                self._settle_circle(group, followed)

    def _settle_circle(self, group: list[Instance], followed: Mapping[Instance, list[Tap]]) -> None:
        """Blocks that follow one another take the rate of the sampled signals that feed them."""
        members = set(group)
        outside = [self.of(tap) for each in group for tap in followed[each] if tap.instance not in members]
        discrete = [each for each in group if each.block.sampling()]
        if not discrete:
            is_delayed = any(each.block.output_delay() for each in group) and CONTINUOUS not in outside
            self.blocks.update(dict.fromkeys(group, EVERY_TICK if is_delayed else merged(outside)))
            return
        sampled = {rate for rate in outside if rate.clocks}
        for instance in discrete:
            try:
                with instance.blamed():
                    if len(sampled) > 1:
                        rates = " and ".join(sorted(rate.describe(self.step) for rate in sampled))
                        raise ValueError(f"it is in a loop that is fed at different rates ({rates}). Give it a period")
                    self.blocks[instance] = self._inherited(instance, merged(sampled))
            except DiagramError as error:
                self._give_up(instance, error)
        self._settle({each: followed[each] for each in group if each not in self.blocks})

    def _inherited(self, instance: Instance, rate: Rate) -> Rate:
        if sampling := instance.block.sampling():
            if not sampling.offset:
                return rate.sampled
            if rate.period is None:
                raise ValueError("its input has uneven samples, so with an offset it needs a period")
            return periodic(rate.period, self._ticks(instance, "offset", sampling.offset))
        lag = instance.block.output_delay()
        if differs_by_row(lag) and rate.sampled == EVERY_TICK:  # then every delay gives the same clock
            return rate.later(1) if lag else rate
        lag = float(lag)
        if np.isnan(lag):  # a delay that varies can move a held input's jumps to any tick
            main = instance.sources.get(instance.block.main_input() or "")
            return CONTINUOUS if main and self.of(main).continuous else EVERY_TICK
        return rate.later(self._ticks(instance, "delay of a held signal", lag)) if lag and not rate.continuous else rate

    def seconds(self, rate: Rate) -> float | None:
        return None if rate.period is None else rate.period * self.step


@dataclass
class Neighbourhood(Surroundings):
    instance: Instance
    rates: Rates
    notes: list[Problem]
    stop: float

    def __post_init__(self) -> None:
        self.step, self.solver = self.rates.step, self.rates.solver

    def is_connected(self, port: str) -> bool:
        return port in self.instance.sources

    def period(self, port: str) -> float | None:
        return self.rates.seconds(self.rates.of(self.instance.sources[port]))

    def upstream(self, port: str, kind: type[AnyBlock]) -> AnyBlock | None:
        pending, seen = deque([self.instance.sources[port]]), set()
        while pending:
            source, _, indices = pending.popleft()
            if source in seen or any(index not in ((None, None), (0, None)) for index in indices):
                continue
            if isinstance(source.block, kind):
                self.instance.variables |= source.variables  # it may take over that block's parameters
                return source.block
            seen.add(source)
            pending += source.sources.values() if source.block.transparent else ()
        return None

    def fused_by(self, port: str) -> Mapping[str, float | None]:
        samplings = {each.path: each.block.sampling() for each in fusing(self.instance, port, self.rates.blocks)}
        return {path: sampling.period for path, sampling in samplings.items() if sampling}

    def note(self, text: str) -> None:
        self.notes.append(self.instance.problem(text))

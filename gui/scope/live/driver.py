"""A diagram's simulation under the scope's control. All of this runs on the worker's thread."""

import math
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from ....runner import Diagram, DiagramError, Simulation, SimulationError
from ....runner.scope_layout import ScopeLayout, diagram_layout
from .news import Ended, Loaded, Mistake, News, Running, Samples, Source, Started, Tuned
from .pace import Pace

_SECONDS_BETWEEN_STRETCHES = 0.012
_MOST_PREPARED = 3
"""Of the sliders that need a compile each. Top-level numbers share one."""


class Driver:
    """A command that fails leaves the present run as it was."""

    def __init__(self, seed: int | None, run: int, paused: bool, tell: Callable[[News], None]) -> None:
        self._seed, self._run, self._tell = seed, run, tell
        self._source: Source
        self._diagram: Diagram
        self._layout = ScopeLayout()
        self._in_file: dict[str, Any] = {}
        self._tuned: dict[str, Any] = {}
        self._simulation: Simulation
        self._pace = Pace()
        self._is_paused, self._is_prepared = paused, False
        self._is_over = True
        self._catch_up_to = 0.0

    def read(self, source: Source, untuned: Collection[str] = ()) -> None:
        """Run the diagram as it now stands. The first run goes at its set speed."""
        catch_up_to = self._reached if hasattr(self, "_source") else 0.0
        try:
            self._read(source, {name: value for name, value in self._tuned.items() if name not in untuned}, catch_up_to)
        except DiagramError as error:
            self._tell(Mistake(str(error), error.problems, source))
        self._source = source

    def restart(self) -> None:
        self._start(self._diagram, self._tuned, is_restart=True)

    def untune(self) -> None:
        if self._parts_among(self._tuned):
            self._read(self._source, {}, self._reached)
        else:
            self._start(self._diagram, {}, self._reached)

    def tune(self, name: str, value: Any, gesture: int) -> None:
        """Change the running simulation or, if it has ended or cannot take the change, run again with it."""
        tuned = self._tuned | {name: value}
        try:
            if self._parts_among({name: value}):
                self._read(self._source, tuned, self._reached)
            elif self._is_over or self._is_catching_up or not self._set(name, value):
                self._start(self._diagram, tuned, self._reached, gesture=gesture)
        except DiagramError as error:
            self._tell_values()
            kept = (self._layout.values | self._tuned).get(name)
            self._tell(Mistake(f"{error}\n{name} = {value} was refused. The plots show {name} = {kept}."))

    def set_speed(self, speed: float) -> None:
        self._pace.speed = speed
        self._pace.reset()

    def pause(self) -> None:
        self._is_paused, self._catch_up_to = True, 0.0
        self._tell_state()

    def resume(self) -> None:
        self._is_paused = False
        if self._is_over:
            self.restart()
        self._pace.reset()
        self._tell_state()

    def step(self) -> None:
        self.pause()
        if not self._is_over:
            self._advance(1)

    def work(self) -> float | None:
        """Do a short stretch, and say how long to wait before the next. None is until a command comes."""
        if self._is_over:
            return None
        if self._is_catching_up:
            self._advance(int(min(self._pace.longest, (self._catch_up_to - self._simulation.time) / self._step + 0.5)))
            self._pace.reset()
            self._tell_state()
            return 0
        if not self._is_prepared and self._layout.sliders and not math.isinf(self._pace.speed):
            self._is_prepared = True
            with suppress(DiagramError):  # It would be told again when a slider moves.
                others = [name for name in self._layout.sliders if "." in name or "[" in name]
                self._simulation.prepare(*others[:_MOST_PREPARED])
        if self._is_paused:
            return None
        ticks = self._pace.ticks_due(self._simulation.time, self._step)
        is_behind = ticks == self._pace.longest
        self._advance(ticks)
        return 0 if is_behind else _SECONDS_BETWEEN_STRETCHES

    @property
    def _step(self) -> float:
        return self._simulation.step

    @property
    def _is_catching_up(self) -> bool:
        return self._simulation.time + self._step / 2 < self._catch_up_to

    @property
    def _reached(self) -> float:
        """How far a rerun goes at full speed: to where this run is or, if that is its end, to the end."""
        if not hasattr(self, "_simulation") or (self._is_over and math.isfinite(self._simulation.stop)):
            return math.inf
        return max(self._simulation.time, self._catch_up_to)

    def _parts_among(self, tuned: Mapping[str, Any]) -> dict[str, Any]:
        """Parameters that hold text stand for types and files, so they change what is drawn too."""
        return {name: value for name, value in tuned.items() if isinstance(self._in_file.get(name), str)}

    def _read(self, source: Source, tuned: Mapping[str, Any], catch_up_to: float) -> None:
        """A tuned value stays, unless the file's own value for it has changed."""
        diagram = Diagram(source.file, source.files, source.settings)
        layout = diagram_layout(diagram)
        in_file = layout.values
        tuned = {name: value for name, value in tuned.items() if in_file.get(name) == self._in_file.get(name)}
        if parts := self._parts_among(tuned):
            diagram = Diagram(source.file, source.files, {**source.settings, **parts})
            layout = diagram_layout(diagram)
        self._start(diagram, tuned, catch_up_to, loaded=Loaded(diagram, diagram.outline(), layout, source))
        self._in_file = in_file

    def _set(self, name: str, value: Any) -> bool:
        try:
            self._simulation.set(name, value)
        except DiagramError:
            return False
        self._tuned[name] = value
        self._tell_values((self._simulation.time, name, value))
        return True

    def _start(
        self,
        diagram: Diagram,
        tuned: Mapping[str, Any],
        catch_up_to: float = 0.0,
        *,
        loaded: Loaded | None = None,
        gesture: int | None = None,
        is_restart: bool = False,
    ) -> None:
        simulation = diagram.start(tuned, seed=self._seed, run=self._run, record="all")
        like = simulation.result()
        self._diagram, self._tuned, self._simulation, self._is_over = diagram, dict(tuned), simulation, False
        self._catch_up_to = 0.0 if math.isinf(catch_up_to) and math.isinf(simulation.stop) else catch_up_to
        self._is_prepared = False
        self._pace.reset()
        if loaded:
            self._layout, self._pace.longest = loaded.layout, Pace().longest
            self._tell(loaded)
        self._tell(Started(like, simulation.stop, gesture, is_restart))
        self._tell_values()
        self._tell_state()

    def _advance(self, ticks: int) -> None:
        simulation, was_catching_up, failure = self._simulation, self._is_catching_up, None
        left = (simulation.stop - simulation.time) / self._step + 0.5
        if ticks := int(min(ticks, left)):
            began = time.perf_counter()
            try:
                simulation.advance(ticks * self._step)
            except SimulationError as error:
                failure = error
            seconds, traces = time.perf_counter() - began, simulation.take()
            self._pace.took(ticks, seconds, sum(each.time.nbytes + each.values.nbytes for each in traces.values()))
            self._tell(Samples(traces, simulation.time, was_catching_up))
        if simulation.finished or ticks == int(min(left, ticks + 1)):
            self._is_over = True
            self._tell(Ended(simulation.result()))
            self._tell_state()
        if failure:
            raise failure

    def _tell_values(self, change: tuple[float, str, Any] | None = None) -> None:
        values = self._layout.values | self._tuned | self._simulation.parameters
        self._tell(Tuned(values, dict(self._tuned), change))

    def _tell_state(self) -> None:
        self._tell(Running(not self._is_over and (self._is_catching_up or not self._is_paused)))

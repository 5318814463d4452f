"""A run that its caller steps, reads and tunes."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from ...common.arrays import plain
from ..codegen.program import Program, Request
from ..document.documents import START_KEY
from ..errors import Place, UsageError, mistake
from ..model.clocks import to_ticks
from ..model.reading.variables import may_vary, plain_override
from ..results import Result, Trace
from .planning import Plan, Planner
from .run import Record, Run, chosen_signals, reported_signals

_CARRIED_OVER = ("state", "held", "window", "delay", "history", "samples", "seen")
"""The kinds of memory that hold a run's past."""


def stepped_program(plan: Plan, record: Record) -> Program:
    model = plan.model
    watched = model.signals | reported_signals(model)
    return plan.program(
        Request(chosen_signals(model, record), watched, expected_ticks=min(model.time.last, 10**6), is_stepped=True)
    )


def _past(program: Program) -> dict:
    cells = program.cells.items()
    return {
        key: (place.stop - place.start) // (place.step or 1)
        for key, place in cells
        if isinstance(key, tuple) and key[0] in _CARRIED_OVER
    }


class Simulation:
    """Made by `Diagram.start`. It may be advanced past the diagram's stop time."""

    def __init__(self, planner: Planner, run: Run, record: Record) -> None:
        self._planner, self._run, self._record = planner, run, record
        self._machine, self._plan, self._overrides = run.machine, run.plan, dict(run.overrides)
        self._peeked = False
        self._readers: dict[str, tuple[str, list[int | slice]]] = {}

    @property
    def time(self) -> float:
        return self._machine.tick * self.step

    @property
    def step(self) -> float:
        return self._plan.model.time.step

    @property
    def stop(self) -> float:
        return self._plan.model.time.stop

    @property
    def finished(self) -> bool:
        """Whether a stop block or a failure has ended the run."""
        return self._machine.finished

    @property
    def parameters(self) -> dict[str, Any]:
        return self._plan.parameters(self._overrides)

    @property
    def state(self) -> dict[str, np.ndarray]:
        """Each block's state now, by its path, in the form that `initial_state` takes."""
        self._reach_a_tick()
        cells, blocks = self._machine.cells, self._machine.program.blocks
        paths = [path for path in blocks if ("state", path) in cells]
        return {path: np.hstack([cells["state", path][:, 0], blocks[path].state_mark]) for path in paths}

    def advance(self, seconds: float | None = None, progress: Callable[[float], None] | None = None) -> None:
        """Go on by a whole number of steps; by default, one."""
        try:
            ticks = 1 if seconds is None else to_ticks(seconds, self.step, "the time to advance")
        except TypeError:
            raise UsageError(f"The time to advance must be a number of seconds, not {seconds!r:.60}.") from None
        except ValueError as error:
            raise mistake(self._plan.model.document.place("time"), str(error)) from None
        self._peeked = False
        self._run.advance(self._machine.tick + ticks, progress)

    def _reach_a_tick(self) -> None:
        """Ctrl-C may have left the solver part way."""
        if self._machine.is_between_ticks:
            self._run.advance(self._machine.tick + 1)

    def __getitem__(self, name: str) -> Any:
        """A signal's value now."""
        if not self._peeked:
            self._reach_a_tick()
            self._machine.peek()
            self._peeked = True
        if name not in self._readers:
            (tap,) = self._plan.model.find(name).values()
            self._readers[name] = self._plan.model.name_of(tap._replace(indices=())), tap.selectors
        whole, indices = self._readers[name]
        value = self._run.value(whole)
        for index in indices:
            value = np.atleast_1d(value)[index]
        return value

    def _with(self, changes: dict[str, Any]) -> dict[str, Any]:
        # Every plain number becomes a variable at once, so that only the first change compiles.
        bindings = self._plan.model.scopes[""].bindings
        numbers = {name: value for name, each in bindings.items() if may_vary(value := plain_override(each.raw))}
        return numbers | self._overrides | changes

    def prepare(self, *names: str) -> None:
        """Compile now what the first `set` would, of a top-level number or of any one of these, and all the solver."""
        present = self.parameters
        values = {
            name: present[name] if name in present else self._plan.parameter(name, self._overrides) for name in names
        }
        # One plan for all of them would cut each off from the parameters that it is computed from.
        for change in [{}, *({name: plain_override(value)} for name, value in values.items())]:
            stepped_program(self._planner.plan(self._with(change)), self._record).load_all()
        self._machine.program.load_all()

    def set(self, name: str, value: Any) -> None:
        """Change a parameter from the present tick on. The result lists the change."""
        if name.endswith(f".{START_KEY}"):
            raise mistake(Place(self._planner.file), f"'{name}' applies only at t = 0", "Start again with it.")
        self._reach_a_tick()
        value = plain_override(value)
        earlier = self._overrides if self._run.changes else self._with({})
        # A whole value replaces any of its elements that were set before.
        element = name + "["
        overrides = {key: each for key, each in earlier.items() if not key.startswith(element)} | {name: value}
        is_served = self._run.changes and overrides.keys() == earlier.keys() and self._plan.serves(overrides, name)
        plan = self._plan if is_served else self._planner.plan(overrides)
        if plan is self._plan:
            python = {each.path: each.checked_at(overrides) for each in plan.varying_python}
            if python:
                self._machine.python.attach(
                    self._machine.program, self._machine.cells, {**self._machine.python.blocks, **python}
                )
            self._machine.set_variables({name: value} if is_served else plan.variables(overrides))
        else:
            program, present = stepped_program(plan, self._record), self._machine.program
            if (
                program.time.step != present.time.step
                or program.buffers != present.buffers
                or not _past(program).items() <= _past(present).items()
                or program.python != present.python
            ):
                cause = f"'{name}' changes the diagram's rates, widths or states, so it cannot be set while running"
                raise mistake(Place(plan.model.document.file), cause, "Start again with the new value.")
            self._machine.switch_to(program, plan.variables(overrides), plan.python_blocks_for_run(overrides))
        self._plan, self._overrides, self._peeked = plan, overrides, False
        self._run.changes.append((self.time, name, plain(value)))

    def replay(self, changes: list[tuple[float, str, Any]], progress: Callable[[float], None] | None = None) -> Result:
        """Go on to the stop time, or to the last `(time, name, value)` change if that is later, making each."""
        for change in changes:
            match change:
                case [Real(), str(), _]:
                    pass
                case _:
                    raise UsageError(f"Each of `changes` must be (time, name, value), not {change!r:.60}.")
        for time, name, value in sorted(changes, key=lambda change: change[0]):
            self.advance(time - self.time, progress)
            if not self.finished:
                self.set(name, value)
        self.advance(max(self.stop - self.time, 0), progress)
        return self.result()

    def result(self) -> Result:
        """What has been recorded up to now, and the report as it now stands."""
        result = self._run.result()
        for trace in result.values():  # the recorder goes on writing where the last row lies
            trace.values = trace.values.copy()
        return result

    def take(self) -> dict[str, Trace]:
        """The samples from before now that have not been taken yet. The simulation forgets them."""
        recorder, cells = self._machine.recorder, self._machine.cells
        recorder.collect(cells)
        traces = recorder.traces(cells, 0, None, self._machine.tick)
        recorder.clear()
        return traces

"""The equations of a steady condition: which states must stand still, and the search for where they do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...common.suggest import suggestion
from ..errors import DiagramError, UsageError
from ..ir.derivatives import NumericJacobian
from ..ir.nodes import Value
from ..ir.simplify import remade
from . import newton
from .dynamics import Dynamics
from .instant import without_limits
from .jacobians import Point, numbers, sparse_jacobian
from .parameters import as_number
from .signals import find_signals
from .switching import refuse_on_a_switch

TOLERANCE = 1e-9
"""Of a residual, beside the size of the terms that make it up."""
_PARAMETER_WEIGHT = 1e-7
_NUDGE = 0.1
_LASTING = 1e-3
"""The share of its terms by which an equation may be upset, as the moving states go on."""
_STEPS_AHEAD = 8
_LONGEST_TURN = 0.3
"""Of a step ahead, in time constants or radians of the moving states."""

RunStates = Callable[[], Mapping[str, np.ndarray]]
"""Gives each block's state after a run, or nothing."""


class _Residuals:
    """Some values as functions of a problem's unknowns."""

    def __init__(self, problem: "SteadyProblem", values: list[Value]) -> None:
        self.problem, self.values, dynamics = problem, values, problem.dynamics
        unknowns = [dynamics.x[row] for row in np.flatnonzero(problem.unknown)]
        self._jacobian = NumericJacobian(values, [*unknowns, *dynamics.free])

    def _leaves(self, point: np.ndarray) -> Point:
        return self.problem.dynamics.point(*self.problem.split(point))

    def residuals(self, point: np.ndarray) -> np.ndarray:
        return numbers(self.values, self._leaves(point))

    def jacobian(self, point: np.ndarray) -> np.ndarray:
        return sparse_jacobian(self._jacobian, self._leaves(point)).toarray() * self.problem.is_searched


def _course(
    dynamics: Dynamics, moving: np.ndarray, x: np.ndarray, free: np.ndarray
) -> Iterator[tuple[float, np.ndarray]]:
    """Some times of a run and its states then, if only the `moving` ones change."""
    rates, time = [dynamics.rate[i] for i in moving], dynamics.model.time

    def change(ahead: np.ndarray) -> np.ndarray:
        whole = np.zeros_like(x)
        whole[moving] = numbers(rates, dynamics.point(ahead, free))
        return whole

    slopes = sparse_jacobian(NumericJacobian(rates, [dynamics.x[i] for i in moving]), dynamics.point(x, free))
    longest = _LONGEST_TURN / max(np.abs(np.linalg.eigvals(np.nan_to_num(slopes.toarray()))).max(), 1e-300)
    span, seconds = min(time.stop, 1e6 * time.step), 0.0
    # The times are in no whole ratio, so that they cannot all fall on whole turns of an angle.
    for step in np.minimum(np.diff(span * np.pi ** np.arange(1.0 - _STEPS_AHEAD, 1), prepend=0), longest):
        stages = [change(x)]
        for share in (0.5, 0.5, 1):
            stages.append(change(ahead := x + share * step * stages[-1]))
            if np.linalg.norm(stages[-1] - stages[0]) > np.linalg.norm(stages[0]):  # it has passed a switch
                yield seconds + share * step, numbers(dynamics.projection.results, dynamics.point(ahead, free))
        x, seconds = x + step * np.average(stages, axis=0, weights=(1, 2, 2, 1)), seconds + step
        x = numbers(dynamics.projection.results, dynamics.point(x, free))
        yield seconds, x


class SteadyProblem:
    def __init__(self, dynamics: Dynamics, hold: Mapping[str, Any], moving: Sequence[str]) -> None:
        self.dynamics, self.names = dynamics, [state.name for state in dynamics.states]
        self.held = find_signals(dynamics.model, list(hold))
        targets = np.hstack([[], *(self._target(name, value) for name, value in hold.items())]).tolist()
        self.errors = [remade("sub", *pair) for pair in zip(dynamics.linked(self.held.wires), targets, strict=True)]
        self.start = dynamics.settled(dynamics.start())
        self.auxiliary = dynamics.auxiliary(self.start)
        self.still, self.unknown = self._classified(self._named(moving) | dynamics.is_timer)
        is_mode = np.array([state.node is state.owner.mode for state in dynamics.states], dtype=bool)
        self._is_whole = is_mode | dynamics.is_timer
        self.is_searched = np.append(~self._is_whole[self.unknown], np.ones(len(dynamics.present), dtype=bool))
        """For each unknown. A state machine's state and timers stay as they are in the guess."""
        self.unknown_states = [i for i in np.flatnonzero(self.unknown) if not dynamics.states[i].past]

    def _target(self, name: str, value: Any) -> np.ndarray:
        model = self.dynamics.model
        signal = model.widths.signal(find_signals(model, name).taps[0])
        try:
            given = as_number(model, self.dynamics.overrides, value)
            target = np.broadcast_to(given, signal.shape if np.ndim(given) == signal.ndim == 2 else signal.size).ravel()
        except (ValueError, TypeError):
            target = np.array(np.nan)
        if not np.isfinite(target).all():
            many = "a {} x {} matrix".format(*signal.shape) if signal.ndim == 2 else f"a list of {signal.size} numbers"
            raise UsageError(f"'{name}' must be held at {many if signal.size > 1 else 'a number'}.")
        return target

    def _named(self, prefixes: Sequence[str]) -> np.ndarray:
        chosen = np.zeros(len(self.names), dtype=bool)
        for prefix in prefixes:
            matches = [name == prefix or name.startswith((f"{prefix}.", f"{prefix}[")) for name in self.names]
            if not any(matches):
                known = dict.fromkeys(name.partition("[")[0] for name in self.names)
                raise UsageError(f"There is no state '{prefix}'. {suggestion(prefix, known)}")
            chosen |= matches
        return chosen

    def _classified(self, moving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which states must stand still, and which are solved for."""
        uses, wanted = self.dynamics.rate_uses, self.dynamics.dependence(self.errors).any(axis=0)
        left = self.auxiliary
        # A state on which nothing depends, such as the position of a vehicle in open loop, may drift.
        still = ~left & ~moving
        while ((needed := wanted | uses[still].any(axis=0)) < still).any():
            still &= needed
        return still, needed & ~left

    def _equations(self, changes: list[Value]) -> _Residuals:
        """`changes` are each state's rate, and then the errors of the held signals."""
        x, allowed = self.dynamics.x, self.dynamics.projection.results
        # A state that may move must still be one that can exist, such as a quaternion of unit length.
        rows = [changes[i] if self.still[i] else remade("sub", allowed[i], x[i]) for i in np.flatnonzero(self.unknown)]
        return _Residuals(self, rows + changes[len(x) :])

    @cached_property
    def _unlimited(self) -> _Residuals:
        return self._equations(without_limits(self.dynamics.rate + self.errors))

    def split(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The whole state and the free parameters, from the unknowns."""
        x, count = self.start.copy(), self.unknown.sum()
        x[self.unknown] = point[:count]
        x[self._is_whole] = np.rint(x[self._is_whole])
        return x, point[count:]

    def _guesses(self, run: RunStates) -> Iterator[np.ndarray]:
        dynamics, states, present = self.dynamics, self.start[self.unknown], self.dynamics.present
        yield np.hstack([states, present])
        if len(present):  # a square law has no slope to follow at zero
            yield np.hstack([states, present + _NUDGE])
        if given := run():
            yield np.hstack([dynamics.settled(dynamics.start(given))[self.unknown], present])
        yield np.hstack([states, present]) + _NUDGE * self.is_searched

    def solve(self, run: RunStates) -> tuple[np.ndarray, np.ndarray]:
        """The state and the free parameters. `run` is called only if the search from the initial state fails."""
        weights = np.repeat([1.0, _PARAMETER_WEIGHT], [self.unknown.sum(), len(self.dynamics.present)])
        equations = self._equations(self.dynamics.rate + self.errors)
        misses, states = [], [self.dynamics.states[index] for index in np.flatnonzero(self.unknown)]
        for block in (state.owner for state in states if state.owner.has_modes):
            cause = "it cannot be trimmed, as its events choose among its equations"
            raise DiagramError([block.instance.problem(cause, "Run it until it settles, and take that time.")])
        passing = None
        for guess in self._guesses(run):
            for ignores_limits in (False, True):  # a clipped controller has no slope to follow
                point = newton.solve(self._unlimited, guess, weights) if ignores_limits else guess
                point = newton.solve(equations, point, weights)
                residual, slopes = equations.residuals(point), equations.jacobian(point)
                error = np.abs(residual) / (1 + np.nan_to_num(np.abs(slopes)) @ np.minimum(np.abs(point), 1e3))
                if not (error < TOLERANCE).all():
                    misses.append((np.nan_to_num(np.linalg.norm(residual), nan=np.inf), point, residual))
                    continue
                self._check_events(point)
                if not (refusal := self._unless_lasting(point, equations, slopes)):
                    return self._tidied(point, equations)
                if self.is_searched.all():  # a state machine may come to rest in a later state
                    raise refusal
                passing = passing or refusal
                break
        if passing:
            raise passing
        _, point, residual = min(misses, key=lambda miss: miss[0])
        refuse_on_a_switch(self.dynamics, *self.split(point), np.flatnonzero(self.still), "trimmed")
        raise self._failure(residual)

    def _check_events(self, point: np.ndarray) -> None:
        """Refuse a point that an event would not let the state reach."""
        dynamics, leaves = self.dynamics, self.dynamics.point(*self.split(point))
        for block in dict.fromkeys(dynamics.states[index].owner for index in np.flatnonzero(self.unknown)):
            for condition, changes in block.equations.events:
                holds, *values = numbers(dynamics.linked([condition, *changes, *changes.values()]), leaves)
                if holds and not np.allclose(*np.reshape(values, (2, -1)), rtol=TOLERANCE, atol=0):
                    cause = "it cannot be trimmed, as the steady state that was found lies beyond one of its events"
                    raise DiagramError([block.instance.problem(cause)])

    def _unless_lasting(self, point: np.ndarray, equations: _Residuals, slopes: np.ndarray) -> DiagramError | None:
        """The refusal of a point that is steady only for an instant, as the others depend on a state that moves."""
        dynamics, (x, free) = self.dynamics, self.split(point)
        moving = np.flatnonzero(self.unknown & ~self.still)
        if not len(moving):
            return None
        is_steady = np.append(self.still[self.unknown], np.ones(len(self.errors), dtype=bool))
        is_fixed = np.append(self.still[self.unknown], np.ones(len(free), dtype=bool))
        for seconds, ahead in _course(dynamics, moving, x, free):
            later = np.hstack([ahead[self.unknown], free])
            terms = np.nan_to_num(np.abs(slopes) + np.abs(equations.jacobian(later))) @ np.abs(point * is_fixed)
            residual = equations.residuals(later) * is_steady
            excess = np.abs(residual) / (_LASTING * terms + 1e3 * TOLERANCE)
            if excess.max() > 1:
                worst, names = int(excess.argmax()), [self.names[i] for i in np.flatnonzero(self.unknown)]
                rates = np.abs(numbers(dynamics.rate, dynamics.point(x, free)))
                miss = "changes by {:.3g} a second" if worst < len(names) else "is off by {:.3g}"
                return dynamics.refusal(
                    f"the condition does not last: as {self.names[moving[rates[moving].argmax()]]} moves on for "
                    f"{seconds:.3g} s, {[*names, *self.held.names][worst]} {miss.format(residual[worst])}",
                    "Write the model in a frame that moves along, or run it and use `at`. "
                    "If the drift is too slow to matter, shorten time.stop.",
                )
        return None

    def _tidied(self, point: np.ndarray, equations: newton.Equations) -> tuple[np.ndarray, np.ndarray]:
        """Rounding errors that stand for zero become zero, where the equations allow."""
        tidy = np.where(np.abs(point) < 1e-12 * np.abs(point).max(initial=0), 0.0, point)
        is_as_good = np.linalg.norm(equations.residuals(tidy)) <= np.linalg.norm(equations.residuals(point)) + 1e-12
        return self.split(tidy if is_as_good else point)

    def moving_names(self, x: np.ndarray, values: np.ndarray) -> list[str]:
        """Those too that the others set in motion, such as the height of a body that has just been dropped."""
        dynamics, moves = self.dynamics, np.zeros(len(x), dtype=bool)
        for _ in range(_STEPS_AHEAD):
            rate = numbers(dynamics.rate, dynamics.point(x, values))
            if not (fresh := ~self.still & ~moves & (np.abs(rate) > TOLERANCE)).any():
                break
            moves |= fresh
            x = x + np.where(fresh & ~self.auxiliary & ~self._is_whole, dynamics.model.time.step * rate, 0.0)
        pairs = zip(self.dynamics.states, self.auxiliary, strict=True)
        names = [state.owner.instance.path if is_auxiliary else state.name for state, is_auxiliary in pairs]
        return list(dict.fromkeys(names[i] for i in np.flatnonzero(moves)))

    def _failure(self, residual: np.ndarray) -> DiagramError:
        dynamics = self.dynamics
        states = [dynamics.states[index] for index in np.flatnonzero(self.unknown)]
        worst = int(np.argmax(np.abs(residual)))
        owners = [state.owner.instance for state in states] + [tap.instance for tap in self.held.taps]
        name = [*(state.name for state in states), *self.held.names][worst]
        if not np.isfinite(residual[worst]):
            if blocker := dynamics.opaque_behind([owners[worst]]):
                return DiagramError([blocker.problem(f"it cannot be trimmed, as {dynamics.opaque[blocker]}")])
            return dynamics.refusal(f"the equation for {name} gives {residual[worst]}", "Start from another state.")
        miss = "still changes by {:.3g} a second" if worst < len(states) else "is still off by {:.3g}"
        return dynamics.refusal(
            f"no steady condition was found: at best, {name} {miss.format(residual[worst])}",
            "Free more parameters, hold fewer signals, name the states that keep moving, or look for a limit.",
        )

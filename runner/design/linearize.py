"""A linear model of a diagram, between any of its signals."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import UsageError
from ..running.loaded import LoadedDiagram
from .assembly import Timing, realised
from .delays import approximated
from .dynamics import Dynamics
from .flow_graph import FlowGraph, Slopes, clock_of
from .jacobians import reached
from .linear_model import LinearModel
from .matrices import Matrices
from .operating_point import operating_point
from .parameters import SavedSettings
from .signals import Names, find_signals, upstream
from .trim import Trim
from .true_delay import TrueDelay

MOST_PADE = 12
_STEADY = 1e-6
_NOTHING_PASSES = "Nothing passes: no path leads there, or a limit or a dead zone blocks it at this point."


def linearize(
    diagram: LoadedDiagram,
    inputs: Names,
    outputs: Names,
    loop: str | None,
    opened: Names,
    at: float | Trim | SavedSettings,
    pade: int,
    parameters: Mapping[str, Any] | None,
) -> LinearModel:
    if loop is not None and (inputs or outputs):
        raise UsageError("Give either a loop, or inputs and outputs.")
    if inputs and not outputs:
        raise UsageError("Inputs need at least one output.")
    if not isinstance(pade, int) or not 1 <= pade <= MOST_PADE:
        raise UsageError(f"The order of a delay's approximation must be a whole number from 1 to {MOST_PADE}.")
    dynamics, x = operating_point(diagram, at, parameters or {})
    model, breaks = dynamics.model, [] if loop is None else [loop]
    for source in (tap.instance for tap in find_signals(model, breaks).taps):
        if source not in upstream([tap.instance for tap in source.sources.values()]):
            raise UsageError(f"'{loop}' is in no feedback loop. Name a signal that leads back to its own block.")
    sources, readings = find_signals(model, breaks or inputs), find_signals(model, breaks or outputs)
    cuts = [*find_signals(model, opened).wires, *find_signals(model, breaks).wires]
    graph = Slopes(dynamics, x).between(sources.wires, readings.wires, cuts)
    notes = _notes(dynamics, x, graph, pade)
    read = [clock_of(rate) for tap in readings.taps[:1] if (rate := model.rates.of(tap)).period]
    timing, orders = Timing(model.time.step, next(iter(read), None)), dict.fromkeys(approximated(graph), pade)
    matrices, period = realised(graph, orders, timing)
    if loop is not None:
        if period:
            closed = replace(graph, opened=[place for place in graph.opened if place not in graph.inputs])
            _check_break(matrices, realised(closed, orders, timing)[0], loop, period)
        matrices = matrices.negated()
    a, b, c, d, states = matrices.pruned()
    if inputs or loop:
        notes += [] if states or d.any() else [_NOTHING_PASSES]
    a, b, c, d = (matrix + 0.0 for matrix in (a, b, c, d))  # -0 prints badly
    true_delay = TrueDelay(graph, timing) if loop is not None and orders and (states or d.any()) else None
    notes += ["The margins and the verdict on stability are those of the true delay."] if true_delay else []
    names = states, sources.names, readings.names
    files = diagram.data_files(diagram.planner.plan(diagram.overrides(parameters)))
    return LinearModel(a, b, c, d, period, *names, loop is not None, diagram.title, notes, true_delay, files)


def _check_break(opened: Matrices, closed: Matrices, loop: str, period: float) -> None:
    """A sampled model holds its input for a period. Margins mean something only if the loop itself does that."""
    rejoined = opened.A + opened.B @ np.linalg.lstsq(np.eye(len(opened.D)) - opened.D, opened.C)[0]
    if not np.allclose(rejoined, closed.A, rtol=1e-7, atol=1e-12 * np.abs(closed.A).max()):
        raise UsageError(
            f"The loop repeats every {period:g} s, but '{loop}' changes and is used in between, so it has no transfer "
            "function there. Break it at the output of its slowest block, or open the slower loop as well."
        )


def _notes(dynamics: Dynamics, x: np.ndarray, graph: FlowGraph, pade: int) -> list[str]:
    notes, names = [], {vertex.name for vertex in graph.vertices}
    # A state matters here if the model's own states depend on it. So a vehicle that cruises is steady.
    uses = dynamics.rate_uses
    own = [index for index, state in enumerate(dynamics.states) if state.name in names]
    matters = uses[reached(uses.T, own)].any(axis=0) & ~dynamics.auxiliary(x) & ~dynamics.is_timer
    changes = np.nan_to_num(dynamics.evaluate(dynamics.rate, x)) * matters
    if np.abs(changes).max(initial=0) > _STEADY:
        worst = np.abs(changes).argmax()
        notes.append(
            f"The point is not steady: {dynamics.states[worst].name} changes by {changes[worst]:.3g} a second."
        )
    if delays := [graph.vertices[place].delay for place in approximated(graph)]:
        notes.append(f"A delay of {max(delays):g} s is approximated, well up to about {pade / max(delays):.3g} rad/s.")
    return notes

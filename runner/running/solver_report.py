"""What the solver `auto` has left in a run's memory: why it gave up, and what the run took."""

from collections import Counter
from collections.abc import Hashable, Mapping

import numpy as np

from ..codegen.program import Program
from ..errors import Problem
from ..results.effort import Effort
from ..solvers.diagnostics import MOST_STEPS, Failure

Memory = Mapping[Hashable, np.ndarray]

FAILURES = {
    Failure.TOLERANCE: (
        "controlled",
        "no step is short enough to meet the tolerance",
        "Look for a solution that runs off to infinity, or a division by zero.",
    ),
    Failure.CHATTER: (
        "switches",
        "it switches back and forth without end",
        "Give the switch some hysteresis or a period, or smooth it.",
    ),
    Failure.EVENTS: (
        "events",
        "its events pile up, and do not bring it to rest",
        "Add a state in which it rests, or model the contact with a HardStop.",
    ),
    Failure.STEPS: (
        "controlled",
        f"it needs more than the limit of {MOST_STEPS:,} steps a tick",
        "Write a jump such as v / abs(v) with sign or a comparison. If the model is really so fast, shorten time.step.",
    ),
    Failure.HISTORY: (
        "histories",
        "the solver takes more steps within its delay than it can remember",
        "Shorten time.step, or loosen time.tolerance.",
    ),
}


def solver_failure(program: Program, memory: Memory, lane: int) -> Problem | None:
    failures = memory["solver", "failure"][:, lane]  # copies in a loop have a solver each
    copy = int(np.argmax(failures != 0))
    failure, culprit, ticks = (memory["solver", name][copy, lane] for name in ("failure", "culprit", "failed at"))
    when = f"at t = {ticks * program.time.step:.9g} s"
    for name in program.stoppers:
        if ("solver", name) in memory and memory["solver", name][0, lane]:
            return Problem(program.blocks[name].place, f"{name}: {program.blocks[name].stop_failure} {when}")
    if not failure:
        return None
    kind, cause, fix = FAILURES[Failure(int(failure))]
    path, place = program.suspects[kind][copy * len(program.suspects[kind]) // len(failures) + int(culprit)]
    return Problem(place, f"{path}: {cause} {when}", fix)


def effort_of(program: Program, memory: Memory, ticks: int) -> Effort:
    """Of the first lane and, of copies in a loop, the one that took most steps."""
    if not program.suspects:
        return Effort(ticks, ticks)

    def by_block(name: str, kind: str) -> dict[str, int]:
        counts, totals = memory["solver", name][:, 0] if program.suspects[kind] else [], Counter()
        for index in np.flatnonzero(counts).tolist():
            totals[program.suspects[kind][index].path] += int(counts[index])
        return dict(totals.most_common())

    counts = np.stack([memory["solver", name][:, 0] for name in ("ticks", "steps", "rejected", "stiff ticks")])
    taken, steps, rejected, stiff = counts[:, np.argmax(counts[1] - counts[0])].tolist()
    blocks = by_block("limiting", "controlled"), by_block("crossings", "switches"), by_block("events", "events")
    return Effort(ticks, max(ticks - int(taken), 0) + int(steps), int(rejected), stiff * program.time.step, *blocks)

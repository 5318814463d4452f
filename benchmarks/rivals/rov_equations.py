"""rov_pid.c's equations on scalars, for the Python rivals: plain floats are quickest in PathSim, and JAX fuses them."""

import math
from collections.abc import Sequence
from typing import Any

STEP, STEPS = 0.01, 20_000
MASS = 113.2
RIGHTING = MASS * 9.81 * 0.048
INERTIA = (MASS + 21.14, MASS + 51.70, MASS + 92.45, 6.1 + 3.62, 5.98 + 2.64, 5.517 + 2.30)
LINEAR = (253, 1029, 1029, 97.78, 142.22, 71.11)
QUADRATIC = (423.8, 747.8, 735.0, 99.7, 126.8, 62.3)
LOOPS = ((20, 500, 300, 20, 100), (10, 500, 600, 40, 100), (20, 500, 600, 40, 100), (0.5, 50, 60, 5, 10))
"""Goal, limit, kp, ki and kd for north, east, down and heading."""
START = (0.0, 0.0, 0.0, 1.0, *[0.0] * 9)
DIRECTION = (math.cos(0.3) * math.cos(0.5), math.sin(0.5), math.sin(0.3) * math.cos(0.5))

Values = Sequence[Any]


def cross(a: Values, b: Values) -> Values:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def rotation(w: Any, x: Any, y: Any, z: Any) -> Sequence[Values]:
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )


def to_body(r: Sequence[Values], v: Values) -> list[Any]:
    return [r[0][i] * v[0] + r[1][i] * v[1] + r[2][i] * v[2] for i in range(3)]


def derivative(state: Values, force: Values, speed: Any) -> list[Any]:
    (a, b, c, d), v, w = state[3:7], state[7:10], state[10:13]
    r = rotation(a, b, c, d)
    flow = to_body(r, [speed * each for each in DIRECTION])
    relative = [v[0] - flow[0], v[1] - flow[1], v[2] - flow[2], *w]
    momentum = [inertia * each for inertia, each in zip(INERTIA, relative, strict=True)]
    gyroscopic, munk = cross(w, momentum[3:]), cross(relative, momentum)
    restoring = RIGHTING * r[2][1], -RIGHTING * r[2][0], 0.0
    inner = [*cross(w, momentum), *(gyroscopic[i] + munk[i] + restoring[i] for i in range(3))]
    change = [
        (force[i] - inner[i] - (LINEAR[i] + QUADRATIC[i] * abs(relative[i])) * relative[i]) * (1 / INERTIA[i])
        for i in range(6)
    ]
    turn = cross(flow, w)
    return [
        *(row[0] * v[0] + row[1] * v[1] + row[2] * v[2] for row in r),
        -0.5 * (b * w[0] + c * w[1] + d * w[2]),
        0.5 * (a * w[0] + c * w[2] - d * w[1]),
        0.5 * (a * w[1] + d * w[0] - b * w[2]),
        0.5 * (a * w[2] + b * w[1] - c * w[0]),
        *(change[i] + turn[i] for i in range(3)),
        *change[3:],
    ]


def control(state: Values, memory: Values, maths: Any, loops: Sequence[Values] = LOOPS) -> tuple[list[Any], list[Any]]:
    """The force, and the next memory: four integrals and four measurements. `maths` has atan2, rint and clip."""
    r = rotation(*state[3:7])
    measured, outputs, integrals = [*state[:3], maths.atan2(r[1][0], r[0][0])], [], []
    for i, (goal, limit, kp, ki, kd) in enumerate(loops):
        error, change = goal - measured[i], measured[i] - memory[4 + i]
        if i == 3:
            error, change = (angle - math.tau * maths.rint(angle / math.tau) for angle in (error, change))
        wanted = kp * error + memory[i] - kd / STEP * change
        outputs.append(maths.clip(wanted, -limit, limit))
        integrals.append(memory[i] + ((wanted - outputs[i]) * error <= 0) * (ki * STEP * error))
    return [*to_body(r, outputs), 0.0, 0.0, outputs[3]], [*integrals, *measured]

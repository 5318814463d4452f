"""The gradient of rov_pid_cost.yaml over its 12 gains, as hand-written JAX in the mode that the argument names.

Prints the seconds to the first result and for each later one, then the cost and its slopes: each loop's kp, ki and kd.
"""

import sys
import time
from statistics import median
from typing import Any

import jax
import jax.numpy as jnp
from rov_equations import LOOPS, START, STEP, STEPS, control, derivative

jax.config.update("jax_enable_x64", True)


def cost(gains: Any) -> tuple[Any, Any]:
    loops = [(goal, limit, *own) for (goal, limit, *_), own in zip(LOOPS, gains, strict=True)]

    def step(carried: tuple, _: None) -> tuple:
        state, memory, total = carried
        force, memory = control(state, memory, jnp, loops)
        total += STEP * sum((loop[0] - measured) ** 2 for loop, measured in zip(LOOPS, memory[4:], strict=True))
        slopes = [jnp.stack(derivative(state, force, 0.2))]
        for share in (0.5, 0.5, 1.0):
            slopes.append(jnp.stack(derivative(state + share * STEP * slopes[-1], force, 0.2)))
        state = state + STEP / 6 * (slopes[0] + 2 * (slopes[1] + slopes[2]) + slopes[3])
        return (state.at[3:7].multiply(1.5 - 0.5 * jnp.sum(state[3:7] ** 2)), jnp.stack(memory), total), None

    total = jax.lax.scan(step, (jnp.array(START), jnp.zeros(8), 0.0), length=STEPS)[0][2]
    return total, total


gradient = jax.jit({"forward": jax.jacfwd, "reverse": jax.grad}[sys.argv[1]](cost, has_aux=True))
gains, times = jnp.array([loop[2:] for loop in LOOPS], dtype=float), []
for _ in range(6):
    began = time.perf_counter()
    slopes, value = jax.block_until_ready(gradient(gains))
    times.append(time.perf_counter() - began)
print(times[0], median(times[1:]), value, *slopes.ravel())

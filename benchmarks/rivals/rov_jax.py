"""The reference workload as hand-written JAX with vmap, at its best batch size. Prints as rov_pid.c does."""

from typing import Any

import jax
import jax.numpy as jnp
from batching import print_best
from rov_equations import START, STEP, STEPS, control, derivative

jax.config.update("jax_enable_x64", True)


def run(speed: Any) -> Any:
    def step(_index: int, carried: tuple) -> tuple:
        state, memory = carried
        force, memory = control(state, memory, jnp)
        slopes = [jnp.stack(derivative(state, force, speed))]
        for share in (0.5, 0.5, 1.0):
            slopes.append(jnp.stack(derivative(state + share * STEP * slopes[-1], force, speed)))
        state = state + STEP / 6 * (slopes[0] + 2 * (slopes[1] + slopes[2]) + slopes[3])
        return state.at[3:7].multiply(1.5 - 0.5 * jnp.sum(state[3:7] ** 2)), jnp.stack(memory)

    return jax.lax.fori_loop(0, STEPS, step, (jnp.array(START), jnp.zeros(8)))[0][:3]


print_best(run, (16, 64, 256))

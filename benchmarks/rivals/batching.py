"""Times a JAX function of the current's speed under vmap."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import jax
import jax.numpy as jnp


def print_best(run: Callable[[Any], Any], sizes: Iterable[int]) -> None:
    """Print as rov_pid.c does: the seconds a run at the best batch size, and the final position at 0.2 m/s."""
    best = float("inf")
    for size in sizes:
        speeds = jnp.linspace(0.2, 0, size)
        compiled = jax.jit(jax.vmap(run)).lower(speeds).compile()
        began = time.perf_counter()
        positions = compiled(speeds).block_until_ready()
        best = min(best, (time.perf_counter() - began) / size)
    print(best, *positions[0])

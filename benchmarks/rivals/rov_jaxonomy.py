"""The reference workload in Jaxonomy, jitted and under vmap, at its best batch size. Prints as rov_pid.c does."""

from typing import Any

import jax
import jax.numpy as jnp
import jaxonomy
from batching import print_best
from jaxonomy.simulation import SimulatorOptions
from rov_equations import START, STEP, STEPS, control, derivative

jax.config.update("jax_enable_x64", True)


class ControlledROV(jaxonomy.LeafSystem):
    """One block, which spares Jaxonomy the cost of wires. Its discrete state is the force and the PID's memory."""

    def __init__(self) -> None:
        super().__init__()
        self.declare_dynamic_parameter("speed", 0.2)
        self.declare_continuous_state(default_value=jnp.array(START), ode=self.slopes)
        self.declare_discrete_state(default_value=jnp.zeros(14))
        self.declare_periodic_update(self.sample, period=STEP, offset=0.0)

    def slopes(self, _time: Any, state: Any, *_inputs: Any, speed: Any) -> Any:
        return jnp.stack(derivative(state.continuous_state, state.discrete_state, speed))

    def sample(self, _time: Any, state: Any, *_inputs: Any, **_parameters: Any) -> Any:
        force, memory = control(state.continuous_state, state.discrete_state[6:], jnp)
        return jnp.array([*force, *memory])


system = ControlledROV()
context = system.create_context()
options = SimulatorOptions(ode_solver_method="rk4", max_minor_step_size=STEP, max_major_steps=STEPS + 10)


def run(speed: Any) -> Any:
    results = jaxonomy.simulate(system, context.with_parameter("speed", speed), (0.0, STEPS * STEP), options=options)
    return results.context.continuous_state[:3]


print_best(run, (1, 16, 64))

"""The reference workload in PathSim. Like rov_pid.c, it prints the seconds a run and the final position."""

import math
import time
from types import SimpleNamespace

import numpy as np
from pathsim import Connection, Simulation
from pathsim.blocks import ODE, Scope, Wrapper
from pathsim.solvers import RK4
from rov_equations import START, STEP, STEPS, control, derivative

FLOATS = SimpleNamespace(atan2=math.atan2, rint=round, clip=lambda value, low, high: min(max(value, low), high))
memory = [0.0] * 8


def sample(*state: float) -> list[float]:
    force, memory[:] = control([float(each) for each in state], memory, FLOATS)
    return force


rov = ODE(lambda x, u, _t: np.array(derivative(x.tolist(), u.tolist(), 0.2)), np.array(START))
controller, scope = Wrapper(sample, T=STEP), Scope(sampling_period=0.1)
wires = [Connection(rov[:13], controller[:13]), Connection(controller[:6], rov[:6]), Connection(rov[:3], scope[:3])]
simulation = Simulation([rov, controller, scope], wires, dt=STEP, Solver=RK4, log=False)
began = time.perf_counter()
simulation.run(STEPS * STEP - STEP / 2)
print(time.perf_counter() - began, *rov.engine.state[:3])

"""Ten of PathSim 0.32's examples, each named after its `example_NAME.py`, with its blocks, constants and solver."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from pathsim import blocks as b
from pathsim import solvers


class Model(NamedTuple):
    feeds: dict[Any, Sequence[Any]]
    """For each block, what drives its inputs, in order."""
    shown: Sequence[Any]
    """The signals that the diagram of the same name records."""
    settings: dict[str, Any]


def _tolerances(relative: float, absolute: float) -> dict[str, float]:
    return {"tolerance_lte_rel": relative, "tolerance_lte_abs": absolute}


def harmonic_oscillator() -> Model:
    v, x, forces = b.Integrator(5), b.Integrator(2), b.Adder()
    damper, spring, inertia = b.Amplifier(0.2), b.Amplifier(1.5), b.Amplifier(-1 / 0.8)
    feeds = {v: [inertia], x: [v], damper: [v], spring: [x], forces: [damper, spring], inertia: [forces]}
    return Model(feeds, [v, x], {"Solver": solvers.SSPRK33, "dt": 0.1})


def pendulum() -> Model:
    rate, angle, sine, gravity = b.Integrator(0), b.Integrator(0.9 * np.pi), b.Function(np.sin), b.Amplifier(-9.81)
    feeds = {rate: [gravity], angle: [rate], sine: [angle], gravity: [sine]}
    return Model(feeds, [rate, angle], {"Solver": solvers.RKCK54, "dt": 0.1, **_tolerances(1e-5, 1e-7)})


def pid() -> Model:
    setpoint, error = b.Source(lambda t: 0.5 if t > 60 else float(t > 20)), b.Adder("+-")
    law, plant, gain = b.PID(1.5, 0.5, 0.1, f_max=10), b.Integrator(), b.Amplifier(0.4)
    feeds = {setpoint: [], error: [setpoint, gain], law: [error], plant: [law], gain: [plant]}
    return Model(feeds, [gain], {"Solver": solvers.RKCK54})


def dcmotor() -> Model:
    setpoint = b.StepSource([50, 100, 75, 50], [0, 5, 15, 25])
    load = b.StepSource([0, -0.05, 0, -0.02, 0], [0, 10, 12, 20, 30])
    law, supply = b.AntiWindupPID(8, 15, 0.2, f_max=100, Ks=10, limits=[-24, 24]), b.Clip(-24, 24)
    error, voltages, torques = b.Adder("+-"), b.Adder("+++"), b.Adder("+++")
    current, speed = b.Integrator(0), b.Integrator(0)
    drop, emf, coil, drive, friction, rotor = map(b.Amplifier, (-1.0, -0.1, 1 / 0.001, 0.1, -0.001, 1 / 0.01))
    feeds = {setpoint: [], load: [], error: [setpoint, speed], law: [error], supply: [law]}
    feeds |= {drop: [current], emf: [speed], voltages: [supply, drop, emf], coil: [voltages], current: [coil]}
    feeds |= {drive: [current], friction: [speed], torques: [drive, friction, load], rotor: [torques], speed: [rotor]}
    return Model(feeds, [speed, current], {"Solver": solvers.RKCK54})


def transferfunction() -> Model:
    step = b.Source(lambda t: float(t >= 5))
    poles = [-0.3, -0.05 + 0.4j, -0.05 - 0.4j, -0.1 + 2j, -0.1 - 2j]
    system = b.TransferFunctionPRC(Poles=poles, Residues=[-0.2, -0.2j, 0.2j, 0.3, 0.3], Const=0.0)
    return Model({step: [], system: [step]}, [system], {"Solver": solvers.RKCK54, "dt": 0.05})


def reactor() -> Model:
    def slopes(state: np.ndarray, feed: np.ndarray, _: float) -> np.ndarray:
        first, second = np.array([1e4, 1e3]) * np.exp(-np.array([5e4, 5.5e4]) / (8.314 * state[2])) * state[:2]
        heat = (5e4 * first + 5.2e4 * second - 1000 * (state[2] - 280)) / 4184
        return np.array([feed[0] - first, first - second, feed[1] + heat]) - state

    strength, warmth = b.Source(lambda t: 2 + np.sin(0.5 * t)), b.Source(lambda t: 280 * (1 - 0.8 * np.exp(-0.6 * t)))
    tank = b.ODE(slopes, np.array([1.0, 0.0, 300.0]))
    settings = {"Solver": solvers.GEAR52A, "dt": 0.001, **_tolerances(1e-4, 1e-6)}
    return Model({strength: [], warmth: [], tank: [strength, warmth]}, [tank[0], tank[1], tank[2]], settings)


def duffing() -> Model:
    v, x, forces, drive = b.Integrator(0), b.Integrator(0), b.Adder(), b.Source(lambda t: 5 * np.sin(2 * t))
    damper, spring, inertia, cubic = (
        b.Amplifier(0.5),
        b.Amplifier(1.0),
        b.Amplifier(-1.0),
        b.Function(lambda p: 1.4 * p**3),
    )
    feeds = {v: [inertia], x: [v], damper: [v], spring: [x], cubic: [x], drive: [], inertia: [forces]}
    feeds |= {forces: [damper, spring, cubic, drive]}
    return Model(feeds, [v, x], {"Solver": solvers.RKCK54, **_tolerances(1e-6, 1e-9)})


def roessler() -> Model:
    x, y, z = (b.Integrator(1.0) for _ in range(3))
    dx, dy, dz, offset = map(b.Adder, ("--", "++", "++", "+-"))
    ay, floor, level, product = b.Amplifier(0.2), b.Constant(0.2), b.Constant(5.7), b.Multiplier()
    feeds = {x: [dx], y: [dy], z: [dz], dx: [y, z], dy: [x, ay], dz: [floor, product], ay: [y]}
    feeds |= {floor: [], level: [], offset: [x, level], product: [z, offset]}
    return Model(feeds, [x, y, z], {"Solver": solvers.RKV65, **_tolerances(1e-4, 1e-6)})


def fitzhughnagumo() -> Model:
    v, w, dv, recovery = b.Integrator(), b.Integrator(), b.Adder("+--+"), b.Adder("++-")
    cubic, bias, stimulus = b.Function(lambda u: u**3 / 3), b.Constant(0.7), b.Constant(0.5)
    leak, dw = b.Amplifier(0.8), b.Amplifier(1 / 12.5)
    feeds = {v: [dv], w: [dw], dv: [v, cubic, w, stimulus], dw: [recovery], recovery: [v, bias, leak]}
    feeds |= {cubic: [v], leak: [w], bias: [], stimulus: []}
    return Model(feeds, [v, w], {"Solver": solvers.RKCK54, "dt": 0.01, **_tolerances(1e-6, 1e-8)})


def volterralotka() -> Model:
    x, y, dx, dy, meetings = b.Integrator(10), b.Integrator(5), b.Adder("+-"), b.Adder("+-"), b.Multiplier()
    born, eaten, fed, dying = map(b.Amplifier, (1.0, 0.1, 0.5, 1.2))
    feeds = {x: [dx], y: [dy], dx: [born, eaten], dy: [fed, dying], meetings: [x, y]}
    feeds |= {born: [x], eaten: [meetings], fed: [meetings], dying: [y]}
    return Model(feeds, [x, y], {"Solver": solvers.RKBS32})


MODELS: dict[str, Callable[[], Model]] = {
    make.__name__: make
    for make in (
        *(harmonic_oscillator, pendulum, pid, dcmotor, transferfunction),
        *(reactor, duffing, roessler, fitzhughnagumo, volterralotka),
    )
}

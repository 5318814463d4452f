import numpy as np
import pytest
import yaml

from seablocks.runner import DiagramError

MISTAKES = """
- ["{type: Pulse, period: 1, duty: 50}", "", not a percentage]
- ["{type: Chirp, start_frequency: 0, end_frequency: 1, duration: 1, sweep: logarithmic}", "", above zero]
- ["{type: Table, times: [0, 1, 1], values: [0, 1, 2]}", "", each greater than the one before]
- ["{type: Table, times: [0, 1], values: [0, 1], repeat: true}", "", must end as they start]
- ["{type: Noise}", "", either std or density]
- ["{type: UniformNoise, lower: 2}", "", lower must not be above upper]
- ["{type: Product, operators: '+*'}", "", must be a . or a /]
- ["{type: Compare, operator: '=>'}", "", "operator must be '>', '>='"]
- ["{type: Selector, indices: [3]}", in, index 3 is out of bounds]
- ["{type: Demux, widths: [1, 3]}", in, takes width 4]
- ["{type: Friction, static: 1}", "", both static and stribeck_velocity]
- ["{type: RateLimiter, rising: 1, falling: 1}", "", falling must not be positive]
- ["{type: Relay, switch_off: 1}", "", switch_off must not be above switch_on]
- ["{type: Lookup, breakpoints: [0, 1], values: [1, 2, 3]}", "", "2 breakpoints, but values has 3"]
- ["{type: Lookup2D, rows: [0, 1], columns: [0, 1, 2], values: [[1, 2], [3, 4]]}", "", "3 columns, but values has 2"]
- ["{type: TransferFunction, num: [1, 0], den: 1}", "", higher degree]
- ["{type: ZeroPoleGain, poles: [-1+2j]}", "", needs its conjugate]
- ["{type: ZeroPoleGain, poles: [fast]}", "", poles must be real numbers]
- ["{type: ZeroPoleGain, zeros: [1, 2], poles: [1]}", "", more zeros than poles]
- ["{type: LowPass, cutoff: 50, period: 0.01}", "", "below half the sampling rate, which is 50 Hz"]
- ["{type: BandPass, low: 2, high: 1}", "", low must be below high]
- ["{type: StateSpace, A: [[0, 1], [0, 0]], B: [1, 2, 3], C: [1, 0]}", "", "B must be 2 x 1, not 3 x 1"]
- ["{type: ContinuousPID, kp: 1, kd: 1}", "", kd needs a filter]
- ["{type: LQR, A: [[1, 0], [0, 1]], B: [1, 0]}", state, no gain stabilises A]
- ["{type: LQR, A: 1, B: 1, R: 0}", "", R must be symmetric and positive definite]
- ["{type: LQR, A: 1, B: 1, Q: [1, 2]}", "", "Q must be a number, a diagonal of 1"]
- ["{type: LQR, A: 1, B: 1, discretize: true}", "", needs a period]
- ["{type: KalmanFilter, A: 1, C: 1, Q: -1, R: 1}", "", Q must be symmetric and positive semidefinite]
- ["{type: ODE, equations: {y: 1}}", "", needs a state]
- ["{type: ODE, equations: {y'': -y}}", "", second derivative as two states]
- ["{type: ODE, equations: {speed': -sped}}", "", "for speed', 'sped' is not defined. Did you mean 'speed'"]
- ["{type: ODE, equations: {y': a, a: b, b: a}}", "", "in a circle: a -> b -> a"]
- ["{type: ODE, equations: {y': 1, y: 2}}", "", given twice]
- ["{type: ODE, equations: {y': 1}, initial: {z: 1}}", "", "'z' under initial is not a state"]
- ["{type: ODE, equations: {y': 1}, outputs: [z]}", "", "'z' under outputs"]
- ["{type: ODE, equations: {y': x}, inputs: [x]}", "", cannot be called 'x']
"""


@pytest.mark.parametrize(("block", "ports", "message"), yaml.safe_load(MISTAKES))
def test_bad_parameters_are_explained(driven, block, ports, message):
    with pytest.raises(DiagramError, match=message):
        driven(yaml.safe_load(block), **dict.fromkeys(ports.split(), "[1, 2]"))


@pytest.mark.parametrize(
    ("block", "solver", "is_refused"),
    [
        ({"type": "Derivative", "filter": 0.01 / 2.78}, "rk4", False),
        ({"type": "Derivative", "filter": 0.01 / 2.79}, "rk4", True),
        ({"type": "Derivative", "filter": 0.01 / 2.01}, "heun", True),
        ({"type": "Derivative", "filter": 1e-6}, "auto", False),
        # RK4 holds to 2.70 along Butterworth's poles at 135 degrees, and Euler's method to 1.414.
        ({"type": "LowPass", "cutoff": 269 / (2 * np.pi)}, "rk4", False),
        ({"type": "LowPass", "cutoff": 272 / (2 * np.pi)}, "rk4", True),
        ({"type": "LowPass", "cutoff": 142 / (2 * np.pi)}, "euler", True),
        ({"type": "BandPass", "low": 50, "high": 80}, "rk4", True),
    ],
)
def test_a_fast_filter_is_refused_only_where_a_named_solver_is_unstable(driven, block, solver, is_refused):
    diagram = driven(block, "sin(t)", stop=20)
    if is_refused:
        with pytest.raises(DiagramError, match="too fast for the step"):
            diagram.run({"time.solver": solver})
    else:
        assert abs(diagram.run({"time.solver": solver})["block"].values[-1]) < 10


def test_a_named_solver_refuses_pulses_that_it_would_miss(driven):
    with pytest.raises(DiagramError, match=r"a step of 0\.005"):
        driven({"type": "Pulse", "period": 0.01}).run({"time.solver": "rk4"})

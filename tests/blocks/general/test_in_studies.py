"""Every block gives the same bits in a SIMD lane as alone, while its parameters and inputs differ between lanes."""

import numpy as np
import pytest
import yaml
from numpy.testing import assert_array_equal

from seablocks.blocks.general import TYPES
from seablocks.runner.results.errors import SimulationError

# `k` varies from run to run. `ports` gives each input's width, and is `in: 2` if left out.
BLOCKS = yaml.safe_load("""
Constant: {value: k, ports: {}}
Clock: {ports: {}}
Step: {at: k / 4, ports: {}}
Sine: {frequency: k, ports: {}}
Ramp: {at: k / 4, slope: k, ports: {}}
Pulse: {period: 0.2, duty: k / 3, ports: {}}
PWM: {period: 0.025}
Chirp: {start_frequency: k, end_frequency: 9, duration: 1, sweep: logarithmic, ports: {}}
Table: {times: [0, k / 4, 0.7], values: [0, k, 0], repeat: true, ports: {}}
PRBS: {order: 4, amplitude: k, ports: {}}
Noise: {std: k, ports: {}}
UniformNoise: {upper: k, ports: {}}
GaussMarkov: {std: 1, time_constant: k, ports: {}}
Replay: {file: log.csv, columns: y, interpolate: true, ports: {}}
Gain: {gain: [[1, k], [0, 2]]}
Sum: &two {ports: {in1: 3, in2: 3}}
Expression: {inputs: [a], value: a * k + t, ports: {a: 2}}
Product: *two
Divide: *two
Abs: {}
Sign: {}
Min: *two
Max: *two
Norm: {}
DotProduct: *two
CrossProduct: *two
Compare: {to: k / 4}
Logic: {operator: xor, ports: {in1: 2, in2: 2}, whole: true}
Switch: {threshold: k / 4, ports: {in1: 2, control: 1, in2: 2}}
MultiportSwitch: {ports: {control: 1, in1: 2, in2: 2}, whole: true}
Mux: *two
Demux: {widths: [1, 1]}
Selector: {indices: [1, 0]}
Saturation: {upper: k / 4}
DeadZone: {upper: k / 4}
Quantizer: {interval: k / 4}
Friction: {coulomb: k, static: 3, stribeck_velocity: k, smoothing: 0.1}
RateLimiter: {rising: k}
Backlash: {width: k}
Relay: {switch_on: k / 4}
Unwrap: {}
Lookup: {breakpoints: [-1, k / 4, 1], values: [0, k, 1]}
Lookup2D: {rows: [-1, 0, 1], columns: [0, k], values: [[1, 2], [k, 4], [0, 1]], ports: {row: 1, column: 1}}
LookupND:
  breakpoints: [[-1, 1], [0, 1], [-1, 2]]
  values: [[[1, k], [2, 3]], [[0, 5], [k, 1]]]
  ports: {in1: 1, in2: 2, in3: 2}
Integrator: {initial: k, upper: 2.1, ports: {in: 1, reset: 1, reset_to: 1}, whole: true}
DiscreteIntegrator: {gain: k, period: 0.02}
MovingAverage: {length: 7}
StateSpace: {A: -k, B: [1, k], C: 1}
TransferFunction: {num: [k, 1], den: [1, k, 4]}
ZeroPoleGain: {poles: [-1+2j, -1-2j], gain: k}
Derivative: {filter: k / 10, initial_input: k}
LeadLag: {lead: k, lag: k / 2, period: 0.02}
LowPass: {cutoff: k, initial_input: k}
HighPass: {cutoff: k, period: 0.01}
BandPass: {low: k, high: 3}
BandStop: {low: k, high: 3, period: 0.01}
Notch: {frequency: k}
FIR: {coefficients: [1, k, 2], initial_input: k, period: 0.02}
UnitDelay: {initial: k, period: 0.05}
ZeroOrderHold: {period: 0.05}
Delay: {by: 0.123, initial: k}
VariableDelay: {longest: 0.5, ports: {in: 2, by: 1}}
ODE: {inputs: [f], equations: {y': v, v': f - k * sin(y)}, initial: {y: k}, ports: {f: 2}}
Clutch: {inertia1: k, inertia2: 1, static_ratio: 1.2, ports: {capacity: 1, torque1: 1}}
HardStop: {upper: k / 4, stiffness: k, damping: 1, ports: {position: 2, velocity: 2}}
PID: &pid
  {ki: 2, kd: k, filter: k / 10, upper: k, tracking_time: k, hold_on_nan: true, whole: true,
   ports: {setpoint: 2, measurement: 2, feedforward: 2, reset: 1, kp: 1, track: 2}}
ContinuousPID: *pid
LQR: {A: [[0, 1], [0, 0]], B: [0, 1], upper: k, ports: {state: 2}}
KalmanFilter: {A: [[0, 1], [0, 0]], C: [1, 0], Q: [0, k], R: k, discretize: true, ports: {measurement: 1}}
ExtendedKalmanFilter:
  {inputs: [f], equations: {y': v, v': f - k * sin(y)}, measurements: {seen: [y, k * v^2]}, Q: {v: k}, R: {seen: k},
   ports: {f: 1, seen: 2}}
ToBody: &turn {ports: {vector: 3, quaternion: 4}}
ToWorld: *turn
EulerToQuaternion: {ports: {in: 3}}
QuaternionToEuler: {ports: {in: 4}}
NEDToENU: {quantity: attitude, ports: {in: 3}}
ENUToNED: {quantity: quaternion, ports: {in: 4}}
WrapAngle: {positive: true}
StateMachine:
  inputs: [a, b]
  outputs: {y: 1}
  states: {low: {set: {y: k * b}, to: {high: "lasted(a > 0, k / 20)"}}, high: {enter: {y: b}, to: {low: after(k / 9)}}}
  ports: {a: 1, b: 2}
Enable: {states: reset, ports: {in: 1}}
Trigger: {edge: either, ports: {in: 1}}
Stop: {whole: true, ports: {in: 1}}
Assertion: {whole: true}
CheckRange: {upper: 1.2}
RMSE: &score {ports: {estimate: 2, truth: 2}}
MAE: *score
R2: *score
VAF: *score
""")
VALUES = [0.6, 0.8, 1.3, 1.9, 2.4]


def test_every_block_is_listed():
    """A constraint needs a loop around it, and is tested in lanes with the solver. An FMU runs in no lanes."""
    assert {*BLOCKS, "AlgebraicConstraint", "FMU"} == {name for names in TYPES.values() for name in names}


def wave(number, width, whole):
    text = f"k * sin(k * t * {[5 + 2 * index + number for index in range(width)]} + {number})"
    text = f"({text})[0]" if width == 1 else text
    return f"round({text} + {0.8 * (width > 1)})" if whole else text


def alone(diagram, k, run):
    try:
        return diagram.run({"k": k}, run=run)
    except SimulationError as error:
        return error.result


@pytest.mark.parametrize("kind", BLOCKS)
def test_lanes_agree_with_single_runs(driven, tmp_path, kind):
    block = {"type": kind} | BLOCKS[kind]
    ports, whole = block.pop("ports", {"in": 2}), block.pop("whole", False)
    inputs = {port: wave(number, width, whole) for number, (port, width) in enumerate(ports.items())}
    (tmp_path / "log.csv").write_text("time,y\n0,1\n0.25,3\n1,0\n")
    if kind in ("Enable", "Trigger"):
        blocks = {"gate": block, "sum": {"type": "DiscreteIntegrator", "period": 0.02}}
        part = {"inputs": ["a"], "blocks": blocks, "connections": ["a -> gate, sum"], "outputs": {"y": "sum"}}
        (tmp_path / "part.yaml").write_text(yaml.safe_dump(part))
        block, inputs = {"type": "part.yaml"}, {"a": inputs["in"]}
    diagram = driven(block, sections={"parameters": {"k": 1}}, **inputs)

    study = diagram.batch(vary={"k": VALUES}, record=True, workers=1)
    for row, k in enumerate(VALUES):
        single, in_lane = alone(diagram, k, row), study.trajectories(row)
        assert study.table["status"][row] == single.status
        assert kind in ("Assertion", "CheckRange") or single.status == "ok"
        for name, trace in single.items():
            assert np.isfinite(trace.values).any()
            assert_array_equal(in_lane[name].values, trace.values)
    assert diagram.planner.plan({"k": VALUES[0]}) is diagram.planner.plan({"k": VALUES[1]})

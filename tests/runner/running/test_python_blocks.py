import numpy as np
import pytest

from seablocks.runner import SimulationError

OWN = """
    import math
    from typing import Annotated, NamedTuple
    from seablocks.blocks import Discrete, Port, PythonBlock, Signal

    class Compiled(Discrete):
        gain: float = 1.0

        def output(self, x):
            return x

        def update(self, x, u, dt):
            return x + self.gain * dt * u

    class Plain(Compiled, PythonBlock):
        pass

    class Calls(NamedTuple):
        count: Signal
        last: Annotated[Signal, Port(2)]

    class Device(PythonBlock):
        def initial_state(self):
            return []

        def output(self, x, t, random) -> Calls:
            x.append(t)
            return Calls(len(x), [t, random.normal("n")])

    class Root(PythonBlock):
        def output(self, u):
            return math.sqrt(2 - u)

    class Wide(PythonBlock):
        def output(self, u):
            return [u, u]
"""
LOOP = """
    python: [own.py]
    time: {step: 0.1, stop: 3}
    parameters: {kind: Compiled}
    blocks:
      own: {type: $kind, period: 0.2}
      x: {type: Integrator, initial: [1, 2]}
      minus: {type: Gain, gain: -1}
    connections: [x -> minus, minus -> own, own -> x]
"""
ALONE = (
    "python: [own.py]\ntime: {{step: 1, stop: 6}}\nblocks:\n  clock: {{type: Clock}}\n  own: {{{}}}\nconnections: [{}]"
)


def test_plain_python_gives_what_the_same_block_gives_compiled(diagram_from):
    diagram = diagram_from(LOOP, {"own.py": OWN})
    for gain in (1.0, 2.5):
        plain, compiled = (diagram.run({"kind": kind, "own.gain": gain}) for kind in ("Plain", "Compiled"))
        np.testing.assert_array_equal(plain["x"].values, compiled["x"].values)
    assert compiled["x"].values[-1, 0] < 0


def test_a_device_is_asked_once_a_sample_however_often_it_is_read(diagram_from):
    diagram = diagram_from(ALONE.format("type: Device, period: 2", ""), {"own.py": OWN})
    simulation = diagram.start(seed=1)
    for _ in range(6):
        assert simulation["own.count"] == simulation.result()["own.count"].values[-1]
        simulation.advance(1)
    result = simulation.result()
    assert result["own.count"].values.tolist() == [1, 2, 3, 4]
    np.testing.assert_array_equal(result["own.last"].values, diagram.run(seed=1)["own.last"].values)
    assert len({*result["own.last"].values[:, 1], *diagram.run(seed=2)["own.last"].values[:, 1]}) == 8


def test_an_exception_names_the_line_and_the_time_and_keeps_the_record(diagram_from):
    with pytest.raises(SimulationError, match=r"own: at t = 3 s, ValueError at .*own\.py:31") as caught:
        diagram_from(ALONE.format("type: Root", "clock -> own"), {"own.py": OWN}).run()
    assert caught.value.result["own"].values == pytest.approx([2**0.5, 1, 0])
    assert isinstance(caught.value.__cause__, ValueError)


def test_an_undeclared_width_says_how_to_declare_it(refusal):
    assert "Port(2)" in refusal(ALONE.format("type: Wide", "clock -> own"), {"own.py": OWN})

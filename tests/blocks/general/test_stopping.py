import numpy as np
import pytest
from numpy import nan

from seablocks.runner.results.errors import SimulationError


def test_stop_ends_each_run_at_the_first_tick_after_its_own_landing(build):
    blocks = {
        "ball": {"type": "ODE", "equations": {"h'": "v", "v'": -9.81}, "initial": {"h": "height"}},
        "landed": {"type": "Compare", "operator": "<=", "to": 0},
        "stop": {"type": "Stop"},
        "clock": {"type": "Clock"},
    }
    wires, heights = ["ball.h -> landed", "landed -> stop"], np.array([1, 5, 2, 20, 9])
    diagram = build(blocks, wires, stop=10, parameters={"height": 1}, report={"when": "clock"})
    table = diagram.batch(vary={"height": heights.tolist()}).table
    assert list(table["status"]) == ["ok"] * 5
    assert list(table["when"]) == pytest.approx(np.ceil(100 * np.sqrt(2 * heights / 9.81)) / 100)


def test_nan_does_not_stop_a_run(driven):
    result = driven({"type": "Stop"}, [[0, 0], [nan, 0], [0, -1], [0, 0]], step=1).run()
    assert result["in_source"].time[-1] == 2


@pytest.mark.parametrize(
    ("block", "u", "message"),
    [
        ({"type": "Assertion"}, [[1, 1], [-1, 2], [1, 0], [1, 1]], "block: the assertion failed at t = 2 s"),
        ({"type": "Assertion", "message": "too deep"}, [1, nan, 0], "block: too deep at t = 1 s"),
        ({"type": "Assertion", "allow_nan": True}, [1, nan, 0], "at t = 2 s"),
        ({"type": "CheckRange", "lower": -1, "upper": 1}, [-1, 1, 1.1, 0], "left its range at t = 2 s"),
        ({"type": "CheckRange", "lower": -1}, [9, nan, -2], "at t = 1 s"),
        ({"type": "CheckRange", "lower": -1, "allow_nan": True}, [9, nan, -2], "at t = 2 s"),
    ],
)
def test_a_check_fails_the_run(driven, block, u, message):
    with pytest.raises(SimulationError, match=message):
        driven(block, u, step=1).run()

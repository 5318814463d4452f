import numpy as np
import pytest

from seablocks.runner import DiagramError

BLUEROV = {"preset": "bluerov2_heavy"}
ONE = {"positions": [[0, 2, 0]], "directions": [[3, 0, 0]], "max_forward": 10, "max_reverse": 4, "time_constant": 0.1}


@pytest.mark.parametrize(
    ("command", "health", "final"), [(5, 1, 5), (50, 1, 10), (-50, 1, -4), (0.9, 1, 0), (50, 0.5, 5)]
)
def test_a_thruster_lags_behind_its_limited_command(driven, command, health, final):
    result = driven({"type": "Thrusters", **ONE, "dead_band": 1}, command=str(command), health=str(health)).run()
    thrust = final * (1 - np.exp(-result["block.force"].time / 0.1))
    np.testing.assert_allclose(result["block.force"].values, np.outer(thrust, [1, 0, 0, 0, 0, -2]), atol=1e-4)


@pytest.fixture
def allocated(build):
    """The force that results from a demand, each thrust, and the share of the demand that the allocator claims."""

    def allocated(demand, health=(1,) * 8):
        blocks = {
            "demand": {"type": "Constant", "value": list(demand)},
            "health": {"type": "Constant", "value": list(health)},
            "allocator": {"type": "Allocator", **BLUEROV},
            "thrusters": {"type": "Thrusters", **BLUEROV},
        }
        wires = ["demand -> allocator", "allocator -> thrusters", "health -> allocator.health, thrusters.health"]
        result = build(blocks, wires, stop=2).run()
        return [result[name].values[-1] for name in ("thrusters.force", "thrusters.thrust", "allocator.share")]

    return allocated


def test_heave_is_shared_by_the_vertical_thrusters_and_surge_by_the_others(allocated):
    np.testing.assert_allclose(allocated([0, 0, 40, 0, 0, 0])[1], [0] * 4 + [-10] * 4, atol=1e-6)
    np.testing.assert_allclose(allocated([40, 0, 0, 0, 0, 0])[1][:4], 10 * 2**0.5 * np.array([1, 1, -1, -1]), atol=1e-5)


def test_a_demand_that_is_too_large_keeps_its_direction(allocated):
    demand = np.array([300, -100, 200, 5, -8, 20])
    force, thrust, share = allocated(demand.tolist())
    assert share < 0.5
    np.testing.assert_allclose(force, share * demand, atol=1e-5)
    assert max(thrust.max() / 51.4, -thrust.min() / 39.9) == pytest.approx(1)


@pytest.mark.parametrize("failed", [0, 6])
def test_the_others_make_up_for_a_failed_thruster(allocated, failed):
    demand = [10, -5, 20, 1, -0.5, 2]
    force, thrust, _ = allocated(demand, [int(index != failed) for index in range(8)])
    assert thrust[failed] == 0
    np.testing.assert_allclose(force, demand, atol=1e-5)


def test_an_axis_that_is_lost_leaves_the_others_alone(allocated):
    force, _, _ = allocated([0, 0, 20, 0, 0, 2], [1] * 4 + [0] * 4)
    np.testing.assert_allclose(force, [0, 0, 0, 0, 0, 2], atol=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"directions": [[0, 0, 0]]}, "all zeros"),
        ({"positions": [[0, 0, 0], [1, 1, 1]]}, "for each of the 2 positions"),
        ({"positions": [[0, 0]]}, "rows of three numbers"),
        ({"max_forward": [1, 2]}, "one for each of the 1 thrusters"),
    ],
)
def test_mistakes(driven, change, message):
    with pytest.raises(DiagramError, match=message):
        driven({"type": "Thrusters", **ONE, **change}, command="1")

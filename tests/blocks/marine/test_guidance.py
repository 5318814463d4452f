import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

from seablocks.runner import DiagramError

ROUTE = {
    "type": "Waypoints",
    "waypoints": [[0, 0, 0], [6, 0, 0], [6, 0, 0.5], [6, -6, 0.5]],
    "speed": 1,
    "acceleration": 0.5,
}


def test_the_reference_keeps_to_its_limits_and_its_parts_agree(driven):
    result = driven(ROUTE, stop=20).run()
    position, velocity, acceleration = (
        result[f"block.{name}"].values for name in ("setpoint", "velocity", "acceleration")
    )
    # Six metres take 6 + 2 s, and half a metre, which is too short for full speed, takes 2 s.
    np.testing.assert_allclose(position[[0, 800, 1000, 1800, 2000]], [*ROUTE["waypoints"], [6, -6, 0.5]], atol=1e-9)
    assert result["block.done"].values[[1799, 1801]].tolist() == [0, 1]
    assert np.linalg.norm(velocity, axis=1).max() == pytest.approx(1)
    assert np.linalg.norm(acceleration, axis=1).max() == pytest.approx(0.5)
    np.testing.assert_allclose(cumulative_trapezoid(velocity, dx=0.01, axis=0), position[1:], atol=1e-4)
    np.testing.assert_allclose(0.01 * np.cumsum(acceleration, axis=0)[:-1], velocity[1:], atol=0.011)


def test_it_turns_on_the_spot_by_the_short_way_and_not_for_a_vertical_leg(driven):
    result = driven(ROUTE | {"turn_rate": "pi / 4", "dwell": 1}, stop=25).run()
    np.testing.assert_allclose(
        result["block.heading"].values[[1200, 1300, 1400, 2500]], np.radians([0, -45, -90, -90]), atol=1e-9
    )
    np.testing.assert_allclose(result["block.setpoint"].values[1200:1500] - [6, 0, 0.5], 0, atol=1e-9)


@pytest.mark.parametrize(
    ("waypoints", "message"),
    [([[0, 0, 0]], "2 or more rows"), ([[0, 0, 0], [1, 0, 0], [1, 0, 0]], "waypoint 3 is the same")],
)
def test_mistakes(driven, waypoints, message):
    with pytest.raises(DiagramError, match=message):
        driven(ROUTE | {"waypoints": waypoints})


def test_line_of_sight_aims_ahead_on_the_leg_and_moves_on_near_its_end(driven):
    block = {"type": "LineOfSight", "waypoints": [[0, 0, 0], [10, 0, 4], [10, 10, 4]], "lookahead": 2}
    result = driven(block, position=[[5, 2, 0], [9.5, 0, 0], [10, 9.5, 0]]).run()
    np.testing.assert_allclose(result["block.heading"].values, [-np.pi / 4, np.pi / 2 - np.arctan(0.25), np.pi / 2])
    np.testing.assert_allclose(result["block.depth"].values, [2, 4, 4])
    assert result["block.done"].values.tolist() == [0, 0, 1]


@pytest.mark.parametrize(("ki", "offset"), [(0, 4 * np.tan(np.arcsin(0.3))), (0.05, 0)])
def test_line_of_sight_needs_its_integral_to_hold_the_track_in_a_current(build, ki, offset):
    blocks = {
        "los": {"type": "LineOfSight", "waypoints": [[0, 0, 0], [900, 0, 0]], "lookahead": 4, "ki": ki},
        "velocity": {"type": "Expression", "inputs": ["heading"], "value": "[cos(heading), sin(heading) + 0.3, 0]"},
        "position": {"type": "Integrator", "initial": [0, 0, 0]},
    }
    result = build(blocks, ["los -> velocity", "velocity -> position", "position -> los"], step=0.1, stop=300).run()
    assert result["los.cross_track"].values[-1] == pytest.approx(offset, abs=1e-3)


@pytest.mark.parametrize(("states", "north"), [("hold", 15), ("reset", 5)])
def test_a_paused_route_resumes_where_it_stopped_or_starts_afresh(diagram_from, states, north):
    guide = f"""
        inputs: [going]
        outputs: {{setpoint: route.setpoint}}
        blocks:
          gate: {{type: Enable, states: {states}}}
          route: {{type: Waypoints, waypoints: [[0, 0, 0], [100, 0, 0]], speed: 0.5, acceleration: 1e6, period: 0.5}}
        connections: [going -> gate]
        """
    diagram = """
        time: {step: 0.1, stop: 60}
        blocks:
          going: {type: Table, times: [0, 20, 50], values: [1, 0, 1], interpolate: false}
          guide: {type: guide.yaml}
        connections: [going -> guide]
        report: {north: "guide.setpoint[0]"}
        """
    assert diagram_from(diagram, {"guide.yaml": guide}).run().report["north"] == pytest.approx(north, abs=1e-5)

import numpy as np
import pytest

from seablocks.blocks.marine.spheroid import added_mass_factors
from seablocks.runner import DiagramError


@pytest.fixture
def remus(diagram_from):
    return diagram_from("""
        time: {step: 0.02, stop: 60}
        parameters: {rudder: 0, planes: 0, speed: 1525, current: [0, 0, 0]}
        blocks:
          helm: {type: Constant, value: "[rudder * deg, planes * deg, speed * rpm]"}
          sea: {type: Constant, value: current}
          auv: {type: AUV, preset: remus100}
        connections:
          - helm[0] -> auv.rudder
          - helm[1] -> auv.stern_planes
          - helm[2] -> auv.propeller
          - sea -> auv.current
        report: {velocity: auv.velocity, rates: auv.rates, attitude: auv.attitude, position: auv.position}
        """)


def test_the_remus_agrees_with_fossens_model(remus):
    """The figures are those of remus100.py in his PythonVehicleSimulator, after 60 s from rest."""
    cases = [(0, 0, 1525), (0, 0, 1000), (5, 0, 1525), (15, 0, 1525), (0, 2, 1525)]
    ends = [remus.run({"rudder": rudder, "planes": planes, "speed": speed}).report for rudder, planes, speed in cases]
    assert [end["velocity"][0] for end in ends] == pytest.approx([2.554, 1.674, 2.538, 2.491, 2.553], rel=0.02)
    assert np.degrees([end["rates"][2] for end in ends[2:4]]) == pytest.approx([3.61, 7.77], rel=0.05)
    assert (np.degrees(ends[4]["attitude"][1]), ends[4]["position"][2]) == pytest.approx((-8.21, 20.1), rel=0.05)


def test_a_current_only_carries_a_diving_turn_along(remus):
    """Galileo's relativity, which a current that is turned by yaw alone would break."""
    helm, current = {"rudder": 8, "planes": 5}, np.array([0.5, -0.3, 0.1])
    still = remus.run(helm).report
    carried = remus.run(helm | {"current": current, "auv.initial_velocity": current}).report
    np.testing.assert_allclose(carried["position"], still["position"] + 60 * current, atol=1e-2)


def test_commands_are_limited(remus):
    most, beyond = (remus.run({"rudder": rudder, "speed": speed}).report for rudder, speed in [(15, 1525), (90, 9e3)])
    np.testing.assert_allclose(beyond["position"], most["position"], atol=1e-3)


def test_going_astern_the_rudder_works_the_other_way(remus):
    end = remus.run({"rudder": 10, "speed": -500}).report
    assert end["velocity"][0] < -0.5 and end["rates"][2] < -0.01


def test_added_mass_is_that_of_lambs_table():
    assert added_mass_factors(2, 1) == pytest.approx((0.209, 0.702, 0.240), abs=3e-3)
    assert added_mass_factors(9.97, 1) == pytest.approx((0.021, 0.960, 0.883), abs=1e-3)


def test_a_hull_must_be_slender(driven):
    with pytest.raises(DiagramError, match="length must be greater than its diameter"):
        driven({"type": "AUV", "preset": "remus100", "diameter": 2})

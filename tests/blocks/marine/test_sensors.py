import numpy as np
import pytest


def test_depth_has_its_errors_and_its_resolution(respond):
    block = {"type": "DepthSensor", "scale_factor": 0.02, "bias": 0.13, "resolution": 0.25}
    assert respond(block, position="[1, 2, 10]")[0] == 10.25


def test_the_compass_deviates_with_heading_and_wraps(respond):
    block = {"type": "Compass", "bias": 0.2, "deviation": 0.1}
    headings = respond(block, attitude=[[0, 0, 0], [0, 0, np.pi / 2], [0, 0, np.pi]])
    np.testing.assert_allclose(headings, [0.2, np.pi / 2 + 0.3, 0.2 - np.pi])


@pytest.mark.parametrize(("kind", "port"), [("DepthSensor", "position"), ("Compass", "attitude")])
def test_noise(respond, kind, port):
    assert respond({"type": kind, "noise": 0.05}, stop=100, **{port: "[0, 0, 1]"}).std() == pytest.approx(
        0.05, rel=0.03
    )


def test_usbl_errors_grow_with_range_along_and_across_the_line(respond):
    block = {"type": "USBL", "transceiver": [10, 0, 0], "range_noise": 0.002, "bearing_noise": 0.01}
    fixes = respond(block, position="[110, 0, 0]", step=1, stop=10_000)
    np.testing.assert_allclose(fixes.mean(axis=0), [110, 0, 0], atol=0.04)
    np.testing.assert_allclose(fixes.std(axis=0), [0.2, 1, 1], rtol=0.03)


def test_usbl_loses_whole_fixes_by_chance_and_out_of_range(respond):
    lost = np.isnan(
        respond({"type": "USBL", "dropout": 0.3, "max_range": 5000}, position="[t, 0, 0]", step=1, stop=6000)
    )
    assert lost[5001:].all()
    assert lost[:5000].all(axis=1).mean() == pytest.approx(0.3, abs=0.03)


def test_a_depth_sensor_in_the_bow_rises_with_it_and_dead_reckoning_allows_for_that(build):
    pitched = {"initial_position": [0, 0, 5], "initial_attitude": "[0, 30 * deg, 0]"}
    blocks = {
        "rov": {"type": "ROV", "mass": 1, "inertia": 1, **pitched},
        "pressure": {"type": "DepthSensor", "lever_arm": [0.8, 0, 0]},
        "reckoning": {"type": "DeadReckoning", **pitched},
    }
    wires = ["rov -> pressure, reckoning", "pressure -> reckoning", "rov.attitude[2] -> reckoning.heading"]
    result = build(blocks, [*wires, "rov.specific_force -> reckoning.accel", "rov.rates -> reckoning.gyro"]).run()
    assert result["pressure.depth"].values[-1] == pytest.approx(4.6)
    assert result["reckoning.position"].values[-1, 2] == pytest.approx(5)

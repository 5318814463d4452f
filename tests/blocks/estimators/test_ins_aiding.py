"""The INS with sensors that are late, wild or worse than it was told, and on a turning earth."""

import numpy as np
import pytest

from seablocks.runner.locating import BUNDLED

DIVE = f"""
time: {{step: 0.01, stop: 120, record_every: 0.5}}
blocks:
  rov: {{type: '{BUNDLED / "parts" / "bluerov2_manoeuvres.yaml"}'}}
  imu: {{type: IMU, accel_noise: 0.02, gyro_noise: 0.002, accel_bias: [0.03, -0.02, 0.02]}}
  dvl: {{type: DVL, preset: a50}}
  compass: {{type: Compass, noise: 0.02, period: 0.1}}
  usbl: {{type: USBL, noise: 0.1}}
  ins: {{type: INS}}
connections:
  - rov -> imu, dvl, compass, usbl
  - imu -> ins
  - compass -> ins
"""
BEAMS, HEADING, FIX = slice(0, 4), 8, slice(9, 12)


def dive(*wires, **blocks):
    added = "".join(f"  {name}: {{type: {text}}}\n" for name, text in blocks.items())
    return DIVE.replace("connections:", added + "connections:") + "".join(f"  - {wire}\n" for wire in wires)


def errors(result, quantity, after=0):
    """Their RMS, and their RMS in the filter's own sigmas."""
    estimate, sigma = result[f"ins.{quantity}"], result[f"ins.{quantity}_sigma"].values
    error = (estimate.values - result[f"rov.{quantity}"].values)[estimate.time >= after]
    return np.sqrt(np.mean(error**2)), np.sqrt(np.mean((error / sigma[estimate.time >= after]) ** 2))


@pytest.fixture
def on_beams(diagram_from):
    return diagram_from(dive("dvl -> ins"))


def test_sound_sensors_are_believed_and_their_innovations_have_unit_size(on_beams):
    result = on_beams.run()
    innovations = result["ins.innovations"].values
    assert innovations[1:, BEAMS].std() == pytest.approx(1, abs=0.1)
    assert innovations[1:, HEADING].std() == pytest.approx(1, abs=0.15)
    assert np.isnan(innovations[:, FIX]).all()
    assert not result["ins.rejections"].values.any()
    assert result["ins.noise_factors"].values.mean() < 1.01


def test_wild_beams_are_counted_and_do_no_harm(on_beams):
    result = on_beams.run({"dvl.outliers": 0.05})
    assert result["ins.rejections"].values[-1, BEAMS].sum() == pytest.approx(0.05 * 4 * 600, rel=0.25)
    assert errors(result, "velocity", after=5)[0] < 1.3 * errors(on_beams.run(), "velocity", after=5)[0]


def test_one_beam_that_is_always_wrong_is_outvoted(on_beams):
    result = on_beams.run({"dvl.bias": [0, -32.768, 0, 0]})
    assert result["ins.rejections"].values[-1, 1] == 601
    assert errors(result, "velocity", after=20)[0] < 0.006


@pytest.mark.parametrize(
    ("told", "channel", "quantity"),
    [({"ins.beam_noise": 0.0004}, BEAMS, "velocity"), ({"ins.heading_noise": 0.002}, HEADING, "attitude")],
)
def test_it_notices_a_sensor_ten_times_as_noisy_as_it_was_told(on_beams, told, channel, quantity):
    result = on_beams.run(told)
    assert 3 < np.median(result["ins.noise_factors"].values[:, channel]) < 12
    assert errors(result, quantity, after=30)[1] < 2.5


@pytest.mark.parametrize(
    "wrong",
    [
        {"ins.initial_velocity": [3, -2, 1], "ins.initial_velocity_sigma": 0.001},
        {"ins.initial_attitude": [0.2, -0.1, 1], "ins.initial_attitude_sigma": 0.001},
    ],
)
def test_it_recovers_from_a_wrong_start_that_it_was_sure_of(on_beams, wrong):
    result = on_beams.run(wrong)
    assert result["ins.rejections"].values[-1].sum() > 0
    assert errors(result, "velocity", after=60)[0] < 0.006
    assert errors(result, "attitude", after=60)[0] < 0.01


def test_a_late_dvl_does_not_run_away_with_the_scale_factor(diagram_from):
    result = diagram_from(dive("dvl -> late", "late -> ins.beams", late="Delay, by: 0.6")).run()
    distance, sigmas = errors(result, "position")
    assert distance < 0.4 and sigmas < 3


def test_a_dvl_that_gives_only_a_velocity_does_nearly_as_well(diagram_from, on_beams):
    text = dive("dvl -> solved", "solved.velocity -> ins.dvl_velocity", solved="LeastSquares")
    result = diagram_from(text).run({"ins.velocity_noise": [0.0074, 0.0074, 0.0022]})
    assert errors(result, "velocity")[0] < 1.05 * errors(on_beams.run(), "velocity")[0]


@pytest.mark.parametrize("wires", [(), ("dvl -> ins",)])
def test_a_late_fix_is_fused_at_the_moment_that_it_describes(diagram_from, wires):
    diagram = diagram_from(dive("usbl -> late", "late -> ins.fix", *wires, late="Delay, by: 2"))
    distance, sigmas = errors(diagram.run({"ins.fix_latency": 2}), "position", after=20)
    assert 0.6 < sigmas < 1.5
    assert distance < 0.6 * errors(diagram.run(), "position", after=20)[0]


def test_fixes_far_from_a_start_that_it_was_sure_of_soon_win(diagram_from):
    result = diagram_from(dive("dvl -> ins", "usbl -> ins")).run({"ins.initial_position": [500, -300, 20]})
    assert errors(result, "position", after=15)[0] < 0.1


def test_fixes_without_depth_from_an_antenna_calibrate_a_logged_dvl(replayed):
    """The DVL reads 2% high and is turned by 0.3 degrees, which after the last fix would build up 4 m and 1 m."""
    time = np.arange(401.0)
    fixes = np.column_stack([time + 1, 0 * time + 0.5, np.nan * time])
    fixes[200:] = np.nan
    imu = {"accel": (0.1, np.tile([0, 0, -9.81], (4001, 1))), "gyro": (0.1, np.zeros((4001, 3)))}
    aids = {"dvl_velocity": (1, np.tile([1.02, 0.005, 0], (401, 1))), "heading": (1, 0 * time[:, None])}
    settings = {"fix_position": [1, 0.5, -1], "fix_noise": 0.1, "velocity_noise": 0.002, "heading_noise": 0.001}
    result = replayed("INS", settings, fix=(1, fixes), **imu, **aids).run()
    np.testing.assert_allclose(result["it.position"].values[-1], [400, 0, 0], atol=0.15)


@pytest.mark.parametrize("latitude", [60, -30])
def test_on_a_turning_earth_good_gyros_find_north(replayed, latitude):
    """Heading east at 2 m/s, the IMU feels the earth's turn and the force that holds it against Coriolis."""
    north, down = 7.292115e-5 * np.cos(np.radians(latitude)), -7.292115e-5 * np.sin(np.radians(latitude))
    gravity = {60: 9.81918, -30: 9.79325}[latitude]
    accel, gyro = np.tile([0, 4 * down, 4 * north - gravity], (6001, 1)), np.tile([0, -north, down], (6001, 1))
    quiet = {"gyro_noise": 1e-7, "gyro_bias_sigma": 0, "gyro_drift": 0, "accel_bias_sigma": 0, "accel_drift": 0}
    settings = {"latitude": np.radians(latitude).item(), "initial_attitude": [0, 0, 1.5], **quiet}
    velocity = np.tile([2, 0, 0], (601, 1))
    result = replayed("INS", settings, accel=(0.1, accel), gyro=(0.1, gyro), dvl_velocity=(1, velocity)).run()
    np.testing.assert_allclose(result["it.attitude"].values[-1, :2], 0, atol=1e-5)  # Coriolis alone would be 2e-5
    assert result["it.attitude"].values[-1, 2] == pytest.approx(np.pi / 2, abs=1e-3)
    np.testing.assert_allclose(result["it.rates"].values[-1], 0, atol=1e-7)


def test_the_depth_sensors_lever_arm_is_allowed_for(diagram_from):
    pressure = "DepthSensor, noise: 0.01, period: 0.1, lever_arm: [2, 0, 0.5]"
    result = diagram_from(dive("dvl -> ins", "rov -> pressure", "pressure -> ins", pressure=pressure)).run()
    assert np.abs(result["ins.position"].values - result["rov.position"].values)[20:, 2].max() < 0.02


def test_it_needs_one_dvl_or_fixes(refusal):
    assert "Connect beams, dvl_velocity or fix" in refusal(dive())
    assert "count the one DVL twice" in refusal(dive("dvl -> ins", "rov.velocity -> ins.dvl_velocity"))

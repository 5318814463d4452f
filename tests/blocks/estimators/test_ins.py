import numpy as np
import pytest
import yaml

from seablocks.runner import load

AT_REST = """
time: {step: 0.01, stop: 20}
blocks:
  rov: {type: ROV, preset: rrc_rov_ii, initial_attitude: [0, 0, pi]}
  imu: {type: IMU}
  dvl: {type: DVL, preset: a50, outages: [[0, 100]]}
  pressure: {type: DepthSensor, noise: 0.5, period: 1}
  compass: {type: Compass, noise: 0.05, period: 0.1}
  ins:
    type: INS
    initial_attitude: [0, 0, 3]
    initial_attitude_sigma: [0, 0, 0.2]
    initial_position_sigma: 1000
    initial_velocity_sigma: 0
    accel_bias_sigma: 0
    gyro_bias_sigma: 0
connections: ["rov -> imu, dvl, pressure, compass", imu -> ins, dvl -> ins, pressure -> ins, compass -> ins]
"""


def test_the_errors_lie_within_two_sigma_as_often_as_they_should_through_outages(repository):
    settings = yaml.safe_load((repository / "diagrams/studies/ins_outage.yaml").read_text())
    study = load(settings.pop("diagram")).batch(**settings, workers=1)
    assert len(study.table) == 200
    assert (study.table["status"] == "ok").all()
    for quantity in ("position", "velocity", "attitude"):
        time, errors = study.stack(f"{quantity}_error")
        within = np.abs(errors) < 2 * study.stack(f"ins.{quantity}_sigma")[1]
        for times in (time >= 0, (time % 50 >= 30) & (time < 100)):
            shares = within[:, times].mean(axis=(0, 1))
            assert shares.min() >= 0.90 and shares.max() <= 0.99, quantity


def test_a_perfect_imu_alone_follows_the_vehicle():
    perfect = {f"imu.{name}": 0 for name in ("accel_noise", "gyro_noise", "accel_drift", "gyro_drift")}
    certain = {f"ins.{name}_sigma": 0 for name in ("initial_velocity", "initial_attitude", "accel_bias", "gyro_bias")}
    unaided = {"dvl.outages": [[0, 100]], "ins.depth_noise": 1e6, "ins.heading_noise": 1e6, "time.stop": 30}
    result = load("ins_outage", perfect | certain | unaided).run(record="all")
    assert np.linalg.norm(result["rov.position"].values, axis=1).max() > 1
    assert np.abs(result["position_error"].values).max() < 0.01
    assert np.abs(result["attitude_error"].values).max() < 1e-4


def test_each_sample_is_fused_once_though_it_is_held_for_many_steps(diagram_from):
    result = diagram_from(AT_REST).run()
    assert result["ins.position"].values[-1, 2] == pytest.approx(result["pressure"].values.mean(), abs=1e-3)
    assert result["ins.position_sigma"].values[-1, 2] == pytest.approx(0.5 / np.sqrt(21), rel=1e-3)
    assert result["ins.attitude_sigma"].values[-1, 2] == pytest.approx((201 / 0.05**2 + 1 / 0.2**2) ** -0.5, rel=1e-3)


def test_a_heading_that_flips_between_pi_and_minus_pi_is_averaged_as_a_direction(diagram_from):
    result = diagram_from(AT_REST).run()
    assert np.ptp(result["compass"].values) > 6
    assert abs(result["ins.attitude"].values[-1, 2]) == pytest.approx(np.pi, abs=0.015)


def test_depth_and_heading_are_optional_and_missing_samples_are_bridged(replayed, directions):
    accel, gyro = np.tile([0, 0, -9.81], (1001, 1)), np.zeros((1001, 3))
    beams = np.tile([1, 0, 0] @ directions.T, (11, 1))
    accel[:5] = gyro[300:400] = beams[4] = beams[6, :3] = np.nan
    result = replayed("INS", {}, accel=(0.01, accel), gyro=(0.01, gyro), beams=(1, beams)).run()
    np.testing.assert_allclose(result["it.position"].values[-1], [10, 0, 0], atol=0.02)

import numpy as np
import pytest


@pytest.fixture
def readings(driven):
    def readings(stop=1, inputs=None, **parameters):
        inputs = {"specific_force": "[0, 0, 0]", "rates": "[0, 0, 0]"} | (inputs or {})
        result = driven({"type": "IMU", "period": 0.25, **parameters}, step=0.125, stop=stop, **inputs).run()
        return result["block.accel"].values, result["block.gyro"].values

    return readings


def test_it_gives_the_mean_over_the_period_just_ended(readings):
    accel, gyro = readings(inputs={"specific_force": "[3 * t^2, 0, 0]", "rates": "[0, t, 0]"}, gyro_bias=[0, 1, 0])
    times = np.linspace(0, 1, 5)
    assert np.isnan([accel[0], gyro[0]]).all()
    np.testing.assert_allclose(accel[1:, 0], np.diff(times**3) / 0.25)
    np.testing.assert_allclose(gyro[1:, 1], times[1:] - 0.125 + 1)


def test_off_centre_it_feels_centripetal_and_tangential_acceleration(readings):
    accel, _ = readings(inputs={"rates": "[0, 0, 3]", "angular_acceleration": "[0, 0, 5]"}, position=[2, 0, 0])
    np.testing.assert_allclose(accel[1], [-18, 10, 0])


def test_noise_by_the_sample_and_by_density_add_in_variance(readings):
    accel, gyro = readings(stop=5000, accel_noise=0.3, accel_density=0.2, gyro_density=0.01)
    np.testing.assert_allclose([accel[1:].std(), gyro[1:].std()], [0.5, 0.02], rtol=0.02)


def test_the_biases_walk_at_random(readings):
    accel, gyro = readings(stop=5000, accel_drift=0.1, gyro_drift=0.02)
    over_four_seconds = [np.std(each[17:] - each[1:-16]) for each in (accel, gyro)]
    np.testing.assert_allclose(over_four_seconds, [0.2, 0.04], rtol=0.05)

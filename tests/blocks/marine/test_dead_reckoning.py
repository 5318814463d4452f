import numpy as np

BLOCK = {"type": "DeadReckoning"}


def test_a_steady_turn_makes_a_circle(driven):
    inputs = {
        "velocity": "[1, 0, 0]",
        "accel": "[0, 0, -9.81]",
        "gyro": "[0, 0, 0.2]",
        "depth": "0",
        "heading": "0.2 * t",
    }
    trace = driven(BLOCK, stop=40, **inputs).run()["block.position"]
    circle = 5 * np.column_stack([np.sin(0.2 * trace.time), 1 - np.cos(0.2 * trace.time), 0 * trace.time])
    np.testing.assert_allclose(trace.values, circle, atol=0.011)


def test_it_finds_its_attitude_and_depth_in_spite_of_a_gyro_bias(driven):
    inputs = {"accel": "9.81 * [sin(0.3), 0, -cos(0.3)]", "gyro": "[0.01, -0.02, 0.01]", "depth": "7", "heading": "-2"}
    result = driven(BLOCK, stop=200, velocity="[0, 0, 0]", **inputs).run()
    np.testing.assert_allclose(result["block.attitude"].values[-1], [0, 0.3, -2], atol=1e-4)
    np.testing.assert_allclose(result["block.position"].values[-1], [0, 0, 7], atol=1e-6)


def test_missing_readings_are_skipped(driven):
    lost = dict.fromkeys(("accel", "gyro"), "[nan, nan, nan]") | dict.fromkeys(("depth", "heading"), "nan")
    np.testing.assert_allclose(
        driven(BLOCK, velocity="[1, 0, 2]", **lost).run()["block.position"].values[-1], [1, 0, 2]
    )

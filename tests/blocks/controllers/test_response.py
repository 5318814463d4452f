import numpy as np
import pytest

from seablocks.runner import DiagramError


def finals(diagram, *ports):
    result = diagram.run()
    return [result[f"block.{port}"].values[-1] for port in ports]


def test_a_first_order_lag_that_falls_from_a_later_start(driven):
    diagram = driven(
        {"type": "StepResponse", "at": 1, "before": 5, "after": 3}, "3 + 2 * exp(1 - t)", step=0.001, stop=8
    )
    np.testing.assert_allclose(
        finals(diagram, "rise_time", "settling_time", "overshoot"), [np.log(9), np.log(50), 0], atol=2e-3
    )


def test_the_overshoot_of_a_second_order_system(driven):
    diagram = driven({"type": "StepResponse"}, "1 - exp(-t) * (cos(2 * t) + sin(2 * t) / 2)", stop=5)
    assert finals(diagram, "overshoot")[0] == pytest.approx(100 * np.exp(-np.pi / 2), rel=1e-4)


def test_leaving_the_band_undoes_settling_but_a_lost_sample_does_not(driven):
    times = driven({"type": "StepResponse"}, [0, 1, 1.1, 1, np.nan, 1], step=1).run()["block.settling_time"].values
    np.testing.assert_array_equal(times, [np.nan, 1, np.nan, 3, 3, 3])


def test_a_step_of_no_height_is_refused(driven):
    with pytest.raises(DiagramError, match="must differ"):
        driven({"type": "StepResponse", "after": [1, 0]}, "0")


def test_fluctuation_is_the_range_from_a_time_on(respond):
    np.testing.assert_array_equal(
        respond({"type": "Fluctuation", "since": 1}, [9, 2, np.nan, 5, 1], step=1), [np.nan, 0, 0, 3, 4]
    )


def test_the_effort_of_a_force_that_turns(driven):
    diagram = driven({"type": "ControlEffort"}, "3 * [cos(2 * t), sin(2 * t)]")
    np.testing.assert_allclose(finals(diagram, "rms", "activity"), [3, 6], rtol=1e-4)


def test_path_error_is_to_the_nearest_leg_and_progress_needs_the_waypoints_in_order(driven):
    block = {"type": "PathError", "waypoints": [[0, 0, 0], [10, 0, 0], [10, 10, 0]]}
    result = driven(block, position=[[-3, 0, 4], [10, 10, 0], [8, 5, 0], [np.nan] * 3, [10, 0, 0]]).run()
    np.testing.assert_allclose(result["block.distance"].values, [5, 0, 2, np.nan, 0], atol=1e-12)
    assert result["block.progress"].values.tolist() == [0, 0, 0, 0, 0.5]
    assert [result["block.rms"].values[-1], result["block.largest"].values[-1]] == pytest.approx([(29 / 4) ** 0.5, 5])

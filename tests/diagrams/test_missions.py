import numpy as np
import pytest

from seablocks.runner import load


@pytest.fixture(scope="module")
def mission():
    return load("rov_mission")


def test_the_rov_dives_surveys_holds_resumes_and_surfaces_on_a_low_battery(mission):
    result = mission.run({"charge": 0.225})
    time, state = result["mission.state"].time, result["mission.state"].values
    changes = np.flatnonzero(np.diff(state)) + 1
    assert state[changes].tolist() == [1, 2, 3, 2, 4, 5, 6]
    assert time[changes[2:4]] == pytest.approx([61, 76], abs=0.3)  # a second after each end of the outage
    assert result["battery.charge"].values[changes[4]] == pytest.approx(0.2, abs=1e-4)
    surveying = (state == 2) & (time > time[changes[1]] + 5)
    np.testing.assert_allclose(result["seabed.altitude"].values[surveying], 2, atol=0.3)
    assert np.ptp(result["seabed.depth"].values[surveying]) > 2
    assert result["rov.position"].values[-1, 2] == pytest.approx(result["waves.surface"].values[-1], abs=0.3)
    assert result.report["completed"] == 1


def test_a_mission_that_is_cut_short_does_not_count_as_completed(mission):
    assert mission.run({"charge": 0.202}).report["completed"] == 0


def test_the_auv_passes_every_waypoint_at_its_depth():
    survey = load("auv_survey")
    result = survey.run()
    offsets = result["auv.position"].values[:, None] - np.array(survey.parameters["waypoints"])
    distances = np.linalg.norm(offsets, axis=2)
    nearest = distances.argmin(axis=0)
    assert (np.diff(nearest) > 0).all() and distances.min(axis=0).max() < 20
    assert np.abs(offsets[nearest, np.arange(len(nearest)), 2]).max() < 3.5
    assert result["seabed.altitude"].values.min() > 5 and result.report["completed"] == 1

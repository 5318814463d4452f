import numpy as np
import pytest

from seablocks.runner import load
from seablocks.runner.training.controllers.scenarios import CURRENTS, TEST_SEED, random_cases

BASELINES = ("PID", "AFC", "NNPID", "ANFIS", "ANN")
ESTIMATORS = ("LeastSquares", "BeamKalman", "BeamsNet", "SNMNN", "VelocityNet", "INS")


def flown(scenario, controller):
    cases = random_cases(scenario, controller, 200, TEST_SEED)
    return load(scenario, {"controller": controller}).batch(cases=cases, seed=TEST_SEED, workers=1).table


@pytest.fixture(scope="module")
def tables():
    return {(scenario, name): flown(scenario, name) for scenario in CURRENTS for name in (*BASELINES, "ModelTracker")}


def test_every_controller_ends_at_the_goal_in_every_current(tables):
    assert [key for key, table in tables.items() if not (table["final_error"] < 0.1).all()] == []


def test_the_papers_ann_sits_off_target_in_a_current():
    result = load("rov_path", {"controller": "ANN_paper"}).run()
    assert np.linalg.norm(result["rov.position"].values[-1] - 10) > 0.1


def test_the_tracker_with_a_wrong_model_halves_the_path_error(tables):
    ours = tables["rov_path", "ModelTracker"]
    assert ours["overshoot[0]"].max() < 0.32
    for score in ("path_error", "tracking_error"):
        assert ours[score].mean() < min(tables["rov_path", name][score].mean() for name in BASELINES) / 2


def test_the_scores_are_those_of_the_recorded_run():
    result = load("rov_straight").run()
    position, goal = result["rov.position"].values, np.array([20, 10, 20])
    errors = np.linalg.norm(position - result["pilot.reference.setpoint"].values, axis=1)
    assert result.report["tracking_error"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result.report["final_error"] == pytest.approx(np.linalg.norm(position[-1] - goal))
    np.testing.assert_allclose(result.report["overshoot"], 100 * (position.max(axis=0) / goal - 1))


@pytest.mark.parametrize(("estimator", "controller"), list(zip(ESTIMATORS, (*BASELINES, "ModelTracker"), strict=True)))
def test_the_survey_is_completed_with_a_vertical_thruster_failed(estimator, controller):
    """Each estimator and each controller once; benchmarks/survey.py flies every pairing."""
    result = load("rov_survey", {"estimator": estimator, "controller": controller, "failed_thruster": 6}).run()
    assert result.report["progress"] == 1
    assert result.report["largest_path_error"] < 1
    thrust = np.abs(result["drive.thrust"].values[:, 5])
    assert thrust[:600].max() > 5
    assert thrust[620:].max() < 1e-6

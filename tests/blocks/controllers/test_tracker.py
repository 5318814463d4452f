import numpy as np
import pytest


@pytest.fixture
def tracking_error(build):
    """Of an RRC ROV II that starts at an angle, follows a line, and is measured without noise."""

    def tracking_error(current=0, blind="0", **tracker):
        blocks = {
            "sea": {"type": "Current", "speed": current, "beta": 1},
            "reference": {"type": "Waypoints", "waypoints": [[0, 0, 0], [6, 3, 0]], "speed": 0.35, "acceleration": 0.1},
            "sensor": {"type": "Expression", "inputs": ["position"], "value": f"where({blind}, nan, position)"},
            "tracker": {"type": "ModelTracker", "preset": "rrc_rov_ii", "period": 0.1, **tracker},
            "body": {"type": "ToBody"},
            "thrust": {"type": "TransferFunction", "num": 1, "den": [0.2, 1]},
            "force": {"type": "Gain", "gain": np.eye(6, 3).tolist()},
            "rov": {"type": "ROV", "preset": "rrc_rov_ii", "inertia": 1e9, "initial_attitude": [0, 0, 2]},
        }
        wires = ["sea -> rov.current", "rov -> sensor", "sensor -> tracker.measurement", "reference -> tracker"]
        wires += ["rov.quaternion -> tracker.quaternion, body.quaternion", "tracker -> body.vector", "body -> thrust"]
        result = build(blocks, [*wires, "thrust -> force", "force -> rov.force"], stop=40).run()
        return np.linalg.norm(result["rov.position"].values - result["reference.setpoint"].values, axis=1)

    return tracking_error


def test_with_a_right_model_feed_forward_alone_follows_the_reference(tracking_error):
    assert tracking_error(blind="t > 0").max() < 0.005


def test_the_observer_takes_up_a_current_and_a_wrong_model(tracking_error):
    errors = tracking_error(current=0.5, mass=120, linear_damping=[300, 830, 830])
    assert errors[500:].max() < 0.03
    assert errors[-1] < 1e-3


def test_it_coasts_on_the_current_that_it_has_learnt(tracking_error):
    assert tracking_error(current=0.5, blind="t > 30")[-1] < 0.02  # the water moves 5 m meanwhile

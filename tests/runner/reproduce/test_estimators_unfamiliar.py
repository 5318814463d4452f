import pytest

from seablocks.runner.reproduce.estimators_unfamiliar import unfamiliar_errors


@pytest.mark.parametrize("weights", ["snapir", "rov"])
def test_velocitynet_beats_the_untuned_kalman_filter_on_motions_kept_out_of_training(weights):
    errors = unfamiliar_errors(weights, seeds=2)
    assert len(errors) == 7
    assert (errors[["beams", "IMU"]].max(axis=1) < errors["BeamKalman"]).all(), errors

import numpy as np
import pytest

from seablocks.blocks.marine.snapir_data import snapir_folder

LOGS = snapir_folder().parent / "a50"
pytestmark = pytest.mark.skipif(not LOGS.is_dir(), reason="needs Water Linked logs in $SEABLOCKS_DATA/a50")


def replay(diagram_from, name, estimator="LeastSquares, preset: a50"):
    return diagram_from(f"""
        time: {{step: 0.001, stop: 200}}
        blocks:
          beams: {{type: Replay, file: '{LOGS / name}', columns: beams}}
          own: {{type: Replay, file: '{LOGS / name}', columns: velocity}}
          it: {{type: {estimator}}}
        connections: [beams -> it]
    """).run()


def distance(result):
    estimate = result["it.velocity"]
    return np.abs(estimate.values - result["own"].held_at(estimate.time))


def test_least_squares_gives_the_instruments_own_velocity(diagram_from):
    errors = distance(replay(diagram_from, "circle.jsonl"))
    assert np.isfinite(errors).all(axis=1).sum() == 555
    assert np.nanmedian(errors) < 0.001


def test_without_lock_it_is_never_valid(diagram_from):
    valid = replay(diagram_from, "no_lock.jsonl")["it.valid"].values
    assert len(valid) > 50 and not valid.any()


def test_a_network_asks_for_a_period_on_an_uneven_log_and_then_follows_it(diagram_from):
    network = "VelocityNet, imu: false, weights: rov"
    with pytest.raises(Exception, match=r"uneven times. Give it the period of its weights, 0\.2"):
        replay(diagram_from, "circle.jsonl", network)
    assert np.nanmedian(distance(replay(diagram_from, "circle.jsonl", f"{network}, period: 0.2"))) < 0.02

"""The network controller that is trained through the plant."""

import numpy as np
import pytest

from seablocks.runner import load

through_plant = pytest.importorskip("seablocks.runner.training.controllers.through_plant", reason="it needs torch")


def test_a_short_training_lowers_the_cost_and_writes_weights_that_fly(tmp_path):
    costs = through_plant.train_through_plant(file := tmp_path / "pilot.safetensors", steps=30)
    assert np.mean(costs[-5:]) < 0.8 * np.mean(costs[:5])
    settings = {"controller": "TrainedNetwork", "pilot.control.law.weights": str(file)}
    assert load("rov_path", settings).run(record=False).report["final_error"] < 0.1


def test_the_shipped_network_halves_the_afcs_error_and_beats_the_tracker_in_a_wandering_current():
    scores = through_plant.compare(runs=8, scenarios=["rov_path"]).loc["rov_path"]
    steady, wandering = scores.loc["wander 0.0 m/s"], scores.loc["wander 0.05 m/s"]
    assert steady.loc["TrainedNetwork", "path error, mm"] < steady.loc["AFC", "path error, mm"] / 2
    assert steady.loc["TrainedNetwork", "activity, N/s"] < steady.loc["AFC", "activity, N/s"]
    assert wandering["path error, mm"].idxmin() == "TrainedNetwork"

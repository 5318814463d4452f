from itertools import islice

import numpy as np
import pytest
import torch
import yaml

from seablocks.blocks.controllers.imitation import sugeno
from seablocks.runner import load
from seablocks.runner.training.controllers.fitting import Pairs, hybrid_learning, levenberg_marquardt, until_no_better
from seablocks.runner.training.controllers.samples import gather, replay
from seablocks.runner.training.controllers.scenarios import LAW, as_overrides, random_cases
from seablocks.runner.training.controllers.train import train_controllers


@pytest.fixture(autouse=True)
def _seeded():
    torch.set_num_threads(1)
    torch.manual_seed(0)


def test_levenberg_marquardt_solves_a_curved_problem_in_a_few_steps():
    def model(weights, inputs, library):
        return weights["height"] * library.exp(weights["rate"] * inputs[:, 0])

    inputs = torch.rand(500, 1)
    steps = levenberg_marquardt(
        model, {"height": torch.ones(1), "rate": torch.ones(1)}, Pairs(inputs, 3 * torch.exp(-2 * inputs[:, 0])).draw
    )
    weights = list(islice(steps, 8))[-1]
    assert [float(each) for each in weights.values()] == pytest.approx([3, -2], abs=1e-3)


def test_hybrid_learning_moves_the_sets_to_where_the_function_bends():
    inputs = 2 * torch.rand(2000, 3) - 1
    pairs = Pairs(inputs, (inputs[:, 0] - 0.4).abs() + inputs[:, 2])
    steps = hybrid_learning(
        sugeno, {"centres": torch.tensor([[-0.5, 0.5]] * 2), "widths": torch.full((2, 2), 0.5)}, pairs.draw
    )
    errors = [float(pairs.error(sugeno, next(steps))) for _ in range(50)]
    assert errors[-1] < errors[0] / 5


def test_training_stops_early_and_keeps_what_did_best_on_the_validation_data():
    training, validation = (Pairs(torch.zeros(1, 1), torch.tensor([target])) for target in (100.0, 3.0))
    epochs = ({"level": torch.tensor(float(level))} for level in range(100))
    best, curve = until_no_better(lambda weights, *_: weights["level"], epochs, training, validation)
    assert (float(best["level"]), len(curve)) == (3, 10)


def test_replaying_the_afc_gives_the_output_of_the_compiled_one():
    diagram = load("rov_path", {"controller": "AFC", "rov.initial_position": [1, -1, 1]})
    result = diagram.run(record=["pilot.reference.setpoint", "pilot.sensor", LAW])
    afc = gather({}, runs=7, workers=1).teacher
    samples = replay(afc, result["pilot.reference.setpoint"].values[None], result["pilot.sensor"].values[None])
    assert np.abs(samples.demand).max() > 1500
    np.testing.assert_allclose(afc.limit(samples.demand[0]), result[LAW].values, atol=1e-6)


def test_the_data_is_split_by_run():
    data = gather({}, runs=20, workers=1)
    assert [part.demand.shape for part in data[1:]] == [(14, 2000, 3), (3, 2000, 3), (3, 2000, 3)]
    assert len({run[0, 0, 0] for part in data[1:] for run in part.inputs}) == 20


def test_all_controllers_meet_the_same_currents_and_only_the_model_is_wrong():
    plain, ours = (random_cases("rov_path", name, 200, 5) for name in ("PID", "ModelTracker"))
    assert all(np.array_equal(plain[name], ours[name]) for name in plain)
    factors = ours[f"{LAW}.linear_damping"] / [253, 1029, 1029]
    assert [factors.min(), factors.max()] == pytest.approx([0.8, 1.2], abs=0.005)


def test_what_a_short_training_writes_flies_the_path(tmp_path):
    train_controllers(tmp_path, lambda _: None, generations=2, runs=14, workers=1, controllers=("ANFIS",))
    settings = yaml.safe_load((tmp_path / "gains.yaml").read_text())["ANFIS"]
    settings["weights"] = tmp_path / "rrc_rov_ii_anfis.safetensors"
    assert load("rov_path", {"controller": "ANFIS"} | as_overrides(settings)).run().report["final_error"] < 0.1

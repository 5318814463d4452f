"""What the AFC saw and did in a study, as data to learn from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ....blocks.controllers.afc import AFC
from ....blocks.general.pid import Memory
from ...diagram import load
from .scenarios import CURRENTS, LAW, TRAINING_SEED, as_overrides

RUNS, SAMPLES_A_RUN, PERIOD = 315, 2000, 0.1
_SHARES = (0.7, 0.85)
_SIGNALS = ("pilot.reference.setpoint", "pilot.sensor")


class Samples(NamedTuple):
    """Arrays by run, sample and axis."""

    inputs: np.ndarray  # e, de and the integral of e, in a last dimension
    demand: np.ndarray  # the output before its limits, which a model must know to stop its own integral winding up

    def runs(self, chosen: Any) -> "Samples":
        return Samples(self.inputs[chosen], self.demand[chosen])


class DataSet(NamedTuple):
    teacher: AFC
    training: Samples
    validation: Samples
    test: Samples

    def reduced(self, share: float) -> "DataSet":
        """With only a share of the training runs."""
        return self._replace(training=self.training.runs(slice(max(1, round(share * len(self.training.demand))))))


def replay(afc: AFC, setpoints: np.ndarray, measurements: np.ndarray) -> Samples:
    """Step an AFC through the recorded inputs of many runs at once, for the values that it keeps to itself."""
    memory, integral, inputs, demands = afc.initial_state(), np.zeros_like(setpoints[:, 0]), [], []
    for setpoint, measurement in zip(setpoints.swapaxes(0, 1), measurements.swapaxes(0, 1), strict=True):
        seen, wanted, growth = afc.demand(memory, setpoint, measurement, PERIOD)
        inputs.append(np.stack([seen.error, seen.rate, integral], axis=-1))
        demands.append(wanted)
        memory = afc.memory_after(memory, seen, wanted, growth)
        integral = afc.memory_after(Memory(integral), seen, wanted, PERIOD * seen.error).integral
    return Samples(np.stack(inputs, axis=1), np.stack(demands, axis=1))


def gather(afc_settings: Mapping[str, Any], runs: int = RUNS, workers: int | None = None) -> DataSet:
    """Fly both scenarios, and split the runs 70/15/15.

    The currents come from every side and the vehicle starts up to a metre off, so the data is wider than the tests.
    """
    vary = {
        "current": {"uniform": [0, 0.6]},
        "alpha": {"uniform": [-np.pi, np.pi]},
        "beta": {"uniform": [-np.pi / 2, np.pi / 2]},
        "rov.initial_position": {"uniform": [[-1] * 3, [1] * 3]},
    }
    diagrams = [load(name, {"controller": "AFC"} | as_overrides(afc_settings)) for name in CURRENTS]
    recorded = []
    for diagram, numbers in zip(diagrams, np.array_split(np.arange(runs), len(diagrams)), strict=True):
        seed = TRAINING_SEED + 1000 * (len(recorded) + 1)
        study = diagram.batch(runs=len(numbers), vary=vary, seed=seed, record=list(_SIGNALS), workers=workers)
        recorded.append([study.stack(signal)[1][:, :SAMPLES_A_RUN] for signal in _SIGNALS])
    instance = next(each for each in diagrams[0].model.instances if each.path == LAW)
    teacher = AFC.model_validate(instance.checked_at(as_overrides(afc_settings)).model_dump())
    samples = replay(teacher, *map(np.concatenate, zip(*recorded, strict=True)))
    order = np.random.default_rng(TRAINING_SEED).permutation(runs)
    return DataSet(teacher, *map(samples.runs, np.split(order, [round(share * runs) for share in _SHARES])))

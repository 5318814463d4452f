"""The control paper's two scenarios, in random currents."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ....blocks.controllers.tracker import ModelTracker

CONTROLLERS = ("PID", "AFC", "NNPID", "ANFIS", "ANN", "ANN_paper", "ModelTracker")
CURRENTS = {"rov_straight": (0.1, 0.3), "rov_path": (0.5, 0.6)}
"""The range of the current's speed in each scenario."""
LAW = "pilot.control.law"
"""The controller's own block in either."""
MODEL_ERROR = 0.2

SEARCH_SEED, TRAINING_SEED, TEST_SEED = 1, 2, 4
"""Each job has currents and noise of its own."""


def random_cases(scenario: str, controller: str, count: int, seed: int) -> dict[str, np.ndarray]:
    """Cases for a study: the same currents and noise for every controller, and a wrong model for the tracker."""
    random = np.random.default_rng([seed, list(CURRENTS).index(scenario)])
    speed, alpha, beta = random.uniform(
        [CURRENTS[scenario][0], 0, 0], [CURRENTS[scenario][1], *[np.pi / 2] * 2], (count, 3)
    ).T
    cases = {"run": np.arange(count), "current": speed, "alpha": alpha, "beta": beta}
    if controller == "ModelTracker":
        right = ModelTracker.model_validate({"preset": "rrc_rov_ii"})
        for name in ("mass", "linear_damping", "quadratic_damping", "thruster_lag"):
            value = getattr(right, name)
            cases[f"{LAW}.{name}"] = value * random.uniform(1 - MODEL_ERROR, 1 + MODEL_ERROR, (count, *np.shape(value)))
    return cases


def as_overrides(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A controller's own parameters, by their names in a scenario."""
    return {f"{LAW}.{name}": value for name, value in settings.items()}

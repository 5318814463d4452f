"""The estimator paper's table and figures, measured on the Snapir missions."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...blocks.estimators.learned import LearnedEstimator
from ...blocks.estimators.weights_file import Weights
from ...blocks.marine.snapir_data import load_mission
from ...blocks.quantities import BODY_AXES
from ...blocks.registry import find_type
from ..builder import Builder
from ..errors import UsageError
from ..files import make_folder, writing
from ..locating import BUNDLED
from ..training.data import split
from ..training.sources import TEST_MISSIONS, TRAINING_MISSIONS
from .estimators_figures import save_figures
from .estimators_kalman import fit_kalman
from .estimators_navigation import navigation_table
from .estimators_unfamiliar import unfamiliar_table

METRICS = ("RMSE", "MAE", "R2", "VAF")
FOLDS = 3
_TIMED_PINGS = 20_000
_ROW_LABELS = {"navigation": "mission", "unfamiliar": "motion"}


class Contender(NamedTuple):
    kind: str
    parameters: Mapping[str, Any]
    published: tuple[float, ...] = ()  # the paper's values of METRICS

    @property
    def weights(self) -> Weights | None:
        block = find_type(self.kind)(**self.parameters)  # pyright: ignore[reportOptionalCall]
        return block.trained if isinstance(block, LearnedEstimator) else None

    def fitted_to(self, missions: Sequence[int]) -> "Contender":
        return self._replace(parameters=fit_kalman(missions)) if self.kind == "BeamKalman" else self


CONTENDERS = {
    "Least squares": Contender("LeastSquares", {}, (0.2552, 0.1855, 0.9301, 93.02)),
    "BeamKalman": Contender("BeamKalman", {}),
    "BeamsNet V1": Contender("BeamsNet", {"version": 1, "weights": "snapir"}, (0.1031, 0.0765, 0.9886, 98.91)),
    "BeamsNet V2": Contender("BeamsNet", {"version": 2, "weights": "snapir"}, (0.1139, 0.0833, 0.9861, 98.62)),
    "SNMNN V1": Contender("SNMNN", {"version": 1, "weights": "snapir"}, (0.1121, 0.0736, 0.9865, 98.66)),
    "SNMNN V2": Contender("SNMNN", {"version": 2, "weights": "snapir"}, (0.1059, 0.0746, 0.9880, 98.80)),
    "VelocityNet, beams": Contender("VelocityNet", {"imu": False, "weights": "snapir"}),
    "VelocityNet, IMU": Contender("VelocityNet", {"imu": True, "weights": "snapir"}),
}


class Scores(NamedTuple):
    metrics: dict[str, float]  # the mean over the seeds
    rmse_by_axis: np.ndarray
    speed_errors: dict[int, np.ndarray]


def score(contender: Contender, missions: Sequence[int], seeds: int) -> Scores:
    """Run the missions side by side in one diagram. Every contender meets the same noise."""
    diagram = Builder(step=0.01, stop=399)
    estimate, truth = (diagram.add(name, "Mux", count=len(missions)) for name in ("estimate", "truth"))
    for index, number in enumerate(missions, start=1):
        mission = diagram.add(f"mission{number}", BUNDLED / "parts" / "snapir_beams.yaml", mission=number)
        estimator = diagram.add(f"estimate{number}", contender.kind, **contender.parameters)
        diagram.connect(mission, estimator)
        diagram.connect(estimator.velocity, f"{estimate}.in{index}")
        diagram.connect(mission.truth, f"{truth}.in{index}")
    metrics = [*(diagram.add(kind, kind) for kind in METRICS), diagram.add("by_axis", "RMSE", pooled=False)]
    diagram.connect(estimate, *(metric.estimate for metric in metrics))
    diagram.connect(truth, *(metric.truth for metric in metrics))
    diagram.report(**{str(metric): metric for metric in metrics})
    diagram.record(estimate, truth)
    built = diagram.build()
    results = [built.run(seed=seed) for seed in range(seeds)]

    def reported(name: str) -> np.ndarray:
        return np.array([result.report[name] for result in results])

    def speeds(signal: str) -> np.ndarray:
        velocities = np.stack([result[signal].values for result in results])
        return np.linalg.norm(velocities.reshape(seeds, -1, len(missions), 3), axis=3)

    return Scores(
        {kind: float(reported(kind).mean()) for kind in METRICS},
        _pooled(reported("by_axis").reshape(-1, 3)),
        dict(zip(missions, np.moveaxis(speeds("estimate") - speeds("truth"), 2, 0), strict=True)),
    )


def _pooled(rmse: Any, weights: Any = None) -> Any:
    return np.sqrt(np.average(np.square(rmse), axis=0, weights=weights))


def held_out_rmse(contender: Contender, seeds: int) -> np.ndarray:
    """By axis, on missions 1 to 11. A network's was measured when it was trained, and is read from its file."""
    if weights := contender.weights:
        return np.array(weights.training.held_out_rmse or [np.nan] * 3)
    folds = [split(TRAINING_MISSIONS, fold, FOLDS) for fold in range(FOLDS)]
    errors = [score(contender.fitted_to(seen), held_out, seeds).rmse_by_axis for seen, held_out in folds]
    return _pooled(errors, [len(held_out) for _, held_out in folds])


def costs(contender: Contender) -> dict[str, Any]:
    """Its size, and the time of a ping in a diagram that holds little else: a noisy DVL, and a steady IMU."""
    weights = contender.weights
    imu_seconds = weights.training.imu_seconds if weights else 0
    diagram = Builder(step=0.01 if imu_seconds else 1, stop=_TIMED_PINGS, record=[])
    motion, dvl = diagram.add("motion", "Constant", value=[2, 0, 0]), diagram.add("dvl", "DVL", preset="snapir")
    estimator = diagram.add("estimator", contender.kind, **contender.parameters)
    diagram.connect(motion, dvl.velocity)
    diagram.connect(dvl, estimator.beams)
    if imu_seconds:
        imu = diagram.add("imu", "ZeroOrderHold", period=0.01)
        diagram.connect(diagram.add("still", "Constant", value=[0, 0, 0]), imu)
        diagram.connect(imu, estimator.accel, estimator.gyro)
    diagram.report(velocity=estimator.velocity)
    built = diagram.build()
    built.run()
    began = time.process_time()
    built.run()
    row: dict[str, Any] = {"time a ping, µs": round(1e6 * (time.process_time() - began) / _TIMED_PINGS, 2)}
    if weights:
        past_beams = 4 * weights.training.past_pings
        row["parameters"] = weights.training.parameters
        row["window, numbers"] = 4 + past_beams + 6 * round(imu_seconds / 0.01)
        row["memory, numbers"] = weights.memory_size - past_beams
    return row


def reproduce_estimators(folder: Path, seeds: int, say: Callable[[str], object]) -> dict[str, pd.DataFrame]:
    """Write the tables and figures into a folder, and give the tables by title."""
    try:
        for number in (*TRAINING_MISSIONS, *TEST_MISSIONS):
            load_mission(number)
    except ValueError as error:
        raise UsageError(str(error)) from None
    make_folder(folder)
    paper, by_axis, cost, speed_errors = {}, {}, {}, {}
    for name, contender in CONTENDERS.items():
        say(f"Running {name}")
        held_out = held_out_rmse(contender, seeds)
        contender = contender.fitted_to(TRAINING_MISSIONS)
        scores = score(contender, TEST_MISSIONS, seeds)
        paper[name] = {}
        for kind, published in zip(METRICS, contender.published or [np.nan] * len(METRICS), strict=True):
            paper[name] |= {kind: round(scores.metrics[kind], 2 if kind == "VAF" else 4), f"paper's {kind}": published}
        test_row = [scores.metrics["RMSE"], *scores.rmse_by_axis]
        by_axis[name] = np.round([*test_row, _pooled(held_out), *held_out], 4)
        cost[name], speed_errors[name] = costs(contender), scores.speed_errors
    columns = [f"{part} {axis}" for part in ("test", "held-out") for axis in ("RMSE", *BODY_AXES)]
    tables = {
        "paper": (f"Missions 12 and 13, the mean of {seeds} seeds", pd.DataFrame(paper).T),
        "by_axis": ("RMSE in m/s, with missions 1 to 11 held out in folds", pd.DataFrame(by_axis, columns).T),
        "unfamiliar": ("RMSE in mm/s on simulated motions that were kept out of training", unfamiliar_table(seeds)),
        "navigation": ("INS at the end of each mission", navigation_table()),
        "costs": ("Size and speed", pd.DataFrame(cost, dtype=object).T.map("{:g}".format, na_action="ignore")),
    }
    for name, (_, table) in tables.items():
        with writing(folder / f"{name}.csv", [".csv"]) as temporary:
            table.to_csv(temporary, index_label=_ROW_LABELS.get(name, "estimator"))
    save_figures(folder, speed_errors)
    return dict(tables.values())

"""The sections of a recipe that say where its data comes from, each of which yields recordings."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field, PositiveInt, field_validator

from ...blocks.logs import read_log
from ...blocks.logs.time_units import TimeUnit
from ...blocks.marine.snapir import Snapir
from ..diagram import load
from .settings import RecipeSection

TRAINING_MISSIONS = list(range(1, 12))
TEST_MISSIONS = [12, 13]
WIDTHS = {"velocity": 3, "beams": 4, "accel": 3, "gyro": 3}


class Recording(NamedTuple):
    name: str
    signals: dict[str, tuple[np.ndarray, np.ndarray]]  # times and values, by the names in WIDTHS


class SnapirMissions(RecipeSection):
    missions: list[int] = Field(TRAINING_MISSIONS, min_length=1)

    @field_validator("missions")
    @classmethod
    def _spare_the_test_set(cls, missions: list[int]) -> list[int]:
        if not set(missions) <= set(TRAINING_MISSIONS):
            raise ValueError("must be from 1 to 11, as 12 and 13 are the test set")
        return missions

    def recordings(self, seed: int) -> Iterator[Recording]:
        for number in self.missions:
            tracks = Snapir(mission=number).tracks()
            yield Recording(f"mission {number}", {name: tracks[name] for name in WIDTHS if name in tracks})


class Logs(RecipeSection):
    """A user's logs, and the columns that hold each signal. Without `beams`, they are made from `velocity`."""

    files: list[Path] = Field(min_length=1)
    time: str | None = None
    time_unit: TimeUnit | None = None
    velocity: str | list[str] = "velocity"
    beams: str | list[str] | None = None
    accel: str | list[str] | None = None
    gyro: str | list[str] | None = None

    def recordings(self, seed: int) -> Iterator[Recording]:
        chosen = {name: np.atleast_1d(columns).tolist() for name in WIDTHS if (columns := getattr(self, name))}
        for file in self.files:
            yield Recording(
                str(file),
                {
                    name: read_log(file, self.time, columns, time_unit=self.time_unit)
                    for name, columns in chosen.items()
                },
            )


class Runs(RecipeSection):
    """Runs of a diagram, which differ in their noise, and the recorded signals to take from them."""

    diagram: str | Path
    count: PositiveInt = 1
    velocity: str
    beams: str | None = None
    accel: str | None = None
    gyro: str | None = None

    def recordings(self, seed: int) -> Iterator[Recording]:
        diagram = load(self.diagram)
        for run in range(self.count):
            result = diagram.run(seed=seed, run=run)
            try:
                traces = {name: result[signal] for name in WIDTHS if (signal := getattr(self, name))}
            except KeyError as error:
                raise ValueError(str(error)) from None
            yield Recording(f"run {run}", {name: (trace.time, trace.values) for name, trace in traces.items()})

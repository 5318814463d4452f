"""Trained velocity networks: where the shipped ones are, and what each records about its training."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from ..networks.graph import Graph, read_graph
from ..networks.safetensors_files import weights_path

SHIPPED = Path(__file__).with_name("weights")


class Training(BaseModel):
    """What a network was trained for. It is kept in the metadata of its file."""

    variant: str  # such as beamsnet_v1 or velocitynet_imu
    tilt: float
    azimuths: list[float]
    mounting: list[float] = [0.0, 0.0, 0.0]
    period: float
    speed_range: tuple[float, float]
    imu_seconds: float  # how far back the network looks in the IMU's samples; 0 without IMU
    past_pings: int = 0  # how far back it looks in the beams
    coasts: bool
    parameters: int
    recipe: str
    held_out_rmse: list[float] | None = None  # by axis, where folds were asked for


class Weights(NamedTuple):
    graph: Graph
    training: Training

    @property
    def imu_bins(self) -> int:
        return self.graph.program.inputs["imu"][2]

    @property
    def memory_size(self) -> int:
        return self.graph.program.inputs["memory"][1]


def find_weights(name_or_file: str | Path, variant: str) -> Weights:
    """The shipped weights of that name for a variant, or else those in a file."""
    file = weights_path(name_or_file, SHIPPED, variant)
    graph = read_graph(file)
    try:
        training = Training.model_validate(graph.program.notes)
    except ValidationError:
        raise ValueError(f"{file} was not written by `seablocks train`. Run it with a Network block") from None
    if training.variant != variant:
        raise ValueError(f"{file} holds {training.variant}, but this block is {variant}. Check type, version and imu")
    return Weights(graph, training)


def variant_name(kind: str, uses_imu: bool) -> str:
    """The paper's version 1 is the one with IMU."""
    endings = ("beams", "imu") if kind == "VelocityNet" else ("v2", "v1")
    return f"{kind.lower()}_{endings[uses_imu]}"

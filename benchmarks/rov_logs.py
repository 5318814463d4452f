"""An ROV that writes a noisy log, and its model that replays one. The fitting benchmarks share them."""

from pathlib import Path

import numpy as np

from seablocks.runner import Builder

DAMPING = {
    "rov.linear_damping[0]": 253.0,
    "rov.quadratic_damping[0]": 423.8,
    "rov.linear_damping[2]": 1029.0,
    "rov.quadratic_damping[2]": 735.0,
}
"""That of the preset, in surge and heave."""
LOG, LOGGED = "dive.csv", ["thrust", "velocity"]


def _vehicle(folder: Path, seconds: float) -> Builder:
    builder = Builder(step=0.02, stop=seconds, folder=folder)
    builder.add("rov", "ROV", preset="rrc_rov_ii")
    builder.add("force", "Gain", gain=[[1, 0], [0, 0], [0, 1], [0, 0], [0, 0], [0, 0]])
    builder.connect("thrust", "force")
    builder.connect("force", "rov.force")
    return builder


def dive(folder: Path, seconds: float, thrust_period: float, excitation: float = 1.0) -> Builder:
    """Random thrust, and the velocity with 0.02 m/s of noise, ten times a second."""
    builder, most = _vehicle(folder, seconds), excitation * np.array([400, 1200])
    builder.add("thrust", "UniformNoise", lower=-most, upper=most, period=thrust_period)
    builder.add("noise", "Noise", std=0.02, size=3, period=0.1)
    builder.add("noisy", "Sum")
    builder.add("velocity", "ZeroOrderHold", period=0.1)
    builder.connect("rov.velocity", "noisy.in1")
    builder.connect("noise", "noisy.in2")
    builder.connect("noisy", "velocity")
    return builder


def replay(folder: Path, seconds: float) -> Builder:
    """The vehicle under the log's thrust, beside the velocity that was `logged`."""
    builder = _vehicle(folder, seconds)
    builder.add("thrust", "Replay", file=LOG, columns=["thrust[0]", "thrust[1]"])
    builder.add("logged", "Replay", file=LOG, columns=[f"velocity[{axis}]" for axis in range(3)])
    return builder

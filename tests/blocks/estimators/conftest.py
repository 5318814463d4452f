import numpy as np
import pytest

from seablocks.runner import Builder


@pytest.fixture
def replayed(tmp_path):
    """A diagram in which one block, `it`, is fed from logs: port=(period, rows)."""

    def replayed(kind, parameters, **ports):
        step = parameters.get("period") or min(period for period, _ in ports.values())
        diagram = Builder(step=step, stop=max(period * (len(rows) - 1) for period, rows in ports.values()))
        diagram.add("it", kind, **parameters)
        for port, (period, rows) in ports.items():
            columns = [f"c{index}" for index in range(rows.shape[1])]
            table = np.column_stack([period * np.arange(len(rows)), rows])
            np.savetxt(tmp_path / f"{port}.csv", table, delimiter=",", header=",".join(["time", *columns]), comments="")
            diagram.add(f"{port}_log", "Replay", file=tmp_path / f"{port}.csv", columns=columns)
            diagram.connect(f"{port}_log", f"it.{port}")
        return diagram.build()

    return replayed


@pytest.fixture
def directions():
    """The estimator paper's beams."""
    out, down = np.sin(np.radians(20)) / np.sqrt(2), np.cos(np.radians(20))
    return np.array([[out, out, down], [-out, out, down], [-out, -out, down], [out, -out, down]])

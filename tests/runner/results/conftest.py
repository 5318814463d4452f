import numpy as np
import pytest

from seablocks.runner.results import Provenance, Result, Trace


@pytest.fixture
def result():
    """Three rates, one of them late and uneven, and a signal that is called `time`."""
    fast, slow, late = (np.array(ticks) * 0.1 for ticks in ([0, 2, 4, 6], [0, 3, 6], [1, 2, 6]))
    signals = {
        "rov.position": Trace(fast, np.arange(12).reshape(4, 3) / 3, False, "m", ("north", "east", "down")),
        "pid": Trace(slow, np.array([5, np.nan, -np.inf]), True, "N"),
        "time": Trace(late, np.array([[7.0], [8], [9]]), True, "°", before=np.array([-1.0])),
    }
    provenance = Provenance(
        "dive.yaml", "Plongée", {"dive.yaml": "title: Plongée 🌊\n"}, {"kp": 3.0}, {"g": [1, 2]}, 2**63, 4, 0.1
    )
    provenance.changes.append((0.2, "kp", 4.0))
    report = {"rov.final": np.array([1.0, np.nan]), "error": 0.1}
    return Result(signals, report, provenance, {"pid.out": "pid"}, 0.7, "interrupted")

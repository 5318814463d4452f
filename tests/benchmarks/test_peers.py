import runpy
from pathlib import Path

import pytest

from seablocks.runner import load

PEERS = Path(__file__).parents[2] / "benchmarks/peers"
FILES = sorted(PEERS.glob("*.yaml"))


@pytest.fixture(scope="module")
def compare():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(PEERS)
        yield runpy.run_path(str(PEERS / "compare.py"))


def test_each_of_ten_models_has_a_diagram(compare):
    assert sorted(compare["MODELS"]) == [file.stem for file in FILES] and len(FILES) == 10


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_diagram_agrees_with_pathsim(file, compare):
    # PathSim is slow on the motor, so the test stops after the second setpoint. A fixed step rounds off its limits.
    settings, tolerance = ({"time.stop": 6}, 2e-4) if file.stem == "dcmotor" else ({}, 1e-6)
    assert compare["gap"](load(file, settings).run(), file.stem, **compare["TIGHT"]) < tolerance

"""The release ran estimators.yaml, and gave its states at 20 s, and its outputs at 20, 20.8 and 22 s."""

from pathlib import Path

import pytest
import yaml
from numpy.testing import assert_allclose

from seablocks.runner import load

RELEASE = Path(__file__).with_name("30ee586")
OUTPUTS = yaml.safe_load((RELEASE / "estimators_outputs.yaml").read_text())


@pytest.fixture(scope="module")
def resumed():
    """The DVL has no lock for the first second, so until then the estimators have only their states."""
    result = load(RELEASE / "estimators.yaml").run(yaml.safe_load((RELEASE / "estimators_states.yaml").read_text()))
    return {name: result[name].values[result[name].time.searchsorted([0, 0.799, 1.999])] for name in OUTPUTS}


def test_the_ins_goes_on_from_its_state(resumed):
    # A state is one sample old, in which the vehicle moves 4 mm and turns 2 mrad.
    for name, tolerance in {"position": 5e-3, "velocity": 3e-3, "attitude": 3e-3, "rates": 1e-4}.items():
        assert_allclose(resumed[f"ins.{name}"], OUTPUTS[f"ins.{name}"], atol=tolerance, err_msg=name)
    for name in ("ins.position_sigma", "ins.velocity_sigma", "ins.attitude_sigma"):
        assert_allclose(resumed[name], OUTPUTS[name], rtol=0.03, err_msg=name)


@pytest.mark.parametrize("name", ["kalman.velocity", "net_beams.velocity", "net_imu.velocity"])
def test_a_velocity_goes_on_from_its_state(resumed, name):
    # After coasting through a turn, a network with a fallback is no longer the release's.
    assert_allclose(resumed[name][::2], OUTPUTS[name][::2], atol=0.01)

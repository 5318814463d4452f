import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from seablocks.blocks.controllers.imitation import SHIPPED, sugeno
from seablocks.runner import DiagramError, load


def test_the_compiled_ann_is_the_network_in_its_file(respond):
    tensors = {
        name: torch.tensor(each).double() for name, each in load_file(SHIPPED / "rrc_rov_ii_ann.safetensors").items()
    }
    assert [tensors[name].shape[1:] for name in ("first", "second", "last")] == [(3, 32), (32, 16), (16,)]
    out = respond({"type": "ANN", "filter": 0}, setpoint="[0, 0, 0]", measurement=[-0.2, -0.25], step=0.1)[1]
    for axis, ranges in enumerate(tensors["ranges"]):
        values = torch.tensor([0.25, 0.5, 0.02], dtype=torch.float64) / ranges[:3]
        for name in ("first", "second"):
            values = torch.tanh(values @ tensors[name][axis] + tensors[f"{name}_bias"][axis])
        assert out[axis] == pytest.approx(
            float((values @ tensors["last"][axis] + tensors["last_bias"][axis]) * ranges[3])
        )


def test_sugeno_blends_the_rules_planes():
    tensors = {
        "centres": np.array([[-1.0, 1], [-1, 1]]),
        "widths": np.ones((2, 2)),
        "slopes": np.array([[0, 0, 0, 0], [0, 0, 0, 0], [2, 2, 2, 2]]),
        "offsets": np.array([0, 0, 1, 1]),
    }
    expected = 2 * 0.3 + np.exp(-0.125) / (np.exp(-0.125) + np.exp(-1.125))
    assert sugeno(tensors, np.array([[0.5, 0.7, 0.3]]), np)[0] == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["ANN", "ANFIS"])
def test_with_the_shipped_weights_it_gives_the_forces_of_the_afc(respond, kind):
    result = load("rov_path", {"controller": "AFC"}).run(
        record=["pilot.reference.setpoint", "pilot.sensor", "pilot.control"]
    )
    inputs = {"setpoint": result["pilot.reference.setpoint"].values, "measurement": result["pilot.sensor"].values}
    forces = respond({"type": kind, "lower": -1500, "upper": 1500}, step=0.1, **inputs)
    assert np.mean((forces - result["pilot.control"].values) ** 2) < 1e-3 * result["pilot.control"].values.var()


@pytest.mark.parametrize("kind", ["AFC", "ANN", "ANFIS", "NNPID"])
def test_it_swaps_for_a_pid_by_its_type_alone(kind):
    assert load("depth_hold", {"pid.type": kind, "time.stop": 200}).run().report["final_depth"] == pytest.approx(
        5, abs=0.01
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": "rrc_rov"}, "no weights called 'rrc_rov'.*rrc_rov_ii"),
        ({"weights": "absent.safetensors"}, "there is no file"),
        ({"weights": str(SHIPPED / "rrc_rov_ii_anfis.safetensors")}, "does not hold the weights of an ann"),
        ({"weights": str(SHIPPED / "rrc_rov_ii_ann_paper.safetensors")}, "does not hold the weights of an ann"),
    ],
)
def test_mistakes(driven, change, message):
    with pytest.raises(DiagramError, match=message):
        driven({"type": "ANN"} | change, setpoint="0", measurement="0")

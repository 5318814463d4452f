import numpy as np
import pytest
from scipy.optimize import brentq

from seablocks.runner import DiagramError

CABLE = {"type": "Tether", "length": 30, "diameter": 0.01, "mass_per_length": 0.2, "stiffness": 150e3}


def fixed(*point):
    return {"type": "Constant", "value": list(point)}


def one_step_a_tick(step, stop):
    return {"time": {"step": step, "stop": stop, "solver": "rk4"}}


def test_it_hangs_as_a_catenary_at_one_step_of_10_ms(driven):
    result = driven(CABLE | {"weight": 1.2}, position=fixed(20, 0, 0), sections=one_step_a_tick(0.01, 300)).run()
    scale = brentq(lambda a: 2 * a * np.sinh(10 / a) - 30, 1, 100)
    north, _, down = result["block.nodes"].values[-1].reshape(-1, 3).T
    sag = scale * (np.cosh(10 / scale) - 1)
    np.testing.assert_allclose(down, sag - scale * (np.cosh((north - 10) / scale) - 1), atol=0.01 * sag)
    np.testing.assert_allclose(result["block.pull"].values[-1, :3], [-1.2 * scale, 0, 1.2 * 15], rtol=0.01)
    np.testing.assert_allclose(result["block.tension"].values[-1], 1.2 * (scale + sag), rtol=0.01)


@pytest.fixture
def hanging(build):
    """A mass of 100 kg that is 300 N heavy in water."""

    def hanging(depth, stop, offset="[0, 0, 0]", tether=None, **vehicle):
        load = {"type": "ROV", "mass": 100, "inertia": 1, "buoyancy": 681, "initial_position": [0, 0, depth]}
        blocks = {
            "load": load | vehicle,
            "tether": CABLE | {"weight": 0} | (tether or {}),
            "winch": {"type": "Expression", "value": offset},
        }
        wires = ["load -> tether", "tether -> load", "winch -> tether.top_offset"]
        return build(blocks, wires, **one_step_a_tick(0.01, stop)).run()

    return hanging


def test_a_load_stretches_it_by_hookes_law_and_bounces_as_on_a_spring(hanging):
    depth = hanging(30.03, stop=30)["load.position"].values[:, 2]
    assert depth[-1] - 30 == pytest.approx(300 * 30 / 150e3, rel=1e-4)
    crossings = np.flatnonzero(np.diff(depth[:600] > 30.06))
    cable = 30 * (0.2 + 1026 * np.pi * 0.005**2)
    half_period = np.pi * np.sqrt((100 + cable / 3) / (150e3 / 30))  # Rayleigh's third of the spring's mass
    assert 0.01 * np.diff(crossings).mean() == pytest.approx(half_period, rel=0.01)


def test_slack_it_neither_pushes_nor_pulls_and_then_it_takes_the_snatch(hanging):
    result = hanging(30, stop=40, initial_velocity=[0, 0, -3], tether={"normal_drag": 0, "tangential_drag": 0})
    time, depth = result["load.position"].time, result["load.position"].values[:, 2]
    np.testing.assert_allclose(depth[:190], (30 - 3 * time + 1.5 * time**2)[:190], atol=1e-3)
    assert result["tether.pull"].values[:, 2].max() <= 0
    assert depth.max() < 30.06 + 3.1 / np.sqrt(5000 / 100)  # as far as its energy could stretch the cable


def test_a_moving_top_end_tows_the_load(hanging):
    result = hanging(30.06, stop=60, offset="[0, 0, -0.2 * t]", linear_damping=100, tether={"tangential_drag": 0})
    assert result["load.position"].values[-1, 2] == pytest.approx(30 - 12 + 320 / 5000, abs=0.005)
    np.testing.assert_allclose(result["tether.tension"].values[-1], 320, rtol=1e-3)


def test_the_pull_turns_the_vehicle_until_it_hangs_under_its_attachment(hanging):
    result = hanging(30, stop=30, linear_damping=[50, 50, 50, 9, 9, 9], tether={"attachment": [0.1, 0, -0.1]})
    np.testing.assert_allclose(result["load.attitude"].values[-1], [0, np.pi / 4, 0], atol=0.01)


def test_taut_across_a_current_it_has_a_cylinders_drag(driven):
    cable = CABLE | {"weight": 0, "segments": 6}
    result = driven(cable, position=fixed(0, 0, 30.3), current="[0, 0.5, 0]", step=0.005, stop=20).run()
    assert result["block.pull"].values[-1, 1] == pytest.approx(1026 / 2 * 1.2 * 0.01 * 30 * 0.5**2 / 2, rel=0.01)


def test_a_buoyant_one_floats_at_the_surface(driven):
    cable = CABLE | {"mass_per_length": 0.05, "top": [0, 0, 2], "segments": 10}
    result = driven(cable, position=fixed(20, 0, 2), surface="0", stop=120).run()
    depths = result["block.nodes"].values[-1, 2::3]
    assert np.abs(depths[2:-2]).max() < 0.2


@pytest.mark.parametrize(
    ("position", "message"), [(fixed(0, 0, 50), "start 50 m apart, but its length is 30"), ("[t, 0, 0]", "initial_end")]
)
def test_mistakes(driven, position, message):
    with pytest.raises(DiagramError, match=message):
        driven(CABLE, position=position)

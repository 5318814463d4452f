import numpy as np
import pytest

from seablocks.runner import DiagramError


def test_the_angles_follow_the_paper(respond):
    values = respond({"type": "Current", "speed": 2, "alpha": "30 * deg", "beta": "60 * deg"})
    np.testing.assert_allclose(values[-1], [3**0.5 / 2, 3**0.5, 0.5])


def test_it_wanders_about_its_mean_with_the_given_spread_and_memory(respond):
    block = {"type": "Current", "speed": 1, "wander": [0.1, 0.2, 0], "correlation_time": 2}
    values = respond(block, step=0.5, stop=40_000)
    np.testing.assert_allclose(values.mean(axis=0), [1, 0, 0], atol=0.01)
    np.testing.assert_allclose(values.std(axis=0), [0.1, 0.2, 0], rtol=0.03)
    assert np.corrcoef(values[4:, 1], values[:-4, 1])[0, 1] == pytest.approx(np.exp(-1), abs=0.03)


def test_it_has_its_full_spread_from_the_start(build):
    diagram = build({"sea": {"type": "Current", "speed": 0, "wander": 0.1}}, stop=0.01, report={"north": "sea[0]"})
    assert diagram.batch(runs=2000, workers=1).table["north"].std() == pytest.approx(0.1, rel=0.06)


def test_it_weakens_with_depth_and_is_not_stronger_above_the_surface(respond):
    values = respond({"type": "Current", "speed": 1, "shear": 0.1}, depth=[-5, 0, 10])
    np.testing.assert_allclose(values[:, 0], [1, 1, np.exp(-1)])


def test_shear_needs_a_depth(driven):
    with pytest.raises(DiagramError, match="needs the input depth"):
        driven({"type": "Current", "speed": 1, "shear": 0.1})

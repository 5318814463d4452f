import numpy as np
import pytest

from seablocks.runner import DiagramError


@pytest.fixture
def pings(driven):
    def pings(stop=10, inputs=None, **parameters):
        inputs = {"velocity": "[1, 0, 0]"} | (inputs or {})
        return driven({"type": "DVL", **parameters}, step=1, stop=stop, **inputs).run()["block.beams"].values

    return pings


def test_each_beam_measures_the_velocity_along_itself(pings):
    beams = pings(inputs={"velocity": "[2, 4, 1]"}, tilt="30 * deg", azimuths="[0, 90, 180, 270] * deg")
    np.testing.assert_allclose(beams[0], np.array([1, 2, -1, -2]) + 3**0.5 / 2)


def test_scale_factor_bias_and_lever_arm(pings):
    inputs = {"velocity": "[0, 0, 0]", "rates": "[0, 0, 0.5]"}  # 2 m forward of the origin, that is 1 m/s to the right
    beams = pings(
        inputs=inputs, tilt="30 * deg", azimuths="[0, 90, 270] * deg", position=[2, 0, 0], scale_factor=0.1, bias=0.01
    )
    np.testing.assert_allclose(beams[0], [0.01, 0.56, -0.54])


def test_the_beams_have_independent_noise(pings):
    np.testing.assert_allclose(np.cov(pings(stop=20_000, noise=0.1).T), 0.01 * np.eye(4), atol=4e-4)


def test_a_planned_outage_includes_its_start_and_not_its_end(pings):
    assert np.flatnonzero(np.isnan(pings(outages=[[2, 4], [7, 8]])).all(axis=1)).tolist() == [2, 3, 7]


def test_random_outages_take_their_share_of_the_time(pings):
    lost = np.isnan(pings(stop=50_000, outage_chance=0.05, outage_duration=4))
    assert (lost.any(axis=1) == lost.all(axis=1)).all()
    assert lost.mean() == pytest.approx(4 / (4 + 19), rel=0.06)  # a mean of 19 good pings between outages


def test_beams_drop_out_and_go_wild_one_by_one(pings):
    errors = pings(stop=20_000, inputs={"velocity": "[0, 0, 0]"}, dropout=0.2, outliers=0.1, outlier_size=3)
    kept = errors[~np.isnan(errors)]
    assert np.isnan(errors).mean() == pytest.approx(0.2, abs=0.01)
    assert np.isnan(errors).all(axis=1).mean() < 0.005
    assert np.mean(kept != 0) == pytest.approx(0.1, abs=0.01)
    assert kept[kept != 0].std() == pytest.approx(3, rel=0.05)


def test_there_is_no_lock_outside_the_range_of_altitudes(pings):
    beams = pings(inputs={"altitude": [0.5, 0.8, 89, 91, np.nan]}, preset="navigator", period=1)
    assert np.isnan(beams).all(axis=1).tolist() == [True, False, False, True, True]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"outages": [[4, 2]]}, "must end after it starts"),
        ({"min_altitude": 3, "max_altitude": 2}, "above min_altitude"),
        ({"bias": [1, 2, 3]}, "one for each of the 4 beams"),
        ({"dropout": 2}, "dropout must be less than or equal to 1"),
    ],
)
def test_mistakes(pings, parameters, message):
    with pytest.raises(DiagramError, match=message):
        pings(**parameters)


def test_the_navigator_has_the_handedness_of_the_real_one(pings):
    """Beam 3 is 45 degrees to starboard, and beam 1 a quarter turn anticlockwise of it, seen from above."""
    beams = pings(inputs={"velocity": "[0, 1, 0]"}, preset="navigator", period=1, noise=0, bias=0, scale_factor=0)
    np.testing.assert_allclose(beams[0], np.array([-1, 1, 1, -1]) / 8**0.5)


def test_an_estimator_takes_over_the_mounting(build):
    blocks = {
        "velocity": {"type": "Constant", "value": [1, 2, 3]},
        "dvl": {"type": "DVL", "tilt": "30 * deg", "azimuths": "[0, 90, 180] * deg", "mounting": "[0, 60, 0] * deg"},
        "estimate": {"type": "LeastSquares"},
    }
    result = build(blocks, ["velocity -> dvl", "dvl -> estimate"]).run()
    assert result["dvl.beams"].values[0, 0] == pytest.approx(1)  # pitched up by 60 degrees, beam 1 looks ahead
    np.testing.assert_allclose(result["estimate.velocity"].values[0], [1, 2, 3])

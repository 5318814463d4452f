import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.signal import periodogram

REGULAR = {"type": "Waves", "spectrum": "regular", "height": 0.6, "period": 6}
FREQUENCY = 2 * np.pi / 6
WAVENUMBER = FREQUENCY**2 / 9.81


def test_a_regular_wave_travels_in_its_direction_and_dies_away_with_depth(driven):
    result = driven(REGULAR | {"direction": "90 * deg"}, position="[7, 10, 4]", current="[0.2, 0, 0]", stop=6).run()
    phase = 10 * WAVENUMBER - FREQUENCY * result["block.surface"].time
    orbit = 0.3 * FREQUENCY * np.exp(-4 * WAVENUMBER)
    np.testing.assert_allclose(result["block.surface"].values, -0.3 * np.cos(phase), atol=1e-12)
    expected = np.column_stack([0.2 + 0 * phase, orbit * np.cos(phase), -orbit * np.sin(phase)])
    np.testing.assert_allclose(result["block.current"].values, expected, atol=1e-12)


def test_a_spectrum_has_its_significant_height_and_jonswaps_shape(driven):
    sea = driven({"type": "Waves", "height": 2, "period": 8}, position="[0, 0, 0]", step=0.5, stop=20_000)
    surface = sea.run()["block.surface"].values
    assert 4 * surface.std() == pytest.approx(2, rel=0.01)
    hertz, power = periodogram(surface, fs=2)
    # For a peak factor of 3.3 the mean period is 0.834 of the peak's.
    assert power.sum() / (hertz @ power) == pytest.approx(0.834 * 8, rel=0.01)
    assert abs(np.corrcoef(surface[:400], sea.run(seed=1)["block.surface"].values[:400])[0, 1]) < 0.9


@pytest.mark.parametrize(
    "vehicle",
    [
        {"type": "ROV", "mass": 50, "inertia": 2, "added_mass": [10, 30, 60, 1, 1, 1]},
        {"type": "ROV", "preset": "rrc_rov_ii"},
        {"type": "AUV", "preset": "remus100"},
    ],
    ids=["no drag", "rov", "auv"],
)
def test_a_neutral_body_rides_a_regular_wave(build, vehicle):
    radius = 0.3 * np.exp(-5 * WAVENUMBER)
    top = 5 - radius
    start = {"initial_position": [0, 0, float(top)]}
    start["initial_velocity"] = [float(0.3 * FREQUENCY * np.exp(-top * WAVENUMBER)), 0, 0]
    blocks = {"waves": REGULAR, "body": vehicle | start}
    result = build(blocks, ["body -> waves", "waves -> body"], step=0.02, stop=60).run()
    time, (north, _, down) = result["body.position"].time, result["body.position"].values.T
    stokes_drift = FREQUENCY * WAVENUMBER * radius**2
    assert np.ptp(down) / 2 == pytest.approx(radius, rel=0.01)
    assert np.ptp(north - stokes_drift * time) / 2 == pytest.approx(radius, rel=0.03)


@pytest.fixture
def afloat(driven):
    def afloat(stop=40, force="[0, 0, 0, 0, 0, 0]", **parameters):
        block = {"type": "ROV", "preset": "bluerov2_heavy", **parameters}
        return driven(block, surface="0", force=force, stop=stop).run()

    return afloat


def test_a_buoyant_vehicle_floats_at_archimedes_draught(afloat):
    result = afloat(buoyancy=180, size=[0.46, 0.58, 0.25], center_of_buoyancy=0, initial_position=[0, 0, 2])

    def lift(depth):
        return 180 * quad(lambda z: 0.75 * (1 - z**2), -depth / 0.125, 1)[0] - 13.5 * 9.81

    assert result["block.position"].values[-1, 2] == pytest.approx(brentq(lift, -0.125, 0.125), abs=1e-5)
    assert result["block.position"].values[:, 2].min() > -0.125


def test_in_the_air_it_falls_freely_whatever_its_thrusters_do(afloat):
    result = afloat(stop=1, force="[50, 0, -200, 0, 0, 3]", initial_position=[0, 0, -10])
    np.testing.assert_allclose(result["block.position"].values[-1], [0, 0, -10 + 9.81 / 2], atol=1e-9)


def test_the_waterplane_rights_a_floating_hull_as_its_metacentre_says(afloat):
    """Half sunk, an ellipsoid has its metacentre 3 (b² - c²) / 8c above its centre."""
    hull = {"size": [2, 2, 1], "buoyancy": 2 * 13.5 * 9.81, "center_of_buoyancy": 0, "inertia": 5}
    ideal = dict.fromkeys(("added_mass", "linear_damping", "quadratic_damping"), 0)
    roll = afloat(stop=5, initial_attitude=[1e-3, 0, 0], **hull, **ideal)["block.attitude"]
    frequency = np.sqrt(13.5 * 9.81 * 3 * (1 - 0.25) / 4 / 5)
    np.testing.assert_allclose(roll.values[:, 0], 1e-3 * np.cos(frequency * roll.time), atol=1e-6)


def test_well_under_water_the_surface_changes_nothing(driven):
    block = {"type": "ROV", "preset": "rrc_rov_ii", "center_of_gravity": [0.02, 0, 0.05], "initial_position": [0, 0, 9]}
    push = {"force": "[300, 100, 50, 5, 10, 20]", "current": "[0.2, 0.1, 0]", "stop": 5}
    with_top, without = (driven(block, **push, **top).run()["block.position"].values for top in ({"surface": "0"}, {}))
    np.testing.assert_allclose(with_top, without, atol=1e-6)

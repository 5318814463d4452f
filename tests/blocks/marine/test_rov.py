import numpy as np
import pytest
from scipy.spatial.transform import Rotation


@pytest.fixture
def vehicle(diagram_from):
    def vehicle(rov, force=(0,) * 6, current=(0, 0, 0), stop=20):
        return diagram_from(f"""
            time: {{step: 0.01, stop: {stop}}}
            blocks:
              push: {{type: Constant, value: {list(force)}}}
              sea: {{type: Constant, value: {list(current)}}}
              rov: {{type: ROV, {rov}}}
            connections: [push -> rov.force, sea -> rov.current]
            """).run()

    return vehicle


@pytest.mark.parametrize(("axis", "force", "speed"), [(0, 85, 0.72), (1, 85, 0.63), (2, 120, 0.71)])
def test_the_bluerov2_reaches_its_pool_speeds(vehicle, axis, force, speed):
    locked = "preset: bluerov2_heavy, inertia: 1e12"
    result = vehicle(locked, [force * (axis == index) for index in range(6)])
    assert result["rov.velocity"].values[-1, axis] == pytest.approx(speed, rel=0.03)


def test_linear_drag_gives_an_exponential_with_the_added_mass_in_it(vehicle):
    trace = vehicle("mass: 10, inertia: 1, added_mass: 5, linear_damping: 6", [12, 0, 0, 0, 0, 0])["rov.velocity"]
    np.testing.assert_allclose(trace.values[:, 0], 2 * (1 - np.exp(-6 * trace.time / 15)), atol=1e-9)


def test_quadratic_drag_gives_a_hyperbolic_tangent(vehicle):
    trace = vehicle("mass: 10, inertia: 1, quadratic_damping: 4", [0, -16, 0, 0, 0, 0])["rov.velocity"]
    np.testing.assert_allclose(trace.values[:, 1], -2 * np.tanh(0.8 * trace.time), atol=1e-8)


def test_a_vehicle_at_any_heading_ends_up_drifting_with_the_current(vehicle):
    result = vehicle("preset: rrc_rov_ii, initial_attitude: [0, 0, 2]", current=[0.3, -0.2, 0.1], stop=40)
    np.testing.assert_allclose(np.diff(result["rov.position"].values[-2:], axis=0)[0], [3e-3, -2e-3, 1e-3], rtol=1e-5)


def test_buoyancy_above_the_centre_of_gravity_makes_a_pendulum(vehicle):
    trace = vehicle("mass: 10, inertia: 2, center_of_buoyancy: [0, 0, -0.1], initial_attitude: [1e-3, 0, 0]")[
        "rov.attitude"
    ]
    np.testing.assert_allclose(trace.values[:, 0], 1e-3 * np.cos(np.sqrt(9.81 / 2) * trace.time), atol=1e-8)


def test_a_body_that_tumbles_in_an_ideal_fluid_keeps_its_energy_and_impulse(vehicle):
    start = "initial_velocity: [1, 0.5, -0.3], initial_rates: [0.4, -0.6, 0.2]"
    result = vehicle(f"mass: 10, inertia: [1, 2, 2.5], added_mass: [2, 5, 9, 0.1, 0.2, 0.3], {start}", stop=5)
    velocity, rates = result["rov.velocity"].values, result["rov.rates"].values
    energy = velocity**2 @ [12, 15, 19] + rates**2 @ [1.1, 2.2, 2.8]
    impulse = Rotation.from_quat(result["rov.quaternion"].values[:, [1, 2, 3, 0]]).apply(velocity * [12, 15, 19])
    np.testing.assert_allclose(energy, energy[0], rtol=1e-6)
    np.testing.assert_allclose(impulse - [12, 7.5, -5.7], 0, atol=1e-5)


def test_at_rest_the_specific_force_is_minus_gravity(vehicle):
    result = vehicle("mass: 10, inertia: 1, initial_attitude: [0, 0.3, 1]", stop=1)
    np.testing.assert_allclose(
        result["rov.specific_force"].values[-1], [9.81 * np.sin(0.3), 0, -9.81 * np.cos(0.3)], atol=1e-12
    )

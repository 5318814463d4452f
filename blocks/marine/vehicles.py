"""Vehicle presets. docs/marine.md gives their sources and says which values are assumed."""

from math import pi

SEA_WATER = 1026.0
"""Its density, in kg/m³."""

VEHICLES = {
    "rrc_rov_ii": {
        "mass": 113.2,
        "inertia": [[6.1, 0, -0.185], [0, 5.98, 0], [-0.185, 0, 5.517]],
        "added_mass": [21.14, 51.70, 92.45, 3.62, 2.64, 2.30],
        "linear_damping": [253, 1029, 1029, 97.78, 142.22, 71.11],
        "quadratic_damping": [423.8, 747.8, 735.0, 99.7, 126.8, 62.3],
        "center_of_buoyancy": [0, 0, -0.048],
    },
    "bluerov2_heavy": {
        "mass": 13.5,
        "inertia": [0.26, 0.23, 0.37],
        "added_mass": [6.36, 7.12, 18.68, 0.189, 0.135, 0.222],
        "linear_damping": [13.7, 0, 33, 0, 0.8, 0],
        "quadratic_damping": [141, 217, 190, 1.19, 0.47, 1.5],
        "center_of_buoyancy": [0, 0, -0.01],
        "buoyancy": 0.0134 * 1000 * 9.81,
    },
}

AUVS = {
    "remus100": {
        "length": 1.6,
        "diameter": 0.19,
        "mass": SEA_WATER * pi / 6 * 1.6 * 0.19**2,
        "center_of_gravity": [0, 0, 0.02],
        "cross_flow_coefficient": 1.2 * 1.05**3,  # the moment of Fossen's strips, which span 1.05 lengths
        "fin_area": 0.0133,
        "fin_lift": [0.5, 0.7],
        "propeller_diameter": 0.14,
        "max_propeller": 1525 * pi / 30,
        "thrust_coefficient": [0.4566, (0.4566 - 0.1798) / 0.6632],
        "torque_coefficient": [0.007, (0.007 - 0.00312) / 0.6632],
        "wake_fraction": 0.056,
        "thrust_deduction": 0.1,
    },
}

THRUSTER_LAYOUTS = {
    "bluerov2_heavy": {
        "positions": [
            *([x, y, 0.085] for x in (0.156, -0.156) for y in (0.111, -0.111)),
            *([x, y, 0] for x in (0.12, -0.12) for y in (0.218, -0.218)),
        ],
        "directions": [[1, -1, 0], [1, 1, 0], [-1, -1, 0], [-1, 1, 0], *[[0, 0, -1]] * 4],
        "max_forward": 51.4,
        "max_reverse": 39.9,
        "time_constant": 0.076,
    },
}

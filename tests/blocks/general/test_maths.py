"""Blocks with no memory, against NumPy and SciPy."""

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RegularGridInterpolator, interp1d
from scipy.spatial.transform import Rotation

A, B, C = np.random.default_rng(0).normal(size=(3, 40, 3))
MATRIX = np.array([[1, 2, 3], [0, -1, 0.5]])
TWO, THREE = {"in1": A, "in2": B}, {"in1": A, "in2": B, "in3": C}
FRICTION = {"type": "Friction", "coulomb": 2, "viscous": 0.5}


def name(value):
    return value.get("type", "") if isinstance(value, dict) else ""


@pytest.mark.parametrize(
    ("block", "inputs", "expected"),
    [
        ({"type": "Gain", "gain": [1, 2, 3]}, {"u": A}, A * [1, 2, 3]),
        ({"type": "Gain", "gain": MATRIX}, {"u": A}, A @ MATRIX.T),
        ({"type": "Sum", "signs": "-+-"}, THREE, B - A - C),
        ({"type": "Expression", "inputs": ["a"], "value": "a[0]^2 + t"}, {"a": A}, A[:, 0] ** 2 + np.arange(40) / 100),
        ({"type": "Product", "operators": "/**"}, THREE, B * C / A),
        ({"type": "Divide"}, TWO, A / B),
        ({"type": "Abs"}, {"u": A}, abs(A)),
        ({"type": "Sign"}, {"u": [-2, 0, 3, nan]}, [-1, 0, 1, nan]),
        ({"type": "Min", "count": 3}, THREE, np.min([A, B, C], axis=0)),
        ({"type": "Max", "count": 1}, {"in1": A}, A.max(axis=1)),
        ({"type": "Max"}, {"in1": [1, nan, 3], "in2": [2, 2, nan]}, [2, nan, nan]),
        ({"type": "Norm"}, {"u": A}, np.linalg.norm(A, axis=1)),
        ({"type": "Norm", "kind": "sum"}, {"u": A}, abs(A).sum(axis=1)),
        ({"type": "Norm", "kind": "max"}, {"u": A[:, 0]}, abs(A[:, 0])),
        ({"type": "DotProduct"}, TWO, np.vecdot(A, B)),
        ({"type": "CrossProduct"}, TWO, np.cross(A, B)),
        ({"type": "Mux"}, {"in1": A, "in2": B[:, 0]}, np.column_stack([A, B[:, 0]])),
        ({"type": "Selector", "indices": [-1, 0, 0]}, {"u": A}, A[:, [2, 0, 0]]),
        ({"type": "Selector", "indices": [1]}, {"u": A}, A[:, 1]),
        ({"type": "Saturation", "lower": -1, "upper": 2}, {"u": [-3, 0.5, 3, nan]}, [-1, 0.5, 2, nan]),
        ({"type": "DeadZone", "lower": -1, "upper": 2}, {"u": [-3, -1, 0.5, 3, nan]}, [-2, 0, 0, 1, nan]),
        ({"type": "Quantizer", "interval": 2}, {"u": [-1, -0.9, 0.9, 1, 3, 4.9, nan]}, [-2, 0, 0, 2, 4, 4, nan]),
        (FRICTION, {"u": [-2, 0, 4, nan]}, [-3, 0, 4, nan]),
        (FRICTION | {"static": 3, "stribeck_velocity": 2}, {"u": [1e-20, -2, 100]}, [3, -3 - 1 / np.e, 52]),
        (FRICTION | {"smoothing": 0.5}, {"u": A}, 2 * np.tanh(2 * A) + A / 2),
        ({"type": "WrapAngle"}, {"u": 9 * A}, np.angle(np.exp(9j * A))),
        ({"type": "WrapAngle", "positive": True}, {"u": 9 * A}, 9 * A % (2 * np.pi)),
        ({"type": "Compare", "to": 0.5, "operator": "<"}, {"u": A}, A < 0.5),
        ({"type": "Logic", "operator": "not"}, {"u": [0, -2, nan]}, [1, 0, nan]),
        ({"type": "Logic", "count": 1}, {"in1": [[1, 2], [0, 1], [nan, 0]]}, [1, 0, nan]),
        (
            {"type": "Switch", "threshold": 1},
            {"in1": [5, 5, 5, nan, 5], "control": [2, 1, nan, 0, 2], "in2": [7, 7, 7, 7, nan]},
            [5, 7, nan, 7, 5],
        ),
        (
            {"type": "MultiportSwitch"},
            {"control": [1, 2, 0, 1.5, nan], "in1": "5", "in2": "7"},
            [5, 7, nan, nan, nan],
        ),
    ],
    ids=name,
)
def test_values(respond, block, inputs, expected):
    assert_allclose(respond(block, **inputs), expected, rtol=1e-12, atol=1e-13)


def test_demux(driven):
    result = driven({"type": "Demux", "widths": [1, 2]}, A).run()
    assert_array_equal(result["block.out1"].values, A[:, 0])
    assert_array_equal(result["block.out2"].values, A[:, 1:])


@pytest.mark.parametrize(
    ("kind", "operator", "table"),
    [
        ("Compare", ">", [0, 0, 1, 0]),
        ("Compare", ">=", [1, 0, 1, 1]),
        ("Compare", "<", [0, 1, 0, 0]),
        ("Compare", "<=", [1, 1, 0, 1]),
        ("Compare", "==", [1, 0, 0, 1]),
        ("Compare", "!=", [0, 1, 1, 0]),
        ("Logic", "and", [0, 0, 0, 1]),
        ("Logic", "or", [0, 1, 1, 1]),
        ("Logic", "xor", [0, 1, 1, 0]),
        ("Logic", "nand", [1, 1, 1, 0]),
        ("Logic", "nor", [1, 0, 0, 0]),
    ],
)
def test_truth_tables_with_nan(respond, kind, operator, table):
    values = respond({"type": kind, "operator": operator}, in1=[0, 0, 2, 2, nan, 0], in2=[0, 2, 0, 2, 2, nan])
    assert_array_equal(values, [*table, nan, nan])


@pytest.mark.parametrize("size", [2, 5, 300])
@pytest.mark.parametrize("options", [{}, {"extrapolate": True}, {"interpolate": False}])
def test_lookup(respond, size, options):
    x, y = np.linspace(-1, 1, size) ** 3, np.cos(np.arange(size))
    u = np.hstack([A.ravel(), x, nan])
    kind = "linear" if options.get("interpolate", True) else "previous"
    beyond = "extrapolate" if "extrapolate" in options else (y[0], y[-1])
    expected = np.append(interp1d(x, y, kind, bounds_error=False, fill_value=beyond)(u[:-1]), nan)
    assert_allclose(respond({"type": "Lookup", "breakpoints": x, "values": y} | options, u), expected, atol=1e-12)


def test_lookup_of_vectors(respond):
    block = {"type": "Lookup", "breakpoints": [0, 2]}
    assert_allclose(respond(block | {"values": [0, 4]}, A), 2 * A.clip(0, 2))
    assert_allclose(respond(block | {"values": [[0, 4], [2, 0]]}, [1, 3]), [[1, 2], [2, 0]])


@pytest.mark.parametrize("extrapolate", [False, True])
def test_lookup_2d(respond, extrapolate):
    rows, columns, values = [-1, 0, 0.2, 1], [-0.5, 0.1, 1.5], C[:4]
    block = {"type": "Lookup2D", "rows": rows, "columns": columns, "values": values, "extrapolate": extrapolate}
    row = np.vstack([A[1:], [nan, 0, 1]])
    points = (row, B) if extrapolate else (row.clip(-1, 1), B.clip(-0.5, 1.5))
    expected = RegularGridInterpolator((rows, columns), values, bounds_error=False, fill_value=None)(points)
    assert_allclose(respond(block, row=row, column=B), expected, atol=1e-12)


ATTITUDES = np.random.default_rng(1).uniform([-3, -1.5, -3], [3, 1.5, 3], size=(40, 3))
TURNS = Rotation.from_euler("ZYX", ATTITUDES[:, ::-1])
QUATERNIONS = np.roll(TURNS.as_quat(), 1, axis=1)


def rotations(quaternions):
    return Rotation.from_quat(np.roll(quaternions, -1, axis=1))


def test_rotations(respond):
    assert_allclose(respond({"type": "ToWorld"}, vector=A, quaternion=QUATERNIONS), TURNS.apply(A))
    assert_allclose(respond({"type": "ToBody"}, vector=A, quaternion=QUATERNIONS), TURNS.inv().apply(A))
    assert_allclose(respond({"type": "QuaternionToEuler"}, 3 * QUATERNIONS), ATTITUDES)
    assert rotations(respond({"type": "EulerToQuaternion"}, ATTITUDES)).approx_equal(TURNS).all()


@pytest.mark.parametrize("kind", ["NEDToENU", "ENUToNED"])
def test_ned_and_enu(respond, kind):
    world, body = Rotation.from_matrix([[0, 1, 0], [1, 0, 0], [0, 0, -1]]), Rotation.from_euler("x", np.pi)
    turned = world * TURNS * body.inv()
    assert_allclose(respond({"type": kind}, A), world.apply(A))
    assert_allclose(respond({"type": kind, "quantity": "body"}, A), body.apply(A))
    assert_allclose(respond({"type": kind, "quantity": "attitude"}, ATTITUDES), turned.as_euler("ZYX")[:, ::-1])
    assert rotations(respond({"type": kind, "quantity": "quaternion"}, QUATERNIONS)).approx_equal(turned).all()


def test_euler_angles_describe_the_same_rotation_at_and_near_gimbal_lock(respond):
    pitches = [side * (np.pi / 2 - gap) for side in (1, -1) for gap in (0, *np.logspace(-16, -1, 31))]
    angles = np.random.default_rng(0).uniform(-3, 3, (len(pitches), 3))
    angles[:, 1] = pitches
    rotations = Rotation.from_euler("xyz", angles)
    found = respond({"type": "QuaternionToEuler"}, rotations.as_quat()[:, [3, 0, 1, 2]])
    assert (Rotation.from_euler("xyz", found) * rotations.inv()).magnitude().max() < 1e-11
    assert found[0, 0] == 0


@pytest.mark.parametrize("shape", [(4,), (3, 2, 5), (2, 3, 2, 4, 3)])
@pytest.mark.parametrize("extrapolate", [False, True])
def test_lookup_nd(respond, shape, extrapolate):
    random = np.random.default_rng(0)
    axes, values = [np.cumsum(random.uniform(0.2, 1, count)) for count in shape], random.normal(size=shape)
    points = random.uniform(0, 3, (50, len(shape)))
    points[0], points[1, 0] = [axis[-1] for axis in axes], np.nan
    block = {"type": "LookupND", "breakpoints": [axis.tolist() for axis in axes], "values": values}
    found = respond(block | {"extrapolate": extrapolate}, **{f"in{i + 1}": each for i, each in enumerate(points.T)})
    inside = points if extrapolate else np.clip(points, [axis[0] for axis in axes], points[0])
    assert_allclose(found, RegularGridInterpolator(axes, values, bounds_error=False, fill_value=None)(inside))

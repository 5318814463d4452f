import numpy as np
import pytest
import skfuzzy

from seablocks.blocks.controllers.afc import AFC
from seablocks.runner import DiagramError

UNEVEN = {
    "error_sets": {"N": -1, "Z": 0.2, "P": 1},
    "rate_sets": {"N": -0.5, "P": 1},
    "gain_sets": {"L": -1, "M": -0.3, "H": 0.8},
    **dict.fromkeys(("kp_rules", "ki_rules", "kd_rules"), ("H M", "L H", "M L")),
}


def grades(universe, sets):
    peaks = list(sets.values())
    corners = zip([peaks[0], *peaks], peaks, [*peaks[1:], peaks[-1]], strict=False)
    return {
        name: skfuzzy.trimf(np.clip(universe, peaks[0], peaks[-1]), list(abc))
        for name, abc in zip(sets, corners, strict=True)
    }


@pytest.mark.parametrize("design", [{}, UNEVEN])
def test_the_centroid_is_that_of_scikit_fuzzy(design):
    afc = AFC(inference="centroid", kp_spread=1, ki_spread=1, kd_spread=1, **design)
    universe = np.linspace(min(afc.gain_sets.values()), max(afc.gain_sets.values()), 1001)
    outputs = grades(universe, afc.gain_sets)
    for error, rate in np.random.default_rng(0).uniform(-1.2, 1.2, (25, 2)):
        rows, columns = grades(np.array([error]), afc.error_sets), grades(np.array([rate]), afc.rate_sets)
        for rules, factor in zip((afc.kp_rules, afc.ki_rules, afc.kd_rules), afc.factors(error, rate), strict=True):
            cut = [
                np.fmin(np.fmin(row, column), outputs[name])
                for line, row in zip(rules, rows.values(), strict=True)
                for name, column in zip(line.split(), columns.values(), strict=True)
            ]
            assert factor - 1 == pytest.approx(skfuzzy.defuzz(universe, np.max(cut, axis=0), "centroid"), abs=1e-4)


def test_the_default_is_the_weighted_average_of_the_rules():
    # e = 0.1 is ZE to 0.8 and PS to 0.2; de = -0.2 is NS to 0.4 and ZE to 0.6.
    expected = (0.4 * 0.5 + 0.6 * 0 + 0.2 * 0 + 0.2 * -0.5) / (0.4 + 0.6 + 0.2 + 0.2)
    assert AFC(kp_spread=1).factors(0.1, -0.2)[0] == pytest.approx(1 + expected)


def test_the_surfaces_have_the_shapes_that_the_paper_describes():
    low, middle, high = (AFC().factors(value, value) for value in (-1.0, 0.0, 1.0))
    assert low[0] > middle[0] > high[0]
    assert 0 < low[1] - high[1] < (low[0] - high[0]) / 10
    assert middle[2] < 1 < min(low[2], high[2])


def test_ki_is_inside_the_integral_and_de_is_the_rate_of_the_error(respond):
    block = {
        "type": "AFC",
        "kp": 2,
        "ki": 10,
        "kd": 3,
        "kp_spread": 0.5,
        "ki_spread": 0.5,
        "kd_spread": 0,
        "rate_range": 1e9,
    }
    out = respond(block, setpoint=[-1, -1, 0, 0], measurement=[0, 0, 0, 0], step=0.5)
    # At e = -1 and de = 0, Kp is 2 (1 + 0.5 x 0.5) and Ki is 10 (1 + 0.5 x 1).
    np.testing.assert_allclose(out, [-2.5, -2.5 - 7.5, -15 + 3 * 2, -15], rtol=1e-6)


@pytest.mark.parametrize("inference", ["average", "centroid"])
def test_with_no_spread_it_is_a_pid_limits_and_all(respond, inference):
    gains = {"kp": [2, 3], "ki": 4, "kd": 0.2, "filter": 0.05, "lower": -3, "upper": 2, "wrap": True}
    inputs = {"setpoint": "[1, 3]", "measurement": "[2 * sin(3 * t), -3 * cos(t)]", "stop": 5}
    still = {"type": "AFC", "kp_spread": 0, "ki_spread": 0, "kd_spread": 0, "inference": inference}
    np.testing.assert_allclose(respond(still | gains, **inputs), respond({"type": "PID"} | gains, **inputs), atol=1e-9)


def test_the_reference_can_widen_the_ranges(respond):
    block = {"type": "AFC", "kp": 1, "kp_spread": 1, "reference_scaling": 0.5}
    assert respond(block, setpoint="2", measurement="1.5")[0] == pytest.approx(0.5 * (1 - 0.25))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kp_rules": ["ZE ZE"]}, "5 lines"),
        ({"kd_rules": ["ZE ZE ZE ZE PX"] * 5}, "'PX' is not in gain_sets"),
        ({"rate_sets": {"A": 1, "B": 0}}, "rising order"),
    ],
)
def test_mistakes(driven, change, message):
    with pytest.raises(DiagramError, match=message):
        driven({"type": "AFC"} | change, setpoint="0", measurement="0")

"""The solver `auto` on random models, against the matrix exponential and SciPy at a tight tolerance."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from scipy.special import gamma

from seablocks.runner import Builder, load

TICKS = 40


def ode(equations, initial, step=1.0, stop=TICKS, **block):
    builder = Builder("case", step=step, stop=stop)
    builder.add("o", "ODE", equations=equations, initial=initial, **block)
    return builder.build()


def states(result, count):
    return np.column_stack([result[f"o.x{i}"].values for i in range(count)])


def relative_error(got, wanted):
    return (np.abs(got - wanted) / np.abs(wanted).max(axis=0)).max()


def linear_model(seed):
    """Time constants of 1e-4 to 1e4 steps, and states of 1e-9 to 1e9 that start from zero or not."""
    generator = np.random.default_rng(seed)
    count = int(generator.integers(2, 9))
    rates, sizes = 10 ** generator.uniform(-4, 4, count), 10 ** generator.uniform(-9, 9, count)
    mixing = generator.normal(size=(count, count)) * (generator.random((count, count)) < 0.5) + np.eye(count, k=-1)
    # A skew part turns and a diagonal one damps, so any positive rates leave it stable.
    a = rates[:, None] * (mixing - mixing.T - np.diag(generator.uniform(0.2, 1, count)))
    b, start = rates * generator.normal(size=count) * (np.arange(count) == 0), generator.normal(size=count) * (seed % 2)
    move = expm(np.block([[a, b[:, None]], [np.zeros(count + 1)]]))
    rows = [np.append(start, 1)]
    for _ in range(TICKS):
        rows.append(move @ rows[-1])
    scaled = sizes[:, None] * a / sizes
    equations = {
        f"x{i}'": " + ".join([f"{b[i] * sizes[i]:.17e}", *(f"{v:.17e} * x{j}" for j, v in enumerate(row) if v)])
        for i, row in enumerate(scaled)
    }
    initial = {f"x{i}": float(value) for i, value in enumerate(start * sizes)}
    return ode(equations, initial), np.array(rows)[:, :-1] * sizes


def nonlinear_model(seed):
    generator = np.random.default_rng(seed)
    count = int(generator.integers(2, 6))
    rates, sizes = 10 ** generator.uniform(-4, 4, count), 10 ** generator.uniform(-9, 9, count)
    terms = ["tanh({a} - {b})", "sin({a}) * {b}", "max({a}, 0.3)", "sin(0.7 * t) * cos({a})", "abs({a} + {b}) / 3"]
    slopes = []
    for i in range(count):
        a, b = (f"z{j}" for j in generator.integers(0, count, 2))
        drive = str(generator.choice(terms)).format(a=a, b=b)
        slopes.append(f"{rates[i]:.17e} * (0.4 * {drive} + cos({generator.uniform(0.1, 2):.3f} * t) - z{i} - z{i}**3)")
    code, start = compile(f"[{', '.join(slopes)}]", "slopes", "eval"), generator.normal(size=count) * (seed % 2)

    def slope(t, z):
        return eval(code, vars(np) | {"max": max, "t": t} | {f"z{i}": value for i, value in enumerate(z)})

    wanted = solve_ivp(slope, (0, 10), start, "LSODA", np.arange(11), rtol=1e-12, atol=1e-15).y.T * sizes
    equations = {f"x{i}'": f"{sizes[i]:.17e} * {text}" for i, text in enumerate(slopes)}
    equations |= {f"z{i}": f"x{i} / {size:.17e}" for i, size in enumerate(sizes)}
    return ode(equations, {f"x{i}": float(value) for i, value in enumerate(start * sizes)}, stop=10), wanted


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("model", [linear_model, nonlinear_model])
def test_the_error_of_a_random_model_follows_the_tolerance(model, seed):
    diagram, wanted = model(seed)
    for tolerance in (1e-3, 1e-6, 1e-9):
        got = states(diagram.run({"time.tolerance": tolerance}), wanted.shape[1])
        assert relative_error(got, wanted) < 30 * tolerance


@pytest.mark.parametrize("steps", [0.1, 0.35, 0.5, 1, 2, 3, 10])
def test_no_time_constant_slips_through_the_screen(steps):
    """The lag starts late, when the solver has long been taking single RK4 steps."""
    diagram = ode({"x0'": f"((1 if t < 20 else 2) - x0) / {steps}"}, {"x0": 1})
    wanted = 2 - np.exp(-np.maximum(np.arange(TICKS + 1) - 20, 0) / steps)
    np.testing.assert_allclose(states(diagram.run(), 1)[:, 0], wanted, atol=5e-6)


@pytest.mark.parametrize(
    ("source", "area"),
    [
        ("exp(-((t - 7.3) / 1e-3)^2)", 1e-3 * np.sqrt(np.pi)),
        ("1 / (1 + exp((7.31 - t) * 1e4)) - 1 / (1 + exp((7.311 - t) * 1e4))", 1e-3),
        ("exp(-abs(t - 7.3) / 1e-4)", 2e-4),
        ("tanh((t - 7.31) * 1e5) - tanh((t - 7.311) * 1e5)", 2e-3),
        ("mod(t + 0.3, 1) < 1e-3", 0.04),
        ("exp((sin(t + 0.15) - 1) / 1e-6)", 7 * np.sqrt(2e-6 * np.pi)),
        ("sin(16 * pi * t)^2", 20),
        ("max(0, 1e-3 - abs(t - 7.3))", 1e-6),
        ("(t - 7.1) * (t - 7.2) * (t - 7.4) < 0", 7.3),
        ("floor(10 * t)", 7980),
    ],
)
def test_no_source_is_stepped_over(source, area):
    assert ode({"x0'": source}, {}).run()["o.x0"].values[-1] == pytest.approx(area, rel=1e-4)


@pytest.mark.parametrize("centre", [1.23, 2])
def test_narrow_bumps_in_a_state_are_felt(centre):
    """Each is at a time of its own, so that the short steps for one find no other."""
    bumps = {
        "exp(-Z^2)": np.sqrt(np.pi),
        "exp(-Z * Z / 4)": 2 * np.sqrt(np.pi),
        "exp(-Z^4)": 2 * gamma(1.25),
        "2^(-Z^2)": np.sqrt(np.pi / np.log(2)),
        "Z^2 * exp(-Z^2)": np.sqrt(np.pi) / 2,
        "abs(Z) < 1": 2,
        "hypot(Z, 0.6) < 1": 1.6,
        "3 * sqrt(Z^2 + 0.36) - 3 < 0": 1.6,
        "max(0, 1 - abs(Z))": 1,
        "tanh(Z) - tanh(Z - 3)": 6,
        "1 - tanh(Z)^2": 2,
        "1 / (1 + exp(-Z)) - 1 / (1 + exp(3 - Z))": 3,
    }
    slopes = {f"x{i}'": text.replace("Z", f"((s - {centre + 3 * i}) / 2e-4)") for i, text in enumerate(bumps)}
    areas = states(ode({"s'": "1", **slopes}, {}).run(), len(bumps))[-1]
    np.testing.assert_allclose(areas, 2e-4 * np.array([*bumps.values()]), rtol=1e-4)


def test_the_corner_of_a_magnitude_is_located():
    result = ode({"x'": "v", "v'": "-4 * x", "x0'": "abs(x)"}, {"x": 1}, step=0.05, stop=3).run()
    assert result["o.x0"].values[-1] == pytest.approx(2 + np.sin(6) / 2, abs=1e-6)


@pytest.mark.parametrize(
    ("slope", "area"),
    [("sqrt(abs(x))", 2 * (1.3**1.5 + 1.7**1.5) / 3), ("log(1 + abs(x))", 2.3 * np.log(2.3) + 2.7 * np.log(2.7) - 3)],
)
def test_a_magnitude_under_a_root_is_located(slope, area):
    result = ode({"x'": "1", "x0'": slope}, {"x": -1.3}, stop=3).run()
    assert result["o.x0"].values[-1] == pytest.approx(area, rel=4e-6)


def test_a_magnitude_that_leaves_no_corner_costs_no_crossings():
    drags = "abs(v) * v + (1 + 2 * abs(v)) * v / 3 + v / (1 + abs(v)) + abs(3 * v) * x * v + abs(v)^3 + abs(v)^2.5"
    result = ode({"x'": "v", "v'": f"-x - ({drags}) / 50"}, {"x": 1}, step=0.1).run()
    assert np.count_nonzero(np.diff(result["o.v"].values > 0)) > 10
    assert not result.effort.crossings


def test_the_branch_cut_of_atan2_is_located():
    result = ode({"x0'": "1.3", "x1'": "atan2(sin(x0), cos(x0))"}, {}, step=0.1, stop=20).run()
    assert result["o.x1"].values[-1] == pytest.approx((26 - 8 * np.pi) ** 2 / 2.6, abs=1e-8)


@pytest.mark.parametrize("offset", [1e3, 1e6, -1e9])
def test_an_offset_does_not_hide_a_motion(offset):
    result = ode({"x0'": f"({offset + 1} - x0) / 0.4"}, {"x0": offset}).run()["o.x0"]
    np.testing.assert_allclose(result.values - offset, 1 - np.exp(-result.time / 0.4), atol=3e-5)


@pytest.mark.parametrize(("rate", "step"), [(100, 0.01), (40, 0.1), (40, 1e-3)])
def test_a_state_that_falls_far_grows_back(rate, step):
    result = ode({"x0'": f"{rate} * (t - 1) * x0"}, {"x0": 1}, step=step, stop=2).run()
    assert result["o.x0"].values[-1] == pytest.approx(1, abs=2e-4)


@pytest.mark.parametrize(("function", "steps_a_tick"), [("", 2), ("abs", 4)])
def test_a_state_that_is_only_rounding_costs_few_steps(function, steps_a_tick):
    equations = {"x0'": "cos(t)", "x1'": function + "((x0 + 1) * (x0 - 1) - x0^2 + 1)", "x2'": "x1 - x2"}
    result = ode(equations, {}, step=0.01, stop=20).run()
    assert np.abs(states(result, 3)[:, 1:]).max() < 1e-13
    assert result.effort.steps < steps_a_tick * result.effort.ticks


@pytest.mark.parametrize(("kink", "gains"), [("abs(x)", (1.5, 0.5)), ("max(x, 0)", (1.5, 1))])
def test_a_stiff_state_that_has_died_away_does_not_chatter_at_a_kink(kink, gains):
    equations = {"x'": f"1e9 * (exp(-9 * t) * sin(7 * t) - x - {kink} / 2)", "x0'": "x"}
    result, decay = ode(equations, {}, step=0.1).run(), np.exp(-9 * np.pi / 7)
    area = 7 / 130 * (1 / gains[0] - decay / gains[1]) / (1 - decay)
    assert result["o.x0"].values[-1] == pytest.approx(area, rel=1e-5)
    assert result.effort.steps < 10 * result.effort.ticks


def test_a_tank_runs_dry_where_its_slope_has_no_value_beyond():
    for slope in ("-sqrt(max(x0, 0))", "-sqrt(x0) if x0 > 0 else 0", "-sign(x0) * sqrt(min(abs(x0), 4))"):
        level = ode({"x0'": slope}, {"x0": 1}, step=0.3, stop=6).run()["o.x0"]
        np.testing.assert_allclose(level.values, np.maximum(1 - level.time / 2, 0) ** 2, atol=1e-5)


def test_a_check_valve_opens_and_closes():
    def slope(t, p):
        return 100 * np.sqrt(np.maximum(np.sin(3 * t) - p, 0)) - p

    got = ode({"x0'": "100 * sqrt(max(sin(3 * t) - x0, 0)) - x0"}, {}, step=0.01, stop=3).run()["o.x0"]
    wanted = solve_ivp(slope, (0, 3), [0], "RK23", got.time, max_step=1e-4, rtol=1e-7, atol=1e-9).y[0]
    np.testing.assert_allclose(got.values, wanted, atol=2e-5)


def test_a_heat_rod_follows_its_modes():
    count, builder = 200, Builder("rod", step=0.01, stop=0.5)
    a = count**2 * (np.eye(count, k=1) + np.eye(count, k=-1) - 2 * np.eye(count))
    b = count**2 * np.eye(count)[0]
    builder.connect(builder.add("u", "Step"), builder.add("rod", "StateSpace", A=a, B=b, C=np.eye(count)[::20]))
    result = builder.build().run()
    wanted = np.linalg.solve(a, (expm(0.5 * a) - np.eye(count)) @ b)[::20]
    np.testing.assert_allclose(result["rod"].values[-1], wanted, atol=1e-6)
    assert result.effort.steps < 1500
    assert result.effort.stiff_seconds > 0.49


def test_an_easy_model_takes_one_step_a_tick(repository):
    diagram = load(repository / "benchmarks" / "rov_pid.yaml")
    result = diagram.run({"time.solver": "auto"})
    assert result.effort.steps < 1.01 * result.effort.ticks
    np.testing.assert_allclose(result.report["position"], diagram.run().report["position"], atol=1e-6)

import os
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import curve_fit
from scipy.signal import lfilter

from seablocks.runner import DiagramError, UsageError
from seablocks.runner.design.fitting.uncertainty import Stretch, estimate

TIME = np.arange(200) * 0.05
LAG = "{type: ODE, equations: {y': (a - y) / b}}"


def lag(t, a, b):
    return a * (1 - np.exp(-t / b))


def noise(seed, size=200):
    return np.random.default_rng(seed).normal(size=size)


@pytest.fixture
def log(write):
    def written(name, time, *columns):
        rows = [
            ",".join("" if np.isnan(cell) else repr(float(cell)) for cell in row)
            for row in zip(time, *columns, strict=True)
        ]
        return write(name, "\n".join([",".join(["time", *"yzw"[: len(columns)]]), *rows]))

    return written


@pytest.fixture
def case(diagram_from, log):
    def made(model, *columns, time=TIME, more="", wires="[]"):
        log("log.csv", time, *columns)
        return diagram_from(f"""
            time: {{step: 0.01, stop: 10}}
            parameters: {{a: 1, b: 1, c: 1}}
            blocks:
              model: {model}
              logged: {{type: Replay, file: log.csv, columns: {"[y, z]" if columns[1:] else "y"}}}
              {more}
            connections: {wires}
        """)

    return made


def assert_like_curve_fit(found, function, time, values, start, **options):
    best, covariance = curve_fit(function, time, values, start, xtol=1e-13, ftol=1e-13, **options)
    errors = np.sqrt(np.diag(covariance))
    np.testing.assert_allclose(list(found.parameters.values()), best, rtol=1e-4)
    np.testing.assert_allclose(list(found.standard_errors.values()), errors, rtol=1e-3)
    np.testing.assert_allclose(found.correlations, covariance / np.outer(errors, errors), atol=1e-3)
    assert found.converged and not found.notes


@pytest.mark.parametrize(
    ("model", "function", "truth", "start", "spread"),
    [
        (LAG, lag, [20, 2], [1, 1], 0.5),
        (LAG, lag, [3e-9, 0.5], [1e-9, 1], 1e-10),
        ("{type: Expression, value: a * sin(b * t)}", lambda t, a, b: a * np.sin(b * t), [2, 40], [1, 40.05], 0.1),
        ("{type: Expression, value: a + b * t}", lambda t, a, b: a + b * t, [1e9, -3e4], [0, 0], 100),
    ],
)
def test_values_and_errors_are_those_of_curve_fit(case, model, function, truth, start, spread):
    values = function(TIME, *truth) + spread * noise(0)
    found = case(model, values).fit({"model": "logged"}, dict(zip("ab", start, strict=True)))
    assert_like_curve_fit(found, function, TIME, values, truth)
    np.testing.assert_allclose(found.residuals[next(iter(found.residuals))].values.std(), spread, rtol=0.15)


def test_rows_between_ticks_count_at_their_own_times_and_empty_cells_not_at_all(case):
    time = np.sort(np.random.default_rng(1).uniform(0, 10, 80))
    values = np.where(np.arange(80) % 7, lag(time, 20, 2) + 0.05 * noise(2, 80), np.nan)
    found = case(LAG, values, time=time).fit({"model": "logged"}, ["a", "b"])
    assert_like_curve_fit(found, lag, time, values, [20, 2], nan_policy="omit")


def test_a_logged_signal_may_go_through_blocks(case):
    values = lag(TIME, 20, 2) + 0.5 * noise(3)
    diagram = case(LAG, values * 1000, more="metres: {type: Gain, gain: 0.001}", wires="[logged -> metres]")
    assert_like_curve_fit(diagram.fit({"model": "metres"}, ["a", "b"]), lag, TIME, values, [20, 2])


def test_several_logs_each_run_to_their_own_end(case, log):
    times = TIME[:50], TIME * 2
    values = [lag(time, 20, 2) + 0.5 * noise(seed, len(time)) for seed, time in enumerate(times)]
    files = [log(f"{name}.csv", *each) for name, *each in zip("pq", times, values, strict=True)]
    found = case(LAG, TIME).fit({"model": "logged"}, ["a", "b"], logs=files)
    assert_like_curve_fit(found, lag, np.hstack(times), np.hstack(values), [20, 2])
    assert list(found.residuals) == [f"model.y in {file}" for file in files]


def test_each_signal_is_weighed_by_its_own_noise(case):
    exact, rough = 3 * TIME + 0.01 * noise(4), 3000 + 1000 * noise(5)
    found = case("{type: Expression, value: [a * t, 1000 * a]}", exact, rough).fit({"model": "logged"}, "a")
    assert found.standard_errors["a"] == pytest.approx(0.01 / np.linalg.norm(TIME), rel=0.15)
    assert found.parameters["a"] == pytest.approx(TIME @ exact / (TIME @ TIME), abs=1e-5)


def test_the_same_measurement_twice_is_no_surer(case):
    values = 3 * TIME + noise(6)
    found = case("{type: Expression, value: [a * t, a * t]}", values, values).fit({"model": "logged"}, "a")
    assert found.standard_errors["a"] == pytest.approx((values - 3 * TIME).std() / np.linalg.norm(TIME), rel=0.02)


@pytest.mark.parametrize("spread", [0, 0.1])
@pytest.mark.parametrize(("value", "vague"), [("a * b * t + c", ["a", "b"]), ("a * t + c + max(b - 5, 0)", ["b"])])
def test_what_the_log_does_not_determine_is_named(case, value, vague, spread):
    diagram = case(f"{{type: Expression, value: '{value}'}}", 3 * TIME + 2 + spread * noise(7))
    found = diagram.fit({"model": "logged"}, ["a", "b", "c"])
    assert found.undetermined == vague and all(found.standard_errors[name] == np.inf for name in vague)
    assert found.parameters["c"] == pytest.approx(2, abs=0.05) and found.standard_errors["c"] < 0.02


def test_a_log_that_is_all_noise_does_not_determine_a_time_constant(case):
    assert "b" in case(LAG, noise(8)).fit({"model": "logged"}, ["a", "b"], bounds={"b": (0.05, None)}).undetermined


def test_a_bound_holds_and_is_named(case):
    values = lag(TIME, 20, 2) + 0.1 * noise(9)
    found = case(LAG, values).fit({"model": "logged"}, {"a": 0, "b": 1}, bounds={"a": (0, None), "b": (0.1, 1.5)})
    shape = lag(TIME, 1, 1.5)
    assert found.at_bounds == ["b"] and found.parameters == pytest.approx(
        {"a": shape @ values / (shape @ shape), "b": 1.5}
    )


def test_a_model_gains_nothing_by_turning_nan(case):
    diagram = case("{type: Expression, value: b * sqrt(a - t)}", np.sqrt(10.2 - TIME) + 0.01 * noise(10))
    assert diagram.fit({"model": "logged"}, {"a": 100, "b": 1}).parameters == pytest.approx(
        {"a": 10.2, "b": 1}, rel=0.01
    )
    with pytest.raises(UsageError, match=r"model has no value at t = 1\.05 s"):
        diagram.fit({"model": "logged"}, ["a", "b"])


def test_a_delay_is_fitted_unless_it_must_be_whole_steps(case):
    values = lag(np.maximum(TIME - 0.733, 0), 2, 1.5) + 0.01 * noise(12)
    model, more = (
        "{type: TransferFunction, num: a, den: [b, 1]}",
        "u: {type: Step}\n              late: {type: Delay, by: c}",
    )
    found = case(model, values, more=more, wires="[u -> model, model -> late]").fit({"late": "logged"}, ["a", "b", "c"])
    assert_like_curve_fit(found, lambda t, a, b, c: lag(np.maximum(t - c, 0), a, b), TIME, values, [2, 1.5, 0.73])
    with pytest.raises(UsageError, match=r"'c' cannot be varied smoothly about 1: .* whole multiple"):
        case(model, values, more=more, wires="[u -> late, late -> model]").fit({"model": "logged"}, ["a", "b", "c"])


@pytest.mark.skipif("SEABLOCKS_DATA" not in os.environ, reason="needs the Snapir logs, in the folder SEABLOCKS_DATA")
def test_real_logs_give_the_lever_arm_of_their_dvl(diagram_from, log):
    files = []
    for number in (1, 2, 3):
        folder = Path(os.environ["SEABLOCKS_DATA"]) / f"snapir/Trajectory{number}"
        truth, dvl = (
            np.loadtxt(folder / f"{kind}_trajectory{number}.csv", delimiter=",", skiprows=1) for kind in ("GT", "DVL")
        )
        yaw = np.unwrap(truth[:, 9])
        sway = truth[:, 5] * np.cos(yaw) - truth[:, 4] * np.sin(yaw)
        files.append(log(f"{number}.csv", np.arange(len(yaw)), dvl[:, 2], sway, np.gradient(yaw)))
    diagram = diagram_from("""
        time: {step: 0.1, stop: 399}
        parameters: {arm: 0, lead: 0.75}
        blocks:
          ins: {type: Replay, file: 1.csv, columns: [z, w], interpolate: true}
          dvl: {type: Replay, file: 1.csv, columns: y, origin: -2}
          moved: {type: Expression, inputs: [u], value: "u[0] + arm * u[1]"}
          by: {type: Constant, value: 2 - lead}
          model: {type: VariableDelay, longest: 2}
        connections: [ins -> moved, moved -> model.in, by -> model.by]
    """)
    found = diagram.fit({"model": "dvl"}, ["arm", "lead"], bounds={"lead": (0, 1.9)}, logs=files)
    assert found.parameters["arm"] == pytest.approx(-1.9, abs=0.15) and 0.5 < found.parameters["lead"] < 1.5
    assert "correlated" in found.notes[-1]


def test_a_wrong_model_does_not_claim_small_errors(case):
    values = lag(TIME, 20, 2) + np.sin(TIME) + 0.01 * noise(11)
    found = case(LAG, values).fit({"model": "logged"}, ["a", "b"])
    naive = np.sqrt(np.diag(curve_fit(lag, TIME, values, [20, 2])[1]))
    assert (list(found.standard_errors.values()) > 3 * naive).all() and "correlated" in found.notes[0]
    assert found.intervals["a"][0] < 20 < found.intervals["a"][1]


@pytest.mark.parametrize("colouring", [[1], [1, -0.9], [1, -1.7, 0.72]])
def test_errors_match_the_scatter_of_the_answers_in_coloured_noise(colouring):
    time, held = np.linspace(0, 1, 1000), []
    slopes = np.column_stack([np.ones(1000), time, np.sin(30 * time)])
    for seed in range(200):
        values = lfilter([1], colouring, noise(seed, 1500))[500:]
        answer = np.linalg.lstsq(slopes, values)[0]
        found = estimate([Stretch(values - slopes @ answer, slopes, "")], np.zeros_like(slopes))
        held.append(np.abs(answer) < 1.96 * np.sqrt(np.diag(found.covariance)))
    assert 0.9 < np.mean(held) < 0.99


def test_an_rov_log_gives_its_damping_and_a_still_one_nothing(repository, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(repository / "benchmarks")
    from fit_intervals import TRUTH, fits

    (found,), (still,) = fits(tmp_path, 1), fits(tmp_path, 1, excitation=0)
    for name, truth in TRUTH.items():
        assert abs(found.parameters[name] - truth) < 3.5 * found.standard_errors[name] < truth
    assert not found.undetermined and still.undetermined == list(TRUTH)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"signals": {"modle": "logged"}}, "Did you mean 'model'"),
        ({"signals": {"model": "pair"}}, "has 1 numbers, but 'pair' has 2"),
        ({"signals": {}}, "at least one signal"),
        ({"start": ["d"]}, "no parameter 'd'"),
        ({"start": {"a": "text"}}, "text"),
        ({"bounds": {"c": (0, 1)}}, "has bounds, but is not fitted"),
        ({"bounds": {"a": (1, 0)}}, "must be below"),
        ({"bounds": {"a": 1}}, r"must be \[low, high\]"),
        ({"logs": ["none.csv"]}, "none.csv"),
        ({"logs": [{"a": 2}]}, "both fitted and set"),
        ({"parameters": {"time.stop": 0.05}}, "2 samples, which is too few"),
    ],
)
def test_mistakes_are_named(case, arguments, message):
    diagram = case(LAG, TIME, more="pair: {type: Constant, value: [1, 2]}")
    with pytest.raises((DiagramError, UsageError), match=message):
        diagram.fit(**{"signals": {"model": "logged"}, "start": ["a", "b"]} | arguments)


def test_the_command_prints_saves_and_plots(case, command, tmp_path):
    values = lag(TIME, 20, 2) + 0.5 * noise(0)
    case(LAG, values)
    options = "--match", "model=logged", "--free", "a=5", "--free", "b", "--bounds", "b=[0, inf]"
    done = command("fit", "case.yaml", *options, "-o", "best.yaml", "--plot", "fit.svg")
    (a, _), covariance = curve_fit(lag, TIME, values, [20, 2])
    assert done.returncode == 0, done.stderr
    assert [float(word) for word in done.stdout.splitlines()[1].split()[1:3]] == pytest.approx(
        [a, covariance[0, 0] ** 0.5], rel=1e-3
    )
    assert "Residuals" in (tmp_path / "fit.svg").read_text() and "a: " in (tmp_path / "best.yaml").read_text()


def test_a_notebook_shows_each_value_beside_its_error(case):
    found = case("{type: Expression, value: a * t}", 3 * TIME).fit({"model": "logged"}, "a")
    assert "<tr><td>a</td><td>3</td><td>" in found._repr_html_()


DRAINING = """
    time: {step: 0.1, stop: 1}
    parameters: {h: 2}
    blocks:
      tank: {type: ODE, equations: {level': -level}, initial: {level: h / 2}}
      logged: {type: Expression, value: 3 * exp(-t)}
    report: {level: tank.level}
"""


def test_an_entry_of_a_blocks_mapping_is_fitted(diagram_from):
    diagram, name = diagram_from(DRAINING), "tank.initial.level"
    assert diagram.fit({"tank": "logged"}, name, workers=1).parameters[name] == pytest.approx(3, rel=1e-5)
    assert diagram.gradient("level", name).gradient[name] == pytest.approx(np.exp(-1), rel=1e-5)
    with pytest.raises(UsageError, match="Did you mean 'level'"):
        diagram.fit({"tank": "logged"}, "tank.initial.levle")
    with pytest.raises(UsageError, match="does not hold a number"):
        diagram.fit({"tank": "logged"}, "tank.equations.level'")


def test_a_fit_with_too_many_slopes_is_refused(diagram_from):
    diagram = diagram_from(DRAINING.replace("{h: 2}", f"{{h: 2, many: {[1] * 1000}}}"))
    with pytest.raises(UsageError, match="limit of 100,000,000 slopes"):
        diagram.fit({"tank": "logged"}, "many", parameters={"time.step": 1e-5})

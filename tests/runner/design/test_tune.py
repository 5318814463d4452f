import numpy as np
import pytest

from seablocks.runner import DiagramError, UsageError

BOWL = """
    time: {step: 1, stop: 1}
    parameters: {a: 0, b: [0, 0], shift: 0}
    blocks:
      cost: {type: Expression, value: "(a - shift - 2)^2 + (b[0] + 1)^2 + (b[1] - 3)^2"}
      profit: {type: Expression, value: log(a) - a / 4}
    report: {cost: cost, profit: profit}
"""


def test_the_rovs_damping_is_recovered_from_a_noisy_log(repository, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(repository / "benchmarks")
    from fit_damping import fit

    found = fit(tmp_path).parameters
    wanted = {"linear_damping": (253, 1029), "quadratic_damping": (423.8, 735)}
    for kind, values in wanted.items():
        assert (found[f"rov.{kind}[0]"], found[f"rov.{kind}[2]"]) == pytest.approx(values, rel=0.05)


def test_vectors_bounds_and_the_value_before(diagram_from):
    found = diagram_from(BOWL).tune("cost", {"a": (-5, 5), "b": (-2, [2, "1 + 1"])})
    np.testing.assert_allclose([found.parameters["a"], *found.parameters["b"]], [2, -1, 2], atol=1e-3)
    assert (found.before, found.value) == pytest.approx((14, 1), abs=1e-3)
    assert found.converged and found.at_bounds == ["b[1]"]


def test_maximising_steps_round_runs_that_give_nan(diagram_from):
    found = diagram_from(BOWL).tune("-profit", {"a": (-10, 10)})
    assert (found.parameters["a"], found.value) == pytest.approx((4, np.log(4) - 1), rel=1e-3)


@pytest.mark.parametrize("statistic", ["mean", "worst"])
def test_every_candidate_meets_the_same_conditions(diagram_from, statistic):
    diagram, conditions = diagram_from(BOWL), {"runs": 7, "vary": {"shift": {"lognormal": [0, 1]}}, "seed": 3}
    shifts = diagram.batch(**conditions).table["shift"]
    best = shifts.mean() if statistic == "mean" else (shifts.min() + shifts.max()) / 2
    found = diagram.tune("cost", {"a": (0, 20)}, statistic=statistic, **conditions)
    assert found.parameters["a"] == pytest.approx(2 + best, rel=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"minimize": "cots"}, "Did you mean 'cost'"),
        ({"over": {}}, "at least one parameter"),
        ({"over": {"a": 3}}, r"\[low, high\]"),
        ({"over": {"a": (3, 1)}}, "low below high"),
        ({"over": {"b": (0, [1, 2, 3])}}, "shape"),
        ({"over": {"c": (0, 1)}}, "no parameter 'c'"),
        ({"vary": {"a": [1, 2]}}, "both tuned and varied"),
        ({"statistic": "maen"}, "Did you mean 'mean'"),
        ({"minimize": "profit", "over": {"a": (-2, -1)}}, "No candidate"),
    ],
)
def test_mistakes_are_named(diagram_from, arguments, message):
    with pytest.raises((DiagramError, UsageError), match=message):
        diagram_from(BOWL).tune(**{"minimize": "cost", "over": {"a": (0, 1)}} | arguments)


def test_the_command_takes_its_conditions_from_a_study(command, write):
    write("bowl.yaml", BOWL)
    write("study.yaml", "diagram: bowl.yaml\nvary: {shift: [0, 2]}\nparameters: {b: [-1, 3]}")
    done = command("tune", "study.yaml", "--minimize", "cost", "--over", "a=[0, 9]", "-o", "best.yaml")
    assert float(done.stdout.split()[1]) == pytest.approx(3, rel=1e-3)
    assert float(command("run", "bowl.yaml", "--from", "best.yaml").stdout.split()[1]) == pytest.approx(1, rel=1e-2)


TURNS_NAN = """
    time: {step: 0.1, stop: 10}
    parameters: {a: 1, k: 1}
    blocks:
      model: {type: Expression, value: k * sqrt(a - t)}
      data: {type: Expression, value: "%s"}
      error: {type: %s}
      cost: {type: Gain, gain: %d}
    connections: [model -> error.%s, data -> error.%s, error -> cost]
    report: {error: cost}
"""
DATA = "sqrt(12 - t) + 0.05 * sin(7 * t)"


@pytest.mark.parametrize(
    ("seed", "case"),
    [
        *((seed, (DATA, "RMSE", 1, "estimate", "truth")) for seed in range(6)),
        (0, (DATA, "R2", -1, "truth", "estimate")),
        (0, (f"{DATA} + 0 * sqrt(sin(3 * t) + 0.5)", "MAE", 1, "truth", "estimate")),  # a log with gaps
    ],
)
def test_a_model_that_turns_nan_is_not_rewarded(seed, case, diagram_from):
    best = diagram_from(TURNS_NAN % case).tune("error", {"a": (0, 15), "k": (0.1, 20)}, seed=seed)
    assert best.parameters["a"] == pytest.approx(12, abs=0.2)


def test_the_few_candidates_that_never_turn_nan_are_found(diagram_from):
    case = diagram_from(TURNS_NAN % ("sqrt(10.02 - t)", "RMSE", 1, "estimate", "truth"))
    best = case.tune("error", {"a": (0, 10.05), "k": (0.1, 20)})
    assert list(best.parameters.values()) == pytest.approx([10.02, 1], abs=0.005)
    assert "error.count_missing" not in best.overrides


def test_a_score_counts_what_it_left_out(diagram_from):
    case = diagram_from(TURNS_NAN % (DATA, "RMSE, count_missing: true", 1, "estimate", "truth"))
    assert case.run({"a": 7.95}, record=["error.missing"])["error.missing"].values[-1] == 21


def test_a_score_inside_copies_is_tuned_and_never_gains_from_nan(diagram_from):
    """Past gain 2.5 every sample but the first, which is exact, is NaN."""
    part = """
        parameters: {gain: 1, slope: 1}
        outputs: {score: score}
        blocks:
          model: {type: Expression, value: "where(gain > 2.5 and t > 0, nan, gain * t)"}
          truth: {type: Expression, value: slope * t + (t == 1)}
          score: {type: RMSE}
        connections: [model -> score.estimate, truth -> score.truth]
    """
    diagram = diagram_from(
        """
        time: {step: 1, stop: 2}
        parameters: {gain: 1}
        blocks: {many: {type: part.yaml, copies: 8, gain: gain, slope: index}}
        report: {score: "many.score[2]"}
        """,
        {"part.yaml": part},
    )
    # The least squares of (gain - 3) and (2 gain - 4).
    assert diagram.tune("score", {"gain": (0, 4)}, workers=1).parameters["gain"] == pytest.approx(2.2, abs=1e-3)
    with pytest.raises(UsageError, match="not the same in every copy"):
        diagram.tune("score", {"many.slope": (0, 4)})

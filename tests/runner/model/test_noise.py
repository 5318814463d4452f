import numpy as np
import pytest
import scipy.stats

NOISY = """
    time: {step: 0.01, stop: 2}
    blocks:
      a: {type: Noise, std: 2, mean: 1, size: 3, period: 0.02}
      b: {type: Noise, density: 0.5, period: 0.04}
      x: {type: Integrator}
    connections: [a -> x]
"""


def test_is_gaussian_white_and_independent(diagram_from):
    result = diagram_from(NOISY).run({"time.stop": 4000})
    a, b = (result["a"].values - 1) / 2, result["b"].values / (0.5 / 0.04**0.5)
    for draws in (*a.T, b):
        assert scipy.stats.kstest(draws, "norm").pvalue > 1e-3
    assert np.mean(np.abs(a) > 3.5) == pytest.approx(2 * scipy.stats.norm.sf(3.5), rel=0.25)
    series = np.stack([*a[: len(b)].T, *a[1 : len(b) + 1].T, b])
    for each in (series, series**2):
        assert np.abs(np.corrcoef(each) - np.eye(7)).max() < 4.5 / len(b) ** 0.5


def test_reruns_are_identical_bit_for_bit(diagram_from):
    first, second = diagram_from(NOISY).run(seed=4), diagram_from(NOISY).run(seed=4)
    assert all(first[name].values.tobytes() == second[name].values.tobytes() for name in ("a", "b", "x"))


def test_seeds_and_runs_give_unrelated_draws(diagram_from):
    diagram = diagram_from(NOISY)
    draws = np.array([diagram.run(seed=seed, run=run)["b"].values for seed in range(30) for run in range(30)])
    assert len(np.unique(draws)) == draws.size
    assert scipy.stats.kstest(draws[:, 0] / 2.5, "norm").pvalue > 1e-3


@pytest.mark.parametrize(
    "change", [{"time.stop": 5}, {"time.solver": "euler"}, {"time.step": 0.005}, {"b.period": 0.1}]
)
def test_other_settings_leave_the_draws_alone(change, diagram_from):
    diagram = diagram_from(NOISY)
    np.testing.assert_array_equal(diagram.run(change)["a"].values[:101], diagram.run()["a"].values)


def test_adding_a_block_leaves_the_draws_alone(diagram_from):
    before = diagram_from(NOISY).run()
    after = diagram_from(NOISY.replace("blocks:", "blocks:\n      first: {type: Noise, std: 1}")).run()
    np.testing.assert_array_equal(after["a"].values, before["a"].values)


def test_each_use_of_a_subsystem_has_its_own_noise(diagram_from):
    result = diagram_from(
        "time: {step: 1, stop: 999}\nblocks: {left: {type: part.yaml}, right: {type: part.yaml}}",
        {"part.yaml": "outputs: {y: n}\nblocks: {n: {type: Noise, std: 1}}"},
    ).run()
    assert abs(np.corrcoef(result["left"].values, result["right"].values)[0, 1]) < 0.15


def test_noise_is_held_through_the_solvers_stages(diagram_from):
    result = diagram_from(NOISY).run()
    np.testing.assert_allclose(result["x"].values[-1], 0.02 * result["a"].values[:-1].sum(axis=0))

import numpy as np
import pytest
from numpy.testing import assert_allclose

from seablocks.runner import DiagramError, UsageError

CASE = """
    time: {step: 1, stop: 1}
    parameters: {a: 0, b: 0, c: 0, v: [0, 0], kind: Clock}
    blocks:
      y: {type: Expression, inputs: [noise], value: "%s"}
      noise: {type: Noise, std: 1}
    connections: [noise -> y]
    report: {y: y}
"""
NORMAL = {"normal": [0, 1]}


def test_the_ishigami_function(diagram_from):
    """Ishigami and Homma (1990), with a = 7 and b = 0.1, whose partial variances are known exactly."""
    parts = np.array([(1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0])
    together = 0.01 * np.pi**8 * (1 / 18 - 1 / 50)
    first, total = np.array([parts, parts + np.array([together, 0, together])]) / (parts.sum() + together)
    vary = {name: {"uniform": ["-pi", "pi"]} for name in "abc"}
    found = diagram_from(CASE % "sin(a) + 7 * sin(b)^2 + 0.1 * c^4 * sin(a)").sensitivity("y", vary=vary, runs=4096)
    assert list(found.index) == ["a", "b", "c"]
    for kind, exact in (("first", first), ("total", total)):
        assert_allclose(found[kind], exact, atol=0.015)
        assert ((found[f"{kind}_low"] < exact) & (exact < found[f"{kind}_high"])).all()
        assert (found[f"{kind}_high"] - found[f"{kind}_low"] < 0.13).all()


@pytest.mark.parametrize("scaled", ["%s", "1e200 * (%s)", "1e6 + 1e-3 * (%s)"])
def test_a_vector_is_one_name_a_list_is_a_choice_and_noise_belongs_to_none(scaled, diagram_from):
    vary = {"v": {"normal": [[0, 0], 1]}, "a": [-1, 1], "b": NORMAL}
    found = diagram_from(CASE % scaled % "v[0] + v[1] + a + noise").sensitivity("y", vary, 2000)
    assert_allclose(found[["first", "total"]], [[0.5, 0.5], [0.25, 0.25], [0, 0]], atol=0.035)
    assert found["total"]["b"] == 0


def test_the_command_takes_text_values_and_draws_bars(diagram_from, command, write, tmp_path):
    diagram_from("time: {step: 1, stop: 2}\nblocks: {y: {type: Clock}}\nreport: {y: y}")
    write("study.yaml", "diagram: case.yaml\nvary: {y.type: [Clock, Step]}")
    done = command("sensitivity", "study.yaml", "--plot", "bars.svg")
    assert done.stdout.splitlines()[2].split()[0] == "y.type", done.stderr
    assert_allclose([float(word) for word in done.stdout.splitlines()[2].split()[1:3]], 1, atol=0.02)
    assert "Sobol indices of y" in (tmp_path / "bars.svg").read_text()


@pytest.mark.parametrize(
    ("value", "arguments", "words"),
    [
        ("sqrt(a)", {}, r"runs gave no y.*\n  seablocks run .* a=-"),
        ("3", {}, "no variance"),
        ("a", {"of": "z"}, "no single number 'z'"),
        ("a", {"vary": {}}, "needs parameters"),
        ("a", {"runs": 3}, "at least 16"),
        ("a", {"runs": 10**9}, "the limit is"),
        ("a", {"vary": {"d": NORMAL}}, "no parameter 'd'"),
    ],
)
def test_what_has_no_indices_is_refused(value, arguments, words, diagram_from):
    with pytest.raises((UsageError, DiagramError), match=words):
        diagram_from(CASE % value).sensitivity(**{"of": "y", "vary": {"a": NORMAL}, "runs": 16} | arguments)

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import expm

from seablocks.runner import load_result

A = np.array([[0, 1, 0], [-4, 0, 1], [0, 0, -1.0]])
START = np.array([[1, 0], [0, 1], [2, 3.0]])
DIAGRAM = f"""
    time: {{step: 0.01, stop: 1}}
    parameters: {{k: 1}}
    blocks:
      A: {{type: Constant, value: {A.tolist()}}}
      rate: {{type: Expression, inputs: [A, X], value: k * A @ X}}
      X: {{type: Integrator, initial: {START.tolist()}}}
      late: {{type: UnitDelay, initial: {START.tolist()}, period: 0.1, offset: 0.05}}
      row: {{type: Gain, gain: 2}}
      flat: {{type: Mux}}
    connections: [A -> rate.A, "X -> rate.X, late, flat.in1", rate -> X, "X[1] -> row", "X[2][0] -> flat.in2"]
    report: {{X: X}}
"""


def test_a_matrix_is_integrated_indexed_recorded_and_reported(diagram_from):
    diagram, wanted = diagram_from(DIAGRAM), expm(A) @ START
    result = diagram.run()
    assert result["X"].values.shape == (101, 3, 2)
    assert_allclose(result["X"].values[-1], wanted, atol=1e-6)
    assert_allclose(result["row"].values[-1], 2 * wanted[1], atol=1e-6)
    assert_allclose(result["flat"].values[-1], [*wanted.ravel(), wanted[2, 0]], atol=1e-6)
    assert_array_equal(result["X[1:][1][0]"].values, result["X"].values[:, 2, 0])
    assert_array_equal(result.table()["X[2][1]"], result["X"].values[:, 2, 1])
    assert_array_equal(result.report["X"], result["X"].values[-1])
    simulation = diagram.start()
    assert_array_equal(simulation["X"], START)
    assert simulation["X[2]"].tolist() == [2, 3] and simulation["X[2][1]"] == 3


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".npz", ".mat"])
def test_every_format_keeps_the_shape(diagram_from, tmp_path, suffix):
    result = diagram_from(DIAGRAM).run()
    result.save(tmp_path / f"result{suffix}")
    loaded = load_result(tmp_path / f"result{suffix}")
    assert list(loaded) == list(result)
    assert_array_equal(loaded["X"].values, result["X"].values)
    assert_array_equal(loaded["late"].held_at(result["X"].time[:5]), [START] * 5)


def test_a_study_keeps_the_shape(diagram_from, tmp_path):
    study = diagram_from(DIAGRAM).batch(vary={"k": [1, 2]}, record=["X"], workers=1, folder=tmp_path / "study")
    wanted = np.array([expm(k * A) @ START for k in (1, 2)])
    assert_allclose(study.table["X[2][1]"], wanted[:, 2, 1], atol=1e-5)
    assert_allclose(study.stack("X")[1][:, -1], wanted, atol=1e-5)
    assert_allclose(study.trajectories(1)["X"].values[-1], wanted[1], atol=1e-5)
    assert_allclose(study.envelope("X").median.values[-1], wanted.mean(axis=0), atol=1e-5)
    study.plot(tmp_path / "study.png")


def test_a_python_block_takes_and_gives_a_matrix(diagram_from):
    code = """
        from seablocks.blocks import PythonBlock
        class Flip(PythonBlock):
            def output(self, u, shift): return u[::-1] + shift
    """
    text = """
        time: {step: 1, stop: 1}
        python: [flip.py]
        blocks: {u: {type: Constant, value: [[1, 2, 3], [4, 5, 6]]}, flip: {type: Flip}}
        connections: [u -> flip.in, "u[0][0] -> flip.shift"]
    """
    assert diagram_from(text, {"flip.py": code}).run()["flip"].values[-1].tolist() == [[5, 6, 7], [2, 3, 4]]


def test_a_port_of_fixed_width_refuses_a_matrix(refusal):
    text = """
        time: {step: 1, stop: 1}
        blocks: {u: {type: Constant, value: eye(2)}, q: {type: QuaternionToEuler}}
        connections: [u -> q]
    """
    assert "takes width 4, but u.out is a 2 x 2 matrix" in refusal(text)

import numpy as np
import pytest

DECAY = """
    time: {step: 0.1, stop: 1, solver: euler}
    blocks:
      decay: {type: ODE, equations: {x': -x}, initial: {x: 1}}
      noise: {type: Noise, std: 1}
    report: {x: decay.x}
"""


def test_the_difference_is_that_of_eulers_method_and_noise_is_kept(diagram_from):
    check = diagram_from(DECAY).check_step(seed=5, run=2)
    assert check.differences["report.x"].absolute == pytest.approx(np.exp(-1) - 0.9**10, abs=1e-6)
    assert check.differences["noise"].absolute == 0
    assert not check.passed


def test_a_stop_that_moves_is_reported(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 5, solver: euler}
        blocks:
          growth: {type: ODE, equations: {x': x, over: x > 20}, initial: {x: 1}, outputs: [over]}
          end: {type: Stop}
        connections: [growth -> end]
        record: []
    """)
    assert "ends at 3 s and not at 3.2 s" in str(diagram.check_step())


def test_the_command_fails_only_if_the_step_matters(command, write):
    write("decay.yaml", DECAY)
    coarse, fine = (command("run", "decay.yaml", "--check-step", "--set", f"time.solver={s}") for s in ("euler", "rk4"))
    assert coarse.returncode == 1 and "time.solver=auto" in coarse.stdout
    assert fine.returncode == 0 and "The step is fine" in fine.stdout

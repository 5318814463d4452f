"""An INS in a subsystem that holds its states."""

import pytest

NAVIGATOR = """
    inputs: [go, accel, gyro, fix]
    outputs: {velocity: ins.velocity}
    blocks:
      gate: {type: Enable, states: hold}
      ins: {type: INS, period: 0.1}
    connections: [go -> gate, accel -> ins.accel, gyro -> ins.gyro, fix -> ins.fix]
"""
PAUSED = """
    time: {step: 0.05, stop: 6}
    blocks:
      go: {type: Expression, inputs: [], value: t < 1.02 or t > 5.02}
      accel: {type: Constant, value: [0.5, 0, -9.81]}
      gyro: {type: Constant, value: [0, 0, 0]}
      fix: {type: Expression, inputs: [], value: "[1, 1, 1] * sqrt(-1 - t)"}
      nav: {type: navigator.yaml}
    connections: [go -> nav.go, accel -> nav.accel, gyro -> nav.gyro, fix -> nav.fix]
"""


def test_it_integrates_only_the_time_for_which_it_was_enabled(diagram_from):
    velocity = diagram_from(PAUSED, {"navigator.yaml": NAVIGATOR}).run()["nav.velocity"].values
    assert velocity[-1] == pytest.approx([0.5 * 2, 0, 0], abs=1e-9)

"""A state that holds a time must not take one run's clock for another's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from seablocks.runner import DiagramError

CRUISE = """
    {head}
    blocks:
      velocity: {{type: Constant, value: [2, 0, 0]}}
      accel: {{type: Constant, value: [0, 0, -9.81]}}
      gyro: {{type: Constant, value: [0, 0, 0]}}
      dvl: {{type: DVL, period: 0.1}}
      ins: {{type: INS, period: 0.01, initial_velocity: [2, 0, 0], fix_latency: 0.5}}
      {block}
    connections: [velocity -> dvl, dvl -> ins, accel -> ins.accel, gyro -> ins.gyro, {wire}]
"""


def state_at(diagram, seconds):
    simulation = diagram.start()
    simulation.advance(seconds)
    return {f"{path}.initial_state": state for path, state in simulation.state.items()}


def test_an_ins_goes_on_from_a_state_with_late_fixes(diagram_from):
    fix = "fix: {type: Ramp, slope: [2, 0, 0], initial: [-1, 0, 0]}"
    diagram = diagram_from(CRUISE.format(head="time: {step: 0.01, stop: 10}", block=fix, wire="fix -> ins.fix"))
    north = diagram.run(state_at(diagram, 10) | {"fix.initial": [19, 0, 0]})["ins.position[0]"]
    assert_allclose(north.values, 20 + 2 * north.time, atol=0.03)
    with pytest.raises(DiagramError, match="but initial_state gives 161"):
        diagram.run({"ins.initial_state": np.zeros(161)})


def test_an_ins_starts_afresh_with_its_subsystem(diagram_from):
    head = "inputs: [running]\n    outputs: {north: 'ins.position[0]'}"
    part = CRUISE.format(head=head, block="gate: {type: Enable, states: reset}", wire="running -> gate")
    text = """
        time: {step: 0.01, stop: 6}
        blocks: {late: {type: Step, at: 5}, part: {type: part.yaml}}
        connections: [late -> part]
        report: {north: part}
    """
    assert_allclose(diagram_from(text, {"part.yaml": part}).run().report["north"], 2, atol=1e-6)


def test_a_moving_average_does_not_add_to_the_total_of_another_run(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 2}
        blocks: {u: {type: Constant, value: [3, 4]}, mean: {type: MovingAverage, length: 7, period: 0.1}}
        connections: [u -> mean]
    """)
    assert_allclose(diagram.run(state_at(diagram, 1.5))["mean"].values, [[3, 4]] * 21)


def test_a_dvl_is_not_lost_until_an_outage_of_another_run_would_end(diagram_from):
    diagram = diagram_from("""
        time: {step: 1, stop: 5}
        blocks: {u: {type: Constant, value: [1, 0, 0]}, dvl: {type: DVL, outage_chance: 1e-12, outage_duration: 3}}
        connections: [u -> dvl]
    """)
    lost = [np.isnan(diagram.run({"dvl.initial_state": [end]})["dvl"].values[:, 0]).sum() for end in (1.5, 87)]
    assert lost == [2, 0]

import numpy as np
import pytest


def test_parameters_in_named_formulas_change_without_compiling_again(build):
    decay = {"type": "ODE", "equations": {"y'": "-rate * y"}, "initial": {"y": "start"}}
    diagram = build({"decay": decay}, parameters={"rate": 1, "start": 1}, report={"y": "decay"})
    settings = [{"rate": 2.0, "start": 3.0}, {"rate": 0.5, "start": -1.0}]
    assert diagram.planner.plan(settings[0]) is diagram.planner.plan(settings[1])
    for each in settings:
        assert diagram.run(each).report["y"] == pytest.approx(each["start"] * np.exp(-each["rate"]))

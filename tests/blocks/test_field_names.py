import pytest

SHIFT = """
    from seablocks.blocks import Block

    class Shift(Block):
        lag: float

        def output(self, u):
            return u - self.lag
"""


@pytest.mark.filterwarnings("error:Field name")
def test_a_parameter_may_be_called_lag(diagram_from):
    text = """
        python: [shift.py]
        time: {step: 1, stop: 5}
        blocks: {clock: {type: Clock}, shift: {type: Shift, lag: 2}}
        connections: [clock -> shift]
        report: {y: shift}
    """
    assert diagram_from(text, {"shift.py": SHIFT}).run().report["y"] == 3

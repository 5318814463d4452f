"""An override gives what the same value would give in the file."""

import numpy as np
import pytest

from seablocks.runner import DiagramError


def constant(value, parameters="{}"):
    blocks = f"blocks:\n  c:\n    type: Constant\n    value: {value}\n"
    return f"time: {{step: 1, stop: 1}}\nparameters: {parameters}\n{blocks}report: {{c: c}}"


@pytest.mark.parametrize(
    ("value", "k", "words"),
    [("1 / k", 0, "divide by zero"), ("1 / big", 400, "overflows"), ("k", 10**400, "too large")],
)
def test_a_value_that_cannot_be_computed_is_refused_after_one_that_can(value, k, words, diagram_from):
    diagram = diagram_from(constant(value, "{k: 1, big: 10 ** k}"))
    diagram.run({"k": 2})
    with pytest.raises(DiagramError, match=words):
        diagram.run({"k": k})


def test_an_index_may_be_overridden(diagram_from):
    diagram = diagram_from(constant("gains[which]", "{gains: [5, 6, 7], which: 0}"))
    assert [diagram.run({"which": index}).report["c"] for index in (1, 2)] == [6, 7]


@pytest.mark.parametrize("order", [1, -1])
def test_elements_may_be_set_in_any_order(order, diagram_from):
    diagram = diagram_from(constant("twice", "{twice: 2 * base, base: [1, 2]}"))
    assert diagram.run(dict([("twice[0]", 9), ("base[1]", 5)][::order])).report["c"].tolist() == [9, 10]


def test_setting_a_vector_replaces_an_element_that_was_set_before(diagram_from):
    simulation = diagram_from(constant("gains", "{gains: [1, 2]}")).start()
    simulation.set("gains[1]", 5)
    simulation.set("gains", [7, 8])
    assert simulation["c"].tolist() == [7, 8]


def test_a_block_may_be_called_time(diagram_from):
    text = "time: {step: 1, stop: 1}\nblocks: {time: {type: Ramp, slope: 1}}\nreport: {end: time}"
    assert diagram_from(text).run({"time.stop": 3, "time.slope": 2}).report["end"] == 6


def test_a_number_within_text_follows_its_override(diagram_from):
    code = """
        from seablocks.blocks import Block
        class Length(Block):
            text: str
            def output(self): return len(self.text)
    """
    text = "python: [length.py]\ntime: {step: 1, stop: 0}\nparameters: {n: 1}\n"
    diagram = diagram_from(text + "blocks: {c: {type: Length, text: run$n}}\nreport: {c: c}", {"length.py": code})
    assert [diagram.run({"n": n}).report["c"] for n in (20, 300)] == [5, 6]


@pytest.mark.parametrize("value", ["0,5", "2 * 0,5", "1.000,5"])
def test_a_decimal_comma_is_not_read_as_a_vector(value, refusal):
    assert "case.yaml:6: c.value" in (message := refusal(constant(value)))
    assert "decimals with a point" in message


@pytest.mark.parametrize("value", ["[1 -2]", "[1 2 3]", "'2 * [0.5 -1]'", "[1 0; 0 1]"])
def test_a_vector_without_commas_is_not_read_as_a_difference(value, refusal):
    assert "Write a vector as [1, -2]" in refusal(constant(value))


def test_a_name_keeps_its_spelling(diagram_from):
    micro, mu = "\N{MICRO SIGN}", "\N{GREEK SMALL LETTER MU}"
    assert diagram_from(constant(f"10 * {micro} - {mu}", f"{{{micro}: 2, {mu}: 3}}")).run().report["c"] == 17


def test_a_study_does_not_vary_both_a_vector_and_its_element(diagram_from):
    with pytest.raises(DiagramError, match="both varied"):
        diagram_from(constant("gains", "{gains: [1, 2]}")).batch(vary={"gains": [[0, 0]], "gains[1]": [5]})


def test_zero_over_a_variable_is_not_zero_when_the_variable_is(diagram_from):
    diagram = diagram_from("""
        time: {step: 1, stop: 1}
        parameters: {k: 1, j: 1}
        blocks:
          written: {type: Constant, value: 0 / j}
          zero: {type: Constant, value: 0}
          k: {type: Constant, value: k}
          wired: {type: Expression, inputs: [a, b], value: a / b}
        connections: [zero -> wired.a, k -> wired.b]
        report: {wired: wired}
    """)
    np.testing.assert_array_equal(diagram.batch(vary={"k": [2, 0, 3]}).table["wired"], [0, np.nan, 0])
    assert diagram.run({"j": 2})["written"].values.tolist() == [0, 0]
    with pytest.raises(DiagramError, match="0 / j"):
        diagram.run({"j": 0})

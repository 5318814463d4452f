import numpy as np
import pytest
from numpy.testing import assert_array_equal

from seablocks.runner import DiagramError, load

nan = np.nan


def machine(states, **more):
    return {"type": "StateMachine", "states": states, **more}


@pytest.fixture
def states_of(driven):
    def states_of(states, step=0.1, more=None, **inputs):
        block = machine(states, inputs=list(inputs), period=step, **more or {})
        return driven(block, step=step, **inputs).run()["block.state"].values.tolist()

    return states_of


def test_a_random_chart_agrees_with_a_plain_loop(driven):
    random = np.random.default_rng(1)
    a, b = np.repeat(random.normal(size=200), 3), random.normal(size=600)
    a[random.random(600) < 0.05] = nan
    states = {
        "p": {"set": {"y": "2 * b"}, "to": {"q": "lasted(a > 0, 0.3)", "r": "b > 1.5"}},
        "q": {"enter": {"y": "b"}, "to": {"q": "b < -1.2", "p": "after(0.7)"}},
        "r": {"to": {"p": "a < 0"}},
    }
    block = machine(states, inputs=["a", "b"], outputs={"y": -1}, from_any={"r": "b > 2"}, period=0.1)
    result = driven(block, step=0.1, a=a, b=b).run()

    state, entry, last_false, kept, wanted = 0, 0, -1, 0.0, []
    for k in range(600):
        last_false = last_false if a[k] > 0 else k
        own = [[(1, k - last_false > 3), (2, b[k] > 1.5)], [(1, b[k] < -1.2), (0, k - entry >= 7)], [(0, a[k] < 0)]]
        for target, is_true in [(2, b[k] > 2 and state != 2), *own[state]]:
            if is_true:
                state, entry, kept = target, k, b[k]
                break
        wanted.append((state, [2 * b[k], kept, -1][state]))
    assert np.bincount([state for state, _ in wanted]).min() > 30
    assert_array_equal(np.column_stack([result["block.state"].values, result["block.y"].values]), wanted)


@pytest.mark.parametrize(
    ("step", "seconds", "samples"), [(0.1, 0.3, 3), (0.01, 0.07, 7), (0.1, 0.25, 3), (1e-7, 3e-7, 3)]
)
def test_a_timer_is_not_moved_by_rounding(states_of, step, seconds, samples):
    found = states_of({"a": {"to": {"b": f"after({seconds}) and u1"}}, "b": None}, step, u1=[1] * 10)
    assert found.index(1) == samples


def test_one_transition_is_taken_at_each_sample_from_the_first_on(states_of):
    chain = {"a": {"to": {"b": "go"}}, "b": {"to": {"c": True}}, "c": {"to": {"d": "after(0)"}}, "d": {}}
    assert states_of(chain, go=[1, 1, 1, 1]) == [1, 2, 3, 3]


@pytest.mark.parametrize(
    ("condition", "taken"),
    [
        *[(text, 0) for text in ("lost", "not lost", "lost != 1", "lost or 0", "not (lost or 0)", "lost and 1")],
        *[(text, 1) for text in ("lost > 1 or 1", "not (lost and 0)", "isnan(lost)", "(-2 and 3) == 1")],
    ],
)
def test_a_condition_that_rests_on_nan_is_false(states_of, condition, taken):
    lost = {"type": "Constant", "value": "nan"}
    assert states_of({"a": {"to": {"b": condition}}, "b": {}}, lost=lost)[0] == taken


def test_the_initial_state_is_entered_and_outputs_widen(driven):
    states = {"a": {"enter": {"goal": "p"}, "to": {"b": "after(0.2)"}}, "b": {}}
    result = driven(machine(states, inputs=["p"], outputs={"goal": 7}), step=0.1, stop=0.2, p="[1 + t, 2]").run()
    assert result["block.goal"].values.tolist() == [[1, 2], [1, 2], [7, 7]]


def test_an_input_may_be_called_x_or_dt(states_of):
    assert states_of({"a": {"to": {"b": "x > dt"}}, "b": {}}, x=[1, 2, 3], dt=[2, 2, 2]) == [0, 0, 1]


def test_timers_stand_still_while_disabled(diagram_from):
    part = """
        inputs: [running]
        outputs: {state: m.state}
        blocks:
          gate: {type: Enable}
          m: {type: StateMachine, states: {a: {to: {b: after(2)}}, b: {}}}
        connections: [running -> gate]
    """
    text = """
        time: {step: 0.5, stop: 8}
        blocks:
          running: {type: Expression, value: t < 1 or t >= 5}
          part: {type: part.yaml}
        connections: [running -> part]
    """
    state = diagram_from(text, {"part.yaml": part}).run()["part.m.state"]
    assert state.time[np.argmax(state.values)] == 6


def test_a_state_that_cannot_be_reached_is_named(build):
    states = {"a": {"to": {"b": 1}}, "b": {}, "island": {"to": {"shore": 1}}, "shore": {"to": {"a": 1}}, "safe": {}}
    notes = list(map(str, build({"m": machine(states, from_any={"safe": "t > 1"})}).notes))
    assert len(notes) == 2 and "island cannot be reached" in notes[0] and "shore cannot be reached" in notes[1]


@pytest.mark.parametrize(
    ("block", "words"),
    [
        (machine({"a": {"set": {"sped": 1}}}, outputs={"speed": 0}), "Did you mean 'speed'"),
        (machine({"a": {"set": {"y": 1}, "enter": {"y": 2}}}, outputs={"y": 0}), "both set and enter"),
        (machine({"a": {"set": {"y": "after(1)"}}}, outputs={"y": 0}), "only in the condition"),
        (machine({"a": {"to": {"a": "[1, 2] > t"}}}), "2 values, not one"),
        (machine({"a": {"to": {"a": "lasted(t > 1)"}}}), "does not take these 1 arguments"),
        (machine({"a": {"to": {"a": "depth > 1"}}}), "'depth' is not defined"),
        (machine({"a": {}}, outputs={"state": 0}), "'state' cannot be"),
        (machine({"a": {}}, from_any={"b": 1}), "'b' is not a state"),
        (machine({}), "at least 1"),
        ({"type": "Expression", "value": "after(1)"}, "only in a condition of a StateMachine"),
    ],
)
def test_mistakes(build, block, words):
    with pytest.raises(DiagramError, match=words):
        build({"m": block})


def test_the_supervisor_example_finishes_its_batch_or_trips():
    diagram = load("supervisor")
    state = diagram.run()["supervisor.state"]
    assert np.unique(state.values).tolist() == [0, 1, 2, 3, 4]
    assert state.time[state.values == 3][0] - state.time[state.values == 2][0] == pytest.approx(120)
    assert diagram.run({"heater_power": 0}).report["final_state"] == 5

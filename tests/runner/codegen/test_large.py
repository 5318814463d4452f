"""Diagrams that are too large for one function, one buffer or unrolled code."""

import tracemalloc

import numpy as np
import scipy.linalg

from seablocks.runner.codegen.program import Request, scheduled


def test_a_long_chain_in_many_functions(diagram_from):
    blocks = [
        f"  b{i}: {{type: UnitDelay, period: 0.2}}\n  g{i}: {{type: Expression, inputs: [u], value: u + 1}}"
        for i in range(1500)
    ]
    wires = [f"  - {f'g{i - 1}' if i else 'clock'} -> b{i}\n  - b{i} -> g{i}" for i in range(1500)]
    text = "\n".join(["time: {step: 0.1, stop: 400}\nblocks:\n  clock: {type: Clock}", *blocks, "connections:", *wires])
    # Each stage adds one and 0.2 s, so the last shows the clock of 300 s ago plus 1500.
    assert diagram_from(text + "\nrecord: []\nreport: {last: g1499}").run().report["last"] == 1600


def test_a_dense_state_space_follows_its_matrix_exponential(diagram_from):
    generator = np.random.default_rng(0)
    a, start = generator.normal(size=(70, 70)) / 9 - np.eye(70), generator.normal(size=70)
    diagram = diagram_from(f"""
        time: {{step: 0.005, stop: 1}}
        blocks:
          zero: {{type: Constant, value: 0}}
          plant: {{type: StateSpace, A: {a.tolist()}, B: {[1] * 70},
            C: {np.eye(70).tolist()}, initial: {start.tolist()}}}
        connections: [zero -> plant]
        report: {{x: plant}}
    """)
    np.testing.assert_allclose(diagram.run().report["x"], scipy.linalg.expm(a) @ start, atol=1e-9)


def test_code_does_not_grow_with_a_delay_or_a_log(diagram_from):
    def lines(rows):
        diagram = diagram_from(
            f"""
            time: {{step: 1, stop: 10}}
            blocks: {{log: {{type: Replay, file: log{rows}.csv, columns: v}}, late: {{type: Delay, by: {rows}}}}}
            connections: [log -> late]
            """,
            {f"log{rows}.csv": "t,v\n" + "".join(f"{row},{row}\n" for row in range(rows))},
        )
        return diagram.planner.plan({}).program(Request(diagram.model.record, {})).source.text.count("\n")

    assert lines(50_000) == lines(5)


def test_with_recording_off_memory_does_not_grow_with_the_stop_time(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.001, stop: 1}
        blocks: {wave: {type: Sine, frequency: 1}, x: {type: Integrator}}
        connections: [wave -> x]
        record: []
    """)
    diagram.run({"time.stop": 5000})
    tracemalloc.start()
    diagram.run({"time.stop": 5000})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


def test_a_recording_longer_than_its_buffer_loses_no_row(diagram_from):
    result = diagram_from("""
        time: {step: 1, stop: 200003}
        blocks: {clock: {type: Clock}, slow: {type: ZeroOrderHold, period: 3, offset: 2}}
        connections: [clock -> slow]
    """).run()
    np.testing.assert_array_equal(result["clock"].values, np.arange(200_004))
    np.testing.assert_array_equal(result["slow"].values, np.arange(2, 200_004, 3))
    np.testing.assert_array_equal(result["slow"].time, result["slow"].values)


def test_what_only_a_new_sample_needs_is_skipped_in_between(diagram_from):
    own = """
        import numpy as np
        from seablocks.blocks import Discrete, Stream
        class Stirred(Discrete):
            def initial_state(self):
                return np.arange(40.0)
            def update(self, x, u: Stream):
                return np.where(u.is_new, np.sinh(x / 40) + u.value, x)
            def output(self, x):
                return x
    """
    text = """
        python: [own.py]
        time: {step: 1, stop: 12}
        blocks: {clock: {type: Clock}, hold: {type: ZeroOrderHold, period: 5}, mix: {type: Stirred, period: 1}}
        connections: [clock -> hold, hold -> mix]
    """
    diagram, wanted = diagram_from(text, {"own.py": own}), np.arange(40.0)
    for time in (0, 5, 10):
        wanted = np.sinh(wanted / 40) + time
    np.testing.assert_allclose(diagram.run()["mix"].values[-1], wanted, rtol=1e-14)
    branches = scheduled(diagram.planner.plan({}).system, Request({}, {}))[1].tick.body
    assert [bool(each.conditions) for each in branches for node in each.body if node.op == "sinh"] == [True] * 40

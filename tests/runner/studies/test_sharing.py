"""Rows share compiled programs, and a refused row reads no diagram, even where a block cannot trace a parameter."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from seablocks.runner import DiagramError, UsageError, load
from seablocks.runner.running import planning

DELAYED = """
    time: {step: 0.01, stop: 2, solver: SOLVER}
    parameters: {by: 1}
    blocks:
      x: {type: Integrator, initial: 1}
      late: {type: Delay, by: by, initial: 1}
      minus: {type: Gain, gain: -1}
      wave: {type: Sine, frequency: 1}
      held: {type: ZeroOrderHold}
      held_late: {type: Delay, by: 0.01 * round(100 * by)}
    connections: [x -> late, late -> minus, minus -> x, wave -> held, held -> held_late]
    record: [x, late, held_late]
    report: {x: x}
"""
REGULATED = """
    time: {step: 0.01, stop: 1}
    parameters: {a: 1, b: 1, q: 1}
    blocks:
      plant: {type: StateSpace, A: a, B: b, C: 1, initial: 1}
      lqr: {type: LQR, A: a, B: b, Q: q}
    connections: [plant -> lqr.state, lqr -> plant]
    report: {x: plant}
"""


@pytest.fixture
def calls(monkeypatch):
    """How often a diagram has been read and a program compiled."""
    counts = {"build_model": 0, "compile_system": 0}

    def counted(name, function):
        def call(*args, **options):
            counts[name] += 1
            return function(*args, **options)

        return call

    for name in counts:
        monkeypatch.setattr(planning, name, counted(name, getattr(planning, name)))
    return counts


def assert_as_alone(diagram, study, rows):
    for row in rows:
        try:
            alone = diagram.run(study.parameters(row), run=row)
        except DiagramError as error:
            assert study.failures[row] == error.cause
            continue
        assert row not in study.failures
        assert alone.report["x"] == study.reported("x")[row]
        for name, trace in study.trajectories(row).items():
            assert_array_equal(trace.time, alone[name].time)
            assert_array_equal(trace.values, alone[name].values)


@pytest.mark.parametrize(("solver", "programs"), [("auto", 3), ("rk4", 2)])
def test_delays_share_a_program(diagram_from, calls, solver, programs):
    """Zero is a wire, and `auto` reads a whole number of steps from the ticks."""
    diagram = diagram_from(DELAYED.replace("SOLVER", solver))
    by = np.array([0, 0.003, 0.01, 0.0123, 0.5, *np.random.default_rng(0).uniform(1, 2, 40)])
    study = diagram.batch(cases={"by": by}, record=True, workers=1)
    assert calls["compile_system"] == programs
    assert list(study.failures) == [1]
    # By the method of steps, x = 1 - t + (t - by)^2 / 2 up to twice the delay.
    assert_allclose(study.reported("x")[5:], -1 + (2 - by[5:]) ** 2 / 2, atol=1e-9 if solver == "auto" else 1e-4)
    assert_as_alone(diagram, study, [1, 3, 4, 44])


def test_a_delay_beyond_the_shared_line_gets_a_longer_one(diagram_from, calls):
    diagram = diagram_from(
        """
        time: {step: 1, stop: 5000, solver: euler}
        blocks: {t: {type: Clock}, late: {type: Delay, by: 1}}
        connections: [t -> late]
        report: {x: late}
        """
    )
    by = np.array([1, 512, 512.5, 4096, 4097, 4999, 1e12])
    study = diagram.batch(cases={"late.by": by}, workers=1)
    assert study.reported("x")[:-1].tolist() == (5000 - by[:-1]).tolist()
    assert "limit" in study.failures[6]
    assert calls["compile_system"] == 3


@pytest.mark.parametrize(("period", "programs"), [(0.01, 1), (0.1, 3)])
def test_a_held_signal_is_delayed_by_whole_steps_on_its_own_clock(diagram_from, calls, period, programs):
    diagram = diagram_from(
        f"""
        time: {{step: 0.01, stop: 1}}
        blocks: {{u: {{type: Noise, std: 1, period: {period}}}, late: {{type: Delay, by: 1}}, x: {{type: UnitDelay}}}}
        connections: [u -> late, late -> x]
        report: {{x: x}}
        """
    )
    study = diagram.batch(cases={"late.by": [0.03, 0.035, 0.07, 0.2]}, record=True, workers=1)
    assert calls["compile_system"] == programs
    assert "whole multiple" in study.failures[1]
    assert_as_alone(diagram, study, [0, 2, 3])


def test_lqr_designs_share_a_program(diagram_from, calls):
    diagram = diagram_from(REGULATED)
    a, q, b = np.linspace(0.5, 2, 20), np.linspace(3, 1, 20), np.where(np.arange(20) == 7, 0.0, 2.0)
    study = diagram.batch(cases={"a": a, "b": b, "q": q}, workers=1)
    assert calls["compile_system"] == 1
    # The scalar Riccati equation puts the pole at -sqrt(a^2 + b^2 q).
    assert_allclose(study.reported("x"), np.where(b, np.exp(-np.sqrt(a**2 + b**2 * q)), np.nan), rtol=1e-6)
    assert_as_alone(diagram, study, [7, 19])
    with pytest.raises(UsageError, match="no gradient in 'q'"):
        diagram.gradient("x", "q")


def test_copies_in_a_loop_share_a_design_and_a_delay(diagram_from, calls):
    part = """
        parameters: {q: 1, by: 0.1, start: 1}
        outputs: {y: plant}
        blocks:
          plant: {type: StateSpace, A: 0, B: 1, C: 1, initial: start}
          lqr: {type: LQR, A: 0, B: 1, Q: q}
          late: {type: Delay, by: by}
        connections: [plant -> lqr.state, lqr -> late, late -> plant]
    """
    diagram = diagram_from(
        """
        time: {step: 0.01, stop: 1}
        parameters: {q: 1, by: 0.1}
        blocks: {many: {type: part.yaml, copies: 8, q: q, by: by, start: index}}
        report: {x: "many.y[7]"}
        """,
        {"part.yaml": part},
    )
    q, by = np.array([1, 4, 9.0]), np.array([0.555, 0.666, 0.777])
    study = diagram.batch(cases={"q": q, "by": by}, workers=1)
    assert calls["compile_system"] == 1
    assert_allclose(study.reported("x"), 7 * (1 - np.sqrt(q) * (1 - by)), rtol=1e-9)


def test_a_folder_knows_a_constant_that_only_a_design_uses(write, tmp_path):
    for r in (1, 2):
        diagram = load(write("case.yaml", REGULATED.replace("Q: q", f"Q: q, R: {r}")))
        if r == 1:
            diagram.batch(vary={"q": [1, 2]}, folder=tmp_path / "study")
    with pytest.raises(UsageError, match="equations"):
        diagram.batch(vary={"q": [1, 2]}, folder=tmp_path / "study")


def test_band_edges_share_a_program_under_a_named_solver(diagram_from, calls):
    diagram = diagram_from(
        """
        time: {step: 0.01, stop: 1, solver: rk4}
        blocks: {u: {type: Step}, band: {type: BandPass, low: 1, high: 3}}
        connections: [u -> band]
        report: {x: band}
        """
    )
    study = diagram.batch(cases={"band.high": [2, 3, 4, 500, 5.5]}, workers=1)
    assert calls["compile_system"] == 1
    assert "too fast for the step" in study.failures[3]
    assert_as_alone(diagram, study, [3, 4])


def test_refused_rows_read_no_diagram_and_share_a_file(diagram_from, calls, tmp_path):
    diagram = diagram_from(
        """
        time: {step: 0.01, stop: 0.1}
        parameters: {k: 1, by: 0.1}
        blocks: {u: {type: Clock}, lag: {type: LeadLag, lead: sqrt(k + 5), lag: k}, late: {type: Delay, by: by}}
        connections: [u -> lag, lag -> late]
        report: {x: lag}
        """
    )
    k, by = np.linspace(1, -1, 300), np.tile([0.0155, 0.0055, 0.0255], 100)
    k[-1] = -6
    study = diagram.batch(cases={"k": k, "by": by}, workers=1, folder=tmp_path / "study")
    assert sorted(study.failures) == np.flatnonzero((k <= 0) | (by < 0.01)).tolist()
    assert calls["build_model"] <= 10
    assert len(list(tmp_path.glob("study/parts/*"))) <= 10
    assert_as_alone(diagram, study, [1, 200, 299])

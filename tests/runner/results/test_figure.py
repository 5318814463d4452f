import numpy as np
from numpy.testing import assert_array_equal

from seablocks.runner.results import Provenance, Result, Trace, load_result
from seablocks.runner.results.figure import MAX_PANELS, draw_figure


def test_panels_show_units_components_stairs_and_gaps(result):
    position, pid, late = draw_figure(result, result).axes
    assert position.get_ylabel() == "m"
    assert [text.get_text() for text in position.get_legend().get_texts()] == ["north", "east", "down"]
    assert_array_equal(pid.lines[0].get_ydata()[:3], [5, 5, np.nan])
    np.testing.assert_allclose(late.lines[0].get_xdata(), [0, 0.1, 0.1, 0.2, 0.2, 0.6, 0.6, 0.7, 0.7])
    assert_array_equal(late.lines[0].get_ydata(), [-1, -1, 7, 7, 8, 8, 9, 9, 9])


def test_a_long_signal_keeps_its_spikes_and_gaps():
    values = np.zeros(1_000_000)
    values[[123_457, 700_001, 700_002]] = 9, -4, np.nan
    values[400_000:500_000] = np.nan
    result = Result({"x": Trace(np.arange(len(values), dtype=float), values)}, {}, Provenance())
    time, drawn = draw_figure(result, result).axes[0].lines[0].get_data()
    assert len(time) < 20_000
    assert (drawn[time == 123_457], drawn[time == 700_001]) == (9, -4)
    assert np.isnan(drawn[(time >= 400_000) & (time < 500_000)]).all()


def test_many_signals_are_cut_short_with_a_note():
    result = Result({f"x{i}": Trace(np.arange(2.0), np.ones(2)) for i in range(500)}, {}, Provenance())
    figure = draw_figure(result, result)
    assert len(figure.axes) == MAX_PANELS
    assert "of 500 signals" in figure.get_supxlabel()


def test_awkward_results_are_drawn(tmp_path):
    bad_maths = r"$\nonsense{$"
    diverged = Trace(np.arange(4.0), np.array([[1], [-1.7e308], [1.7e308], [np.inf]]), False, bad_maths, (bad_maths,))
    signals = {bad_maths: diverged, "empty": Trace(np.empty(0), np.empty(0))}
    Result(signals, {}, Provenance(title=bad_maths)).plot(tmp_path / "run.png")
    Result({}, {}, Provenance()).plot(tmp_path / "none.svg")
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")
    assert "Nothing was recorded" in (tmp_path / "none.svg").read_text()


def test_a_state_machines_axis_has_its_states_names_also_through_a_subsystem_and_a_file(diagram_from, tmp_path):
    part = "outputs: {mode: m.state}\nblocks: {m: {type: StateMachine, states: {wait: {to: {go: t > 1}}, go: {}}}}"
    text = "time: {step: 1, stop: 3}\nparameters: {part: logic}\nblocks: {p: {type: parts/$part.yaml}}"
    diagram_from(text, {"parts/logic.yaml": part}).run().save(tmp_path / "run.npz")
    for axes in load_result(tmp_path / "run.npz").plot(signals=["p.mode", "p.m.state"]).axes:
        assert [label.get_text() for label in axes.get_yticklabels()] == ["wait", "go"]


def test_a_matrix_has_a_line_for_each_element():
    result = Result({"m": Trace(np.arange(2.0), np.arange(8.0).reshape(2, 2, 2))}, {}, Provenance())
    (axes,) = result.plot().axes
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["[0][0]", "[0][1]", "[1][0]", "[1][1]"]
    assert axes.get_lines()[2].get_ydata().tolist() == [2, 6]

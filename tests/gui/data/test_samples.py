import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seablocks.gui.scope.data.measures import spectrum, statistics
from seablocks.gui.scope.data.paths import rotation_of
from seablocks.gui.scope.data.recording import Recording, new_recording
from seablocks.runner import Result, Trace
from seablocks.runner.results import Provenance

COUNT = 300_000
TIME = np.arange(COUNT) / 100
NOISE = np.random.default_rng(0).normal(size=COUNT)


def result(**signals):
    return Result(signals, {}, Provenance())


@settings(max_examples=40)
@given(st.lists(st.integers(0, COUNT - 1), min_size=3, max_size=3), st.integers(5_000, COUNT), st.integers(50, 2000))
def test_a_growing_line_keeps_any_visible_spike_in_few_points(places, stretch, pixels):
    first, spike, last = sorted(places)
    values = NOISE.copy()
    values[spike] = 50
    values[spike + 1 : spike + 3] = np.nan
    run = new_recording("", result(y=Trace(TIME, values)), np.inf)
    for start in range(0, COUNT, stretch):
        run.append({"y": Trace(TIME[start : start + stretch], values[start : start + stretch])}, 0)
        time, drawn = run.line("y").thinned(TIME[first], TIME[last], pixels)
    assert time[np.nanargmax(drawn)] == TIME[spike]
    np.testing.assert_array_equal(drawn, values[np.rint(time * 100).astype(int)])
    assert (np.diff(time) > 0).all() and time[0] <= TIME[first] and time[-1] >= TIME[last]
    assert len(time) <= 2 * pixels + 2


def test_dropped_samples_are_drawn_no_more_and_a_held_value_stays():
    slow = Trace(np.zeros(1), np.array([4.0]), held=True)
    run = new_recording("", result(y=Trace(TIME, TIME), slow=slow), 1e6)
    run.append({"slow": slow}, 0)
    for part in np.split(TIME, 30):
        run.append({"y": Trace(part, part)}, part[-1])
        time, _ = run.line("y").thinned(0, part[-1], 100)
        assert time[0] == pytest.approx(run.start, abs=0.01) and time[-1] == part[-1]
    assert run.start > 2000 and run.line("slow").at(run.end) == 4


def test_names_of_elements_and_slices():
    run = Recording("", Result({"v": Trace(TIME[:1], np.eye(4)[:1])}, {}, Provenance(), {"v.out": "v"}))
    assert run.expand("v.out[1:][-1]") == ["v[3]"]
    assert run.expand("v[::2]") == ["v[0]", "v[2]"]
    assert run.expand("v[4]") == run.expand("w[0]") == run.expand("") == []
    assert run.collapse(["v[1]", "v[0]", "v[1]", "v[2]", "v[3]"]) == ["v[1]", "v"]


def test_a_value_beside_a_gap_is_known_only_at_its_sample():
    line = Recording("", result(y=Trace(np.array([1.0, 2, 3]), np.array([2, 4, np.nan])))).line("y")
    np.testing.assert_array_equal(line.at(np.array([0, 1.5, 2, 2.5])), [np.nan, 3, 4, np.nan])


def test_statistics_leave_out_nan():
    assert statistics(np.array([3, np.nan, -4])) == pytest.approx((-4, 3, -0.5, 12.5**0.5, 3.5))
    assert np.isnan(statistics(np.array([np.nan]))).all()


def test_the_spectrum_of_uneven_samples_with_gaps():
    time = np.sort(np.random.default_rng(1).uniform(0, 50, 20_000))
    values = 2 * np.sin(2 * np.pi * 3 * time)
    values[::50] = np.nan
    frequencies, amplitudes = spectrum(time, values)
    assert (frequencies[amplitudes.argmax()], amplitudes.max()) == pytest.approx((3, 2), rel=0.01)


def test_a_nose_up_attitude_points_the_bow_towards_the_surface():
    assert rotation_of(np.array([0, np.pi / 6, np.pi / 2]))[:, 0] == pytest.approx([0, 3**0.5 / 2, -0.5])

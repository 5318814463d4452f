import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from seablocks.blocks.logs import LogError, read_log

NAN = np.nan


def report(interval, lost=(), **more):
    valid = len(lost) < 2
    beams = [{"id": i, "velocity": 0 if i in lost else i + 1, "beam_valid": i not in lost} for i in (3, 2, 1, 0)]
    velocity = {"vx": 0.1 * valid, "vy": 0.2 * valid, "vz": 0.3 * valid, "velocity_valid": valid}
    fields = {"time": interval, "fom": 0.01, "altitude": 2 if valid else -1, "transducers": beams}
    return json.dumps(fields | velocity | more)


def write(folder, *lines):
    path = folder / "dvl.jsonl"
    path.write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")
    return path


def test_reports_become_rows(tmp_path):
    position = '{"type": "position_local", "x": 1}'
    path = write(tmp_path, report(90), report(250, [1]), position, report(250, [1]), "", report(500, [0, 1]))
    times, values = read_log(path, None, ["beams", "Altitude", "velocity", "fom"])
    assert_array_equal(times, [0, 0.25, 0.75])
    assert_array_equal(values[:, :4], [[1, 2, 3, 4], [1, NAN, 3, 4], [NAN] * 4])
    assert_array_equal(values[1:, 4:], [[2, 0.1, 0.2, 0.3, 0.01], [NAN, NAN, NAN, NAN, 0.01]])


def test_lost_reports_leave_a_gap_where_there_are_stamps(tmp_path):
    lines = [report(200, time_of_validity=1_700_000_000_000_001 + at) for at in (0, 200_000, 800_003)]
    log = read_log(write(tmp_path, *lines), None, ["vx"])
    assert (log.times.tolist(), log.start.nanoseconds) == ([0, 0.2, 0.800003], 1_700_000_000_000_001_000)
    with pytest.raises(LogError, match=r":5: .* no valid time"):
        read_log(write(tmp_path, *lines, "", report(200)), None, ["vx"])


@pytest.mark.parametrize("mark", [{"type": "velocity_water"}, {"type": "velocity", "tracking_mode": "water"}])
def test_water_track_is_kept_apart_from_bottom_track(tmp_path, mark):
    path = write(tmp_path, report(90), report(250, **mark)).rename(tmp_path / "out.txt")
    assert_array_equal(read_log(path, None, ["vx", "beam1", "altitude"]).values, [[0.1, 1, 2], [NAN] * 3])
    assert_array_equal(read_log(path, None, ["water_velocity"]).values, [[NAN] * 3, [0.1, 0.2, 0.3]])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (report(100)[:50], ":2: .*cut off"),
        ('{"time": 1}', ":2: .*no 'altitude'"),
        (report(100, type="velocity_ice"), ":2: .*must be velocity or velocity_water"),
        (report(-5), ":2: .*milliseconds"),
        (report(100).replace("true", '"false"'), ":2: .*true or false"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(LogError, match=message):
        read_log(write(tmp_path, report(90), line), None, ["vx"])


def test_a_misspelt_group_gets_a_suggestion(tmp_path):
    with pytest.raises(LogError, match="Did you mean 'velocity'"):
        read_log(write(tmp_path, report(90)), None, ["velocty"])


def test_real_beams_give_the_instruments_own_velocity():
    folder = Path(os.environ.get("SEABLOCKS_DATA", "")) / "a50"
    if not folder.is_dir():
        pytest.skip("needs the A50 logs under $SEABLOCKS_DATA")
    beams, velocity = np.hsplit(read_log(folder / "circle.jsonl", None, ["beams", "velocity"]).values, [4])
    assert (len(velocity), np.isfinite(velocity[:, 0]).sum()) == (602, 555)
    tilt, azimuths = np.radians(22.5), np.radians([135, 225, 315, 45])
    directions = np.c_[np.cos(azimuths) * np.sin(tilt), np.sin(azimuths) * np.sin(tilt), np.full(4, np.cos(tilt))]
    assert np.nanmedian(np.abs(beams @ np.linalg.pinv(directions).T - velocity)) < 0.001
    assert np.isnan(read_log(folder / "no_lock.jsonl", None, ["velocity", "altitude"]).values).all()

import numpy as np
import pytest
from scipy.io import savemat

from seablocks.blocks.logs import LogError, list_topics, read_log

TIME, VALUES = np.array([0, 0.5, 2]), np.array([[1.0, 4], [2, 5], [3, 6]])


@pytest.fixture
def saved(tmp_path):
    def saved(**variables):
        savemat(tmp_path / "log.mat", variables)
        return tmp_path / "log.mat"

    return saved


@pytest.mark.parametrize(
    ("variables", "time", "columns"),
    [
        ({"t": TIME, "a": VALUES[:, :1], "b": VALUES[:, 1].astype(np.int16), "gain": 3, "by": "me"}, None, ["a", "b"]),
        ({"tout": TIME[:, None], "yout": VALUES}, None, ["yout"]),
        ({"time": TIME, "v": VALUES.T}, None, ["v"]),
        ({"stamp_ms": TIME * 1000, "v": VALUES, "other": np.arange(9)}, "stamp_ms", ["v[0]", "v[1]"]),
        ({"simout": {"time": TIME, "signals": {"values": VALUES, "label": ""}}}, None, ["simout.signals.values"]),
        ({"data": np.c_[TIME * 1000, VALUES, VALUES][:, :3]}, 0, [1, 2]),
    ],
)
def test_ways_to_save_a_log(saved, variables, time, columns):
    times, values = read_log(saved(**variables), time, columns, time_unit="ms" if time == 0 else None)
    assert (times.tolist(), values.tolist()) == (TIME.tolist(), VALUES.tolist())


def test_a_struct_with_its_own_time_is_a_topic(saved):
    path = saved(imu={"t": TIME, "a": VALUES}, dvl={"t": [0, 1], "v": [7, 8]})
    assert list_topics(path) == ["imu", "dvl"]
    assert read_log(path, None, ["v"], topic="dvl").values.tolist() == [[7], [8]]
    with pytest.raises(LogError, match=r"'dvl.v' has 2 rows, but 'imu.t' has 3"):
        read_log(path, "imu.t", ["dvl.v"])


def test_files_that_only_matlab_reads(saved, tmp_path):
    with pytest.raises(LogError, match="no arrays of numbers"):
        read_log(saved(note="text", z=[1j, 2j]), None, ["z"])
    (tmp_path / "new.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    with pytest.raises(LogError, match="-v7"):
        read_log(tmp_path / "new.mat", None, ["z"])

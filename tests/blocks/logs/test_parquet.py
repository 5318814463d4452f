import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from seablocks.blocks.logs import LogError, read_log

STAMPS = [1_700_000_000_000_000_001, 1_700_000_000_010_000_001]


def write(folder, **columns):
    pq.write_table(pa.table(columns), folder / "log.parquet")
    return folder / "log.parquet"


@pytest.mark.parametrize(
    "time",
    [
        [0.0, 0.01],
        STAMPS,
        pa.array(STAMPS, pa.timestamp("ns", "UTC")),
        pa.array([0, 10], pa.duration("ms")),
        pa.array([43_200_000_000, 43_200_010_000], pa.time64("us")),
        pa.array([86_399_995, 5], pa.time32("ms")),
        pa.array(["10:00:00", "10:00:00.01"], pa.large_string()),
        [1700000000.1, 1700000000.11],
        ["2024-01-01 10:00:00", "2024-01-01 10:00:00.01"],
    ],
)
def test_kinds_of_time(tmp_path, time):
    times, values = read_log(write(tmp_path, Time=time, depth=[1, None]), None, ["depth"])
    assert_array_equal(times, [0, 0.01])
    assert_array_equal(values, [[1], [np.nan]])


def test_dates_are_whole_days(tmp_path):
    path = write(tmp_path, day=pa.array([19000, 19002], pa.date32()), x=[1, 2])
    assert read_log(path, "day", ["x"]).times.tolist() == [0, 172800]


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(0, 6, 2, name="time"),
        pd.RangeIndex(0, 6000, 2000, name="time [ms]"),
        pd.date_range("2024-01-31", periods=3, freq="2s"),
    ],
)
def test_the_index_of_a_data_frame_is_its_time(tmp_path, index):
    pd.DataFrame({"x": [5, 6, 7]}, index).to_parquet(tmp_path / "log.parquet")
    times, values = read_log(tmp_path / "log.parquet", None, ["x"])
    assert (times.tolist(), values.tolist()) == ([0, 2, 4], [[5], [6], [7]])


def test_mistakes(tmp_path):
    path = write(tmp_path, time=[0, 1], back_s=[1, 0], note=["a", "b"])
    with pytest.raises(LogError, match=r"row 2: .* takes time backwards"):
        read_log(path, "back_s", ["time"])
    with pytest.raises(LogError, match="'note' is not a number: the column holds string"):
        read_log(path, None, ["note"])
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(LogError, match=r"not a readable .parquet"):
        read_log(path, None, ["back"])

import numpy as np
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
        [1700000000.1, 1700000000.11],
        ["2024-01-01 10:00:00", "2024-01-01 10:00:00.01"],
    ],
)
def test_kinds_of_time(tmp_path, time):
    times, values = read_log(write(tmp_path, Time=time, depth=[1, None]), None, ["depth"])
    assert_array_equal(times, [0, 0.01])
    assert_array_equal(values, [[1], [np.nan]])


def test_mistakes(tmp_path):
    path = write(tmp_path, time=[0, 1], back=[1, 0], note=["a", "b"])
    with pytest.raises(LogError, match="row 2: time goes backwards"):
        read_log(path, "back", ["time"])
    with pytest.raises(LogError, match="'note' holds string"):
        read_log(path, None, ["note"])
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(LogError, match="not a readable Parquet"):
        read_log(path, None, ["back"])

import pickle
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from seablocks.runner.results import Provenance, Result, Trace


def test_names_aliases_and_indices(result):
    assert list(result) == ["rov.position", "pid", "time"]
    assert result["pid.out"] is result["pid"]
    assert_array_equal(result["rov.position[-1]"].values, np.array([2, 5, 8, 11]) / 3)
    part = result["rov.position[1:]"]
    assert (part.values.shape, part.components, part.unit) == ((4, 2), ("east", "down"), "m")
    assert result["time[0]"].before == -1
    assert "rov.position[::2]" in result and "rov" not in result


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rov.positon[1]", r"Did you mean 'rov.position'\? It may not be in the diagram's `record`"),
        ("rov.position[3]", "has 3 elements"),
        ("rov.position[3:]", "has 3 elements"),
        ("pid[1]", "is a scalar"),
    ],
)
def test_unknown_names(result, name, message):
    with pytest.raises(KeyError, match=message):
        result[name]


def test_the_table_holds_slower_signals(result):
    table = result.table()
    assert list(table) == ["time", "rov.position[0]", "rov.position[1]", "rov.position[2]", "pid", "time[0]"]
    assert_array_equal(table["time"], np.array([0, 1, 2, 3, 4, 6]) * 0.1)
    assert_array_equal(table["rov.position[0]"], [0, 0, 1, 1, 2, 3])
    assert_array_equal(table["pid"], [5, 5, 5, np.nan, np.nan, -np.inf])
    assert_array_equal(table["time[0]"], [-1, 7, 8, 8, 8, 9])


def test_columns_never_clash():
    values = {"time": [1], "time_": [2], "v[0]": [3], "v": [[4, 5]]}
    result = Result({name: Trace(np.zeros(1), np.array(v, float)) for name, v in values.items()}, {}, Provenance())
    assert dict(result.table().iloc[0]) == {"time": 0, "time__": 1, "time_": 2, "v[0]_": 3, "v[0]": 4, "v[1]": 5}


def test_the_version_is_the_installed_one_unless_given(result):
    assert pickle.loads(pickle.dumps(result)).provenance.version == version("seablocks")
    assert Provenance(version="0.0.1").version == "0.0.1"


def test_importing_loads_no_heavy_library():
    code = "import sys, seablocks.runner.results, seablocks.blocks.logs; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "pyarrow", "scipy", "matplotlib"}.intersection(modules)

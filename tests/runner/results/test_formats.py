import os
from dataclasses import asdict

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import scipy.io
from numpy.testing import assert_array_equal, assert_equal

from seablocks.blocks.logs import read_log
from seablocks.runner.errors import UsageError
from seablocks.runner.files import replacing
from seablocks.runner.results import RESULT_SUFFIXES, Provenance, Result, Trace, load_result
from seablocks.runner.results.formats import description, npz

WHOLE = [".parquet", ".npz", ".mat"]


def saved(result, path):
    result.save(path)
    return path


def named(*names):
    return Result({name: Trace(np.zeros(1), np.full(1, float(i))) for i, name in enumerate(names)}, {}, Provenance())


@pytest.mark.parametrize("suffix", [*WHOLE, ".NPZ"])
def test_a_result_comes_back_whole(result, tmp_path, suffix):
    result.signals["never"] = Trace(np.empty(0), np.empty((0, 2)), True, before=0.0)
    loaded = load_result(saved(result, tmp_path / f"run{suffix}"))
    assert list(loaded) == list(result)
    for name, trace in result.items():
        assert loaded[name].values.shape == trace.values.shape
        assert_equal(asdict(loaded[name]), asdict(trace))
    assert_equal(loaded.report, result.report)
    assert loaded.provenance == result.provenance
    assert (loaded.aliases, loaded.end_time, loaded.status) == ({"pid.out": "pid"}, 0.7, "interrupted")
    assert os.listdir(tmp_path) == [f"run{suffix}"]


@pytest.mark.parametrize("suffix", WHOLE)
def test_a_result_without_signals(tmp_path, suffix):
    loaded = load_result(saved(Result({}, {"x": 2.0}, Provenance()), tmp_path / f"run{suffix}"))
    assert (len(loaded), loaded.report) == (0, {"x": 2})


def test_csv_is_a_plain_table(result, tmp_path):
    lines = saved(result, tmp_path / "run.csv").read_text().splitlines()
    assert lines[0] == "time,rov.position[0],rov.position[1],rov.position[2],pid,time[0]"
    assert lines[4] == "0.3,1,1.3333333333333333,1.6666666666666667,,8"
    loaded = load_result(tmp_path / "run.csv")
    assert list(loaded) == list(result)
    assert_array_equal(loaded.table().iloc[:, 1:], result.table().iloc[:, 1:])


def test_csv_headers_stay_text(tmp_path):
    names = ["=1+1", "-x", 'a,"b"', "höhe", "Time"]
    path = saved(named(*names), tmp_path / "run.csv")
    assert list(pd.read_csv(path)) == ["time", "'=1+1", "'-x", *names[2:]]
    assert list(load_result(path)) == names


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_result_can_be_replayed(result, tmp_path, suffix):
    log = read_log(saved(result, tmp_path / f"run{suffix}"), None, ["rov.position"])
    assert_array_equal(log.values[-1], np.array([9, 10, 11]) / 3)


def test_parquet_is_the_table_with_little_metadata(tmp_path):
    time = np.arange(300_000) * 0.01
    result = Result({f"every{n}": Trace(time[::n], time[::n]) for n in (1, 3, 10)}, {}, Provenance())
    path = saved(result, tmp_path / "run.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(path), result.table())
    assert pq.read_metadata(path).serialized_size < 6000


def test_mat_names_are_valid_and_distinct(tmp_path):
    names = ["a.b", "a_b", "end", "report", "2é[1]", "_x", "n" * 70, "n" * 71]
    variables = scipy.io.loadmat(saved(named(*names), tmp_path / "run.mat"), simplify_cells=True)
    expected = ["a_b_2", "a_b", "end_2", "report_2", "x2e_1", "x_x", "n" * 63, "n" * 61 + "_2"]
    assert [variables[name]["name"] for name in expected] == names
    assert [variables[name]["values"] for name in expected] == list(range(8))


@pytest.mark.parametrize("suffix", WHOLE)
def test_a_newer_format_is_refused(result, tmp_path, monkeypatch, suffix):
    with monkeypatch.context() as patch:
        patch.setattr(description, "FORMAT", 2)
        result.save(tmp_path / f"run{suffix}")
    with pytest.raises(UsageError, match=r"has format 2.*Upgrade"):
        load_result(tmp_path / f"run{suffix}")


@pytest.mark.parametrize("suffix", RESULT_SUFFIXES)
@pytest.mark.parametrize("length", [0, 70, 300])
def test_a_file_that_was_cut_off_is_refused(result, tmp_path, suffix, length):
    path = saved(result, tmp_path / f"run{suffix}")
    path.write_bytes(path.read_bytes()[: min(length, 75) if suffix == ".csv" else length])
    with pytest.raises(UsageError, match=path.name):
        load_result(path)


def test_pickles_are_never_loaded(tmp_path):
    np.savez(tmp_path / "run.npz", seablocks=np.array({"format": 1}, object))
    with pytest.raises(UsageError, match="allow_pickle"):
        load_result(tmp_path / "run.npz")


@pytest.mark.parametrize(
    ("name", "message"), [("run.xlsx", "one of .csv, "), ("absent/run.csv", "no folder"), ("made.csv", "is a folder")]
)
def test_bad_output_paths(result, tmp_path, name, message):
    (tmp_path / "made.csv").mkdir()
    with pytest.raises(UsageError, match=message):
        result.save(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(result, tmp_path, monkeypatch):
    def fill_the_disk(result, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(npz, "write", fill_the_disk)
    (tmp_path / "run.npz").write_text("old")
    with pytest.raises(UsageError, match="No space left"):
        result.save(tmp_path / "run.npz")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_replacing_keeps_permissions_and_links(tmp_path):
    plain, new, link = tmp_path / "plain", tmp_path / "new", tmp_path / "link"
    plain.touch()
    with replacing(new) as temporary:
        temporary.write_text("first")
    assert new.stat().st_mode == plain.stat().st_mode
    new.chmod(0o640)
    link.symlink_to(new)
    with replacing(link) as temporary:
        temporary.write_text("second")
    assert (new.read_text(), new.stat().st_mode & 0o777, link.is_symlink()) == ("second", 0o640, True)

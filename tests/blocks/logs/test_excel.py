from datetime import datetime, time, timedelta
from zipfile import ZipFile

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from openpyxl import Workbook

from seablocks.blocks.logs import LogError, files, list_columns, list_topics, read_columns, read_log


@pytest.fixture
def book(tmp_path):
    def book(**sheets):
        workbook = Workbook()  # its first sheet stays empty
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "log.xlsx")
        return tmp_path / "log.xlsx"

    return book


@pytest.mark.parametrize(
    "times",
    [
        (0, 0.5, 2),
        ("0", "0,5", "2"),
        (1700000000.123, 1700000000.623, 1700000002.123),
        [datetime(2024, 1, 31, 23, 59, 59) + timedelta(seconds=each) for each in (0, 0.5, 2)],
        (time(23, 59, 59), time(23, 59, 59, 500000), time(0, 0, 1)),
        [timedelta(seconds=each) for each in (0, 0.5, 2)],
    ],
)
def test_a_sheet_reads_as_its_text_would(book, times):
    rows = zip(times, (1.234, None, "#N/A"), (True, False, 1e-20), ("a, b", "two\nlines", None), strict=True)
    path = book(notes=[["Dive 3, as logged"]], dive=[["Dive 3"], [], ["Time", "Depth [m]", "ok", "note"], *rows])
    log = read_log(path, None, ["depth", "ok"])
    assert_array_equal(log.times, [0, 0.5, 2])
    assert_array_equal(log.values, [[1.234, 1], [np.nan, 0], [np.nan, 1e-20]])
    assert list_columns(path) == ["Depth [m]", "ok"]


def test_a_sheet_is_a_topic(book):
    path = book(first=[["t", "x"], [0, 1]], second=[[None, "t", "x"], [None, "ms", "m"], [None, 500, 2]])
    assert list_topics(path) == ["first", "second"]
    assert [each.tolist() for each in read_log(path, None, ["x"], topic="second")] == [[0.5], [[2]]]
    assert read_columns(path, ["x", 0], "first").tolist() == [[1, 0]]
    with pytest.raises(LogError, match=r"Name one with `topic`. The topics are first, second"):
        read_log(path, None, ["x"])


def test_a_formula_gives_its_stored_result_and_is_refused_without_one(book, tmp_path):
    path = book(dive=[["t", "x", "note"], [0, 1, "two\nlines"], [], [1, "=B2*2"]])
    with pytest.raises(LogError, match=r"log.xlsx:4: '=B2\*2' in column 'x' is not a number"):
        read_log(path, None, ["x"])
    with ZipFile(path) as source, ZipFile(tmp_path / "computed.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<v></v>", b"<v>2</v>").replace(b"<v />", b"<v>2</v>"))
    assert read_log(tmp_path / "computed.xlsx", None, ["x"]).values.tolist() == [[1], [2]]


def test_the_size_limit_holds_for_the_unpacked_workbook(book, monkeypatch):
    path = book(dive=[["t", "x"], [0, 1]])
    monkeypatch.setattr(files, "MAX_FILE_BYTES", path.stat().st_size)
    with pytest.raises(LogError, match="unpacked, the workbook has"):
        read_log(path, None, ["x"])

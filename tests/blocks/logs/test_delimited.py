import os
import re
from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from seablocks.blocks.logs import LogError, files, read_log

NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(content, time=None, columns=("depth",), **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.log.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_log(path, time, columns, **options)

    return read


SAME_LOG = {
    "clean": "time,depth\n0,1.5\n0.5,\n2,-1250.25\n",
    "bom and crlf": "\ufefftime,depth\r\n0,1.5\r\n0.5,\r\n2,-1250.25",
    "carriage returns": "time,depth\r0,1.5\r0.5,\r2,-1250.25\r",
    "decimal commas": "time;depth\n0;1,5\n0,5;\n2;-1250,25\n",
    "quoted decimal commas": 'time,depth\n0,"1,5"\n"0,5",\n2, "-1250,25"\n',
    "a mark for each column": "time;depth\n0;1,5\n0.5;\n2;-1250,25\n",
    "thousands points": "time;depth\n0;1,5\n0,5;\n2;-1.250,25\n",
    "thousands commas": 'time,depth\n0,1.5\n0.5,\n2,"-1,250.25"\n',
    "thousands spaces": "time;depth\n0;1,5\n0,5;\n2;\u22121\u202f250,25\n",
    "tabs": "time\tdepth\n0\t1.5\n0.5\t\n2\t-1250.25\n",
    "aligned spaces": "# time depth\n  0    1.5\n0.5    nan\n  2  -1250.25 \n",
    "title": "Plongée 3, Brest\ntime,12:00\n\ntime,depth\n0,1.5\n0.5,\n2,-1250.25\n",
    "padded title": "sep=;\nDive 3;\n;\ntime;depth\n0;1.5\n0.5;\n2;-1250.25\n",
    "empty rows": "\ntime,depth\n\n0,1.5\n,\n0.5,\n  \n2,-1250.25\n,,,\n",
    "comments": "# time,depth\n0,1.5\n# lost, again\n0.5,#N/A\n# back\n2,-1250.25\n",
    "names": " Time (s) , DEPTH [m] \n0 , 1.5\n0.5, NaN\n2, -1250.25\n",
    "row of units": "time,depth\nms,m\n0,1.5\n500,\n2000,-1250.25\n",
    "unit in the name": "T [ms],depth\n0,1.5\n500,n/a\n2000,-1.25025E+03\n",
    "closing delimiters": "time,depth\n0,1.5,\n0.5,,\n2,-1250.25,\n",
    "some closing delimiters": "time,depth,\n0,+1.5\n0.5,,\n2,-1250.25\n",
    "units that are numbers": "time,depth,q\nms,10^-3 bar,1\n0,1.5,0\n500,<NA>,0\n2000,-1250.25,0\n",
    "units twice": "time [ms],depth [m]\nms,m\n0,1.5\n500,\n2000,-1250.25\n",
    "units in a comment": "% time,depth\n% ms,m\n0,1.5\n% lost\n500,\n2000,-1250.25\n",
    "units between spaces": "Time [ms]  Depth [m]\n0  1.5\n500  nan\n2000  -1250.25\n",
    "units in the cells": "Time,depth\n0 sec,1.5\n0.5 sec,NaN\n2 sec,-1250.25\n",
    "a temperature": "t [s],T,depth\n0,20.1,1.5\n0.5,20.2,\n2,20.3,-1250.25\n",
    "another letter case": "t,depth,DEPTH\ns,m,\n0,1.5,9\n0.5,,9\n2,-1250.25,9\n",
    "a comment that starts like a unit": "time depth\n# day one\n0 1.5\n0.5 nan\n2 -1250.25\n",
    "units, some in brackets": "n depth time\n- [m] [ms]\n1 1.5 0\n2 nan 500\n3 -1250.25 2000\n",
    "no units": "time,depth\n-,-\n0,1.5\n0.5,\n2,-1250.25\n",
    "cells that look like units": "unit,time,depth,gear,mode\n%,0,1.5,D,raw\n%,0.5,,1,raw\nV,2,-1250.25,2,avg\n",
    "a note of two lines": 'time,depth,note\n0,1.5,"hello\nwell, yes, more"\n0.5,,\n2,-1250.25,\n',
    "a column of words": "time,depth,mode\n0,1.5,sum\n0.5,,sum\n2,-1250.25,sum\n",
    "quoted empty rows": '"time","depth"\n"0","1.5"\n"",""\n"0.5",""\n"2","-1250.25"\n',
    "an empty row after text": "mode,time,depth\na,0,1.5\n ,,\n,0.5,\nb,2,-1250.25\n",
    "a unit of one between spaces": "n time depth\n1 [ms] [m]\n1 0 1.5\n2 500 nan\n3 2000 -1250.25\n",
    "comments between spaces": "time depth\n0 1.5\n#\n% lost again\n0.5 nan\n2 -1250.25\n",
    "per cent between tabs": 'unit\ttime\tdepth\n%\t0\t1.5\n%\t0.5\t\n"V"\t2\t-1250.25\n',
    "a note that most rows have": "time,depth,note\n0,1.5,a\n0.5,\n2,-1250.25,b\n",
    "marks for no value": "time,depth\n0,1.5\n0.5,--.--\n2,-1250.25\n",
    "a last column that no row has": "time,depth,note\n0,1.5\n0.5,\n2,-1250.25",
    "a last column that some rows have": "time,depth,x\n0,1.5\n0.5,,7\n2,-1250.25\n",
    "rostopic": "%time,field.seq,depth\n0,1,1.5\n500000000,2,\n2000000000,3,-1250.25\n",
    "other columns": ',note,depth,t\n0,"a,\nb",1.5,0\n1,é;è,,0.5\n2,5" pipe,-1250.25,2\n',
}


@pytest.mark.parametrize("text", SAME_LOG.values(), ids=SAME_LOG)
def test_a_log_reads_the_same_however_it_was_saved(read, text):
    times, values = read(text)
    assert_array_equal(times, [0, 0.5, 2])
    assert_array_equal(values, [[1.5], [NAN], [-1250.25]])


@pytest.mark.parametrize(
    ("stamps", "seconds"),
    [
        ("5 5 7.25", [5, 5, 7.25]),
        ("-1e-3 0 1e-3", [-0.001, 0, 0.001]),
        ("1700000000.1 1700000000.11 1700000000.300001", [0, 0.01, 0.200001]),
        ("1700000000.099999905 1700000000.200000048", [0, 0.1]),
        ("1700000000,1 1700000000,100000001", [0, 1e-9]),
        ("1700000000100 1700000000110", [0, 0.01]),
        ("1700000000100000 1700000000100007", [0, 7e-6]),
        ("1700000000100000001 1700000000110000002", [0, 0.010000001]),
        ("2024-02-28T23:59:59.9 2024-02-29T00:00:00.000000001", [0, 0.100000001]),
        ("2024-03-31T01:59:59+01:00 2024-03-31T03:00:00+02:00 2024-03-31T01:00:01Z", [0, 1, 2]),
        ("2024-01-31 2024-02-01", [0, 86400]),
        ("9:59:59,5 10:00:00", [0, 0.5]),
        ("23:59:59 00:00:00.5", [0, 1.5]),
        ("23:59:59 24:00:01", [0, 2]),
        ("09:59.9 10:00.1", [0, 0.2]),
        ("0~days~00:00:00.100000 1~days~00:00:01", [0.1, 86401]),
        ("31-Jan-2024~23:59:59 01-Feb-2024~00:00:01", [0, 2]),
        ("20240131T120000Z 20240131T120001.5Z", [0, 1.5]),
        ("2024-01-31~12:00:00~+0100 2024-01-31~12:00:00~+0000", [0, 3600]),
        ("1700000000.125000000000000000 1700000000.250000000000000001", [0, 0.125]),
        ("03/25/2022~08:00:00.100 03/25/2022~08:00:00.300", [0, 0.2]),
        ("12.03.2022~23:59:59,5 13.03.2022~00:00:01", [0, 1.5]),
        ("3/31/22~11:59:59~AM 3/31/22~12:00:00~PM 3/31/22~1:00~PM 4/1/22~12:00:00~AM", [0, 1, 3601, 43201]),
        ("2024/1/2~9:00 2024/1/3~9:00", [0, 86400]),
        ("Jan~31,~2024~12:00:00 February~1,~2024~12:00:00", [0, 86400]),
        ("31.12.1999 01.01.2000", [0, 86400]),
        ("2024-01-31~12:00:00~-03:30 2024-01-31~16:00:00~UTC", [0, 1800]),
        ("1.700000000099999905e+09 1.700000000200000048e+09", [0, 0.1]),
        ("0 3600 7200", [0, 3600, 7200]),
    ],
)
def test_times(read, stamps, seconds):
    log = read("time;depth\n" + "".join(f"{stamp};1\n" for stamp in stamps.split()).replace("~", " "))
    assert log.times == pytest.approx(seconds, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("Dive\n\ntime,dept\n0,1\n", 3, "Did you mean 'dept'?"),
        ("Dive\n\nsecs;level\n0;1\n", 3, "Name the time column with `time`. The columns are 'secs', 'level'."),
        ("time,depth,depth\n0,1,2\n", 1, "position 1 ('depth') or position 2"),
        ("0,1\n1,2\n", 1, "no names"),
        ("time,depth\n", 1, "no rows"),
        ('time,depth,note\n0,1,"a\nb"\n\n,,\n# c\n2,1,\n1,1,\n', 8, "backwards, from 2 s to 1 s"),
        ("time,depth\n0,1\n\n1,deep\n2,3\n", 4, "'deep' in column 'depth' is not a number"),
        ("time,depth\n0,1\n#DIV/0!,2\n", 3, "'#DIV/0!' in column 'time'"),
        ("time,depth\n0,1\n,2\n", 3, "no valid time"),
        ("time,depth\n0,1\n1,2\n2", 4, "cut off"),
        ("time,depth\n0,1,5\n1,2,5\n", 2, "decimal commas"),
        ('time,depth,note\n0,1,\n1,2,"oops\n2,NA,\n', 3, "never closed"),
        ('time,depth,note\n0,1,\n1,2,"start\n2,3,ok\n3,4,6" pipe\n4,NA,\n', 3, "never closed"),
        ('time,depth\n0,1\n# tag,"A\n1,2\n2,3\n', 3, "never closed"),
        ('time,depth,note\n0,1,\n1,2,"\n2,3,"\n3,4,\n', 3, "never closed"),
        ('time,note,a,depth\n0,n,1,2\n1,"a,b",1\n2,n,1,2\n', 3, "3 cells"),
        ("run,time,depth\nA,0,1\nA,1,2\n\nTotal,1,3\n", 5, "totals"),
        ("timestamp,T,depth\n0,20,1\n", 1, "Name the time column"),
        ("time (ticks),depth\n0,1\n", 2, "'time (ticks)' is a time with no known unit"),
        ("time (10 ms),depth\n0,1\n", 2, "no known unit"),
        ("time,depth\n1.70674E+18,1\n1.70674E+18,2\n", 2, "has rounded"),
        ("time,depth\n0,1\n1700000000,1\n1700000001,1\n", 3, "clock is set"),
        ("time,depth\n12:00:00,1\nnoon,1\n", 3, "form of the first row"),
        ("time\tdepth\n0\t998\n1\t1.010\n", 3, "ambiguous"),
        ("time;depth\n0;1\n1;1,234\n", 3, "ambiguous"),
        ("time;depth\n0;1\n1;1.234\n", 3, "ambiguous"),
        ("time;depth\n0.5;1,234\n", 2, "ambiguous"),
        ("time;depth\n0;1,5\n1;2.5\n", 2, "one decimal mark"),
        ("time,depth\n01/02/2024 10:00,1\n", 2, "year first"),
        ("time,depth\n2024-01-01T10:00:00Z,1\n2024-01-01T10:00:01,1\n", 3, "time zone"),
        ("time,depth\n20240131120000,1\n", 2, "no known unit"),
        ("time,depth\n45356.5,1\n45356.5000115741,1\n", 2, "give `time_unit`"),
        ("time,depth\n1.7E+09,1\n1.7E+09,2\n", 2, "has rounded"),
        ("time,depth\n25/03/22 10:00,1\n", 2, "two dates"),
        ("time,depth\n25/03/2022 10:00,1\n26/03/2022 10:00,1\n03/27/2022 10:00,1\n", 4, "not a date in the form"),
        ("time,depth\n2023-02-28,1\n2023-02-29,1\n", 3, "not a date"),
        ("time,depth\n10:00,1\n10:01,1\n", 2, "hh:mm or mm:ss"),
        ("time,note,depth\n0,a,1\n1,b\n2,c,3\n", 3, "has 2 cells"),
        ("time,depth,x\n0,1.25,7\n1,1.2", 3, "cut off"),
        ("time,depth,x\n0,1.25,7\n1,1.2\n2,1.35,7\n", 3, "cut off"),
        ("time depth x\n0 1 7\n1 8\n2 3 9\n", 3, "has 2 cells"),
        ("time,depth,note\n0,1,é\n".encode("cp1252"), 2, "UTF-8"),
        ("time,depth\n0,1\n".encode("utf-16-le"), 1, "UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, content, line, words):
    with pytest.raises(LogError, match=rf"log\.csv:{line}: .*{re.escape(words)}"):
        read(content)


@pytest.mark.parametrize(
    ("names", "seconds"),
    [
        ("TimeMS|timeMs|millis|ms|time.ms|Time..ms.|Time_ms_|timems", 0.002),
        (
            "t (in ms)|t [ms since boot]|t (msecs)|ms_of_day|time_in_ms",
            0.002,
        ),
        ("TimeUS|time_usec|t [µs]|micros", 2e-6),
        ("time_nsec|t (nanosecond)", 2e-9),
        ("t [min.]|t (mins)", 120),
        ("Time (hr)|t [hour]", 7200),
        ("t (d)", 172800),
        ("Time (UTC)|stamp_sec|TIME|T|time [-]|X_Value|tout", 2),
        ("seconds_of_day|sec_in_hour|t (seconds of day)", 2),
    ],
)
def test_the_unit_of_time_is_taken_from_the_name(read, names, seconds):
    for name in names.split("|"):
        assert read(f"{name},depth\n0,1\n2,1\n", name).times[1] == pytest.approx(seconds), name


@pytest.mark.parametrize("first", [50_000_003, 700_000_003, 1_700_000_003, 900_000_000_003])
def test_any_other_name_asks_for_its_unit_even_when_microseconds_since_boot_look_like_unix_time(read, first):
    step = 20_040 if first < 10**10 else 10_000_000
    with pytest.raises(LogError, match="give `time_unit`"):
        read("timestamp,depth\n" + "".join(f"{first + row * step},1\n" for row in range(5)), "timestamp")


@pytest.mark.parametrize(("step", "scale"), [(1, 1), (3600, 1), (0.25, 1000), (0.02, 10**6), (30, 10**9)])
def test_unix_time_needs_no_unit_under_any_name(read, step, scale):
    log = read(f"stamp,depth\n{1700000000 * scale},1\n{1700000000 * scale + round(step * scale)},1\n", "stamp")
    assert (log.times.tolist(), log.start.nanoseconds) == ([0, step], 1700000000 * 10**9)


def test_the_order_of_day_and_month_can_be_given(read):
    text = "time,depth\n01/02/2024,1\n02/02/2024,1\n"
    assert [read(text, day_first=each).times[1] / 86400 for each in (True, False)] == [1, 31]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-8-sig"])
def test_the_encoding_can_be_given(read, encoding):
    assert read("time;Höhe [°]\r\n0;1,5\r\n".encode(encoding), columns=["Höhe"], encoding=encoding).values == 1.5


def test_an_unknown_encoding_is_named(read):
    with pytest.raises(LogError, match="unknown encoding: ansii"):
        read(SAME_LOG["clean"], encoding="ansii")


@pytest.mark.parametrize("content", [b"PK\x03\x04\x14\0\0\0\x08\0\xe9", b"\xa3\x95\x80\x80YFMT\0BBnNZ\0\0\0\0"])
@pytest.mark.parametrize("name", ["log.csv", "model.slx", "log.xls", "log.bin", "log.ulg", "log.tlog", "log.mat"])
def test_a_binary_file_is_not_told_to_be_saved_as_text(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LogError) as caught:
        read_log(tmp_path / name, None, ["x"])
    assert "UTF" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "0,9,1\n0.5,9,2\n",
        "\ufeff0;9;1\r\n0,5;9;2",
        "0 9 1\n0.5 9 2\n",
        "0,NaN,1\n0.5,9,2\n",
        "0,idle,1\n0.5,busy,2\n",
        "Scope export\n\n0,9,1\n0.5,9,2\n",
        "# channel 2, probe A\n# x10\n0,9,1\n0.5,9,2\n",
        "2024-01-31 10:00:00.0,9,1\n2024-01-31 10:00:00.5,9,2\n",
        "time,ch10,ch11\n0,9,1\n0.5,9,2\n",
        "x [s],10,11\n0,9,1\n0.5,9,2\n",
    ],
)
def test_columns_by_position(read, text):
    times, values = read(text, 0, [2])
    assert (times.tolist(), values.tolist()) == ([0, 0.5], [[1], [2]])


def test_sparse_first_rows_are_not_taken_for_a_title(read):
    assert read("0,,1\n1,,2\n2,9,3\n", 0, [2]).values.tolist() == [[1], [2], [3]]


def test_rows_are_chosen_by_their_values(read):
    text = "time,id,kind,depth\n0,1,a,5\n0,2,b,off\n1,1,b,6\n0.5,2,b,off\n2,1,b,bad\n"
    assert read(text, where={"id": 1, "kind": "a"}).values.tolist() == [[5]]
    with pytest.raises(LogError, match=":6: 'bad'"):
        read(text, where={"id": 1})
    with pytest.raises(LogError, match=r"no row has kind = 'c'. Its values are 'a', 'b'"):
        read(text, where={"kind": "c"})


def test_the_unit_of_time_can_be_given(read):
    assert read("time,depth\n35000000,1\n35100000,2\n", time_unit="us").times.tolist() == [35, 35.1]


def gps_log(start, step, rows, name="time"):
    stamps = (datetime.fromisoformat(f"2024-01-31T{start}") + timedelta(seconds=step * row) for row in range(rows))
    return f"{name},depth\n" + "".join(f"{stamp:%H%M%S.%f},1\n" for stamp in stamps)


@pytest.mark.parametrize(
    ("start", "step", "rows"),
    [
        ("12:35:58", 1, 4),
        ("00:00:30", 0.1, 900),
        ("23:58:30", 0.2, 900),
        ("09:50:00", 30, 9),
        ("09:50:00", 60, 30),
        ("00:00:00", 10, 20),
    ],
)
def test_a_gps_time_of_day(read, start, step, rows):
    expected = (np.arange(rows) * step).round(1)
    assert_array_equal(read(gps_log(start, step, rows), time_unit="hhmmss").times, expected)
    for name in ("hhmmss", "utc_hhmmss", "UTC (hhmmss.ss)"):
        assert_array_equal(read(gps_log(start, step, rows, name), name).times, expected)


@pytest.mark.parametrize(
    "times",
    [
        [0, 30, 100],
        [*range(0, 60, 10), *range(100, 160, 10), 200],
        [*range(0, 12000, 1000)],
        [45356.123456789, 45356.133456791],
        [45356.5, 45356.5001, 45356.5002],
        [0, 10, 20, 30, 40, 50, 100],
        [*range(0, 2000, 50)],
        [*range(0, 5000, 100)],
        [*range(20), *range(100, 120)],
        [*range(60), *range(100, 190)],
        [0, 10, 20, 50, 100, 150, 200, 300, 400, 500, 600],
        [0, 50, 100, 200, 250, 300, 400, 450, 500, 600],
    ],
)
def test_plain_seconds_stay_seconds(read, times):
    assert read("time,depth\n" + "".join(f"{time},1\n" for time in times)).times.tolist() == times


def test_an_impossible_time_of_day_names_its_line(read):
    with pytest.raises(LogError, match=":3: '123575' in column 'time' is not a time of day"):
        read("time,depth\n123559,1\n123575,1\n", time_unit="hhmmss")


def test_a_doubtful_number_is_settled_by_the_option_or_by_other_cells(read):
    assert read("time;depth\n0;1,234\n", decimal=",").values == 1.234
    assert read("time;depth\n0;1,234\n", decimal=".").values == 1234
    assert read("time;depth\n0,5;1,234\n").values == 1.234
    assert read("time,depth\n0,1.234\n").values == 1.234
    late_proof = "time;depth\n" + "0;1.234\n" * 2000 + "1;0,5\n"
    assert read(late_proof).values[0] == 1234


def test_columns_come_in_the_order_asked_for(read):
    text = "stamp [s],v[0],v[1],V,Höhe_Max,ok\n3,1,2,3,4,TRUE\n"
    assert read(text, "Stamp", ["ho\u0308he max", "V", "v[1]", "ok"]).values.tolist() == [[4, 3, 2, 1]]
    assert read("t,v[0],v[1]\n3,1,2\n", None, ["v"]).values.tolist() == [[1, 2]]


def test_a_unit_that_is_asked_for_must_match(read):
    with pytest.raises(LogError, match="Did you mean"):
        read("time,depth [ft]\n0,1\n", columns=["depth [m]"])


def test_a_long_log_keeps_every_digit_and_finds_a_late_mistake(read):
    depths = np.random.default_rng(0).normal(size=60_000).tolist()
    text = "time;depth\n" + "".join(f"{row};{depth}\n" for row, depth in enumerate(depths)).replace(".", ",")
    assert read(text).values[:, 0].tolist() == depths
    with pytest.raises(LogError, match=":60002: 'x'"):
        read(text + "60000;x\n")


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("t,x\n0,1\n")
    first = read_log(path, None, ["x"])
    assert read_log(path, None, ["x"]) is first
    assert not first.times.flags.writeable and not first.values.flags.writeable
    path.write_text("t,x\n0,2\n")
    os.utime(path, (1, 1))
    assert read_log(path, None, ["x"]).values == 2


def test_files_that_cannot_be_read(read, tmp_path, monkeypatch):
    with pytest.raises(LogError, match="no such file"):
        read_log(tmp_path / "absent.csv", None, ["x"])
    with pytest.raises(LogError, match="folder"):
        read_log(tmp_path, None, ["x"])
    with pytest.raises(LogError, match="empty"):
        read("\n")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(LogError, match="the limit is"):
        read(SAME_LOG["clean"])

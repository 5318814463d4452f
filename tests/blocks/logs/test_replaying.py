import numpy as np
import pyarrow.csv
import pytest

from seablocks.runner import DiagramError, load_result

TIME = "time: {step: 0.01, stop: 3}\n"
TWO_RATES = TIME + "blocks: {fast: {type: Clock}, slow: {type: Noise, std: 1, period: 0.2}}"


def replay(diagram_from, settings, files=None):
    return diagram_from(TIME + f"blocks: {{log: {{type: Replay, {settings}}}}}", files)


@pytest.mark.parametrize("file", ["run.parquet", "run.mat"])
def test_a_result_is_replayed_at_each_signals_own_rate(diagram_from, tmp_path, file):
    saved = diagram_from(TWO_RATES).run()
    saved.save(tmp_path / file)
    slow = replay(diagram_from, f"file: {file}, columns: slow")
    assert slow.run()["log"].values.tolist() == saved["slow"].values.tolist()
    assert (slow.run()["log"].time, slow.notes) == (pytest.approx(np.arange(16) * 0.2), [])
    assert len(replay(diagram_from, f"file: {file}, columns: [slow, fast]").run()["log"].time) == 301


def test_a_signal_that_a_csv_result_only_holds_is_pointed_out(diagram_from, tmp_path):
    diagram_from(TWO_RATES).run().save(tmp_path / "run.csv")
    assert "only every 0.2 s" in str(replay(diagram_from, "file: run.csv, columns: slow").notes)
    assert replay(diagram_from, "file: run.csv, columns: fast").notes == []


def filtered(diagram_from, times, pings, log="", between="type: Gain, gain: 1", own=""):
    """A filter on a table in which each ping is held from row to row."""
    held = np.searchsorted(pings, times + 1e-9)
    rows = "".join(
        f"{time:.2f},{np.sin(n)},{np.cos(n)},{np.sin(2 * n)},0\n" for time, n in zip(times, held, strict=True)
    )
    blocks = (
        f"log: {{type: Replay, file: run.csv, columns: b, {log}}}, via: {{{between}}}, it: {{type: BeamKalman, {own}}}"
    )
    text = TIME + f"blocks: {{{blocks}}}\nconnections: [log -> via, via -> it]"
    return diagram_from(text, {"run.csv": "time,b[0],b[1],b[2],b[3]\n" + rows}).run()["it.velocity"].time


ROWS, PINGS = np.arange(61) * 0.05, 0.1 + np.arange(6) * 0.5
UNEVEN_PINGS = np.cumsum([0, 2, 3, 5, 2, 4, 3, 7, 2, 3, 5, 4, 3]) * 0.05


def test_a_held_ping_is_never_fused_many_times(diagram_from):
    with pytest.raises(DiagramError, match=r"'it' would fuse one measurement many times.*`period: 0.5`"):
        filtered(diagram_from, ROWS, PINGS)
    with pytest.raises(DiagramError, match=r"`period: 0.5`"):
        filtered(diagram_from, ROWS, PINGS, own="period: 0.1")
    with pytest.raises(DiagramError, match="`period: changes`"):
        filtered(diagram_from, ROWS, UNEVEN_PINGS)


def test_the_ways_to_say_when_a_ping_is_new(diagram_from):
    assert filtered(diagram_from, ROWS, PINGS, log="period: 0.5") == pytest.approx([0, *PINGS])
    assert filtered(diagram_from, ROWS, UNEVEN_PINGS, log="period: changes") == pytest.approx(UNEVEN_PINGS)
    assert filtered(diagram_from, ROWS, PINGS, log="period: rows") == pytest.approx(ROWS)
    assert len(filtered(diagram_from, ROWS, PINGS, between="type: ZeroOrderHold, period: 0.5")) == 7
    assert len(filtered(diagram_from, ROWS, PINGS, own="period: 0.5")) == 7


def test_a_coarse_sensor_that_repeats_itself_is_not_taken_for_a_held_one(diagram_from):
    flickering = ROWS[np.random.default_rng(0).random(61) < 0.4]
    assert filtered(diagram_from, ROWS, flickering) == pytest.approx(ROWS)


def starts(diagram_from, *logs):
    """The time of each log's first row, given its stamp and any parameters."""
    files = {f"{n}.csv": f"time,x\n{log.partition('|')[0]},1\n" for n, log in enumerate(logs)}
    blocks = [
        f"r{n}: {{type: Replay, file: {n}.csv, columns: x, {log.partition('|')[2]}}}" for n, log in enumerate(logs)
    ]
    result = diagram_from(TIME + f"blocks: {{{', '.join(blocks)}}}", files).run()
    return [result[f"r{n}"].time[0] for n in range(len(logs))]


@pytest.mark.parametrize(
    ("logs", "expected"),
    [
        (["1700000001.5", "1700000000000", "2023-11-14T23:13:22+01:00", "0.25"], [1.5, 0, 2, 0.25]),
        (["1700000000.099999905", "1700000000.200000048"], [0, 0.1]),
        (["2023-11-14 22:13:21", "14.11.2023 22:13:20", "22:13:22"], [1, 0, 2]),
        (["23:59:59", "00:00:01"], [0, 2]),
        (["1700000001", "221320|time_unit: hhmmss"], [1, 0]),
        (["1700000000", "2023-11-15 00:13:21|utc_offset: 2"], [0, 1]),
        (["1700000000|origin: first", "1700000001", "1700000002|origin: -0.5"], [0, 0, 1.5]),
    ],
)
def test_logs_with_absolute_times_share_one_clock(diagram_from, logs, expected):
    assert starts(diagram_from, *logs) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("other", "fix"), [("2023-11-14 22:13:20", "utc_offset: 0"), ("1700086400", "shares with an earlier log.*first")]
)
def test_logs_that_may_not_belong_on_one_clock_are_refused(diagram_from, other, fix):
    with pytest.raises(DiagramError, match=f"r1: .*{fix}"):
        starts(diagram_from, "1700000000", other)


def test_many_replays_of_one_file_read_it_once(diagram_from, monkeypatch):
    reads, read_csv = [], pyarrow.csv.read_csv
    monkeypatch.setattr(pyarrow.csv, "read_csv", lambda *given: reads.append(given) or read_csv(*given))
    files = {"log.csv": f"time,{','.join(f'c{n}' for n in range(50))}\n0,{','.join(map(str, range(50)))}\n"}
    blocks = ", ".join(f"r{n}: {{type: Replay, file: log.csv, columns: c{n}}}" for n in range(50))
    result = diagram_from(TIME + f"blocks: {{{blocks}}}", files).run()
    assert ([result[f"r{n}"].values[0] for n in range(50)], len(reads)) == (list(range(50)), 1)


def test_a_column_is_not_taken_for_a_parameter_or_a_position(diagram_from):
    text = TIME + "parameters: {x: 1}\nblocks: {log: {type: Replay, file: log.csv, time: 0, columns: [x, 1, 2]}}"
    assert diagram_from(text, {"log.csv": "t,2,x\n0,5,6\n"}).run()["log"].values.tolist() == [[6, 5, 5]]


def test_a_log_that_counts_from_long_ago_needs_an_origin(diagram_from):
    files = {"log.csv": "t,x\n43200,1\n43201,2\n43202,3"}
    with pytest.raises(DiagramError, match=r"starts at t = 43200 s.*origin: first"):
        replay(diagram_from, "file: log.csv, columns: x", files)
    assert replay(diagram_from, "file: log.csv, columns: x, origin: first").run()["log"].values.tolist() == [1, 2, 3]
    assert replay(diagram_from, "file: log.csv, columns: x, origin: 43201").run()["log"].values.tolist() == [2, 3]
    with pytest.raises(DiagramError, match="after the log's last row"):
        replay(diagram_from, "file: log.csv, columns: x, origin: 1e9")


@pytest.mark.parametrize(
    "text",
    [",time,a\n0,0,1\n1,0.1,2", '"","time","a"\n"1",0,1\n"2",0.1,2', "a,Time\n1,0\n2,0.1", "time,a\ns,m\n0,1\n0.1,2"],
)
def test_a_result_that_another_program_saved_again_opens_the_same(write, text):
    result = load_result(write("run.csv", text))
    assert (list(result), result["a"].time.tolist(), result["a"].values.tolist()) == (["a"], [0, 0.1], [1, 2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Kp,m\n1,2\n\n3,5%\n", r"cases.csv:4: with kp = 3.0, m = 5%"),
        ("Cases\n\nkp,mass\n1,2\n", r"cases.csv:3: the diagram has no parameter 'mass'"),
        ("kp,Run\n1,2\n1,2.5\n", r"cases.csv:3: `run` must be a whole number"),
        ("kp,c.valeu\n1,2\n", r"cases.csv:2: .*Did you mean 'value'"),
    ],
)
def test_a_mistake_in_the_cases_names_its_line(diagram_from, write, text, message):
    diagram = diagram_from(TIME + "parameters: {kp: 1, m: 1}\nblocks: {c: {type: Constant, value: kp * m}}")
    with pytest.raises(DiagramError, match=message):
        diagram.batch(runs=3, cases=write("cases.csv", text))


def test_a_study_may_vary_a_log_on_the_shared_clock(diagram_from):
    files = {"a.csv": "t,x\n1700000000,0\n", "b.csv": "t,x\n1700000002,1\n1700000004,2\n"}
    blocks = "a: {type: Replay, file: a.csv, columns: x}, b: {type: Replay, file: b.csv, columns: x}"
    diagram = diagram_from(TIME + f"blocks: {{{blocks}}}\nreport: {{y: b}}", files)
    table = diagram.batch(vary={"b.origin": [-2, 0, 2], "b.initial": [7, 8]}).table
    assert table.sort_values(["b.origin", "b.initial"])["y"].tolist() == [7, 8, 1, 1, 2, 2]

import numpy as np
import pytest

from seablocks.runner import DiagramError, load_result

TIME = "time: {step: 0.01, stop: 3}\n"
TWO_RATES = TIME + "blocks: {fast: {type: Clock}, slow: {type: Noise, std: 1, period: 0.2}}"


def replay(diagram_from, settings, files=None):
    return diagram_from(TIME + f"blocks: {{log: {{type: Replay, {settings}}}}}", files)


def test_a_parquet_result_is_replayed_at_each_signals_own_rate(diagram_from, tmp_path):
    diagram_from(TWO_RATES).run().save(tmp_path / "run.parquet")
    slow = replay(diagram_from, "file: run.parquet, columns: slow")
    assert (slow.run()["log"].time, slow.notes) == (pytest.approx(np.arange(16) * 0.2), [])
    assert len(replay(diagram_from, "file: run.parquet, columns: [slow, fast]").run()["log"].time) == 301


def test_a_signal_that_a_csv_result_only_holds_is_pointed_out(diagram_from, tmp_path):
    diagram_from(TWO_RATES).run().save(tmp_path / "run.csv")
    assert "only every 0.2 s" in str(replay(diagram_from, "file: run.csv, columns: slow").notes)
    assert replay(diagram_from, "file: run.csv, columns: fast").notes == []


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

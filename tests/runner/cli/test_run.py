import json
import signal
import subprocess
import sys

import numpy as np
import pytest

from seablocks.runner import load, load_result

DIVERGING = """
    time: {step: 1, stop: 50}
    blocks: {x: {type: UnitDelay, initial: 1}, grow: {type: Gain, gain: 1e100}}
    connections: [x -> grow, grow -> x]
"""


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npz", "mat"])
def test_run_prints_the_report_and_writes_the_result(suffix, command, tmp_path):
    done = command(
        "run", "depth_hold", "--set", "depth=2 * 1.5", "--set", "pid.kd=[10]", "--seed", 4, "-o", f"r.{suffix}"
    )
    wanted = load("depth_hold").run({"depth": 3, "pid.kd": 10})
    assert (done.returncode, done.stderr, done.stdout.split()[0]) == (0, "", "final_depth")
    assert float(done.stdout.split()[1]) == pytest.approx(wanted.report["final_depth"])
    saved = load_result(tmp_path / f"r.{suffix}")
    np.testing.assert_allclose(saved["rov.position"].values, wanted["rov.position"].values, atol=1e-12)
    assert suffix == "csv" or (saved.provenance.seed, saved.provenance.parameters["depth"]) == (4, 3)


def test_plot_saves_a_figure(command, tmp_path):
    assert command("run", "depth_hold", "--plot", "depth.png").returncode == 0
    assert (tmp_path / "depth.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "gone.yaml"], "no such file"),
        (["run", "depth_hold", "--set", "depth"], "NAME=VALUE"),
        (["run", "depth_hold", "--set", "depth=deep"], "'deep' is not defined"),
        (["run", "depth_hold", "--seed", "-1"], "seed"),
        (["run", "depth_hold", "-o", "out.xlsx"], ".parquet"),
        (["run", "depth_hold", "--set", "time.stop=1e9", "-o", "out.csv"], "the limit is"),
        (["check", "depth_hold", "--set", "pid.period=0.015"], "0.005"),
        (["fetch", "snapper"], "snapir"),
    ],
)
def test_a_mistake_exits_with_2_and_no_traceback(arguments, words, command):
    done = command(*arguments)
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr


def test_a_result_never_overwrites_the_log_that_it_replays(command, write):
    log = write("log.csv", "t,v\n0,1\n")
    write("case.yaml", "time: {step: 1, stop: 1}\nblocks: {log: {type: Replay, file: log.csv, columns: v}}")
    assert (command("run", "case.yaml", "-o", "log.csv").returncode, log.read_text()) == (2, "t,v\n0,1\n")


def test_check_prints_rates_and_points_out_assumed_geometry(command, write):
    write(
        "case.yaml",
        "time: {step: 1, stop: 1}\nblocks: {b: {type: Noise, std: 1, period: 2}, ls: {type: LeastSquares}}\n"
        "connections: [b -> ls]",
    )
    printed = command("check", "case.yaml").stdout
    assert all(words in printed for words in ("LeastSquares  every 2 s", "velocity[3]", "tilt 20 deg"))


def test_a_run_that_fails_still_writes_what_it_recorded(command, write, tmp_path):
    done = command("run", write("case.yaml", DIVERGING), "-o", "out.npz")
    assert (done.returncode, "x: its state became infinite at t = 3 s" in done.stderr) == (1, True)
    assert load_result(tmp_path / "out.npz")["x"].values == pytest.approx([1, 1e100, 1e200, 1e300])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_long_run_shows_progress_and_ctrl_c_keeps_the_record(seablocks_command, tmp_path):
    arguments = ["run", "depth_hold", "--set", "time.stop=1e8", "--set", "time.record_every=1000", "-o", "out.npz"]
    with subprocess.Popen(
        [*seablocks_command, *arguments],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job starts with it ignored
    ) as process:
        assert "seconds simulated" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    result = load_result(tmp_path / "out.npz")
    assert (result.status, result["rov.position"].values[-1, 2]) == ("interrupted", pytest.approx(5))
    assert 0 <= result.end_time - result["rov.position"].time[-1] < 1000


def test_a_plain_run_imports_nothing_heavy(repository):
    script = f"""if True:
        import atexit, json, sys
        from seablocks.runner.cli import main
        atexit.register(lambda: print(json.dumps(list(sys.modules))))
        sys.argv[1:] = ["run", {str(repository / "benchmarks" / "rov_pid.yaml")!r}]
        main()
    """
    imported = set(json.loads(subprocess.check_output([sys.executable, "-c", script]).splitlines()[-1]))
    assert not imported & {
        "torch",
        "scipy",
        "pandas",
        "matplotlib",
        "PySide6",
        "pyarrow",
        "casadi",
        "networkx",
        "control",
    }


def test_effort_names_the_block_that_asks_for_short_steps(command, write):
    blocks = "{slow: {type: ODE, equations: {x': 1}}, quick: {type: ODE, equations: {x': cos(300 * t)}}}"
    done = command("run", write("case.yaml", f"time: {{step: 0.1, stop: 1}}\nblocks: {blocks}"), "--effort")
    assert "10 ticks took" in done.stdout
    assert "Short steps: quick" in done.stdout

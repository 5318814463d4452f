import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from seablocks.runner import DiagramError, load
from seablocks.runner.codegen.llvm import native
from seablocks.runner.studies.study_file import read_study


def test_a_grid_and_a_distribution_give_the_closed_form(decay):
    table = decay.batch(runs=5, vary={"rate": [1, 2], "start": {"uniform": [[0, 10], [1, 20]]}}, seed=7).table
    assert list(table) == ["run", "status", "rate", "start[0]", "start[1]", "x[0]", "x[1]", "noise"]
    assert (table["run"].tolist(), table["rate"].tolist()) == (list(range(10)), [1] * 5 + [2] * 5)
    assert table["start[1]"].between(10, 20).all() and table["noise"].is_unique
    np.testing.assert_allclose(table["x[1]"], table["start[1]"] * np.exp(-table["rate"]), rtol=1e-8)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"uniform": [1, "2 * pi"]}, scipy.stats.uniform(1, 2 * np.pi - 1)),
        ({"normal": {"mean": 1, "std": 2}}, scipy.stats.norm(1, 2)),
        ({"loguniform": [0.1, 10]}, scipy.stats.loguniform(0.1, 10)),
        ({"lognormal": [0.5, 0.2]}, scipy.stats.lognorm(0.2, scale=np.exp(0.5))),
        ({"triangular": [0, 1, 4]}, scipy.stats.triang(0.25, 0, 4)),
        ({"gamma": {"a": 2, "scale": 0.1}}, scipy.stats.gamma(2, scale=0.1)),
        (scipy.stats.beta(2, 5), scipy.stats.beta(2, 5)),
    ],
)
def test_distributions(spec, expected, decay):
    assert scipy.stats.kstest(decay.batch(2000, {"rate": spec}).table["rate"], expected.cdf).pvalue > 1e-3


def test_discrete_and_multivariate_draws(decay):
    pair = scipy.stats.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]])
    table = decay.batch(
        600, {"rate": {"integers": [1, 3]}, "time.solver": {"choice": ["euler", "rk4"]}, "start": pair}
    ).table
    assert (set(table["rate"]), set(table["time.solver"])) == ({1, 2, 3}, {"euler", "rk4"})
    assert table["start[0]"].corr(table["start[1]"]) == pytest.approx(0.9, abs=0.03)
    euler = table[table["time.solver"] == "euler"]
    np.testing.assert_allclose(euler["x[0]"], euler["start[0]"] * (1 - 0.01 * euler["rate"]) ** 100)


@pytest.mark.parametrize("sampling", ["lhs", "sobol"])
def test_stratified_sampling_puts_one_run_in_each_stratum_at_each_grid_point(sampling, decay):
    table = decay.batch(16, {"rate": [1, 2], "start": {"uniform": [[0, 0], [16, 16]]}}, sampling=sampling).table
    for _, point in table.groupby("rate"):
        assert np.sort(np.floor(point[["start[0]", "start[1]"]]), axis=0).T.tolist() == [list(range(16))] * 2


def test_paired_points_share_their_draws_and_noise(decay):
    table = decay.batch(3, {"rate": [1, 2], "start[0]": {"normal": [0, 1]}}, paired=True).table
    shared = table[["run", "start[0]", "noise"]].to_numpy()
    np.testing.assert_array_equal(shared[:3], shared[3:])


def test_cases_from_a_file_a_frame_and_a_list_agree(decay, write):
    file = write("cases.csv", "rate;start[0];run\n0,5;3;9\n2;4;9\n")
    frame = pd.DataFrame({"rate": [0.5, 2.0], "start[0]": [3.0, 4.0], "run": [9, 9]})
    tables = [decay.batch(cases=cases).table for cases in (file, frame, frame.to_dict("records"))]
    np.testing.assert_allclose(tables[0]["x[0]"], [3 * np.exp(-0.5), 4 * np.exp(-2)])
    assert tables[0]["noise"].tolist() == [decay.run(run=9).report["noise"]] * 2
    assert tables[0].equals(tables[1]) and tables[0].equals(tables[2])


def test_only_structural_values_compile_again(monkeypatch):
    made, original = [], native.Kernel.__init__
    monkeypatch.setattr(native.Kernel, "__init__", lambda *args: made.append(original(*args)))
    inertia = {"uniform": [np.eye(3) * 5, np.eye(3) * 6 + 0.1]}
    vary = {"pid.period": [0.1, 0.2], "rov.inertia": inertia, "rov.mass": {"normal": [110, 5]}, "kp": [300, 400]}
    diagram = load("depth_hold", {"time.stop": 5, "time.solver": "rk4"})  # `auto` may add kernels as it goes
    study = diagram.batch(5, vary, seed=1)
    assert len(made) == 2
    for row in (0, 19):
        assert diagram.run(study.parameters(row)).report["final_depth"] == study.table["final_depth"][row]


def test_any_number_of_workers_gives_one_table_and_any_row_repeats_alone(repository):
    diagram = load(repository / "benchmarks" / "rov_sensors.yaml", {"time.stop": 5})
    one, two = (diagram.batch(37, {"speed": {"uniform": [0, 0.5]}}, seed=7, workers=count) for count in (1, 2))
    assert one.table.equals(two.table)
    for row in (0, 18, 36):
        alone = diagram.run({"speed": one.table["speed"][row]}, seed=7, run=row).report
        assert alone["position"].tolist() == one.table.filter(like="position").loc[row].tolist()


def test_failed_rows_leave_the_others_alone(decay):
    study = decay.batch(cases={"rate": [1, -1e6, 2, 3, 4], "noise.std": [1, 1, -1, 1, 1]}, record=True)
    assert study.table["status"].tolist() == ["ok", "failed", "failed", "ok", "ok"]
    np.testing.assert_allclose(study.table["x[0]"], np.exp([-1, np.nan, np.nan, -3, -4]), rtol=1e-7)
    assert "x: its state became" in study.failures[1] and "std must be at least 0" in study.failures[2]
    time, values = study.stack("x")
    assert np.isfinite(values[:, :, 0]).sum(axis=1).tolist() == [11, 1, 0, 11, 11]  # exp(1e5) overflows
    np.testing.assert_allclose(values[3, :, 1], 2 * np.exp(-3 * time), rtol=1e-7)


def test_percentiles_worst_runs_and_envelope(decay):
    study = decay.batch(vary={"start[0]": {"linspace": [0, 100, 101]}}, parameters={"rate": 0}, record=["x"])
    assert study.percentiles().loc["x[0]"].tolist() == pytest.approx([0, 5, 50, 95, 100])
    assert (study.worst(2, "x[0]").index.tolist(), study.worst(1, "-x[0]").index.tolist()) == ([100, 99], [0])
    assert [trace.values[-1, 0] for trace in study.envelope("x")] == pytest.approx([5, 50, 95])


def test_plain_python_blocks_run_in_processes(with_python):
    one, two = (with_python.batch(vary={"k": range(9)}, workers=count).table for count in (1, 2))
    assert one.equals(two)
    assert two["y"].tolist() == [100 + 10 * k for k in range(9)]


def test_a_script_needs_no_main_guard(with_python, write):
    script = f"""
        from seablocks.runner import load
        print(load({str(with_python.file)!r}).batch(vary={{"k": [1, 2, 3]}}, workers=2).table["y"].sum())
    """
    assert subprocess.check_output([sys.executable, write("script.py", script)], text=True, timeout=120) == "360.0\n"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("vary:\n  rat: [1, 2]", "Did you mean 'rate'?"),
        (
            "vary:\n  rate: {unifrom: [1, 2]}",
            "study.yaml:3: vary.rate: there is no distribution 'unifrom'. Did you mean",
        ),
        ("vary:\n  rate: {normal: [1]}", "normal takes [mean, std]"),
        ("vary:\n  rate: {uniform: [2, 1]}", "low must not be above high"),
        ("vary:\n  rate: 3", "give a list"),
        ("vary:\n  time.solver: [rk4, rk5]", "no solver 'rk5'"),
        ("runs: 0", "study.yaml:2: runs must be"),
        ("runs: 1e12", "the limit is"),
        ("run: 5", "Did you mean 'runs'?"),
        ("cases: gone.csv", "study.yaml:2"),
        ("record: [y]", "no block 'y'"),
        ("worst: y", "study.yaml:2"),
    ],
)
def test_a_mistake_in_a_study_file_is_refused_before_anything_is_written(settings, words, decay, write, tmp_path):
    from seablocks.runner.studies.batch import run_study
    from seablocks.runner.studies.study_file import read_study

    with pytest.raises(DiagramError) as caught:
        diagram, design, _ = read_study(write("study.yaml", f"diagram: case.yaml\n{settings}"))
        run_study(diagram, design, tmp_path / "out", 1, None, None)
    assert words in str(caught.value)
    assert not (tmp_path / "out").exists()


def test_the_command_prints_commands_that_repeat_the_worst_runs(decay, command, write, tmp_path):
    write(
        "study.yaml",
        "diagram: case.yaml\nruns: 9\nseed: 3\nworst: noise\nrecord: true\nvary: {start: {normal: [[0, 0], 1]}}",
    )
    done = command("batch", "study.yaml", "-o", "out", "--workers", 2, "--plot", "out/figure.png")
    worst = pd.read_parquet(tmp_path / "out" / "table.parquet").sort_values("noise").iloc[-1]
    repeat = next(line for line in done.stdout.splitlines() if "seablocks run" in line)
    printed = command(*shlex.split(repeat)[1:]).stdout.replace("[", "").replace(",", "").split()
    assert [float(printed[1]), float(printed[-1])] == pytest.approx([worst["x[0]"], worst["noise"]], abs=1e-9)
    assert (tmp_path / "out" / "figure.png").stat().st_size > 10_000


def test_a_distribution_sees_the_parameters_that_the_study_sets(decay):
    study = decay.batch(vary={"start[0]": {"linspace": ["rate", "2 * rate", 2]}}, parameters={"rate": 3})
    assert study.table["start[0]"].tolist() == [3, 6]


def test_a_diagram_is_not_taken_for_a_study(decay):
    with pytest.raises(DiagramError, match=r"a diagram, not a study.*`diagram: case\.yaml`"):
        read_study(decay.file)

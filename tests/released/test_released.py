"""What each release wrote still opens whole. Expected values are read with pandas, or came from the release."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal

from seablocks.runner import Builder, UsageError, load, load_result, load_study

RELEASE = Path(__file__).with_name("30ee586")
STUDY = {"runs": 8, "seed": 7, "vary": {"depth": {"uniform": [2, 20]}}, "record": ["pid"]}


@pytest.fixture
def samples():
    return pd.read_csv(RELEASE / "result.csv")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "release")


def test_the_diagram_gives_the_same_run(samples):
    diagram = load(RELEASE / "dive.yaml")
    assert_allclose(diagram.run({"time.solver": "rk4"}).table(), samples, rtol=1e-9, atol=1e-12)
    assert_allclose(diagram.run().table(), samples, rtol=1e-4, atol=1e-5)  # the difference is RK4's own error


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npz", "mat"])
def test_a_result_holds_its_samples(suffix, samples):
    table = load_result(RELEASE / f"result.{suffix}").table()
    assert list(table) == list(samples)
    assert_allclose(table, samples, rtol=1e-10)


@pytest.mark.parametrize("suffix", ["parquet", "npz", "mat"])
def test_a_result_holds_its_description(suffix):
    result = load_result(RELEASE / f"result.{suffix}")
    position, pid, made = result["rov.position"], result["pid.out"], result.provenance
    assert (result.report, result.status, result.end_time) == ({"final_depth": 1.4716312004348502}, "ok", 5)
    assert (position.unit, position.components, position.held) == ("m", ("north", "east", "down"), False)
    assert (position.values.shape, pid.values.shape, pid.held) == ((101, 3), (51,), True)
    assert (made.title, made.step, made.parameters, made.version) == (
        "A noisy dive",
        0.05,
        {"depth": 5, "kp": 400},
        "0.1.0",
    )
    assert made.sources == {"dive.yaml": (RELEASE / "dive.yaml").read_text(encoding="utf-8")}


def test_the_study_holds_its_table_and_trajectories():
    study, table = load_study(RELEASE / "study"), pd.read_parquet(RELEASE / "study/table.parquet")
    assert study.table.equals(table) and (study.title, study.seed, study.failures) == ("A noisy dive", 7, {})
    stored = pd.read_parquet(RELEASE / "study/trajectories/pid").pivot(index="row", columns="time", values="value")
    assert stored.shape == (8, 51)
    assert_array_equal(study.stack("pid")[1], stored)
    assert study.parameters(3) == {"depth": table["depth"][3]} and "8 runs, 0 failed" in study.summary()


def test_the_study_resumes_where_its_runs_repeat(copy, command):
    (copy / "study/parts/000000004.parquet").unlink()
    done = command("batch", copy / "study.yaml", "-o", copy / "study")
    assert done.returncode == 0, done.stderr
    study, released = load_study(copy / "study"), load_study(RELEASE / "study")
    assert_allclose(study.table["final_depth"], released.table["final_depth"], rtol=1e-10)
    assert_allclose(study.stack("pid")[1], released.stack("pid")[1], rtol=1e-9)


def test_the_study_is_refused_where_its_runs_do_not_repeat(copy):
    part = pd.read_parquet(copy / "study/parts/000000004.parquet")
    part["report.final_depth"] *= 1.01
    part.to_parquet(copy / "study/parts/000000004.parquet")
    with pytest.raises(UsageError, match="other results"):
        load(copy / "dive.yaml").batch(**STUDY, folder=copy / "study")


def test_the_study_is_refused_after_its_diagram_changes(copy):
    (copy / "dive.yaml").write_text((copy / "dive.yaml").read_text().replace("kp: 400", "kp: 300"))
    with pytest.raises(UsageError, match="other diagram files"):
        load(copy / "dive.yaml").batch(**STUDY, folder=copy / "study")


def test_the_weights_give_the_same_estimate():
    diagram = Builder(step=1, stop=5, report={"velocity": "net"})
    diagram.connect(
        diagram.add("beams", "Constant", value=[0.5, -0.45, -0.4, 0.55]),
        diagram.add("pings", "ZeroOrderHold", period=1),
    )
    diagram.connect("pings", diagram.add("net", "SNMNN", version=2, weights=RELEASE / "weights.safetensors").beams)
    assert_allclose(
        diagram.build().run().report["velocity"],
        [1.9592566719203819, -0.08323747011120085, 0.026166568613928493],
        rtol=1e-9,
    )


def test_filters_go_on_from_the_states_that_the_release_gave():
    report = load(RELEASE / "filters.yaml").run().report
    for name, expected in yaml.safe_load((RELEASE / "filters_report.yaml").read_text()).items():
        assert_allclose(report[name], expected, atol=1e-11, err_msg=name)


@pytest.mark.parametrize("copies", [0, 2, 9])
def test_filters_go_on_from_the_states_that_a_simulation_gives(diagram_from, copies):
    text = f"""
        time: {{step: 0.01, stop: 0.5}}
        blocks: {{u: {{type: Step}}, f: {{type: LowPass, cutoff: 1, copies: {copies}}}}}
        connections: [u -> f]
        report: {{y: f}}
    """
    diagram = diagram_from(text) if copies else load(RELEASE / "filters.yaml")
    simulation = diagram.start()
    simulation.advance(0.2)
    starts = {f"{path}.initial_state": state for path, state in simulation.state.items()}
    resumed, whole = diagram.run(starts | {"time.stop": 0.3}).report, diagram.run().report
    assert_allclose([*resumed.values()], [*whole.values()], rtol=1e-6)

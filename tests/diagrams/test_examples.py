import runpy
import shlex
import sys

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from seablocks.runner import UsageError, load
from seablocks.runner.cli import main
from seablocks.runner.examples import TEACHING, copy_example, examples, summary


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """Run a command in this process, in the test's folder, and give its status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def call(line):
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    return call


def test_the_spring_follows_its_closed_form():
    trace = load("mass_spring_damper").run()["position"]
    t, omega = np.maximum(trace.time - 1, 0), np.sqrt(4 - 0.4**2)
    wanted = 0.5 * (1 - np.exp(-0.4 * t) * (np.cos(omega * t) + 0.4 / omega * np.sin(omega * t)))
    np.testing.assert_allclose(trace.values, wanted, atol=1e-8)


def test_van_der_pol_agrees_with_scipy():
    solution = solve_ivp(lambda t, s: [s[1], (1 - s[0] ** 2) * s[1] - s[0]], (0, 40), [0.1, 0], rtol=1e-10, atol=1e-12)
    np.testing.assert_allclose(list(load("van_der_pol").run().report.values()), solution.y[:, -1], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("dc_motor", {"final_speed": 200}),
        ("cart_pole", {"position": 1, "angle": 0}),
        ("own_block", {"level": (0.04 / 0.01) ** 2 / (2 * 9.81)}),
        ("subsystem", {"fast": np.pi / 2, "slow": 0.5 * 1.5}),
    ],
)
def test_an_example_ends_where_it_should(name, wanted):
    report = load(name).run().report
    assert {key: report[key] for key in wanted} == pytest.approx(wanted, rel=1e-3, abs=1e-4)


def test_the_script_runs_and_what_it_saves_loads(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(TEACHING / "script.py"))
    assert f"Cruising takes {50 * 25} N" in capsys.readouterr().out
    assert load("cruise_control.yaml").run().report["speed"] == pytest.approx(25, abs=0.1)


@pytest.mark.parametrize("file", [*sorted(TEACHING.glob("*.yaml")), examples()["study"]], ids=lambda file: file.stem)
def test_the_commands_that_an_example_suggests_work_on_its_copy(file, call):
    assert call(f"seablocks examples {file.stem}")[0] == 0
    lines = [
        line[line.index("seablocks") :] for line in file.read_text().splitlines() if line[:1] == "#" and " --" in line
    ]
    assert lines
    for line in lines:
        status, printed = call(line)
        assert status == 0, printed


@pytest.mark.parametrize(
    ("name", "swap"), [("rov_survey", {"estimator": "BeamKalman"}), ("rov_straight", {"controller": "ANFIS"})]
)
def test_a_copy_brings_the_parts_that_can_be_swapped_in(name, swap, tmp_path):
    diagram = load(copy_example(name, tmp_path)[0], swap)
    assert all(file.is_relative_to(tmp_path) for file in diagram.files if file.suffix == ".yaml")


def test_the_ball_rests_when_its_bounces_add_up():
    result = load(TEACHING / "bouncing_ball.yaml").run()
    height, rest = result["ball.height"], np.sqrt(2 * 10 / 9.81) * 1.8 / 0.2
    assert height.time[height.values > 1e-9][-1] == pytest.approx(rest, abs=0.01)


def test_the_converter_puts_out_its_share_of_the_supply():
    report = load(TEACHING / "buck_converter.yaml").run().report
    assert (report["voltage"], report["duty"]) == pytest.approx((5, 5 / 12), abs=2e-3)


def test_the_clutch_locks_and_keeps_the_momentum():
    """They meet when 20 - 10 t = 25 t, and an overload tears them apart again."""
    result = load(TEACHING / "clutch.yaml").run()
    locked, time = result["clutch.locked"].values, result["clutch.locked"].time
    assert time[locked == 1][[0, -1]] == pytest.approx([0.58, 1.99], abs=1e-9)
    assert result["clutch.speed2"].values[150] == pytest.approx(20 / 1.4)
    assert result.report == pytest.approx({"engine": 20 / 1.4 - 10, "load": 20 / 1.4 - 37.5})


def test_every_example_is_listed(call):
    printed = call("seablocks examples")[1]
    assert all(name in printed and summary(file) for name, file in examples().items())


def test_new_makes_a_diagram_that_runs_and_never_overwrites(call, tmp_path):
    assert call("seablocks new work/mine")[0] == 0
    assert "final_position" in call("seablocks run work/mine.yaml")[1]
    (tmp_path / "work/mine.yaml").write_text("my work")
    status, printed = call("seablocks new work/mine.yaml")
    assert status == 2 and "already exists" in printed
    assert (tmp_path / "work/mine.yaml").read_text() == "my work"


def test_a_part_is_shared_unless_it_has_been_changed(tmp_path):
    copy_example("own_block", tmp_path)
    assert copy_example("own_block", tmp_path, "second") == [tmp_path / "second.yaml"]
    (tmp_path / "tank.py").write_text("my work")
    with pytest.raises(UsageError, match="Nothing was written"):
        copy_example("own_block", tmp_path, "third")
    assert not (tmp_path / "third.yaml").exists()


def test_a_bundled_study_runs_by_its_name_and_plots_into_its_new_folder(call, tmp_path):
    line = "seablocks batch ins_outage --set time.stop=0.5 --workers 1 -o runs --plot runs/spread"
    status, printed = call(line + ".txt")
    assert (status, "must end in" in printed, (tmp_path / "runs").exists()) == (2, True, False)
    status, printed = call("seablocks batch study --set time.stop=0.01 --workers 1 -o runs --plot runs/spread.svg")
    assert (status, "600 runs, 0 failed" in printed, (tmp_path / "runs/spread.svg").exists()) == (0, True, True)
    assert "Did you mean 'rov_mission'" in call("seablocks sensitivity rov_misson")[1]
    assert call("seablocks sensitivity study --runs 4")[1].startswith("--runs: runs must be")


def test_the_help_gives_each_command_a_whole_line(call, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, printed = call("seablocks -h")
    assert status == 0 and "  linearize  " in printed
    assert [line for line in printed.partition("Commands:")[2].splitlines() if line.endswith("...")] == []

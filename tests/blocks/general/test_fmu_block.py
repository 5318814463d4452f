"""FMUs from another tool and from our own export, against FMPy's own runs and against known solutions."""

import shutil
import subprocess
import sys
from textwrap import dedent

import numpy as np
import pytest

from seablocks.runner import DiagramError, SimulationError, load

fmpy = pytest.importorskip("fmpy")

TANK = """
    from pythonfmu import Boolean, Fmi2Causality as Is, Fmi2Slave, Fmi2Variability as Varies, Integer, Real

    class Tank(Fmi2Slave):
        def __init__(self, **options):
            super().__init__(**options)
            self.x, self.open, self.leak, self.level, self.steps, self.clock = 0.0, True, 0.5, 1.0, 0, 0.0
            self.register_variable(Real("x", causality=Is.input))
            self.register_variable(Boolean("open", causality=Is.input, variability=Varies.discrete))
            self.register_variable(Real("leak", causality=Is.parameter, variability=Varies.tunable))
            self.register_variable(Real("level", causality=Is.output))
            self.register_variable(Integer("steps", causality=Is.output, variability=Varies.discrete))
            self.register_variable(Real("der(a.b)", causality=Is.output, getter=lambda: self.clock))

        def do_step(self, time, step):
            self.level += step * (self.x * self.open - self.leak * self.level)
            self.steps, self.clock = self.steps + 1, time + step
            return self.level < 100
"""
WITH_TANK = """
    python: [Tank.fmu]
    time: {step: 0.125, stop: 4}
    parameters: {leak: 0.3}
    blocks:
      flow: {type: Sine, frequency: 0.2}
      tank: {type: FMU, file: Tank.fmu, period: 0.25, start: {leak: leak}}
    connections: [flow -> tank.x_]
    report: {level: tank.level}
"""
PLANT = """
    inputs: [force]
    outputs: {speed: mass.speed}
    parameters: {drag: [2, 1]}
    blocks:
      mass: {type: ODE, inputs: [force], equations: {speed': force - drag * speed}}
      slow: {type: Expression, inputs: [speed], value: "speed[0] < 100"}
      check: {type: Assertion, message: too fast}
    connections: [force -> mass, mass -> slow, slow -> check]
"""
LOOP = """
    time: {{step: 0.1, stop: 3}}
    parameters: {{goal: 4}}
    blocks:
      push: {{type: Expression, inputs: [speed], value: "3 * ([goal, 1] - speed)"}}
      hold: {{type: ZeroOrderHold}}
      plant: {}
    connections: [plant -> push, push -> hold, hold -> plant]
    report: {{speed: plant}}
"""


@pytest.fixture(scope="module")
def built_tank(tmp_path_factory):
    pytest.importorskip("pythonfmu")
    folder = tmp_path_factory.mktemp("tank")
    (folder / "tank_model.py").write_text(dedent(TANK))
    subprocess.run([sys.executable, "-m", "pythonfmu", "build", "-f", "tank_model.py"], cwd=folder, check=True)
    return folder / "Tank.fmu"


@pytest.fixture
def tank(built_tank, tmp_path):
    return str(shutil.copy(built_tank, tmp_path))


def test_another_tools_fmu_gives_what_it_gives_in_fmpy(tank, diagram_from):
    diagram, time = diagram_from(WITH_TANK), np.arange(17) * 0.25
    flow = np.rec.fromarrays([time, np.sin(2 * np.pi * 0.2 * time)], names="time,x")
    wanted = fmpy.simulate_fmu(tank, stop_time=4, output_interval=0.25, input=flow, start_values={"leak": 0.3})
    for result in (diagram.run(), diagram.run()):  # each from a fresh instance
        for port, name in (("level", "level"), ("steps", "steps"), ("der_a_b", "der(a.b)")):
            np.testing.assert_allclose(result[f"tank.{port}"].values, wanted[name], rtol=1e-12)
    simulation = diagram.start()
    simulation.advance(1)
    assert simulation["tank.level"] == pytest.approx(wanted["level"][4], rel=1e-12)


@pytest.mark.parametrize("workers", [1, 2])
def test_in_a_study_an_error_fails_only_its_own_run(workers, tank, diagram_from):
    diagram = diagram_from(WITH_TANK)
    table = diagram.batch(vary={"leak": [0.1, -4, 0.7]}, workers=workers).table
    assert table["level"][[0, 2]].tolist() == [diagram.run({"leak": leak}).report["level"] for leak in (0.1, 0.7)]
    assert table["status"].tolist() == ["ok", "failed", "ok"]
    with pytest.raises(SimulationError, match=r"tank: at t = 1.5 s, Tank.fmu: fmi2DoStep failed"):
        diagram.run({"leak": -4})


@pytest.mark.parametrize("version", [2, 3])
def test_our_own_fmu_closes_a_loop_as_its_subsystem_does(version, diagram_from, tmp_path):
    pytest.importorskip("ziglang")
    original = diagram_from(LOOP.format("{type: plant.yaml}"), {"plant.yaml": PLANT})
    here = {"linux": "linux", "win32": "windows", "darwin": "macos"}[sys.platform]
    original.export(tmp_path / "plant.fmu", "plant", fmi=version, platforms=[here])
    imported = diagram_from(LOOP.format("{type: FMU, file: plant.fmu}") + "    python: [plant.fmu]")
    found, wanted = imported.run({"plant.start.drag": [5, 0.5]}), original.run({"plant.drag": [5, 0.5]})
    np.testing.assert_allclose(found["plant"].values, wanted["plant"].values, rtol=1e-9)
    with pytest.raises(SimulationError, match=r"plant: at t = .* It says: plant.check: too fast"):
        imported.run({"goal": 1000})
    with pytest.raises(DiagramError, match="plant: it runs as plain Python"):
        imported.export(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("python: [Tank.fmu]", "", "case.yaml:6: tank: Tank.fmu is native code"),
        ("file: Tank.fmu", "file: other.fmu", "other.fmu is native code"),
        ("Tank.fmu", "none.fmu", "there is no file"),
        ("Tank.fmu", "other.fmu", "other.fmu cannot be read as an FMU"),
        ("{leak: leak}", "{leek: 1}", "no start value 'leek'. Did you mean 'leak'"),
        ("{leak: leak}", "{leak: [1, 2]}", "start.leak needs 1"),
        ("{leak: leak}", "{open: nan}", "open is of the type Boolean"),
    ],
)
def test_refusals(old, new, words, tank, refusal):
    assert words in refusal(WITH_TANK.replace(old, new) if new else "#" + dedent(WITH_TANK)[1:], {"other.fmu": "text"})


def test_an_override_cannot_name_a_file_that_is_not_listed(tank, write, tmp_path):
    shutil.copy(tank, tmp_path / "other.fmu")
    with pytest.raises(DiagramError, match="native code"):
        load(write("case.yaml", WITH_TANK), {"tank.file": "other.fmu"})


@pytest.mark.skipif(not shutil.which("omc"), reason="it needs OpenModelica's compiler, omc")
def test_an_fmu_from_openmodelica_gives_what_it_gives_in_fmpy(diagram_from, write, tmp_path):
    model = """
        model Spring
          parameter Real k = 2;
          input Real force;
          output Real x[2](each start = 1, each fixed = true);
        equation
          der(x) = {x[2], force - k * x[1] - 0.5 * x[2]};
        end Spring;
    """
    write("Spring.mo", model)
    write("build.mos", 'loadFile("Spring.mo"); buildModelFMU(Spring, "2.0", "cs"); getErrorString();')
    subprocess.run(["omc", "build.mos"], cwd=tmp_path, check=True)
    text = """
        python: [Spring.fmu]
        time: {step: 0.0625, stop: 4}
        blocks:
          push: {type: Sine, frequency: 0.2}
          spring: {type: FMU, file: Spring.fmu, start: {k: 3}}
        connections: [push -> spring]
    """
    time = np.arange(65) * 0.0625
    push = np.rec.fromarrays([time, np.sin(2 * np.pi * 0.2 * time)], names="time,force")
    options = {"stop_time": 4, "output_interval": 0.0625, "input": push, "start_values": {"k": 3}}
    wanted = fmpy.simulate_fmu(str(tmp_path / "Spring.fmu"), **options)
    found = diagram_from(text).run()["spring.x"].values
    np.testing.assert_allclose(found, np.stack([wanted["x[1]"], wanted["x[2]"]], axis=1), rtol=1e-12)

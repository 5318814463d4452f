"""FMPy finds nothing wrong with an exported FMU, and simulates it to the simulator's own numbers."""

import struct
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pytest

from seablocks.runner import UsageError, load

fmpy = pytest.importorskip("fmpy")
pytest.importorskip("ziglang")
from fmpy.validation import validate_fmu  # noqa: E402

HERE = [{"linux": "linux", "win32": "windows", "darwin": "macos"}[sys.platform]]
PLANT = """
    inputs: [force, time]
    outputs: {speed: mass.speed, force: force}
    parameters: {drag: 2, first: [1, -1], most: 100}
    blocks:
      mass: {type: ODE, inputs: [force], equations: {speed': force - drag * speed}, initial: {speed: first}}
      slow: {type: Expression, inputs: [speed], value: "speed[0] < most"}
      check: {type: Assertion, message: "100% too fast"}
      end: {type: Stop}
      limit: {type: Saturation, lower: 0, upper: most}
    connections: [force -> mass, mass -> slow, slow -> check, time -> end, time -> limit]
"""
WHOLE = """
    time: {step: 0.01, stop: 2, solver: rk4}
    blocks:
      push: {type: Constant, value: [4, 6]}
      never: {type: Constant, value: 0}
      plant: {type: plant.yaml}
    connections: [push -> plant.force, never -> plant.time]
"""


@pytest.fixture(scope="module", params=[3, 2])
def plant(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fmu")
    for name, text in (("plant.yaml", PLANT), ("whole.yaml", WHOLE)):
        (folder / name).write_text(text)
    (file,) = load(folder / "whole.yaml").export(folder / "plant.fmu", "plant", fmi=request.param, platforms=HERE)
    return str(file)


class Driven:
    """An instance whose variables go by name, whole, in either version."""

    def __init__(self, file, folder):
        self.description, self.messages = fmpy.read_model_description(file), []
        self.is_new = self.description.fmiVersion == "3.0"
        self._log = lambda *words: self.messages.append(words[-1].decode())
        self.fmu = fmpy.instantiate_fmu(fmpy.extract(file, folder), self.description, logger=self._log)

    def references(self, name):
        return [each.valueReference for each in self.description.modelVariables if each.name.split("[")[0] == name]

    def set(self, **values):
        for name, value in values.items():
            (self.fmu.setFloat64 if self.is_new else self.fmu.setReal)(self.references(name), np.ravel(value).tolist())

    def speed(self):
        references = self.references("speed")
        return self.fmu.getFloat64(references, 2) if self.is_new else self.fmu.getReal(references)

    def start(self, **values):
        self.set(**values)
        if not self.is_new:
            self.fmu.setupExperiment(startTime=0)
        self.fmu.enterInitializationMode()
        self.fmu.exitInitializationMode()
        return self


def speed_at(t, force=(4, 6), drag=2, first=(1, -1)):
    return pytest.approx(np.divide(force, drag) + (first - np.divide(force, drag)) * np.exp(-drag * t), abs=1e-7)


@pytest.mark.parametrize("version", [3, 2])
def test_a_noisy_vehicle_with_other_start_values(version, tmp_path):
    diagram = load("rov_survey", {"time.stop": 20})
    (file,) = diagram.export(tmp_path / "survey.fmu", fmi=version, platforms=HERE)
    assert validate_fmu(str(file)) == []
    for start in ({}, {"current": 0.4, "failed_thruster": 2, "fails_at": 5}):
        last, report = (
            fmpy.simulate_fmu(str(file), start_values=start, output_interval=0.5)[-1],
            diagram.run(start).report,
        )
        assert {name: last[name] for name in report} == pytest.approx(report, rel=1e-9)


def test_names_and_sources(plant, tmp_path):
    assert validate_fmu(plant) == []
    description = fmpy.read_model_description(plant)
    names = {(each.name.split("[")[0], each.causality) for each in description.modelVariables}
    assert names >= {("force", "input"), ("time_input", "input"), ("first", "parameter"), ("force_output", "output")}
    fmpy.extract(plant, tmp_path)
    strict = ["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wno-strict-prototypes", "-fsyntax-only"]
    subprocess.run([*strict, f"-I{fmpy.__path__[0]}/c-code", *tmp_path.glob("sources/*.c")], check=True)


def test_two_instances_at_once_a_reset_and_a_saved_state(plant, tmp_path):
    first = Driven(plant, tmp_path).start(force=[4, 6])
    second = Driven.__new__(Driven)
    vars(second).update(vars(first), fmu=fmpy.instantiate_fmu(str(tmp_path), first.description))
    second.start(force=[1, 0], drag=0.5, first=[3, 5])
    for index in range(40):  # steps that are no multiple of the diagram's
        first.fmu.doStep(index * 0.025, 0.025)
        second.fmu.doStep(index * 0.05, 0.05)
    assert first.speed() == speed_at(1)
    assert second.speed() == speed_at(2, (1, 0), 0.5, (3, 5))
    second.fmu.reset()
    second.start(force=[4, 6])
    assert second.speed() == [1, -1]
    saved = (second.fmu.getFMUState if second.is_new else second.fmu.getFMUstate)()
    second.fmu.doStep(0, 7)
    (second.fmu.setFMUState if second.is_new else second.fmu.setFMUstate)(saved)
    second.fmu.doStep(0, 1)
    assert second.speed() == first.speed()
    reached = first.speed()
    first.set(drag=1)
    first.fmu.doStep(1, 1)
    assert first.speed() == speed_at(1, drag=1, first=reached)


def test_failures_are_logged_by_name_and_a_stop_ends_the_run(plant, tmp_path):
    driven = Driven(plant, tmp_path)
    with pytest.raises(Exception, match="ExitInitializationMode"):
        driven.start(most=-1)
    driven.fmu.reset()
    with pytest.raises(Exception, match="DoStep"):
        driven.start(force=[400, 0]).fmu.doStep(0, 1)
    assert ["limits" in driven.messages[0], driven.messages[1]] == [True, "plant.check: 100% too fast"]
    inputs = np.array([(0, 0), (0.5, 0), (0.5, 1), (2, 1)], dtype=[("time", float), ("time_input", float)])
    assert fmpy.simulate_fmu(plant, input=inputs)["time"][-1] == pytest.approx(0.5, abs=0.011)


@pytest.mark.parametrize("version", [3, 2])
def test_the_command_builds_for_every_platform(version, command, write, tmp_path):
    write("odd.yaml", 'title: "a <b> \\x01"\ntime: {step: 1, stop: 1}\nblocks: {é: {type: Clock}}\nreport: {深 さ: é}')
    done = command("export", "odd.yaml", "-o", "my model.fmu", "--fmi", version)
    assert done.returncode == 0, done.stderr
    assert validate_fmu(str(tmp_path / "my model.fmu")) == []
    archive = ZipFile(tmp_path / "my model.fmu")
    binaries = {name.split("/")[1]: archive.read(name) for name in archive.namelist() if name.startswith("binaries/")}
    elf, windows, mach = b"\x7fE", b"MZ", b"\xcf\xfa"
    assert {folder: content[:2] for folder, content in binaries.items()} == {
        3: {"x86_64-linux": elf, "aarch64-linux": elf, "x86_64-windows": windows}
        | {"x86_64-darwin": mach, "aarch64-darwin": mach},
        2: {"linux64": elf, "win64": windows, "darwin64": b"\xca\xfe"},
    }[version]
    assert all(f"fmi{version}DoStep".encode() in content for content in binaries.values())
    if version == 2:
        offsets = [struct.unpack_from(">I", binaries["darwin64"], 16 + 20 * index)[0] for index in range(2)]
        assert [binaries["darwin64"][at : at + 2] for at in offsets] == [mach, mach]


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.fmu", {"fmi": 1}, "2 or 3"),
        ("a.fmu", {"platforms": ["mac"]}, "macos"),
        ("a.fmu", {"float32": True}, "float64"),
        ("a", {"fmi": 2}, "ends in .fmu"),
        ("nowhere/a.fmu", {}, "no folder"),
    ],
)
def test_refusals(name, options, words, tmp_path):
    with pytest.raises(UsageError, match=words):
        load("depth_hold").export(tmp_path / name, **options)


CELL = """
    inputs: [u, on]
    outputs: {P: sum, mode: mode.state}
    parameters: {gain: 1}
    blocks:
      gate: {type: Enable, states: reset, outputs: reset}
      mode:
        type: StateMachine
        inputs: [u]
        outputs: {y: [0, 0]}
        states:
          follow: {set: {y: "[u, gain]"}, to: {keep: "lasted(u > 0, 0.2)"}}
          keep: {enter: {y: "[gain, u]"}, to: {follow: after(0.3)}}
      sum: {type: Expression, inputs: [y, last], value: "last / 2 + outer(y, [1, 2, 3])"}
      last: {type: UnitDelay}
    connections: [on -> gate, u -> mode, mode.y -> sum.y, sum -> last, last -> sum.last]
"""
BANK = """
    inputs: [u, on]
    outputs: {P: cells.P}
    parameters: {k: 2}
    blocks: {cells: {type: cell.yaml, copies: 2, gain: k + index}}
    connections: [u -> cells.u, on -> cells.on]
"""


def cell_by_hand(inputs, enabled, gain):
    is_keeping, age, streak, kept, total = False, 0, 0, None, 0
    for u, on in zip(inputs, enabled, strict=True):
        if not on:
            is_keeping, age, streak, total = False, 0, 0, np.zeros((2, 3))
        else:
            streak, age = (streak + 1) * (u > 0), age + 1
            if age >= 3 if is_keeping else streak >= 3:
                is_keeping, age, kept = not is_keeping, 0, [gain, u]
            total = total / 2 + np.outer(kept if is_keeping else [u, gain], [1, 2, 3])
        yield total


def test_copies_of_a_gated_state_machine_with_matrices(diagram_from, tmp_path):
    text = """
        time: {step: 0.1, stop: 1}
        blocks: {u: {type: Noise, std: 1, size: 2}, on: {type: Step}, bank: {type: bank.yaml}}
        connections: [u -> bank.u, on -> bank.on]
    """
    diagram = diagram_from(text, {"cell.yaml": CELL, "bank.yaml": BANK})
    (file,) = diagram.export(tmp_path / "bank.fmu", "bank", fmi=2, platforms=HERE)
    driven, found = Driven(str(file), tmp_path / "unpacked").start(k=5), []
    inputs, enabled = np.random.default_rng(0).normal(0.8, 1, (60, 2)), np.arange(60) % 17 < 13
    for tick, (u, on) in enumerate(zip(inputs, enabled, strict=True)):
        driven.set(u=u, on=float(on))
        found.append(driven.fmu.getReal(driven.references("P")))
        driven.fmu.doStep(tick / 10, 0.1)
    wanted = np.stack([[*cell_by_hand(inputs[:, copy], enabled, 5 + copy)] for copy in (0, 1)], axis=1)
    np.testing.assert_allclose(np.reshape(found, (60, 2, 2, 3)), wanted, rtol=1e-12)

import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from seablocks.runner.document.reference.known_types import all_types
from seablocks.runner.document.reference.schema import diagram_schema
from seablocks.runner.document.yaml_tree import parse
from seablocks.runner.locating import BUNDLED


def read(text):
    return parse(text, Path("case.yaml"), [])


TREES = {file.relative_to(BUNDLED).as_posix(): read(file.read_text("utf-8")) for file in BUNDLED.rglob("*.yaml")}


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(json.dumps(diagram_schema(all_types()), allow_nan=False))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


@pytest.mark.parametrize("name", [name for name, tree in TREES.items() if "blocks" in tree])
def test_bundled_diagrams_are_accepted(validator, name):
    validator.validate(TREES[name])


@pytest.mark.parametrize(
    "text",
    [
        "time: {step: 1 / 300, stop: .inf, solver: $solver}",
        "blocks: {a: {type: Gain, gain: [[1, 20 * deg], [k, 0]]}}",
        "blocks: {a: {type: Mux, count: n + 1}, b: {type: PID, kp: $kp, wrap: $angles, period: null}}",
        "blocks: {a: {type: $controller, anything: 1}, b: {type: parts/autopilot.yaml, kp: 3}}",
        "blocks: {a: {type: LowPass, cutoff: 2, design: $design, initial_state: [0, 1]}}",
        "blocks: {a: {type: ROV, preset: rrc_rov_ii}}",
        "blocks: {a: {type: ODE, equations: {x': [1, -x], y': 0}, initial: {x: x0}}}",
        "{python: [winch.py], blocks: {a: {type: Winch, speed: 1}}}",
        "{inputs: [u], blocks: {a: {type: Winch}}, record: }",
    ],
)
def test_accepted(validator, text):
    validator.validate(read(text))


@pytest.mark.parametrize(
    ("text", "culprit"),
    [
        ("blocks: {a: {type: PID, kp: 1, kpp: 1}}", "'kpp' was unexpected"),
        ("{python: [winch.py], blocks: {a: {type: Gain, gain: 1, gian: 1}}}", "'gian' was unexpected"),
        ("blocks: {a: {type: Gain}}", "'gain' is a required"),
        ("blocks: {a: {type: ROV, mass: 1}}", "'inertia' is a required"),
        ("blocks: {a: {type: ROV, preset: titanic}}", "titanic"),
        ("blocks: {a: {type: Gian, gain: 1}}", "Gian"),
        ("blocks: {a: {gain: 1}}", "'type' is a required"),
        ("blocks: {a: {type: LowPass, cutoff: -2}}", "-2"),
        ("blocks: {a: {type: LowPass, cutoff: 2, design: besel}}", "besel"),
        ("time: {step: 1, end: 2}", "'end' was unexpected"),
        ("conections: []", "'conections' was unexpected"),
        ("connections: [a - b]", "a - b"),
    ],
)
def test_rejected(validator, text, culprit):
    (error,) = validator.iter_errors(read(text))
    assert culprit in error.message


def test_the_command_adds_own_types_with_their_documentation(command, write, tmp_path):
    source = '''
        from pydantic import BaseModel

        from seablocks.blocks import Block

        class Drum(BaseModel, extra="forbid"):
            radius: float

        class Winch(Block):
            drums: list[Drum]
            """From the bow."""
    '''
    write("winch.py", source)
    assert command("schema", "--python", "winch.py", "-o", "schema.json").returncode == 0
    schema = json.loads((tmp_path / "schema.json").read_text())
    assert schema["definitions"]["Winch"]["properties"]["drums"]["description"] == "From the bow."
    assert Draft7Validator(schema).is_valid(read("blocks: {a: {type: Winch, drums: [{radius: 2 * r}]}}"))
    assert not Draft7Validator(schema).is_valid(read("blocks: {a: {type: Winch, drums: [{radius: 1, raduis: 2}]}}"))

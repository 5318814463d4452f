"""Each kind of mistake is reported with its file, line, cause and likely fix."""

import pytest

from seablocks.runner import DiagramError, load

TIME = "time: {step: 0.1, stop: 1}\n"
ONE = TIME + "blocks:\n  one: {type: Constant, value: [1, 2, 3]}\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["case.yaml:1", "empty"]),
        ("- a\n- b", ["not a YAML mapping"]),
        (TIME + "blocks:\n\tone: 1", ["case.yaml:3", "tabs"]),
        (ONE + "report: {z: one[2]}", ["case.yaml:4", "quotes"]),
        (ONE + "---\n" + ONE, ["case.yaml:5", "second YAML document"]),
        (ONE + "format: 2", ["case.yaml:4", "format 2", "Upgrade"]),
        (ONE + "conections: []", ["case.yaml:4", "Did you mean 'connections'?"]),
        (ONE + "seed: -1", ["case.yaml:4", "seed"]),
        (ONE + "title: !!python/name:os.system", ["case.yaml:4", "tag"]),
        ("blocks: {c: {type: Clock}}", ["time: {step"]),
        (ONE.replace("stop", "stpo"), ["case.yaml:1", "Did you mean 'stop'?"]),
        (ONE.replace("0.1", "0"), ["time.step must be a positive"]),
        (ONE.replace("stop: 1", "stop: 1, solver: rk45"), ["Did you mean 'rk4'?"]),
        (TIME, ["no blocks"]),
        (ONE + "  g: {type: gain, gain: 2}", ["case.yaml:4", "Did you mean 'Gain'?"]),
        (ONE + "  g: {gain: 2}", ["g has no type"]),
        (ONE + "  my-gain: {type: Clock}", ["case.yaml:4", "letters, digits"]),
        (ONE + "  s: {type: Sine}", ["Sine needs the parameter 'frequency'"]),
        (ONE + "  s:\n    type: Sine\n    frequency: fast", ["case.yaml:6", "s.frequency", "'fast' is not defined"]),
        (ONE + "  s: {type: Sine, frequency: 1,5}", ["decimals with a point"]),
        (ONE + "  s: {type: Sine, frequency: .nan}", ["frequency must not be NaN"]),
        (ONE + "  s: {type: Sine, frequency: true}", ["s.frequency", "not a number"]),
        (ONE + "  s: {type: Constant, value: [[1, 2], [3]]}", ["same length"]),
        (ONE + "  s: {type: Constant, value: sine(1)}", ["Did you mean 'sin'?"]),
        (ONE + "  r: {type: ROV, preset: bluerov2}", ["Did you mean 'bluerov2_heavy'?"]),
        (
            ONE + "  r: {type: ROV, mass: -1, inertia: [1, 1]}",
            ["mass must be greater than 0", "inertia must have size 3"],
        ),
        (ONE + "  l: {type: Replay, file: gone.csv, columns: v}", ["case.yaml:4", "gone.csv"]),
        (ONE + "  l: {type: Replay, file: a.csv, columns: [1.10]}", ["case.yaml:4", "Put it in quotes"]),
        (ONE + "  p: {type: gone.yaml}", ["case.yaml:4", "there is no file"]),
        (ONE + "  p: {type: case.yaml}", ["contains itself"]),
        (ONE + "  p: {type: kind}\nparameters: {kind: Clock}", ["write $kind"]),
        (ONE + "parameters: {a: 1e999}", ["case.yaml:4", "overflows"]),
        (ONE + "parameters: {a: 9 ** 9 ** 9}", ["overflows"]),
        (ONE + "parameters: {a: 1 / 0}", ["divide by zero"]),
        (ONE + "parameters: {a: b + 1, b: 2 * a}", ["circle", "a -> b -> a"]),
        (ONE + "  s: {type: Sine, frequency: f}\nparameters: {kp: 1,\n  f: 2 * kpp}", ["case.yaml:6", "'kp'?"]),
        (ONE + "connections: [one]", ["not a wire"]),
        (ONE + "  g: {type: Gain, gain: 2}\nconnections: [won -> g]", ["case.yaml:5", "Did you mean 'one'?"]),
        (ONE + "  g: {type: Gain, gain: 2}\nconnections: ['one[3] -> g']", ["case.yaml:5", "from 0 to 2"]),
        (ONE + "  g: {type: Gain, gain: 2}\nconnections: ['one -> g.in[0]']", ["Mux"]),
        (
            ONE + "  g: {type: Gain, gain: [1, 2]}\nconnections: [one -> g]",
            ["g.in (from one.out) has width 3", "gain has 2"],
        ),
        (ONE + "  p: {type: PID, kp: 1}\nconnections: [one -> p]", ["p.setpoint, p.measurement"]),
        (
            ONE + "  r: {type: ROV, preset: rrc_rov_ii}\nconnections: [one -> r.force]",
            ["r.force takes width 6", "has width 3"],
        ),
        (
            ONE + "  m: {type: Mux}\n  d: {type: UnitDelay}\nconnections: [one -> m.in1, d -> m.in2, m -> d]",
            ["keeps growing"],
        ),
        (ONE + "record: [one.output]", ["case.yaml:4", "Did you mean 'out'?"]),
        (ONE + "report: {z: 'one[7]'}", ["case.yaml:4", "selects nothing"]),
        (ONE + "python: [gone.py]", ["case.yaml:4", "gone.py"]),
        (
            ONE
            + "  d: {type: DVL, preset: a50}\n  l: {type: LeastSquares, tilt: 0.3}\nconnections: [one -> d, d -> l]",
            ["case.yaml:5", "tilt does not match", "22.5 deg"],
        ),
    ],
)
def test_one_mistake_gives_a_message_that_helps(text, words, refusal):
    message = refusal(text)
    assert [word for word in words if word not in message] == [], message


def test_all_mistakes_come_in_one_pass_and_none_twice(diagram_from):
    text = """
        time: {step: 0.1, stop: 1}
        blocks:
          wave: {type: Sine, frequency: 1, amplitud: 2}
          pick: {type: ToBody}
          clock: {type: Clock}
          hold: {type: ZeroOrderHold, period: 0.25}
          a: {type: Gain, gain: 2}
          b: {type: ZeroOrderHold}
          lonely: {type: Integrator}
          part: {type: part.yaml}
          wide: {type: Gain, gain: [1, 2]}
          after: {type: Gain, gain: [1, 2, 3]}
        connections:
          - wave[2] -> pick.vector, pick.quaternion
          - clock -> hold, wide
          - a -> b
          - b -> a
          - wide -> after
        record: [nothing, wave]
    """
    with pytest.raises(DiagramError) as caught:
        diagram_from(text, {"part.yaml": "blocks:\n  c: {type: Clok}"})
    places = [(problem.place.file.name, problem.place.line) for problem in caught.value.problems]
    assert places == [*(("case.yaml", line) for line in (3, 6, 9, 12, 16, 19)), ("part.yaml", 2)]


def test_a_wire_into_a_block_of_unknown_type_adds_no_second_mistake(refusal):
    message = refusal(TIME + "blocks: {r: {type: ROV, preset: rrc_rov_ii}, i: {type: Imu}}\nconnections: [r -> i]")
    assert ("Did you mean 'IMU'?" in message, message.count("\n")) == (True, 0)


def test_a_loop_through_a_discrete_block_is_printed_port_by_port(refusal):
    message = refusal(
        ONE + "  s: {type: Sum}\n  g: {type: RateLimiter, rising: 2}\nconnections: [one -> s.in1, s -> g, g -> s.in2]"
    )
    assert all(words in message for words in ("s.out -> g.in", "g.out -> s.in2", "UnitDelay"))


def test_an_error_in_an_own_blocks_file_names_its_line(refusal):
    assert "own.py:2: NameError" in refusal(ONE + "python: [own.py]", {"own.py": "a = 1\nb = c\n"})


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("dept", "Did you mean 'depth'?"),
        ("rov.mas", "'mass'?"),
        ("rob.mass", "'rov'?"),
        ("rov.inertia[5]", "no element"),
    ],
)
def test_a_misspelt_override_is_refused(name, words):
    with pytest.raises(DiagramError, match=words.replace("?", r"\?")):
        load("depth_hold").run({name: 1})


def test_a_missing_file_suggests_a_bundled_diagram():
    with pytest.raises(DiagramError, match="Did you mean 'depth_hold'"):
        load("depth_hlod")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("```yaml\ntitle: a\n```", "Remove the lines of ```"),
        ("title:\N{NO-BREAK SPACE}a\nseed: 1", "no-break space"),
        ("blocks:\n  c:\n    type:", "case.yaml:2: c has no type"),
        ("blocks: {c: {type: ROV, preset: [1]}}", "there is no preset"),
        ("blocks: {c: {type: UnitDelay, period: 1e-320}}\nconnections: [c -> c]\ntime: {step: 1, stop: 1}", "multiple"),
        ("parameters: {mass: 12OO}\nblocks: {c: {type: Expression, value: t / mass}}", ":1: the parameter mass is not"),
    ],
)
def test_the_message_names_the_cause(text, words, refusal):
    assert words in refusal(text)

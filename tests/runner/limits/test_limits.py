"""Past each limit a diagram is refused in words, in a process whose memory and time are capped."""

import importlib
import json
import os
import re
import subprocess
import sys

import pytest

TIME = "time: {step: 0.01, stop: 1}\n"
ONE_BLOCK = "blocks: {c: {type: Clock}}\n"
CAPPED = """
import gc, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)
from seablocks.runner import DiagramError, load
for file in sys.argv[1:]:
    gc.collect()  # each has the whole cap to itself
    try:
        load(file).run()
        print(json.dumps("it ran"), flush=True)
    except DiagramError as error:
        print(json.dumps(str(error)[:2000]), flush=True)
"""


def lines(template, count):
    return "".join(template.format(i=i, last=i - 1) + "\n" for i in range(1, count + 1))


def fed(block, source="{type: Clock}", count=1):
    blocks = f"blocks:\n  b0: {source}\n  b1: &block {block}\n" + lines("  b{i}: *block", count).partition("\n")[2]
    return blocks + "connections:\n" + lines("  - b{last} -> b{i}", count)


def vector(size):
    return f"[{', '.join(['1'] * size)}]"


def given(value, count=1):
    """Parameters made from a vector of 1,000 numbers."""
    return f"parameters:\n  v: {vector(1000)}\n" + lines(f"  p{{i}}: '{value}'", count)


def nested(leaf, depth, uses):
    """A diagram of subsystems that each use the next several times."""
    files = {f"n{i}.yaml": "blocks:\n" + lines(f"  b{{i}}: {{{{type: n{i + 1}.yaml}}}}", uses) for i in range(depth)}
    return files | {f"n{depth}.yaml": leaf, "case.yaml": TIME + "blocks: {b: {type: n0.yaml}}"}


WIDE = "{type: Noise, std: 1, size: 2000}"
ALIASES = "parameters:\n  a0: &a0 [1]\n" + lines("  a{i}: &a{i} [" + "*a{last}, " * 9 + "]", 30)
AT_ONCE = {
    "file size": (TIME + ONE_BLOCK + "#" * 20_000_000, "20 MB"),
    "brackets": (TIME + "title: " + "[" * 500 + "]" * 500, "nested more than 50"),
    "open brackets": (TIME + "title: " + "[" * 100_000, "nested more than 50|not valid YAML"),
    "aliases": (TIME + ALIASES, "3,000,000 values"),
    "long expression": (TIME + f"blocks: {{c: {{type: Constant, value: {'1+' * 5000}1}}}}", "10,000 characters"),
    "deep expression": (TIME + f"blocks: {{c: {{type: Constant, value: {'-' * 900}1}}}}", "200 deep"),
    "chain": (TIME + ONE_BLOCK + "parameters:\n" + lines("  p{last}: p{i}", 300) + "  p300: 1", "chain"),
    "deep subsystems": (nested(ONE_BLOCK, 60, 1), "nested more than 50"),
    "fan-out": (nested(ONE_BLOCK, 30, 10), "limit of 200,000 blocks"),
    "tower of powers": (TIME + "blocks: {c: {type: Constant, value: 9**9**9**9}}", "overflows"),
    "long integer": (TIME + f"blocks: {{c: {{type: Noise, std: 1, size: {'9' * 5000}}}}}", "c.size"),
    "nested diag": (TIME + ONE_BLOCK + given("[diag(diag(diag(v))), diag(v)]"), "1,000,000 numbers"),
    "doubling": (TIME + ONE_BLOCK + "parameters:\n  p0: 1\n" + lines("  p{i}: '[p{last}, p{last}]'", 40), "1,000,000"),
    "row by column": (TIME + ONE_BLOCK + given("transpose([[v]]) * diag(v)[:, :] * [[v], [v]]"), "1,000,000 numbers"),
    "outer product": (TIME + ONE_BLOCK + f"parameters: {{v: {vector(2000)}, p: 'transpose([v]) @ [v]'}}", "1,000,000"),
    "diag of a signal": (TIME + fed("{type: Expression, inputs: [u], value: 'diag(u)[0]'}", WIDE), "1,000,000"),
    "coupled copies": (
        TIME + "blocks:\n  last: {type: Mux}\n  u: {type: Clock}\n"
        f"  c: {{type: ODE, copies: 10000, inputs: [u], equations: {{x': 'sum(sin(u * {list(range(200))}))'}}}}\n"
        "connections: [u -> last.in1, 'c[:-1] -> last.in2', last -> c]",
        "c: its 10,000 copies must be compiled one by one",
    ),
    "tolerance": ("time: {step: 1, stop: 1, tolerance: 1e-14}\n" + ONE_BLOCK, "from 1e-13 to 0.01"),
    "waves": (TIME + "blocks: {c: {type: Waves, height: 1, period: 5, components: 1001}}", "components .* 1000"),
    "tether": (
        TIME + "blocks: {c: {type: Tether, length: 9, diameter: 1, mass_per_length: 1, segments: 201}}",
        "segments .* 200",
    ),
    "axes": (TIME + f"blocks: {{c: {{type: LookupND, breakpoints: {[[0, 1]] * 9}, values: [1]}}}}", "at most 8"),
    "matrix": (TIME + fed("{type: Expression, inputs: [u], value: 'outer(u[:317], u[:317])'}", WIDE), "100,000"),
    "taps": (TIME + fed(f"{{type: FIR, coefficients: {vector(50_001)}}}"), "50,000 coefficients"),
    "states": (
        TIME + "blocks:\n  c:\n    type: StateMachine\n    states:\n" + lines("      s{i}: {{}}", 1001),
        "states must have at most 1,000",
    ),
    "events": (
        TIME + f"blocks: {{c: {{type: ODE, equations: {{x': 1}}, events: [{'{when: x > 1, set: {}}, ' * 1001}]}}}}",
        "events must have at most 1,000",
    ),
    "estimated states": (
        TIME + "blocks:\n  c: {type: ExtendedKalmanFilter, equations: {z': -z}, measurements: {m: sum(z)}, R: {m: 1},"
        f" initial: {{z: {vector(101)}}}}}",
        "limit of 100 states",
    ),
    "noise": (TIME + "blocks: {c: {type: Noise, std: 1, size: 1e9}}", "100000"),
    "mux": (TIME + "blocks: {c: {type: Mux, count: 1e9}}", "100000"),
    "demux": (TIME + fed("{type: Demux, widths: [1e12]}"), "wider than the limit of 100,000"),
    "mux in a loop": (
        TIME + "blocks: {m: {type: Mux}, d: {type: UnitDelay}}\nconnections: ['d -> m.in1, m.in2', m -> d]",
        "keeps growing",
    ),
    "delay": (TIME + fed("{type: Delay, by: 1e9}"), "100,000,000 numbers"),
    "many delays": (TIME + fed("{type: Delay, by: 4e5}", count=100), "100,000,000 numbers in all"),
    "moving average": (TIME + fed("{type: MovingAverage, length: 1e12}"), "100,000,000 numbers"),
    "cost matrix": (TIME + f"blocks: {{c: {{type: LQR, A: 1, B: 1, R: 1, Q: {vector(30_000)}}}}}", "numbers in arrays"),
    "stop": ("time: {step: 0.001, stop: 1e9}\n" + ONE_BLOCK, "limit is 500,000,000"),
    "endless": ("time: {step: 0.001, stop: inf}\n" + ONE_BLOCK, "limit is 500,000,000"),
    "ticks": ("time: {step: 1e-30, stop: 1}\n" + ONE_BLOCK, "1e\\+15 steps"),
    "filled text": (
        TIME + f"parameters: {{a: {'x' * 10**5}}}\nblocks: {{c: {{type: {'$a' * 10**5}}}}}",
        "numbers in arrays",
    ),
}
TOO_LARGE = "too large for the limit of ([15],[0-9,]+ operations|250,000,000 numbers)"
PIECE_BY_PIECE = {
    "fan-out of parameters": (nested(ONE_BLOCK + "parameters:\n" + lines("  p{i}: 1", 5000), 4, 10), TOO_LARGE),
    "many matrices": (TIME + ONE_BLOCK + given("diag(v)", 10_000), TOO_LARGE),
    "wide chain": (TIME + fed("{type: Gain, gain: 2}", WIDE, 5000), TOO_LARGE),
    "long expressions": (
        TIME + fed(f"{{type: Expression, inputs: [u], value: 'max({'u*2,' * 2000}u)'}}", count=5000),
        TOO_LARGE,
    ),
    "many vehicles": (nested("blocks: {r: {type: ROV, preset: rrc_rov_ii}}", 4, 15), "limit of [0-9,]+ operations"),
    "many ports": (TIME + fed("{type: Mux, count: 100000}", count=5000), TOO_LARGE),
    "many mistakes": (
        TIME + "blocks:\n" + lines("  b{i}: {{type: Clock}}", 5000) + "connections:\n" + lines("  - x{i} -> b1", 5000),
        "there is no block 'x1'",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize("cases", [AT_ONCE, PIECE_BY_PIECE], ids=["at once", "piece by piece"])
def test_each_is_refused_in_words(cases, write):
    files = []
    for name, (texts, _) in cases.items():
        texts = texts if isinstance(texts, dict) else {"case.yaml": texts}
        files.append({file: write(f"{name}/{file}", text) for file, text in texts.items()}["case.yaml"])
    ended = subprocess.run(
        [sys.executable, "-c", CAPPED, *files],
        capture_output=True,
        text=True,
        timeout=600,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    messages = dict(zip(cases, map(json.loads, ended.stdout.splitlines()), strict=False))
    assert ended.returncode == 0, f"after {list(messages)}: {ended.stderr[-2000:]}"
    assert {name: text for name, text in messages.items() if not re.search(cases[name][1], text)} == {}


def test_the_documented_limits_are_those_of_the_code(repository):
    page = (repository / "docs/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\|[^|]+\| ([\d,]+) \|[^|]*\| `([\w/]+)\.py` `(\w+)` \|$", page, re.MULTILINE)
    assert len(rows) == page.count(".py` `") > 20
    documented = {(file, name): int(figure.replace(",", "")) for figure, file, name in rows if file[:4] != "gui/"}
    modules = {file: importlib.import_module("seablocks." + file.replace("/", ".")) for file, _ in documented}
    assert documented == {(file, name): getattr(modules[file], name) for file, name in documented}

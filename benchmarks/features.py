"""Each feature, small and large, beside a peer that does the same work: NumPy, SciPy, pandas, PyYAML or plain Python.

python benchmarks/features.py [loading | commands | stepping | sweeps | recording | large_inputs]
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import scipy.io
import scipy.signal
import yaml
from large import chain
from measuring import HERE, SEABLOCKS, in_turns, seconds

from seablocks.runner import load

Row = tuple[str, Callable[[], object], str, Callable[[], object]]
"""What is timed and the job, then the peer's name and its job."""

PYTHON_BLOCK = """
from seablocks.blocks import PythonBlock

class Smooth(PythonBlock):
    def output(self, x, u):
        return 0.9 * x + 0.1 * u

    def update(self, x, u):
        return 0.9 * x + 0.1 * u
"""


def written(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_text(text)
    return folder / name


def loading(folder: Path) -> Iterator[Row]:
    for count in (10, 3000):
        file = written(folder, f"chain{count}.yaml", chain(count))
        parse = lambda file=file: yaml.safe_load(file.read_text())  # noqa: E731
        yield f"Load and check {count:,} blocks", lambda file=file: load(file), "`yaml.safe_load`", parse
        yield f"Load, compile and run {count:,} blocks", lambda file=file: load(file).run(), "`yaml.safe_load`", parse
    lag = "{type: TransferFunction, num: [1], den: [0.1, 1]}"
    for depth in range(41):
        inner = f"{{type: level{depth + 1}.yaml}}" if depth < 40 else "{type: Gain, gain: 1}"
        text = f"inputs: [u]\noutputs: {{y: b}}\nblocks: {{a: {lag}, b: {inner}}}\nconnections: [u -> a, a -> b]"
        written(folder, f"level{depth}.yaml", text)
    start = "time: {step: 0.01, stop: 10}\nblocks:\n  b0: {type: Step}\n"
    nested = written(folder, "nested.yaml", start + "  top: {type: level0.yaml}\nconnections: [b0 -> top]")
    blocks, wires = "".join(f"  b{i + 1}: {lag}\n" for i in range(41)), [f"b{i} -> b{i + 1}" for i in range(41)]
    flat = written(folder, "flat.yaml", f"{start}{blocks}connections: {wires}")
    yield "Subsystems 40 deep", lambda: load(nested).run(), "the same, flat", lambda: load(flat).run()


def commands(_folder: Path) -> Iterator[Row]:
    def process(*words: object) -> Callable[[], object]:
        return lambda: subprocess.run([*map(str, words)], check=True, capture_output=True)

    imports = process(sys.executable, "-c", "import numpy, pydantic.main, llvmlite.binding, typer, yaml")
    for words in (("check", "depth_hold"), ("run", "depth_hold"), ("run", "rov_survey")):
        yield f"`seablocks {' '.join(words)}`", process(SEABLOCKS, *words), "importing its libraries", imports


def stepping(folder: Path) -> Iterator[Row]:
    diagram, x = load(HERE / "rov_pid.yaml"), np.zeros(13)
    simulation = diagram.start()

    def advance(read: bool, change: bool) -> None:
        for tick in range(10_000):
            simulation.advance(0.01)
            if read:
                simulation["rov.position"]
            if change:
                simulation.set("speed", tick * 1e-5)

    def euler() -> object:
        return [x + 0.01 * np.sin(x) for _ in range(10_000)]

    peer = "one NumPy Euler step each"
    yield "10,000 of `sim.advance(step)`", lambda: advance(False, False), peer, euler
    yield "... each with a read", lambda: advance(True, False), peer, euler
    yield "... each with a read and a `set`", lambda: advance(True, True), peer, euler
    survey = load("rov_survey").start()
    name, value = next((name, value) for name, value in survey.parameters.items() if isinstance(value, float))

    def steer() -> None:
        for tick in range(10_000):
            survey.advance()
            survey.set(name, value + tick * 1e-6)

    yield "... with a `set`, on `rov_survey`", steer, peer, euler
    short = load(HERE / "rov_pid.yaml", {"time.stop": 0.1})
    speeds = np.linspace(0, 1, 100_000)
    yield (
        "1,000 runs of 10 steps",
        lambda: [short.run({"speed": each}) for each in speeds[:1000]],
        "10,000 Euler steps",
        euler,
    )
    long = load(HERE / "rov_pid.yaml", {"time.stop": 10})
    yield (
        "A study of 100,000 runs of 10 steps",
        lambda: short.batch(cases={"speed": speeds}, workers=1).table,
        "1,000 runs of 1,000 steps",
        lambda: long.batch(cases={"speed": speeds[:1000]}, workers=1).table,
    )
    written(folder, "smooth.py", PYTHON_BLOCK)
    text = "python: [smooth.py]\ntime: {step: 1, stop: 50000}\n"
    text += "blocks: {c: {type: Clock}, s: {type: Smooth}}\nconnections: [c -> s]"
    python = load(written(folder, "python.yaml", text))
    yield (
        "50,000 samples of a plain-Python block",
        python.run,
        "50,000 Euler steps",
        lambda: [euler() for _ in range(5)],
    )


def sweeps(folder: Path) -> Iterator[Row]:
    """Each loads and compiles, as its peer does."""
    text = "time: {step: 0.01, stop: 10}\nblocks:\n"
    text += "  u: {type: Step}\n  error: {type: Sum, signs: +-}\n  k: {type: Gain, gain: 0.5}\n"
    text += "  late: {type: Delay, by: 0.123}\n  smooth: {type: LowPass, cutoff: 2}\n  x: {type: Integrator}\n"
    text += "connections: [u -> error.in1, x -> error.in2, error -> k, k -> late, late -> smooth, smooth -> x]\n"
    loop = written(folder, "loop.yaml", text + "report: {x: x}")

    def study(diagram: Path | str, name: str, low: float, high: float) -> Callable[[], object]:
        return lambda: load(diagram).batch(1000, {name: {"uniform": [low, high]}}, workers=1).table

    gains, peer = study(loop, "k.gain", 0.1, 1), "the same of a gain"
    yield "A study of 1,000 delays", study(loop, "late.by", 0.02, 0.5), peer, gains
    yield "... of 1,000 cutoffs", study(loop, "smooth.cutoff", 1, 3), peer, gains
    yield "... half of which the filter refuses", study(loop, "smooth.cutoff", -3, 3), peer, gains
    yield (
        "... of 1,000 `LQR` designs",
        study("cart_pole", "m", 0.1, 0.3),
        "the same of a start",
        study("cart_pole", "lean", 0.1, 0.3),
    )


def recording(folder: Path) -> Iterator[Row]:
    diagram = load(HERE / "rov_pid.yaml", {"time.record_every": 0.01, "time.stop": 1000})
    yield (
        "Recording everything, 100,000 steps",
        lambda: diagram.run(record="all"),
        "recording nothing",
        lambda: diagram.run(record=[]),
    )
    result = diagram.run(record="all")
    table = result.table()
    arrays = {f"c{index}": table[name].to_numpy() for index, name in enumerate(table)}
    peers = {
        "csv": ("pandas", table.to_csv),
        "parquet": ("pandas", table.to_parquet),
        "npz": ("`np.savez`", lambda path: np.savez(path, **arrays)),
        "mat": ("`savemat`", lambda path: scipy.io.savemat(path, arrays)),
    }
    for suffix, (name, peer) in peers.items():
        path = folder / f"out.{suffix}"
        yield (
            f"Saving that as .{suffix}",
            lambda path=path: result.save(path),
            name,
            lambda path=path, peer=peer: peer(path),
        )


def large_inputs(folder: Path) -> Iterator[Row]:
    generator, log = np.random.default_rng(0), folder / "log.csv"
    pd.DataFrame({"t": np.arange(10**6) / 100} | {name: generator.normal(size=10**6) for name in "abc"}).to_csv(
        log, index=False
    )
    text = "time: {step: 0.01, stop: 9999.99}\n"
    text += "blocks: {log: {type: Replay, file: log.csv, columns: [a, b, c]}, x: {type: Integrator}}"
    replay = written(folder, "replay.yaml", text + "\nconnections: [log -> x]")

    def afresh(log: Path, diagram: Path) -> object:
        log.touch()  # or the log would come from the cache
        return load(diagram).run()

    yield (
        "Load and run a log of a million rows",
        lambda: afresh(log, replay),
        "`pandas.read_csv`",
        lambda: pd.read_csv(log),
    )
    wide, columns = folder / "wide.csv", {f"c{n}": generator.normal(size=10_000) for n in range(100)}
    pd.DataFrame({"t": np.arange(10_000) / 100} | columns).to_csv(wide, index=False)
    blocks = "".join(f"  {name}: {{type: Replay, file: wide.csv, columns: {name}}}\n" for name in columns)
    many = written(folder, "many.yaml", "time: {step: 0.01, stop: 99.99}\nblocks:\n" + blocks)
    yield (
        "Load and run 100 Replays of one log",
        lambda: afresh(wide, many),
        "`pandas.read_csv`",
        lambda: pd.read_csv(wide),
    )
    cases, short = folder / "cases.csv", load(HERE / "rov_pid.yaml", {"time.stop": 0.1})
    pd.DataFrame({"speed": generator.random(100_000)}).to_csv(cases, index=False)
    yield (
        "A study of 100,000 short cases from a CSV file",
        lambda: short.batch(cases=cases, workers=1).table,
        "the same through `pandas.read_csv`",
        lambda: short.batch(cases=pd.read_csv(cases), workers=1).table,
    )
    a, b, c = generator.normal(size=(200, 200)) / 20 - np.eye(200), np.ones((200, 1)), np.ones((1, 200))
    plant = {"type": "StateSpace", "A": a.tolist(), "B": b.tolist(), "C": c.tolist()}
    tree = {
        "time": {"step": 0.01, "stop": 100},
        "blocks": {"u": {"type": "Step"}, "p": plant},
        "connections": ["u -> p"],
    }
    file, times = written(folder, "plant.yaml", yaml.safe_dump(tree, default_flow_style=None)), np.arange(10_001) / 100
    loaded = load(file)
    yield (
        "Load and compile a 200-state `StateSpace`",
        lambda: load(file).start(),
        "`yaml.safe_load`",
        lambda: yaml.safe_load(file.read_text()),
    )
    yield (
        "... 10,000 steps of it",
        loaded.run,
        "`lsim`, one product a step",
        lambda: scipy.signal.lsim((a, b, c, [[0]]), times * 0 + 1, times),
    )
    yield "... and its linear model", lambda: loaded.linearize("u", "p"), "loading it", lambda: load(file)


if __name__ == "__main__":
    print("| Feature | ms | Peer | Times the peer |\n|---|--:|---|--:|")
    with TemporaryDirectory() as name:
        for group in (loading, commands, stepping, sweeps, recording, large_inputs):
            for feature, job, peer_name, peer in (
                group(Path(name)) if all(word in group.__name__ for word in sys.argv[1:]) else ()
            ):
                job(), peer()
                ours, theirs = in_turns([lambda job=job: seconds(job), lambda peer=peer: seconds(peer)], 3)
                print(f"| {feature} | {ours * 1e3:,.0f} | {peer_name} | {ours / theirs:.2g} |", flush=True)

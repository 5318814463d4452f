import itertools

import numpy as np
import pytest
import yaml

from seablocks.runner import load


@pytest.fixture
def build(tmp_path):
    """Loads a diagram from its sections."""
    numbers = itertools.count()

    def build(blocks, connections=(), step=0.01, stop=1.0, **sections):
        tree = {"time": {"step": step, "stop": stop}, "blocks": blocks, "connections": list(connections), **sections}
        file = tmp_path / f"diagram{next(numbers)}.yaml"
        file.write_text(yaml.safe_dump(tree, sort_keys=False))
        return load(file)

    return build


@pytest.fixture
def source(tmp_path):
    """A block from a formula in t, from samples at every tick, or from a block as it is."""
    numbers = itertools.count()

    def source(signal, step):
        if isinstance(signal, dict):
            return signal
        if isinstance(signal, str):
            return {"type": "Expression", "value": signal}
        samples, file = np.array(signal, dtype=float), tmp_path / f"log{next(numbers)}.csv"
        names = [f"c{index}" for index in range(samples[0].size)]
        rows = np.column_stack([step * np.arange(len(samples)), samples])
        np.savetxt(file, rows, delimiter=",", header=",".join(["time", *names]), comments="")
        return {"type": "Replay", "file": file.name, "columns": names if samples.ndim == 2 else names[0]}

    return source


@pytest.fixture
def driven(build, source):
    """A diagram of one block, called `block`, and its inputs. With samples, it stops at the last of them."""

    def driven(block, u=None, step=0.01, stop=1.0, sections=None, **inputs):
        inputs |= {} if u is None else {"in": u}
        lengths = [len(each) for each in inputs.values() if not isinstance(each, str | dict)]
        blocks = {f"{port}_source": source(signal, step) for port, signal in inputs.items()}
        block = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in block.items()}
        wires = [f"{port}_source -> block.{port}" for port in inputs]
        stop = step * (lengths[0] - 1) if lengths else stop
        return build(blocks | {"block": block}, wires, step, stop, **sections or {})

    return driven


@pytest.fixture
def respond(driven):
    """The samples of one block's one output."""
    return lambda *args, **options: driven(*args, **options).run()["block"].values

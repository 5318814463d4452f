import itertools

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

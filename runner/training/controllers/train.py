"""From nothing to every controller's gains and weights."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from safetensors.numpy import save

from ....blocks.networks.safetensors_files import weights_name
from ...files import make_folder, writing
from .models import fit
from .samples import RUNS, gather
from .scenarios import CONTROLLERS
from .search import search

GENERATIONS = 50
IMITATORS = ("ANFIS", "ANN", "ANN_paper")


def train_controllers(
    folder: Path,
    say: Callable[[str], object] = print,
    generations: int = GENERATIONS,
    runs: int = RUNS,
    workers: int | None = None,
    controllers: tuple[str, ...] = CONTROLLERS,
) -> dict[str, dict[str, Any]]:
    """Search for each controller's gains, with the imitators taught by the tuned AFC, and save it all in a folder."""
    make_folder(folder)
    gains, data = {}, None
    for name in controllers:
        fixed = {}
        if name in IMITATORS:
            data = data or gather(gains.get("AFC", {}), runs, workers)
            fitted, file = fit(name, data), folder.absolute() / weights_name("rrc_rov_ii", name.lower())
            with writing(file, [file.suffix]) as temporary:
                temporary.write_bytes(save(fitted.tensors))
            shares = ", ".join(f"{100 * share:.3g}%" for share in fitted.test_mse / fitted.test_variance)
            say(f"{name}: trained in {fitted.seconds:.0f} s; test MSE by axis is {shares} of the AFC output's variance")
            fixed = {"weights": str(file)}
        gains[name], cost = search(name, generations, fixed, workers)
        say(f"{name}: the search reached a cost of {cost:.4f}")
    with writing(folder / "gains.yaml", [".yaml"]) as temporary:
        temporary.write_text(yaml.safe_dump(gains, sort_keys=False, default_flow_style=None))
    return gains

import numpy as np
import pandas as pd
import pytest

from seablocks.runner.reproduce import controllers, controllers_figures
from seablocks.runner.training.controllers import fitting


def test_the_tables_summarise_the_runs_that_are_saved_beside_them(tmp_path, monkeypatch):
    for module in (controllers, controllers_figures):
        monkeypatch.setattr(module, "CONTROLLERS", ("PID", "ANFIS"))
        monkeypatch.setattr(module, "CURRENTS", {"rov_path": None})
    monkeypatch.setattr(controllers, "DESIGNS", ["ANFIS"])
    monkeypatch.setattr(fitting, "MOST_EPOCHS", 2)

    tables = controllers.reproduce_controllers(
        tmp_path, lambda _: None, currents=4, runs=14, shares=(0.5, 1), workers=1
    )

    runs = pd.read_csv(tmp_path / "rov_path_runs.csv").query("controller == 'PID'")["overshoot[1]"].to_numpy()
    shown = pd.read_csv(tmp_path / "rov_path_sway.csv", index_col=0).loc["PID", "overshoot, %"]
    numbers = [float(word.strip("()")) for word in shown.split() if word != "±"]
    assert numbers == pytest.approx([runs.mean(), np.std(runs, ddof=1), runs.max()], rel=0.05)
    assert tables["Learning from the AFC"]["data, %"].tolist() == [50, 100]
    memory = tables["The cost of a step"]["tables, bytes"] + tables["The cost of a step"]["working memory, bytes"]
    assert (memory > 0).all()
    assert len(list(tmp_path.glob("*.png"))) == 5


def test_the_recipe_takes_no_folds(command):
    done = command("train", "controllers", "--folds", 2)
    assert (done.returncode, "takes no --folds" in done.stderr) == (2, True)

"""The control paper's tables and figures, measured over random currents."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from ...blocks.quantities import BODY_AXES
from ..codegen.program import Request
from ..diagram import load
from ..files import make_folder, writing
from ..locating import BUNDLED
from ..running.run import reported_signals
from ..training.controllers.models import DESIGNS, Imitation, fit
from ..training.controllers.samples import RUNS, DataSet, gather
from ..training.controllers.scenarios import CONTROLLERS, CURRENTS, TEST_SEED, random_cases
from .controllers_figures import save_figures

SHARES = (0.2, 0.4, 0.6, 0.8, 1.0)
_BY_AXIS = {"rise_time": "s", "settling_time": "s", "fluctuation": "m", "overshoot": "%"}
_OVERALL = {"final_error": "m", "path_error": "m", "tracking_error": "m", "effort": "N", "activity": "N/s"}


def fly(scenario: str, currents: int, workers: int | None = None) -> pd.DataFrame:
    """A row for each controller and current, with the shipped gains and weights."""
    tables = [
        load(scenario, {"controller": name})
        .batch(cases=random_cases(scenario, name, currents, TEST_SEED), seed=TEST_SEED, workers=workers)
        .table.assign(controller=name)
        for name in CONTROLLERS
    ]
    return pd.concat(tables, join="inner", ignore_index=True)


def _spread(values: pd.Series) -> str:
    """Mean, standard deviation and the largest, with a count of the runs that gave no value."""
    missing = f", {values.isna().sum()} never" if values.isna().any() else ""
    return f"{values.mean():.3g} ± {values.std():.2g} ({values.max():.3g}){missing}"


def summarise(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    by_controller = runs.groupby("controller", sort=False)
    overall = {f"{name}, {unit}": by_controller[name].agg(_spread) for name, unit in _OVERALL.items()}
    tables = {"whole path": pd.DataFrame(overall)}
    for index, axis in enumerate(BODY_AXES):
        columns = {f"{name}, {unit}": by_controller[f"{name}[{index}]"].agg(_spread) for name, unit in _BY_AXIS.items()}
        tables[axis] = pd.DataFrame(columns)
    return tables


def training_table(fits: Mapping[tuple[str, float], Imitation]) -> pd.DataFrame:
    rows = [
        {
            "model": name,
            "data, %": round(100 * share),
            "training, s": round(each.seconds, 1),
            "epochs": " ".join(str(len(curve)) for curve in each.curves),
            "test MSE, N²": f"{each.test_mse.mean():.3g}",
            "of the variance by axis, %": " ".join(
                f"{value:.3g}" for value in 100 * each.test_mse / each.test_variance
            ),
        }
        for (name, share), each in fits.items()
    ]
    return pd.DataFrame(rows).set_index("model")


def step_costs() -> pd.DataFrame:
    """Each controller by itself on three axes. The figures include a reference and a source of noise."""
    rows = {}
    for name in CONTROLLERS:
        diagram = load(BUNDLED / "parts" / "controller_bench.yaml", {"controller": name})
        diagram.run()
        began = time.process_time()
        diagram.run()
        seconds, plan = time.process_time() - began, diagram.planner.plan(diagram.overrides(None))
        program = plan.program(Request({}, reported_signals(plan.model), expected_ticks=diagram.time.last))
        rows[name] = {
            "time a step, ns": round(1e9 * seconds / diagram.time.last),
            "working memory, bytes": 8 * program.footprint.size,
            "tables, bytes": program.footprint.tables.nbytes,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("controller")


def _fit_all(
    data: DataSet, shares: tuple[float, ...], say: Callable[[str], object]
) -> dict[tuple[str, float], Imitation]:
    fits = {}
    for name in DESIGNS:
        say(f"Training {name}")
        fits |= {(name, share): fit(name, data.reduced(share)) for share in shares}
    return fits


def reproduce_controllers(
    folder: Path,
    say: Callable[[str], object] = print,
    currents: int = 200,
    runs: int = RUNS,
    shares: tuple[float, ...] = SHARES,
    workers: int | None = None,
) -> dict[str, pd.DataFrame]:
    """Write the tables, every run's scores and the figures into a folder, and give the tables by title."""
    make_folder(folder)
    tables, files = {}, {}
    for scenario in CURRENTS:
        say(f"Flying {scenario} in {currents} currents")
        flown = files[f"{scenario}_runs"] = fly(scenario, currents, workers).set_index("controller")
        for part, table in summarise(flown.reset_index()).items():
            tables[f"{scenario}, {part}: mean ± standard deviation (largest)"] = table
            files[f"{scenario}_{part.replace(' ', '_')}"] = table
    data = gather({}, runs, workers)
    fits = _fit_all(data, shares, say)
    tables["Learning from the AFC"] = files["training"] = training_table(fits)
    tables["The cost of a step"] = files["step_costs"] = step_costs()
    for name, table in files.items():
        with writing(folder / f"{name}.csv", [".csv"]) as temporary:
            table.to_csv(temporary)
    save_figures(folder, data.teacher, {name: fits[name, shares[-1]].curves for name in DESIGNS})
    return tables

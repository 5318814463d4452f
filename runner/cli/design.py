"""`seablocks linearize`, `trim` and `tune`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from ..diagram import Diagram, load, locate
from ..errors import UsageError
from ..reading.flatten import SUBSYSTEM_SUFFIXES
from ..reading.yaml_tree import parse, read_text
from ..results import PLOT_SUFFIXES, check_output_path
from .common import (
    DiagramName,
    PlotFile,
    Seed,
    Settings,
    SettingsFile,
    app,
    check_not_own_file,
    parse_settings,
    print_values,
    progress_bar,
    settings_from,
)

if TYPE_CHECKING:
    from ..design.linear_model import LinearModel

_MOST_STATES_SHOWN = 12
AnswerFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the answer to a .yaml file, for --from.")
]


def _repeated(option: str, metavar: str, text: str) -> Any:
    return typer.Option(option, metavar=metavar, help=f"{text} May be repeated.")


@app.command()
def linearize(
    diagram: DiagramName,
    inputs: Annotated[list[str] | None, _repeated("--input", "SIGNAL", "Add an input to this signal.")] = None,
    outputs: Annotated[list[str] | None, _repeated("--output", "SIGNAL", "Take this signal as an output.")] = None,
    loop: Annotated[str | None, typer.Option(metavar="SIGNAL", help="Break a loop here, and give its margins.")] = None,
    opened: Annotated[list[str] | None, _repeated("--open", "SIGNAL", "Let no change pass this signal.")] = None,
    at: Annotated[float | None, typer.Option(metavar="SECONDS", help="Run to this time, and linearise there.")] = None,
    start: SettingsFile = None,
    pade: Annotated[int, typer.Option(help="The order with which a delay is approximated.")] = 6,
    settings: Settings = None,
    file: Annotated[Path | None, typer.Option("-o", metavar="FILE", help="Write the matrices: .npz or .mat.")] = None,
    plot: PlotFile = None,
) -> None:
    """Give a linear model between signals, with its poles, or a loop's margins."""
    from ..design.linear_model import MODEL_SUFFIXES

    for path, suffixes in ((file, MODEL_SUFFIXES), (plot, PLOT_SUFFIXES)):
        if path:
            check_output_path(path, suffixes)
    saved = settings_from(start, settings)
    loaded = load(diagram, saved.overrides)
    check_not_own_file(loaded, file, plot)
    point = saved if at is None else at
    model = loaded.linearize(inputs or (), outputs or (), loop=loop, opened=opened or (), at=point, pade=pade)
    _print_model(model)
    if file:
        model.save(file)
    if plot:
        model.plot(plot)


def _print_matrix(name: str, matrix: np.ndarray, rows: list[str], columns: list[str]) -> None:
    import pandas as pd

    if matrix.size:
        table = pd.DataFrame(matrix, np.array(rows), np.array(columns)).rename_axis(columns=name)
        print(table.to_string(float_format="{:.6g}".format), end="\n\n")


def _print_model(model: "LinearModel") -> None:
    states = model.states
    print(f"States: {len(states)}, {f'sampled every {model.dt:g} s' if model.dt else 'continuous'}.\n")
    if len(states) <= _MOST_STATES_SHOWN and not model.is_loop:
        _print_matrix("A", model.A, states, states)
        _print_matrix("B", model.B, states, model.inputs)
        _print_matrix("C", model.C, model.outputs, states)
        _print_matrix("D", model.D, model.outputs, model.inputs)
    poles = model.in_s(model.closed_loop_poles if model.is_loop else model.poles)
    if len(poles):
        print(("Closed-loop poles" if model.is_loop else "Poles") + (", as s = log(z) / dt:" if model.dt else ":"))
    for pole in sorted(poles[np.imag(poles) >= 0], key=lambda pole: -pole.real):
        mode = (
            f" +- {pole.imag:.6g}j  ({abs(pole):.4g} rad/s, damping {0 - pole.real / abs(pole):.3g})"
            if pole.imag
            else ""
        )
        print(f"  {pole.real:.6g}{mode}")
    if model.is_loop and model.D.size == 1:
        margins = model.margins
        gain = f"{margins.gain:.5g} ({20 * np.log10(margins.gain):.2f} dB) at {margins.phase_crossover:.5g} rad/s"
        phase = f"{margins.phase:.2f} deg at {margins.gain_crossover:.5g} rad/s"
        print(f"\nGain margin   {gain if np.isfinite(margins.gain) else 'infinite'}")
        print(f"Phase margin  {phase if np.isfinite(margins.phase) else 'infinite'}")
        print(f"Delay margin  {f'{margins.delay:.4g} s' if np.isfinite(margins.delay) else 'infinite'}")
        print(f"The closed loop is {'stable' if margins.is_stable else 'not stable'}.")
    elif model.is_loop:
        print(f"note: For margins, break the loop at one element, such as {model.inputs[0]}.")
    for note in model.notes:
        print(f"note: {note}")


def _by_signal(states: Mapping[str, float]) -> dict[str, Any]:
    """The elements of a vector on one line, if all that come before them are there."""
    lines: dict[str, Any] = {}
    for name, value in states.items():
        whole = name.rpartition("[")[0]
        if name == f"{whole}[{len(lines.get(whole, ()))}]":
            lines.setdefault(whole, []).append(value)
        else:
            lines[name] = value
    return lines


@app.command()
def trim(
    diagram: DiagramName,
    hold: Annotated[list[str] | None, _repeated("--hold", "SIGNAL=VALUE", "Require a signal's value.")] = None,
    free: Annotated[list[str] | None, _repeated("--free", "NAME", "Solve for this parameter.")] = None,
    moving: Annotated[list[str] | None, _repeated("--moving", "STATE", "Let this state or block change.")] = None,
    at: Annotated[float, typer.Option(metavar="SECONDS", help="The time at which sources are read.")] = 0.0,
    settings: Settings = None,
    output: AnswerFile = None,
) -> None:
    """Find the states and parameters of a steady condition."""
    loaded = load(diagram, parse_settings(settings))
    _check_answer_file(output, loaded)
    found = loaded.trim(parse_settings(hold, "--hold"), free or (), moving=moving or (), at=at)
    for title, values in (("Parameters:", found.parameters), ("Steady states:", _by_signal(found.states))):
        if values:
            print(title)
            print_values({f"  {name}": value for name, value in values.items()})
    print(f"Still moving: {', '.join(found.moving) or 'nothing'}.")
    if output:
        found.save(output)


@app.command()
def tune(
    file: Annotated[str, typer.Argument(metavar="DIAGRAM_OR_STUDY", help="A diagram, or a study with the conditions.")],
    minimize: Annotated[str, typer.Option(metavar="NAME", help="A reported value; to maximise it, =-NAME.")],
    over: Annotated[list[str], _repeated("--over", "NAME=[LOW,HIGH]", "Tune this parameter within these bounds.")],
    statistic: Annotated[str, typer.Option(help="What counts of a study's runs: mean, median or worst.")] = "mean",
    generations: Annotated[int, typer.Option(help="The most that the search may take.")] = 200,
    settings: Settings = None,
    seed: Seed = None,
    workers: Annotated[int | None, typer.Option(help="How many cores to use; by default, all.")] = None,
    output: AnswerFile = None,
) -> None:
    """Find the parameters that make a reported value least, or that fit a model to a log."""
    from ..design.tune import tune as search
    from ..studies.batch import Design
    from ..studies.study_file import read_study

    path, parameters = locate(file), parse_settings(settings)
    if isinstance(tree := parse(read_text(path), path, []), dict) and "diagram" in tree:
        loaded, conditions, _ = read_study(path, parameters)
    else:
        loaded, conditions = load(path, parameters), Design()
    conditions.seed = conditions.seed if seed is None else seed
    if output and output.resolve() == path:
        raise UsageError(f"{output} is the file that is being tuned. Choose another name.")
    _check_answer_file(output, loaded)
    with progress_bar(generations, "generations") as progress:
        bounds = parse_settings(over, "--over")
        found = search(loaded, minimize, bounds, conditions, statistic, generations, workers, progress)
    print_values(found.parameters)
    print(f"{minimize.removeprefix('-')} went from {found.before:.6g} to {found.value:.6g}, in {found.runs:,} runs.")
    if found.at_bounds:
        print(f"note: At a bound, beyond which there may be better: {', '.join(found.at_bounds)}.")
    if not found.converged:
        print("note: The candidates had not yet agreed. Raise --generations.")
    if output:
        found.save(output)


def _check_answer_file(path: Path | None, loaded: Diagram) -> None:
    if path:
        check_not_own_file(loaded, check_output_path(path, SUBSYSTEM_SUFFIXES))

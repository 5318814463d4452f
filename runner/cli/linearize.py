"""`seablocks linearize`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from ..diagram import load
from ..results import PLOT_SUFFIXES
from .common import (
    DiagramName,
    PlotFile,
    Settings,
    SettingsFile,
    app,
    check_outputs,
    repeated,
    settings_from,
)

if TYPE_CHECKING:
    from ..design.linear_model import LinearModel

_MOST_STATES_SHOWN = 12


@app.command()
def linearize(
    diagram: DiagramName,
    inputs: Annotated[list[str] | None, repeated("--input", "SIGNAL", "Add an input to this signal.")] = None,
    outputs: Annotated[list[str] | None, repeated("--output", "SIGNAL", "Take this signal as an output.")] = None,
    loop: Annotated[str | None, typer.Option(metavar="SIGNAL", help="Break a loop here, and give its margins.")] = None,
    opened: Annotated[list[str] | None, repeated("--open", "SIGNAL", "Let no change pass this signal.")] = None,
    at: Annotated[float | None, typer.Option(metavar="SECONDS", help="Run to this time, and linearise there.")] = None,
    start: SettingsFile = None,
    pade: Annotated[int, typer.Option(help="The order with which a delay is approximated.")] = 6,
    settings: Settings = None,
    file: Annotated[Path | None, typer.Option("-o", metavar="FILE", help="Write the matrices: .npz or .mat.")] = None,
    plot: PlotFile = None,
) -> None:
    """Give a linear model and its poles, or a loop's margins."""
    from ..design.linear_model import MODEL_SUFFIXES

    saved = settings_from(start, settings)
    loaded = load(diagram, saved.overrides)
    check_outputs(loaded, (file, MODEL_SUFFIXES), (plot, PLOT_SUFFIXES))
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
        is_on_edge = any(pole.imag and abs(pole.real) < 1e-9 * abs(pole) for pole in poles)
        verdict = "not stable" if not margins.is_stable else "on the edge of stability" if is_on_edge else "stable"
        print(f"The closed loop is {verdict}.")
    elif model.is_loop:
        print(f"note: For margins, break the loop at one element, such as {model.inputs[0]}.")
    for note in model.notes:
        print(f"note: {note}")

"""A linear model as a figure: its Bode plot, and its poles and zeros."""

from itertools import islice, product
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..results.colours import COLOURS

if TYPE_CHECKING:
    from .linear_model import LinearModel

_GUIDE = {"color": "#666666", "linewidth": 0.8}


def draw_figure(model: "LinearModel") -> Figure:
    figure = Figure(figsize=(11 if model.D.size else 6, 5.5), layout="constrained")
    panels = figure.subplot_mosaic("gr;pr" if model.D.size else "r", width_ratios=(3, 2) if model.D.size else None)
    figure.suptitle(model.title, fontsize=12, fontweight="bold")
    if model.D.size:
        _draw_bode(panels["g"], panels["p"], model)
    _draw_roots(panels["r"], model)
    return figure


def _draw_bode(gain: Axes, phase: Axes, model: "LinearModel") -> None:
    omega, has_margins = model.frequencies(), model.is_loop and model.D.size == 1
    response = (model.with_true_delay if has_margins else model).response(omega)
    pairs = [pair for pair in product(*map(range, model.D.shape)) if response[:, *pair].any()]
    for colour, (row, column) in zip(COLOURS, islice(pairs, len(COLOURS)), strict=False):
        values = response[:, row, column]
        angles = np.degrees(np.unwrap(np.angle(np.nan_to_num(values))))
        angles -= 360 * (angles[0] > 135)  # a double integrator starts at -180 degrees, not at +180
        label = "" if has_margins else f"{model.inputs[column]} to {model.outputs[row]}"
        gain.semilogx(omega, 20 * np.log10(np.where(values == 0, np.nan, np.abs(values))), color=colour, label=label)
        phase.semilogx(omega, angles, color=colour)
    phase.sharex(gain)
    gain.set(ylabel="Gain [dB]", xlim=(omega[0], omega[-1]), xscale="log")
    gain.xaxis.set_major_formatter("{x:g}")  # the style turns off the mathematical text that log axes use
    gain.xaxis.set_minor_formatter("")
    phase.set(ylabel="Phase [deg]", xlabel="Frequency [rad/s]")
    shown = f"The first {len(COLOURS)} of {len(pairs)} paths" if len(pairs) > len(COLOURS) else "Frequency response"
    gain.set_title(f"Loop gain at {model.inputs[0]}" if has_margins else shown)
    if has_margins and pairs:
        _mark_margins(gain, phase, model)
    elif pairs:
        gain.legend()


def _mark_margins(gain: Axes, phase: Axes, model: "LinearModel") -> None:
    margins, (omega, angles) = model.margins, np.array(phase.get_lines()[0].get_data())
    gain.axhline(0, **_GUIDE)
    if np.isfinite(margins.gain):
        decibels, at = 20 * np.log10(margins.gain), max(margins.phase_crossover, omega[0])
        label = f"Gain margin {decibels:.1f} dB at {margins.phase_crossover:.3g} rad/s"
        gain.plot([at, at], [0, -decibels], color=COLOURS[1], marker="_", label=label)
        gain.legend()
    if np.isfinite(margins.phase):
        at = margins.gain_crossover
        angle, label = np.interp(at, omega, angles), f"Phase margin {margins.phase:.1f} deg at {at:.3g} rad/s"
        phase.axhline(angle - margins.phase, **_GUIDE)
        phase.plot([at, at], [angle, angle - margins.phase], color=COLOURS[1], marker="_", label=label)
        phase.legend(loc="lower left")


def _draw_roots(panel: Axes, model: "LinearModel") -> None:
    sets = [(model.poles, "x", "Poles"), (model.zeros, "o", "Zeros")]
    sets += [(model.closed_loop_poles, "+", "Closed-loop poles")] if model.is_loop else []
    for colour, (roots, marker, label) in zip(COLOURS, sets, strict=False):
        if len(roots):
            panel.plot(
                np.real(roots), np.imag(roots), marker, color=colour, fillstyle="none", markersize=8, label=label
            )
    if model.dt:
        turn = np.linspace(0, 2 * np.pi, 200)
        panel.plot(np.cos(turn), np.sin(turn), **_GUIDE)
        panel.set_aspect("equal", adjustable="datalim")
    else:
        panel.axvline(0, **_GUIDE)
    panel.set(title=f"z-plane, every {model.dt:g} s" if model.dt else "s-plane", xlabel="Real", ylabel="Imaginary")
    if len(model.poles):
        panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=3)

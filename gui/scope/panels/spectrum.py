"""The spectrum of the marked plot's lines, over the visible time."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QCheckBox, QWidget

from ....runner.results import points_to_draw
from ...widgets import label, row, stack_in
from ..data.line import Line
from ..data.measures import MOST_IN_SPECTRUM, spectrum
from ..plots.curve import Curves
from ..plots.plain import colour_plot, plain_plot
from ..view import View
from .throttle import Throttle

_DECADES_SHOWN = 10


class _Axis(pg.AxisItem):
    """pyqtgraph labels every digit of every decade, one over another."""

    def logTickValues(self, minVal: float, maxVal: float, size: float, stdTicks: Any) -> Any:
        pixels_a_decade = size / max(maxVal - minVal, 1e-9)
        if pixels_a_decade > 400:
            return super().logTickValues(minVal, maxVal, size, stdTicks)
        decades = np.arange(np.floor(minVal), maxVal + 1, np.ceil(30 / max(pixels_a_decade, 1e-3)))
        ticks = np.add.outer(decades, np.log10([1, 2, 5] if pixels_a_decade > 150 else [1])).ravel()
        return [(1.0, ticks[(minVal <= ticks) & (ticks <= maxVal)].tolist())]


class Spectrum(QWidget):
    def __init__(self, view: View, marked: Callable[[], list[str]]) -> None:
        super().__init__()
        self._view, self._marked, self._throttle = view, marked, Throttle()
        self.plot, self.note = (
            pg.PlotWidget(axisItems={side: _Axis(side) for side in ("left", "bottom")}),
            label("", "note"),
        )
        self.note.setMinimumWidth(1)
        self.logarithmic = QCheckBox("Log frequency")
        self.logarithmic.setChecked(True)
        self.logarithmic.toggled.connect(view.touch)
        self._box = plain_plot(self.plot).getViewBox()
        self._box.disableAutoRange()
        self.plot.getAxis("left").setWidth(58)
        self.plot.getAxis("left").setLogMode(True)
        self.curves = Curves(self._box)
        stack_in(self, row(self.note, None, self.logarithmic, margins=(8, 2, 8, 2)), self.plot)
        view.theme_changed.connect(lambda: colour_plot(self.plot, view.theme))
        colour_plot(self.plot, view.theme)

    def refresh(self) -> None:
        view = self._view
        lines = {number: line for number, name in enumerate(self._marked()) if (line := view.line(name)) is not None}
        inputs = view.span, view.theme.accent, self.logarithmic.isChecked(), *((x, len(x)) for x in lines.values())
        if not self._throttle.do(lambda: self._draw(lines), inputs):
            view.touch()

    def _draw(self, lines: dict[int, Line]) -> None:
        view, is_logarithmic = self._view, self.logarithmic.isChecked()
        peaks, ends, is_cut = [], [], False
        with self.curves as curves:
            for number, line in lines.items():
                time, values = line.between(*view.span)
                frequencies, amplitudes = spectrum(time, values)
                is_cut |= len(time) > MOST_IN_SPECTRUM
                if not (amplitudes > 0).any():
                    continue
                x = np.log10(frequencies) if is_logarithmic else frequencies
                kept, curve = points_to_draw(x, amplitudes, 600), curves[number]
                curve.show_points(x[kept], np.log10(np.clip(amplitudes[kept], 1e-300, 1e300)))
                curve.set_look("present", view.theme.line(number), view.theme, 30)
                peaks.append((amplitudes.max(), frequencies[amplitudes.argmax()], line.label))
                ends.append((x[0], x[-1], *(curve.extent or (0, 0))))
        self.plot.getAxis("bottom").setLogMode(is_logarithmic)
        if not peaks:
            self.note.setText("Click a plot to see its spectrum. It needs 8 visible samples that are not all the same.")
            return
        (left, _, low, _), (_, right, _, high) = np.min(ends, axis=0), np.max(ends, axis=0)
        self._box.setRange(xRange=(left, right), yRange=(max(low, high - _DECADES_SHOWN), high + 0.3), padding=0.02)
        amplitude, frequency, name = max(peaks)
        cut = f", of the last {MOST_IN_SPECTRUM:,} visible samples" * is_cut
        self.note.setText(f"Amplitude by frequency in Hz{cut}. Peak: {amplitude:.4g} at {frequency:.4g} Hz, in {name}")

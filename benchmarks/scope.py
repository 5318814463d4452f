"""The scope's frame rates beside plain pyqtgraph's, its memory in a run with no end, and the editor's.

    python benchmarks/scope.py

A frame is counted when the plots are painted over a new stretch of time. The scope asks for at most 62 a second,
and the peer is given the same timer. With no display, Qt paints off screen.
"""

import math
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from measuring import peak_megabytes
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from seablocks.gui.application import start_qt
from seablocks.gui.scope.data.recording import Recording
from seablocks.gui.theme import LIGHT
from seablocks.gui.window import Window
from seablocks.runner import Result, Trace, bundled, load
from seablocks.runner.document.editing import Draft
from seablocks.runner.results import Provenance

SIZE = 1920, 1080
SECONDS = 4
SHOWN_SECONDS = 10
MEGABYTES = 100
LIVE = """
time: {step: 0.001, stop: .inf}
blocks:
  wave: {type: Sine, frequency: [0.2, 0.3, 0.5, 0.7, 1, 1.3, 1.7, 2, 2.3, 2.7, 3, 3.3, 3.7, 4, 4.5, 5]}
  noise: {type: Noise, std: %s, size: 16, period: 0.001}
  y: {type: Sum}
connections: [wave -> y.in1, noise -> y.in2]
scope: {plots: ["y[0:4]", "y[4:8]", "y[8:12]", "y[12:16]"]}
"""


class Paints(QObject):
    def __init__(self, plots: pg.GraphicsView) -> None:
        super().__init__()
        self.box = next(item for item in plots.items() if isinstance(item, pg.ViewBox))
        self.spans: list[list[float]] = []
        plots.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self.spans[-1:] != [span := self.box.viewRange()[0]]:
            self.spans.append(span)
        return False


def run_until(is_done: Callable[[], bool], each_frame: Callable[[], None] = lambda: None, interval: int = 16) -> None:
    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if is_done() else each_frame())
    timer.start(interval)
    loop.exec()
    timer.stop()


def frame_rate(plots: pg.GraphicsView, each_frame: Callable[[], None] = lambda: None) -> str:
    paints, began, used = Paints(plots), time.perf_counter(), time.process_time()
    run_until(lambda: time.perf_counter() - began > SECONDS, each_frame)
    rate, cost = len(paints.spans) / (time.perf_counter() - began), (time.process_time() - used) / len(paints.spans)
    return f"{rate:5.1f} frames/s ({1000 * cost:5.1f} ms of CPU each)"


def scope() -> Window:
    window = Window(LIGHT)
    window.resize(*SIZE)
    window.show()
    return window


def peer(window: Window, plots: int, lines: int) -> tuple[pg.GraphicsLayoutWidget, list[list[pg.PlotDataItem]]]:
    """Plots of the scope's size, with pyqtgraph's own peak-keeping downsampling and its fastest pen."""
    widget, curves = pg.GraphicsLayoutWidget(), []
    for row in range(plots):
        plot = widget.addPlot(row, 0)
        plot.showGrid(True, True)
        plot.setDownsampling(auto=True, mode="peak")
        plot.setClipToView(True)
        curves.append([plot.plot(pen=pg.intColor(line, lines)) for line in range(lines)])
    widget.resize(window.stack.sheet.size())
    widget.show()
    return widget, curves


def live(folder: Path, noise: float) -> None:
    (file := folder / "live.yaml").write_text(LIVE % noise)
    window, diagram = scope(), load(file)
    window.open_diagram(Draft(file), speed=10)
    run_until(lambda: window.session.current.end > SHOWN_SECONDS)
    window.session.set_speed(1)
    ours = frame_rate(window.stack.plots[0].canvas)
    window.close_without_asking()

    trace = diagram.run({"time.stop": SHOWN_SECONDS + 2 * SECONDS}, record=["y"])["y"]
    (widget, curves), began = peer(window, 4, 4), time.perf_counter()

    def scroll() -> None:
        start = int(1000 * min(time.perf_counter() - began, 2 * SECONDS))
        part = slice(start, start + 1000 * SHOWN_SECONDS)
        for number, curve in enumerate(curve for plot in curves for curve in plot):
            curve.setData(trace.time[part], trace.values[part, number])

    theirs = frame_rate(widget, scroll)
    widget.close()
    print(f"16 live signals at 1 kHz, noise {noise:<4}  scope {ours}   pyqtgraph {theirs}")


def zooming() -> None:
    times = np.arange(10_000_000) / 1000
    values = np.sin(times / 300) + np.random.default_rng(0).normal(0, 0.1, len(times))

    def span() -> tuple[float, float]:
        """From all the samples to a hundred of them and back, in the time of one measurement."""
        half = 5000 * 10 ** (-5 * abs(math.sin(math.pi * time.perf_counter() / SECONDS)))
        return 5000 - half, 5000 + half

    window = scope()
    window.session.show(Recording("long", Result({"y": Trace(times, values)}, {}, Provenance())))
    run_until(lambda: not window.view.is_stale)
    ours = frame_rate(window.stack.plots[0].canvas, lambda: window.view.set_span(*span()))
    window.close_without_asking()
    widget, ((curve,),) = peer(window, 1, 1)
    curve.setData(times, values)
    theirs = frame_rate(widget, lambda: curve.getViewBox().setXRange(*span(), padding=0))
    widget.close()
    print(f"Zooming through 10 million samples    scope {ours}   pyqtgraph {theirs}")


def endless(folder: Path) -> None:
    """It goes first, since the peak is that of the whole process."""
    (file := folder / "live.yaml").write_text(LIVE % 0.1)
    window = scope()
    session = window.session
    window.open_diagram(Draft(file), speed=1, megabytes=MEGABYTES)
    run_until(lambda: session.current.end > 0.5)
    before = peak_megabytes()
    session.set_speed(math.inf)
    run_until(lambda: session.current.start > 0)
    full = session.current.end
    run_until(lambda: session.current.end > 20 * full)
    window.close_without_asking()
    growth = peak_megabytes() - before
    print(f"No end, 20 times past a limit of {MEGABYTES} MB: the process grew by {growth:.0f} MB at its peak")


def editing(folder: Path, name: str, old: str) -> None:
    file = shutil.copytree(bundled()[name].parent, folder / name) / f"{name}.yaml"
    window, text, seconds = scope(), file.read_text(), []
    session = window.session
    window.open_diagram(Draft(file), speed=math.inf)
    run_until(lambda: session.is_over)
    assert old in text
    for digit in range(1, 6):
        last, began = session.current, time.perf_counter()
        file.write_text(text.replace(old, f"{old}{digit}e-1" if "." not in old else f"{old}{digit}"))
        run_until(lambda last=last: session.current is not last and session.is_over, interval=1)
        window.repaint()
        seconds.append(time.perf_counter() - began)
    window.close_without_asking()
    print(f"From saving {name} to its whole new run on screen: median {statistics.median(seconds):.2f} s")


def inspecting() -> None:
    """The value is typed into the inspector, and the files stay as they are."""
    window, seconds = scope(), []
    session = window.session
    window.open_diagram(Draft(bundled()["rov_survey"]), speed=math.inf)
    run_until(lambda: session.is_over)
    window.set_editing(True)
    window.workspace.select(["sea"])
    for digit in range(1, 6):
        field, last, began = window.inspector.rows["shear"].edit, session.current, time.perf_counter()
        field.setText(f"0.02{digit}")
        field.editingFinished.emit()
        run_until(lambda last=last: session.current is not last and session.is_over, interval=1)
        window.repaint()
        seconds.append(time.perf_counter() - began)
    window.close_without_asking()
    print(f"From editing rov_survey to its whole new run on screen: median {statistics.median(seconds):.2f} s")


def dragging(folder: Path, count: int = 300) -> None:
    """Rows of ten blocks, each fed by the one before it and by one in the row above, all of them in view."""
    blocks = [f"  b{n}: {{type: {'Sum' if n % 10 else 'Clock'}}}" for n in range(count)]
    wires = [f"  - b{n - 1} -> b{n}.in1\n  - b{max(n - 11, 0)} -> b{n}.in2" for n in range(count) if n % 10]
    text = "\n".join(["time: {step: 0.1, stop: 1}", "blocks:", *blocks, "connections:", *wires])
    (file := folder / "many.yaml").write_text(text)
    window = scope()
    canvas = window.diagram
    window.open_diagram(Draft(file), speed=math.inf)
    window.set_editing(True)
    run_until(lambda: window.session.is_over and not window.view.is_stale)

    def send(kind: QEvent.Type, place: QPointF) -> None:
        left = Qt.MouseButton.LeftButton
        event = QMouseEvent(kind, place, canvas.mapToGlobal(place), left, left, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(canvas, event)

    for what, names in (("one", [f"b{count // 2 + 5}"]), ("all", list(window.workspace.level.elements))):
        window.workspace.select(names)
        box = next(box for box in canvas.picture.boxes if box.name == names[0])
        start = canvas.placement().map(QPointF(box.x + box.width / 2, box.y + 10))
        send(QEvent.Type.MouseButtonPress, start)
        frames, began = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - began) < SECONDS:
            send(QEvent.Type.MouseMove, start + QPointF(60 + 40 * math.sin(3 * elapsed), 20 * math.cos(3 * elapsed)))
            QApplication.processEvents()
            canvas.repaint()
            frames += 1
        assert canvas.gesture and set(canvas.gesture.lifted) == set(names)
        released = time.perf_counter()
        send(QEvent.Type.MouseButtonRelease, start)
        canvas.repaint()
        drop = time.perf_counter() - released
        print(f"Dragging {what} of {count} blocks: {frames / elapsed:.0f} frames/s, and {drop:.2f} s to let go")
    window.close_without_asking()


if __name__ == "__main__":
    application = start_qt(sys.platform == "linux" and not os.environ.get("DISPLAY"), "")
    print(f"{SIZE[0]}x{SIZE[1]}, on Qt's platform '{application.platformName()}'")
    with tempfile.TemporaryDirectory() as scratch:
        if sys.platform != "win32":
            endless(Path(scratch))
        live(Path(scratch), 0)
        live(Path(scratch), 0.1)
        zooming()
        editing(Path(scratch), "depth_hold", "kp: 400")
        editing(Path(scratch), "rov_survey", "current: 0.15")
        inspecting()
        dragging(Path(scratch))

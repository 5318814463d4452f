"""The runs that a window shows, and the controls of the one that is live."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ...runner import Diagram, Outline, Result
from ...runner.results import Provenance
from ...runner.scope_layout import ScopeLayout, result_layout, save_layout
from .data.recording import Recording, new_recording
from .live import news
from .live.driver import Driver
from .live.watcher import Watcher
from .live.worker import Command, Worker

_MILLISECONDS_BETWEEN_LOOKS = 40


class Session(QObject):
    loaded = Signal(ScopeLayout)
    """With the layout from before, once the first run of a newly read diagram has started."""
    started = Signal(bool)
    """With whether the user asked to start from the beginning."""
    advanced = Signal(float)
    """With the time from which the run has gone on in real time."""
    changed = Signal()
    """Anything that is drawn."""
    runs_changed = Signal()
    state_changed = Signal()
    values_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.current = Recording("", Result({}, {}, Provenance()))
        self.previous: Recording | None = None
        self.kept: list[Recording] = []
        self.hidden: list[Recording] = []
        self.diagram: Diagram | None = None
        self.outline: Outline | None = None
        self.layout = ScopeLayout()
        self.values: dict[str, Any] = {}
        self.tuned: dict[str, Any] = {}
        self.stop, self.speed = 0.0, 1.0
        self.is_running = self.is_over = self.is_compiling = False
        self.file_mistake = self.run_mistake = ""
        self._worker: Worker | None = None
        self._watcher, self._timer = Watcher(), QTimer(self)
        self._timer.timeout.connect(self._look_at_files)
        self._most_bytes, self._count = math.inf, 0
        self._gesture: int | None = None
        self._unapplied: news.Loaded | None = None
        self._speed_is_given = False

    @property
    def is_live(self) -> bool:
        return self.diagram is not None

    @property
    def others(self) -> list[Recording]:
        return [*([self.previous] if self.previous else []), *self.kept]

    @property
    def compared(self) -> list[Recording]:
        return [run for run in self.others if run not in self.hidden and run is not self.current]

    def show(self, recording: Recording) -> None:
        """A saved result or a study, with nothing to simulate."""
        before, self.layout = self.layout, result_layout(recording.result())
        self.current, self.stop, self.is_over = recording, recording.end, True
        self._announce_run(before, is_restart=True)

    def simulate(
        self,
        diagram: Diagram,
        seed: int | None = None,
        speed: float | None = None,
        paused: bool = False,
        megabytes: float = math.inf,
    ) -> None:
        self.diagram, self._most_bytes, self._worker = diagram, megabytes * 1e6, Worker(diagram, seed)
        self._watcher.watch(diagram.files, only=True)
        self._timer.start(_MILLISECONDS_BETWEEN_LOOKS)
        self._speed_is_given = speed is not None
        self.set_speed(speed or self.speed)
        self._send(lambda driver: driver.open(paused))

    def close(self) -> None:
        self._timer.stop()
        if self._worker:
            self._worker.close()

    def toggle(self) -> None:
        self._send(Driver.pause if self.is_running else Driver.resume)

    def step(self) -> None:
        self._send(Driver.step)

    def restart(self) -> None:
        self._send(Driver.restart)

    def untune(self) -> None:
        self._send(Driver.untune)

    def tune(self, name: str, value: Any, gesture: int) -> None:
        self.run_mistake = ""
        self._send(lambda driver: driver.tune(name, value, gesture), ("tune", name))

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._send(lambda driver: driver.set_speed(speed))
        self.state_changed.emit()

    def keep(self, recording: Recording) -> None:
        """Have a run stay behind all later ones."""
        if recording not in self.kept:
            self.kept.append(recording)
            self.previous = None if recording is self.previous else self.previous
            self._announce_runs()

    def forget(self, recording: Recording) -> None:
        self.kept = [run for run in self.kept if run is not recording]
        self.previous = None if recording is self.previous else self.previous
        self._announce_runs()

    def set_hidden(self, recording: Recording, hidden: bool) -> None:
        self.hidden = [run for run in self.hidden if run is not recording] + [recording] * hidden
        self.changed.emit()

    def save_layout(self, plots: list[list[str]], track: list[tuple[str, str]]) -> Path:
        assert self.diagram
        spelt = {self._lines(plot): plot for plot in self.layout.plots}  # A plot that is as it was keeps its slices.
        plots = [spelt.get(self._lines(plot), plot) for plot in plots]
        layout = replace(self.layout, plots=plots, track=track, speed=self.speed)
        save_layout(self.diagram.file, layout, self.layout)
        self._watcher.ignore_change(self.diagram.file)
        self.layout = layout
        return self.diagram.file

    def poll(self, wait: float = 0) -> None:
        """Take in what the simulation has done since the last frame."""
        if self._worker is None:
            return
        if self.is_compiling != self._worker.is_slow_to_obey:
            self.is_compiling = not self.is_compiling
            self.changed.emit()
        for each in self._worker.news(wait):
            self._take(each)
            self.changed.emit()

    def _lines(self, signals: list[str]) -> tuple[str, ...]:
        return tuple(line for signal in signals for line in self.current.expand(signal))

    def _send(self, command: Command, replaces: Any = None) -> None:
        if self._worker:
            self._worker.send(command, replaces)

    def _look_at_files(self) -> None:
        if self._watcher.has_changed():
            self._send(Driver.reload, "reload")

    def _take(self, item: news.News) -> None:
        match item:
            case news.Loaded():
                self._unapplied = item
            case news.Started():
                self._begin(item)
            case news.Samples(traces, time, is_catching_up):
                earlier = self.current.end
                self.current.append(traces, time)
                if not is_catching_up:
                    self.advanced.emit(earlier)
            case news.Tuned(values, tuned, change):
                self.values, self.tuned = values, tuned
                self.current.provenance.changes += [change] if change else []
                self.values_changed.emit()
            case news.Running(is_running) if is_running != self.is_running:
                self.is_running = is_running
                self.state_changed.emit()
            case news.Ended(result):
                self.current.append(result, result.end_time)
                self.current.report, self.current.status, self.is_over = result.report, result.status, True
                self.state_changed.emit()
            case news.Mistake(text, files, is_in_files):
                self._watcher.watch(files, only=False)
                self.file_mistake, self.run_mistake = (text, "") if is_in_files else (self.file_mistake, text)

    def _begin(self, started: news.Started) -> None:
        last, is_same_drag = self.current, started.gesture is not None and started.gesture == self._gesture
        if last.end > 0 and last.status != "failed" and not is_same_drag:
            self.previous = None if last in self.kept else last
        self._count += not is_same_drag
        self.current = new_recording(f"Run {self._count}", started.like, self._most_bytes)
        self.stop, self._gesture, self.is_over, self.run_mistake = started.stop, started.gesture, False, ""
        before = None
        if self._unapplied:
            before, (self.diagram, self.outline, self.layout) = self.layout, self._unapplied
            self._unapplied, self.file_mistake = None, "\n".join(map(str, self.layout.problems))
            self._watcher.watch(self.diagram.files, only=True)
            if self.layout.speed != before.speed and not self._speed_is_given:
                self.set_speed(self.layout.speed)
        self._announce_run(before, started.is_restart)

    def _announce_run(self, layout_before: ScopeLayout | None, is_restart: bool) -> None:
        self.started.emit(is_restart)
        if layout_before is not None:
            self.loaded.emit(layout_before)
        self.state_changed.emit()
        self._announce_runs()

    def _announce_runs(self) -> None:
        self.hidden = [run for run in self.hidden if run in self.others]
        self.runs_changed.emit()
        self.changed.emit()

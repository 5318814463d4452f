"""The runs that a window shows, and the controls of the one that is live."""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal

from ...runner import Diagram, DiagramError, Outline, Result, Study, UsageError, bundled
from ...runner.document.editing import Files, free_name
from ...runner.results import Provenance
from ...runner.scope_layout import ScopeLayout, result_layout
from .data.additions import Derivation, lend_signals, named_formula
from .data.recording import Recording, new_recording
from .live import news
from .live.driver import Driver
from .live.worker import Command, Worker


class Session(QObject):
    loaded = Signal(ScopeLayout)
    """With the layout from before, once the first run of a newly read diagram has started."""
    refused = Signal(object)
    """With the `Mistake` that kept a diagram from being read."""
    started = Signal(bool)
    """With whether the user asked to start from the beginning."""
    advanced = Signal(float)
    """With the time from which the run has gone on in real time."""
    changed = Signal()
    """Anything that is drawn."""
    runs_changed = Signal()
    state_changed = Signal()
    values_changed = Signal()
    signals_changed = Signal()
    remarked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.current = Recording("", Result({}, {}, Provenance()))
        self.previous: Recording | None = None
        self.kept: list[Recording] = []
        self.hidden: list[Recording] = []
        self.diagram: Diagram | None = None
        self.source: news.Source | None = None
        self.outline: Outline | None = None
        self.layout = ScopeLayout()
        self.values: dict[str, Any] = {}
        self.tuned: dict[str, Any] = {}
        self.stop, self.speed = 0.0, 1.0
        self.is_running = self.is_over = self.is_compiling = False
        self.file_mistake = self.run_mistake = ""
        self._worker: Worker | None = None
        self._most_bytes, self._count = math.inf, 0
        self._gesture: int | None = None
        self._formulas: dict[str, str] = {}
        self._derivations: list[Derivation] = []
        self._introduced: WeakSet[Recording] = WeakSet()
        self._row: int | None = None
        self._unapplied: news.Loaded | None = None
        self._speed_is_given = self._speed_is_chosen = False

    @property
    def is_live(self) -> bool:
        return self._worker is not None

    @property
    def others(self) -> list[Recording]:
        return [*([self.previous] if self.previous else []), *self.kept]

    @property
    def exported(self) -> list[str]:
        """The present run's own signals and those derived from them."""
        return [*self.current.own_signals, *(name for name in self._formulas if name in self.current.signals)]

    @property
    def runs(self) -> list[Recording]:
        return list(dict.fromkeys([self.current, *self.others]))

    @property
    def compared(self) -> list[Recording]:
        return [run for run in self.others if run not in self.hidden and run is not self.current]

    def show(self, recording: Recording) -> None:
        """A saved result or a study, with nothing to simulate."""
        before, self.layout = self.layout, result_layout(recording.result())
        self.current, self.stop, self.is_over = recording, recording.end, True
        self._announce_run(before, is_restart=True)
        self._tell_omissions(recording)

    def repeat(self, study: Study, row: int) -> None:
        """Run one row of a study again. Nothing in a study's folder is executed, so its diagram is read afresh."""
        name, kept = study.description["diagram"], study.description.get("sources", {})
        file, files = bundled().get(name) or Path(name).resolve(), Files()
        with suppress(DiagramError):  # Reading the diagram tells of a file that has gone.
            if changed := [each for each, text in kept.items() if files.text((file.parent / each).resolve()) != text]:
                self.remarked.emit(f"{changed[0]} has changed since the study, so this run may differ from its row.")
        self.simulate(study.seed, int(study.table.at[row, "run"]), math.inf)
        self._row = row
        self.read(news.Source(file, files, study.parameters(row)))

    def compare(self, recording: Recording) -> None:
        """Keep a run from a file."""
        self.keep(recording)
        if recording.study and not recording.signals:
            self.remarked.emit("That study kept no trajectories, so only its report is compared.")
        self._tell_omissions(recording)

    def derive(self, text: str) -> str:
        """Add a signal to every run that has its inputs, from `name = formula`. Gives its name."""
        name, formula = named_formula(text, self.current.own_signals)
        name = name or free_name("derived", self.current.signals)
        if self.current.band:
            raise UsageError("A formula of medians is not the median of the formula. Click a run of the study first.")
        Derivation(name, formula, Recording("", self.current.result()))  # Refused here, it leaves the runs as they are.
        self._formulas[name] = formula
        self._announce_runs()
        return name

    def simulate(
        self,
        seed: int | None = None,
        run: int = 0,
        speed: float | None = None,
        paused: bool = False,
        megabytes: float = math.inf,
    ) -> None:
        """Get ready to run whatever is then read."""
        self.close()
        self.diagram = None
        self._most_bytes, self._worker = megabytes * 1e6, Worker(seed, run, paused)
        self._speed_is_given = speed is not None
        self.set_speed(speed or self.speed)

    def read(self, source: news.Source, untuned: Collection[str] = ()) -> None:
        self._send(lambda driver: driver.read(source, untuned), None if untuned else "read")

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def toggle(self) -> None:
        self._control(Driver.pause if self.is_running else Driver.resume)

    def step(self) -> None:
        self._control(Driver.step)

    def restart(self) -> None:
        self._control(Driver.restart)

    def untune(self) -> None:
        self._control(Driver.untune)

    def tune(self, name: str, value: Any, gesture: int) -> None:
        self.run_mistake = ""
        self._control(lambda driver: driver.tune(name, value, gesture), ("tune", name))

    def choose_speed(self, speed: float) -> None:
        """As the user does, so that it is saved with the layout."""
        self._speed_is_chosen = True
        self.set_speed(speed)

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

    def arranged(self, plots: list[list[str]], track: list[tuple[str, str]]) -> ScopeLayout:
        """The layout with the user's changes. A plot that is as it was keeps its slices."""
        spelt = {self._lines(plot): plot for plot in self.layout.plots}
        plots = [spelt.get(self._lines(plot), plot) for plot in plots]
        return replace(
            self.layout, plots=plots, track=track, speed=self.speed if self._speed_is_chosen else self.layout.speed
        )

    def poll(self, wait: float = 0) -> None:
        """Take in what the simulation has done since the last frame."""
        if self._worker is None:
            return
        if self.is_compiling != self._worker.is_slow_to_obey:
            self.is_compiling = not self.is_compiling
            self.changed.emit()
        for each in self._worker.news(wait):
            self._take(each)
            for derivation in self._derivations if isinstance(each, news.Samples | news.Ended) else ():
                derivation.update()
            self.changed.emit()

    def _lines(self, signals: list[str]) -> tuple[str, ...]:
        return tuple(line for signal in signals for line in self.current.expand(signal))

    def _send(self, command: Command, replaces: Any = None) -> None:
        if self._worker:
            self._worker.send(command, replaces)

    def _control(self, command: Command, replaces: Any = None) -> None:
        """Until a diagram has been read with no mistake, there is no run to control."""
        if self.diagram:
            self._send(command, replaces)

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
            case news.Mistake(text, _, None):
                self.run_mistake = text
            case news.Mistake(text):
                self.file_mistake, self.run_mistake = text, ""
                self.refused.emit(item)

    def _begin(self, started: news.Started) -> None:
        last, is_same_drag = self.current, started.gesture is not None and started.gesture == self._gesture
        if last.end > 0 and last.status != "failed" and not is_same_drag:
            self.previous = None if last in self.kept else last
        self._count += not is_same_drag
        self.current = new_recording(
            f"Run {self._count}" if self._row is None else f"Row {self._row}", started.like, self._most_bytes
        )
        self.stop, self._gesture, self.is_over, self.run_mistake = started.stop, started.gesture, False, ""
        before = None
        if self._unapplied:
            before, (self.diagram, self.outline, self.layout, self.source) = self.layout, self._unapplied
            self._unapplied, self.file_mistake = None, "\n".join(map(str, self.layout.problems))
            if self.layout.speed != before.speed and not self._speed_is_given:
                self.set_speed(self.layout.speed)
        self._announce_run(before, started.is_restart)

    def _announce_run(self, layout_before: ScopeLayout | None, is_restart: bool) -> None:
        self._add_signals()
        self.started.emit(is_restart)
        if layout_before is not None:
            self.loaded.emit(layout_before)
        self.state_changed.emit()
        self._announce_runs(adds_signals=False)

    def _add_signals(self) -> None:
        titles, self._derivations = [], []
        for run in self.runs:
            run.remove_added()
        for run in (each for each in self.kept if each.file and each is not self.current and self.current.name):
            titles.append(title := lend_signals(run, self.current, titles))
            if title and run not in self._introduced:
                self._introduced.add(run)
                self.remarked.emit(f"{run.name} has signals of other names. Drag them from under {title} in the tree.")
        for run, (name, formula) in product(self.runs, self._formulas.items()):
            with suppress(UsageError):  # That run lacks one of its inputs.
                if name not in run.signals and not run.band:
                    self._derivations += [Derivation(name, formula, run)][: run is self.current]
        self.signals_changed.emit()

    def _tell_omissions(self, recording: Recording) -> None:
        if omissions := recording.omissions:
            self.remarked.emit(f"{len(omissions)} of the log's topics could not be read. The first: {omissions[0]}")

    def _announce_runs(self, adds_signals: bool = True) -> None:
        self.hidden = [run for run in self.hidden if run in self.others]
        if adds_signals:
            self._add_signals()
        self.runs_changed.emit()
        self.changed.emit()

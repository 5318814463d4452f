"""Signals that the scope adds to a run: those of other runs that it lacks, and those that are derived by a formula."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....runner import Trace, UsageError
from ....runner.results.derived import DerivedSignal
from .recording import Recording


def lend_signals(lender: Recording, run: Recording, taken: Collection[str]) -> str:
    """Add to a run the signals of another that it has no lines for. Gives the name that they go under, if any."""
    title = re.sub(r"\W+", "_", Path(lender.name).stem).strip("_")
    title = title if title.isidentifier() else f"log_{title}"
    while title in taken or any(name.partition(".")[0] == title for name in run.own_signals):
        title += "_"
    known = {line for signal in run.own_signals for line in run.expand(signal)}
    traces = lender.result()
    missing = {name: traces[name] for name in lender.own_signals if known.isdisjoint(lender.expand(name))}
    for name, trace in missing.items():
        run.add(f"{title}.{name}", trace)
    return title * bool(missing)


class Derivation:
    """A derived signal of one run. It has a sample wherever one of its inputs has, and grows as they do."""

    def __init__(self, name: str, formula: str, run: Recording) -> None:
        self.name, self.run = name, run
        self._compute = DerivedSignal(formula, lambda signal: bool(run.expand(signal)))
        self._inputs = {signal: run.lines(signal) for signal in self._compute.signals.values()}
        self._reached = -np.inf
        held = all(line.held for lines in self._inputs.values() for line in lines)
        run.add(name, replace(self._fresh(), held=held))

    def update(self) -> None:
        self.run.extend({self.name: self._fresh()})

    def _fresh(self) -> Trace:
        start = np.nextafter(self._reached, np.inf)
        time = np.unique(np.concatenate([lines[0].between(start, self.run.end)[0] for lines in self._inputs.values()]))
        self._reached = time[-1] if len(time) else self._reached
        values = self._compute(
            {name: np.array([line.at(time) for line in lines]) for name, lines in self._inputs.items()}
        )
        return Trace(time, values[0] if len(values) == 1 else values.T)


def named_formula(text: str, taken: Collection[str]) -> tuple[str, str]:
    """Of `name = formula`, or of a formula alone."""
    found = re.fullmatch(r"\s*([^\W\d]\w*)\s*=(?!=)(.*)", text, re.DOTALL)
    if found and found[1] in taken:
        raise UsageError(f"The diagram has a signal called {found[1]}. Choose another name.")
    return (found[1], found[2].strip()) if found else ("", text.strip())

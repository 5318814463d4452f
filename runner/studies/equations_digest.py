"""A hash of a model's traced equations."""

import hashlib
from collections.abc import Mapping

from ..ir.printer import graph_text
from ..model.model import Model
from ..model.reading.instances import Tap


def equations_digest(model: Model, recorded: Mapping[str, Tap]) -> str:
    """It covers the equations, their constants and tables, the time settings, and what is recorded and reported.

    It is the same in every process, and wherever the diagram's files lie.
    """
    taps = [(name, str(tap)) for name, tap in [*recorded.items(), *model.report.items()]]
    digest = hashlib.sha256(repr((model.time, taps)).encode())
    for instance, equations in sorted(model.widths.equations.items(), key=lambda pair: pair[0].path):
        block, rate = instance.block, model.rates.blocks[instance].describe(model.time.step)
        sources = sorted((port, str(tap)) for port, tap in instance.sources.items())
        facts = instance.path, sources, rate, block.holds_nan, block.stop_failure(), equations.python_shapes
        inputs = [wire for _, tap in sorted(instance.sources.items()) for wire in model.widths.signal(tap).items]
        digest.update((repr(facts) + graph_text([*inputs, *equations.values()])).encode())
        for each in instance.precomputations.made.values():
            first = [] if each.first is None else each.first.ravel().tolist()
            digest.update(graph_text([*(item for part in each.parameters for item in part.items), *first]).encode())
    return digest.hexdigest()

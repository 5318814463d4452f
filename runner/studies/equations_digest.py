"""A hash of a model's traced equations."""

import hashlib
from collections.abc import Mapping

import numpy as np

from ..codegen.program import Request, compile_model
from ..model.model import Model
from ..model.reading.instances import Tap


def equations_digest(model: Model, recorded: Mapping[str, Tap]) -> str:
    """It covers the equations, their constants and tables, the time settings, and what is recorded and reported.

    It is the same in every process, and wherever the diagram's files lie.
    """
    program = compile_model(model, Request(recorded, model.report))
    failures = [(path, facts.holds_nan, facts.stop_failure) for path, facts in program.blocks.items()]
    periods = [(path, facts.period) for path, facts in program.python.items()]
    names = (
        [*recorded],
        [*model.report],
        [(name, program.cells.get(each.key)) for name, each in model.overrides.cells.items()],
    )
    digest = hashlib.sha256(repr((program.text, program.time, program.calls, failures, periods, names)).encode())
    digest.update(program.tables.tobytes())
    for cells, values in program.fills:
        digest.update(repr(cells).encode() + np.asarray(values, dtype=float).tobytes())
    return digest.hexdigest()

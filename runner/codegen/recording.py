"""The part of a tick that writes recorded signals into buffers, one for each rate."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...blocks import Playback
from ..ir.nodes import ALWAYS, VARIES, Cells, Node, Value, store, write
from ..ir.simplify import apply
from ..model.clocks import EVERY_TICK, Rate, periodic
from ..model.memory import TICK
from ..model.model import Model
from ..model.reading.copies import Gather, Stack
from ..model.reading.instances import Tap
from ..model.system import System

LAST_TICK = Cells("last", flags=VARIES)
_BUFFER_NUMBERS = 65_536
_FEWEST_ROWS = 16


class Column(NamedTuple):
    """One signal's place in a buffer, and what describes it."""

    start: int
    shape: tuple[int, ...]
    held: bool
    unit: str
    components: tuple[str, ...]
    starts_late: bool
    """Whether the row at tick 0 is only the value from before its first sample."""


class RecordBuffer(NamedTuple):
    """Its rows hold a tick and then the signals of one rate."""

    columns: dict[str, Column]
    rows: int
    width: int


def recording_rate(model: Model, tap: Tap) -> Rate:
    """A signal's own rate or, if that is denser, the recording grid."""
    rate, grid = model.rates.of(tap).sampled, periodic(model.time.record_every)
    if rate.period is not None:
        return grid if rate.period < model.time.record_every else rate
    span = min(model.time.last, 10**12)
    return grid if model.time.record_every > 1 and rate.samples(span) > grid.samples(span) else rate


def describe(model: Model, tap: Tap, start: int = 0) -> Column:
    port, shape = tap.instance.outputs[tap.port], model.widths.signal(tap).shape
    whole = model.widths.wires[tap[:2]]
    components = port.components if len(port.components) == whole.size and whole.ndim < 2 else ()
    for index in tap.selectors:
        components = components[index] if isinstance(index, slice) else ()
    source = tap.instance
    while isinstance(source.block, Stack | Gather):
        source = next(iter(source.sources.values())).instance
    is_sampled = source.block.sampling() is not None or isinstance(source.block, Playback)
    starts_late = is_sampled and recording_rate(model, tap).samples(0) < 1
    return Column(start, shape, not model.rates.of(tap).continuous, port.unit, components if shape else (), starts_late)


def plan_buffers(
    system: System, recorded: Mapping[str, Tap], last: float
) -> Iterator[tuple[RecordBuffer, list[Node], Node, Value]]:
    """For each rate: the buffer, the writes of a row, the commit that keeps that row, and whether it is then full."""
    model = system.model
    groups: dict[tuple[Rate, bool], dict[str, Tap]] = {}
    for name, tap in recorded.items():
        rate = recording_rate(model, tap)
        groups.setdefault((rate, rate != model.rates.of(tap).sampled), {})[name] = tap
    for number, ((rate, is_thinned), taps) in enumerate(groups.items()):
        due = model.widths.counters.due(rate)
        if rate != EVERY_TICK:
            due = apply("or", due, apply("eq", TICK, LAST_TICK.load() if is_thinned else 0.0))
        row, starts = [TICK], {}
        for tap in taps.values():
            if tap not in starts:
                starts[tap] = len(row)
                row += system.output(tap)
        columns = {name: describe(model, tap, starts[tap]) for name, tap in taps.items()}
        rows = int(min(_BUFFER_NUMBERS // len(row), rate.samples(last) + 3))  # a short run has less to clear
        buffer = RecordBuffer(columns, max(_FEWEST_ROWS, rows), len(row))
        cells, cursor = Cells(("buffer", number), buffer.rows * buffer.width), Cells(("cursor", number), flags=VARIES)
        start = cursor.load()
        end = apply("add", start, apply("select", due, float(buffer.width), 0.0))
        writes = [write(due, cells, start, index, value) for index, value in enumerate(row)]
        yield buffer, writes, store(ALWAYS, cursor, 0, end), apply("eq", end, float(cells.size))

"""What a replayed recording needs to know of the rest of its diagram."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ...blocks import Playback
from ...blocks.ports import METHODS, signature
from ..errors import DiagramError
from .clocks import Rate
from .reading.instances import Instance


def first_moments(instances: Sequence[Instance]) -> set[object]:
    """When each of the recordings that have absolute times begins."""
    moments = set()
    for instance in instances:
        if isinstance(instance.block, Playback):
            with suppress(DiagramError), instance.blamed():  # it is reported when the recording is read for its rate
                moments.add(instance.block.first_moment())
    return moments - {None}


def fusing(source: Instance, port: str, rates: Mapping[Instance, Rate]) -> Iterator[Instance]:
    """The blocks that are told of each new sample of an output, directly or through blocks that follow its rate."""
    for reader in rates:
        streams = {name for method in METHODS for name in signature(type(reader.block), method).streams}
        pending = [] if reader.block.transparent else [reader.sources[name] for name in streams & reader.sources.keys()]
        seen = set()
        while pending:
            feeder, feeder_port, _ = pending.pop()
            if (feeder, feeder_port) == (source, port):
                yield reader
                break
            if feeder not in seen and not rates[feeder].continuous:
                seen.add(feeder)
                sampling, main = feeder.block.sampling(), feeder.block.main_input()
                follows = sampling and sampling.period is None and sampling.follows_input
                pending += [tap for name, tap in feeder.sources.items() if not sampling or (follows and name == main)]

"""The way of each wire through the channels between the columns. Channel n lies to the left of column n."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate

from .graph import Net, Pin
from .placing import Crossings

_OVERLAP_COST = 100


@dataclass(eq=False)
class Trunk:
    """A net's upright line in one channel, and the pins that it joins on each side."""

    net: Net
    left: list[Pin] = field(default_factory=list)
    right: list[Pin] = field(default_factory=list)
    track: int = 0

    @property
    def span(self) -> range:
        rows = [pin.row for pin in (*self.left, *self.right)]
        return range(min(rows), max(rows) + 1)


def route(nets: list[Net], crossings: Crossings) -> dict[int, list[Trunk]]:
    trunks: dict[int, dict[Net, Trunk]] = defaultdict(dict)

    def trunk(net: Net, channel: int) -> Trunk:
        return trunks[channel].setdefault(net, Trunk(net))

    for net in nets:
        for target in net.targets:
            trunk(net, target.node.column).right.append(target)
        if net.targets:
            trunk(net, net.source.node.column + 1).left.append(net.source)
    for (net, column), node in crossings.items():
        trunk(net, column).right.append(Pin(node))
        trunk(net, column + 1).left.append(Pin(node))
    for channel in trunks.values():
        _choose_tracks([each for each in channel.values() if len(each.span) > 1])
    return {number: list(channel.values()) for number, channel in trunks.items()}


def _choose_tracks(trunks: list[Trunk]) -> None:
    spans = {trunk: trunk.span for trunk in trunks}

    def cost(first: Trunk, second: Trunk) -> int:
        """The crossings if `first` is to the left of `second`. Two wires on one line would be far worse."""
        leaving, arriving = {pin.row for pin in first.right}, {pin.row for pin in second.left}
        crossed = sum(row in spans[second] for row in leaving) + sum(row in spans[first] for row in arriving)
        return crossed + _OVERLAP_COST * len(leaving & arriving)

    order: list[Trunk] = []
    for trunk in trunks * 2:  # The second time round, each is placed with all the others in view.
        order = [each for each in order if each is not trunk]
        costs = list(accumulate((cost(each, trunk) - cost(trunk, each) for each in order), initial=0))
        order.insert(costs.index(min(costs)), trunk)
    for index, trunk in enumerate(order):
        own = spans[trunk]
        beside = [each for each in order[:index] if spans[each].start < own.stop and own.start < spans[each].stop]
        trunk.track = max((each.track + 1 for each in beside), default=0)

"""Absolute times, by which several logs are put on one clock."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

DAY = 86400 * 10**9


class Moment(NamedTuple):
    nanoseconds: int
    """Since 1970, or since midnight if there is no date, or since a vehicle was switched on."""
    clock: Literal["utc", "local"] | Path
    """A vehicle's own clock goes by the file of its log."""
    has_date: bool = True

    def since_earliest(self, moments: Collection["Moment"]) -> float:
        """The seconds since the earliest of some moments that is on this clock."""
        if self.clock == "local" and any(each.clock == "utc" for each in moments):
            raise ValueError(
                "its times have no time zone, but those of another log do. Give the hours that they are ahead of "
                "UTC, as in `utc_offset: 0`, or `origin: first` to start at its own first row"
            )
        peers = [self, *(each for each in moments if each.clock == self.clock)]
        anchor = min(peers, key=lambda each: (not each.has_date, each.nanoseconds)).nanoseconds
        # A time of day is taken on the day that puts it nearest to the other logs.
        counts = [count if dated else count + round((anchor - count) / DAY) * DAY for count, _, dated in peers]
        return (counts[0] - min(counts)) / 1e9

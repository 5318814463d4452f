"""The unit of a time column, from its name."""

import re
from itertools import takewhile
from typing import Literal

from .header import unit_of

TimeUnit = Literal["s", "ms", "us", "ns", "min", "h", "days", "hhmmss"]
PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600, "days": 1 / 86400}

_SECONDS = "s|secs?|seconds?"
_SPELLINGS = {
    "s": _SECONDS,
    "ms": f"(m|milli)({_SECONDS})",
    "us": f"(u|\u03bc|micro)({_SECONDS})",
    "ns": f"(n|nano)({_SECONDS})",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?",
    "days": "d|days?",
    "hhmmss": "hhmmss",
}
_CLOCKS = re.compile(r"(?i)\b(utc|gmt|unix|posix|epoch)\b")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def unit_named(word: str) -> str | None:
    return next((unit for unit, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word.casefold())), None)


def stated_unit(name: str) -> str | None:
    """As in `Time [ms]`, `t (ms since boot)`, `time_us`, `TimeUS`, `seconds_of_day` or `millis`."""
    bracketed = unit_of(name).partition(",")[0]
    words = list(
        takewhile(lambda word: word.lower() not in ("of", "since"), filter(None, _WORD_BREAK.split(bracketed or name)))
    )
    units = [unit for word in words if (unit := unit_named(word))]
    if bracketed:
        return units[0] if len(units) == 1 and not re.search(r"\d", "".join(words)) else None
    if len(units) > 1 and "in" in words:  # as in sec_in_hour
        return units[0]
    last = re.sub("(?i)^time(stamp)?(?=..)", "", words[-1]) if words else ""
    # A single letter, as in a column called h, is a name.
    return unit_named(last) if len(words) > 1 or len(last) > 1 else None


def unknown_unit(name: str) -> str:
    """What a name has in brackets, if that is neither a unit of time nor the name of a clock."""
    return "" if stated_unit(name) or _CLOCKS.search(unit_of(name)) else unit_of(name).strip("-")

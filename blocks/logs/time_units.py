"""The unit of a time column, from its name."""

import re
from itertools import takewhile
from typing import Literal

from .header import loosest, unit_of

TimeUnit = Literal["s", "ms", "us", "ns", "min", "h", "days", "hhmmss"]
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9, "min": 1 / 60, "h": 1 / 3600, "days": 1 / 86400}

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


def means_seconds(name: str) -> bool:
    """Whether it is `time`, `t`, no name, or Simulink's or LabVIEW's name for seconds, and has no other unit."""
    is_usual = re.fullmatch(r"(.*\.)?(time|t|tout|xvalue)|", loosest(name))
    return bool(is_usual and re.fullmatch("(?i)-?|utc|gmt", unit_of(name)))

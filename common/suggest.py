"""The likely fix for a name that is not known."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from .budget import spend

_MOST_LISTED = 12
_MOST_COMPARED = 500


def nearest(name: str, known: Iterable[str], simplified: Callable[[str], str] = str.lower) -> str | None:
    by_spelling = {simplified(choice): choice for choice in known}
    spend(len(by_spelling) + 10 * min(len(by_spelling), _MOST_COMPARED))
    wanted = simplified(name)[:100]
    # Comparing is slow, so in a huge diagram only the names that share the most letters take part.
    letters = set(wanted)
    candidates = sorted(by_spelling, key=lambda choice: len(letters ^ set(choice)))[:_MOST_COMPARED]
    return next((by_spelling[each] for each in get_close_matches(wanted, candidates, n=1)), None)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known name or, failing that, the choices."""
    choices = list(dict.fromkeys(known))
    if (found := nearest(name, choices)) is not None:
        return f"Did you mean '{found}'?"
    if not choices:
        return "There are none to choose from."
    return f"Choose from: {', '.join(choices[:_MOST_LISTED])}{', ...' if len(choices) > _MOST_LISTED else '.'}"

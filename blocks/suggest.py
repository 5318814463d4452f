"""The likely fix for a name that is not known."""

from collections.abc import Iterable
from difflib import get_close_matches

from .budget import spend

_MOST_LISTED = 12
_MOST_COMPARED = 500


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known name or, failing that, the choices."""
    by_lower_case = {choice.lower(): choice for choice in known}
    spend(len(by_lower_case) + 10 * min(len(by_lower_case), _MOST_COMPARED))
    wanted = name.lower()[:100]
    # Comparing is slow, so in a huge diagram only the names that share the most letters take part.
    letters = set(wanted)
    candidates = sorted(by_lower_case, key=lambda choice: len(letters ^ set(choice)))[:_MOST_COMPARED]
    if nearest := get_close_matches(wanted, candidates, n=1):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    choices = list(by_lower_case.values())
    if not choices:
        return "There are none to choose from."
    return f"Choose from: {', '.join(choices[:_MOST_LISTED])}{', ...' if len(choices) > _MOST_LISTED else '.'}"

"""What a run took of its solver."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_MOST_SHOWN = 5


@dataclass(frozen=True)
class Effort:
    """Each mapping counts by block, the most first."""

    ticks: int
    steps: int
    rejected: int = 0
    stiff_seconds: float = 0.0
    """The simulated time that the implicit method covered."""
    short_steps: Mapping[str, int] = field(default_factory=dict)
    """How often a block's error kept the step shorter than a tick."""
    crossings: Mapping[str, int] = field(default_factory=dict)
    events: Mapping[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [f"{self.ticks:,} ticks took {self.steps:,} steps, and {self.rejected:,} more were rejected."]
        lines += [f"The model was stiff, or slid on a switch, for {self.stiff_seconds:.4g} s."] * (
            self.stiff_seconds > 0
        )
        counted = {"Short steps": self.short_steps, "Crossings": self.crossings, "Events": self.events}
        for title, counts in counted.items():
            shown = [f"{path} {count:,}" for path, count in list(counts.items())[:_MOST_SHOWN]]
            lines += [f"{title}: {', '.join(shown)}{', ...' * (len(counts) > _MOST_SHOWN)}"] * bool(counts)
        return "\n".join(lines)

"""Controllers that swap for a PID."""

TYPES: dict[str, tuple[str, ...]] = {}

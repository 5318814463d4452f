"""The stacked plots over time."""

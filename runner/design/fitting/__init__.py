"""Least squares against logged signals, with the uncertainty of the answer."""

"""Diagrams that are made in Python. They become YAML text, and from there on are read like any file."""

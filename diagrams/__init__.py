"""Bundled diagrams, subsystems, studies and training recipes."""

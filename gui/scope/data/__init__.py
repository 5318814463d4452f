"""Samples, and what is computed from them. Nothing here knows of Qt."""

"""The papers' tables and figures, measured by running diagrams."""

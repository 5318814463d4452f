"""Exported C as a Functional Mock-up Unit for co-simulation, in FMI 3.0 or 2.0."""

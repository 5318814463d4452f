"""The back end that prints a schedule as C99, for a vehicle's computer and for FMUs."""

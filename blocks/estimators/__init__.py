"""Estimators of velocity and position."""

TYPES = {
    "least_squares": ("LeastSquares",),
}

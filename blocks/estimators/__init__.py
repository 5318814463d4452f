"""Estimators of velocity and position."""

TYPES = {
    "least_squares": ("LeastSquares",),
    "beam_kalman": ("BeamKalman",),
    "ins": ("INS",),
    "learned": ("BeamsNet", "SNMNN", "VelocityNet"),
}

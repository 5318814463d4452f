"""A prolate spheroid, which stands for a torpedo's hull."""

import numpy as np

from ..ports import Signal


def radii_of_gyration_squared(length: Signal, diameter: Signal) -> Signal:
    """In roll, pitch and yaw, for a solid one."""
    across = (length**2 + diameter**2) / 20
    return np.hstack([diameter**2 / 10, across, across])


def added_mass_factors(length: Signal, diameter: Signal) -> tuple[Signal, Signal, Signal]:
    """Lamb's k: the added mass along, across and in a turn, as shares of the displaced water's mass or inertia."""
    e2 = 1 - (diameter / length) ** 2  # the eccentricity, squared
    e = np.sqrt(e2)
    alpha = 2 * (1 - e2) / e**3 * (np.log((1 + e) / (1 - e)) / 2 - e)
    beta = 1 - alpha / 2
    gap = beta - alpha
    return alpha / (2 - alpha), beta / (2 - beta), e2**2 * gap / ((2 - e2) * (2 * e2 - (2 - e2) * gap))

"""What a learned estimator is shown at each ping. Training and the blocks both prepare their inputs here."""

import numpy as np


def complete_ping(beams: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Four beams (..., 4) free of NaN, and whether they are usable (..., 1).

    Four beams measure three components, so one lost beam follows from the others. A ping that has lost more is
    unusable, and reads zero.
    """
    redundancy = np.linalg.svd(directions.T)[2][-1]  # redundancy @ beams = 0, noise apart
    found = np.isfinite(beams)
    known = np.where(found, beams, 0.0)
    rebuilt = np.where(found, known, -(known @ redundancy[:, None]) / redundancy)
    usable = np.where(found, 1.0, 0.0) @ np.ones((4, 1)) >= 3
    return np.where(usable, rebuilt, 0.0), np.where(usable, 1.0, 0.0)


def pool_imu(samples: np.ndarray, bins: int) -> np.ndarray:
    """IMU samples (..., n, channels) averaged over `bins` equal spans of time. A span with a missing sample is NaN."""
    spans = samples.reshape(*samples.shape[:-2], bins, -1, samples.shape[-1])
    return spans.sum(axis=-2) / spans.shape[-2]

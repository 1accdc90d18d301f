"""Momentum over many steps, for a valley whose floor is too flat for one slope to show."""

import numpy as np

from .calibration import SIGNIFICANT
from .oracle import Oracle
from .sensors import Sensor

SHORTEST = 5  # steps in a window
FLAT = 0.2  # the curvature along a valley, relative to the coordinates' own


class Drift:
    """Means of the iterates over successive windows, whose difference points down the valley."""

    def __init__(self, x: np.ndarray) -> None:
        self.total, self.count, self.length = 0 * x, 0, SHORTEST
        self.before: np.ndarray | None = None

    def leap(
        self, oracle: Oracle, sensor: Sensor, x: np.ndarray, scale: np.ndarray
    ) -> np.ndarray | None:
        """Take in an iterate. At the end of a window, perhaps return a point farther on."""
        self.total, self.count = self.total + x, self.count + 1
        if self.count < self.length:
            return None
        before, mean = self.before, oracle.clip(self.total / self.count)
        repeats = min(2 + self.length * len(x) // 8, 50)
        self.total, self.count, self.before = 0 * x, 0, mean
        if before is None or (mean == before).all():
            return None
        span = (mean - before) / np.abs((mean - before) / sensor.increment).max()
        span[np.abs(span) > np.minimum(oracle.upper - mean, mean - oracle.lower)] = 0
        if span.any() and sensor.along(oracle, mean, span).bend < FLAT * scale @ span**2:
            slope, error, bend = sensor.along(oracle, mean, span, repeats)
            if abs(slope) > SIGNIFICANT * error:
                self.before = None
                return mean - np.clip(slope / bend, -1, 1) * span
        self.length += self.length // 2  # a longer window sees a fainter drift
        return None

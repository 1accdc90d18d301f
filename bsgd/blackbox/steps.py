"""The two kinds of step along φ = -slopes/scale: one for clear slopes, one for noisy ones."""

from dataclasses import dataclass

import numpy as np

from .calibration import TINY
from .oracle import Oracle
from .sensors import Sensor

MOMENTUM = 0.8  # of a settling step
GAIN = 5.0  # its largest size, momentum included, in Newton steps along the stiffest direction
WANDER, DECAY = 0.6, 0.6  # noise alone moves the k-th one by WANDER/k^DECAY increments


@dataclass(frozen=True)
class Reading:
    """The slopes at x, which are zero off the block, and what is known about each coordinate."""

    x: np.ndarray
    slopes: np.ndarray
    errors: np.ndarray
    scale: np.ndarray  # the curvature, kept away from zero
    reach: np.ndarray  # the longest sensible move


class Stepper:
    def __init__(self, sensor: Sensor) -> None:
        self.sensor = sensor
        self.velocity = np.zeros_like(sensor.increment)
        self.stiffness = 1.0  # the largest curvature met along a step, in units of `scale`
        self.caution = 1.0  # shortens the steps for a while after one has overshot
        self.last: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None  # slopes, φ, direction

    def settle(self, oracle: Oracle, reading: Reading, k: int) -> np.ndarray:
        """The k-th of a sequence of shrinking heavy-ball steps."""
        c, self.last = self.sensor.increment, None
        calm = WANDER * c * reading.scale / reading.errors / (k + 3) ** DECAY
        gain = np.minimum(calm, GAIN / self.stiffness / np.sqrt(1 + k / 50))
        self.caution = min(1, 1.05 * self.caution)
        push = np.clip(self.caution * gain * reading.slopes / reading.scale, -4 * c, 4 * c)
        return oracle.clip(reading.x + MOMENTUM * self.velocity - (1 - MOMENTUM) * push)

    def travel(self, oracle: Oracle, reading: Reading, slopes: np.ndarray) -> np.ndarray | None:
        """A step of measured length. None if no length helps."""
        phi = -slopes / reading.scale
        direction = phi + self._momentum(slopes, phi)
        if slopes @ direction >= 0:
            direction = phi
        if not direction.any():
            return None
        c = np.minimum(self.sensor.increment, (oracle.upper - oracle.lower) / 2 + TINY)
        span = direction / np.abs(direction / c).max()
        bend = self.sensor.along(oracle, reading.x, span).bend
        # On a convex function the ratio is at most the number of coordinates.
        ratio = min(bend / (reading.scale @ span**2 + TINY), int(np.count_nonzero(span)))
        self.stiffness = max(self.stiffness, ratio)
        length = min(1 / np.abs(span / reading.reach).max(), -(slopes @ span) / bend)
        target = self._search(oracle, reading.x, slopes, self.caution * length * span)
        self.last = None if target is None else (slopes, phi, direction)
        return target

    def _momentum(self, slopes: np.ndarray, phi: np.ndarray) -> np.ndarray | float:
        """A share of the last direction, by Polak and Ribière's formula."""
        if self.last is None:
            return 0
        old_slopes, old_phi, old_direction = self.last
        # Where values are too noisy to show an overshoot, the next slopes do.
        overshot = slopes @ old_direction > -(old_slopes @ old_direction) / 2
        self.caution = self.caution / 2 if overshot else min(1, 1.5 * self.caution)
        share = phi @ (slopes - old_slopes) / (old_phi @ old_slopes - TINY**2)
        return 0 if overshot else max(0, share) * old_direction * (slopes != 0)

    def _search(
        self, oracle: Oracle, x: np.ndarray, slopes: np.ndarray, move: np.ndarray
    ) -> np.ndarray | None:
        """Stretch or shrink a move by fitting parabolas to the values."""
        value, noise = self.sensor.value, self.sensor.noise
        best, lowest = None, value
        for attempt in range(12):
            trial = oracle.clip(x + move)
            found, promised = oracle.values(trial[None])[0], slopes @ (x - trial)
            if best is None and -(slopes @ move) < 10 * noise and found < value + 4 * noise:
                # Values cannot judge so small a gain, so the slopes are trusted.
                return trial if attempt < 3 or self.sensor.random else None
            excess = found - (value - promised)
            factor = 4 if excess <= abs(promised) / 8 else np.fmax(promised / (2 * excess), 0.1)
            if found < lowest:
                best, lowest = trial, found
                if 0.9 < factor < 1.1:
                    break
            elif best is not None:
                break
            move = move * (factor if best is not None else min(factor, 0.5))
        return best

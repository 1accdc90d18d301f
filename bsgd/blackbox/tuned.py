"""The default descent: θ ← θ + α·φ in measured units, with momentum and averaging.

While the slopes stand clear of their noise it *travels*, by steps of measured length. Once they
are lost in the noise it *settles*: the steps shrink, and the answer is the mean of the iterates.
"""

from dataclasses import dataclass

import numpy as np

from .calibration import EPSILON, TINY
from .drift import Drift
from .oracle import Oracle
from .sensors import Sensor
from .status import HUGE, Status
from .steps import Reading, Stepper

CLEAR = 4.0  # the mean of (slope/error)² above which slopes count as clear
BLIND = 20  # failed slopes in a row, each at half the last increment, that mean a wall


@dataclass
class Average:
    """A running mean of the iterates, in which the n-th has weight n."""

    x: np.ndarray
    value: float  # of fun, when the mean began
    signal: float | None = None  # the sum of (slope/error)² then
    count: int = 1

    def add(self, x: np.ndarray) -> None:
        self.count += 1
        self.x = self.x + (x - self.x) * 2 / (self.count + 1)


class TunedDescent:
    """All that a run has learnt. It holds no reference to the function, so it can be pickled."""

    def __init__(self, x0: np.ndarray, sensor: Sensor) -> None:
        self.x0 = self.x = x0
        self.sensor, self.stepper, self.average = sensor, Stepper(sensor), Average(x0, np.inf)
        self.drift = Drift(x0)
        self.steps = self.spent = 0
        self.stalls = 0.0  # sweeps in a row that left x where it was
        self.blind = np.zeros(len(x0), int)  # how often in a row each slope has failed
        # The last calibration, and the steps of each kind since.
        self.stale, self.site, self.noise_then, self.spent_then = True, x0, 0.0, 0
        self.settled = self.travelled = 0

    @property
    def answer(self) -> np.ndarray:
        return self.average.x

    def value(self, oracle: Oracle) -> float:
        return float(self.sensor.value)

    def verdict(self) -> Status:
        """Settled, if the last tenth of the run brought no visible descent."""
        if (self.blind >= BLIND).any():
            return Status.BLOCKED
        steady = self.average.count > max(10, self.steps / 10)
        return Status.SETTLED if steady else Status.UNFINISHED

    def step(self, oracle: Oracle, weights: np.ndarray, t: int, tol: float | None) -> Status | None:
        """The step's length is measured, so the block's factor 1/ρ plays no part."""
        spent, failures, free = oracle.spent, oracle.failures, oracle.lower < oracle.upper
        if self._calibration_is_due(oracle.left):
            self._calibrate(oracle, np.flatnonzero(free))
        before, axes = self.x, np.flatnonzero(free & (weights > 0))
        if len(axes):
            if len(axes) < free.sum():
                self.stepper.last = None  # slopes of different blocks cannot be compared
            self._update(oracle, axes)
            self._count_stall(before, tol, len(axes) / free.sum())
            self.steps += 1
        self.spent += oracle.spent - spent
        if max(np.abs(self.x).max(), -self.sensor.value) > HUGE:
            return Status.DIVERGED
        if (self.blind[free] >= BLIND).all() or (self.stalls >= 3 and oracle.failures > failures):
            return Status.BLOCKED
        if self.stalls >= 3:
            flat = oracle.lowest == oracle.highest and not oracle.jac
            return Status.FLAT if flat else Status.CONVERGED
        return None

    def _calibration_is_due(self, left: int) -> bool:
        """At 1/81, 1/27, 1/9 and 1/3 of the budget, and whenever the last one has gone stale."""
        if self.stale:
            return True
        too_late = self.average.count > 10 and left < self.spent - self.spent_then
        if too_late or self.settled + self.travelled < 4:
            return False  # a new average would be shorter than the one that it replaced
        marks = (self.spent + left) / 3.0 ** np.arange(1, 5)
        timely = ((2 * self.spent_then < marks) & (marks <= self.spent)).any()
        drifted = not 1 / 4 < self.noise_then / self.sensor.noise < 4
        moved = np.abs(self.answer - self.site) > 4 * self.sensor.increment
        return bool(timely or drifted or (self.settled >= 4 and moved.any()))

    def _calibrate(self, oracle: Oracle, axes: np.ndarray) -> None:
        spent, self.stale = oracle.spent, True
        if self.settled:
            self.x, self.stepper.velocity = oracle.clip(self.answer), np.zeros(len(self.x))
        self.sensor.measure_noise(oracle, self.x)
        self.sensor.calibrate(oracle, self.x, axes)
        # The old mean was made with other increments. It keeps a little weight, so that a run
        # stopped soon after this loses little.
        kept = 1 + self.average.count // 2 if self.settled else 1
        self.average = Average(self.x, self.sensor.value, count=kept)
        self.stale, self.site, self.noise_then = False, self.x, self.sensor.noise
        self.spent_then = self.spent + oracle.spent - spent
        self.settled, self.travelled, self.drift = 0, 0, Drift(self.x)
        self.stepper.stiffness = max(1, self.stepper.stiffness / 2)

    def _read(self, oracle: Oracle, axes: np.ndarray) -> Reading:
        x, sensor = self.x, self.sensor
        slopes, errors = np.zeros(len(x)), np.ones(len(x))
        slopes[axes], errors[axes] = sensor.slopes(oracle, x, axes)
        failed = ~np.isfinite(slopes)
        slopes[failed], errors[failed] = 0, 1
        self.blind[axes] = (self.blind + 1)[axes] * failed[axes]
        reach = np.maximum(np.abs(self.x0), 2 * np.abs(x - self.x0)) + 100 * sensor.increment
        scale = np.fmax(sensor.curvature, np.abs(slopes) / reach + TINY)
        return Reading(x, slopes, errors, scale, reach)

    def _update(self, oracle: Oracle, axes: np.ndarray) -> None:
        x, sensor, stepper, reading = self.x, self.sensor, self.stepper, self._read(oracle, axes)
        pinned = np.where(reading.slopes > 0, x <= oracle.lower, x >= oracle.upper)
        slopes = np.where(pinned, 0, reading.slopes)
        signal = np.square(np.minimum(np.abs(slopes) / reading.errors, HUGE)).sum()
        # Settling makes the iterates wander, which itself adds to the slopes.
        clear = signal > CLEAR * (len(axes) + 3) * (4 if self.settled else 1)
        if clear:
            plain, target = stepper.last is None, stepper.travel(oracle, reading, slopes)
            self.stale, self.travelled = plain and target is None, self.travelled + 1
        else:
            self.stale, self.settled = not self.settled and self.travelled >= 4, self.settled + 1
            target = stepper.settle(oracle, reading, self.settled)

        if not self._moved_to(oracle, target, reading, axes) and not clear:
            stepper.caution /= 2
            sensor.move_to(oracle, x, np.inf)  # in case it is fun that has drifted, and not x
        stepper.velocity = (self.x - x) * (not clear)
        self._extend_average(signal, clear)
        if self.settled:
            leap = self.drift.leap(oracle, sensor, self.x, reading.scale)
            if self._moved_to(oracle, leap, reading, axes):
                self.average = Average(self.x, sensor.value, signal, self.drift.length)

    def _moved_to(
        self, oracle: Oracle, x: np.ndarray | None, reading: Reading, axes: np.ndarray
    ) -> bool:
        """Refuse a point whose value is higher than noise and wandering can explain."""
        wander = np.minimum(reading.errors / reading.scale, self.sensor.increment)
        cost = len(self.x) * np.mean((wander * reading.errors)[axes])
        ceiling = max(self.average.value, self.sensor.value) + cost + 6 * self.sensor.noise
        if x is None or not self.sensor.move_to(oracle, x, ceiling):
            return False
        self.x = x
        return True

    def _extend_average(self, signal: float, clear: bool) -> None:
        """Start it again wherever the values or the slopes show that x is still descending."""
        if self.average.signal is None:
            self.average.signal = signal
        fallen = self.sensor.highest < self.average.value - 5 * self.sensor.noise
        if fallen or (clear and signal < self.average.signal / 4):
            self.average = Average(self.x, self.sensor.value, signal)
        else:
            self.average.add(self.x)

    def _count_stall(self, before: np.ndarray, tol: float | None, share: float) -> None:
        if tol is None and self.sensor.random:
            return  # under noise, more steps always make a better average
        distance = np.abs(self.x - self.x0) + self.sensor.increment
        slack = (1e-9 if tol is None else tol) * distance + 4 * EPSILON * np.abs(self.x)
        self.stalls = self.stalls + share if (np.abs(self.x - before) <= slack).all() else 0

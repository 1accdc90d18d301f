"""What the self-tuning descent knows about the function near its iterate, and how it finds out."""

from typing import NamedTuple

import numpy as np

from .calibration import EPSILON, RUNG, TINY, climb, narrowest, roughness
from .oracle import Oracle
from .stencil import nearest, probe_axes, probe_line

REPEATS = 10  # values at one point behind a fresh estimate of the noise


class Line(NamedTuple):
    """The function along x + t·span, at t = 0."""

    slope: float  # to be trusted only from repeated probes
    error: float
    bend: float  # the size of the second derivative, and no less than the noise could hide


class Sensor:
    """The value and its noise, and for each coordinate an increment and a curvature."""

    def __init__(self, x0: np.ndarray) -> None:
        self.increment = 0.01 * np.where(np.abs(x0) > 1e-10, np.abs(x0), 1)
        self.curvature = np.full(len(x0), np.nan)
        self.value = self.noise = np.nan
        self.highest = np.nan  # of the samples behind `value`: one may be an outlier
        self.random = False  # whether two calls at one point differ

    def move_to(self, oracle: Oracle, x: np.ndarray, ceiling: float) -> bool:
        """Measure the value at x and track the noise, unless fun fails or tops the ceiling."""
        count = min(2 + len(x) // 8, REPEATS) if self.random else 2
        samples = oracle.samples(x, count)
        if not (samples <= ceiling).any():
            return False
        if len(set(samples)) > 1 or (self.random and len(samples) > 1):
            self.random = True
            weight = (len(samples) - 1) / (len(samples) + REPEATS)
            self.noise = np.sqrt((1 - weight) * self.noise**2 + weight * samples.var(ddof=1))
        self._record(samples)
        return True

    def measure_noise(self, oracle: Oracle, x: np.ndarray) -> None:
        samples = oracle.samples(x, min(REPEATS, max(2, oracle.left // 20)))
        if np.isnan(self.noise) and len(set(samples)) == 1 and samples[0] % 1 == 0:
            # A count, or a yes or no, can repeat itself ten times by chance.
            samples = np.append(samples, oracle.samples(x, 1 + min(200, oracle.left // 25)))
        if len(set(samples)) > 1:
            self.random, self.noise = True, samples.std(ddof=1)
        elif not self.random:
            self.noise = roughness(oracle, x, self.increment)
        self._record(samples)

    def _record(self, samples: np.ndarray) -> None:
        if len(samples):
            self.value, self.highest = samples.mean(), samples.max()
            self.noise = max(self.noise, 4 * EPSILON * abs(self.value), TINY)

    def calibrate(self, oracle: Oracle, x: np.ndarray, axes: np.ndarray) -> None:
        raise NotImplementedError

    def slopes(self, oracle: Oracle, x: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, ...]:
        """The slopes along `axes`, NaN where the function failed, and their standard errors."""
        raise NotImplementedError

    def along(self, oracle: Oracle, x: np.ndarray, span: np.ndarray, repeats: int = 1) -> Line:
        raise NotImplementedError


class ValueSensor(Sensor):
    """Option 4A: everything comes from values."""

    def __init__(self, x0: np.ndarray) -> None:
        super().__init__(x0)
        self.kinked = np.zeros(len(x0), bool)  # whether the curvature jumps within an increment

    def calibrate(self, oracle: Oracle, x: np.ndarray, axes: np.ndarray) -> None:
        """On a tight budget, calibrate a spread of the coordinates and guess the rest from them."""
        some = axes[:: 1 + 64 * len(axes) // max(oracle.left, 1)]
        growth = -np.log(self.increment[some])
        again = some
        for _ in range(6):
            start = self.increment[again]
            found = climb(oracle, x, self.value, self.noise, again, start)
            self.increment[again], self.curvature[again], self.kinked[again] = found
            again = again[self.increment[again] < start / 2]  # the first rung was already too wide
            if not len(again):
                break
        growth += np.log(self.increment[some])
        self.increment[np.setdiff1d(axes, some)] *= np.exp(np.median(growth))

    def slopes(self, oracle: Oracle, x: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, ...]:
        c = np.maximum(self.increment[axes], narrowest(x[axes]))
        stencils = probe_axes(oracle, x, self.value, self.noise, axes, c)
        slopes, errors = stencils.slope(self.kinked[axes])
        curvature, error = stencils.curvature()
        known = np.where(np.isnan(self.curvature[axes]), curvature + error, self.curvature[axes])
        self.curvature[axes] = nearest(known, curvature, error)
        self.increment[axes] = np.where(np.isnan(slopes), c / 2, c)
        return slopes, errors

    def along(self, oracle: Oracle, x: np.ndarray, span: np.ndarray, repeats: int = 1) -> Line:
        stencil = probe_line(oracle, x, self.noise, span, repeats)
        (slope,), (error,) = stencil.slope()
        return Line(slope, error, np.fmax(*stencil.curvature())[0] + TINY)


class GradientSensor(Sensor):
    """Option 4: slopes come from `jac`, and curvatures from its differences."""

    def __init__(self, x0: np.ndarray) -> None:
        super().__init__(x0)
        self.variance = np.zeros(len(x0))  # of each component of one gradient

    def calibrate(self, oracle: Oracle, x: np.ndarray, axes: np.ndarray) -> None:
        """Move a coordinate until its slope changes; on a tight budget, several at a time."""
        repeats = min(REPEATS, oracle.left // 20 + 2)
        self.variance = _spread(oracle.gradients(np.tile(x, (repeats, 1))))
        limit = np.minimum(np.maximum(np.abs(x), 1), oracle.upper - oracle.lower)
        groups = min(len(axes), 1 + oracle.left // 100)
        for moved in (axes[first::groups] for first in range(groups)):
            c = np.zeros(len(x))
            c[moved] = np.minimum(self.increment, limit)[moved]
            # Signs with no pattern keep the couplings within a group from adding up.
            signs = np.where(np.sin(np.arange(len(x)) ** 2.0) < 0, -1, 1)
            while True:
                change, length = self._change(oracle, x, signs * c)
                change, error = np.abs(change[moved]), np.sqrt(2 * self.variance[moved])
                faint = moved[(change <= 10 * error) & (c[moved] < limit[moved])]
                if not len(faint):
                    break
                c[faint] = np.minimum(RUNG * c, limit)[faint]
            self.curvature[moved] = np.maximum(change, error) / np.abs(length[moved])
            shrink = np.where(change <= 100 * error, 1, 1 / RUNG)
            self.increment[moved] = np.maximum(shrink * c[moved], narrowest(x[moved]))

    def slopes(self, oracle: Oracle, x: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, ...]:
        gradients = oracle.gradients(np.tile(x, (4 if self.variance.any() else 1, 1)))
        self.variance += 0.2 * (_spread(gradients) - self.variance)
        rounding = EPSILON * np.abs(gradients[0]) + TINY**0.5
        return gradients.mean(0)[axes], (np.sqrt(self.variance / 4) + rounding)[axes]

    def along(self, oracle: Oracle, x: np.ndarray, span: np.ndarray, repeats: int = 1) -> Line:
        below, above = oracle.gradients(np.array([x - span, x + span])) @ span
        error = np.sqrt(self.variance @ span**2)
        slope = np.nan
        if repeats > 1:
            slope = (oracle.gradients(np.tile(x, (repeats, 1))) @ span).mean()
        return Line(slope, error / np.sqrt(repeats), np.fmax(abs(above - below), error) / 2 + TINY)

    def _change(self, oracle: Oracle, x: np.ndarray, span: np.ndarray) -> tuple[np.ndarray, ...]:
        """The gradient's change across x ± span, and the move that the box allowed."""
        ends = oracle.clip(np.array([x - span, x + span]))
        below, above = oracle.gradients(ends)
        return above - below, ends[1] - ends[0]


def _spread(gradients: np.ndarray) -> np.ndarray:
    finite = gradients[np.isfinite(gradients).all(1)]
    return (finite - finite[0]).var(0, ddof=1) if len(finite) > 1 else np.zeros(finite.shape[1])

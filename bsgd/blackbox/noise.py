"""What repeated readings show: the usual size of the noise, and its outliers."""

from collections import deque
from statistics import fmean, median

import numpy as np

from .basis import TINY

MEMORY = 7  # repeats that set the usual noise: few, since it may fall as quickly as the value
ROUNDING = 1e-14  # of a value: the least noise that it is taken to have
WILD = 2  # median deviations, beyond the expected rise, at which a value is read again
LOPSIDED = 3  # Outliers shift the mean if so many times more lie on one side than on the other.
ALIKE = 0.1  # So they do if their sizes agree to this share, as those of one kind of event would.
LARGE = 4  # times the usual noise; smaller outliers are only its tail, unless they are alike
STALE = 8  # times the mean wait for an outlier: after so long without one, they have ceased
SHARED = 0.2  # the share of the noise that paired probes are taken to leave in a difference


class Noise:
    """From two readings at each iterate, and from second readings of wild values."""

    def __init__(self) -> None:
        self.repeats, self.rounding = deque[float](maxlen=MEMORY), TINY
        self.count, self.above, self.below = 0, 0, 0  # values, and the outliers among them
        self.alike = 0  # outliers of the same size as the one before
        self.outlier, self.outlier_at = 0.0, 0  # the size of the latest, and the count then

    def note(self, at_x: np.ndarray) -> None:
        self.repeats.append(at_x.max() - at_x.min())
        self.rounding = ROUNDING * abs(at_x[0]) + TINY

    @property
    def rare(self) -> float:
        """The standard deviation of a rare, large cost or gain; 0 if there is no sign of one."""
        few, many = sorted([self.above, self.below])
        ceased = (self.count - self.outlier_at) * many > STALE * self.outlier_at
        alike = 3 * self.alike > few + many
        if ceased or not (alike or many > max(1, LOPSIDED * few)):
            return 0
        size = self.outlier * ((few + many) / self.count) ** 0.5
        return size if size > (1 if alike else LARGE) * median(self.repeats) else 0

    @property
    def in_values(self) -> float:
        return max(self.in_differences, self.rare)

    @property
    def in_differences(self) -> float:
        """A median ignores glitches. But it flickers if the noise is an event of a fixed size."""
        *_, second, largest = sorted([0, self.outlier * (self.alike > 0), *self.repeats])
        usual = fmean if second > (1 - ALIKE) * largest else median
        return max(usual(self.repeats or [0]), self.rounding)

    def wild(self, values: np.ndarray, rise: float) -> np.ndarray:
        self.count += len(values)
        deviations = abs(values - _middle(values))
        return np.isnan(values) | (deviations > rise + WILD * _middle(deviations))

    def tamed(self, values: np.ndarray, wild: np.ndarray, again: np.ndarray) -> np.ndarray:
        """The values, with the second reading in place of each that it shows to be an outlier."""
        tame, middle = values.copy(), _middle(values)
        for i, second in zip(np.flatnonzero(wild), again, strict=True):
            if np.isnan(values[i]):
                tame[i] = second
            elif abs(second - middle) < abs(values[i] - middle) / 2:
                size = abs(values[i] - second)
                self.alike += abs(size - self.outlier) < ALIKE * size
                tame[i], self.outlier, self.outlier_at = second, size, self.count
                self.above += values[i] > middle
                self.below += values[i] < middle
        return tame


class PairedNoise(Noise):
    """One seed repeats its value, so the noise shows only in the change from step to step."""

    def __init__(self) -> None:
        super().__init__()
        self.levels = deque[float](maxlen=256)

    def note(self, at_x: np.ndarray) -> None:
        super().note(at_x)
        self.levels.append(at_x[0])

    @property
    def in_values(self) -> float:
        """A root mean square, so that rare costs count; of increases, so that descent does not."""
        changes = np.diff(list(self.levels)[(len(self.levels) - 1) // 2 :])
        return np.hypot.reduce(changes.clip(0), initial=0) * (2 / max(1, len(changes))) ** 0.5

    @property
    def in_differences(self) -> float:
        return max(SHARED * self.in_values, self.rounding)

    def wild(self, values: np.ndarray, rise: float) -> np.ndarray:
        return np.isnan(values)


def _middle(values: np.ndarray) -> float:
    return median(values[~np.isnan(values)].tolist() or [0])

"""The directions that a sweep probes: a random basis that keeps the shape it has learnt."""

from contextlib import suppress

import numpy as np

GROUP = 32  # Variables turn together in groups of at most this many, so memory is linear in d.
SPREAD = 0.6  # A turned row of length SPREAD·√d has its largest entries near 1.
SURPRISE = 4  # A change of slope that implies over this many times the known curvature is ignored.
TINY = 1e-150  # stands for zero in a divisor; its square is still a float


class Basis:
    """Row i is the offset of a pair of probes. It begins along the axis of variable i."""

    def __init__(self, widths: np.ndarray) -> None:
        self.d, groups = len(widths), -(-len(widths) // GROUP)
        self.size = -(-self.d // groups)
        self.rows = self._grouped(widths, 1)[..., None] * np.eye(self.size)
        self.last = np.array(np.nan)  # the last sweep's point and gradient

    @property
    def widths(self) -> np.ndarray:
        """How far the rows extend along each variable, taken together."""
        return np.hypot.reduce(self.rows, axis=1).ravel()[: self.d]

    def offsets(self, chosen: np.ndarray) -> np.ndarray:
        vectors = np.zeros((len(chosen), *self.rows.shape[:2]))
        group, row = np.divmod(chosen, self.size)
        vectors[np.arange(len(chosen)), group] = self.rows[group, row]
        return vectors.reshape(len(chosen), self.rows[..., 0].size)[:, : self.d]

    def turn(self, rng: np.random.Generator, mixing: np.ndarray, limits: np.ndarray) -> None:
        """Turn the rows at random among the `mixing` variables. The others get their own axes."""
        mask, unit = self._grouped(mixing)[:, None], np.eye(self.size)
        both, limits = mask & mask.swapaxes(1, 2), self._grouped(limits + TINY, 1)[:, None]
        # Only the overlong axes of the ellipsoid are cut. Otherwise noise would flatten it in time.
        _, lengths, axes = np.linalg.svd(self.rows * mask / limits)
        longest = max(1, SPREAD * self.size**0.5)
        shape = np.minimum(lengths, longest)[..., None] * axes
        shape = axes.swapaxes(1, 2) @ shape
        rotation = np.linalg.qr(np.where(both, rng.normal(size=both.shape), unit))[0]
        alone = self._grouped(self.widths, 1)[:, None] * unit * ~mask
        self.rows = np.where(both, rotation @ shape * limits, alone)

    def fit(self, limits: np.ndarray) -> None:
        """Squeeze each variable so that no row extends beyond its limit."""
        longest = abs(self.rows).max(1, initial=TINY)
        self.rows *= (np.minimum(self._grouped(limits + TINY, 1), longest) / longest)[:, None]

    def stretch(self, factors: np.ndarray) -> None:
        self.rows *= self._grouped(factors, 1)[..., None]

    def learn(
        self,
        x: np.ndarray,
        slopes: np.ndarray,
        factors: np.ndarray,
        rise: float,
        mixing: np.ndarray,
    ) -> None:
        """Stretch the rows to this `rise`, and make the BFGS update from a sweep's slopes at x.

        In the rows' coordinates x has moved by u since the last sweep, and the slopes by y rises.
        The two agree if the shape is right. After a short move y is noisy, and is drawn to u.
        """
        with np.errstate(all="ignore"):
            gradient = _solved(self.rows, self._grouped(slopes)[..., None])
            now = np.array([self._grouped(x)[..., None], gradient])
            (move, change), self.last = now - self.last, now
            self.stretch(factors)
            mask, columns = self._grouped(mixing)[..., None], self.rows.swapaxes(1, 2)
            u, y = mask * _solved(columns, move), mask * (self.rows @ change) / rise
            y = u + (y - u) * _dot(u, u) / (1 + _dot(u, u))
            shares = y / _dot(u, y) - u / np.sqrt(_dot(u, u) * _dot(u, y))
            update = shares * (columns @ u).swapaxes(1, 2)
            self.rows -= np.where(_dot(y, y) < SURPRISE * _dot(u, y), update, 0)

    def _grouped(self, entries: np.ndarray, filler: float = 0) -> np.ndarray:
        padding = np.full(-self.d % self.size, filler, entries.dtype)
        return np.concatenate([entries, padding]).reshape(-1, self.size)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a.swapaxes(1, 2) @ b


def _solved(matrices: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """NaN if rounding has made a basis singular, so that nothing is learnt from it."""
    with suppress(np.linalg.LinAlgError):
        return np.linalg.solve(matrices, columns)
    return np.full_like(columns, np.nan)

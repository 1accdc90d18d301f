"""What every descent keeps: its iterate, its box, its history, and the average that it answers."""

from typing import Any, NamedTuple

import numpy as np

from ..core.inputs import RATE, Array
from ..core.schedules import Checked, Schedule
from .arguments import as_box, as_scale, as_seed, as_start
from .basis import TINY
from .oracle import Oracle

KEPT, KEPT_NUMBERS = 256, 2**22  # A history longer than either is thinned, to bound its memory.
EXACT, STILL = 1e-9, 1e-5  # `tol` where there is no noise; what will do when the budget ends
REACH = 2  # in scales: the longest probe, until a variable has travelled further than that
ROOM = 0.95  # the share of the way to a bound that is used, since simulators often blow up there
ON_BOUND = 1e-6  # in scales: an answer this near is put on the bound, which steps only approach
DOUBT = 1.5  # An iterate that is worse by this many times the noise has 1/e of the weight.


class History(NamedTuple):
    """Evenly spaced iterates, as the rows of `x`, and the evaluations that each had cost."""

    evaluations: np.ndarray
    x: np.ndarray


class Walk:
    def __init__(
        self, x0: Array, bounds: Any, scale: Array | None, rho: Schedule | None, seed: Any
    ) -> None:
        x = as_start(x0)
        self.lower, self.upper = as_box(bounds, len(x))
        self.free, self.x0 = self.lower < self.upper, self.clip(x)
        self.scale, self.range = as_scale(scale, self.x0, self.lower, self.upper)
        self.rho = None if rho is None else Checked("rho", rho, RATE)
        self.rng = np.random.default_rng(as_seed(seed))
        self.x, self.level, self.doubt = self.x0, 0.0, TINY
        self.steps = self.evaluations = self.cost = 0  # `cost` is the evaluations that x took
        self.kept: list[tuple[int, np.ndarray, float]] = []
        self.moved = [np.inf] * 3  # by each of the last sweeps, in the terms of `tol`
        self.stride, self.informed, self.failed_at = 1, False, -np.inf

    def step(self, oracle: Oracle) -> None:
        raise NotImplementedError

    def clip(self, points: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(points, self.lower), self.upper)

    def room(self, x: np.ndarray) -> np.ndarray:
        return np.minimum(x - self.lower, self.upper - x)

    def reach(self, x: np.ndarray) -> np.ndarray:
        return np.maximum(REACH * self.range, abs(x - self.x0))

    def limits(self, x: np.ndarray) -> np.ndarray:
        """How far a pair of probes may go from x along each variable."""
        return np.minimum(self.reach(x), ROOM * self.room(x))

    @property
    def blocked(self) -> bool:
        return self.failed_at >= self.steps / 2

    @property
    def history(self) -> History:
        evaluations, points, _ = zip(*self.kept, (self.cost, self.x, 0), strict=True)
        return History(np.array(evaluations), np.array(points))

    @property
    def answer(self) -> np.ndarray:
        """A mean of the iterates, in which the early ones and the clearly worse count for less."""
        _, points, levels = zip(*self.kept, (0, self.x, self.level), strict=True)
        best = min(levels[len(levels) // 2 :])  # A lower level before that may be one that drifted.
        excess = np.minimum(abs(np.array(levels) - best), 700 * self.doubt)  # so e⁻ˣ is a float
        weights = np.exp(-excess / self.doubt) * np.arange(1, len(levels) + 1)
        x = self.clip(self.x + np.average(points - self.x, axis=0, weights=weights))
        nearest = np.where(x - self.lower < self.upper - x, self.lower, self.upper)
        return np.where(self.room(x) < ON_BOUND * self.scale, nearest, x)

    def _move(self, change: np.ndarray, level: float, noise: float) -> None:
        """`level` measures x before the change, by something that falls as x improves."""
        if self.steps % self.stride == 0:
            self.kept.append((self.cost, self.x, level))
        if len(self.kept) > min(max(16, KEPT_NUMBERS // len(self.x)), KEPT):
            self.kept, self.stride = self.kept[::2], 2 * self.stride
        self.x, self.level, self.doubt = self.clip(self.x + change), level, DOUBT * noise + TINY
        self.steps, self.cost = self.steps + 1, self.evaluations

    def _note_sweep(self, move: np.ndarray) -> None:
        share = abs(move) / (abs(self.x - self.x0) + self.scale / 100)
        self.moved = [*self.moved[1:], share.max()]

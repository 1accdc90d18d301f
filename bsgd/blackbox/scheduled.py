"""The paper's Options 4 and 4A with the caller's schedules, and Option 4 with tuned steps."""

from typing import Any

import numpy as np
import torch

from ..core.differences import PROBE_ELEMENTS, probes, slope
from ..core.inputs import NON_NEGATIVE, POSITIVE
from ..core.schedules import Checked, Schedule
from .arguments import as_seed
from .oracle import Oracle
from .walk import Walk

FADING = 0.9  # of the running means of the slopes and of their squares, at each step
AGREEING = 0.15  # how fast a variable's step follows the agreement of its slope with that mean


class Scheduled(Walk):
    """As printed: the answer is the last iterate."""

    def __init__(self, step: Schedule, increment: Schedule | None, *walk: Any) -> None:
        super().__init__(*walk)
        self.alpha = Checked("step", step, NON_NEGATIVE)
        self.increment = None if increment is None else Checked("increment", increment, POSITIVE)
        self.key = as_seed(self.rng)

    @property
    def answer(self) -> np.ndarray:
        return self.x.copy() if type(self) is Scheduled else super().answer

    def step(self, oracle: Oracle) -> None:
        self._move(-self.alpha(self.steps) * self._slopes(oracle), level=0, noise=0)

    def _slopes(self, oracle: Oracle) -> np.ndarray:
        """Equation (25). The coins depend on the step's number, so a resumed run has new ones."""
        rho, slopes = 1 if self.rho is None else self.rho(self.steps), np.zeros(len(self.x))
        coins = rho == 1 or np.random.default_rng([self.key, self.steps]).random(len(self.x)) < rho
        axes, spent = np.flatnonzero(coins & self.free), oracle.spent
        if self.increment is None and len(axes):
            slopes[axes] = oracle(self.x[None], gradient=True)[0, axes]
        elif self.increment is not None:
            size = 1 + PROBE_ELEMENTS // len(self.x)
            for part in (axes[i : i + size] for i in range(0, len(axes), size)):
                slopes[part] = self._differences(oracle, part, self.increment(self.steps))
        self.evaluations += oracle.spent - spent
        self.failed_at = self.steps if np.isnan(slopes).any() else self.failed_at
        self.informed |= bool((abs(slopes) > 0).any())
        return np.nan_to_num(slopes) / rho

    def _differences(self, oracle: Oracle, axes: np.ndarray, c: float) -> np.ndarray:
        """Equation (26), with each probe stopped at the bounds."""
        high, low = (self.clip(end.numpy()) for end in probes(torch.tensor(self.x), c))
        moved = axes[:, None] == np.arange(len(self.x))
        points = np.vstack([np.where(moved, end, self.x) for end in (high, low)])
        seeds = oracle.seeds and np.tile(oracle.seeds.integers(2**32, size=len(axes)), 2)
        above, below = np.split(oracle(points, seeds), 2)
        return slope(above, below, high[axes], low[axes])


class GradientSearch(Scheduled):
    """Each variable has a step of its own, which grows while its slopes keep their sign."""

    def __init__(self, *walk: Any) -> None:
        super().__init__(1, None, *walk)
        self.lengths, self.mean, self.size = self.scale / 4, 0 * self.x, 0 * self.x

    def step(self, oracle: Oracle) -> None:
        spent, slopes, before = oracle.spent, self._slopes(oracle), self.x
        self.size = np.hypot(FADING**0.5 * self.size, (1 - FADING) ** 0.5 * slopes)
        unit = slopes / (self.size + 1e-300)
        self.lengths *= np.exp(AGREEING * np.clip(unit * np.sign(self.mean), -3, 1))
        self.lengths = np.minimum(self.lengths, self.reach(self.x))
        self.mean = FADING * self.mean + (1 - FADING) * unit
        level = np.hypot.reduce(self.size * self.scale * (self.room(self.x) > 0))
        self._move(-self.lengths * (self.mean + (1 - FADING) * unit), level, noise=level / 4)
        if oracle.spent > spent:
            self._note_sweep(self.x - before)

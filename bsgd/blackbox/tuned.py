"""The default method: Newton's step along a few random directions, from central differences.

For probes at x ± v, the *slope* is half the difference of their values, and the *rise* is their
sum less twice the value at x. The constants here, and in `lengths` and `noise`, were tuned on half
of the problems of `benchmarks/noisy.py` and on small simulators.
"""

from math import ceil
from statistics import median
from typing import Any

import numpy as np

from ..core.differences import PROBE_ELEMENTS
from ..core.inputs import Array
from ..core.schedules import Schedule
from .basis import TINY, Basis
from .lengths import CLARITY, Lengths
from .noise import Noise, PairedNoise
from .oracle import Oracle, plain
from .walk import ROOM, STILL, Walk

BATCH = 8  # directions a step: enough to share the cost of the values at x
FIRST = 0.7  # the length of the first probes, in scales
EDGE = 0.1  # in scales: a variable that lacks room this near a bound is *pinned* to its own axis
RECENT = 11  # iterates whose values a resumed run holds against fresh ones
FLOOR = 0.4  # A rise below this share of the aim may be chance, and would make the step too long.
TRUST = 0.65  # the longest move, in probes, since the parabola is known only between them


class Search(Walk):
    """The method of `minimize`, for a caller who runs the experiments. It can be pickled.

    `ask()` gives points as rows, and `tell(values)` takes their values, with NaN for a failure.
    `answer` is the best estimate so far. If `paired`, run all of one `ask()` from `search.seed`.

    >>> search = Search([0, 0], bounds=[(0, 2), (0, 9)])
    >>> for _ in range(60):
    ...     search.tell([np.cosh(x - 3).sum() for x in search.ask()])
    >>> search.answer.round(2)
    array([2., 3.])
    """

    def __init__(
        self,
        x0: Array,
        *,
        bounds: Any = None,
        scale: Array | None = None,
        rho: Schedule | None = None,
        seed: int | np.random.Generator | None = 0,
        paired: bool = False,
    ) -> None:
        super().__init__(x0, bounds, scale, rho, seed)
        self.paired, self.seed, self.noise = paired, 0, PairedNoise() if paired else Noise()
        self.basis, self.corners = Basis(FIRST * self.scale), [self.x]
        self.lengths = Lengths(self.free, self.noise)
        self.queue, self.asked = np.empty(0, int), np.empty(0)
        self.first_values, self.wild = np.empty(0), np.empty(0, bool)  # while some are read again

    def step(self, oracle: Oracle) -> None:
        steps = self.steps
        while self.steps == steps:
            self.tell(oracle(self.ask(), self.seed if self.paired else None, retry=False))

    def ask(self) -> np.ndarray:
        """A step's probes and x, or those that were wild or failed. The same until `tell`."""
        if not len(self.asked):
            if not len(self.queue):
                self._begin_sweep()
            count = BATCH if self.rho is None else round(self.rho(self.steps) * self.free.sum())
            count = min(max(1, count), max(BATCH, PROBE_ELEMENTS // len(self.x)))
            self.rows = self.queue[: ceil(len(self.queue) / (ceil(len(self.queue) / count) or 1))]
            self.basis.fit(self._longest())
            inward = np.where(self.pinned & (self.x > self.lower / 2 + self.upper / 2), -1, 1)
            v = self.v = self.basis.offsets(self.rows) * inward
            others = np.where(self.pinned[self.rows, None], 2 * v, -v)
            offsets = np.vstack([v, others, np.zeros((1 if self.paired else 2, len(self.x)))])
            self.asked, self.seed = self.clip(self.x + offsets), int(self.rng.integers(2**32))
        return self.asked.copy()

    def tell(self, values: Array) -> None:
        """Take the values at the points of the last `ask`, in their order."""
        y, asked = np.array(plain(values), float).ravel(), self.asked
        if not 0 < len(asked) == len(y):
            raise ValueError(f"tell needs a value for each of the {len(asked)} points of ask.")
        y[~(abs(y) < 1 / TINY)], self.asked = np.nan, np.empty(0)
        self.evaluations += len(y)
        if len(first := self.first_values):
            tame, self.first_values = self.noise.tamed(first, self.wild, y), np.empty(0)
            self._descend(tame, np.nan_to_num(first - tame))
        elif (wild := self.noise.wild(y, self.lengths.expected)).any():
            self.first_values, self.wild, self.asked = y, wild, asked[wild]
        else:
            self._descend(y, np.zeros(len(y)))

    def still_fits(self, new: Walk, values: np.ndarray) -> bool:
        """Whether to go on with a `new` run's settings, given fresh `values` at the answer."""
        levels = [level for *_, level in self.kept[-RECENT:]] or [np.nan]
        same = np.array_equal([self.lower, self.upper], [new.lower, new.upper])
        usual = abs(np.mean(values) - median(levels)) <= 2 * np.ptp(levels)
        return same and usual and max(self.moved) > STILL and self.paired == vars(new).get("paired")

    def _begin_sweep(self) -> None:
        limits = self.limits(self.x) * self.lengths.narrowing
        squeezed = self.basis.widths > limits
        # A start may be small by chance, and noise can then hide all that lies within its room.
        size = self.range if self.lengths.clear >= self.lengths.next_aim else self.scale
        self.pinned = self.free & squeezed & (self.room(self.x) < EDGE * size)
        self.basis.turn(self.rng, self.lengths.mixing & ~self.pinned, limits)
        self.queue = self.rng.permutation(np.flatnonzero(self.free))
        self.corners = [self.corners[-1], self.x]  # where the last two sweeps began
        self.middle, self.slopes = np.zeros((2, len(self.x)))

    def _longest(self) -> np.ndarray:
        """A pinned variable is probed at x + v and x + 2v, away from its bound."""
        inward = np.minimum(self.reach(self.x), (self.upper - self.lower) / 2) / 2
        return np.where(self.pinned, inward, self.limits(self.x) * self.lengths.narrowing)

    def _differences(self, ahead: np.ndarray, behind: np.ndarray) -> np.ndarray:
        """The slopes and rises. From one side, a slope needs the rise, if that is not noise."""
        pinned, rise = self.pinned[self.rows], behind - 2 * ahead
        credible = (rise / np.hypot(rise, CLARITY / 2 * self.noise.in_differences)) ** 2
        slope = behind / 2 - rise * credible
        return np.where(pinned, [slope, rise], [(ahead - behind) / 2, ahead + behind])

    def _descend(self, y: np.ndarray, outliers: np.ndarray) -> None:
        """One step, from the values `y` and the `outliers` that were taken out of them."""
        rows, n, lengths = self.rows, len(self.rows), self.lengths
        self.failed_at = self.steps if np.isnan(y).any() else self.failed_at
        if not len(at_x := y[2 * n :][~np.isnan(y[2 * n :])]):  # x itself fails, so go back
            self.x, self.steps = self.kept[-1][1] if self.kept else self.x0, self.steps + 1
            return
        ahead, behind = (y[: 2 * n] - at_x.mean()).reshape(2, n)
        self.noise.note(at_x)
        slope, rise = self._differences(ahead, behind)
        self.informed |= bool((abs(slope) + abs(rise) > 0).any())
        lengths.screen(rows, slope, rise, self.basis.widths / (self._longest() + TINY))
        held = self.pinned[rows] & (slope > 0)  # by its bound, so this slope will never vanish
        lengths.measure(rows, slope * ~held, np.maximum(rise, slope, out=rise.copy(), where=held))

        if rare := self.noise.rare:  # It belongs to the mean, so the move must be linear in it.
            whole = slope + self._differences(*outliers[: 2 * n].reshape(2, n))[0]
            moves = np.clip(-np.nan_to_num(whole) / max(lengths.aim, CLARITY * rare), -1, 1)
        else:
            moves = -np.clip(slope / np.maximum(rise, FLOOR * lengths.expected), -TRUST, TRUST)
            # Against a wall or on a ridge the parabola misleads, so move only to a lower probe.
            misleading = lengths.walled(rise) | (rise < -lengths.expected)
            lower = np.where(ahead < np.fmin(behind, 0), 1, -1 * (behind < 0) * ~self.pinned[rows])
            moves[misleading] = TRUST * lower[misleading]
        change = lengths.decay * (moves * ~lengths.idle[rows]) @ self.v

        self.slopes[rows], self.queue = np.where(lengths.mixing[rows], slope, 0), self.queue[n:]
        self.middle += self.x * n / max(1, self.free.sum())
        most = ROOM * (self.lower - self.x), ROOM * (self.upper - self.x)
        self._move(np.clip(change, *most), at_x.max(), self.noise.in_values)
        if not len(self.queue):
            turned = lengths.mixing & ~self.pinned
            self.basis.learn(self.middle, self.slopes, lengths.factors, lengths.aim, turned)
            travel = np.diff([*self.corners, self.x], axis=0)
            self.basis.stretch(lengths.end_sweep(travel / (self.basis.widths + TINY)))
            self._note_sweep(travel[1])


def __getattr__(name: str) -> Any:
    """`pickle` asks for this name when it meets a result of bsgd 0.1."""
    if name == "TunedDescent":
        raise ValueError("bsgd 0.1 pickled this result; load it with 0.1, and pass its x as x0.")
    raise AttributeError(name)

"""How long the probes are: just long enough for their rise, the *aim*, to clear the noise."""

from statistics import median
from typing import Any

import numpy as np

from .basis import GROUP, TINY
from .noise import Noise

CLARITY = 7  # the aim, in units of the noise; a rise this far from the aim is surely wrong
STRIDE = 1.75  # or in typical slopes, so that a probe is somewhat longer than Newton's step
NARROWING = 0.25  # Under noise the longest probe falls as this power of the sweeps, for less bias.
DECAY = 0.1  # The aim and the step fall only as this power, since averaging does the rest.
# Sweeps count towards those powers unless they agree in direction, and so are still on their way.
AGREEING, AGEING = 0.3, 2.5  # the cosine at which a sweep counts for nothing; the count per unit
RESIZING = 0.15, 1.3  # the least and greatest factors by which a new aim changes all the probes
SHAPING, DRIFT = 0.3, 0.4  # how fast one probe follows a sure error in its rise, and a doubtful one
WALL = 20  # times the aim: such a rise, or a failure, shows that a probe is far too long
CUT, CUT_ALONE = 0.5, 0.1  # the least factor then; only on its own axis is one row surely to blame
LEAP = 4  # the factor by which the probes of a variable widen, while it shows no effect
SOME, CLEAR = 1.5, 3  # in units of the largest recent noise: an effect that counts, and a plain one
OUTDONE = 5  # An effect that may be noise does not count beside one so many times as strong.
EARLY = 60  # The first few repeats may understate the noise, by up to this factor.


class Lengths:
    """A variable keeps to its own axis until its probes show an effect and meet no wall."""

    def __init__(self, free: np.ndarray, noise: Noise) -> None:
        self.noise, self.d, self.factors = noise, max(1, free.sum()), np.ones(len(free))
        self.idle, self.mixing = free.copy(), np.zeros(len(free), bool)
        self.effects, self.strongest = np.zeros((len(free), 2)), 0.0
        self.aim = self.next_aim = self.clear = np.nan
        self.sweeps, self.noisy_sweeps = 1, 1.0

    @property
    def narrowing(self) -> np.ndarray:
        return np.where(self.idle, 1, self.noisy_sweeps**-NARROWING)

    @property
    def decay(self) -> float:
        return self.noisy_sweeps**-DECAY

    @property
    def expected(self) -> float:
        """The aim, or more if the noise has just grown and the probes have yet to follow."""
        return max(self.aim, self.clear)

    def walled(self, rise: np.ndarray) -> np.ndarray:
        return ~(rise <= WALL * self.expected)

    def screen(self, rows: np.ndarray, slope: np.ndarray, rise: np.ndarray, used: Any) -> None:
        """With no effect, a variable is idle if others matter or it has `used` little reach."""
        if self.idle[rows].any():
            self.effects[rows] += np.transpose([slope, rise / 3])  # A rise is the noisier.
            effects = abs(self.effects[rows]).max(1) / np.sqrt(self.sweeps)
            self.strongest = np.fmax.reduce(effects[self.idle[rows]], initial=self.strongest)
            noise = max(*self.noise.repeats, self.noise.rounding)
            hidden = effects < SOME * noise * (1 + EARLY / len(self.noise.repeats) ** 3)
            weak = effects < max(self.strongest / OUTDONE, SOME * noise)
            outdone = weak & (self.strongest > CLEAR * noise)
            self.idle[rows] &= hidden & (outdone | (LEAP * used[rows] < 1))

    def measure(self, rows: np.ndarray, slope: np.ndarray, rise: np.ndarray) -> None:
        """Choose the next aim, and factors that bring these rises towards the present one."""
        noise, idle = max(self.noise.in_differences, self.noise.rare / CLARITY), self.idle[rows]
        first = np.isnan(self.aim)  # Then no wall is known, so go by the milder probe of each pair.
        sizes = abs(abs(slope) - abs(rise) / 2) if first else abs(slope) * ~self.walled(rise)
        sizes = sizes[(sizes > 0) & ~idle].tolist()  # A zero may be only the rounding of a value.
        self.clear = CLARITY * noise * self.decay
        self.next_aim = np.fmax(self.clear, STRIDE * median(sizes) if sizes else self.aim)
        self.aim = self.next_aim if first else self.aim

        doubtful = np.clip(rise - self.aim, -CLARITY * noise, CLARITY * noise)
        sure = abs(rise - doubtful) / self.aim
        drift = DRIFT * np.clip(doubtful / self.aim, -1, 1) / min(self.d, GROUP) ** 0.5
        factors = np.clip(sure, 1 / LEAP**2, 2) ** -SHAPING * np.exp(-drift)
        walled, least = self.walled(rise), np.where(self.mixing[rows], CUT, CUT_ALONE)
        factors[walled] = np.fmax((self.aim / rise[walled]) ** 0.5, least[walled])
        self.factors[rows] = np.where(idle, LEAP, factors)
        self.mixing[rows] |= ~(idle | walled)

    def end_sweep(self, moves: np.ndarray) -> np.ndarray:
        """Age by the last two sweeps' `moves`, and give each probe's factor for the next aim."""
        last, latest = moves / np.hypot.reduce(moves, axis=1, initial=TINY)[:, None]
        aged = AGEING * (AGREEING - last @ latest) * self.clear / self.next_aim
        # Between two strikes of a rare cost the sweeps agree, though they are going nowhere.
        self.noisy_sweeps = max(1, self.noisy_sweeps + (1 if self.noise.rare else aged))
        factor = np.clip((self.next_aim / self.aim) ** 0.5, *RESIZING)
        self.aim, self.sweeps = self.aim * factor**2, self.sweeps + 1
        return np.where(self.idle, 1, factor)

"""When a Monte-Carlo estimate agrees with a number, under one false-alarm rate for the book.

If every formula is right, the chance that some check in the book fails all the same is about
`FALSE_ALARM` at most: each of up to `COMPARISONS` comparisons gets an equal share (Bonferroni).
"About", since Student's t is exact only for Gaussian samples.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

FALSE_ALARM = 0.01
COMPARISONS = 2000
ROUNDING = 1e-9  # relative slack, for a sample with no spread at all


@dataclass(frozen=True)
class Estimate:
    """The mean of independent samples, and the interval that the false-alarm rate gives it."""

    mean: np.ndarray
    error: np.ndarray  # the standard error
    samples: int

    @classmethod
    def of(cls, samples: ArrayLike, theirs: float = np.inf) -> "Estimate":
        """From samples along the first axis.

        Give `theirs` when the number to be judged is itself a mean of that many such samples.
        """
        x = np.asarray(samples, dtype=float)
        return cls(x.mean(0), x.std(0, ddof=1) * np.sqrt(1 / len(x) + 1 / theirs), len(x))

    @property
    def quantile(self) -> float:
        """How many standard errors the interval reaches to either side."""
        from scipy.special import stdtrit  # here, to keep `import bsgd` quick

        return -stdtrit(self.samples - 1, FALSE_ALARM / COMPARISONS / 2)

    @property
    def margin(self) -> np.ndarray:
        return self.quantile * self.error + ROUNDING * np.abs(self.mean)

    @property
    def low(self) -> np.ndarray:
        return self.mean - self.margin

    @property
    def high(self) -> np.ndarray:
        return self.mean + self.margin

    def agrees_with(self, value: ArrayLike) -> bool:
        """Whether the interval covers `value`, at every entry if there are several.

        >>> estimate = Estimate.of(np.random.default_rng(0).normal(3, 1, 10_000))
        >>> estimate.agrees_with(3), estimate.agrees_with(3.1)
        (True, False)
        """
        return bool(np.all(np.abs(self.mean - np.asarray(value, dtype=float)) <= self.margin))

    def is_above(self, value: ArrayLike) -> bool:
        return bool(np.all(self.low > np.asarray(value, dtype=float)))

    def is_below(self, value: ArrayLike) -> bool:
        return bool(np.all(self.high < np.asarray(value, dtype=float)))

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec or '.4g'}} ± {self.margin:.2g}"


class CheckFailed(AssertionError):
    """The book says one thing, and its check found another."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise CheckFailed(otherwise)


def confirm(estimate: Estimate, formula: ArrayLike, wrong: ArrayLike | None) -> None:
    """The estimate fits the formula, and is precise enough to reject a plausible `wrong` one."""
    require(estimate.agrees_with(formula), f"measured {estimate.mean}, expected {formula!s}")
    if wrong is not None:
        require(not estimate.agrees_with(wrong), "the check cannot reject the wrong formula")

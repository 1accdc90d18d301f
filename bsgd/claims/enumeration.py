"""Exact moments of a search direction at small d, by listing every outcome of (18)-(25)."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

Outcomes = list[tuple[Fraction, np.ndarray]]  # probabilities, and vectors of fractions
HALF = Fraction(1, 2)


def vector(entries: Sequence) -> np.ndarray:
    return np.array([Fraction(entry) for entry in entries])


def two_point(g: Sequence, xi: Sequence) -> Outcomes:
    """The readings -g ± ξ, each with probability 1/2."""
    return [(HALF, -vector(g) + sign * vector(xi)) for sign in (1, -1)]


def directions(block: str, readings: Outcomes, N: int = 1, rho: Fraction = HALF) -> Outcomes:
    d = len(readings[0][1])
    if block == "1":
        return readings
    if block == "4":
        return [
            (chance * prod(rho if bit else 1 - rho for bit in v), vector(v) * y / rho)
            for v in product((0, 1), repeat=d)
            for chance, y in readings
        ]
    one = [(chance / d, d * e * y) for e in np.eye(d, dtype=object) for chance, y in readings]
    return [
        (Fraction(prod(chance for chance, _ in draws)), np.mean([phi for _, phi in draws], axis=0))
        for draws in product(one, repeat=N if block == "3" else 1)
    ]


def moments(outcomes: Outcomes) -> tuple[np.ndarray, Fraction]:
    """E φ and E‖φ - E φ‖²."""
    mean = np.sum([chance * phi for chance, phi in outcomes], axis=0)
    return mean, np.sum([chance * (phi - mean) @ (phi - mean) for chance, phi in outcomes])

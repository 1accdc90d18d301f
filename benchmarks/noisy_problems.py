"""Noisy problems with known minima, in two halves: one to tune `minimize` on, one to report."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Gap = Callable[[np.ndarray], np.ndarray]  # of one point, or of each row of an array
HALVES = {"tuning": (0, 1), "report": (2, 3)}


def _rotation(d: int, rng: np.random.Generator) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def _ellipsoid(condition: float, d: int, rng: np.random.Generator) -> Gap:
    axes = _rotation(d, rng) * np.geomspace(1, condition**0.5, d)
    return lambda z: ((z @ axes) ** 2).sum(-1)


def _exponential(d: int, rng: np.random.Generator) -> Gap:
    return lambda z: (np.expm1(2 * z) - 2 * z).sum(-1)


def _two_sided(d: int, rng: np.random.Generator) -> Gap:
    return lambda z: (np.where(z > 0, 25, 1) * z**2).sum(-1)


def _cone(d: int, rng: np.random.Generator) -> Gap:
    axes = _rotation(d, rng) * np.geomspace(2, 8, d)
    return lambda z: (np.hypot(1, z @ axes) - 1).sum(-1)


def _rosenbrock(d: int, rng: np.random.Generator) -> Gap:
    def gap(z: np.ndarray) -> np.ndarray:
        head, tail = z[..., :-1], z[..., 1:]
        return (100 * (tail - 2 * head - head**2) ** 2 + head**2).sum(-1)

    return gap


def _skewed_quartic(d: int, rng: np.random.Generator) -> Gap:
    def gap(z: np.ndarray) -> np.ndarray:
        y = z[..., ::-1].cumsum(-1) / d
        return (y * y * (1 + y * (0.1 + 0.01 * y))).sum(-1)

    return gap


FAMILIES: dict[str, Callable[[int, np.random.Generator], Gap]] = {
    "sphere": lambda d, rng: _ellipsoid(1, d, rng),
    "rotated, condition 100": lambda d, rng: _ellipsoid(1e2, d, rng),
    "rotated, condition 10,000": lambda d, rng: _ellipsoid(1e4, d, rng),
    "rotated, rounded cone": _cone,
    "lopsided, exponential": _exponential,
    "lopsided, two parabolas": _two_sided,
    "Rosenbrock's valley": _rosenbrock,
    "Spall's skewed quartic": _skewed_quartic,
}
# The noise's standard deviation, as shares of the starting gap and of the present gap.
NOISES = {
    "none": (0, 0),
    "light": (1e-4, 0),
    "moderate": (1e-2, 0),
    "heavy": (0.2, 0),
    "proportional": (1e-4, 0.1),
}
# Dimension and evaluations a dimension. The peers' own running time keeps large problems few.
SMALL = [(1, 500), (1, 5000), (2, 500), (2, 5000), (5, 500), (5, 2000), (10, 500), (10, 2000)]
SIZES = 4 * [*SMALL, (20, 1000)] + 2 * [(50, 500), (200, 500)]


@dataclass(frozen=True)
class Problem:
    name: str
    family: str
    noise: str
    mixed_units: bool
    gap: Gap
    x0: np.ndarray
    budget: int

    def noisy(self, seed: int) -> Gap:
        rng = np.random.default_rng(seed)
        start = self.gap(self.x0)
        constant, proportional = NOISES[self.noise]

        def fun(x: np.ndarray) -> np.ndarray:
            gap = self.gap(x)
            deviation = constant * start + proportional * gap
            return start + gap + deviation * rng.standard_normal(gap.shape or None)

        return fun

    def score(self, x: np.ndarray) -> float:
        """The true gap at x as a share of the starting gap, floored at 1e-10."""
        share = self.gap(np.asarray(x)) / self.gap(self.x0)
        return max(float(share), 1e-10) if np.isfinite(share) else np.inf


def problem(name: str, family: str, noise: str, size: tuple[int, int], seed: list[int]) -> Problem:
    rng = np.random.default_rng(seed)
    d = max(size[0], 2) if family.startswith("Rosenbrock") else size[0]
    shape, scale = FAMILIES[family](d, rng), rng.choice([1e-4, 1, 1e4])
    mixed = bool(rng.random() < 1 / 3)
    units = 10 ** rng.uniform(-2, 2, d) if mixed else np.ones(d)
    best = rng.normal(size=d)
    x0 = (best + rng.choice([-1, 1], d) * rng.uniform(0.5, 1.5, d)) * units
    return Problem(
        name, family, noise, mixed, lambda x: scale * shape(x / units - best), x0, d * size[1]
    )


def suite(half: str) -> list[Problem]:
    """Every family under every noise, twice. Each draw has its own sizes, units and starts."""
    return [p for draw in HALVES[half] for p in _draw(draw)]


def _draw(draw: int) -> list[Problem]:
    sizes = np.random.default_rng(draw).permutation(SIZES).tolist()
    kinds = itertools.product(FAMILIES, NOISES)
    return [
        problem(f"{draw}.{k}", family, noise, tuple(size), [draw, k])
        for k, ((family, noise), size) in enumerate(zip(kinds, sizes, strict=True))
    ]

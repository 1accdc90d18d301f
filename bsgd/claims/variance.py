"""Checks of Section 4.3 for Options 1-4."""

from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from ..directions import option, sample
from ..evidence import Estimate, confirm, require
from ..measurements import GrowingNoise
from ..quadratics import Quadratic
from ..theory import evaluate, moments
from ..theory.symbols import G, M, N, V, d, rho, same
from . import enumeration

SIZES = {"d": 8, "N": 3, "rho": 0.25}
ARGUMENTS: dict[str, dict[str, Any]] = {"3": {"draws": SIZES["N"]}, "4": {"rho": SIZES["rho"]}}
LEVELS = np.array([0.25, 1, 4, 16, 64])  # of M²
STEEP = 100.0  # the ‖∇J‖² at which the sampler is tried


class Counterexample(NamedTuple):
    """Noise ±ξ at a stationary point, where (20) holds with M = ‖ξ‖."""

    xi: tuple[int, ...]
    N: int = 1
    rho: Fraction = Fraction(1, 2)

    def true_and_printed(self, block: str) -> tuple[Fraction, sp.Expr]:
        readings = enumeration.two_point([0] * len(self.xi), self.xi)
        true = enumeration.moments(enumeration.directions(block, readings, self.N, self.rho))[1]
        values = {d: len(self.xi), M: max(self.xi), N: self.N, rho: self.rho}
        return true, moments.PRINTED[block].subs(values)


COUNTEREXAMPLES = {
    "2": Counterexample((2, 0)),
    "3": Counterexample((3, 0, 0), N=2),
    "4": Counterexample((2,)),
}


def enumerated(block: str) -> tuple[Fraction, sp.Expr]:
    """The variance by listing outcomes, and by the formula, for skewed and correlated noise."""
    g, xi, third = enumeration.vector([1, -2, 3]), enumeration.vector([2, 0, -1]), Fraction(1, 3)
    rate = Fraction(1, 5)
    readings = [(third, -g + 2 * xi), (2 * third, -g - xi)]
    mean, variance = enumeration.moments(enumeration.directions(block, readings, 2, rate))
    require(all(mean == -g), f"Option {block} is biased")
    values = {d: 3, N: 2, rho: rate, G: g @ g, V: 2 * xi @ xi}
    return variance, moments.variance(block).subs(values)


@cache
def sampled(block: str) -> tuple[Estimate, Estimate]:
    """φ₁/g₁ and ‖ζ‖²/(1 + G) from the real sampler, at each M² of `LEVELS`."""
    J, size = Quadratic(np.eye(8) / 2), SIZES["d"]
    g = np.arange(size, 0, -1) * np.sqrt(STEEP / np.sum(np.arange(size + 1) ** 2))
    noises = [GrowingNoise(np.sqrt(level / size)) for level in LEVELS]
    directions = [option(block, noise=noise, **ARGUMENTS.get(block, {})) for noise in noises]
    phi = np.stack([sample(J, direction, g, samples=100_000) for direction in directions], 1)
    return Estimate.of(phi[..., 0] / g[0]), Estimate.of(((phi + g) ** 2).sum(-1) / (1 + STEEP))


def _constants(block: str) -> None:
    require(same(moments.one_coordinate(block)[0], -moments.g_i), "the derived mean is not -g")
    require(sp.Eq(*enumerated(block)), "the derived variance differs from the enumerated one")
    mean, variance = sampled(block)
    confirm(mean, -1, wrong=-1 / 2)
    at = SIZES | {"G": STEEP, "V": LEVELS * (1 + STEEP), "M": np.sqrt(LEVELS)}
    # For Option 1 the printed σ² is right, so the wrong formula forgets that the noise grows.
    wrong = M**2 / (1 + G) if block == "1" else moments.PRINTED[block]
    confirm(variance, evaluate(moments.variance(block) / (1 + G), **at), evaluate(wrong, **at))
    if block == "1":
        require(same(moments.sharp("1"), moments.PRINTED["1"]), "the printed σ² is not sharp")
    else:
        true, printed = COUNTEREXAMPLES[block].true_and_printed(block)
        require(true > printed, "the counterexample obeys the printed bound")


option_1, option_2, option_3, option_4 = (partial(_constants, block) for block in "1234")


def option_4_without_noise() -> None:
    noiseless = moments.variance("4").subs(V, 0)
    require(same(noiseless.subs(G, d), moments.PRINTED["4"].subs(M, 0)), "G = d does not give it")
    at_rest = enumeration.directions("4", enumeration.two_point([0], [0]))
    require(enumeration.moments(at_rest)[1] == 0, "there is variance at a stationary point")


def filtration() -> None:
    """Given the coordinate, Option 2 is biased; and so it is if the noise follows the choice."""
    e, readings = np.eye(2, dtype=int), enumeration.two_point([1, 1], [0, 0])
    require(all(any(phi != -1) for _, phi in enumeration.directions("2", readings)), "no bias")
    noises = 2 * e - 1
    require(not noises.sum(0).any(), "the noise does not have mean zero")
    require(all(np.mean(2 * e * noises, axis=0) == 1), "dependent noise gave no bias")

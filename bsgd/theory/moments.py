"""The mean and variance of the eight search directions: (D1), (D2) and Section 4.3."""

from collections.abc import Callable
from functools import cache

import sympy as sp

from . import differences
from .symbols import G, M, N, V, b, d, rho

x, y = sp.symbols("x y")
g_i = sp.Symbol("g_i", real=True)  # a component of the gradient
v_i = sp.Symbol("v_i", nonnegative=True)  # the variance of the noise on it

# A block is defined by its scale factor and by how often it reads two given coordinates, K_i and
# K_j times. The second entry is the generating function E[x^K_i y^K_j].
BLOCKS = {
    "1": (sp.Integer(1), x * y),
    "2": (d, (x + y + d - 2) / d),
    "3": (d / N, ((x + y + d - 2) / d) ** N),
    "4": (1 / rho, (1 - rho + rho * x) * (1 - rho + rho * y)),
}

PRINTED = {
    "1": M**2,
    "2": d - 1 + M**2,
    "3": d - 1 + M**2,
    "4": d * (1 - rho) / rho + M**2,
}


@cache
def one_coordinate(block: str) -> tuple[sp.Expr, sp.Expr]:
    """The mean and variance of φ_i, a scaled sum of K_i readings -g_i + ξ."""
    scale, counts = BLOCKS[block]
    s = sp.Symbol("s")
    reading = 1 - g_i * s + (g_i**2 + v_i) * s**2 / 2  # E exp(s·reading)
    phi = counts.subs({x: reading.subs(s, scale * s), y: 1})  # E exp(s·φ_i)
    mean, square = (sp.simplify(phi.diff(s, n).subs(s, 0)) for n in (1, 2))
    return mean, sp.expand(square - mean**2)


@cache
def coefficients(block: str) -> tuple[sp.Expr, sp.Expr]:
    """The a and k of E‖ζ‖² = a·G + k·V. Summing over i turns g_i² into G, and v_i into V."""
    variance = one_coordinate(block)[1]
    return sp.factor(variance.coeff(g_i, 2)), sp.factor(variance.coeff(v_i))


@cache
def overlap(block: str) -> sp.Expr:
    """The mean product of the weights of two different coordinates."""
    scale, counts = BLOCKS[block]
    return sp.simplify(scale**2 * counts.diff(x, y).subs({x: 1, y: 1}))


def variance(block: str) -> sp.Expr:
    a, k = coefficients(block)
    return a * G + k * V


@cache
def sharp(name: str) -> sp.Expr:
    """The smallest σ² that serves in (D2) for every objective and all noise within (20) or (28).

    For the A options, the noises on the two probes are taken to be uncorrelated.
    """
    a, k = coefficients(name[0])
    if name.endswith("A"):
        growth = differences.worst_growth().subs(b, differences.bias_bound())
        return a * growth + k * differences.noise_variance(M**2)
    ratio = variance(name).subs(V, M**2 * (1 + G)) / (1 + G)
    return sp.collect(sp.expand(sp.limit(ratio, G, sp.oo)), M, sp.factor)  # it rises with G


@cache
def numbers(block: str) -> Callable[[int, int, float], list[float]]:
    """A fast function from (d, N, ρ) to the block's scale, overlap, a and k."""
    return sp.lambdify(
        (d, N, rho), [BLOCKS[block][0], overlap(block), *coefficients(block)], "math"
    )

"""Checks of Lemma 3 and of Options 1A-4A."""

from fractions import Fraction
from functools import cache, partial
from itertools import product

import numpy as np
import sympy as sp

from ..directions import option, sample
from ..evidence import Estimate, confirm, require
from ..measurements import GrowingNoise
from ..objectives import Function
from ..theory import differences, evaluate, moments
from ..theory.symbols import G, L, M, N, V, c, d, rho, same, theta
from . import enumeration
from .variance import ARGUMENTS, SIZES

WORST = SIZES | {"L": 1.0, "M": 1.0}
INCREMENTS = np.array([0.1, 0.2, 0.4, 0.8, 1.6])


@cache
def sampled(name: str) -> tuple[Estimate, Estimate]:
    """The bias √d·(φ₁ + g₁) and ‖ζ‖²/(1 + G) at each of `INCREMENTS`, in the worst case.

    That is Σ gθᵢ + Lθᵢ|θᵢ| at 0, with ‖∇J‖ = 1/b, and noise that meets (28) with equality.
    """
    biases, variances, size = [], [], int(WORST["d"])
    for increment in INCREMENTS:
        g = 1 / float(evaluate(differences.bias_bound() * sp.sqrt(d), **WORST, c=increment))
        J = Function(lambda x, g=g: (g * x + WORST["L"] * x * x.abs()).sum())  # type: ignore[misc]
        noise = GrowingNoise(WORST["M"] / np.sqrt(size))
        direction = option(name, noise=noise, increment=increment, **ARGUMENTS.get(name[0], {}))
        phi = sample(J, direction, np.zeros(size), samples=40_000)
        biases.append(-np.sqrt(size) * (phi.mean(1) + g))
        variances.append(((phi - phi.mean(0)) ** 2).sum(1) / (1 + size * g**2))
    return Estimate.of(np.transpose(biases)), Estimate.of(np.transpose(variances))


def enumerated(block: str) -> tuple[Fraction, sp.Expr]:
    """The variance by listing outcomes, and by the formula, for θ₁³ + θ₁θ₂ at (1, 2)."""

    def J(x: np.ndarray) -> Fraction:
        return x[0] ** 3 + x[0] * x[1]

    at, xi, half = enumeration.vector([1, 2]), enumeration.vector([1, 3]), enumeration.HALF
    fall = np.array([J(at - e * half) - J(at + e * half) for e in np.eye(2, dtype=object)])
    # With c = 1/2, the divisor 2c of (26) is 1.
    readings = [(half**2, fall + i * xi - j * xi) for i, j in product((1, -1), repeat=2)]
    mean, variance = enumeration.moments(enumeration.directions(block, readings, 2, half**2))
    require(all(mean == fall), "the mean is not -z")
    U = differences.noise_variance(M**2).subs({M**2: xi @ xi, c: half})
    return variance, moments.variance(block).subs({d: 2, N: 2, rho: half**2, G: fall @ fall, V: U})


def _constants(name: str) -> None:
    require(sp.Eq(*enumerated(name[0])), "the derived variance differs from the enumerated one")
    bias, variance = sampled(name)
    at = WORST | {"c": INCREMENTS}
    b = evaluate(differences.bias_bound(), **at)
    confirm(bias, b, wrong=np.sqrt(b))  # the printed (41)
    # The printed (42) for Option 1A; for the rest, a σ² that leaves out the bias.
    wrong = M**2 / (2 * c**2) / (1 + G) if name == "1A" else moments.sharp(name).subs(L, 0)
    confirm(variance, evaluate(moments.sharp(name), **at), evaluate(wrong, **at, G=b**-2))


option_1a, option_2a, option_3a, option_4a = (partial(_constants, f"{n}A") for n in "1234")


def equation_41() -> None:
    bound = differences.bias_bound().subs(d, 1)
    require(same(differences.central(L * theta * abs(theta)), bound), "the bound is not attained")
    lopsided = sp.Piecewise((2 * theta**2, theta > 0), (theta**2 / 2, True))
    bias = differences.central(lopsided).subs(c, 4)
    require((bias**2, bound.subs({L: 2, c: 4})) == (9, 8), "the counterexample is not 9 > 8")


def equation_42() -> None:
    """J = θ²/2 at θ = c = M = 1, where (28) allows each noise a variance of 2."""
    noise = [(Fraction(1, 4), 2), (Fraction(1, 2), 0), (Fraction(1, 4), -2)]
    pairs = product(noise, repeat=2)
    ys = [(p * q, enumeration.vector([minus - plus]) / 2 - 1) for (p, minus), (q, plus) in pairs]
    derived = differences.noise_variance(M**2 * (1 + G)).subs({M: 1, G: 1, c: 1})
    require(enumeration.moments(ys)[1] == derived == 1, "the variance is not twice the printed 1/2")


def lemma_3() -> None:
    equation_41()
    equation_42()
    option_1a()

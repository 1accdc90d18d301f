"""The error of a central difference: Lemma 3 and the choice of the increment c."""

from functools import cache

import sympy as sp
from sympy import stats

from .symbols import L, b, c, d, theta

B = sp.Symbol("B", positive=True)  # the size of the third derivative
s = sp.Symbol("s", positive=True)  # the standard deviation of the noise on one value


def central(J: sp.Expr, at: sp.Expr = 0) -> sp.Expr:
    """Equation (35), for a function of θ."""
    return (J.subs(theta, at + c) - J.subs(theta, at - c)) / (2 * c)


@cache
def bias_bound() -> sp.Expr:
    """The b of (D1). At λc from θ the slope is off by at most 2L|λ|c; (35) averages over λ."""
    fraction = sp.Symbol("lambda", real=True)
    return sp.sqrt(d) * sp.integrate(2 * L * abs(fraction) * c, (fraction, -1, 1)) / 2


@cache
def smooth_bias() -> sp.Expr:
    """The leading error where J has a third derivative B, from its Taylor polynomial."""
    J0, J1, J2, J4 = sp.symbols("J_0 J_1 J_2 J_4")
    taylor = sum(a * theta**n / sp.factorial(n) for n, a in enumerate([J0, J1, J2, B, J4]))
    return sp.expand(central(taylor) - J1)


@cache
def noise_variance(each: sp.Expr) -> sp.Expr:
    """The variance of (ξ⁻ - ξ⁺)/2c, for independent noises of variance `each`."""
    minus, plus = stats.Normal("minus", 0, s), stats.Normal("plus", 0, s)
    return sp.simplify(stats.variance((minus - plus) / (2 * c))).subs(s**2, each)


@cache
def worst_growth() -> sp.Expr:
    """The most that ‖z‖²/(1 + ‖∇J‖²) can be, when z is within b of ∇J."""
    norm, bias = sp.symbols("norm bias", positive=True)
    ratio = (norm + bias) ** 2 / (1 + norm**2)
    (peak,) = sp.solve(ratio.diff(norm), norm)
    return sp.simplify(ratio.subs(norm, peak)).subs(bias, b)


def squared_error() -> sp.Expr:
    return smooth_bias() ** 2 + noise_variance(s**2)


@cache
def best_increment() -> sp.Expr:
    (best,) = sp.solve(squared_error().diff(c), c)
    return best

"""Rates and floors along one eigenvector of a quadratic, which neither paper derives."""

from functools import cache

import sympy as sp

from .symbols import alpha, t

a, tau, Gamma = sp.symbols("a tau Gamma", positive=True)
curvature, beta = sp.symbols("lambda beta", positive=True)
gap = sp.Function("z")(t)


def drift(step: sp.Expr) -> sp.Expr:
    """The change of the expected gap in one small step, when φ has variance Γ."""
    return -2 * step * curvature * gap + step**2 * curvature * Gamma / 2


@cache
def momentum_variance() -> sp.Expr:
    """The long-run variance of Nesterov's θ, at constant momentum β, for noise of variance 1."""
    keep = 1 - alpha * curvature
    update = sp.Matrix([[(1 + beta) * keep, -beta], [keep, 0]])  # acts on (θ, x)
    kick = alpha * sp.Matrix([1 + beta, 1])
    unknowns = sp.symbols("S C X")
    covariance = sp.Matrix([unknowns[:2], unknowns[1:]])
    steady = update * covariance * update.T + kick * kick.T - covariance
    return sp.factor(sp.solve(list(steady), unknowns)[unknowns[0]])

"""Agarwal's analysis of the SG method, in his symbols: L is the full Lipschitz constant."""

from functools import cache

import sympy as sp
from sympy import stats

from . import moments
from .symbols import G, L, M, N, V, alpha, c, z

mu, M_G = sp.symbols("mu M_G", positive=True)
k, K, n = sp.symbols("k K n", integer=True, positive=True)


@cache
def batch_variance(replace: bool) -> sp.Expr:
    """The variance of a mean of n draws from N examples, as a multiple of one draw's."""
    covariance = sp.Symbol("covariance")  # between two of the draws
    of_mean = (n + n * (n - 1) * covariance) / n**2
    # Without replacement, a batch of all N has no variance, and that fixes the covariance.
    (value,) = [0] if replace else sp.solve(of_mean.subs(n, N), covariance)
    return sp.factor(of_mean.subs(covariance, value))


def lemma_1(slope: sp.Expr, mean_square: sp.Expr) -> sp.Expr:
    """(5): the most that F can rise on average, from ∇Fᵀ E[g] and E‖g‖²."""
    return -alpha * slope + alpha**2 * L * mean_square / 2


def lemma_2() -> sp.Expr:
    """(8): Lemma 1, with (2) for the slope and (10) for the mean square."""
    return lemma_1(mu * G, M + M_G * G)


@cache
def recurrence(sharp: bool) -> sp.Expr:
    """A bound on the next expected gap from the present one, z, by (12): G ≥ 2cz.

    The paper first gives up half of the gain, by putting the limit (13) in place of one α.
    """
    rise = lemma_2() if sharp else lemma_2().subs(M_G, mu / (L * alpha))
    return sp.collect(sp.expand(z + rise.subs(G, 2 * c * z)), z)


@cache
def floor(sharp: bool) -> sp.Expr:
    (fixed_point,) = sp.solve(recurrence(sharp) - z, z)
    return fixed_point


@cache
def gap_bound(sharp: bool) -> sp.Expr:
    """(14): the recurrence solved, for the gap at iterate k from the gap z at iterate 1."""
    excess = sp.Function("excess")  # over the floor
    factor = sp.simplify((recurrence(sharp) - floor(sharp)) / (z - floor(sharp)))
    solution = sp.rsolve(excess(k + 1) - factor * excess(k), excess(k))
    return floor(sharp) + (z - floor(sharp)) * sp.powsimp(solution / solution.subs(k, 1))


@cache
def average_bound() -> sp.Expr:
    """(18): K steps of (8) together lower F by at most z, which bounds their mean G."""
    (average,) = sp.solve(K * lemma_2().subs(M_G, mu / (L * alpha)) + z, G)
    return sp.expand(average)


@cache
def coin_toss_step() -> sp.Expr:
    """The next E[w²] from the present one, G, when F = w²/2 and g = w ± 1."""
    w = sp.Symbol("w", real=True)
    return sp.expand(stats.E((w - alpha * (w + stats.Rademacher("toss"))) ** 2)).subs(w**2, G)


def constants_of_option(block: str, noise: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The M and M_V of (4) for one of Options 1-4, whose noise has total variance `noise`."""
    variance = sp.expand(moments.variance(block).subs(V, noise))
    return sp.factor(variance.subs(G, 0)), sp.factor(variance.coeff(G))

"""The proof of Theorem 1, from Lemma 2 to the δ_t and γ_t of equation (11)."""

from functools import cache

import sympy as sp

from .symbols import C1, G, L, alpha, b, sigma, z

norm = sp.Symbol(r"\|g\|", nonnegative=True)


def lemma_2(slope: sp.Expr, length_squared: sp.Expr) -> sp.Expr:
    """The most that J can rise over a step αφ, from ⟨∇J, φ⟩ and ‖φ‖²."""
    return alpha * slope + L * alpha**2 * length_squared


@cache
def gradient_growth() -> sp.Expr:
    """The C₁ of (J3). The best step along -∇J gains G/C₁, and no step can gain more than J - J*."""
    rise = lemma_2(-G, G)
    (best,) = sp.solve(rise.diff(alpha) / G, alpha)
    return sp.simplify(G / -rise.subs(alpha, best))


def one_step() -> sp.Expr:
    """A bound on the expected next gap, from (D1), (D2), (16) and Schwarz's inequality."""
    return z + lemma_2(b * norm - G, b**2 + 2 * b * norm + G + sigma**2 * (1 + G))


@cache
def regrouped() -> tuple[sp.Expr, sp.Expr, sp.Expr]:
    """δ, γ and ψ, such that the expected next gap is at most (1 + δ)z + γ - ψ."""
    psi = alpha * G
    rest = sp.expand(one_step() + psi)
    # The paper bounds both ‖g‖ (in the term of order α) and 2‖g‖ (of order α²) by 1 + G.
    rest = rest.subs(alpha**2 * norm, alpha**2 * (1 + G) / 2).subs(norm, 1 + G)
    rest = sp.expand(rest.subs(G, C1 * z))
    delta, gamma = rest.coeff(z) - 1, rest.subs(z, 0)
    return sp.collect(delta, alpha, sp.factor), sp.collect(gamma, alpha, sp.factor), psi

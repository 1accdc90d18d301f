"""The paper's rules, each a formula for one coordinate: compiled on a CPU, and tensors elsewhere.

From g = -φ, the step α and the count t = 1, 2, ..., a formula gives the next θ and state. The state
is m and v, which start at 0, and r, which starts at 1 and is the same for all coordinates.
Nesterov's m is the last x and its r is λ; NAdam's r is the product of its momenta.
The arguments may be numbers or tensors, so they have no annotations.
"""

# mypy: allow-untyped-defs

import numpy as np
from numba import prange
from numba.extending import register_jitable

from .kernels import compiled

formula = register_jitable(error_model="numpy", forceinline=True)


@formula
def plain(theta, g, m, v, r, alpha, t, settings):
    return theta - alpha * g, m, v, r


@formula
def heavy_ball(theta, g, m, v, r, alpha, t, settings):
    m = settings[0] * m + g
    return theta - alpha * m, m, v, r


@formula
def nesterov_sequence(r):
    """From λ, this step's momentum and the next λ."""
    following = (1 + (1 + 4 * r**2) ** 0.5) / 2
    return (r - 1) / following, following


@formula
def nesterov(theta, g, m, v, r, alpha, t, settings):
    x, (momentum, following) = theta - alpha * g, nesterov_sequence(r)
    return x + momentum * (x - m), x, v, following


@formula
def adam(theta, g, m, v, r, alpha, t, settings):
    beta1, beta2, eps, _ = settings
    m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g * g
    return theta - alpha / (1 - beta1**t) * m / ((1 / (1 - beta2**t) * v) ** 0.5 + eps), m, v, r


@formula
def nadam(theta, g, m, v, r, alpha, t, settings):
    beta1, beta2, eps, decay = settings
    now, then = beta1 * (1 - 0.96 ** (decay * t) / 2), beta1 * (1 - 0.96 ** (decay * (t + 1)) / 2)
    m, v, r = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g * g, r * now
    ahead = (1 - now) / (1 - r) * g + then / (1 - r * then) * m
    return theta - alpha * ahead / ((1 / (1 - beta2**t) * v) ** 0.5 + eps), m, v, r


@formula
def rmsprop(theta, g, m, v, r, alpha, t, settings):
    beta, eps, _, _ = settings
    v = beta * v + (1 - beta) * g * g
    return theta - alpha * g / (v**0.5 + eps), m, v, r


@formula
def adagrad(theta, g, m, v, r, alpha, t, settings):
    v = v + g * g
    return theta - alpha * g / (v**0.5 + settings[0]), m, v, r


FORMULAS = plain, heavy_ball, nesterov, adam, nadam, rmsprop, adagrad


@compiled()
def move(first, last, kinds, theta, g, m, v, r, alpha, t, settings):
    """Step method k by FORMULAS[kinds[k]]. It is here so that an edit renews Numba's cache."""

    def apply(kind, rule):
        for k in range(len(kinds)):
            own = settings[k, 0], settings[k, 1], settings[k, 2], settings[k, 3]
            for i in range(first, last if kinds[k] == kind else first):
                step, old, new = alpha[k, i], r[k, i], 0.0
                for j in range(theta.shape[2]):
                    at = k, i, j
                    x, mean, square, new = rule(theta[at], g[at], m[at], v[at], old, step, t, own)
                    v[at], m[at], theta[at] = square, mean, x  # this order lets idle stores go
                r[k, i] = new

    apply(0, plain)
    apply(1, heavy_ball)
    apply(2, nesterov)
    apply(3, adam)
    apply(4, nadam)
    apply(5, rmsprop)
    apply(6, adagrad)


@compiled(parallel=True)
def move_in_parts(parts, runs, arguments):
    for part in prange(parts):
        move(part * runs // parts, (part + 1) * runs // parts, *arguments)


def move_tensors(kinds, theta, g, m, v, r, alpha, t, settings):
    """The same on any device. The host sends numbers to it, and reads none back."""
    for k in (kinds >= 0).nonzero()[0]:
        step = theta.new_tensor(alpha[k, :, None]) if np.ptp(alpha[k]) else alpha.item(k, 0)
        rule, own = FORMULAS[kinds[k]], settings[k].tolist()
        theta[k], m[k], v[k], r[k] = rule(theta[k], g[k], m[k], v[k], r.item(k, 0), step, t, own)

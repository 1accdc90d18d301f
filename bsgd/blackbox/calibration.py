"""Find, for each coordinate, the widest increment whose bias the noise still hides.

A wider probe divides the noise by more, and adds bias. So each increment climbs a ladder until
its stencil disagrees with the one below, and then retreats far enough for that bias to stay
below the noise even after many steps have been averaged.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from .oracle import Oracle
from .stencil import ASYMMETRY, CENTRAL, FINE_CURVATURE, Stencils, probe_axes

EPSILON = float(np.finfo(float).eps)
TINY = 1e-150  # its square is still a normal number
RUNG = 4  # the ratio of neighbouring increments on the ladder
ENOUGH = 1e6  # a curvature known to one part in this many needs no wider probe
FARTHEST = 1e6  # the top of the ladder, relative to max(|x|, 1)
SIGNIFICANT = 3  # standard errors
# The bias that a slope may keep, over its noise. At a kink the stencil cancels most of it.
SMOOTH_BIAS, KINK_BIAS = 0.03, 0.5


def narrowest(x: np.ndarray) -> np.ndarray:
    return np.maximum(1e3 * EPSILON * np.abs(x), TINY**0.5)


def roughness(oracle: Oracle, x: np.ndarray, c: np.ndarray) -> float:
    """The noise of a function that repeats itself exactly: rounding, or a fixed seed.

    It is what a cubic fails to explain along a short line, made longer until the values differ.
    """
    t = np.linspace(0, 1, 10) ** 1.3  # even spacing can fall in step with the rounding
    inwards = np.where(oracle.upper - x > x - oracle.lower, 1, -1)
    for length in (0.01, 0.3, 10, 300):
        span = oracle.clip(x + length * inwards * c) - x
        values = oracle.values(x + t[:, None] * span)
        if not np.isfinite(values).all():
            break
        if len(set(values)) > 3:
            rises = values - values[0]
            return float(np.std(rises - np.polyval(np.polyfit(t, rises, 3), t), ddof=4))
    return 0.0


def climb(
    oracle: Oracle, x: np.ndarray, value: float, noise: float, axes: np.ndarray, c: np.ndarray
) -> tuple[np.ndarray, ...]:
    """From the increments c: new increments, curvatures, and whether each curvature jumps."""
    probe = partial(probe_axes, oracle, x, value, noise)
    size = np.maximum(np.abs(x[axes]), 1)
    limit = np.minimum(FARTHEST * size, (oracle.upper - oracle.lower)[axes])
    width, chosen, kinked = c.copy(), c.copy(), np.zeros(len(axes), bool)
    narrow, active = probe(axes, width), np.arange(len(axes))
    curvature, error = narrow.curvature()
    curvature = np.maximum(curvature, error)
    # Nothing is gained out on a plateau. If the values never grow, the size of x is the only clue.
    record, useful = np.fmax(narrow.change(), 2 * noise), size.copy()
    while len(active):
        width[active] *= RUNG
        wide = probe(axes[active], width[active])
        share = np.where(_silent(narrow) & _silent(wide), 1, _retreat(narrow, wide)[0])
        if len(doubts := np.flatnonzero(share < 1)):
            lines = active[doubts]
            again = probe(axes[lines], width[lines] / RUNG), probe(axes[lines], width[lines])
            share[doubts], kinked[lines] = _second_opinion(narrow[doubts], wide[doubts], *again)
        # Above the first rung, the narrow stencil has passed a test of its own.
        share = np.maximum(share, np.where(width[active] > RUNG * c[active], 0.03, RUNG**-4.0))

        grown = active[wide.change() > 1.5 * record[active] + 2 * noise]
        record[active], useful[grown] = np.fmax(record[active], wide.change()), width[grown] / 2
        measured, wide_error = wide.curvature()
        vague = (curvature[active] < 10 * error[active]) & (share > 0.1) & np.isfinite(measured)
        vague &= width[active] <= RUNG * useful[active]
        curvature[active[vague]] = np.maximum(measured, wide_error)[vague]
        error[active[vague]] = wide_error[vague]

        enough = (measured > ENOUGH * wide_error) | (wide.change() > ENOUGH**2 * noise)
        faint = wide.change() < 30 * noise
        reached = np.where(share < 1, np.abs(wide.width), np.minimum(width, limit)[active])
        chosen[active] = reached * np.minimum(share, np.where(faint, 1 / 2, 1 / RUNG))
        going = (share == 1) & ~enough & (width < limit)[active]
        active, narrow = active[going], wide[going]
    return np.maximum(np.minimum(chosen, useful), narrowest(x[axes])), curvature, kinked


def _silent(stencils: Stencils) -> np.ndarray:
    return stencils.change() < 5 * stencils.noise


def _retreat(narrow: Stencils, wide: Stencils) -> tuple[np.ndarray, np.ndarray]:
    """The share of the wide increment that is safe (1 where no harm shows), and the kinks."""
    (near, near_error), (far, far_error) = narrow.slope(), wide.slope()
    score = np.abs(far - near) / np.hypot(near_error, far_error)
    # Bias over noise falls like c⁵ on a smooth function, but like c² at a jump in curvature.
    # There the disagreement is half the asymmetry; on a smooth function it is far less.
    asymmetry = wide.derivative(ASYMMETRY, 1)[0]
    kinked = (far - near) * np.sign(asymmetry) > np.abs(asymmetry) / 5
    power, tolerated = np.where(kinked, 2, 5), np.where(kinked, KINK_BIAS, SMOOTH_BIAS)
    share = np.where(score > SIGNIFICANT, (tolerated / np.maximum(score, 1)) ** (1 / power), 1)
    cap = _shape_limit(narrow, wide)
    return np.minimum(share, cap), kinked & (share < 1) & (cap == 1)


def _shape_limit(narrow: Stencils, wide: Stencils) -> np.ndarray:
    """The safe share by the bowl's shape, since at its centre the slopes can agree at any width."""
    near, near_error = narrow.derivative(FINE_CURVATURE, 2)
    far, far_error = wide.derivative(FINE_CURVATURE, 2)
    warped = np.abs(far - near) > np.abs(near) / 5 + SIGNIFICANT * np.hypot(near_error, far_error)
    # The box may have narrowed or turned a stencil, and then the two say nothing about growth.
    alike = (np.abs(wide.width) > (RUNG - 1) * np.abs(narrow.width)) & (wide.kind == narrow.kind)
    growth = np.where(alike & ~_silent(narrow), wide.change() / (narrow.change() + TINY), np.inf)
    # On a lopsided V the bias is a fixed share of c, so the rise should barely clear the noise.
    low, high = np.sort(wide.rises[:, [0, -1]]).T
    vee = (growth < 6) & (low > 3 * wide.noise) & (high > 2 * low) & (wide.kind == CENTRAL)
    return np.select(
        [vee, (growth < 1.5) | np.isnan(near), warped | np.isnan(far)],
        [3 * wide.noise / np.maximum(high, wide.noise), RUNG**-2.0, 1 / 6],
        1,
    )


def _second_opinion(
    narrow: Stencils, wide: Stencils, narrow_again: Stencils, wide_again: Stencils
) -> tuple[np.ndarray, np.ndarray]:
    """Repeated probes tell bias from an outlier, and from noise that grows with distance."""
    pooled = _pooled(wide, wide_again)
    share, kinked = _retreat(_pooled(narrow, narrow_again), pooled)
    # Such noise is taken to follow the rise, which grows like c on a V and like c² in a bowl.
    growth = (pooled.change() + TINY) / (np.fmin(narrow.change(), narrow_again.change()) + TINY)
    power = np.clip(np.log(growth) / np.log(RUNG), 1, 2)
    share = np.fmin(share, (wide.noise / pooled.noise) ** (1 / power))
    outlier = (_silent(narrow) | _silent(narrow_again)) & (_silent(wide) | _silent(wide_again))
    return np.where(outlier, 1, share), kinked & ~outlier


def _pooled(first: Stencils, second: Stencils) -> Stencils:
    """Their mean, with their own scatter as the noise where that is clearly the larger."""
    scatter = np.sqrt(np.mean((first.rises - second.rises) ** 2, axis=1) / 2)
    noise = np.where(scatter > 2.5 * first.noise, scatter, first.noise)
    return replace(first, rises=(first.rises + second.rises) / 2, noise=noise)

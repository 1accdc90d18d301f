"""Whether fresh values show that x is near a minimum."""

import copy

import numpy as np

from .basis import TINY, Basis
from .lengths import CLARITY
from .oracle import Oracle
from .tuned import EDGE, Search
from .walk import Walk

FALSE_ALARM = 0.002  # the chance that one comparison takes noise for a difference
NEAR = 0.01  # "Near" is this share of a variable's scale, or as near as the noise can tell.
DESCENT = 6  # a fall of this many times the noise cannot be put down to it
ROUNDS, MOST = 6, 32  # of probes, each round four times as wide as the last; directions in a round


def mean_and_error(samples: np.ndarray) -> tuple[float, float]:
    if len(samples) < 2:
        return (float(samples[0]) if len(samples) else np.nan), np.nan
    shifted = samples - samples[0]  # so that equal samples have no error at all
    unit = abs(shifted).max() or 1
    error = unit * np.std(shifted / unit, ddof=1) / np.sqrt(len(samples))
    return float(samples[0] + shifted.mean()), float(error)


def clearly_above(these: np.ndarray, those: np.ndarray, noise: float | None = None) -> bool:
    """Student's test, with the `noise` that `those` show, or else with each side's own."""
    from scipy.special import stdtrit

    (high, high_error), (low, low_error) = mean_and_error(these), mean_and_error(those)
    count = len(those) if noise is not None else (len(these) + len(those)) // 2
    error = np.hypot(high_error if noise is None else noise / np.sqrt(len(these)), low_error)
    return bool(high - low > np.nan_to_num(stdtrit(count - 1, 1 - FALSE_ALARM) * error))


def misses_rare_costs(walk: Walk, at_x: np.ndarray) -> bool:
    """Whether the search has recognised a rare cost that these fresh values do not show."""
    spread = mean_and_error(at_x)[1] * len(at_x) ** 0.5
    return isinstance(walk, Search) and spread < walk.noise.rare / 2


def near_minimum(oracle: Oracle, walk: Walk, x: np.ndarray, at_x: np.ndarray, still: bool) -> bool:
    """fun must rise around x, and the lowest probe, read again, must not beat x by the noise.

    Unless the steps stood `still`, the last quarter of the run must not have been a descent.
    """
    value, error = mean_and_error(at_x)
    noise, rng = max(error * np.sqrt(len(at_x)), 1e-12 * abs(value)), np.random.default_rng(0)
    basis, active, stretch, least = Basis(NEAR * walk.scale), walk.free, 1.0, 0.0
    # A search's probes know the shape, unless failures have cut them short. They are resized to
    # rise clearly, even beside few values.
    if isinstance(walk, Search) and not walk.blocked:
        basis, active = copy.deepcopy(walk.basis), walk.free & ~walk.lengths.idle
        size = np.max(basis.widths / walk.scale, where=active, initial=0) or NEAR
        rise, least = CLARITY * noise * (1 + 4 / len(at_x)), 2 * walk.noise.in_differences
        stretch = np.fmax(NEAR / size, np.sqrt(rise / walk.lengths.aim) if error else 0)
    path = x - walk.history.x[3 * len(walk.kept) // 4]  # A valley shows in the way the run came.
    still |= bool((abs(path) < NEAR * walk.scale).all())
    # A bound leaves no room for a pair of probes, so a variable near one gets a probe inwards.
    inward = np.copysign(walk.scale * (EDGE if error else NEAR), walk.lower + walk.upper - 2 * x)
    cramped = rng.permutation(np.flatnonzero(walk.free & (walk.room(x) < abs(inward))))[:MOST]
    lowest, best, rises = np.inf, x, False
    for widening in 4 ** np.arange(ROUNDS):
        count = min(MOST, (oracle.budget - oracle.spent - len(at_x) - len(cramped) - 4) // 2)
        if rises or count < 1:
            break
        basis.stretch(np.full(len(x), stretch))
        basis.turn(rng, active, walk.limits(x))
        basis.fit(walk.limits(x))
        v = basis.offsets(rng.permutation(np.flatnonzero(walk.free))[:count])
        away = np.clip(widening * inward, -walk.reach(x), walk.reach(x))
        away = away * (cramped[:, None] == np.arange(len(x)))
        onward = path / max(np.hypot.reduce(path / (basis.widths + TINY)), TINY)
        onward = np.clip(onward, -walk.limits(x), walk.limits(x))
        points, stretch = walk.clip(x + np.vstack([v, -v, away, onward, -path])), 4
        values = oracle(points)
        if np.isnan(values[:-2]).any() or not (still or values[-1] < value + DESCENT * noise):
            return False
        if np.nanmin(values[:-1]) < lowest:
            lowest, best = np.nanmin(values[:-1]), points[np.nanargmin(values[:-1])]
        if clearly_above(values[:-2], at_x, noise):  # One value of skewed noise can fake that.
            highest = oracle.samples(points[values[:-2].argmax()], 2)
            rises = len(highest) == 2 and highest.min() > value + max(least, noise)
    if not rises or lowest > value - noise:
        return rises
    again, again_error = mean_and_error(oracle.samples(best, len(at_x)))
    return bool(again >= value - noise - np.hypot(error, again_error))

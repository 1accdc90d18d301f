"""Slopes and curvatures from four probes on a line.

Away from the bounds the slope is equation (26) at the increments c and c/2, combined as
(4·narrow - wide)/3 so that the c² term of the bias cancels. Where the curvature jumps the bias goes
like c, and 2·narrow - wide cancels that. At a bound all probes lie on one side.
"""

from dataclasses import dataclass

import numpy as np

from .oracle import Oracle

CENTRAL, ONE_SIDED = 0, 1
NODES = np.array([[-1, -0.5, 0.5, 1], [0.25, 0.5, 0.75, 1]])

# Weights on the rises J(probe) - J(centre), with one row for each set of nodes.
_TAYLOR = np.linalg.inv(NODES[:, :, None] ** np.arange(1, 5))
SLOPE, FINE_CURVATURE = _TAYLOR[:, 0], 2 * _TAYLOR[:, 1]
SLOPE[ONE_SIDED] = np.polyfit(np.append(0, NODES[ONE_SIDED]), np.eye(5), 2)[1, 1:]
ROUGH_CURVATURE = np.array([[1, 0, 0, 1], [0, -8, 0, 4]])
ASYMMETRY = np.array([[-0.5, 1, -1, 0.5], [0, 0, 0, 0]])  # the wide slope less the narrow one
KINKED_SLOPE = SLOPE - 2 / 3 * ASYMMETRY


@dataclass
class Stencils:
    """Four rises along each of several lines. A negative width points a one-sided stencil down."""

    rises: np.ndarray
    width: np.ndarray
    kind: np.ndarray
    noise: float | np.ndarray

    def __getitem__(self, lines: np.ndarray) -> "Stencils":
        return Stencils(self.rises[lines], self.width[lines], self.kind[lines], self.noise)

    def derivative(self, weights: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
        """The weighted rises over width^order, and their standard errors."""
        gain = np.sqrt((weights**2).sum(1) + weights.sum(1) ** 2 / 2)  # the centre is a mean of two
        scale = self.width**-order
        estimate = np.einsum("nk,nk->n", weights[self.kind], self.rises) * scale
        return estimate, self.noise * gain[self.kind] * np.abs(scale)

    def slope(self, kinked: np.ndarray | bool = False) -> tuple[np.ndarray, ...]:
        return tuple(np.where(kinked, self.derivative(KINKED_SLOPE, 1), self.derivative(SLOPE, 1)))

    def curvature(self) -> tuple[np.ndarray, np.ndarray]:
        """Its size: the rough estimate, which is less noisy, as far as the fine one allows."""
        rough, error = self.derivative(ROUGH_CURVATURE, 2)
        fine, slack = self.derivative(FINE_CURVATURE, 2)
        return nearest(np.abs(rough), np.abs(fine), slack), error

    def change(self) -> np.ndarray:
        return np.abs(self.rises).max(1)


def nearest(guess: np.ndarray, measured: np.ndarray, error: np.ndarray) -> np.ndarray:
    """The guess, moved no further than the measurement demands. NaN demands nothing."""
    return np.fmin(np.fmax(guess, measured - 3 * error), measured + 3 * error)


def probe_axes(
    oracle: Oracle, x: np.ndarray, value: float, noise: float, axes: np.ndarray, c: np.ndarray
) -> Stencils:
    """Stencils of width c along the given axes, narrowed or one-sided to stay in the box."""
    up, down = (oracle.upper - x)[axes], (x - oracle.lower)[axes]
    central = np.minimum(c, np.minimum(up, down))
    sided = np.minimum(c, np.maximum(up, down))
    # At equal width a one-sided slope is about twice as noisy.
    kind = np.where(2 * central < sided, ONE_SIDED, CENTRAL)
    width = np.where(kind == CENTRAL, central, np.where(up > down, sided, -sided))
    values = oracle.along_axes(x, axes, width[:, None] * NODES[kind])
    return Stencils(values - value, width, kind, noise)


def probe_line(
    oracle: Oracle, x: np.ndarray, noise: float, span: np.ndarray, repeats: int
) -> Stencils:
    """The mean of repeated stencils over ±span, centred as near to x as the box allows."""
    centre = np.clip(x, oracle.lower + np.abs(span), oracle.upper - np.abs(span))
    points = centre + np.append(NODES[CENTRAL], 0)[:, None] * span
    samples = oracle.values(np.tile(points, (repeats, 1))).reshape(repeats, -1)
    values = samples.mean(0)
    if repeats > 1:
        noise = max(noise, np.sqrt(samples.var(0, ddof=1).mean())) / np.sqrt(repeats)
    return Stencils(values[None, :4] - values[4], np.ones(1), np.array([CENTRAL]), noise)

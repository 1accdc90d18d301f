"""The objectives built on θᵀAθ, whose central differences have closed forms."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from .blocks import Choice
from .inputs import POSITIVE, Array, as_count, as_number, as_tensor, require_memory
from .objectives import Objective, Point


def dense_matrix(d: int, smallest: float = 0.1, largest: float = 10, seed: int = 0) -> np.ndarray:
    """A matrix like Section 5's: geometrically spaced eigenvalues, and far from diagonal.

    The all-ones vector belongs to the smallest eigenvalue; the other eigenvectors are random.

    >>> np.linalg.eigvalsh(dense_matrix(3)).round(6)
    array([ 0.1,  1. , 10. ])
    """
    d = as_count("d", d)
    require_memory(32 * d * d, torch.device("cpu"), "use a smaller d")
    ends = as_number("smallest", smallest, POSITIVE), as_number("largest", largest, POSITIVE)
    gaussian = np.random.default_rng(as_count("seed", seed, least=0)).standard_normal((d, d))
    gaussian[:, 0] = 1
    Q = np.linalg.qr(gaussian).Q
    return (Q * np.geomspace(*ends, d)) @ Q.T


class Quadratic(Objective):
    """J = θᵀAθ. Its `hessian` is A + Aᵀ, so A need not be symmetric.

    >>> Quadratic([[1, 1], [0, 1]]).gradient([1, 0])
    array([2., 1.])
    """

    dimension: int

    def __init__(self, A: Array) -> None:
        matrix = as_tensor("A", A).double()
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.numel():
            raise ValueError(f"A must be a square matrix; got shape {tuple(matrix.shape)}.")
        self._H = matrix + matrix.T
        factor, failed = torch.linalg.cholesky_ex(self._H)
        # Rounding can leave a singular matrix with a tiny positive pivot.
        if failed or (factor.diag() ** 2 / self._H.diag()).min() < 1e-15 * len(matrix):
            raise ValueError(
                "A must be positive definite, or J has no unique minimum; "
                "add a multiple of the identity that lifts every eigenvalue of A + Aᵀ above 0."
            )
        self.dimension = len(matrix)
        self._product: dict[tuple, Callable[[Tensor], Tensor]] = {}

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_product": {}}  # packed matrices cannot be pickled

    @cached_property
    def minimizer(self) -> np.ndarray:
        return np.zeros(self.dimension)

    @cached_property
    def minimum(self) -> float:
        return float(self(self.minimizer))

    def hessian(self, theta: Array | None = None) -> np.ndarray:
        return self._H.numpy().copy()

    def parts(self, theta: Tensor) -> list[Tensor]:
        rows = theta.numel() // self.dimension
        key = theta.dtype, theta.device, rows
        if (multiply := self._product.get(key)) is None:
            multiply = _multiplier(self._H.to(theta), rows)
            self._product = {key: multiply}  # only the latest, since each holds a copy of H
        return [multiply(theta)]

    def value_at(self, point: Point) -> Tensor:
        return torch.linalg.vecdot(point.theta, point.parts[0]).mul_(0.5)

    def gradient_at(self, point: Point) -> Tensor:
        return point.parts[0]

    def differences_at(self, point: Point, c: float, choice: Choice) -> Tensor:
        return choice.take(point.parts[0])  # a central difference is exact on a parabola


class QuadraticLogSumExp(Quadratic):
    """Section 5's objective, J = θᵀAθ + log Σ exp θᵢ.

    >>> round(QuadraticLogSumExp(dense_matrix(100)).minimum, 3)
    4.58
    """

    @cached_property
    def minimizer(self) -> np.ndarray:
        """Newton's method, its step halved until J falls."""
        theta = np.zeros(self.dimension)
        for _ in range(1000):
            value, gradient = float(self(theta)), self.gradient(theta)
            step = np.linalg.solve(self.hessian(theta), gradient)
            if gradient @ step <= 1e-13 * max(1, abs(value)):
                return theta - step
            while self(theta - step) > value - gradient @ step / 4:
                step /= 2
            if np.array_equal(theta - step, theta):  # rounding hides any further descent
                return theta
            theta = theta - step
        raise ValueError("A is too nearly singular for J* to be found; scale it up.")

    def hessian(self, theta: Array | None = None) -> np.ndarray:
        """∇²J at θ, by default at the minimiser."""
        s = self.points("theta", self.minimizer if theta is None else theta).double().softmax(-1)
        return (self._H + s.diag() - s.outer(s)).numpy()

    def parts(self, theta: Tensor) -> list[Tensor]:
        return [*super().parts(theta), theta.softmax(-1)]

    def value_at(self, point: Point) -> Tensor:
        # log Σ exp θ = θᵢ - log sᵢ for every i, and the largest sᵢ cannot have underflowed.
        log_sum_exp = point.theta.amax(-1) - point.parts[1].amax(-1).log_()
        return super().value_at(point).add_(log_sum_exp)

    def gradient_at(self, point: Point) -> Tensor:
        return point.parts[0] + point.parts[1]

    def differences_at(self, point: Point, c: float, choice: Choice) -> Tensor:
        """Moving θᵢ by ±c multiplies Σ exp θ by 1 + sᵢ(e^±c - 1), where s = softmax θ."""
        if c > 5:  # the denominator below would lose its digits
            return Objective.differences_at(self, point, c, choice)
        s = choice.take(point.parts[1])
        ratio_less_one = (s * (2 * math.sinh(c))).div_((s * math.expm1(-c)).add_(1))
        return choice.take(point.parts[0]).add(ratio_less_one.log1p_(), alpha=1 / (2 * c))


def _multiplier(H: Tensor, rows: int) -> Callable[[Tensor], Tensor]:
    """θ ↦ θH for a symmetric H and so many rows of θ. At d = 1000 this is most of a step."""
    d = len(H)
    suits_onednn = H.is_cpu and H.dtype == torch.float32 and d >= 256 and rows >= 16
    if not (suits_onednn and torch.backends.mkldnn.is_available()):
        return lambda theta: theta @ H
    # The same product as a 1×1 convolution, each iterate a pixel with d channels. oneDNN then
    # lays H out once, where `@` does so on every call.
    onednn, geometry = torch.ops.mkldnn, ([0, 0], [1, 1], [1, 1], 1)
    kernel = onednn._reorder_convolution_weight(H.view(d, d, 1, 1), *geometry, [1, d, rows, 1])
    convolve = onednn._convolution_pointwise.default

    def multiply(theta: Tensor) -> Tensor:
        image = theta.reshape(1, rows, 1, d).permute(0, 3, 1, 2)
        product = convolve(image, kernel, None, *geometry, "none", [], "")
        return product.permute(0, 2, 3, 1).reshape(theta.shape)

    return multiply

"""The objectives built on θᵀAθ, whose central differences have closed forms."""

import math
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from .choices import Choice
from .inputs import Array
from .matrices import Circulant, Dense
from .objectives import Objective, Point

LARGEST_INCREMENT = 5  # beyond it, the closed form of a difference would lose its digits


class Quadratic(Objective):
    r"""$J = θ^\top Aθ$. Its `hessian` is $A + A^\top$, so $A$ need not be symmetric.

    >>> Quadratic([[1, 1], [0, 1]]).gradient([1, 0])
    array([2., 1.])
    """

    dimension: int

    def __init__(self, A: Array | Circulant) -> None:
        self.matrix = A if isinstance(A, Circulant) else Dense(A)
        self.dimension = self.matrix.d

    @property
    def minimizer(self) -> np.ndarray:
        return np.zeros(self.dimension)

    @cached_property
    def minimum(self) -> float:
        return float(self(self.minimizer))

    def hessian(self, theta: Array | None = None) -> np.ndarray:
        return self.matrix.whole().numpy()

    def value_at(self, point: Point) -> Tensor:
        return torch.linalg.vecdot(point.theta, point.shared(self.matrix.times)).mul_(0.5)

    def gradient_at(self, point: Point) -> Tensor:
        return self.slopes_at(point, Choice(1.0))

    def slopes_at(self, point: Point, choice: Choice) -> Tensor:
        """A few slopes cost a few rows of A, and not the whole product."""
        if choice.indices is not None:
            some = self.matrix.chosen_entries(point.theta, choice.indices)
            if some is not None:
                return some
        return choice.take(point.shared(self.matrix.times))

    def differences_at(self, point: Point, c: float, choice: Choice) -> Tensor:
        return self.slopes_at(point, choice)  # a central difference is exact on a parabola


def _softmax(theta: Tensor) -> Tensor:
    return theta.softmax(-1)


class QuadraticLogSumExp(Quadratic):
    r"""Section 5's objective, $J = θ^\top Aθ + \log\sum_i \exp θ_i$.

    >>> from bsgd import dense_matrix
    >>> round(QuadraticLogSumExp(dense_matrix(100)).minimum, 3)
    4.58
    """

    @property
    def minimizer(self) -> np.ndarray:
        return self._minimizer.copy()

    @cached_property
    def _minimizer(self) -> np.ndarray:
        """Newton's method, its step halved until J falls."""
        theta = np.zeros(self.dimension)
        for _ in range(1000):
            value, gradient = float(self(theta)), self.gradient(theta)
            step = self._newton_step(theta, gradient)
            if gradient @ step <= 1e-13 * max(1, abs(value)):
                return theta - step
            while self(theta - step) > value - gradient @ step / 4:
                step /= 2
            if np.array_equal(theta - step, theta):  # rounding hides any further descent
                return theta
            theta = theta - step
        raise ValueError("A is too nearly singular for J* to be found; scale it up.")

    def _newton_step(self, theta: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        """By conjugate gradients, which need no Hessian matrix, preconditioned with A."""
        from scipy.sparse.linalg import LinearOperator, cg

        s, shape = _softmax(torch.from_numpy(theta)).numpy(), (len(theta), len(theta))

        def curvature(v: np.ndarray) -> np.ndarray:
            return self.matrix.times(torch.from_numpy(v)).numpy() + s * (v - s @ v)

        hessian = LinearOperator(shape, curvature, dtype=float)
        inverse = LinearOperator(
            shape, lambda v: self.matrix.solve(torch.from_numpy(v)), dtype=float
        )
        return cg(hessian, gradient, rtol=1e-10, M=inverse)[0]

    def hessian(self, theta: Array | None = None) -> np.ndarray:
        """∇²J at θ, by default at the minimiser."""
        s = _softmax(self.points("theta", self.minimizer if theta is None else theta).double())
        return (self.matrix.whole() + s.diag() - s.outer(s)).numpy()

    def value_at(self, point: Point) -> Tensor:
        # log Σ exp θ = θᵢ - log sᵢ for every i, and the largest sᵢ cannot have underflowed.
        log_sum_exp = point.theta.amax(-1) - point.shared(_softmax).amax(-1).log()
        quadratic = torch.linalg.vecdot(point.theta, point.shared(self.matrix.times))
        return log_sum_exp.add_(quadratic, alpha=0.5)

    def slopes_at(self, point: Point, choice: Choice) -> Tensor:
        return super().slopes_at(point, choice) + choice.take(point.shared(_softmax))

    def differences_at(self, point: Point, c: float, choice: Choice) -> Tensor:
        """Moving θᵢ by ±c multiplies Σ exp θ by 1 + sᵢ(e^±c - 1), where s = softmax θ."""
        if c > LARGEST_INCREMENT:
            return Objective.differences_at(self, point, c, choice)
        s = choice.take(point.shared(_softmax))
        ratio_less_one = (s * (2 * math.sinh(c))).div_((s * math.expm1(-c)).add_(1))
        return super().slopes_at(point, choice).add(ratio_less_one.log1p_(), alpha=1 / (2 * c))

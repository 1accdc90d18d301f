"""Gradient descent that updates a random batch of coordinates (Reddy and Vidyasagar).

One loop, θ ← θ + α·φ, and three independent choices: a *block* picks the coordinates, a
*measurement* reads their slopes, and a *rule* takes the step. Equation numbers are the paper's.
"""

from . import optim
from .auditing import Audit, audit
from .blackbox import minimize
from .blocks import AllCoordinates, Bernoulli, Choice, WithReplacement
from .directions import BatchDirection, option, sample
from .draws import Draws
from .exact import expected_gap, largest_stable_step
from .finite_sums import FiniteSum, MiniBatch, mini_batch
from .loop import Method, compare, simulate
from .matrices import Circulant, dense_matrix
from .measurements import CentralDifferences, GrowingNoise, NoisyGradient
from .objectives import Example1, Function, Objective, Point
from .quadratics import Quadratic, QuadraticLogSumExp
from .results import Run
from .rules import Nesterov, heavy_ball
from .schedules import PowerLaw

__all__ = [
    "AllCoordinates",
    "Audit",
    "BatchDirection",
    "Bernoulli",
    "CentralDifferences",
    "Choice",
    "Circulant",
    "Draws",
    "Example1",
    "FiniteSum",
    "Function",
    "GrowingNoise",
    "Method",
    "MiniBatch",
    "Nesterov",
    "NoisyGradient",
    "Objective",
    "Point",
    "PowerLaw",
    "Quadratic",
    "QuadraticLogSumExp",
    "Run",
    "WithReplacement",
    "audit",
    "compare",
    "dense_matrix",
    "expected_gap",
    "heavy_ball",
    "largest_stable_step",
    "mini_batch",
    "minimize",
    "optim",
    "option",
    "sample",
    "simulate",
]

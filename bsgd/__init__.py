"""Gradient descent that updates a random batch of coordinates (Reddy and Vidyasagar).

One loop, θ ← θ + α·φ, and three independent choices: a *block* picks the coordinates, a
*measurement* reads their slopes, and a *rule* takes the step. Equation numbers are the paper's.
"""

from . import optim
from .blackbox import minimize
from .blocks import AllCoordinates, Bernoulli, Choice, WithReplacement
from .directions import BatchDirection, option, sample
from .draws import Draws
from .loop import Method, compare, simulate
from .measurements import CentralDifferences, GrowingNoise, NoisyGradient
from .objectives import Example1, Function, Objective, Point
from .quadratics import Quadratic, QuadraticLogSumExp, dense_matrix
from .results import Run
from .rules import Nesterov, heavy_ball
from .schedules import PowerLaw

__all__ = [
    "AllCoordinates",
    "BatchDirection",
    "Bernoulli",
    "CentralDifferences",
    "Choice",
    "Draws",
    "Example1",
    "Function",
    "GrowingNoise",
    "Method",
    "Nesterov",
    "NoisyGradient",
    "Objective",
    "Point",
    "PowerLaw",
    "Quadratic",
    "QuadraticLogSumExp",
    "Run",
    "WithReplacement",
    "compare",
    "dense_matrix",
    "heavy_ball",
    "minimize",
    "optim",
    "option",
    "sample",
    "simulate",
]

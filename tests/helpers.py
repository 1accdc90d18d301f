"""Problems and parameter sets that several test files cross with each other."""

import numpy as np
import torch
from hypothesis import settings

import bsgd
from bsgd.figures.setups import RIVALS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

A = np.array([[2.0, 0.5, 0.1], [0.1, 1.0, -0.4], [0.3, 0.0, 1.5]])  # not symmetric
THETA = np.array([1.0, -2.0, 0.5])
RULES = {"plain": None} | RIVALS
OPTIONS = ("1", "2", "3", "4", "1A", "2A", "3A", "4A")
RHO, DRAWS, INCREMENT = 0.4, 2, 0.7


def direction(name, **changes):
    arguments = {"3": {"draws": DRAWS}, "4": {"rho": RHO}}.get(name[0], {})
    if name.endswith("A"):
        arguments["increment"] = INCREMENT
    return bsgd.option(name, **arguments | changes)


def section_5(theta, matrix=A):
    """The objective, written out with none of the package's shortcuts."""
    return theta @ torch.as_tensor(matrix).to(theta) @ theta + torch.logsumexp(theta, 0)

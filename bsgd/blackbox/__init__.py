"""`minimize`: the paper's method on a plain NumPy function, in SciPy's conventions."""

from .api import minimize

__all__ = ["minimize"]

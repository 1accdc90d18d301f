"""The papers' constants, derived in SymPy.

One expression gives the displayed equation, the theory curve and the value that a check expects.
The simulation reads none of them, so that the two can disagree.
"""

from .summability import conditions
from .symbols import evaluate

__all__ = ["conditions", "evaluate"]

"""What the papers state, our verdict on each statement, and the check behind the verdict.

The statements are in one TOML file for each paper. The checks are in one module for each chapter,
and their experiments are cached, so that a chapter plots the very runs that it checks.
"""

from .ledger import Claim, ledger

__all__ = ["Claim", "ledger"]

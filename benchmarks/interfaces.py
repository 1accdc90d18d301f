"""The cost of each public call at several dimensions: a profile, with no peer."""

import subprocess
import sys
import time
from functools import partial

import numpy as np
import torch
from timing import machine, take_turns

import bsgd
from bsgd.figures.setups import RIVALS

DIMENSIONS = (2, 100, 337, 1000, 10_000)


def optimiser_steps(kind, d: int, steps: int) -> None:
    weights = torch.ones(d, requires_grad=True)
    optimiser = kind([weights], lr=1e-3, rho=0.2, seed=0)
    weights.grad = torch.ones(d)
    for _ in range(steps):
        optimiser.step(*[lambda: weights @ weights] * (kind is bsgd.optim.FiniteDifferenceSGD))


def work(d: int) -> dict[str, tuple]:
    """Each row's call, and the number of steps or evaluations that it makes."""
    A, start, few = np.eye(d) + 1 / d, np.ones(d, "f"), max(5, min(300, 100_000 // d))
    J, direction = bsgd.QuadraticLogSumExp(A), bsgd.option("4", rho=0.2, noise=0.1)
    methods = {name: bsgd.Method(1e-3, rule) for name, rule in ({"plain": None} | RIVALS).items()}
    plan = {"steps": few, "progress": False}
    rows = {
        "`simulate`, one run, a step": (
            partial(bsgd.simulate, J, direction, start, step=1e-3, **plan),
            few,
        ),
        "`compare`, 7 × 16 runs, a step": (
            partial(bsgd.compare, J, direction, start, methods, runs=16, **plan),
            few,
        ),
        "`audit`, one point, a sample": (
            partial(bsgd.audit, J, direction, [start], samples=2000),
            2000,
        ),
        "`minimize`, an evaluation": (
            partial(
                bsgd.minimize,
                lambda x: x @ x + 1e-3 * np.sin(1e9 * x[0]),
                start.astype(float),
                maxfev=30_000,
                seed=0,
            ),
            None,
        ),
        "`BatchSGD`, a step": (partial(optimiser_steps, bsgd.optim.BatchSGD, d, few), few),
        "`FiniteDifferenceSGD`, a step": (
            partial(optimiser_steps, bsgd.optim.FiniteDifferenceSGD, d, 3),
            3,
        ),
    }
    if d <= 1000:
        exact = partial(bsgd.expected_gap, bsgd.Quadratic(A), direction, start, step=1e-3, steps=10)
        rows["`expected_gap`, a step"] = exact, 10
    return rows


if __name__ == "__main__":
    print(machine())
    table: dict[str, list[str]] = {}
    for d in DIMENSIONS:
        for name, (call, count) in work(d).items():
            seconds = min(take_turns({name: call}, rounds=2)[name])
            table.setdefault(name, []).append(f"{seconds / (count or call().nfev) * 1e6:,.0f}")
    print(f"| µs | {' | '.join(f'd = {d:,}' for d in DIMENSIONS)} |")
    for name, cells in table.items():
        print(f"| {name} | {' | '.join(cells)} |")
    for module in ("torch", "bsgd"):
        begun = time.perf_counter()
        subprocess.run([sys.executable, "-c", f"import {module}"], check=True)
        print(f"import {module}: {time.perf_counter() - begun:.1f} s")

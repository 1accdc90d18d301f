"""The only door to the caller's function: it keeps to the budget, and counts the calls."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

Map = Callable[[Callable, Iterable], Iterable]
COINCIDENCE = 1e-3  # Two workers' values are taken for copies if chance is less likely than this.


class OutOfBudget(Exception):
    """The next batch of evaluations would overrun the budget."""


@dataclass(frozen=True)
class Task:
    """A call, here or in a worker. A job's ticket stops Dask from merging calls at one point."""

    function: Callable
    args: tuple

    def __call__(self, job: tuple[int, np.ndarray, Any]) -> Any:
        _, x, seed = job
        extra = {} if seed is None else {"seed": seed}
        return plain(self.function(np.array(x), *self.args, **extra))

    def repeat(self, job: tuple[int, np.ndarray, int]) -> list:
        return [self((*job[:2], None)) for _ in range(job[2])]


@dataclass
class Oracle:
    fun: Callable
    jac: Callable | bool
    args: tuple
    budget: int
    vectorized: bool
    workers: Map | None
    seeds: np.random.Generator | None  # None unless fun takes a seed
    spent: int = 0
    nfev: int = 0
    njev: int = 0

    def __call__(
        self, points: np.ndarray, seed: Any = None, gradient: bool = False, retry: bool = True
    ) -> np.ndarray:
        """fun or its gradient at each row. NaN marks a result that failed, also on a `retry`."""
        if self.spent + len(points) > self.budget:
            raise OutOfBudget
        if self.seeds is not None and seed is None:
            seed = self.seeds.integers(2**32, size=len(points))
        seeds = np.broadcast_to(seed, len(points))
        results = self._evaluate(points, seeds, gradient)
        failed = np.isnan(results).any(1)
        if retry and 0 < failed.sum() <= self.budget - self.spent:
            results[failed] = self._evaluate(points[failed], seeds[failed], gradient)
        return results if gradient else results[:, 0]

    def samples(self, x: np.ndarray, count: int) -> np.ndarray:
        """The finite ones among `count` values at x, or as many as the budget allows."""
        count = min(count, self.budget - self.spent)
        values = self(np.broadcast_to(x, (count, len(x)))) if count else np.empty(0)
        return values[np.isfinite(values)]

    def require_fresh_noise(self, x: np.ndarray) -> None:
        """Workers that copy a random generator repeat its noise, which would pass for signal."""
        if self.workers is None or self.seeds is not None or self.jac is True or self.budget < 40:
            return
        for count in (2, int(np.clip(self.budget // 20, 6, 40))):  # whole numbers need long runs
            jobs = [(self.spent + ticket, x, count) for ticket in (0, 1)]
            self._count(2 * count, gradient=False)
            first, second = self._map(Task(self.fun, self.args).repeat, jobs)
            if not np.array_equal(first, second):
                return
        shares = np.unique(first, return_counts=True)[1] / count
        if (shares @ shares) ** count < COINCIDENCE:
            raise ValueError(
                "The workers repeat one another's noise, because each has a copy of one random "
                "generator; make it inside fun, with np.random.default_rng(), or use paired=True."
            )

    def _count(self, calls: int, gradient: bool) -> None:
        self.spent += calls
        self.nfev += calls * (self.jac is True or not gradient)
        self.njev += calls * (self.jac is True or gradient)

    def _map(self, task: Callable, jobs: list) -> list:
        outputs = list((self.workers or map)(task, jobs))
        return [out.result() if hasattr(out, "result") else out for out in outputs]

    def _evaluate(self, points: np.ndarray, seeds: np.ndarray, gradient: bool) -> np.ndarray:
        task = Task(self.jac if gradient and callable(self.jac) else self.fun, self.args)
        tickets, outputs = range(self.spent, self.spent + len(points)), []
        jobs = list(zip(tickets, points, seeds.tolist(), strict=True))
        if self.vectorized:
            jobs = [(0, points.T, None if self.seeds is None else seeds.copy())]
        for batch in [jobs] if self.workers else [[job] for job in jobs]:
            self._count(len(points) * len(batch) // len(jobs), gradient)  # even if it raises
            outputs += self._map(task, batch)
        if self.jac is True:
            if not all(isinstance(output, list) and len(output) == 2 for output in outputs):
                raise TypeError("With jac=True, fun must return (value, gradient).")
            outputs = [output[gradient] for output in outputs]
        return _as_rows(np.transpose(outputs[0]) if self.vectorized else outputs, points, gradient)


def plain(output: Any) -> Any:
    """A copy, since fun may reuse its buffer, or return a tensor that holds a whole graph."""
    if isinstance(output, tuple | list):
        return [plain(part) for part in output]
    return np.array(output.tolist() if isinstance(output, torch.Tensor) else output)


def _as_rows(outputs: Any, points: np.ndarray, gradient: bool) -> np.ndarray:
    array = np.concatenate([np.ravel(output) for output in outputs])
    if array.dtype.kind not in "biuf" or array.size != (points.size if gradient else len(points)):
        wanted = f"jac must give {points.shape[1]} real numbers"
        wanted = wanted if gradient else "fun must give one real number"
        raise ValueError(f"{wanted} a point; {len(points)} gave {array.size} of {array.dtype}.")
    return np.where(np.isfinite(array), array.astype(float), np.nan).reshape(len(points), -1)

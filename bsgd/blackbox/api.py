"""`minimize`: check the arguments, run a descent to its end, and say honestly where it got to."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from tqdm import tqdm

from ..core.inputs import NON_NEGATIVE, Array, as_count, as_number
from ..core.schedules import Schedule
from .arguments import as_functions, as_map, as_seed, as_start, wants_result
from .oracle import Map, Oracle, OutOfBudget
from .scheduled import GradientSearch, Scheduled
from .status import Status
from .tuned import Search
from .verdict import MOST, ROUNDS, clearly_above, mean_and_error, misses_rare_costs, near_minimum
from .walk import EXACT, STILL, Walk

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult

HUGE = 1e100  # the size that counts as divergence


def minimize(
    fun: Callable,
    x0: Array,
    args: Any = (),
    *,
    jac: Callable | bool | None = None,
    bounds: Any = None,
    scale: Array | None = None,
    paired: bool = False,
    callback: Callable | None = None,
    maxfev: int | None = None,
    maxiter: int | None = None,
    tol: float | None = None,
    seed: int | np.random.Generator | None = 0,
    rho: Schedule | None = None,
    step: Schedule | None = None,
    increment: Schedule | None = None,
    vectorized: bool = False,
    workers: int | Map = 1,
    progress: bool = True,
    disp: bool = False,
    resume: OptimizeResult | None = None,
    constraints: Any = (),
    hess: Any = None,
    hessp: Any = None,
) -> OptimizeResult:
    """Minimise the mean of a noisy `fun(x, *args)`, within `maxfev` calls (1000 a coordinate).

    This is a loop over a `Search`. Give `step`, and `increment` unless there is a `jac`, to run
    the paper's Option 4A or 4 as printed instead. `success` means that fresh values show `x` to be
    near a minimum. It also serves as `scipy.optimize.minimize(..., method=minimize)`.

    >>> rng = np.random.default_rng(0)
    >>> result = minimize(lambda x: np.cosh(x - 3).sum() + rng.normal(0, 0.01), [0, 0])
    >>> result.x.round(1), round(result.fun, 1), result.success
    (array([3., 3.]), 2.0, True)
    """
    (fun, jac), x = as_functions(fun, jac), as_start(x0)
    budget = 1000 * len(x) if maxfev is None else as_count("maxfev", maxfev, least=8)
    # A step with an empty block costs nothing, so the budget alone need not end a run.
    maxiter = 100 * budget if maxiter is None else as_count("maxiter", maxiter)
    tol = None if tol is None else as_number("tol", tol, NON_NEGATIVE)
    detailed, own = callback is not None and wants_result(callback), step is not None
    for wrong, remedy in [
        (constraints, "constraints are not supported; use bounds, or add a penalty to fun."),
        (hess is not None or hessp is not None, "hess and hessp are not used; leave them out."),
        (vectorized and workers != 1, "vectorized and workers are alternatives; pass only one."),
        (increment is not None and not own, "increment needs step; give both, or neither."),
        (own and bool(jac) == (increment is not None), "step needs either increment or jac."),
        (own and tol is not None, "tol has no effect when step is given; leave it out."),
    ]:
        if wrong:
            raise ValueError(remedy)
    if resume is not None and np.shape(getattr(resume, "x", 0)) != x.shape:
        raise ValueError(f"resume must be a result of bsgd.minimize with {len(x)} coordinates.")

    x = x if resume is None else resume.x
    walk: Walk
    if step is not None:
        walk = Scheduled(step, increment, x, bounds, scale, rho, seed)
    elif jac:
        walk = GradientSearch(x, bounds, scale, rho, seed)
    else:
        walk = Search(x, bounds=bounds, scale=scale, rho=rho, seed=seed, paired=paired)
    if (walk.x0 != x).any():
        warnings.warn("x0 lies outside the bounds, and was moved onto them.", stacklevel=2)
    walk.steps = 0 if resume is None else resume.nit
    seeds = np.random.default_rng([as_seed(walk.rng), walk.steps]) if paired else None

    args = args if isinstance(args, tuple) else (args,)
    hidden = {} if progress else {"disable": True}
    with as_map(workers) as mapper, tqdm(total=budget, delay=2, leave=False, **hidden) as bar:
        run = Run(Oracle(fun, jac, args, budget, vectorized, mapper, seeds), walk, bar)
        result = run.finish(maxiter, tol, callback, detailed, getattr(resume, "state", None))
        bar.update(run.oracle.spent - bar.n)
    if disp:
        print(f"{result.message} fun = {result.fun:.6g} after {result.nfev} evaluations.")
    return result


class Run:
    def __init__(self, oracle: Oracle, walk: Walk, bar: tqdm) -> None:
        self.oracle, self.walk, self.bar, self.x0 = oracle, walk, bar, walk.x0
        # A tenth of a small budget goes on values at x0 and at x, and on the probes around x.
        self.repeats = int(np.clip(oracle.budget // 50, 4 if oracle.budget >= 80 else 2, 50))
        probes = 2 + min(oracle.budget // 16, ROUNDS * (2 * min(len(walk.x), MOST) + 2))
        self.reserve = self.repeats + (self.repeats + probes if self.repeats > 2 else 0)
        self.at_start = np.empty(0)

    def finish(
        self, maxiter: int, tol: float | None, callback: Any, detailed: bool, earlier: Any
    ) -> OptimizeResult:
        try:
            self.oracle.require_fresh_noise(self.x0)
            self.at_start = self.oracle.samples(self.x0, max(2, self.repeats // 2))
            if not len(self.at_start):
                return self._result(Status.NOT_FINITE, self.x0)
            if isinstance(earlier, Search) and earlier.still_fits(self.walk, self.at_start):
                earlier = copy.deepcopy(earlier)
                earlier.rho, self.walk = self.walk.rho, earlier
            return self._conclude(self._descend(maxiter, tol, callback, detailed), self.repeats)
        except KeyboardInterrupt:
            # A few more values, unless a second Ctrl-C or a broken pool prevents them.
            with suppress(KeyboardInterrupt, Exception):
                return self._conclude(Status.INTERRUPTED, min(self.repeats, 4))
            return self._result(Status.INTERRUPTED, self.walk.answer)
        except Exception as error:
            error.__dict__["bsgd_result"] = self._result(Status.RAISED, self.walk.answer)
            error.add_note("The run so far is in this exception's bsgd_result; pass it as resume.")
            raise

    def _descend(self, maxiter: int, tol: float | None, callback: Any, detailed: bool) -> Status:
        """The status that the run has earned if the last probes agree."""
        walk, oracle, limit = self.walk, self.oracle, EXACT if tol is None else tol
        if not walk.free.any():
            return Status.CONVERGED
        oracle.budget -= self.reserve
        try:
            for _ in range(maxiter):
                walk.step(oracle)
                self.bar.update(oracle.spent - self.bar.n)
                if not max(abs(walk.x).max(), -walk.level) < HUGE:
                    return Status.DIVERGED
                try:
                    if detailed:
                        callback(intermediate_result=self._so_far())
                    elif callback is not None:
                        callback(walk.x.copy())
                except StopIteration:
                    return Status.STOPPED
                if walk.informed and max(walk.moved) < limit:
                    if tol is not None or len(set(oracle.samples(walk.x, self.repeats))) < 2:
                        return Status.CONVERGED
                    limit = 0  # Under noise, sweeps that stand still do so by chance.
        except OutOfBudget:
            pass
        finally:
            oracle.budget += self.reserve
        if walk.informed and max(walk.moved) < STILL and np.ptp(self.at_start) == 0:
            return Status.CONVERGED
        return Status.COMPLETED if type(walk) is Scheduled else Status.SETTLED

    def _so_far(self) -> OptimizeResult:
        result = self._result(Status.UNFINISHED, self.walk.x, self.oracle.samples(self.walk.x, 1))
        fields = {name: result[name] for name in ("x", "fun", "nit", "nfev")}
        return type(result)(fields, answer=self.walk.answer)

    def _conclude(self, status: Status, repeats: int) -> OptimizeResult:
        """Measure the answer afresh, and fall back on the start if that is clearly better."""
        walk, x = self.walk, self.walk.answer
        at_x = self.oracle.samples(x, repeats) if abs(x).max() < HUGE else np.empty(0)
        blind = misses_rare_costs(walk, at_x)
        if not len(at_x) or (clearly_above(at_x, self.at_start) and not blind):
            x, at_x = self.x0, self.at_start
            if status != Status.CONVERGED:  # If it is, x0 may have been a minimum already.
                return self._result(Status.WORSE if status <= 2 else status, x, at_x)
        if status <= Status.COMPLETED and walk.free.any():
            unhidden = status == Status.SETTLED and len({*at_x}) == len({*self.at_start}) == 1
            still = status == Status.CONVERGED
            if blind or unhidden or not near_minimum(self.oracle, walk, x, at_x, still):
                flat = walk.evaluations and not walk.informed
                status = Status.FLAT if flat else Status.UNFINISHED
                status = Status.BLOCKED if walk.blocked else status
        return self._result(status, x, at_x)

    def _result(self, status: Status, x: np.ndarray, samples: Any = ()) -> OptimizeResult:
        from scipy.optimize import OptimizeResult

        value, error = mean_and_error(samples)
        return OptimizeResult(
            x=x.copy(),
            fun=value,
            fun_se=error,
            success=status <= Status.COMPLETED,
            status=int(status),
            message=status.message,
            nit=self.walk.steps,
            nfev=self.oracle.nfev,
            njev=self.oracle.njev,
            history=self.walk.history,
            state=self.walk if isinstance(self.walk, Search) else None,
        )

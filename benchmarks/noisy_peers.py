"""Three optimisers for noisy functions, each returning its own recommended point."""

from collections.abc import Callable

import numpy as np

Function = Callable[[np.ndarray], float]


def spsa(fun: Function, x0: np.ndarray, budget: int, seed: int) -> np.ndarray:
    from noisyopt import minimizeSPSA

    np.random.seed(seed)  # noqa: NPY002 (noisyopt draws from the global state)
    return minimizeSPSA(fun, x0.copy(), niter=(budget - 1) // 2, paired=False).x


def cma_es(fun: Function, x0: np.ndarray, budget: int, seed: int) -> np.ndarray:
    """With four times its usual population. The answer is the mean, not the luckiest sample."""
    import cma

    d = len(x0)
    population = 4 * int(4 + 3 * np.log(d))
    options = {"popsize": population, "seed": seed + 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.resize(x0, max(d, 2)), 1.0, options)  # cma needs d ≥ 2
    for _ in range(budget // population):
        points = search.ask()
        search.tell(points, [float(fun(x[:d])) for x in points])
        if {"noeffectaxis", "noeffectcoord", "tolflatfitness", "tolx"} & set(search.stop()):
            break
    return search.result.xfavorite[:d]


def tbpsa(fun: Function, x0: np.ndarray, budget: int, seed: int) -> np.ndarray:
    import nevergrad

    space = nevergrad.p.Array(init=x0.copy())
    space.random_state = np.random.RandomState(seed)
    return nevergrad.optimizers.TBPSA(space, budget=budget).minimize(lambda x: float(fun(x))).value


PEERS = {"SPSA": spsa, "CMA-ES": cma_es, "TBPSA": tbpsa}

"""`bsgd.minimize` beside SPSA, CMA-ES and TBPSA at equal evaluations, all with default settings."""

import argparse
import time
import warnings
from collections.abc import Callable

import numpy as np
from joblib import Memory
from noisy_peers import PEERS, Function, spsa
from noisy_problems import FAMILIES, HALVES, NOISES, Problem, suite
from scipy.stats import gmean
from timing import machine, ratio
from tqdm import tqdm

import bsgd


def ours(fun: Function, x0: np.ndarray, budget: int, seed: int) -> np.ndarray:
    return bsgd.minimize(fun, x0, maxfev=budget, seed=seed, progress=False).x


def score(optimiser: Callable, problem: Problem, seed: int) -> float:
    with warnings.catch_warnings(action="ignore"):  # a diverging run overflows
        return problem.score(optimiser(problem.noisy(seed), problem.x0, problem.budget, seed))


def summary(label: str, gains: np.ndarray) -> str:
    counts = f"{len(gains)} | {(gains >= 2).sum()} | {(gains < 1).sum()}"
    mean, median = (f"{float(f'{f(gains):.2g}'):,g}×" for f in (gmean, np.median))
    return f"| {label} | {mean} | {median} | {counts} |"


def report(problems: list[Problem], mine: np.ndarray, theirs: np.ndarray) -> None:
    gains = theirs.min(1) / mine
    groups = {"all": [True] * len(problems)}
    groups["without mixed units"] = [not p.mixed_units for p in problems]
    groups |= {family: [p.family == family for p in problems] for family in FAMILIES}
    groups |= {f"noise: {noise}": [p.noise == noise for p in problems] for noise in NOISES}
    print("| Problems | Geometric mean | Median | Count | Gain ≥ 2 | Losses |\n" + "|---" * 6 + "|")
    print(*(summary(label, gains[members]) for label, members in groups.items()), sep="\n")
    print(f"Worse than the start: {(mine > 1).sum()}. Tied at the floor: {(gains == 1).sum()}.")
    for p, gain, row in zip(problems, gains, theirs, strict=True):
        if gain < 1:
            winner = list(PEERS)[row.argmin()]
            print(f"Lost {1 / gain:.3g}× to {winner}: {p.family}, d = {len(p.x0)}, noise {p.noise}")


def overhead(d: int = 100, budget: int = 20_000, rounds: int = 9) -> None:
    """Processor time an evaluation, less that of the function itself."""
    errors = np.random.default_rng(0).normal(0, 0.01, budget).tolist()

    def seconds(optimiser: Callable) -> float:
        left = errors.copy()
        begun = time.process_time()
        optimiser(lambda x: x.dot(x) / d + left.pop(), np.ones(d), budget, 0)
        return (time.process_time() - begun) / (budget - len(left))

    def bare(fun: Function, x0: np.ndarray, budget: int, seed: int) -> None:
        for _ in range(budget):
            fun(x0)

    times = np.array([[seconds(f) for f in (bare, ours, spsa)] for _ in range(rounds + 1)])[1:]
    mine, theirs = (times[:, 1:] - times[:, :1]).T
    print(f"Overhead: bsgd {np.median(mine) * 1e6:.2f} µs, SPSA {np.median(theirs) * 1e6:.2f} µs")
    print(f"bsgd / SPSA: {ratio(list(mine), list(theirs))} on {machine()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--seed", type=int, default=0, help="of the noise and of the optimisers")
    parser.add_argument("--cache", help="a folder that keeps the peers' scores between runs")
    args = parser.parse_args()

    problems = suite(args.half)
    by_name = {p.name: p for p in problems}

    @Memory(args.cache, verbose=0).cache
    def peer_score(peer: str, name: str, seed: int) -> float:
        return score(PEERS[peer], by_name[name], seed)

    theirs = [[peer_score(peer, p.name, args.seed) for peer in PEERS] for p in tqdm(problems)]
    mine = [score(ours, p, args.seed) for p in problems]
    report(problems, np.array(mine), np.array(theirs))
    overhead()


if __name__ == "__main__":
    main()

"""The ask-and-tell interface, common random numbers, and the history."""

import pickle

import numpy as np
import pytest
from helpers import settings
from hypothesis import given
from hypothesis import strategies as st
from test_minimize import bowl, noisy

import bsgd
from bsgd.blackbox.basis import Basis

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_minimize_is_the_loop_over_a_search_that_may_be_pickled_at_any_time():
    search = bsgd.Search(np.zeros(12), seed=3)
    for _ in range(9):
        points = search.ask()
        search = pickle.loads(pickle.dumps(search))
        assert np.array_equal(search.ask(), points)
        search.tell([bowl(x) for x in points])
    assert np.array_equal(search.answer, bsgd.minimize(bowl, np.zeros(12), seed=3, maxiter=9).x)


def test_tell_needs_the_values_that_were_asked_for():
    search = bsgd.Search([0, 0])
    with pytest.raises(ValueError, match="tell needs"):
        search.tell([1.0])
    search.ask()
    with pytest.raises(ValueError, match="each of the 6 points"):
        search.tell([1.0])


def test_a_wild_value_is_asked_for_again_and_a_glitch_leaves_no_trace():
    clean, glitched = (bsgd.Search([0, 0]) for _ in range(2))
    for search in clean, glitched:
        search.tell([bowl(x) for x in search.ask()])
    points = glitched.ask()
    glitched.tell([bowl(x) + 1e6 * (k == 1) for k, x in enumerate(points)])
    assert glitched.steps == 1 and points[1].tolist() in glitched.ask().tolist()
    for search in clean, glitched:
        while search.steps < 2:
            search.tell([bowl(x) for x in search.ask()])
    assert np.array_equal(glitched.x, clean.x)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(2, 6))
def test_the_basis_learns_by_the_textbook_bfgs_formula(seed, d):
    rng, mixing = np.random.default_rng(seed), np.ones(d, bool)
    root = np.eye(d) + 0.1 * rng.uniform(-1, 1, (d, d))
    H, basis = root @ root.T, Basis(rng.uniform(0.8, 1.2, d))
    basis.turn(rng, mixing, np.full(d, 10.0))
    (rows,), move = basis.rows.copy(), 1e6 * rng.normal(size=d)  # so long that nothing is damped
    for x in np.zeros(d), move:
        basis.learn(x, rows @ H @ x, np.ones(d), 1.0, mixing)
    change = H @ move
    left = np.eye(d) - np.outer(move, change) / (move @ change)
    inverse = left @ rows.T @ rows @ left.T + np.outer(move, move) / (move @ change)
    assert basis.rows[0].T @ basis.rows[0] == pytest.approx(inverse, abs=1e-6)


@pytest.mark.parametrize(("rho", "directions"), [(None, 8), (0.25, 10), (1, 40), (0.001, 1)])
def test_rho_is_the_share_of_the_directions_in_a_step(rho, directions):
    points = bsgd.Search(np.zeros(40), rho=rho).ask()
    assert points.any(axis=1).sum() == 2 * directions


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(1, 40))
def test_whatever_it_is_told_it_asks_for_points_in_the_box(seed, d):
    rng = np.random.default_rng(seed)
    low = rng.normal(size=d)
    high = low + rng.choice([0, 1e-6, 1, np.inf], d)
    search = bsgd.Search(low + rng.choice([0, 1], d), bounds=np.transpose([low, high]), seed=seed)
    for _ in range(25):
        points = search.ask()
        assert np.all((low <= points) & (points <= high))
        search.tell(rng.choice([0, 1, -2.5, 1e30, np.nan, np.inf], len(points)))
    assert np.isfinite(search.answer).all()


def test_experiments_that_fail_at_random_hold_no_variable_back():
    rng, search = np.random.default_rng(0), bsgd.Search(np.zeros(10))
    for _ in range(300):
        search.tell([np.nan if rng.random() < 0.1 else bowl(x) for x in search.ask()])
    assert search.answer == pytest.approx(1, abs=1e-3)


def test_memory_is_linear_in_d():
    small, large = (len(pickle.dumps(bsgd.Search(np.zeros(d)))) for d in (1000, 10_000))
    assert large < 11 * small


@pytest.mark.parametrize("mode", [{}, {"step": bsgd.PowerLaw(0.5), "increment": 0.1}])
def test_common_random_numbers_cancel_the_shared_noise(mode):
    def fun(x, seed=None):
        rng = np.random.default_rng(seed if seed is not None else fresh)
        return bowl(x - rng.normal(0, 0.1, 2)) + rng.normal(0, 20)

    fresh = np.random.default_rng(0)
    paired, plain = (bsgd.minimize(fun, [0, 0], paired=p, maxfev=600, **mode) for p in (1, 0))
    assert bowl(paired.x) < 0.005 < bowl(plain.x) and paired.fun_se > 1


def test_the_history_runs_from_the_start_to_the_last_iterate_in_bounded_memory():
    iterates = []
    result = bsgd.minimize(noisy(bowl, 0.1), [0], maxfev=1500, callback=iterates.append)
    evaluations, x = result.history
    assert 100 < len(x) < 258 < result.nit and (x[0], x[-1]) == (0, iterates[-1])
    assert np.all(np.diff(evaluations) > 0) and evaluations[-1] < result.nfev

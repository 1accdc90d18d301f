"""`minimize` finds minima that are known in closed form, under default settings."""

import numpy as np
import pytest
import scipy.optimize
from helpers import settings
from hypothesis import given
from hypothesis import strategies as st

import bsgd
from bsgd.blackbox.status import Status
from bsgd.evidence import Estimate

pytestmark = pytest.mark.filterwarnings("error")


def bowl(x):
    return float(((x - 1) ** 2).sum())


def noisy(f, noise, seed=0):
    rng = np.random.default_rng(seed)
    return lambda x: f(x) + noise * rng.normal()


SHAPES = {
    "quadratic": bowl,
    "exponential": lambda x: (np.expm1(x - 1) - (x - 1)).sum(),
    "two parabolas": lambda x: (np.where(x > 1, 20, 1) * (x - 1) ** 2).sum(),
    "well": lambda x: 3 - 3 * np.exp(-bowl(x) / 4),
    "valley": scipy.optimize.rosen,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_without_noise_it_converges_and_stops_early(shape):
    result = bsgd.minimize(SHAPES[shape], [0, 0.3, 2], maxfev=20_000)
    assert result.x == pytest.approx(1, abs=1e-5)
    assert (result.status, result.fun_se) == (Status.CONVERGED, 0)
    assert result.nfev < (10_000 if shape == "valley" else 2500)


@pytest.mark.parametrize("shape", SHAPES)
def test_with_noise_it_ends_below_the_noise(shape):
    result = bsgd.minimize(noisy(SHAPES[shape], 0.05), [0, 0.3, 2])
    # The curvature of two parabolas jumps at the minimum, so their bias is of first order.
    assert SHAPES[shape](result.x) < 0.05 / {"two parabolas": 1, "valley": 5}.get(shape, 10)
    assert result.status == Status.SETTLED


@settings(max_examples=6)
@given(st.lists(st.integers(-6, 6), min_size=1, max_size=3), st.integers(-8, 8), st.booleans())
def test_units_shown_by_the_start_or_the_scale_do_not_matter(powers, power, by_start):
    units, shape = 10.0 ** np.array(powers), noisy(SHAPES["exponential"], 0.01)
    given = {"x0": 0.4 * units} if by_start else {"x0": 0 * units, "scale": units}
    result = bsgd.minimize(lambda x: 10.0**power * shape(x / units), **given)
    assert result.x / units == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("noise", [0, 0.01])
def test_it_learns_units_that_nothing_shows(noise):
    units, shape = np.array([1e-4, 0.01, 1, 100]), noisy(SHAPES["exponential"], noise)
    with np.errstate(over="ignore"):
        result = bsgd.minimize(lambda x: shape(x / units), np.zeros(4))
    assert SHAPES["exponential"](result.x / units) < noise + 1e-12


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_it_agrees_with_bounded_least_squares_and_never_leaves_the_box(seed):
    rng = np.random.default_rng(seed)
    A, b = rng.normal(size=(8, 4)), rng.normal(size=8)
    low = rng.uniform(-1, 0, 4)
    high = low + rng.uniform(0.01, 1, 4)

    def fun(x):
        assert np.all((low <= x) & (x <= high))
        return ((A @ x - b) ** 2).sum()

    exact = scipy.optimize.lsq_linear(A, b, (low, high), method="bvls").x
    bounds = scipy.optimize.Bounds(low, high)
    assert bsgd.minimize(fun, low, bounds=bounds).x == pytest.approx(exact, abs=1e-5)
    rough = bsgd.minimize(noisy(fun, 1e-3), high, bounds=bounds, maxfev=2000)
    assert rough.x == pytest.approx(exact, abs=0.02)


def test_the_value_is_unbiased_and_its_standard_error_is_true():
    results = [bsgd.minimize(noisy(bowl, 1, seed), [0], maxfev=200) for seed in range(30)]
    misses = np.array([r.fun - bowl(r.x) for r in results])
    assert Estimate.of(misses).agrees_with(0)
    assert Estimate.of(misses**2 - [r.fun_se**2 for r in results]).agrees_with(0)


def test_noise_in_proportion_to_the_value_does_not_stall_it():
    rng = np.random.default_rng(0)
    result = bsgd.minimize(lambda x: bowl(x) * rng.normal(1, 0.2), np.zeros(3))
    assert bowl(result.x) < 1e-6


def test_it_follows_a_valley_too_flat_for_one_slope_to_show():
    def valley(x):
        return 1e4 * (x[0] - x[1]) ** 2 + (x[0] + x[1]) ** 2

    gaps = [valley(bsgd.minimize(noisy(valley, 10, seed), [0.4, 0.4]).x) for seed in range(5)]
    assert np.median(gaps) < valley([0.4, 0.4]) / 4


@pytest.mark.parametrize(("start", "noise"), [(2, 0.1), (6, 0.1), (5, 2.5)])
def test_a_rare_large_cost_counts_towards_the_mean(start, noise):
    def gap(seed):
        rng = np.random.default_rng(seed)

        def cost(x):  # At the best x, each fine of 50 falls due in one run of fifty.
            return (x + 50 * (rng.random(2) < np.exp(-x))).sum() + rng.normal(0, noise)

        x = bsgd.minimize(cost, [start] * 2, bounds=[(0, None)] * 2, seed=seed).x
        return (x + 50 * np.exp(-x) - np.log(50) - 1).sum()

    assert np.median([gap(seed) for seed in range(7)]) < 0.8


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_fine_that_is_first_frequent_and_then_rare_is_never_taken_for_a_glitch(noise):
    def gap(seed):
        rng = np.random.default_rng(seed)

        def cost(x):
            return (x + 50 * (rng.random(2) < np.exp(-x))).sum() + noise * rng.normal()

        x = bsgd.minimize(cost, [0.7, 0.7], scale=2, bounds=[(0, None)] * 2).x
        return (x + 50 * np.exp(-x) - np.log(50) - 1).sum()

    assert np.quantile([gap(seed) for seed in range(12)], 0.8) < 41 / 10  # of the starting gap


def test_glitches_in_one_value_of_five_do_not_limit_the_accuracy():
    def gap(seed):
        rng = np.random.default_rng(seed)
        glitching = lambda x: bowl(x) + (rng.random() < 0.2) * rng.standard_cauchy()  # noqa: E731
        return bowl(bsgd.minimize(glitching, np.zeros(4), maxfev=1500).x)

    assert np.median([gap(seed) for seed in range(7)]) < 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_it_learns_the_shape_of_a_slanting_valley_within_a_hundred_values_a_variable(seed):
    A = np.linalg.qr(np.random.default_rng(seed).normal(size=(6, 6)))[0] * np.geomspace(1, 50, 6)
    valley = lambda x: (((x - 1) @ A) ** 2).sum()  # noqa: E731
    assert valley(bsgd.minimize(noisy(valley, 0.01, seed), np.zeros(6), maxfev=600).x) < 0.01


def test_wild_values_on_both_sides_are_ignored():
    rng = np.random.default_rng(0)
    result = bsgd.minimize(lambda x: bowl(x) + 0.01 * rng.standard_cauchy(), [0, 0])
    assert bowl(result.x) < 0.01 / 5


def test_a_yes_or_no_outcome_is_enough():
    rng = np.random.default_rng(0)
    result = bsgd.minimize(lambda x: rng.random() > 0.9 * np.exp(-bowl(x) / 4), [0, 0], maxfev=5000)
    assert bowl(result.x) < 0.3


@pytest.mark.parametrize(
    "fun",
    [
        lambda x: np.float32(1e4 + bowl(x)),
        lambda x: ((x.astype(np.float32) + 1000 - 1001) ** 2).sum(),
    ],
    ids=["float32 value", "float32 point"],
)
def test_rounding_does_not_hide_the_slope(fun):
    assert bsgd.minimize(fun, np.zeros(2, np.float32)).x == pytest.approx(1, abs=0.01)


def test_a_value_given_to_one_decimal_ends_well_inside_its_flat_bottom():
    result = bsgd.minimize(lambda x: round(bowl(x), 1), [0, 0])
    assert result.fun == 0 and bowl(result.x) < 0.05 / 10 and result.success


@pytest.mark.parametrize("noise", [0, 0.5])
@pytest.mark.parametrize("paired", [False, True])
def test_gradients_work_with_values_too_noisy_to_help(noise, paired):
    rng, curvature = np.random.default_rng(0), np.geomspace(1, 100, 50)
    value = noisy(lambda x: curvature @ (x - 1) ** 2, 100)

    def slope(x):
        return 2 * curvature * (x - 1) + noise * rng.normal(size=50)

    fun, jac = ((lambda x: (value(x), slope(x))), True) if paired else (value, slope)
    result = bsgd.minimize(fun, np.zeros(50), jac=jac, maxfev=1500)
    assert result.x == pytest.approx(1, abs=0.05 if noise else 1e-4)


def test_small_blocks_converge_and_probe_only_their_share():
    result = bsgd.minimize(noisy(bowl, 0.1), np.zeros(20), rho=0.25, maxfev=6000)
    assert bowl(result.x) < 0.1 / 6
    assert result.nfev / result.nit < 2 * 20 / 3


def test_a_budget_of_ten_values_a_coordinate_still_makes_progress():
    assert bowl(bsgd.minimize(bowl, np.zeros(500), maxfev=5000).x) < 500 / 4


@pytest.mark.parametrize("name", ["1", "1A"])
def test_given_schedules_reproduce_simulate(name):
    J, start = bsgd.QuadraticLogSumExp([[2, 0.5], [0.5, 1]]), [1.0, -2.0]
    step = bsgd.PowerLaw(0.1, tau=5)
    c = {"increment": bsgd.PowerLaw(0.9, power=0.3)} if name == "1A" else {}
    expected = bsgd.simulate(J, bsgd.option(name, **c), start, step=step, steps=7).theta[0]
    result = bsgd.minimize(J, start, step=step, maxiter=7, **(c or {"jac": J.gradient}))
    assert result.x == pytest.approx(expected, rel=1e-10)
    assert result.status == Status.UNFINISHED  # seven short steps are not near the minimum


def test_given_schedules_weight_a_bernoulli_block_by_one_over_rho():
    x = bsgd.minimize(np.sum, np.zeros(1000), step=1, increment=1, rho=0.25, maxiter=1).x
    assert set(x) == {0, -4}
    assert Estimate.of(x).agrees_with(-1)

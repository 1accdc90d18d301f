"""`success` needs evidence, probes stay near, and a resumed run trusts nothing stale."""

import copy
import pickle
import weakref

import numpy as np
import pytest
import scipy.optimize
import torch
from test_minimize import bowl, noisy

import bsgd
from bsgd.blackbox.status import Status

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SHORT_STEPS = {"step": bsgd.PowerLaw(0.05), "increment": 0.1}


def penalised(x):
    return (x[0] - 3) ** 2 + (x[1] - 1) ** 2 + 10 * max(0, x[0] + x[1] - 2)


def ridge(x):
    return (x[0] ** 2 - 1) ** 2 + ((x[1:] - 1) ** 2).sum()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize(("fun", "minimum"), [(penalised, 2), (ridge, 0)])
def test_it_gets_past_a_kink_and_off_a_ridge(fun, minimum, noise, seed):
    result = bsgd.minimize(noisy(fun, noise, seed), [0, 0], seed=seed)
    assert fun(result.x) < minimum + 0.02


@pytest.mark.parametrize(
    ("fun", "x0", "arguments"),
    [
        (ridge, [0, 0], {"step": 0.1, "increment": 0.1}),
        (ridge, [0, 0], {"jac": lambda x: [4 * x[0] * (x[0] ** 2 - 1), 2 * (x[1] - 1)]}),
        (penalised, [0, 0], SHORT_STEPS),
        (bowl, [0, 0], SHORT_STEPS),
        (noisy(bowl, 0.01), [0, 0], SHORT_STEPS),
        (bowl, [0, 0], {"jac": lambda x: 2 * (1 - x)}),
        (noisy(bowl, 0.1), [0, 0], {"jac": lambda x: 2 * (1 - x), "bounds": [(0, 3)] * 2}),
        (noisy(bowl, 0.1), [0, 0], {"jac": lambda x: 2 * (1 - x), "step": 1e-5}),
        (noisy(scipy.optimize.rosen, 1e-3), [-1.2, 1], {"maxfev": 150}),
    ],
)
def test_no_success_far_from_a_minimum(fun, x0, arguments):
    assert not bsgd.minimize(fun, x0, **{"maxfev": 600} | arguments).success


@pytest.mark.parametrize("noise", [0, 0.05])
def test_given_schedules_that_arrive_succeed(noise):
    step = bsgd.PowerLaw(0.3, tau=3)
    result = bsgd.minimize(noisy(bowl, noise), [0, 0], step=step, increment=0.5)
    assert result.status == Status.COMPLETED and bowl(result.x) < 1e-3


@pytest.mark.parametrize("mode", [{}, {"step": 0.01, "increment": 0.1}], ids=["tuned", "printed"])
@pytest.mark.parametrize("kind", ["normal", "exponential", "poisson", "lognormal"])
def test_pure_noise_is_no_success(kind, mode):
    draw = getattr(np.random.default_rng(0), kind)
    runs = [bsgd.minimize(lambda x: draw(), [0, 0], maxfev=300, **mode) for _ in range(8)]
    assert not any(run.success for run in runs)


def test_no_success_and_no_return_to_the_start_on_values_too_few_to_hold_a_rare_cost():
    rng = np.random.default_rng(0)

    def cost(x):
        return (x + 50 * (rng.random(2) < np.exp(-x))).sum() + rng.normal(0, 0.1)

    runs = [bsgd.minimize(cost, [3, 3], bounds=[(0, None)] * 2, maxfev=1000) for _ in range(6)]
    missed = [run for run in runs if run.state.noise.rare and run.fun_se < 0.1]
    assert missed and {run.status for run in missed} == {Status.UNFINISHED}


def test_a_hundred_noisy_values_make_progress_in_four_variables():
    runs = [bsgd.minimize(noisy(bowl, 0.3, seed), np.zeros(4), maxfev=100) for seed in range(10)]
    assert max(bowl(run.x) for run in runs) < bowl(np.zeros(4)) / 10


@pytest.mark.parametrize("noise", [0, 0.01, 0.1])
def test_an_idle_variable_stays_put_and_its_probes_stay_near(noise):
    points, fun = [], noisy(lambda x: bowl(x[:2]), noise)
    result = bsgd.minimize(lambda x: points.append(x) or fun(x), [0, 0, 0.0])
    assert result.x == pytest.approx([1, 1, 0], abs=0.3) and np.abs(points).max() < 5


@pytest.mark.parametrize("seed", range(8))
def test_no_probe_of_the_search_or_of_its_verdict_lands_on_a_bound(seed):
    points, fun = [], noisy(lambda x: bowl(x + 0.5), 1, seed)
    box = {"bounds": [(0, None)] * 4, "maxfev": 600, "seed": seed}
    bsgd.minimize(lambda x: points.append(x) or fun(x), np.ones(4), **box)
    assert np.min(points) > 0


@pytest.mark.parametrize("noise", [0, 1])
def test_a_far_minimum_is_reached(noise):
    result = bsgd.minimize(noisy(lambda x: bowl(x - 1e5), noise), [0, 0])
    assert result.x == pytest.approx(1e5 + 1, abs=0.2) and result.success


@pytest.mark.parametrize("x0", [1e-12, 1e-3])
def test_a_start_that_is_small_by_chance(x0):
    assert bowl(bsgd.minimize(noisy(bowl, 0.01), [x0, 2], maxfev=400).x) < 0.01


@pytest.mark.parametrize("x0", [[1e-3, 1, 1], [1e-3] * 3])
def test_a_start_that_is_small_by_chance_and_beside_a_bound(x0):
    result = bsgd.minimize(noisy(lambda x: bowl(x - 2), 0.1), x0, bounds=[(0, 10)] * 3, maxfev=900)
    assert bowl(result.x - 2) < 0.1 / 10


def test_a_paired_descent_is_not_taken_for_noise():
    def fun(x, seed):
        return bowl(x - 100) + 0.1 * np.random.default_rng(seed).normal()

    result = bsgd.minimize(fun, np.zeros(3), paired=True, maxfev=600, tol=1e-2)
    assert bowl(result.x - 100) < 0.1 / 10


def test_a_rise_in_the_level_of_fun_does_not_tie_the_answer_to_the_past():
    first = bsgd.minimize(noisy(lambda x: bowl(x - 2), 0.1), np.zeros(3), maxfev=40)
    more = bsgd.minimize(noisy(lambda x: bowl(x - 2) + 30, 0.1), first.x, resume=first, maxfev=900)
    assert bowl(more.x - 2) < 0.1 / 10


def test_small_counts_can_succeed():
    rng = np.random.default_rng(0)
    runs = [bsgd.minimize(lambda x: rng.poisson(10 * bowl(x) + 0.2), [2, 2]) for _ in range(6)]
    assert sum(run.success for run in runs) > 3 and max(bowl(run.x) for run in runs) < 0.02


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("changed", [lambda x: 50 + bowl(x - 2), lambda x: bowl(x - 2) - 8])
def test_a_resumed_run_follows_a_function_that_has_changed(changed, noise):
    first = bsgd.minimize(noisy(bowl, noise), [0, 0], maxfev=1000)
    more = bsgd.minimize(noisy(changed, noise, 1), first.x, resume=first, maxfev=600)
    assert more.x == pytest.approx(3, abs=0.1)


def test_a_result_pickled_by_version_0_1_is_refused_with_a_remedy():
    with pytest.raises(ValueError, match="pass its x as x0"):
        pickle.loads(b"cbsgd.blackbox.tuned\nTunedDescent\n.")


@pytest.mark.parametrize("draw", [lambda rng: rng.poisson(3), lambda rng: rng.random() < 0.5])
def test_workers_that_share_discrete_noise_are_refused(draw):
    def copying(task, jobs):
        return [copy.deepcopy(task)(job) for job in jobs]

    with pytest.raises(ValueError, match="repeat one another's noise"):
        bsgd.minimize(lambda x, rng: draw(rng), [0], np.random.default_rng(0), workers=copying)


def test_a_tensor_with_a_graph_is_read_and_let_go():
    weight, returned = torch.ones(2, requires_grad=True), []

    def fun(x):
        assert all(reference() is None for reference in returned[-3:])
        loss = ((torch.tensor(x) - weight) ** 2).sum()
        returned.append(weakref.ref(loss))
        return loss

    assert bsgd.minimize(fun, [0, 0]).x == pytest.approx(1)


@pytest.mark.parametrize("limit", [1e20, np.finfo(float).max])
def test_extreme_bounds_and_disp_through_scipy(limit, capsys):
    box, options = [(-limit, limit)] * 2, {"disp": True}
    result = scipy.optimize.minimize(bowl, [0, 0], (), bsgd.minimize, bounds=box, options=options)
    assert result.x == pytest.approx(1) and result.message in capsys.readouterr().out

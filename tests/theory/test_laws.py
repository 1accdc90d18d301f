"""The law of a block, and its constants, against the sampler."""

import numpy as np
import pytest
import sympy as sp
from sympy import stats

import bsgd
from bsgd.evidence import Estimate, confirm
from bsgd.theory import Law, constants, evaluate, laws, moments
from bsgd.theory.symbols import rho, same

D, C = 4, 0.5
BLOCKS = [
    bsgd.AllCoordinates(),
    bsgd.Bernoulli(0.3),
    bsgd.WithReplacement(3),
    bsgd.WithoutReplacement(2),
    bsgd.WithProbabilities([1, 2, 3, 4], draws=2),
]
UNSCALED = [bsgd.Bernoulli(0.3, rescale=False), bsgd.WithReplacement(3, rescale=False)]
blocks = pytest.mark.parametrize("block", BLOCKS, ids=lambda block: type(block).__name__)


@pytest.mark.parametrize("block", BLOCKS + UNSCALED, ids=lambda block: type(block).__name__)
def test_each_moment_is_the_sampled_one_and_a_wrong_one_is_caught(block):
    law = laws.law_of(block, D)
    bsgd.check_law(block, law, D)
    for name, moment in law._asdict().items():
        with pytest.raises(AssertionError, match=name):
            bsgd.check_law(block, law._replace(**{name: 1.2 * moment}), D)


def test_a_stated_weight_gives_option_4s_constants():
    weight = stats.Bernoulli("chosen", rho) / rho
    assert same(constants(weight).sigma2, moments.sharp("4"))
    assert same(constants(weight, "central").sigma2, moments.sharp("4A"))
    bsgd.check_law(bsgd.Bernoulli(0.3), Law.of(weight), D, rho=0.3)
    with pytest.raises(ValueError, match="divide the weight by its mean"):
        constants(stats.Bernoulli("chosen", rho))


def measured(block, measurement, name, J, growth):
    """The bias along the all-ones vector, the variance over 1 + G, and their two constants."""
    reading = measurement(C, bsgd.GrowingNoise(1 / D**0.5))
    phi = bsgd.sample(J, bsgd.BatchDirection(block, reading), np.zeros(D), samples=40_000)
    law = Law(*(sp.Rational(str(np.max(x))) for x in laws.law_of(block, D)))
    bias = Estimate.of(-(phi + J.gradient(np.zeros(D))).sum(1) / D**0.5)
    variance = Estimate.of(((phi - phi.mean(0)) ** 2).sum(1) / growth)
    return bias, variance, *(evaluate(x, d=D, L=1, M=1, c=C) for x in constants(law, name))


@pytest.mark.parametrize("block", BLOCKS[:4], ids=lambda block: type(block).__name__)
def test_a_parabola_attains_the_constants_of_a_one_sided_difference(block):
    J = bsgd.Function(lambda x: (x / 2 + x**2).sum())  # ‖∇J‖ = 1/b = 1 at 0
    bias, variance, b, sigma2 = measured(block, bsgd.ForwardDifferences, "forward", J, 2)
    confirm(bias, b, wrong=0)
    confirm(variance, sigma2, wrong=sigma2 - 1 / C**2)


@blocks
def test_simultaneous_perturbation_keeps_within_its_constants(block):
    J = bsgd.Function(lambda x: (x / 2 + x * x.abs()).sum())
    bias, variance, b, sigma2 = measured(block, bsgd.SimultaneousPerturbation, "simultaneous", J, 2)
    assert np.all(bias.low <= b) and np.any(bias.low > 0)
    assert np.all(variance.low <= sigma2) and np.any(variance.low > sigma2 / 10)


@blocks
def test_simultaneous_perturbation_is_unbiased_on_a_quadratic(block):
    J, theta = bsgd.Quadratic(bsgd.dense_matrix(D)), np.arange(D)
    direction = bsgd.BatchDirection(block, bsgd.SimultaneousPerturbation(C, noise=1))
    phi = bsgd.sample(J, direction, theta, samples=40_000)
    confirm(Estimate.of(phi), -J.gradient(theta), wrong=-J.gradient(theta) / 2)


@pytest.mark.parametrize(
    ("words", "block"),
    [
        ("at most the dimension", lambda: bsgd.WithoutReplacement(5)),
        ("positive", lambda: bsgd.WithProbabilities([1, 0, 1, 1])),
        ("one for each", lambda: bsgd.WithProbabilities([1, 1])),
        ("raise samples", lambda: bsgd.Bernoulli(1e-4)),
    ],
)
def test_a_block_that_does_not_fit_is_named(words, block):
    with pytest.raises(ValueError, match=words):
        bsgd.check_law(block(), Law(1, 1, 1, 1), D)

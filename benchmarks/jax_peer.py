"""A comparison panel in JAX and optax: jit, vmap and scan, with draws shared between methods."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
import optax


def nesterov(lr: float) -> optax.GradientTransformation:
    """optax has no Nesterov sequence. As in bsgd, the parameter is the look-ahead point."""

    def update(gradient, state, params):
        weight, previous = state
        following = (1 + jnp.sqrt(1 + 4 * weight**2)) / 2
        x = params - lr * gradient
        return x + (weight - 1) / following * (x - previous) - params, (following, x)

    return optax.GradientTransformation(lambda params: (jnp.float32(1), params), update)


RULES = {
    "Batch updating": optax.sgd(lambda t: 0.01 / (1 + t / 200)),
    "Heavy ball": optax.sgd(0.01, momentum=0.9),
    "Nesterov": nesterov(0.01),
    "Adam": optax.adam(0.01, eps=1e-12),
    "NAdam": optax.nadam(0.01, eps=1e-12),
    "RMSprop": optax.rmsprop(0.01, decay=0.9, eps_in_sqrt=False),
    "Adagrad": optax.adagrad(0.01, initial_accumulator_value=0, eps=1e-20),
}


def objective(A, theta):
    return theta @ A @ theta + jax.nn.logsumexp(theta)


def autodiff(A, thetas):
    return jax.vmap(jax.value_and_grad(objective, 1), (None, 0))(A, thetas)


def by_hand(A, thetas):
    product = thetas @ A
    values = (thetas * product).sum(-1) + jax.nn.logsumexp(thetas, -1)
    return values, 2 * product + jax.nn.softmax(thetas, -1)


def panel(
    A: np.ndarray, evaluate: Callable, stacked: bool, runs: int, steps: int, every: int
) -> Callable[[], np.ndarray]:
    """Option 4 at ρ = 0.2 and noise 0.1. `stacked` puts all the methods through one product."""
    matrix, shape = jnp.asarray(A, jnp.float32), (runs, len(A))

    def step(carry, key):
        thetas, states = carry
        noise_key, mask_key = jax.random.split(key)
        noise = 0.1 * jax.random.normal(noise_key, shape)
        weights = jax.random.bernoulli(mask_key, 0.2, shape) / 0.2
        if stacked:
            values, gradients = evaluate(matrix, jnp.concatenate(thetas))
            values, gradients = jnp.split(values, len(RULES)), jnp.split(gradients, len(RULES))
        else:
            values, gradients = zip(*(evaluate(matrix, theta) for theta in thetas), strict=True)
        moved = [
            rule.update(weights * (gradient + noise), state, theta)
            for rule, gradient, state, theta in zip(
                RULES.values(), gradients, states, thetas, strict=True
            )
        ]
        thetas = [theta + update for theta, (update, _) in zip(thetas, moved, strict=True)]
        return (thetas, [state for _, state in moved]), jnp.stack(values)

    def stretch(carry, keys):
        """`every` steps. Only the first one's J is used, so XLA drops the work for the rest."""
        carry, values = step(carry, keys[0])
        if every > 1:
            carry, _ = jax.lax.scan(lambda c, key: (step(c, key)[0], None), carry, keys[1:])
        return carry, values

    @jax.jit
    def run(key):
        thetas = [jnp.ones(shape)] * len(RULES)
        states = [rule.init(thetas[0]) for rule in RULES.values()]
        keys = jax.random.split(key, (steps // every, every))
        return jax.lax.scan(stretch, (thetas, states), keys)[1]

    return lambda: np.asarray(run(jax.random.key(0)))

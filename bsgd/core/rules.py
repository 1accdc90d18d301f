"""How a direction becomes a step: equation (3), or an optimiser that is fed -φ as its gradient."""

import inspect
import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from .schedules import Checked, Swept

Rule = Callable[[list[Tensor], float], Optimizer]

# Runs are rows of one tensor, and these would mix the rows or need a closure.
NOT_ELEMENTWISE = (torch.optim.LBFGS, torch.optim.Adafactor, torch.optim.Muon)


def heavy_ball(params: Iterable[Tensor], lr: float, beta: float = 0.9) -> Optimizer:
    r"""Polyak's method: at a constant step, $θ_{t+1} = θ_t + α\phi + β(θ_t - θ_{t-1})$."""
    return torch.optim.SGD(params, lr, momentum=beta, foreach=False)


class Nesterov(Optimizer):
    r"""Nesterov's method with its own momentum sequence, which tends to 1.

    $x'=θ+α\phi$, then $θ'=x'+(x'-x)(λ-1)/λ'$, where $λ'=(1+\sqrt{1+4λ^2})/2$ and $λ_0=1$.
    The parameter is the look-ahead point $θ$, where the slope is measured, as it is in
    `torch.optim.SGD(nesterov=True)`.
    """

    def __init__(self, params: Iterable[Tensor], lr: float) -> None:
        super().__init__(params, {"lr": lr, "lambda": 1.0})

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> Any:
        from .formulas import nesterov_sequence

        loss = None if closure is None else torch.enable_grad()(closure)()
        for group in self.param_groups:
            momentum, group["lambda"] = nesterov_sequence(group["lambda"])
            for theta in group["params"]:
                if theta.grad is not None:
                    x = theta.add(theta.grad, alpha=-group["lr"])
                    torch.lerp(self.state[theta].get("x", x), x, 1 + momentum, out=theta)
                    self.state[theta]["x"] = x
        return loss


# Each rule's function in `formulas`, and the arguments that become its settings.
RECOGNISED: dict[Any, tuple[str, ...]] = {
    heavy_ball: ("heavy_ball", "beta"),
    torch.optim.SGD: ("heavy_ball", "momentum"),
    Nesterov: ("nesterov",),
    torch.optim.Adam: ("adam", "betas", "eps"),
    torch.optim.NAdam: ("nadam", "betas", "eps", "momentum_decay"),
    torch.optim.RMSprop: ("rmsprop", "alpha", "eps"),
    torch.optim.Adagrad: ("adagrad", "eps"),
}


def recognised(rule: Any) -> tuple[str, list[float]] | None:
    """The formula that is exactly this rule, with its settings. Any doubt gives None."""
    if rule is None:
        return "plain", []
    kind, given = (
        (rule.func, rule.keywords) if type(rule) is partial and not rule.args else (rule, {})
    )
    name, *arguments = next((x for key, x in RECOGNISED.items() if key is kind), [""])
    if not name:
        return None
    known = {key: x.default for key, x in inspect.signature(kind).parameters.items()}
    if not given.keys() <= known.keys() & {*arguments, "fused", "foreach"}:
        return None
    settings: list[float] = []
    for argument in arguments:
        value, limit = (known | given)[argument], math.inf if argument == "momentum_decay" else 1
        numbers = list(value) if isinstance(value, tuple | list) else [value]
        in_range = all(isinstance(x, int | float) and 0 <= x < limit for x in numbers)
        if not in_range or np.shape(value) != np.shape(known[argument]):
            return None  # and torch says what is wrong, if anything
        settings += numbers
    return name, settings


class Stepper:
    """Moves each method's rows of `theta` in place, against whatever `slope` then holds."""

    def __init__(self, rules: list, steps: list[Checked], theta: Tensor, slope: Tensor) -> None:
        from . import formulas, kernels

        self.steps, self.changing = steps, [k for k, x in enumerate(steps) if callable(x.schedule)]
        self.alpha = np.array([np.broadcast_to(step(0), theta.shape[1]) for step in steps])
        self.kinds, self.settings = np.full(len(rules), -1), np.zeros((len(rules), 4))
        self.optimisers = {}
        for k, rule in enumerate(rules):
            if known := recognised(rule):
                self.kinds[k] = formulas.FORMULAS.index(getattr(formulas, known[0]))
                self.settings[k, : len(known[1])] = known[1]
            else:
                self.optimisers[k] = _optimiser(rule, theta[k], self.alpha.item(k, 0)), slope[k]
        arrays = theta, slope, torch.zeros_like(theta), torch.zeros_like(theta)
        self.arrays = *(x.numpy() if theta.is_cpu else x for x in arrays), np.ones(theta.shape[:2])
        self.move: Callable = formulas.move_tensors
        if theta.is_cpu:
            self.move = kernels.over_runs(formulas.move, formulas.move_in_parts, theta.shape)

    def __call__(self, t: int) -> None:
        for k in self.changing:
            self.alpha[k] = self.steps[k](t)
        self.move(self.kinds, *self.arrays, self.alpha, t + 1.0, self.settings)
        for k, (optimiser, slope) in self.optimisers.items():
            _public_step(optimiser, slope, self.alpha[k], type(self.steps[k].schedule) is Swept)


def _optimiser(rule: Any, theta: Tensor, lr: float) -> Optimizer:
    optimiser = rule([theta], lr) if callable(rule) else None
    if not isinstance(optimiser, Optimizer) or isinstance(optimiser, NOT_ELEMENTWISE):
        raise TypeError(
            "rule must take (params, lr) and return an elementwise optimiser, "
            f"as torch.optim.Adam does; got {rule!r}."
        )
    return optimiser


def _public_step(optimiser: Optimizer, slope: Tensor, alpha: np.ndarray, swept: bool) -> None:
    """An optimiser takes one step size. Where each run has its own, a unit step is scaled."""
    group = optimiser.param_groups[0]
    theta = group["params"][0]
    theta.grad, group["lr"] = slope, 1.0 if swept else alpha.item(0)
    before = theta.clone() if swept else theta
    optimiser.step()
    if swept:
        theta.copy_(before.lerp(theta, theta.new_tensor(alpha[:, None])))

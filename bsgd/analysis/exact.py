"""What a method does to a quadratic, computed exactly and without sampling.

There φ is linear in θ, and a rule is linear in θ, its momentum and φ. So their second moments obey
a closed recurrence. In the Hessian's eigenbasis, Q, only the block's weights need dense products.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import torch

from ..core.blocks import AllCoordinates
from ..core.directions import BatchDirection
from ..core.inputs import NON_NEGATIVE, Array, as_count, require_memory
from ..core.loop import counted
from ..core.measurements import CentralDifferences, NoisyGradient
from ..core.quadratics import Quadratic
from ..core.rules import Rule, recognised
from ..core.schedules import Checked, Schedule

if TYPE_CHECKING:  # bsgd.theory loads SymPy, for which `import bsgd` should not wait
    from ..theory import Law
Laws: TypeAlias = "Law | Callable[[int], Law] | None"


def expected_gap(
    J: Quadratic,
    direction: BatchDirection,
    theta0: Array,
    *,
    step: Schedule,
    steps: int,
    rule: Rule | None = None,
    law: Laws = None,
    progress: bool = True,
) -> np.ndarray:
    r"""The exact $\mathbb E[J-J^*]$ at steps 0 to `steps`, in float64; infinite if it overflows.

    Args:
        J: A `Quadratic`.
        direction: Any block, measured by `NoisyGradient` or `CentralDifferences`.
        theta0: The start, or several equally likely starts as rows.
        step: The step $α$, as a number or a function of $t$.
        steps: How many steps to take.
        rule: None for the plain step, `heavy_ball`, `Nesterov`, or `torch.optim.SGD`.
        law: The moments of a block of your own, or a function of t that gives them.
        progress: Whether to show a bar once the work has taken two seconds.

    Here $θ$ is left alone or sent to 0, each with probability 1/2:

    >>> from bsgd import option
    >>> expected_gap(Quadratic([[1]]), option("4", rho=0.5), [4], step=0.25, steps=3)
    array([16.,  8.,  4.,  2.])
    """
    H, steps = _hessian(J), as_count("steps", steps, least=0)
    require_memory(8 * steps, torch.device("cpu"), "use fewer steps")
    (law_at, grows), update = _laws(direction, law, len(H)), _updates(rule)
    step, gaps = Checked("step", step, NON_NEGATIVE), np.empty(steps + 1)
    curvatures, Q = np.linalg.eigh(H)
    starts = J.points("theta0", theta0).double().numpy().reshape(-1, len(H)) @ Q
    if law is None and type(direction.block) is AllCoordinates:
        # No weights mix the eigenvectors, so we have a stack of d problems in one variable.
        curvatures, Q, starts = curvatures[:, None], np.ones((len(H), 1, 1)), starts.T[..., None]
    n = len(_updates(rule)(0))
    S = np.zeros((n + 1, n + 1, *Q.shape))  # E xyᵀ, for x and y among θ, any momentum, and φ
    flat, diagonal = S.reshape(n + 1, n + 1, -1), S[0, 0].diagonal(0, -2, -1)
    with np.errstate(over="ignore", invalid="ignore"):
        S[0, 0] = starts.swapaxes(-1, -2) @ starts / starts.shape[-2]
        gaps[0] = np.vdot(curvatures, diagonal) / 2
        for t in counted(steps, progress):
            _add_direction(S, curvatures, Q, law_at(t), grows)
            R = update(step(t))  # and the new second moments are R S Rᵀ
            np.matmul(R, (R @ flat.reshape(n + 1, -1)).reshape(n, n + 1, -1), out=flat[:n, :n])
            gaps[t + 1] = np.vdot(curvatures, diagonal) / 2
    return np.where(np.isfinite(gaps), gaps, np.inf)


def largest_stable_step(
    J: Quadratic, direction: BatchDirection, t: int = 0, *, law: Laws = None
) -> float:
    r"""The constant $α$ beyond which the plain step makes $\mathbb E[J-J^*]$ grow exponentially.

    Args:
        J: A `Quadratic`.
        direction: Any block, measured by `NoisyGradient` or `CentralDifferences`.
        t: The step at which the direction's schedules are frozen.
        law: The moments of a block of your own, or a function of t that gives them.

    >>> from bsgd import option
    >>> round(largest_stable_step(Quadratic([[1, 0], [0, 5]]), option("4", rho=0.5)), 6)
    0.1
    """
    from scipy.sparse.linalg import LinearOperator, eigs

    H = _hessian(J)
    law_at, grows = _laws(direction, law, d := len(H))
    law = law_at(as_count("t", t, least=0))
    if np.any(law.mean <= 0):
        raise ValueError("No step is stable unless each coordinate has a mean weight above 0.")
    # In the variables θᵢ/√meanᵢ, every weight has the mean 1.
    means = np.multiply.outer(law.mean, law.mean)
    unbiased = law._replace(square=law.square / law.mean**2, overlap=law.overlap / means)
    curvatures, Q = np.linalg.eigh(np.sqrt(means) * H)
    metric, scale = (Q.T / law.mean) @ Q, (1 / curvatures + 1 / curvatures[:, None]) ** -0.5

    def ratio(flat: np.ndarray) -> np.ndarray:
        """E φφᵀ over HS + SH, whose largest eigenvalue is 1/α. `scale` keeps it near symmetric."""
        gradients = scale * flat.reshape(d, d)
        noise = grows * law.noise / law.mean * (metric * gradients).sum()
        return (scale * _outer(gradients, Q, unbiased, noise)).ravel()

    if d == 1:
        return 1 / ratio(np.ones(1)).item()
    operator = LinearOperator((d * d, d * d), ratio, dtype=float)
    return 1 / eigs(operator, k=1, which="LR", v0=np.eye(d).ravel(), tol=1e-10)[0].real.item()


def _add_direction(S: np.ndarray, H: np.ndarray, Q: np.ndarray, law: "Law", grows: bool) -> None:
    """Fill in φ's row and column of S from θ's. `H` holds the eigenvalues."""
    rows, columns = H[..., None], H[..., None, :]
    if isinstance(law.mean, np.ndarray):
        pull = (Q.T * law.mean) @ Q * -H
        S[-1, :-1], S[:-1, -1] = pull @ S[0, :-1], S[:-1, 0] @ pull.T
    else:
        np.multiply(S[0, :-1], -law.mean * rows, out=S[-1, :-1])
        np.multiply(S[:-1, 0], -law.mean * columns, out=S[:-1, -1])
    gradients = rows * S[0, 0] * columns
    growth = 1 + gradients.diagonal(0, -2, -1).sum() if grows else 1
    S[-1, -1] = _outer(gradients, Q, law, growth * law.noise)


def _outer(gradients: np.ndarray, Q: np.ndarray, law: "Law", noise: np.ndarray) -> np.ndarray:
    """E φφᵀ from `gradients` = E ∇J ∇Jᵀ, both in the basis Q."""
    half = Q @ gradients
    diagonal = np.einsum("...ij,...ij->...i", half, Q)  # E gᵢ², for each coordinate
    if isinstance(law.overlap, np.ndarray):
        outer = law.overlap * (half @ Q.T)
        np.fill_diagonal(outer, law.square * diagonal + noise)
        return Q.T @ outer @ Q
    # Qᵀ diag(excess) Q, as a matrix times its own transpose, which takes half the work.
    excess = (law.square - law.overlap) * diagonal + noise
    root = Q * np.sqrt(excess - (least := excess.min()))[..., None]
    outer = root.swapaxes(-1, -2) @ root
    np.einsum("...ii->...i", outer)[...] += least
    return np.add(outer, law.overlap * gradients, out=outer)


def _updates(rule: Rule | None) -> Callable[[float], np.ndarray]:
    """From each α in turn, the matrix that takes (θ, momentum, φ) to the next (θ, momentum)."""
    weight = 1.0

    def nesterov(alpha: float) -> np.ndarray:  # its momentum is θ - x
        from ..core.formulas import nesterov_sequence

        nonlocal weight
        beta, weight = nesterov_sequence(weight)
        return np.array([[1, beta, alpha * (1 + beta)], [0, beta, alpha * beta]])

    match recognised(rule):
        case ("plain", _) | ("heavy_ball", [0]):
            return lambda alpha: np.array([[1, alpha]])
        case ("heavy_ball", [beta]):  # as in torch, the current α multiplies the whole buffer
            return lambda alpha: np.array([[1, alpha * beta, alpha], [0, beta, 1]])
        case ("nesterov", _):
            return nesterov
    raise TypeError(
        "An exact answer needs the rule None, bsgd.heavy_ball, bsgd.Nesterov or torch.optim.SGD, "
        f"with at most a momentum in [0, 1) set by functools.partial; simulate {rule!r} instead."
    )


def _laws(direction: BatchDirection, law: Laws, d: int) -> tuple[Callable[[int], "Law"], bool]:
    """The law at each t, with the noise's variance folded in; and whether that grows with ∇J."""
    from ..theory.laws import law_of

    reader = direction.measurement if type(direction) is BatchDirection else None
    if type(reader) is not NoisyGradient and type(reader) is not CentralDifferences:
        raise TypeError(
            "An exact answer needs a block measured by NoisyGradient or CentralDifferences, "
            "as in one of the eight options; simulate any other direction."
        )
    fixed = None if law is None or callable(law) else _checked(law, d)

    def law_at(t: int) -> "Law":
        now = _checked(law(t), d) if callable(law) else fixed or law_of(direction.block, d, t)
        return now._replace(noise=now.noise * (reader.noise_factor(t) * reader.noise.level(t)) ** 2)

    return law_at, reader.noise.grows


def _checked(law: "Law", d: int) -> "Law":
    try:
        law = law._replace(**{k: np.asarray(x, float)[()] for k, x in law._asdict().items()})
    except (AttributeError, TypeError, ValueError) as error:
        raise TypeError(f"law must be a bsgd.theory.Law of numbers; got {law!r}.") from error
    for name, moment in law._asdict().items():
        shape = (d, d) if name == "overlap" else (d,)
        if moment.shape not in ((), shape) or not np.isfinite(moment).all():
            raise ValueError(f"law.{name} must be a finite number, or an array of shape {shape}.")
    size = 1.000001 * np.sqrt(law.square.clip(0))  # with room for float32's rounding
    overlap_fits = (abs(law.overlap) <= np.multiply.outer(size, size)) | np.eye(d, dtype=bool)
    if not (np.all(abs(law.mean) <= size) and overlap_fits.all() and np.all(law.noise >= 0)):
        raise ValueError("No weights have this law; check its order: mean, square, overlap, noise.")
    return law


def _hessian(J: Quadratic) -> np.ndarray:
    if type(J) is not Quadratic:
        raise TypeError("J must be a bsgd.Quadratic for an exact answer; simulate any other.")
    require_memory(250 * J.dimension**2, torch.device("cpu"), "use a smaller J")
    return J.hessian()
